"""Finds the place of each driveway on its kerb: abreast of `at`, or as near to that as works."""

from dataclasses import dataclass

import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.level import Level
from sim3d.network.kerbside.stops import NEAR_ROAD_M, PLACE_M, Stop
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.lanes import solid_m
from sim3d.network.vehicle_kinds import LONGEST_M

HALF_WIDTH_M = 3.0  # of the dropped kerb
FROM_END_M = LONGEST_M / 2 + 0.5  # so that a bus abreast of it is out of both junctions
PARKING_CLEAR_M = 2.0  # on each side of it
IN_ORDER_M = 1.0  # one that is no farther behind another counts as abreast of it


@dataclass(frozen=True)
class Driveway:
    name: str
    leg: Leg  # that its traffic leaves by
    along_m: float  # of its middle, on the lane nearest the kerb
    kerb: Pose
    z: float

    def takes(self, start_m: float, end_m: float) -> bool:
        """Whether it needs some of a stretch of kerb."""
        reach_m = HALF_WIDTH_M + PARKING_CLEAR_M
        return start_m < self.along_m + reach_m and end_m > self.along_m - reach_m


def place_driveways(level: Level, legs: list[Leg], stops: list[Stop]) -> list[Driveway]:
    leaving = {(leg.road, leg.far.place): leg for leg in legs}
    stops_on: dict[Leg, list[Stop]] = {}
    for stop in stops:
        stops_on.setdefault(stop.leg, []).append(stop)
    driveways = []
    for name, way in level.driveways().items():
        leg = leaving.get(way)
        try:
            if leg is None or leg.is_internal:
                raise LevelError("is so short that it is part of a junction")
            driveways.append(_place(name, leg, level.gates[name].at, stops_on.get(leg, [])))
        except LevelError as error:
            raise LevelError(f"gates.{name}: {way[0]} {error}") from None
    return driveways


def _place(name: str, leg: Leg, at: tuple[float, float], stops: list[Stop]) -> Driveway:
    if not leg.far.lanes_in:
        raise LevelError(f"is one-way, away from {leg.far.place}")
    point = shapely.Point(at[0], at[1] * leg.hand)
    if shapely.LineString(leg.centre).distance(point) > leg.half_width_m + NEAR_ROAD_M:
        raise LevelError(f"is more than {NEAR_ROAD_M:g} m from `at`")
    line = leg.between_lines(leg.outbound_m(0))
    length_m = polyline.length(line)
    first_m = min(FROM_END_M, length_m / 2)
    last_m = max(length_m - solid_m(leg.far) - FROM_END_M, first_m)
    along_m = min(max(shapely.LineString(line).project(point), first_m), last_m)
    for stop in stops:
        if first_m <= (clear_m := _clear_of(stop, along_m)) <= last_m:
            along_m = clear_m
    kerb = polyline.pose_at(line, along_m).beside(leg.far.lanes[0].left_m - leg.half_width_m)
    return Driveway(name, leg, along_m, kerb, float(leg.with_heights(kerb.at[None])[0, 2]))


def _clear_of(stop: Stop, along_m: float) -> float:
    """The nearest place that is beside neither the bus nor those who wait for it."""
    taper_m = stop.swerve.length_m * bool(stop.swerve.depth_m)
    before_m = stop.along_m - LONGEST_M - taper_m - HALF_WIDTH_M
    beyond_m = stop.along_m + max(stop.places * PLACE_M, taper_m) + HALF_WIDTH_M
    is_before = along_m < stop.along_m - LONGEST_M / 2
    return min(along_m, before_m) if is_before else max(along_m, beyond_m)
