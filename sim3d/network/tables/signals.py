"""Packs signal controllers, each with every plan that it could be switched to."""

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from sim3d.errors import LevelError
from sim3d.level.junction import Junction
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.signals.listed import listed_phases
from sim3d.network.signals.meetings import giving_way
from sim3d.network.signals.phases import Phase, named_phases, signal_id, walk_signal_id
from sim3d.network.signals.schedule import Slot, schedule
from sim3d.network.signals.timing import MIN_GREEN_S, PASSAGE_S, Timing, step_ends_s
from sim3d.network.tables.rows import CONTROLLER, PHASE, PHASE_STEP, PLANS, SIGNAL, Rows
from sim3d.network.walkways.crosswalks import Crosswalk

MAX_SIGNALS = 62  # a phase keeps them as the bits of one integer
GREEN_AFTER_CALL_S = 12.0  # where no maximum or split is written

Fields = dict[str, Any]  # of a row


class _Plan(NamedTuple):
    phases: list[Fields]
    cycle_s: float
    note: str

    @property
    def overruns_for_people(self) -> bool:
        return any(row["walk"] + row["flashing"] > row["go"] + 1e-6 for row in self.phases)


def by_controller(junctions: list[BuiltJunction]) -> list[list[BuiltJunction]]:
    """The signalised junctions, each with those that its controller runs too."""
    signalised = [each for each in junctions if each.spec.control == "signal"]
    groups = {each.name: [each] for each in signalised if not each.spec.controller}
    for junction in signalised:
        if junction.spec.controller:
            groups[junction.spec.controller].append(junction)
    return list(groups.values())


class SignalPacker:
    def __init__(self, tick_s: float, conflicts: Conflicts) -> None:
        self._tick_s, self._conflicts = tick_s, conflicts
        self._known: dict[Hashable, dict[str, _Plan]] = {}
        self._ring_count = 0
        self.controllers, self.phases, self.signals = Rows(CONTROLLER), Rows(PHASE), Rows(SIGNAL)
        self.steps = Rows(PHASE_STEP)
        self.index: dict[str, int] = {}
        self.of_turn: dict[Turn, int] = {}
        self.of_crosswalk: dict[Crosswalk, int] = {}
        self.controller_of: dict[str, int] = {}  # by the name of each junction that it serves
        self.notes: list[str] = []
        self.giving_way: list[tuple[Turn, Turn]] = []  # the first to the second, by a sheet

    def add(self, group: list[BuiltJunction]) -> None:
        """The junctions of one controller. The first holds its times."""
        first_signal, host = len(self.signals), group[0]
        for junction in group:
            self._add_signals(junction)
        if len(self.signals) - first_signal > MAX_SIGNALS:
            raise LevelError(f"junctions.{host.name}: has more than {MAX_SIGNALS} signals")
        chosen = "phases" if host.spec.phases else host.spec.plan
        if (key := _shape_key(host)) not in self._known:
            self._known[key] = self._plans(group, chosen, first_signal)
        plans, firsts, counts = self._known[key], [], []
        for name in PLANS:
            firsts.append(len(self.phases))
            for fields in plans[name].phases if name in plans else ():
                self.phases.add(**fields)
            counts.append(len(self.phases) - firsts[-1])
        ring_count = 1 + max(row["ring"] for row in plans[chosen].phases)
        self.controllers.add(
            first_phases=firsts,
            phase_counts=counts,
            plan=PLANS.index(chosen),
            first_ring=self._ring_count,
            ring_count=ring_count,
            first_signal=first_signal,
            signal_count=len(self.signals) - first_signal,
            **_running(host, plans[chosen]),
        )
        self._ring_count += ring_count
        if plans[chosen].note:
            self.notes.append(plans[chosen].note)

    def _add_signals(self, junction: BuiltJunction) -> None:
        for turn in (turn for turn in junction.turns if not turn.is_slip):
            self.of_turn[turn] = self._signal(signal_id(junction, turn), is_for_people=False)
        for walk in junction.signalled_walks:
            self.of_crosswalk[walk] = self._signal(walk_signal_id(walk), is_for_people=True)
        self.controller_of |= dict.fromkeys(junction.specs, len(self.controllers))

    def _signal(self, name: str, *, is_for_people: bool) -> int:
        if name not in self.index:
            self.index[name] = len(self.signals)
            self.signals.add(controller=len(self.controllers), is_for_people=is_for_people)
        return self.index[name]

    def _plans(self, group: list[BuiltJunction], chosen: str, first: int) -> dict[str, _Plan]:
        """A named plan knows nothing of other junctions, or of a sheet's coordination or steps."""
        host = group[0]

        def plan(name: str) -> _Plan:
            if name != "phases":
                return self._plan(host, named_phases(host, name), first)
            phases = listed_phases(group, self._conflicts)
            self.giving_way += giving_way(group, phases, self._conflicts)
            return self._plan(host, phases, first)

        plans = {chosen: plan(chosen)}
        is_coordinated = _running(host, plans[chosen])["is_coordinated"]
        has_steps = any(phase.steps for phase in host.spec.phases)
        if len(group) > 1 or has_steps:
            return plans
        if host.spec.phases and (host.spec.coordinated or is_coordinated):
            return plans
        for name in (name for name in PLANS if name not in (chosen, "phases")):
            with suppress(LevelError):  # a plan that the level's times rule out is not on offer
                other = plan(name)
                if not host.spec.coordinated or math.isclose(other.cycle_s, plans[chosen].cycle_s):
                    plans[name] = other
        return plans

    def _plan(self, host: BuiltJunction, phases: list[Phase], first_signal: int) -> _Plan:
        def bits(signals: Iterable[int]) -> int:
            return sum(1 << signal - first_signal for signal in set(signals))

        planned = schedule(host, phases, self._tick_s)
        lit = [bits(self.of_turn[turn] for turn in phase.turns) for phase in phases]
        permits = [bits(self.of_turn[turn] for turn in phase.permitted) for phase in phases]
        protected = bits(self.of_turn[t] for p in phases for t in p.turns if t not in p.permitted)
        is_lone_ring = not any(slot.ring for slot in planned.slots)
        rows = []
        for at, (phase, slot) in enumerate(zip(phases, planned.slots, strict=True)):
            number = phase.sheet.number or at + 1
            rows.append(
                {
                    "greens": lit[at] & ~(permits[at] & protected),
                    "permits": permits[at] & protected,
                    "walks": bits(self.of_crosswalk[walk] for walk in phase.crosswalks),
                    "number": number,
                    "has_dual_entry": phase.sheet.dual_entry or is_lone_ring,
                }
                | self._add_steps(phase, planned.slots[(at + 1) % len(phases)], first_signal)
                | _times(slot)
                | _actuation(host.spec, phase, slot.timing, number in host.spec.coordinated)
            )
        for at in _with_uncalled_steps(phases):
            rows[at]["is_recalled"] = rows[(at + 1) % len(rows)]["is_recalled"] = True
        return _Plan(rows, planned.cycle_s, planned.note)

    def _add_steps(self, phase: Phase, following: Slot, first_signal: int) -> Fields:
        def bits(users: list[Turn | Crosswalk]) -> int:
            turns = {self.of_turn[each] for each in users if isinstance(each, Turn)}
            walks = {self.of_crosswalk[each] for each in users if isinstance(each, Crosswalk)}
            return sum(1 << signal - first_signal for signal in turns | walks)

        first, count = len(self.steps), len(phase.steps)
        for step, ends_s in zip(phase.steps, step_ends_s(phase, self._tick_s), strict=True):
            self.steps.add(ends_at=ends_s, going=bits(step.going), clearing=bits(step.clearing))
        return {"first_step": first, "step_count": count, "steps_lead_to": following.barrier}


def _with_uncalled_steps(phases: list[Phase]) -> list[int]:
    """The places of phases whose steps serve someone whom no phase does, and who can call none.

    Steps run only on the way to the next in the list, so both phases must run in every cycle.
    """
    callers = {each for phase in phases for each in (*phase.turns, *phase.crosswalks)}
    going = ({each for step in phase.steps for each in step.going} for phase in phases)
    return [at for at, users in enumerate(going) if users - callers]


def _times(slot: Slot) -> Fields:
    timing = slot.timing
    return {
        "ring": slot.ring,
        "barrier": slot.barrier,
        "starts_at": slot.starts_at_s,
        "head_start": timing.head_start_s,
        "walk": timing.walk_s,
        "flashing": timing.flashing_s,
        "go": timing.go_s,
        "yellow": timing.yellow_s,
        "all_red": timing.all_red_s,
        "least_go": min(timing.least_go_s, timing.go_s),
    }


def _actuation(spec: Junction, phase: Phase, timing: Timing, is_coordinated: bool) -> Fields:
    sheet, is_timed = phase.sheet, is_coordinated or not spec.actuated
    is_for_a_button = not (phase.turns or timing.fits_people or is_coordinated)
    planned_s = timing.go_s if sheet.split_s else min(timing.go_s, GREEN_AFTER_CALL_S)
    return {
        "min_green": sheet.min_green_s or MIN_GREEN_S,
        "max_green": math.inf if is_coordinated else sheet.max_green_s or math.inf,
        "green_after_call": sheet.max_green_s or planned_s,
        "passage": PASSAGE_S if sheet.passage_s is None else sheet.passage_s,
        "is_recalled": (is_timed and not is_for_a_button) or sheet.recall != "none",
        "may_gap_out": not is_timed and sheet.recall != "max",
        "walks_unasked": sheet.recall == "ped" or (is_timed and timing.fits_people),
    }


def _running(host: BuiltJunction, plan: _Plan) -> Fields:
    """A pretimed plan with too little green for people serves them on a call, and catches up."""
    spec, starts_s = host.spec, {row["number"]: row["starts_at"] for row in plan.phases}
    for number in (number for number in spec.coordinated if number not in starts_s):
        raise LevelError(f"junctions.{host.name}.coordinated: no phase has the number {number}")
    reference_s = min((starts_s[number] for number in spec.coordinated), default=0.0)
    is_coordinated = bool(spec.coordinated) if spec.actuated else plan.overruns_for_people
    cycle_s = spec.cycle_s or plan.cycle_s * (is_coordinated or bool(spec.coordinated))
    return {
        "opening": list(starts_s.values()).index(0),
        "cycle_position": (reference_s - spec.offset_s) % plan.cycle_s,
        "cycle": cycle_s if is_coordinated or not spec.actuated else 0.0,
        "is_actuated": spec.actuated or is_coordinated,
        "is_coordinated": is_coordinated,
        "least_passage": min(PASSAGE_S, *(row["passage"] for row in plan.phases)),
    }


def _shape_key(junction: BuiltJunction) -> Hashable:
    """Equal for junctions whose plans are the same."""
    if junction.spec.names_roads or len(junction.specs) > 1:
        return junction
    legs = ((leg.speed_limit_mps, leg.direction.tobytes()) for leg in junction.legs)
    return junction.model, *legs, *junction.spec.timing.items()
