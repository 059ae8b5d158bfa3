"""Finds the place of each bus stop: on the kerb lane, and on the sidewalk beside it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.level import Level
from sim3d.level.transit import FEWEST_PLACES, BusStop
from sim3d.network.problems import BuildError, Fault, Problem
from sim3d.network.roads.cross_section import Band
from sim3d.network.roads.legs import Leg, Recess
from sim3d.network.vehicle_kinds import BUS, LONGEST_M, OVERHANG, WIDEST_M

KERB_GAP_M = 0.325  # beside a bus that has pulled in
PULL_IN_LENGTH_M = 10.0  # at the least
BAY_DEPTH_M = 3.3  # how far a bus moves over, to leave its lane free
MOST_SWING_M = 0.35  # of its ends, beyond the line that its axles follow
FRONT_DOOR_M, BACK_DOOR_M = 1.2, 7.0  # behind the nose
PLACE_M = 0.7  # for each who waits, in a row from the nose forward
WHEELBASE_M = (1 - 2 * OVERHANG) * LONGEST_M


def pull_in_room_m(length_m: float) -> tuple[float, float]:
    """The road that the nose needs behind and ahead of it, for a swerve of some length."""
    return LONGEST_M + length_m + WHEELBASE_M + 1, length_m + WHEELBASE_M + 1


PLAIN_ROOM_M = LONGEST_M + 1, FEWEST_PLACES * PLACE_M + 1
PULL_IN_ROOM_M = pull_in_room_m(PULL_IN_LENGTH_M)
STRAIGHT_WITHIN_M = 0.05
NEAR_ROAD_M = 50.0


@dataclass(frozen=True)
class Stop:
    name: str
    leg: Leg  # that the bus leaves by
    along_m: float  # of its nose, on the kerb lane
    kerb: Pose  # abreast of its nose
    z: float
    lane: int
    crossed_lane: int | None
    swerve: "Swerve"
    places: int

    def takes(self, start_m: float, end_m: float) -> bool:
        """Whether its bus, or its kerb, needs some of a stretch beside the lane."""
        reach_m = 0.85 * self.swerve.length_m if self.swerve.aside_m else 3.0
        return start_m < self.along_m + reach_m and end_m > self.along_m - LONGEST_M - reach_m


class Swerve(NamedTuple):
    aside_m: float  # 0 where the bus stays in its lane
    length_m: float
    depth_m: float  # by which the kerb is set back
    is_bay: bool

    @property
    def room_m(self) -> tuple[float, float]:
        return pull_in_room_m(self.length_m) if self.aside_m else PLAIN_ROOM_M


def place_stops(level: Level, legs: list[Leg]) -> list[Stop]:
    leaving = {(leg.road, leg.far.place): leg for leg in legs}
    stops = []
    for name, spec in level.bus_stops.items():
        try:
            stops.append(_place(name, leaving.get((spec.road, spec.towards)), spec))
        except LevelError as error:
            message = f"bus_stops.{name}: {spec.road} {error}"
            raise BuildError(Problem(Fault.STOP, (), (spec.road,), message)) from None
    _check_apart(stops)
    for leg in {stop.leg for stop in stops}:
        own = (stop for stop in stops if stop.leg is leg and stop.swerve.depth_m)
        leg.far.recesses = tuple(map(_recess, own))
    return stops


def _place(name: str, leg: Leg | None, spec: BusStop) -> Stop:
    if leg is None or leg.is_internal:
        raise LevelError("is so short that it is part of a junction")
    if not leg.far.lanes_in:
        raise LevelError(f"is one-way, away from {leg.far.place}")
    if not leg.sidewalk_on_right:
        raise LevelError(f"has no sidewalk beside the traffic towards {leg.far.place}")
    index, crossed = _lanes_of(leg)
    line, lane = leg.between_lines(leg.outbound_m(index)), leg.far.lanes[index]
    length_m = polyline.length(line)
    if length_m < sum(PLAIN_ROOM_M):
        raise LevelError(f"has {length_m:.0f} m of lane, and a stop needs {sum(PLAIN_ROOM_M):.0f}")
    along_m, swerve = _fit(leg, lane, line, _wanted_m(leg, line, spec.at), spec.bay)
    to_kerb_m = leg.half_width_m - lane.left_m + swerve.depth_m
    kerb = polyline.pose_at(line, along_m).beside(-to_kerb_m)
    return Stop(
        name,
        leg,
        along_m,
        kerb,
        z=float(leg.with_heights(kerb.at[None])[0, 2]),
        lane=index,
        crossed_lane=crossed if swerve.aside_m > lane.width_m / 4 else None,
        swerve=swerve,
        places=min(int((length_m - along_m - 1) / PLACE_M), spec.capacity),
    )


def _lanes_of(leg: Leg) -> tuple[int, int | None]:
    """The one that buses stop from, and any that lies between it and the kerb."""
    lanes = leg.far.lanes
    index = next((at for at, lane in enumerate(lanes) if lane.kinds >> BUS & 1), None)
    if index is None:
        raise LevelError(f"has no lane for a bus towards {leg.far.place}")
    if lanes[index].pocket_m:
        raise LevelError("has a turn pocket along that kerb")
    if index > 1:
        raise LevelError("has two lanes between the bus and the kerb")
    return index, 0 if index else None


def _wanted_m(leg: Leg, line: polyline.Points, at: tuple[float, float] | None) -> float:
    if at is None:
        return (polyline.length(line) + LONGEST_M) / 2
    lane, point = shapely.LineString(line), shapely.Point(at[0], at[1] * leg.hand)
    if lane.distance(point) > NEAR_ROAD_M:
        raise LevelError(f"is more than {NEAR_ROAD_M:g} m from `at`")
    return lane.project(point)


def _fit(
    leg: Leg, lane: Band, line: polyline.Points, wanted_m: float, bay: bool | None
) -> tuple[float, Swerve]:
    """Beside parking, a stop is a bay if there is room. Otherwise the kerb comes out to the bus."""
    parking_m, length_m = leg.far.section.parking_m(1), polyline.length(line)
    tried = [_swerve(leg, lane, is_bay=True)] if bay or (parking_m and bay is None) else []
    tried += [] if bay else [_swerve(leg, lane, is_bay=False)]
    behind_m, ahead_m = PLAIN_ROOM_M
    for swerve in (each for each in tried if length_m > sum(each.room_m)):
        behind_m, ahead_m = swerve.room_m
        along_m = min(max(wanted_m, behind_m), length_m - ahead_m)
        if _is_straight(polyline.cut(line, along_m - behind_m, along_m + ahead_m)):
            return along_m, swerve
    if bay:
        raise LevelError(f"needs {sum(tried[0].room_m):.0f} m of straight lane for a bay")
    return min(max(wanted_m, behind_m), length_m - ahead_m), Swerve(0.0, 0.0, -parking_m, False)


def _swerve(leg: Leg, lane: Band, *, is_bay: bool) -> Swerve:
    reach_m = leg.half_width_m - lane.left_m - KERB_GAP_M - WIDEST_M / 2
    depth_m = max(BAY_DEPTH_M - reach_m, 0.0) if is_bay else -leg.far.section.parking_m(1)
    aside_m = round(reach_m + depth_m, 9)
    # Its ends swing out by about so much, times how far it moves, over the length squared.
    swing_m2 = (math.pi * WHEELBASE_M) ** 2 / 12
    allowed_m = min(MOST_SWING_M, lane.width_m - WIDEST_M - 0.05)
    length_m = max(math.sqrt(swing_m2 * aside_m / allowed_m), PULL_IN_LENGTH_M)
    return Swerve(aside_m, length_m, depth_m, is_bay)


def _is_straight(stretch: polyline.Points) -> bool:
    across = polyline.left_of(polyline.unit(stretch[-1] - stretch[0]))
    return bool(np.abs((stretch - stretch[0]) @ across).max() < STRAIGHT_WITHIN_M)


def _recess(stop: Stop) -> Recess:
    """As the leg at the far end sees it, on its left."""
    far, (_, length_m, depth_m, _) = stop.leg.far, stop.swerve
    nose_m = shapely.LineString(far.centre).project(shapely.Point(stop.kerb.at))
    start_m, end_m, taper_m = nose_m - 1.0, nose_m + LONGEST_M, 2.0
    if depth_m > 0:
        start_m, taper_m = nose_m + OVERHANG * LONGEST_M - 0.3 * length_m, 0.55 * length_m
        end_m = nose_m + (1 - OVERHANG) * LONGEST_M + 0.25 * length_m
    return Recess((start_m - taper_m, start_m, end_m, end_m + taper_m), depth_m)


def _check_apart(stops: list[Stop]) -> None:
    last: dict[Leg, Stop] = {}
    for stop in sorted(stops, key=lambda stop: stop.along_m):
        least_m = sum(
            pull_in_room_m(max(stop.swerve.length_m, last.get(stop.leg, stop).swerve.length_m))
        )
        if stop.leg in last and stop.along_m - last[stop.leg].along_m < least_m:
            cause = f"is within {least_m:.0f} m of {last[stop.leg].name}; lines can share a stop"
            raise LevelError(f"bus_stops.{stop.name}: {cause}")
        last[stop.leg] = stop
