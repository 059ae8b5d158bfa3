"""A level's own phases, refused if rivals could run together or anyone is never served."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, pairwise

from sim3d.errors import LevelError, suggestion
from sim3d.level import phase as level
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.signals.meetings import can_run_together, clashes, name_of
from sim3d.network.signals.phases import Phase, Step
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
            steps=[_joined(own, at) for at in range(len(sheet.steps))],
        )
        _check_has_effect(phase, f"junctions.{host.name}.phases[{index}]")
        phases.append(phase)
    if phases[0].steps:
        _check_clearances(phases, f"junctions.{host.name}.phases")
    return phases


def _joined(parts: list[Phase], at: int) -> Step:
    """One step of a phase, at all its junctions."""
    steps = [part.steps[at] for part in parts if part.steps]
    going = [each for step in steps for each in step.going]
    return Step(going, [each for step in steps for each in step.clearing])


def _phases_at(
    junction: BuiltJunction, sheets: dict[int, level.Phase], conflicts: Conflicts
) -> dict[int, Phase]:
    """By number, who goes at one junction."""
    place, listed = f"junctions.{junction.name}.phases", junction.spec.phases
    phases = {}
    for index, (number, each) in enumerate(zip(level.numbers_of(listed), listed, strict=True)):
        phases[number] = _phase(junction, each, f"{place}[{index}]")
        if len(each.steps) not in (0, count := len(sheets[number].steps)):
            raise LevelError(f"{place}[{index}].steps: its controller has {count} in this phase")
        for shown in [] if sheets[number].may_meet else _each_green(phases[number]):
            for clash in clashes(junction, [shown], conflicts):
                raise LevelError(f"{place}[{index}]: gives {clash}, which cross")
    for one, other in combinations(phases, 2):
        may_meet = sheets[one].may_meet and sheets[other].may_meet
        if can_run_together(sheets[one], sheets[other]) and not may_meet:
            for clash in clashes(junction, [phases[one], phases[other]], conflicts):
                raise LevelError(
                    f"{place}: {one} and {other} are in two rings with no barrier between them, "
                    f"so they could give {clash}, which cross"
                )
    for unserved in _unserved(junction, list(phases.values())):
        raise LevelError(f"{place}: none serves {unserved}")
    return phases


def _each_green(phase: Phase) -> Iterator[Phase]:
    """The phase, and what goes in each of its steps."""
    for step in _shown_in(phase):
        turns = [each for each in step.going if isinstance(each, Turn)]
        walks = [each for each in step.going if isinstance(each, Crosswalk)]
        yield replace(phase, turns=turns, crosswalks=walks)


def _phase(junction: BuiltJunction, listed: level.Phase, place: str) -> Phase:
    green, permitted = (
        [turn for item in items for turn in _turns_named(junction, item, f"{place}.{key}")]
        for key, items in (("green", listed.green), ("permitted", listed.permitted))
    )
    permitted = [turn for turn in permitted if turn not in green]
    walks = _walks_named(junction, listed.walk, f"{place}.walk")
    steps = [_step(junction, step, f"{place}.steps[{at}]") for at, step in enumerate(listed.steps)]
    return Phase(green + permitted, walks, permitted=permitted, steps=steps)


def _step(junction: BuiltJunction, listed: level.Step, place: str) -> Step:
    def named(vehicles: str, people: str) -> list[Turn | Crosswalk]:
        items, roads = getattr(listed, vehicles), getattr(listed, people)
        turns = (_turns_named(junction, item, f"{place}.{vehicles}") for item in items)
        return [*chain(*turns), *_walks_named(junction, roads, f"{place}.{people}")]

    step = Step(named("green", "walk"), named("yellow", "flashing"))
    for each in (each for each in step.going if each in step.clearing):
        raise LevelError(f"{place}: shows two things to {_spoken(each)}")
    return step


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
            raise LevelError(f"{place}: {road!r} has no crosswalk; {suggestion(road, known)}")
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


def _unserved(junction: BuiltJunction, phases: list[Phase]) -> Iterator[str]:
    served = {each for phase in phases for step in _shown_in(phase) for each in step.going}
    everyone: list[Turn | Crosswalk] = [*junction.usual_turns, *junction.signalled_walks]
    return (_spoken(each) for each in everyone if each not in served)


def _shown_in(phase: Phase) -> list[Step]:
    return [Step([*phase.turns, *phase.crosswalks]), *phase.steps]


def _check_clearances(phases: list[Phase], place: str) -> None:
    """No step may leave out a yellow or a flashing DON'T WALK."""
    for index, (phase, following) in enumerate(pairwise([*phases, phases[0]])):
        for step, then in pairwise([*_shown_in(phase), _shown_in(following)[0]]):
            lit = {*then.going, *then.clearing}
            for each in (each for each in step.going if each not in lit):
                raise LevelError(f"{place}[{index}].steps: {_spoken(each)} stops with no warning")


def _spoken(user: Turn | Crosswalk) -> str:
    return name_of(user) if isinstance(user, Turn) else f"the crosswalk over {user.name}"
