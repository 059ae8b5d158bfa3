"""Says who goes in each phase, on the junctions as the compiler has shaped them."""

from dataclasses import dataclass, field
from itertools import product

from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.signals.timing import Keys, timing_of
from sim3d.importers.utdf.source.model import Controller, Kind, Model, Phase
from sim3d.importers.utdf.streets.crosswalks import walks_of
from sim3d.importers.utdf.streets.parts import Place, Plan
from sim3d.importers.utdf.streets.roads import Draft
from sim3d.importers.utdf.streets.services import Service, services_of
from sim3d.level.phase import MAX_BARRIERS, MAX_PHASES, MAX_RINGS
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.junctions.conflicts import find_conflicts
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.signals.meetings import barred_beside
from sim3d.network.signals.phases import drives_through
from sim3d.network.tables.rows import Side

Way = tuple[str, str]  # the road in, and the road out


class UnsafeError(Exception):
    """The file's phases cannot run here. The message says why, for the notes."""


@dataclass
class _Going:
    """In one phase, at one junction."""

    green: list[Way] = field(default_factory=list)
    permitted: list[Way] = field(default_factory=list)
    walk: list[str] = field(default_factory=list)

    @property
    def ways(self) -> list[Way]:
        return self.green + self.permitted


def add_signals(plan: Plan, model: Model, draft: Draft, diagnosis: Diagnosis, notes: Notes) -> None:
    built = {junction.name: junction for junction in diagnosis.junctions}
    signals = {p.name: p for p in plan.junctions if p.node and p.node.kind is Kind.SIGNAL}
    for name in signals:
        _turn_on_red(signals[name], draft, notes)
        if name not in model.controllers:
            draft.junctions[name]["actuated"] = True
            notes.changed.add("signals with no timing, given an actuated plan", name)
    for controller in dict.fromkeys(
        model.controllers[n] for n in signals if n in model.controllers
    ):
        names = [name for name in controller.nodes if name in signals]
        try:
            _check_size(controller)
            going = [_going(signals[n], built[n], controller, draft, notes) for n in names]
        except UnsafeError as error:
            for name in names:
                draft.junctions[name]["actuated"] = True
                notes.impossible.add(f"{error}, given an actuated plan instead", name)
        else:
            _write([built[name] for name in names], going, controller, draft, notes)


def _turn_on_red(place: Place, draft: Draft, notes: Notes) -> None:
    """A level allows it for a whole junction, so the most traffic decides."""
    slips = {draft.approaches[arm].slip for arm in place.arms}
    used = (each for arm in place.arms for lane in arm.lanes for each in lane.movements)
    held = [each for each in dict.fromkeys(used) if each not in slips]
    turns = [each for each in held if each.turn.startswith("R")]
    votes = sum((each.volume + 1) * (1 if each.turns_on_red else -1) for each in turns)
    draft.junctions[place.name]["turn_on_red"] = votes > 0 or None
    for each in (each for each in turns if each.turns_on_red != (votes > 0)):
        notes.unused.add("a rule on turning on red that differs from its junction's", each.place)
    for each in (each for each in held if each.is_channelised):
        notes.changed.add("channelised turns with no slip lane, left to the signal", each.place)


def _check_size(controller: Controller) -> None:
    phases = controller.phases.values()
    rings, barriers = {phase.ring for phase in phases}, {phase.barrier for phase in phases}
    if len(phases) > MAX_PHASES or len(rings) > MAX_RINGS or len(barriers) > MAX_BARRIERS:
        raise UnsafeError("more phases, rings or barriers than a controller has")


def _going(
    place: Place, junction: BuiltJunction, controller: Controller, draft: Draft, notes: Notes
) -> dict[int, _Going]:
    going = {number: _Going() for number in controller.phases}
    sides = {(turn.entry.road, turn.exit.road): turn.side for turn in junction.usual_turns}
    for number, arms in walks_of(place, controller, draft).items():
        going[number].walk = [draft.road_of[arm] for arm in arms]
    for arm in place.arms:
        for movement, service in services_of(arm, controller).items():
            if movement.is_channelised and not movement.protected + movement.permitted:
                service = Service((), _without_walk(draft.road_of[arm], going, controller))
            leaving = place.arm_to(movement.end)
            if leaving and (way := (draft.road_of[arm], draft.road_of[leaving])) in sides:
                for number in (n for n in service.phases if way not in going[n].ways):
                    own = going[number]
                    (own.green if number in service.protected else own.permitted).append(way)
    for way in (way for way in sides if not any(way in each.ways for each in going.values())):
        beside = [each for each in going.values() if any(way[0] == road for road, _ in each.ways)]
        if not beside:
            raise UnsafeError("approaches that no phase serves")
        for each in beside:
            each.permitted.append(way)
    _settle_conflicts(junction, going, controller, sides, notes)
    return going


def _without_walk(road: str, going: dict[int, _Going], controller: Controller) -> tuple[int, ...]:
    """The phases in which a free turn can go, if it has no slip lane to take it past people."""
    walks = [controller.phases[number] for number, own in going.items() if road in own.walk]
    phases = controller.phases.values()
    return tuple(each.number for each in phases if not any(map(each.can_run_with, walks)))


def _settle_conflicts(
    junction: BuiltJunction,
    going: dict[int, _Going],
    controller: Controller,
    sides: dict[Way, Side],
    notes: Notes,
) -> None:
    """A turn to the kerb side gives way. Any other loses the phase, if it has another."""
    conflicts, phases = find_conflicts([junction]), controller.phases
    rivals = dict.fromkeys(
        ((turn.entry.road, turn.exit.road), (other.entry.road, other.exit.road))
        for turn in junction.usual_turns
        for other in barred_beside(junction, turn, conflicts)
    )
    pairs = [
        (going[a], going[b]) for a in phases for b in phases if phases[a].can_run_with(phases[b])
    ]
    for ways, both in product(rivals, pairs):
        met = [(way, own) for way, own in zip(ways, both, strict=True) if way in own.ways]
        at_kerb = [(way, own) for way, own in met if sides[way] == Side.KERB]
        if len(met) < 2 or any(way in own.permitted for way, own in at_kerb):
            continue
        spare = [
            (way, own)
            for way, own in met
            if way in own.permitted and sum(way in each.ways for each in going.values()) > 1
        ]
        if at_kerb:
            way, own = at_kerb[0]
            own.green.remove(way)
            own.permitted.append(way)
            notes.changed.add(
                "right turns that meet other traffic, made to give way", junction.name
            )
        elif spare:
            spare[0][1].permitted.remove(spare[0][0])
            notes.changed.add(
                "turns across a street's traffic, kept to other phases", junction.name
            )
        else:
            raise UnsafeError("phases that let crossing traffic go together")
    for turn, walk, (one, other) in product(junction.usual_turns, junction.signalled_walks, pairs):
        is_going = walk.name in other.walk and (turn.entry.road, turn.exit.road) in one.ways
        if is_going and drives_through(turn, walk):
            raise UnsafeError("phases that let traffic drive through people")


def _write(
    junctions: list[BuiltJunction],
    going: list[dict[int, _Going]],
    controller: Controller,
    draft: Draft,
    notes: Notes,
) -> None:
    host = junctions[0].name
    keys, sheets = timing_of(controller, notes)
    for number, sheet in sheets.items():
        phase = controller.phases[number]
        if any(each[number].walk for each in going):
            walk_s, flashing_s = phase.walk_s, phase.flashing_s
            has_traffic = any(each[number].ways for each in going)
            if "cycle_s" in keys and has_traffic and _clears_after_green(phase):
                flashing_s = round(phase.green_s - walk_s, 1)
                notes.changed.add("flashing ended at the yellow, which it would run into", host)
            sheet |= {"walk_s": _second(walk_s), "flashing_s": _second(flashing_s)}
        elif phase.recall == "ped" and controller.is_actuated:
            sheet["recall"] = "min"
            longest_s = sheet.get("max_green_s", phase.green_s)
            held_s = min(phase.walk_s + phase.flashing_s, longest_s)
            sheet["min_green_s"] = round(max(sheet["min_green_s"], held_s), 1)
    draft.junctions[host] |= keys
    draft.junctions[host]["phases"] = [
        sheet | _who(junctions[0], going[0][number]) for number, sheet in sheets.items()
    ]
    for junction, own in zip(junctions[1:], going[1:], strict=True):
        listed = ({"number": number} | _who(junction, own[number]) for number in sheets)
        phases = [keys for keys in listed if len(keys) > 1]
        draft.junctions[junction.name] |= {"controller": host, "phases": phases}


def _clears_after_green(phase: Phase) -> bool:
    """Whether its flashing ends in the yellow or the red. Any longer, and people hold the green."""
    ends_s = phase.walk_s + phase.flashing_s
    return phase.walk_s + 1 <= phase.green_s < ends_s - 0.05 <= phase.split_s


def _second(time_s: float) -> float | None:
    return max(time_s, 1.0) if time_s else None


def _who(junction: BuiltJunction, going: _Going) -> Keys:
    """Each road with its turns: by their words, or where two turns share one, by their roads."""
    words = {(turn.entry.road, turn.exit.road): turn.word for turn in junction.usual_turns}

    def item(road: str, ways: list[Way]) -> str:
        own = [way for way in words if way[0] == road]
        named = [
            words[way] if sum(words[each] == words[way] for each in own) == 1 else way[1]
            for way in own
            if way in ways
        ]
        return " ".join([road, *named] if len(named) < len(own) else [road])

    keys = {
        key: [item(road, ways) for road in dict.fromkeys(road for road, _ in ways)]
        for key, ways in (("green", going.green), ("permitted", going.permitted))
    }
    return {key: items for key, items in (keys | {"walk": going.walk}).items() if items}
