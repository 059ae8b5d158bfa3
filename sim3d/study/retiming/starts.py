"""The timings that a search starts from: Webster's splits, on cycles round Webster's."""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from sim3d.errors import LevelError
from sim3d.network.signals.schedule import MAX_JOINED_CYCLE_S
from sim3d.study.retiming.offsets import Platoons, Timings
from sim3d.study.retiming.signals import Signal, Timing
from sim3d.study.retiming.splits import nearest_splits
from sim3d.study.retiming.webster import Loads, webster_cycle_s, webster_timing

SHORTEST_S, LONGEST_S = 20, 400  # that a level may have
USUAL_S = 40, 150
PLANNED_LOAD = 0.9  # of capacity
RUNGS = 9
BELOW, ABOVE = 0.7, 1.9  # the shortest and longest cycles tried, as shares of Webster's


class CycleRange(NamedTuple):
    """The limits on the cycle that the user asked for."""

    min_s: int | None = None
    max_s: int | None = None

    def check(self) -> None:
        for cycle_s in self:
            if cycle_s is not None and cycle_s not in range(SHORTEST_S, LONGEST_S + 1):
                cause = f"from {SHORTEST_S} to {LONGEST_S}, not {cycle_s}"
                raise ValueError(f"a cycle is a whole number of seconds {cause}")
        if (self.min_s or SHORTEST_S) > (self.max_s or LONGEST_S):
            raise ValueError("the shortest cycle is longer than the longest")

    def holds(self, cycle_s: float) -> bool:
        return (self.min_s or 0) <= round(cycle_s, 3) <= (self.max_s or math.inf)

    def of(self, signal: Signal) -> list[int]:
        """The cycles that it could run. The usual range gives way to what it has or needs."""
        least_s = round(signal.length_s(replace(signal, max_wait_s=None).least_splits_s(0)))
        longest_s = self.max_s or max(USUAL_S[1], signal.cycle_s, 1.2 * least_s, self.min_s or 0)
        longest_s = min(longest_s, LONGEST_S if len(signal.junctions) == 1 else MAX_JOINED_CYCLE_S)
        allowed = range(int(min(self.min_s or SHORTEST_S, longest_s)), int(longest_s) + 1)
        cycles_s = [cycle_s for cycle_s in allowed if signal.can_run(cycle_s)]
        if least_s > allowed[-1]:
            cause = f"its least greens and clearances need a cycle of {least_s} s"
            raise LevelError(f"junctions.{signal.name}: {cause}; the most is {allowed[-1]}")
        if not cycles_s:
            raise LevelError(
                f"junctions.{signal.name}: no timing keeps the mean wait at each crosswalk to "
                f"{signal.max_wait_s:g} s; the least cap is {_least_wait_s(signal, allowed)} s"
            )
        return cycles_s


def _least_wait_s(signal: Signal, cycles_s: range) -> int:
    def is_possible(wait_s: int) -> bool:
        return any(map(replace(signal, max_wait_s=wait_s).can_run, cycles_s))

    return bisect_left(range(LONGEST_S), True, key=is_possible)


def nearest(cycles_s: list[int], wanted_s: float) -> int:
    return min(cycles_s, key=lambda cycle_s: abs(cycle_s - wanted_s))


def own_cycle_s(signal: Signal, ratios: list[float], cycles_s: list[int]) -> int:
    """Webster's; or longer, where least greens leave the busy phases too little of it."""
    wanted_s = webster_cycle_s(signal, ratios)
    for cycle_s in (each for each in cycles_s if each >= max(wanted_s, USUAL_S[0])):
        splits_s = webster_timing(signal, ratios, cycle_s).splits_s
        greens_s = np.subtract(splits_s, [phase.clearance_s for phase in signal.phases])
        if (np.multiply(ratios, cycle_s) <= PLANNED_LOAD * greens_s).all():
            return cycle_s
    return cycles_s[-1]


class Starts:
    def __init__(
        self, signals: list[Signal], cycles_s: list[list[int]], loads: Loads, platoons: Platoons
    ) -> None:
        self._signals, self._cycles_s, self._platoons = signals, cycles_s, platoons
        self._ratios = [loads.of_phases(signal) for signal in signals]
        # What was learnt is for splits alone, as a longer cycle is no cure for a short pocket.
        nominal = [loads.of_phases(signal, as_learnt=False) for signal in signals]
        self._own_s = list(map(own_cycle_s, signals, nominal, cycles_s))

    def of(self, group: list[int]) -> list[Timings]:
        """For signals that could be coordinated: on one cycle, with half cycles, and apart."""
        found = [self._as_it_is(group), self._webster({at: self._own_s[at] for at in group})]
        for cycle_s in self._ladder(group):
            cycles_s = {at: self._joining(at, cycle_s) for at in group}
            halves = {at: cycle_s // 2 for at in group if self._can_halve(at, cycle_s)}
            found.append(self._webster(cycles_s))
            if len(halves) < len(group):
                found.append(self._webster(cycles_s | halves))
        unlike = {tuple(timings.values()): timings for timings in found}
        starts = [self._as_it_is(group), *map(self._platoons.with_offsets, unlike.values())]
        return starts[len(group) == 1 :]  # a lone signal's offset makes no difference

    def on_present_cycles(self) -> Timings:
        """Webster's splits, on the cycles that the level has."""
        timings = self._as_it_is(list(range(len(self._signals))))
        cycles_s = {at: timing.cycle_s for at, timing in timings.items()}
        return self._platoons.with_offsets(self._webster(cycles_s))

    def _ladder(self, group: list[int]) -> list[int]:
        """Cycles that half the signals can run, and the least that all can. All are even."""
        able = Counter(cycle_s for at in group for cycle_s in self._cycles_s[at])
        shared_s = sorted(cycle_s for cycle_s in able if 2 * able[cycle_s] >= len(group))
        even_s = [cycle_s for cycle_s in shared_s if cycle_s % 2 == 0] or shared_s or sorted(able)
        own_s = [self._own_s[at] for at in group]
        low_s, high_s = nearest(even_s, BELOW * median(own_s)), nearest(even_s, ABOVE * max(own_s))
        rungs_s = {nearest(even_s, rung_s) for rung_s in np.geomspace(low_s, high_s, RUNGS)}
        for_all_s = [cycle_s for cycle_s in even_s if able[cycle_s] == len(group)]
        return sorted({*rungs_s, *for_all_s[:1]})

    def _joining(self, at: int, cycle_s: int) -> int:
        """A signal that a common cycle is far too short for keeps its own."""
        can_join = cycle_s in self._cycles_s[at] and cycle_s >= BELOW * self._own_s[at] - 1
        return cycle_s if can_join else self._own_s[at]

    def _can_halve(self, at: int, cycle_s: int) -> bool:
        return cycle_s / 2 >= self._own_s[at] and cycle_s / 2 in self._cycles_s[at]

    def _webster(self, cycles_s: dict[int, int]) -> Timings:
        return {
            at: webster_timing(self._signals[at], self._ratios[at], cycle_s)
            for at, cycle_s in cycles_s.items()
        }

    def _as_it_is(self, group: list[int]) -> Timings:
        """The level's own timing, as nearly as the limits allow."""
        timings = {}
        for at in group:
            signal = self._signals[at]
            cycle_s = nearest(self._cycles_s[at], signal.cycle_s)
            splits_s = nearest_splits(signal, cycle_s, [phase.split_s for phase in signal.phases])
            start_s = signal.spec.offset_s - signal.offset_s(Timing(cycle_s, splits_s))
            timings[at] = Timing(cycle_s, splits_s, start_s)
        return timings
