"""First offsets, from travel times: platoons are sent down each link at every offset, on paper."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from sim3d.jit import Table
from sim3d.study.retiming.links import Link, Streets
from sim3d.study.retiming.signals import Signal, Timing
from sim3d.study.retiming.webster import Loads

Timings = dict[int, Timing]  # by the signal's place in the list
Pair = tuple[int, int]

START_UP_S = 2  # that a queue loses, and gains again in the yellow
STOP_S = 6.0  # lost in braking and pulling away
LEADERS_SHARE, SPREAD = 0.9, 0.15  # of the travel time, as in Robertson's platoon dispersion
MOST_LOAD = 0.95
SWEEPS = 3


def in_step(signals: list[Signal], timings: Timings) -> Callable[[int, int], bool]:
    """Tells whether two signals keep an offset: on one cycle, or one on half of the other's."""

    def are_in_step(*pair: int) -> bool:
        if any(at not in timings or signals[at].is_free for at in pair):
            return False
        short_s, long_s = sorted(timings[at].cycle_s for at in pair)
        return long_s in (short_s, 2 * short_s)

    return are_in_step


def branches(streets: Streets, counts: Callable[[int, int], bool]) -> dict[int, set[int]]:
    """Each signal with all that lie beyond it, on a tree of the busiest links.

    The first of each group is left out, as the others' offsets count from it.
    """
    tree, found = minimum_spanning_tree(-streets.graph(counts)), dict[int, set[int]]()
    for group in streets.groups(counts):
        order, parents = breadth_first_order(tree, group[0], directed=False)
        beyond = {at: {at} for at in order.tolist()}
        for at in order[:0:-1].tolist():
            beyond[parents[at]] |= beyond[at]
        found |= {at: beyond[at] for at in order[1:].tolist()}
    return found


def crossing(pairs: list[Pair], members: set[int]) -> list[Pair]:
    """The pairs whose offset changes when these signals shift together."""
    return [(one, other) for one, other in pairs if (one in members) != (other in members)]


class Platoons:
    def __init__(self, signals: list[Signal], streets: Streets, loads: Loads) -> None:
        self._signals, self._streets, self._demand = signals, streets, loads.demand
        self._ends = loads.tables.movements["to_way"]
        self._ratios = [loads.of_movements(signal) for signal in signals]

    def with_offsets(self, timings: Timings) -> Timings:
        """The best there are on a corridor or any other tree; round a block, good ones."""
        counts = in_step(self._signals, timings)
        delays: dict[Pair, Table] = {}
        for link in self._streets.links:
            if link.start != link.end and counts(link.start, link.end):
                delays[link[:2]] = delays.get(link[:2], 0) + self._delays(link, timings)
        starts_s = np.zeros(len(self._signals), int)
        shifts_s = np.arange(max(timing.cycle_s for timing in timings.values()))
        beyond = branches(self._streets, counts)
        for members in [*beyond.values(), *({at} for at in beyond)] * SWEEPS:
            total = np.zeros(len(shifts_s))
            for start, end in crossing(list(delays), members):
                lag_s = starts_s[end] - starts_s[start] + shifts_s * (1 if end in members else -1)
                total += delays[start, end].take(lag_s, mode="wrap")
            starts_s[list(members)] += total.argmin()
        return {at: each._replace(start_s=int(starts_s[at])) for at, each in timings.items()}

    def _delays(self, link: Link, timings: Timings) -> Table:
        """Seconds lost each second at its end, for each lag of that signal behind the first."""
        period_s = max(timings[at].cycle_s for at in link[:2])
        leaving = np.zeros(period_s)
        for movement in self._ratios[link.start]:
            if self._ends[movement] == link.exit_way:
                steady = np.full(period_s, self._demand[movement] / 3600)
                queue = _queue(steady - self._capacity(link.start, movement, timings, period_s))
                leaving += steady - (queue - np.roll(queue, 1))
        ahead = self._streets.movements_from(link.entry_way)
        flow = max(self._demand[ahead].sum() / 3600, 1e-9)
        platoon = _spread(leaving * link.share, link.travel_s)
        platoon *= min(flow / max(platoon.mean(), 1e-9), 1)
        coming = platoon + flow - platoon.mean()
        by_lag = coming.take(np.add.outer(*[np.arange(period_s)] * 2), mode="wrap")
        delays = np.zeros(period_s)
        for movement in (each for each in ahead if each in self._ratios[link.end]):
            own = by_lag * self._demand[movement] / 3600 / flow
            queue = _queue(own - self._capacity(link.end, movement, timings, period_s))
            delays += (queue + STOP_S * own * (queue > 1e-6)).mean(axis=1)
        return delays

    def _capacity(self, at: int, movement: int, timings: Timings, period_s: int) -> Table:
        """Vehicles in each second, from when the signal's first barrier begins."""
        signal, (cycle_s, splits_s, _) = self._signals[at], timings[at]
        is_green = np.zeros(cycle_s, bool)
        for phase, start_s, split_s in zip(
            signal.phases, signal.starts_s(splits_s), splits_s, strict=True
        ):
            if movement in phase.movements:
                is_green[start_s : start_s + max(round(split_s - phase.clearance_s), 1)] = True
        ratio = np.clip(self._ratios[at][movement], 1e-3, MOST_LOAD * is_green.mean())
        flows = np.roll(is_green, START_UP_S) * self._demand[movement] / 3600 / ratio
        return np.resize(flows, period_s)


def _queue(growth: Table) -> Table:
    """In each second of a cycle, once it has settled. The last axis is time."""
    level = np.cumsum(np.concatenate([growth, growth], axis=-1), axis=-1)
    return (level - np.minimum.accumulate(level, axis=-1))[..., growth.shape[-1] :]


def _spread(flows: Table, travel_s: float) -> Table:
    """A cycle's flows as they are so far downstream."""
    kept = 1 - 1 / (1 + SPREAD * travel_s)
    late = kept ** np.arange(len(flows))
    arrived = np.fft.irfft(np.fft.rfft(flows) * np.fft.rfft(late / late.sum()), len(flows))
    return np.roll(np.maximum(arrived, 0), round(LEADERS_SHARE * travel_s))
