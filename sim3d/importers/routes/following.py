"""Splits balanced flows into routes, by following a few vehicles at a time from gate to gate.

At each junction they turn in proportion to the flows that are left, so a corridor carries its
through traffic. They are shy of a turn that takes them out of their way.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sim3d.importers.routes.lane_graph import Lanes, Route
from sim3d.importers.routes.quickest import Quickest
from sim3d.importers.routes.streets import Streets
from sim3d.jit import NONE, Table

PARTIES = 3000  # about so many share the flow; as many more use up what is left of a movement
LEAST_PARTY_PER_HOUR = 5.0
NOTHING_PER_HOUR = 0.05
SHYNESS_S = 15.0  # a turn that loses so much time is about a third as likely
MOST_LOST_S = 90.0
TRIES = 2


def followed_routes(streets: Streets, quickest: Quickest, flows: Table) -> dict[Route, float]:
    """With their volumes. Flow that only goes round in circles is left over."""
    follower, found = _Follower(streets, quickest, flows), defaultdict[Route, float](float)
    tries = dict.fromkeys(streets.entries, TRIES)
    party = max(sum(map(follower.left_on, tries)) / PARTIES, LEAST_PARTY_PER_HOUR)
    # Every gate keeps pace with the others, so that none is left with the odd turns.
    starts = {way: follower.left_on(way) for way in tries}
    rounds = math.ceil(max(starts.values(), default=0) / party)
    for still_to_come in reversed(range(rounds)):
        for way, start in starts.items():
            enough = start * still_to_come / rounds + party / 2 * bool(still_to_come)
            while follower.left_on(way) > enough + NOTHING_PER_HOUR and tries[way]:
                if route := follower.follow(way):
                    found[route] += follower.take(route, party)
                tries[way] = TRIES if route else tries[way] - 1
    return found


class _Step(NamedTuple):
    movement: int  # that led to it
    way: int
    lanes: Lanes  # that a driver could be in
    time_s: float


class _Follower:
    def __init__(self, streets: Streets, quickest: Quickest, flows: Table) -> None:
        self._streets, self._quickest, self._kind = streets, quickest, quickest.kind
        self._left: list[float] = flows.tolist()
        self._times_s: list[float] = quickest.movements_s.tolist()
        self._movements = [streets.movements_from(way) for way in range(len(streets.tables.ways))]
        self._random = random.Random(0)

    def left_on(self, way: int) -> float:
        return sum(
            self._left[each] for each in self._movements[way] if self._left[each] > NOTHING_PER_HOUR
        )

    def take(self, route: Route, most: float) -> float:
        volume = min(most, *(self._left[movement] for movement in route))
        for movement in route:
            self._left[movement] -= volume
        return volume

    def follow(self, way: int) -> Route:
        """Empty if no flow leads to a gate. From where none leads on, it goes back a junction."""
        streets, least_s = self._streets, self._quickest.from_entry(way)
        steps, tried = [_Step(NONE, way, streets.lanes_of(way, self._kind), 0.0)], set[int]()
        while steps and steps[-1].way not in streets.exits:
            options = [each for each in self._onward(steps) if each.movement not in tried]
            detours_s = [each.time_s - float(least_s[each.way]) for each in options]
            weights = [
                self._left[each.movement] * math.exp(-lost_s / SHYNESS_S) * (lost_s < MOST_LOST_S)
                for each, lost_s in zip(options, detours_s, strict=True)
            ]
            if any(weights):
                steps += self._random.choices(options, weights)
                tried.add(steps[-1].movement)
            else:
                steps.pop()
        return tuple(step.movement for step in steps[1:])

    def _onward(self, steps: list[_Step]) -> Iterator[_Step]:
        streets, here = self._streets, steps[-1]
        for movement in self._movements[here.way]:
            if self._left[movement] > NOTHING_PER_HOUR:
                way, lanes = (
                    streets.to_way[movement],
                    streets.lanes_beyond(here.lanes, movement, self._kind),
                )
                route = (*(step.movement for step in steps[1:]), movement)
                if lanes and not streets.ends_in_loop(route):
                    yield _Step(movement, way, lanes, here.time_s + self._times_s[movement])
