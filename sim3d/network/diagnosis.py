"""Tries a level's streets without packing them, and lists all that the compiler would refuse."""

from typing import NamedTuple

from sim3d.level import Level
from sim3d.network.junctions.clusters import MAX_JOINED, build_junctions
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.problems import Fault, Problem, Problems
from sim3d.network.reachability import reached
from sim3d.network.roads.legs import Leg, ShapeCache, hand_of
from sim3d.network.roads.make_legs import make_legs
from sim3d.network.roads.outlines import check_no_overlaps, outlines_of
from sim3d.network.signals.phases import named_phases
from sim3d.network.signals.schedule import schedule
from sim3d.network.tables.lanes import check_pockets


class Diagnosis(NamedTuple):
    problems: list[Problem]
    junctions: list[BuiltJunction]  # one that has a problem may have no turns
    legs: list[Leg]
    cycles_s: dict[BuiltJunction, float]  # of each signal's named plan


def diagnose(level: Level, cache: ShapeCache, most_joined: int = MAX_JOINED) -> Diagnosis:
    """`cache` carries geometry from one call to the next, for junctions that stay the same."""
    problems = Problems(collects=True)
    junctions, legs = build_junctions(make_legs(level, cache), problems, cache, most_joined)
    unshaped = {leg for junction in junctions if not junction.turns for leg in junction.ends}
    shaped = [leg for leg in legs if not {leg, leg.far} & unshaped]
    for leg in shaped:
        with problems.about(Fault.GRADE, roads=[leg.road]):
            leg.check_grades()
        with problems.about(Fault.POCKET, [leg.far.place], [leg.road]):
            check_pockets(leg)
    finished = [junction for junction in junctions if junction.turns]
    outlines = outlines_of(shaped, finished, cache, with_sidewalks=True)
    check_no_overlaps(outlines, hand_of(level), problems)
    cycles_s = {}
    for junction in (each for each in finished if each.spec.control == "signal"):
        with problems.about(Fault.SIGNAL, junction.specs):
            phases = named_phases(junction, junction.spec.plan)
            cycles_s[junction] = schedule(junction, phases, level.settings.tick_s).cycle_s
    return Diagnosis(problems.found or _traps(junctions, legs), junctions, legs, cycles_s)


def _links_of(junctions: list[BuiltJunction]) -> list[tuple[Leg, Leg]]:
    """Pairs of legs by which traffic can come to one junction, and then to the next place."""
    turns = [turn for junction in junctions for turn in junction.turns]
    return [(turn.entry, turn.exit.far) for turn in turns if not turn.is_for_cars]


def _traps(junctions: list[BuiltJunction], legs: list[Leg]) -> list[Problem]:
    """The junctions where traffic that can never reach a gate is nearest to a way that does."""
    if not any(leg.far.lanes_in for leg in legs if not leg.spec):
        return []
    gates = [leg for leg in legs if not leg.spec and leg.lanes_in]
    free = reached(gates, [(end, start) for start, end in _links_of(junctions)])
    trapped = [j for j in junctions if any(leg.lanes_in and leg not in free for leg in j.legs)]
    edge = [each for each in trapped if any(leg.far in free for leg in each.legs)]
    edge = [each for each in edge if len(each.specs) > 1] or edge or trapped[:1]
    return [Problem(Fault.TRAP, tuple(each.specs), (), "no way to a gate") for each in edge]
