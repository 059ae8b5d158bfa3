"""The ways that a kind of vehicle can go in the exported net, and routes along them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from sim3d.exporters.sumo.net import Net
from sim3d.jit import NONE, Table

Route = list[int]  # of ways
WHIM = 0.3  # of a way's time, so that drivers bound for different gates spread over a grid
MOST_STEPS = 500  # of a driver who turns by chance, before they make for a gate


class Driving:
    """It serves every kind that may make the same movements."""

    def __init__(self, net: Net, kind: int, chance: random.Random) -> None:
        self._net, self._chance, tables = net, chance, net.tables
        self.times_s: list[float] = tables.ways["free_time"].tolist()
        self.onward = defaultdict[int, list[int]](list)
        for (start, end), passage in net.passages.items():
            if passage.kinds >> kind & 1:
                self.onward[start].append(end)
        movements = tables.movements[["from_way", "to_way", "weight", "side"]].tolist()
        self._weights = {(start, end): weight for start, end, weight, _ in movements}
        self._sides = {(start, end): side for start, end, _, side in movements}
        self.open_ways = set(tables.lanes["way"][tables.lane_access >> kind & 1 == 1].tolist())
        self.exits = {way for way in self.open_ways if not net.streets.legs[way].far.spec}
        self._trees: dict[tuple[int, ...], Table] = {}

    @cached_property
    def _links(self) -> Table:
        links = [(start, end) for start, ends in self.onward.items() for end in ends]
        return np.array(links, np.int32).reshape(-1, 2)

    def _backwards(self, times_s: Table) -> csr_array:
        starts, ends = self._links.T
        return csr_array((times_s[ends], (ends, starts)), (len(times_s),) * 2)

    @cached_property
    def circuit(self) -> set[int]:
        """The most ways that all lead to each other; none if there is no way round."""
        graph = self._backwards(np.ones(len(self.times_s)))
        labels = connected_components(graph, connection="strong")[1]
        ways = np.flatnonzero(labels == np.bincount(labels).argmax())
        return set(ways.tolist()) if len(ways) > 1 else set()

    def can_follow(self, route: Route) -> bool:
        return all(end in self.onward[start] for start, end in pairwise(route))

    def quickest(self, start: int, goals: Iterable[int]) -> Route:
        """To the nearest goal. It is empty if there is no way."""
        if (key := tuple(sorted(goals))) not in self._trees:
            whims = np.random.default_rng(self._chance.getrandbits(32)).random(len(self.times_s))
            graph = self._backwards(np.array(self.times_s) * (1 + WHIM * whims))
            found = dijkstra(graph, indices=key, min_only=True, return_predecessors=True)
            self._trees[key] = found[1]
        route, following = [start], self._trees[key]
        while following[route[-1]] >= 0:
            route.append(int(following[route[-1]]))
        return route if route[-1] in key else []

    def round_to(self, start: int, goal: int) -> Route:
        """The same, for one who must first leave the way that they are on."""
        routes = filter(None, (self.quickest(way, [goal]) for way in self.onward[start]))
        return [start, *min(routes, key=self.time_s, default=[])]

    def time_s(self, route: Route) -> float:
        return sum(self.times_s[way] for way in route)

    def wander(self, start: int, seconds: float) -> Route:
        """Turning at random: for so long on empty streets, or until the way ends."""
        route, is_kept = [start], start in self.circuit
        while (seconds := seconds - self.times_s[route[-1]]) > -self.times_s[start]:
            ways = [way for way in self.onward[route[-1]] if way in self.circuit or not is_kept]
            if not ways:
                break
            route += self._chance.choices(ways, self._odds(route[-1], ways, ()))
        return route

    def tour(self, start: int, seconds: float) -> Route:
        """From gate to gate, for so long on empty streets."""
        route, gates = [start], self._gates_on_circuit
        if start not in self.circuit or len(gates) < 2:
            return self.wander(start, seconds)
        while seconds > 0:
            trip = self.quickest(route[-1], [self._chance.choice(gates)])[1:]
            route, seconds = route + trip, seconds - self.time_s(trip)
        return route

    @cached_property
    def _gates_on_circuit(self) -> list[int]:
        return sorted(self.exits & self.circuit)

    def spread(self, start: int, shares: Sequence[float], drivers: int) -> list[tuple[Route, int]]:
        """The routes to gates of some drivers who divide at each junction, and how many take each.

        `shares` are by side. With none, they turn as the population does.
        """
        found, going = [], [([start], drivers)]
        while going:
            route, count = going.pop()
            ways = self.onward[route[-1]]
            if route[-1] in self.exits or not ways:
                found.append((route, count))
            elif len(route) > MOST_STEPS:
                found.append((route + self.quickest(route[-1], self.exits)[1:], count))
            else:
                odds = np.cumsum([0, *self._odds(route[-1], ways, shares)])
                counts = np.diff(np.floor(count * (odds / odds[-1]) + self._chance.random()))
                parts = zip(ways, counts.astype(int).tolist(), strict=True)
                going += [([*route, way], part) for way, part in parts if part]
        return found

    def _odds(self, start: int, ways: list[int], shares: Sequence[float]) -> list[float]:
        odds = [self._weights.get((start, way), 1.0) for way in ways]
        if any(shares):
            sides = [self._sides.get((start, way), NONE) for way in ways]
            odds = [shares[side] / sides.count(side) for side in sides]
        return odds if any(odds) else [1.0] * len(ways)

    def edges(self, route: Route) -> list[str]:
        names = [edge.name for edge in self._net.streets.edges_of[route[0]]]
        for start, end in pairwise(route):
            names += self._net.passages[start, end].ring_edges
            names += [edge.name for edge in self._net.streets.edges_of[end]]
        return names
