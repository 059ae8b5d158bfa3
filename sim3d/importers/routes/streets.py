"""A network as route fitting sees it: its lanes, its gates and its counts."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from sim3d.importers.routes.lane_graph import LaneGraph, Route
from sim3d.jit import NONE
from sim3d.level import Level
from sim3d.network import Network

CountKey = tuple[str, str, str]  # the junction, the road in and the road out


class Streets(LaneGraph):
    def __init__(self, level: Level, network: Network) -> None:
        super().__init__(level, network.tables, network.ways)
        self.network = network
        gates = self.tables.gates[~self.tables.gates["is_driveway"]]
        self.entries = {
            way: name
            for name, way in zip(level.end_gates(), gates["entry_way"].tolist(), strict=True)
            if way != NONE
        }
        self.exits = {way for way in gates["exit_way"].tolist() if way != NONE}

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
