"""Finds the place of each bus stop: on the kerb lane, and on the sidewalk beside it."""

from dataclasses import dataclass

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.level import Level
from sim3d.network.problems import BuildError, Fault, Problem
from sim3d.network.roads.legs import LANE_WIDTH_M, SHOULDER_M, Leg
from sim3d.network.tables.rows import MOST_PLACES
from sim3d.network.vehicle_kinds import LONGEST_M, OVERHANG

PULL_IN_M = 0.45  # towards the kerb
PULL_IN_LENGTH_M = 10.0
FRONT_DOOR_M, BACK_DOOR_M = 1.2, 7.0  # behind the nose
PLACE_M = 0.7  # for each who waits, in a row from the nose forward
FEWEST_PLACES = 10
# The road that the nose needs behind and ahead of it, for a plain stop and for pulling in.
PLAIN_ROOM_M = LONGEST_M + 1, FEWEST_PLACES * PLACE_M + 1
_SWERVE_M = PULL_IN_LENGTH_M + (1 - 2 * OVERHANG) * LONGEST_M
PULL_IN_ROOM_M = LONGEST_M + _SWERVE_M + 1, _SWERVE_M + 1
STRAIGHT_WITHIN_M = 0.05
NEAR_ROAD_M = 50.0


@dataclass(frozen=True)
class Stop:
    name: str
    leg: Leg  # that the bus leaves by
    along_m: float  # of its nose, on the kerb lane
    kerb: Pose  # abreast of its nose
    z: float
    pulls_in: bool
    places: int


def place_stops(level: Level, legs: list[Leg]) -> list[Stop]:
    leaving = {(leg.road, leg.far.place): leg for leg in legs}
    stops = []
    for name, spec in level.bus_stops.items():
        try:
            stops.append(_place(name, leaving.get((spec.road, spec.towards)), spec.at))
        except LevelError as error:
            message = f"bus_stops.{name}: {spec.road} {error}"
            raise BuildError(Problem(Fault.STOP, (), (spec.road,), message)) from None
    _check_apart(stops)
    return stops


def _place(name: str, leg: Leg | None, at: tuple[float, float] | None) -> Stop:
    if leg is None or leg.is_internal:
        raise LevelError("is so short that it is part of a junction")
    if not leg.far.lanes_in:
        raise LevelError(f"is one-way, away from {leg.far.place}")
    if not leg.sidewalk_on_right:
        raise LevelError(f"has no sidewalk beside the traffic towards {leg.far.place}")
    if leg.far.pockets_m[0]:
        raise LevelError("has a turn pocket along that kerb")
    lane = leg.between_lines(leg.outbound_m(0))
    length_m = polyline.length(lane)
    if length_m < sum(PLAIN_ROOM_M):
        raise LevelError(f"has {length_m:.0f} m of lane, and a stop needs {sum(PLAIN_ROOM_M):.0f}")
    along_m = (length_m + LONGEST_M) / 2
    if at is not None:
        line, point = shapely.LineString(lane), shapely.Point(at[0], at[1] * leg.hand)
        if line.distance(point) > NEAR_ROAD_M:
            raise LevelError(f"is more than {NEAR_ROAD_M:g} m from `at`")
        along_m = line.project(point)
    has_room = length_m > sum(PULL_IN_ROOM_M)
    behind_m, ahead_m = PULL_IN_ROOM_M if has_room else PLAIN_ROOM_M
    along_m = min(max(along_m, behind_m), length_m - ahead_m)
    stretch = polyline.cut(lane, along_m - behind_m, along_m + ahead_m)
    aside_m = np.abs(
        (stretch - stretch[0]) @ polyline.left_of(polyline.unit(stretch[-1] - stretch[0]))
    )
    kerb = polyline.pose_at(lane, along_m).beside(-LANE_WIDTH_M / 2 - SHOULDER_M)
    return Stop(
        name,
        leg,
        along_m,
        kerb,
        z=float(leg.with_heights(kerb.at[None])[0, 2]),
        pulls_in=bool(has_room and aside_m.max() < STRAIGHT_WITHIN_M),
        places=min(int((length_m - along_m - 1) / PLACE_M), MOST_PLACES),
    )


def _check_apart(stops: list[Stop]) -> None:
    last: dict[Leg, Stop] = {}
    least_m = sum(PULL_IN_ROOM_M)
    for stop in sorted(stops, key=lambda stop: stop.along_m):
        if stop.leg in last and stop.along_m - last[stop.leg].along_m < least_m:
            cause = f"is within {least_m:.0f} m of {last[stop.leg].name}; lines can share a stop"
            raise LevelError(f"bus_stops.{stop.name}: {cause}")
        last[stop.leg] = stop
