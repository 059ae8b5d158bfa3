"""Sets a plan's phases out in rings and barriers, and fits them to a cycle."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.signals.phases import Phase
from sim3d.network.signals.timing import (
    SHORTEST_GREEN_S,
    Timing,
    before_people,
    crossing_time_s,
    usual_timing,
    with_walk,
)
from sim3d.network.signals.written import as_written, note_on, shortfalls

MAX_JOINED_CYCLE_S = 240
ROUNDING_S = 0.5  # by which a sheet's splits may miss its cycle

Barrier = list[list[int]]  # for each ring that has any, the places of its phases in the plan


class Slot(NamedTuple):
    ring: int  # from 0, with none unused
    barrier: int
    starts_at_s: float
    timing: Timing


class Schedule(NamedTuple):
    slots: list[Slot]  # one for each phase
    cycle_s: float
    note: str  # on written times that are short of the formulas


def schedule(junction: BuiltJunction, phases: list[Phase], tick_s: float) -> Schedule:
    spec, place = junction.spec, f"junctions.{junction.name}"
    usual = [usual_timing(junction, phase, tick_s) for phase in phases]
    barriers = _barriers(phases)
    if spec.coordinated or not spec.actuated:  # any other waits until the junction is empty
        for at in _last_before_people(phases, barriers):
            usual[at] = before_people(phases[at], usual[at], tick_s)
    timings = [
        as_written(phase, usual[index], tick_s, f"{place}.phases[{index}]")
        for index, phase in enumerate(phases)
    ]
    if spec.cycle_s:
        timings = _fill_cycle(junction, barriers, timings, tick_s)
    if spec.cycle_s or spec.coordinated or not spec.actuated:
        for barrier in barriers:
            _stretch_to_barrier(barrier, timings, tick_s)
    lengths_s = [max(_total_s(ring, timings) for ring in barrier) for barrier in barriers]
    _check_length(junction, sum(lengths_s), timings, tick_s)
    rings, slots = sorted({phase.sheet.ring for phase in phases}), {}
    for number, barrier in enumerate(barriers):
        for ring in barrier:
            for step, at in enumerate(ring):
                starts_at_s = sum(lengths_s[:number]) + _total_s(ring[:step], timings)
                timing = with_walk(junction, phases[at], timings[at])
                slots[at] = Slot(rings.index(phases[at].sheet.ring), number, starts_at_s, timing)
    found = {
        phase.sheet.number or at + 1: shortfalls(
            phase, usual[at], timings[at], crossing_time_s(phase)
        )
        for at, phase in enumerate(phases)
    }
    return Schedule(
        [slots[at] for at in sorted(slots)], sum(lengths_s), note_on(junction.name, found)
    )


def _barriers(phases: list[Phase]) -> list[Barrier]:
    """A lone ring has a barrier after each phase, so that it may go from any to any."""
    grouped = defaultdict[int, dict[int, list[int]]](lambda: defaultdict(list))
    for at, phase in enumerate(phases):
        grouped[phase.sheet.barrier][phase.sheet.ring].append(at)
    barriers = [list(grouped[number].values()) for number in sorted(grouped)]
    if len({phase.sheet.ring for phase in phases}) == 1:
        return [[[at]] for (ring,) in barriers for at in ring]
    return barriers


def _last_before_people(phases: list[Phase], barriers: list[Barrier]) -> Iterator[int]:
    """The places of the phases that end where one for people alone begins."""
    for barrier, following in pairwise([*barriers, barriers[0]]):
        opening = [phases[ring[0]] for ring in following]
        if any(each.crosswalks for each in opening) and not any(each.turns for each in opening):
            yield from (ring[-1] for ring in barrier)


def _total_s(places: list[int], timings: list[Timing]) -> float:
    return sum(timings[at].total_s for at in places)


def _check_length(
    junction: BuiltJunction, cycle_s: float, timings: list[Timing], tick_s: float
) -> None:
    place, wanted_s = f"junctions.{junction.name}", junction.spec.cycle_s
    if wanted_s and abs(cycle_s - wanted_s) > tick_s:
        raise LevelError(f"{place}.cycle_s: the longest rings make a cycle of {cycle_s:.1f} s")
    cycle_s -= sum(timing.extra_red_s for timing in timings)
    is_written_out = any(phase.steps for phase in junction.spec.phases)
    if len(junction.specs) > 1 and not is_written_out and cycle_s > MAX_JOINED_CYCLE_S:
        raise LevelError(
            f"{place}: {', '.join(junction.specs)} act as one, and would need a "
            f"signal cycle of {cycle_s:.0f} s; the most is {MAX_JOINED_CYCLE_S}, so move them apart"
        )


def _fill_cycle(
    junction: BuiltJunction, barriers: list[Barrier], timings: list[Timing], tick_s: float
) -> list[Timing]:
    """Share out a cycle among the longest rings, as evenly as the least greens allow."""
    place, cycle_s = f"junctions.{junction.name}.cycle_s", junction.spec.cycle_s or 0.0
    timings = [replace(each, go_s=each.least_go_s) if each.is_elastic else each for each in timings]
    longest = [max(barrier, key=lambda ring: _total_s(ring, timings)) for barrier in barriers]
    critical = sorted(at for ring in longest for at in ring)
    least_s = _total_s(critical, timings)
    spare = round((cycle_s - least_s) / tick_s)
    is_elastic = any(timings[at].is_elastic for at in critical)
    has_splits = any(phase.split_s for phase in junction.spec.phases)
    if (
        has_splits
        and not is_elastic
        and abs(cycle_s - least_s) <= ROUNDING_S + tick_s * len(critical)
    ):
        _lengthen(timings, max(critical, key=lambda at: timings[at].go_s), spare * tick_s)
        return timings
    if -spare > round(sum(timings[at].extra_red_s for at in critical) / tick_s):
        raise LevelError(
            f"{place}: {cycle_s:g} s is too short; the least is {math.ceil(least_s - 1e-6)} s"
        )
    if spare > 0 and not is_elastic:
        raise LevelError(f"{place}: every green is fixed, and they make a cycle of {least_s:.1f} s")
    if spare < 0:
        _squeeze(critical, timings, -spare, tick_s)
    _share_out(critical, timings, spare, tick_s)
    return timings


def _lengthen(timings: list[Timing], at: int, seconds: float) -> None:
    timings[at] = replace(timings[at], go_s=timings[at].go_s + seconds)


def _share_out(places: list[int], timings: list[Timing], ticks: int, tick_s: float) -> None:
    """Among the greens that are not fixed, the shortest first."""
    greens = {at: timings[at].go_s for at in places if timings[at].is_elastic}
    for _ in range(ticks):
        greens[min(greens, key=greens.__getitem__)] += tick_s
    for at, go_s in greens.items():
        timings[at] = replace(timings[at], go_s=go_s)


def _stretch_to_barrier(barrier: Barrier, timings: list[Timing], tick_s: float) -> None:
    length_s = max(_total_s(ring, timings) for ring in barrier)
    for ring in barrier:
        ticks = round((length_s - _total_s(ring, timings)) / tick_s)
        if any(timings[at].is_elastic for at in ring):
            _share_out(ring, timings, ticks, tick_s)
        elif ticks:
            _lengthen(timings, ring[-1], ticks * tick_s)


def _squeeze(places: list[int], timings: list[Timing], ticks: int, tick_s: float) -> None:
    """Fit a cycle that lacks only the extra all-red for slow vehicles.

    That comes out of their own greens, then out of the others, and last of all is cut short.
    """

    def spare_green_s(each: Timing) -> float:
        return (each.go_s - max(each.people_s, SHORTEST_GREEN_S)) * (each.yellow_s > 0)

    offers: tuple[tuple[str, Callable[[Timing], float]], ...] = (
        ("go_s", lambda each: min(spare_green_s(each), each.extra_red_s)),
        ("go_s", spare_green_s),
        ("all_red_s", lambda each: each.extra_red_s),
    )
    for field, offer_s in offers:
        for at in places:
            each = timings[at]
            taken = min(max(round(offer_s(each) / tick_s), 0), ticks)
            timings[at] = replace(each, **{field: getattr(each, field) - taken * tick_s})
            ticks -= taken
