"""Which signals pass traffic to each other, and so whose delay each one's timing changes."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sim3d.jit import NONE, Table
from sim3d.network import Network
from sim3d.study.retiming.signals import Signal

MAX_LINK_S = 90.0  # farther than this, a platoon has spread out
LEAST_SHARE = 0.05
UPSTREAM_JUNCTIONS = 6  # that a queue is followed back through, short of the next signal
USUAL_PACE = 0.93  # of a platoon, as a share of the limit


class Link(NamedTuple):
    """From one signal's exit to another's stop line. Signals go by their places in the list."""

    start: int
    end: int
    exit_way: int
    entry_way: int
    share: float  # of those who take the exit
    per_hour: float
    travel_s: float


class Reach(NamedTuple):
    """The movements and crosswalks at which a signal's timing shows."""

    movements: Table
    crosswalks: Table


class Streets:
    def __init__(self, network: Network, signals: list[Signal], demand: Table) -> None:
        self._network, self._demand, self._count = network, demand, len(signals)
        self._ways, self._movements = network.tables.ways, network.tables.movements
        self._signal_at = {name: at for at, each in enumerate(signals) for name in each.junctions}
        junctions = (movement.junction for movement in network.movements)
        self._owners = np.array([self._signal_at.get(name, NONE) for name in junctions], int)
        turns, lanes = network.tables.turns, network.tables.lanes
        speeds = np.minimum(turns["speed"], lanes["speed_limit"][turns["from_lane"]])
        self._turning_s = np.full(len(self._movements), np.inf)
        np.minimum.at(self._turning_s, turns["movement"], turns["path"]["length"] / speeds)
        self._driving_s = np.full(len(self._ways), np.inf)
        np.minimum.at(self._driving_s, lanes["way"], lanes["path"]["length"] / lanes["speed_limit"])
        self.links = [link for at in range(len(signals)) for link in self._links_from(at)]
        self.reaches = [self._reach(at) for at in range(len(signals))]

    def flows_between(self, counts: Callable[[int, int], bool]) -> Counter[tuple[int, int]]:
        """Vehicles an hour both ways, for each pair of linked signals that counts."""
        flows = Counter[tuple[int, int]]()
        for link in self.links:
            if link.start != link.end and counts(link.start, link.end):
                flows[min(link[:2]), max(link[:2])] += round(link.per_hour) + 1
        return flows

    def groups(self, counts: Callable[[int, int], bool]) -> list[list[int]]:
        """The signals that are joined by pairs that count."""
        labels = connected_components(self.graph(counts), directed=False)[1]
        return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]

    def graph(self, counts: Callable[[int, int], bool]) -> coo_array:
        flows = self.flows_between(counts)
        ends = np.array(list(flows), np.int32).reshape(-1, 2).T
        return coo_array((list(flows.values()), tuple(ends)), shape=(self._count, self._count))

    def _links_from(self, start: int) -> Iterator[Link]:
        own = np.flatnonzero(self._owners == start)
        for exit_way in np.unique(self._movements["to_way"][own]).tolist():
            feeders = own[self._movements["to_way"][own] == exit_way]
            if per_hour := self._demand[feeders].sum():
                turning_s = np.average(self._turning_s[feeders], weights=self._demand[feeders])
                for way, share, travel_s in self._onward(exit_way, 1.0, float(turning_s)):
                    if (end := self._signal_ahead(way)) != NONE and travel_s <= MAX_LINK_S:
                        yield Link(start, end, exit_way, way, share, per_hour * share, travel_s)

    def _onward(
        self, way: int, share: float, travel_s: float
    ) -> Iterator[tuple[int, float, float]]:
        """The ways that traffic takes up to the next signals, and when it reaches their ends."""
        travel_s += self._driving_s[way] / USUAL_PACE
        yield way, share, travel_s
        ahead = self.movements_from(way)
        if self._signal_ahead(way) == NONE and travel_s < MAX_LINK_S:
            for each in ahead:
                part = share * self._demand[each] / max(self._demand[ahead].sum(), 1e-9)
                if part >= LEAST_SHARE:
                    onto = int(self._movements["to_way"][each])
                    yield from self._onward(onto, part, travel_s + self._turning_s[each])

    def movements_from(self, way: int) -> list[int]:
        first, count = self._ways[["first_movement", "movement_count"]][way].tolist()
        return list(range(first, first + count))

    def _signal_ahead(self, way: int) -> int:
        return next((int(self._owners[each]) for each in self.movements_from(way)), NONE)

    def _reach(self, signal: int) -> Reach:
        """A signal's movements, those that its traffic goes on to, and those it can block."""
        starts, ends = self._movements["from_way"], self._movements["to_way"]
        is_reached = is_upstream = self._owners == signal
        exits = np.unique(ends[is_reached]).tolist()
        onward = [way for each in exits for way, _, _ in self._onward(each, 1.0, 0.0)]
        is_reached = is_reached | np.isin(starts, onward)
        for _ in range(UPSTREAM_JUNCTIONS):
            is_upstream = np.isin(ends, starts[is_upstream])
            is_reached |= is_upstream
            is_upstream &= self._owners == NONE
        crosswalks = [self._signal_at.get(at) == signal for _, at in self._network.crosswalks]
        return Reach(np.flatnonzero(is_reached), np.flatnonzero(crosswalks))
