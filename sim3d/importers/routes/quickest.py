"""The quickest ways for one kind of vehicle, lane by lane, on empty streets."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from sim3d.importers.routes.lane_graph import Route
from sim3d.importers.routes.streets import Streets
from sim3d.jit import Table

TURN_S = np.array([6.0, 0.0, 10.0, 30.0])  # by `Side`, beyond the time that it takes
SIDE_STREET = 0.3  # how much longer a road of popularity 1 feels than a main road


class Tree(NamedTuple):
    """Between one lane and all others."""

    times_s: Table
    nearer: Table  # for each lane, the next towards that one


class Quickest:
    """Times are between the starts of lanes. No way goes by a movement that `is_barred`."""

    def __init__(self, streets: Streets, kind: int, is_barred: Table) -> None:
        self._streets, self.kind, self.is_barred = streets, kind, is_barred
        movements, ways = streets.tables.movements, streets.tables.ways
        ways_s = ways["free_time"] * (1 + SIDE_STREET / np.maximum(ways["popularity"], 0.1))
        self.movements_s = ways_s[streets.from_way] + TURN_S[movements["side"]]
        start, movement, end = streets.links(kind)[~is_barred[streets.links(kind)[:, 1]]].T
        shape, ends = (
            (len(streets.tables.lanes),) * 2,
            (start.astype(np.int32), end.astype(np.int32)),
        )
        self._onward = csr_array((self.movements_s[movement], ends), shape)
        self._backward = self._onward.T.tocsr()
        self._movement = dict(
            zip(zip(*(each.tolist() for each in ends), strict=True), movement.tolist(), strict=True)
        )
        self._lane_ways = streets.tables.lanes["way"].copy()
        self.from_entry = cache(self._from_entry)

    def _from_entry(self, way: int) -> Table:
        """The time to each way."""
        times_s = np.full(len(self._streets.tables.ways), np.inf, np.float32)
        if lanes := sorted(self._streets.lanes_of(way, self.kind)):
            lanes_s = dijkstra(self._onward, indices=lanes, min_only=True)
            np.minimum.at(times_s, self._lane_ways, lanes_s.astype(np.float32))
        return times_s

    def between(self, entry: int, way: int) -> Route:
        """From the start of one way to that of another; empty if there is no getting there."""
        starts, ends = (sorted(self._streets.lanes_of(each, self.kind)) for each in (entry, way))
        if not (starts and ends):
            return ()
        times_s, nearer, _ = dijkstra(
            self._onward, indices=starts, min_only=True, return_predecessors=True
        )
        lanes = _to_root(Tree(times_s, nearer), min(ends, key=times_s.__getitem__))
        return tuple(self._movement[pair] for pair in pairwise(lanes[::-1]))

    def tree_from(self, lane: int) -> Tree:
        return Tree(*dijkstra(self._onward, indices=lane, return_predecessors=True))

    def tree_to(self, lane: int) -> Tree:
        return Tree(*dijkstra(self._backward, indices=lane, return_predecessors=True))

    def route(self, before: Tree, first: int, after: Tree, last: int) -> Route:
        """From one lane to the root of a tree, and from the next root to another lane."""
        lanes = _to_root(before, first) + _to_root(after, last)[::-1]
        return tuple(self._movement[pair] for pair in pairwise(lanes))


def _to_root(tree: Tree, lane: int) -> list[int]:
    lanes = [lane]
    while tree.nearer[lanes[-1]] >= 0:
        lanes.append(int(tree.nearer[lanes[-1]]))
    return lanes
