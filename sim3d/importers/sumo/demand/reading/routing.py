"""The quickest routes over a SUMO network on empty streets, for each class of vehicle."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from sim3d.importers.sumo.demand.model import Edges

MINOR_LINK_S = 1.5  # as SUMO's router charges for giving way
SEARCHES_KEPT = 2_000


class Router:
    def __init__(self, net: Any, vehicle_class: str, top_speed_mps: float) -> None:
        self._net, self._class, self._top_mps = net, vehicle_class, max(top_speed_mps, 0.1)
        self._edges = [edge for edge in net.getEdges() if not edge.getFunction()]
        self._rows = {edge.getID(): row for row, edge in enumerate(self._edges)}
        self._graph: Any = None
        self._search_from = lru_cache(SEARCHES_KEPT)(self._search)
        self.between = cache(self._between)

    def through(self, stages: Sequence[Edges]) -> Edges | None:
        """By way of one edge of each stage, in turn."""
        route: Edges = () if len(stages) > 1 else stages[0][:1]
        for before, after in pairwise(stages):
            if (leg := self.between(route[-1:] or before, after)) is None:
                return None
            route = route[:-1] + leg
        return route

    def _between(self, starts: Edges, ends: Edges) -> Edges | None:
        firsts = tuple(self._rows[name] for name in starts if self._allows(self._net.getEdge(name)))
        if not (firsts and ends):
            return None
        times_s, before = self._search_from(firsts)
        rows = [min((self._rows[name] for name in ends), key=times_s.__getitem__)]
        if np.isinf(times_s[rows[0]]):
            return None
        while before[rows[-1]] >= 0:
            rows.append(before[rows[-1]])
        return tuple(self._edges[row].getID() for row in reversed(rows))

    def _search(self, firsts: tuple[int, ...]) -> tuple[Any, Any]:
        from scipy.sparse import csgraph, csr_matrix  # slow to import

        if self._graph is None:
            links, count = np.reshape(self._links(), (-1, 3)), len(self._edges)
            self._graph = csr_matrix((links[:, 2], links[:, :2].T.astype(int)), (count, count))
        times_s, before, _ = csgraph.dijkstra(
            self._graph, indices=firsts, return_predecessors=True, min_only=True
        )
        return times_s.astype(np.float32), before

    def _links(self) -> list[tuple[int, int, float]]:
        """From the end of one edge to the end of the next."""
        links = []
        for row, edge in enumerate(self._edges):
            for after, connections in edge.getOutgoing().items():
                turns_s = [self._turn_s(each) for each in connections if self._is_open(each)]
                if turns_s and after.getID() in self._rows:
                    time_s = min(turns_s) + self._time_on(after)
                    links.append((row, self._rows[after.getID()], time_s))
        return links

    def _is_open(self, connection: Any) -> bool:
        lanes = connection.getFromLane(), connection.getToLane(), *self._inside(connection)
        return all(map(self._allows, lanes))

    def _allows(self, lane_or_edge: Any) -> bool:
        return self._class == "ignoring" or lane_or_edge.allows(self._class)

    def _inside(self, connection: Any) -> list[Any]:
        via = connection.getViaLaneID()
        return [self._net.getLane(via)] if via and self._net.hasEdge(via.rpartition("_")[0]) else []

    def _turn_s(self, connection: Any) -> float:
        gives_way = connection.getState() in ("m", "=", "s", "w")
        return MINOR_LINK_S * gives_way + sum(map(self._time_on, self._inside(connection)))

    def _time_on(self, lane_or_edge: Any) -> float:
        speed_mps = min(max(lane_or_edge.getSpeed(), 0.1), self._top_mps)
        return float(max(lane_or_edge.getLength(), 0.1) / speed_mps)
