"""A network as route fitting sees it: movements, the lanes that join them, and their counts."""

from collections import deque
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.level.demand import VehicleArrivals
from sim3d.network import Network
from sim3d.network.tables.access import lane_links

CountKey = tuple[str, str, str]  # the junction, the road in and the road out
Route = tuple[int, ...]  # movements
Lanes = frozenset[int]


class Streets:
    def __init__(self, level: Level, network: Network) -> None:
        self.level, self.network, self.tables = level, network, network.tables
        self.from_way: list[int] = self.tables.movements["from_way"].tolist()
        self.to_way: list[int] = self.tables.movements["to_way"].tolist()
        self._way_index = {way: row for row, way in enumerate(network.ways)}
        ends = zip(self.from_way, self.to_way, strict=True)
        self._movement_index = {pair: row for row, pair in enumerate(ends)}
        gates = self.tables.gates[~self.tables.gates["is_driveway"]]
        self.entries = {
            way: name
            for name, way in zip(level.end_gates(), gates["entry_way"].tolist(), strict=True)
            if way != NONE
        }
        self.exits = {way for way in gates["exit_way"].tolist() if way != NONE}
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

    def ends_in_loop(self, route: Route) -> bool:
        """Whether it has come back to a junction, other than after a U-turn; or to a way."""
        movements, last = self.network.movements, route[-1]
        is_turned = movements[last].turn == "back"
        for each in reversed(route[:-1]):
            is_turned |= movements[each].turn == "back"
            is_back = movements[each].junction == movements[last].junction
            if is_back and (not is_turned or self.to_way[each] == self.to_way[last]):
                return True
        return False

    def _links(self, kind: int) -> Table:
        """Rows of the start of a lane, a movement within reach, and the lane that it leads to."""
        start, turn = lane_links(self.tables, kind, self.tables.turn_access, needs_room=True).T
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
        first = self.network.ways[self.from_way[route[0]]][0]
        return [first, *(road for movement in route for road, _ in self.passages[movement][1:])]

    def movements_along(self, stream: VehicleArrivals) -> Route:
        """Of a stream of the level that has a route."""
        driven = zip(stream.route, self.level.places_along(stream), strict=True)
        ways = [self._way_index[way] for way in driven if way in self._way_index]
        return tuple(self._movement_index[pair] for pair in pairwise(ways))

    @cached_property
    def passages(self) -> list[list[tuple[str, str]]]:
        """For each movement, its roads from first to last, each with the place that it leads to."""
        ways, found = self.network.ways, []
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
            {road for road, _ in self.network.ways},
            dict[str, list[tuple[str, str, bool]]](),
        )
        for name, road in self.level.roads.items():
            if name not in outer:
                directions = {strip.direction for strip in self.level.strips(name)}
                found.setdefault(road.start, []).append((name, road.end, 1 in directions))
                found.setdefault(road.end, []).append((name, road.start, -1 in directions))
        return found


class Counts:
    """What was counted, and which movements add up to each count."""

    def __init__(self, streets: Streets, per_hour: Mapping[CountKey, float]) -> None:
        self.keys, self.per_hour = list(per_hour), np.array([*per_hour.values()], float)
        index = {key: row for row, key in enumerate(self.keys)}
        pairs = [
            (index[key], movement)
            for movement, passage in enumerate(streets.passages)
            for key in _keys_of(passage) & index.keys()
        ]
        rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
        shape = len(self.keys), len(streets.passages)
        self.of_movements = csr_array((np.ones(len(rows)), (rows, columns)), shape)
        self.is_counted = self.of_movements.sum(axis=0) > 0  # by movement
        self.is_unused = (self.per_hour == 0) @ self.of_movements > 0

    def movements_in(self, row: int) -> list[int]:
        starts = self.of_movements.indptr
        return self.of_movements.indices[starts[row] : starts[row + 1]].tolist()

    def of_routes(self, routes: list[Route]) -> csr_array:
        """How often each route adds to each count."""
        movements = np.array([movement for route in routes for movement in route], np.int32)
        owners = np.repeat(np.arange(len(routes), dtype=np.int32), [*map(len, routes)])
        shape = self.of_movements.shape[1], len(routes)
        return self.of_movements @ csr_array((np.ones(len(owners)), (movements, owners)), shape)


def _keys_of(passage: list[tuple[str, str]]) -> set[CountKey]:
    """Where junctions act as one, a count may be of the whole movement or of a part of it."""
    (first, place), (last, _) = passage[0], passage[-1]
    parts = {(at, road, onward) for (road, at), (onward, _) in pairwise(passage)}
    return parts | {(place, first, last)}


def counted_volumes(level: Level) -> dict[CountKey, float]:
    return {
        (name, count.start, count.end): count.per_hour
        for name, junction in level.junctions.items()
        for count in junction.counts
    }
