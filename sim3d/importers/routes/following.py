"""Splits balanced flows into routes, by following a few vehicles at a time from gate to gate.

At each junction they turn in proportion to the flows that are left, so a corridor carries its
through traffic. They are shy of a turn that takes them out of their way.
"""

import math
import random
from collections import defaultdict

from sim3d.importers.routes.quickest import Quickest
from sim3d.importers.routes.streets import Route, Streets
from sim3d.jit import Table

PARTIES = 3000  # about so many share the flow; as many more use up what is left of a movement
LEAST_PARTY_PER_HOUR = 5.0
NOTHING_PER_HOUR = 0.05
SHYNESS_S = 15.0  # a turn that loses so much time is about a third as likely
LONGEST_DETOUR_S = 300.0
TRIES = 12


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
        """Empty if it comes to where no flow leads on."""
        streets, least_s = self._streets, self._quickest.from_entry(way)
        lanes, route, driven, time_s = streets.lanes_of(way, self._kind), [], {way}, 0.0
        while way not in streets.exits:
            options, weights = [], []
            for movement in self._movements[way]:
                onward = streets.to_way[movement]
                if self._left[movement] <= NOTHING_PER_HOUR or onward in driven:
                    continue
                detour_s = time_s + self._times_s[movement] - float(least_s[onward])
                if detour_s < LONGEST_DETOUR_S and streets.lanes_beyond(
                    lanes, movement, self._kind
                ):
                    options.append(movement)
                    weights.append(self._left[movement] * math.exp(-detour_s / SHYNESS_S))
            if not options:
                return ()
            route += self._random.choices(options, weights)
            way, time_s = streets.to_way[route[-1]], time_s + self._times_s[route[-1]]
            lanes = streets.lanes_beyond(lanes, route[-1], self._kind)
            driven.add(way)
        return tuple(route)
