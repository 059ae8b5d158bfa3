"""Says which roads of a site are its north, south, east and west arms, and finds its movements."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import shapely

from sim3d.errors import listed
from sim3d.importers.compass import SIDES, entry_of, exit_of
from sim3d.importers.counts import CountedJunction
from sim3d.importers.map_counts.names import likeness, street_of
from sim3d.importers.map_counts.sites import Site
from sim3d.importers.routes.lane_graph import Route
from sim3d.importers.routes.streets import Streets
from sim3d.network.vehicle_kinds import CAR

BEARING_OVER_M = 40.0
ONE_ARM_DEGREES = 35.0  # between the two halves of a divided road
MOST_SKEW_DEGREES = 70.0
# A way of naming the arms costs the degrees that each is off its side, and these.
NO_ARM, NO_ARM_FOR_TRAFFIC = 50.0, 85.0
ALL_TRAFFIC_UNSERVED, WRONG_STREET = 600.0, 200.0
TOO_CLOSE_TO_CALL = 8.0  # for each arm
SLIP_ROAD_M = 200.0


@dataclass(eq=False)
class Arm:
    """A road that leads out of a site, or the two halves of a divided one."""

    degrees: float  # anticlockwise from east
    roads: list[str]
    name: str
    ways_in: list[int] = field(default_factory=list)
    ways_out: list[int] = field(default_factory=list)


class Junction:
    """A site as a counter sees it."""

    def __init__(
        self, streets: Streets, site: Site, counted: CountedJunction, north_south: Sequence[str]
    ) -> None:
        self._streets, self.site, self.counted = streets, site, counted
        self._arms = self._find_arms()
        self._paths = {
            (start, end): self._path(start, end) for start in self._arms for end in self._arms
        }
        self.arms = self._by_side(north_south)

    def path_of(self, movement: str) -> Route:
        """The network's movements that make up one such as NBL; none if the map lacks it."""
        return self._path_by(self.arms, movement)

    def _path_by(self, arms: dict[str, Arm], movement: str) -> Route:
        start, end = arms.get(entry_of(movement)), arms.get(exit_of(movement))
        return self._paths[start, end] if start and end else ()

    def _find_arms(self) -> list[Arm]:
        streets, arms = self._streets, dict[str, Arm]()
        for way, (name, towards) in enumerate(streets.network.ways):
            road = streets.level.roads[name]
            is_outer = (road.start in self.site) != (road.end in self.site)
            if is_outer and streets.lanes_of(way, CAR):
                arm = arms.setdefault(name, Arm(self._bearing(name), [name], road.name))
                (arm.ways_in if towards in self.site else arm.ways_out).append(way)
        pairs = [
            (_degrees_between(first.degrees, second.degrees), first, second)
            for first in arms.values()
            for second in arms.values()
            if not first.ways_out and not second.ways_in
        ]
        for degrees, first, second in sorted(pairs, key=lambda pair: pair[0]):
            is_one_street = first.name and first.name == second.name
            is_free = not first.ways_out and second.roads[0] in arms
            if is_free and degrees < ONE_ARM_DEGREES * (2 if is_one_street else 1):
                first.degrees += _turn_degrees(first.degrees, second.degrees) / 2
                first.roads, first.ways_out = first.roads + second.roads, second.ways_out
                del arms[second.roads[0]]
        return list(arms.values())

    def _bearing(self, name: str) -> float:
        level = self._streets.level
        road, places = level.roads[name], level.junctions | level.gates
        points = [places[road.start].at, *(each[:2] for each in road.via), places[road.end].at]
        line = shapely.LineString(points if road.start in self.site else points[::-1])
        (x, y), (to_x, to_y) = line.coords[0], line.interpolate(BEARING_OVER_M).coords[0]
        return math.degrees(math.atan2(to_y - y, to_x - x))

    def _path(self, start: Arm, end: Arm) -> Route:
        """The way that takes the fewest movements."""
        streets = self._streets
        queue, seen = deque((way, Route()) for way in start.ways_in), set(start.ways_in)
        while queue:
            way, path = queue.popleft()
            for movement in streets.movements_from(way):
                onward, longer = streets.to_way[movement], (*path, movement)
                if not streets.can_drive(longer, CAR):
                    continue
                if onward in end.ways_out:
                    return longer
                if onward not in seen and streets.network.ways[onward][1] in self.site:
                    seen.add(onward)
                    queue.append((onward, longer))
        return () if start is end else self._by_slip_road(start, end)

    def _by_slip_road(self, start: Arm, end: Arm) -> Route:
        """The movement onto a road that leaves one arm before the site, and joins another after."""
        streets, lengths_m = self._streets, self._streets.tables.ways["length"]
        beyond = {streets.to_way[m] for way in end.ways_out for m in streets.movements_from(way)}
        for before, onto in zip(streets.from_way, streets.to_way, strict=True):
            for movement in streets.movements_from(before) if onto in start.ways_in else ():
                slip = streets.to_way[movement]
                joins = {streets.to_way[each] for each in streets.movements_from(slip)}
                is_short = lengths_m[slip] < SLIP_ROAD_M and slip not in start.ways_in
                if is_short and joins & (beyond | {*end.ways_out}):
                    return (movement,)
        return ()

    def _by_side(self, north_south: Sequence[str]) -> dict[str, Arm]:
        ranked = sorted(
            ((self._cost(arms, north_south), arms) for arms in self._namings()),
            key=lambda each: each[0],
        )
        least, best = ranked[0]
        for cost, other in ranked[1:]:
            sides = {arm: side for side, arm in other.items()}
            is_turned = all(sides.get(arm, side) != side for side, arm in best.items())
            if is_turned and best and cost - least < TOO_CLOSE_TO_CALL * len(best):
                names = dict.fromkeys(arm.name or arm.roads[0] for arm in best.values())
                options = listed((f'--north-south "{name}"' for name in names), "or")
                raise ValueError(
                    "its streets run too near to the diagonals to tell which was counted as "
                    f"northbound and southbound; say so with {options}"
                )
        return best

    def _namings(self) -> Iterator[dict[str, Arm]]:
        choices = [*self._arms, *[None] * len(SIDES)]
        for arms in dict.fromkeys(permutations(choices, len(SIDES))):
            named = {side: arm for side, arm in zip(SIDES, arms, strict=True) if arm}
            if all(_skew_degrees(arm, side) <= MOST_SKEW_DEGREES for side, arm in named.items()):
                yield named

    def _cost(self, arms: dict[str, Arm], north_south: Sequence[str]) -> float:
        flows = {movement: flow for movement, flow in self.counted.flows.items() if flow}
        used = {*map(entry_of, flows), *map(exit_of, flows)}
        unserved = sum(
            flow for movement, flow in flows.items() if not self._path_by(arms, movement)
        )
        cost = ALL_TRAFFIC_UNSERVED * unserved / max(sum(flows.values()), 1)
        cost += sum(NO_ARM_FOR_TRAFFIC if side in used else NO_ARM for side in SIDES.keys() - arms)
        for side, arm in arms.items():
            cost += _skew_degrees(arm, side)
            if said := self.counted.streets.get(side):
                is_another = any(_is_on(each, said) for each in self._arms) and not _is_on(
                    arm, said
                )
                cost += WRONG_STREET * is_another
            if side in ("east", "west") and any(_is_on(arm, name) for name in north_south):
                cost += ALL_TRAFFIC_UNSERVED
        return cost

    def is_on(self, street: str) -> bool:
        return any(_is_on(arm, street) for arm in self._arms)


def _is_on(arm: Arm, street: str) -> bool:
    return street in arm.roads or likeness(street_of(street), street_of(arm.name)) > 0


def _skew_degrees(arm: Arm, side: str) -> float:
    east, north = SIDES[side]
    return _degrees_between(arm.degrees, math.degrees(math.atan2(north, east)))


def _turn_degrees(start: float, end: float) -> float:
    return (end - start + 180) % 360 - 180


def _degrees_between(first: float, second: float) -> float:
    return abs(_turn_degrees(first, second))
