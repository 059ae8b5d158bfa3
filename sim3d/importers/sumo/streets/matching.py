"""Finds the route on the level's lanes that keeps closest to a list of its roads."""

import heapq
from collections import defaultdict
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from sim3d.importers.routes.lane_graph import LaneGraph

END_WEIGHT = 10.0  # to start late or stop short is so much worse, metre for metre, than a detour

Steps = tuple[tuple[int, float], ...]  # ways, each with the metres of it that the trip drives
State = tuple[int, int]  # the last step that was reached, and the lane that is driven now


class Match(NamedTuple):
    first: int  # of the steps
    last: int
    movements: tuple[int, ...]
    off_m: float  # left out and added


class Matcher:
    def __init__(self, lanes: LaneGraph) -> None:
        self._lanes, self._onward = lanes, cache(self._links_by_lane)
        self._way_of: list[int] = lanes.tables.lanes["way"].tolist()
        self._lengths_m: list[float] = lanes.tables.lanes["path"]["length"].tolist()
        self.match = cache(self._match)

    def _match(self, steps: Steps, kind: int) -> Match | None:
        lanes = self._lanes
        route = tuple(lanes.movement_index.get((a, b), -1) for (a, _), (b, _) in pairwise(steps))
        is_whole = -1 not in route and lanes.can_drive(route, kind) if route else False
        return Match(0, len(steps) - 1, route, 0.0) if is_whole else self._search(steps, kind)

    def _links_by_lane(self, kind: int) -> dict[int, list[tuple[int, int]]]:
        found = defaultdict[int, list[tuple[int, int]]](list)
        for start, movement, end in self._lanes.links(kind).tolist():
            found[start].append((movement, end))
        return found

    def _search(self, steps: Steps, kind: int) -> Match | None:
        """Dijkstra's, where each metre that is left out or added is a cost."""
        before_m = [0.0, *accumulate(length_m for _, length_m in steps)]
        late, short = self._end_costs(steps), self._end_costs(steps[::-1])[::-1]
        heap: list[tuple[float, State, Match]] = [
            (late[at], (at, lane), Match(at, at, (), before_m[at]))
            for at, (way, _) in enumerate(steps)
            for lane in self._lanes.lanes_of(way, kind)
        ]
        heapq.heapify(heap)
        seen, best, least = set[State](), None, float("inf")
        while heap and heap[0][0] < least:
            cost, state, match = heapq.heappop(heap)
            if state in seen:
                continue
            seen.add(state)
            at, lane = state
            if self._way_of[lane] == steps[at][0] and cost + short[at] < least:
                off_m = match.off_m + before_m[-1] - before_m[at + 1]
                best, least = match._replace(off_m=off_m), cost + short[at]
            for movement, end in self._onward(kind)[lane]:
                way = self._way_of[end]
                ahead = next((to for to in range(at + 1, len(steps)) if steps[to][0] == way), None)
                options = [(at, self._lengths_m[end])]
                options += [(ahead, before_m[ahead] - before_m[at + 1])] if ahead else []
                for to, more_m in options:
                    longer = Match(
                        match.first, to, (*match.movements, movement), match.off_m + more_m
                    )
                    heapq.heappush(heap, (cost + more_m, (to, end), longer))
        return best

    def _end_costs(self, steps: Steps) -> list[float]:
        """The cost of starting at each step. It is low where that only spares a U-turn."""
        roads = [self._lanes.ways[way][0] for way, _ in steps]
        costs = [0.0, *accumulate(END_WEIGHT * length_m for _, length_m in steps[:-1])]
        if len(roads) > 1 and roads[0] == roads[1]:
            costs[1] = steps[0][1]
        return costs
