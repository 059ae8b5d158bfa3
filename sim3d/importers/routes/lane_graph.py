"""Movements, the lanes that join them, and the roads that each one passes."""

from collections import deque
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from sim3d.jit import Table
from sim3d.level import Level
from sim3d.level.demand import VehicleArrivals
from sim3d.network.tables.lane_graph import route_links
from sim3d.network.tables.routes import Way
from sim3d.network.tables.rows import Tables

Route = tuple[int, ...]  # movements
Lanes = frozenset[int]


class LaneGraph:
    def __init__(self, level: Level, tables: Tables, ways: tuple[Way, ...]) -> None:
        self.level, self.tables, self.ways = level, tables, ways
        self.from_way: list[int] = tables.movements["from_way"].tolist()
        self.to_way: list[int] = tables.movements["to_way"].tolist()
        self.way_index = {way: row for row, way in enumerate(ways)}
        ends = zip(self.from_way, self.to_way, strict=True)
        self.movement_index = {pair: row for row, pair in enumerate(ends)}
        self.links, self.lanes_beyond = cache(self._links), cache(self._lanes_beyond)
        self._links_by_movement = cache(self._group_links)

    def movements_from(self, way: int) -> range:
        first, count = self.tables.ways[["first_movement", "movement_count"]][way].tolist()
        return range(first, first + count)

    def lanes_of(self, way: int, kind: int) -> Lanes:
        """Those that a kind can be in at its start."""
        first, count = self.tables.ways[["first_lane", "lane_count"]][way].tolist()
        access, opens_at = self.tables.lane_access, self.tables.lanes["opens_at"]
        lanes = range(first, first + count)
        return frozenset(lane for lane in lanes if access[lane] >> kind & 1 and not opens_at[lane])

    def can_drive(self, route: Route, kind: int) -> bool:
        lanes = self.lanes_of(self.from_way[route[0]], kind)
        for movement in route:
            lanes = self.lanes_beyond(lanes, movement, kind)
        return bool(lanes)

    def _links(self, kind: int) -> Table:
        """Rows of the start of a lane, a movement within reach, and the lane that it leads to."""
        start, turn = route_links(self.tables, kind, self.tables.turn_access).T
        turns = self.tables.turns[["movement", "to_lane"]][turn]
        rows = np.c_[start, turns["movement"], turns["to_lane"]]
        return np.unique(rows[self.tables.lanes["opens_at"][start] == 0], axis=0)

    def _group_links(self, kind: int) -> dict[int, list[tuple[int, int]]]:
        found: dict[int, list[tuple[int, int]]] = {}
        for start, movement, end in self.links(kind).tolist():
            found.setdefault(movement, []).append((start, end))
        return found

    def links_of(self, movement: int, kind: int) -> list[tuple[int, int]]:
        return self._links_by_movement(kind).get(movement, [])

    def _lanes_beyond(self, lanes: Lanes, movement: int, kind: int) -> Lanes:
        return frozenset(end for start, end in self.links_of(movement, kind) if start in lanes)

    def roads_of(self, route: Route) -> list[str]:
        """Every one, those inside junctions that act as one too."""
        first = self.ways[self.from_way[route[0]]][0]
        return [first, *(road for movement in route for road, _ in self.passages[movement][1:])]

    def movements_along(self, stream: VehicleArrivals) -> Route:
        """Of a stream of the level that has a route."""
        driven = zip(stream.route, self.level.places_along(stream), strict=True)
        ways = [self.way_index[way] for way in driven if way in self.way_index]
        return tuple(self.movement_index[pair] for pair in pairwise(ways))

    @cached_property
    def passages(self) -> list[list[tuple[str, str]]]:
        """For each movement, its roads from first to last, each with the place that it leads to."""
        ways, found = self.ways, []
        for before, after in zip(self.from_way, self.to_way, strict=True):
            road, (name, end) = self.level.roads[ways[after][0]], ways[after]
            inner = self._inner_roads(ways[before][1], road.start if end == road.end else road.end)
            found.append([ways[before], *inner, (name, end)])
        return found

    def _inner_roads(self, start: str, end: str) -> list[tuple[str, str]]:
        """The fewest, and with the traffic if possible: a road may be swallowed by its junction."""
        for minds_one_way in (True, False):
            paths: dict[str, list[tuple[str, str]]] = {start: []}
            queue = deque([start])
            while queue and end not in paths:
                here = queue.popleft()
                for road, there, is_forward in self._inside.get(here, ()):
                    if there not in paths and (is_forward or not minds_one_way):
                        paths[there] = [*paths[here], (road, there)]
                        queue.append(there)
            if end in paths:
                break
        return paths[end]

    @cached_property
    def _inside(self) -> dict[str, list[tuple[str, str, bool]]]:
        outer, found = (
            {road for road, _ in self.ways},
            dict[str, list[tuple[str, str, bool]]](),
        )
        for name, road in self.level.roads.items():
            if name not in outer:
                directions = {strip.direction for strip in self.level.strips(name)}
                found.setdefault(road.start, []).append((name, road.end, 1 in directions))
                found.setdefault(road.end, []).append((name, road.start, -1 in directions))
        return found
