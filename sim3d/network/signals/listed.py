"""A level's own phases, refused if rivals could run together or anyone is never served."""

from collections.abc import Iterator
from itertools import combinations, product

from sim3d.errors import LevelError, suggestion
from sim3d.level import phase as level
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.priority import are_opposite
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.signals.phases import Phase, drives_through
from sim3d.network.tables.rows import Side
from sim3d.network.walkways.crosswalks import Crosswalk


def listed_phases(junctions: list[BuiltJunction], conflicts: Conflicts) -> list[Phase]:
    """Of the junctions that one controller runs. The first of them holds its times."""
    host = junctions[0]
    sheets = dict(zip(level.numbers_of(host.spec.phases), host.spec.phases, strict=True))
    parts = [_phases_at(junction, sheets, conflicts) for junction in junctions]
    phases = []
    for index, (number, sheet) in enumerate(sheets.items()):
        own = [part[number] for part in parts if number in part]
        phase = Phase(
            turns=[turn for each in own for turn in each.turns],
            crosswalks=[walk for each in own for walk in each.crosswalks],
            green_s=sheet.green_s,
            has_head_start=bool(host.spec.head_start_s or sheet.head_start_s),
            permitted=[turn for each in own for turn in each.permitted],
            sheet=sheet,
        )
        _check_has_effect(phase, f"junctions.{host.name}.phases[{index}]")
        phases.append(phase)
    return phases


def giving_way(phases: list[Phase]) -> list[tuple[Turn, Turn]]:
    """Each turn permitted to the kerb side, with each that can have its own green meanwhile."""
    green, permitted = dict[tuple[Turn, Turn], None](), set[tuple[Turn, Turn]]()
    for phase, other in product(phases, repeat=2):
        if phase is other or _can_run_together(phase.sheet, other.sheet):
            merging = [turn for turn in phase.permitted if turn.side == Side.KERB]
            green.update(dict.fromkeys(product(merging, other.turns)))
            permitted.update(product(merging, other.permitted))
    return [
        (turn, rival)
        for turn, rival in green
        if (turn, rival) not in permitted
        and turn.entry is not rival.entry
        and rival.side != Side.BACK
    ]


def _can_run_together(one: level.Phase, other: level.Phase) -> bool:
    return one.barrier == other.barrier and one.ring != other.ring


def _phases_at(
    junction: BuiltJunction, sheets: dict[int, level.Phase], conflicts: Conflicts
) -> dict[int, Phase]:
    """By number, who goes at one junction."""
    place, listed = f"junctions.{junction.name}.phases", junction.spec.phases
    phases = {}
    for index, (number, each) in enumerate(zip(level.numbers_of(listed), listed, strict=True)):
        phases[number] = _phase(junction, each, f"{place}[{index}]")
        for clash in _clashes(junction, [phases[number]], conflicts):
            raise LevelError(f"{place}[{index}]: gives {clash}, which cross")
    for one, other in combinations(phases, 2):
        if _can_run_together(sheets[one], sheets[other]):
            for clash in _clashes(junction, [phases[one], phases[other]], conflicts):
                raise LevelError(
                    f"{place}: {one} and {other} are in two rings with no barrier between them, "
                    f"so they could give {clash}, which cross"
                )
    for unserved in _unserved(junction, list(phases.values())):
        raise LevelError(f"{place}: none serves {unserved}")
    return phases


def _phase(junction: BuiltJunction, listed: level.Phase, place: str) -> Phase:
    green, permitted = (
        [turn for item in items for turn in _turns_named(junction, item, f"{place}.{key}")]
        for key, items in (("green", listed.green), ("permitted", listed.permitted))
    )
    permitted = [turn for turn in permitted if turn not in green]
    return Phase(green + permitted, _walks_named(junction, listed.walk, place), permitted=permitted)


def _turns_named(junction: BuiltJunction, item: str, place: str) -> list[Turn]:
    road, *words = item.split() or [""]
    turns = [turn for turn in junction.usual_turns if turn.entry.road == road]
    if not turns:
        roads = dict.fromkeys(turn.entry.road for turn in junction.turns)
        raise LevelError(f"{place}: no traffic comes from {road!r}; {suggestion(road, roads)}")
    known = dict.fromkeys(turn.word for turn in turns)
    exits = {turn.exit.road for turn in turns}
    words = [word if word in exits and word not in known else word.lower() for word in words]
    for word in words:
        if word not in known and word not in exits:
            raise LevelError(f"{place}: {road} has no turn {word!r}; {suggestion(word, known)}")
    ways_out = set(words).difference(known)
    return [turn for turn in turns if not words or turn.word in words or turn.exit.road in ways_out]


def _walks_named(junction: BuiltJunction, roads: list[str], place: str) -> list[Crosswalk]:
    known = dict.fromkeys(walk.name for walk in junction.signalled_walks)
    for road in roads:
        if road not in known:
            raise LevelError(f"{place}.walk: {road!r} has no crosswalk; {suggestion(road, known)}")
    return [walk for walk in junction.signalled_walks if walk.name in roads]


def _check_has_effect(phase: Phase, place: str) -> None:
    """A phase with a number may serve nobody: sheets use such to hold time."""
    sheet = phase.sheet
    if not (phase.turns or phase.crosswalks or sheet.number):
        raise LevelError(f"{place}: lets nobody go")
    if not (phase.turns or phase.crosswalks or sheet.split_s or sheet.green_s or sheet.max_green_s):
        raise LevelError(f"{place}: lets nobody go, and has no time of its own")
    for key in ("walk_s", "flashing_s", "head_start_s"):
        if key in sheet.given and not phase.crosswalks:
            raise LevelError(f"{place}.{key}: has no effect, as the phase has no crosswalk")
    if sheet.head_start_s and not phase.turns:
        raise LevelError(f"{place}.head_start_s: has no effect, as no vehicle goes in the phase")


def _clashes(junction: BuiltJunction, phases: list[Phase], conflicts: Conflicts) -> Iterator[str]:
    """What may not be shown at once, with traffic that goes straight on first."""
    turns = dict.fromkeys(turn for phase in phases for turn in phase.turns)
    merging = {turn for phase in phases for turn in phase.permitted if turn.side == Side.KERB}
    for turn in sorted(turns, key=lambda turn: turn.side != Side.STRAIGHT):
        rivals = barred_beside(junction, turn, conflicts)
        for other in sorted(rivals, key=lambda other: other.side != Side.STRAIGHT):
            if other in turns and not merging & {turn, other}:
                yield f"green to {_name(turn)} and {_name(other)}"
        for walk in (walk for phase in phases for walk in phase.crosswalks):
            if drives_through(turn, walk):
                yield f"green to {_name(turn)} and WALK over {walk.name}"


def barred_beside(junction: BuiltJunction, turn: Turn, conflicts: Conflicts) -> list[Turn]:
    """The turns that may not go with it, unless one of the two gives way at the kerb side."""
    met = ((junction.turns[each.other], each.clear_at) for each in conflicts[turn])
    rivals = [other for other, at in met if at[other.usual_kind, turn.usual_kind] > 0]
    return [other for other in rivals if not _may_filter(turn, other)]


def _may_filter(turn: Turn, other: Turn) -> bool:
    is_one_street = other.entry is turn.entry or are_opposite(turn, other)
    return is_one_street or Side.BACK in (turn.side, other.side)


def _unserved(junction: BuiltJunction, phases: list[Phase]) -> Iterator[str]:
    for turn in junction.usual_turns:
        if not any(turn in phase.turns for phase in phases):
            yield _name(turn)
    for walk in junction.signalled_walks:
        if not any(walk in phase.crosswalks for phase in phases):
            yield f"the crosswalk over {walk.name}"


def _name(turn: Turn) -> str:
    return f"{turn.entry.road} {turn.word}"
