"""Finds the corridors of a level: runs of two or more signals along one street."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim3d.jit import NONE
from sim3d.level import Level
from sim3d.network import Network
from sim3d.network.tables.rows import Side
from sim3d.network.vehicle_kinds import CARS


class Stop(NamedTuple):
    """A corridor's stop line at a signal. Its street may begin or end there."""

    junction: str
    at_m: float  # from the first
    way_in: int
    way_out: int


class Direction(NamedTuple):
    stops: list[Stop]
    ends_m: dict[int, float]  # where each of its ways ends, those before and after the stops too
    free_s: float  # from the first stop to the last, at the speed limit

    @property
    def junctions(self) -> list[str]:
        return [stop.junction for stop in self.stops]

    @property
    def length_m(self) -> float:
        return self.stops[-1].at_m


class Corridor(NamedTuple):
    street: str  # empty if its roads have no name
    directions: list[Direction]  # one or two; that to the north or east comes first


def find_corridors(level: Level, network: Network) -> list[Corridor]:
    """Those with the most signals first."""
    if len({network.joined[name] for name in network.controllers}) < 2:
        return []
    streets = _Streets(level, network)
    alike = defaultdict[tuple[str, ...], list[Direction]](list)
    for direction in filter(None, map(streets.direction, streets.chains())):
        junctions = direction.junctions
        alike[tuple(min(junctions, junctions[::-1]))].append(direction)
    found = [
        Corridor(streets.name_of(both[0]), sorted(both, key=streets.towards_south_west))
        for both in alike.values()
    ]
    return sorted(found, key=_size, reverse=True)


def _size(corridor: Corridor) -> tuple[int, float]:
    return len(corridor.directions[0].stops), corridor.directions[0].length_m


class _Streets:
    def __init__(self, level: Level, network: Network) -> None:
        self._level, self._network, tables = level, network, network.tables
        self._names = [level.roads[road].name for road, _ in network.ways]
        self._ends = tables.movements[["from_way", "to_way"]].tolist()
        self._leaves = {  # by way, the junction that it starts at
            end: network.movements[row].junction for row, (_, end) in enumerate(self._ends)
        }
        self._turn_m = np.full(len(tables.movements), np.inf)
        np.minimum.at(self._turn_m, tables.turns["movement"], tables.turns["path"]["length"])
        self._onward = self._onward_movements()

    def _onward_movements(self) -> dict[int, int]:
        """By way. A street goes on where its name does, or else straight ahead."""
        movements, names = self._network.tables.movements, self._names
        keeps_name = np.array([names[a] != "" and names[a] == names[b] for a, b in self._ends])
        claims = 2 * keeps_name + (movements["side"] == Side.STRAIGHT) + movements["is_plain"]
        claims *= (movements["side"] != Side.BACK) & (movements["kinds"] & CARS != 0)
        onward, reached = dict[int, int](), set()
        for row in np.argsort(-claims, kind="stable")[: np.count_nonzero(claims)].tolist():
            start, end = self._ends[row]
            if start not in onward and end not in reached:
                onward[start] = row
                reached.add(end)
        return onward

    def chains(self) -> Iterator[list[int]]:
        """The ways of each street in one direction. A ring is cut open anywhere."""
        following = {way: self._ends[row][1] for way, row in self._onward.items()}
        reached, seen = set(following.values()), set()
        driven = np.flatnonzero(self._network.tables.ways["lane_count"]).tolist()
        for way in sorted(driven, key=reached.__contains__):
            chain = []
            while way != NONE and way not in seen:
                chain.append(way)
                seen.add(way)
                way = following.get(way, NONE)
            if chain:
                yield chain

    def direction(self, chain: list[int]) -> Direction | None:
        tables, controllers = self._network.tables, self._network.controllers
        stops, ends_m, free_s, at_m, clock_s = [], {}, [], 0.0, 0.0
        if (start := self._leaves.get(chain[0], "")) in controllers:
            stops, free_s = [Stop(start, 0.0, NONE, chain[0])], [0.0]
        for before, (way, after) in zip([NONE, *chain], pairwise([*chain, NONE]), strict=False):
            first, count = tables.ways[["first_lane", "lane_count"]][way].tolist()
            lanes = tables.lanes[first : first + count]
            metres = lanes["path"]["length"].mean() + self._turn_onto_m(way, before)
            ends_m[way] = at_m = at_m + float(metres)
            clock_s += float(metres / lanes["speed_limit"].max())
            if (junction := self._network.joined.get(self._network.ways[way][1])) in controllers:
                stops.append(Stop(junction, at_m, way, after))
                free_s.append(clock_s)
        if len({stop.junction for stop in stops}) < 2:
            return None
        origin_m = stops[0].at_m
        return Direction(
            [stop._replace(at_m=stop.at_m - origin_m) for stop in stops],
            {way: end_m - origin_m for way, end_m in ends_m.items()},
            free_s[-1] - free_s[0],
        )

    def _turn_onto_m(self, way: int, before: int) -> float:
        if before != NONE:
            return float(self._turn_m[self._onward[before]])
        tables = self._network.tables
        first, count = tables.ways[["first_feeder", "feeder_count"]][way].tolist()
        lengths_m = self._turn_m[tables.feeders[first : first + count]]
        return float(lengths_m.mean()) if count else 0.0

    def name_of(self, direction: Direction) -> str:
        ways = [way for way, m in direction.ends_m.items() if 0 < m <= direction.length_m]
        return " / ".join(list(dict.fromkeys(filter(None, (self._names[w] for w in ways))))[:3])

    def towards_south_west(self, direction: Direction) -> bool:
        first, last = (self._level.junctions[direction.junctions[end]].at for end in (0, -1))
        return max(last[0] - first[0], last[1] - first[1], key=abs) < 0
