"""The search: a race among timings, and CMA-ES from the winner.

A signal's timing shows mostly in the delay round it. So every signal has an optimiser of its own,
which is told only that delay, and all learn from the same runs. More signals then need no more
runs. Timings that are ranked together run on the same seeds, and no seed is used again.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from sim3d.jit import Table
from sim3d.simulation.measures.losses import Losses
from sim3d.study.retiming.links import Reach, Streets
from sim3d.study.retiming.offsets import Timings, branches, crossing, in_step
from sim3d.study.retiming.signals import Signal, Timing
from sim3d.study.retiming.splits import nearest_splits
from sim3d.study.retiming.starts import nearest

# Runs each of the timings on so many new seeds.
Run = Callable[[list[Timings], int], list[list[Losses]]]

POPULATION = 10
# The first steps of the search.
OFFSET_STEP_S, CYCLE_STEP, GREEN_STEP, LEAST_GREEN_STEP_S = 4.0, 0.08, 0.1, 1.5


def cost(losses: Losses, reach: Reach) -> float:
    return losses.by_movement[reach.movements].sum() + losses.by_crosswalk[reach.crosswalks].sum()


def race_plan(entrants: int, runs: int) -> list[tuple[int, int]]:
    """How many are left in each round, and its seeds. About half drop out each time."""
    fields = [math.ceil(entrants / 2**done) for done in range((entrants - 1).bit_length())]
    return [(field, max(runs // len(fields) // field, 1)) for field in fields]


def race(fields: list[list[Timings]], reaches: list[Reach], runs: int, run: Run) -> list[Timings]:
    """The best of each group's field. The groups race side by side, in the same runs."""
    totals = [dict.fromkeys(range(len(field)), 0.0) for field in fields]
    for size, seeds in race_plan(max(map(len, fields)), runs):
        left = [sorted(each, key=each.__getitem__)[:size] for each in totals]
        heats = [[own[heat % len(own)] for own in left] for heat in range(size)]
        timings = [merged(map(list.__getitem__, fields, heat)) for heat in heats]
        found = run(timings, seeds)
        for group, (own, reach) in enumerate(zip(left, reaches, strict=True)):
            totals[group] = {
                entrant: totals[group][entrant] + sum(cost(each, reach) for each in losses)
                for entrant, losses in zip(own, found, strict=False)
            }
    return [
        field[min(each, key=each.__getitem__)] for field, each in zip(fields, totals, strict=True)
    ]


def merged(parts: Iterable[Timings]) -> Timings:
    return {at: timing for part in parts for at, timing in part.items()}


class Space:
    """Timings near a first one. Each signal has a vector of steps, for its splits and one more.

    The last step moves a coordinated signal against its neighbour, taking along all that lie
    beyond it, so that no other link changes. For a signal on its own, it changes the cycle.
    """

    def __init__(
        self, signals: list[Signal], cycles_s: list[list[int]], streets: Streets, first: Timings
    ) -> None:
        self._signals, self._cycles_s, self._first = signals, cycles_s, first
        counts = in_step(signals, first)
        pairs = list(streets.flows_between(counts))
        self._coordinated = {at for pair in pairs for at in pair}
        # Round a block, a shift would upset a link that is far away.
        self._taken_along = {
            at: beyond if len(crossing(pairs, beyond)) == 1 else {at}
            for at, beyond in branches(streets, counts).items()
        }
        self.sizes = {at: len(timing.splits_s) + 1 for at, timing in first.items()}

    def timings(self, steps: dict[int, Table]) -> Timings:
        shifts_s = np.zeros(len(self._signals))
        for at, members in self._taken_along.items():
            shifts_s[list(members)] += OFFSET_STEP_S * steps[at][-1]
        return {at: self._timing(at, steps[at], shifts_s[at]) for at in self._first}

    def _timing(self, at: int, steps: Table, shift_s: float) -> Timing:
        signal, first = self._signals[at], self._first[at]
        growth = 1 if at in self._coordinated else math.exp(CYCLE_STEP * steps[-1])
        cycle_s = nearest(self._cycles_s[at], first.cycle_s * growth)
        strides_s = np.maximum(GREEN_STEP * np.array(first.splits_s), LEAST_GREEN_STEP_S)
        splits_s = nearest_splits(signal, cycle_s, first.splits_s + strides_s * steps[:-1])
        if at not in self._coordinated:
            return Timing(cycle_s, splits_s)
        # The longest green keeps its middle, so that a change of splits is no change of offset.
        longest = int(np.argmax(first.splits_s))
        was_s, now_s = (signal.starts_s(s)[longest] + s[longest] / 2 for s in (first[1], splits_s))
        return Timing(cycle_s, splits_s, first.start_s + shift_s + was_s - now_s)


def evolve(space: Space, reaches: list[Reach], generations: int, run: Run) -> Timings:
    """Returns the mean of the second half of its path, in which the luck of seeds evens out."""
    from cmaes import CMA  # slow to load, and no worker needs it

    optimisers = {
        at: CMA(np.zeros(size), 1.0, seed=at, population_size=POPULATION)
        for at, size in space.sizes.items()
    }
    path = []
    for _ in range(generations):
        asked = [{at: each.ask() for at, each in optimisers.items()} for _ in range(POPULATION)]
        found = run(list(map(space.timings, asked)), 1)
        for at, optimiser in optimisers.items():
            costs = [cost(losses, reaches[at]) for (losses,) in found]
            optimiser.tell([(s[at], each) for s, each in zip(asked, costs, strict=True)])
        path.append({at: each.mean.copy() for at, each in optimisers.items()})
    late = path[(generations - 1) // 2 :]
    return space.timings({at: np.mean([steps[at] for steps in late], axis=0) for at in optimisers})
