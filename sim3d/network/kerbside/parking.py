"""Marks out the parking bays along each strip of parking."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.kerbside.driveways import Driveway
from sim3d.network.kerbside.stops import Stop
from sim3d.network.roads.cross_section import GUTTER_M, Band
from sim3d.network.roads.legs import Leg

BAY_M = 7.0
AXLE_M = 2.05  # from the back of a bay to the rear axle of the car in it
# A car leaves its bay on a tight arc, and straightens up on a wide one. It backs in the same way.
TIGHT_ARC_M, WIDE_ARC_M = 4.2, 14.0
CLEAR_OF_ENTRY_M, CLEAR_OF_LINE_M = 6.0, 7.0  # the first bay; and the rear axle, before it reverses

LEAST_RADIUS_M = 150.0


@dataclass(frozen=True)
class Bay:
    leg: Leg  # that traffic leaves by
    lane: int
    crossed_lane: int | None
    along_m: float  # of a parked car's rear axle
    aside_m: float  # to the left of the lane
    middle: Pose
    width_m: float

    @property
    def run_m(self) -> float:
        return run_m(self.aside_m)

    @property
    def z(self) -> float:
        return float(self.leg.with_heights(self.middle.at[None])[0, 2])


def run_m(aside_m: float) -> float:
    """How far along the lane the two arcs reach."""
    both_m = TIGHT_ARC_M + WIDE_ARC_M
    return both_m * math.sin(math.acos(1 - abs(aside_m) / both_m))


def place_bays(legs: list[Leg], others: Sequence[Stop | Driveway]) -> list[list[Bay]]:
    """A list for each strip that has room for any, beside the others that need its kerb."""
    rows = (
        list(_along(leg, strip, [each for each in others if each.leg is leg]))
        for leg in legs
        if not leg.is_internal
        for strip in leg.far.section.bands
        if strip.type == "parking"
    )
    return [row for row in rows if row]


def _along(leg: Leg, strip: Band, others: list[Stop | Driveway]) -> Iterator[Bay]:
    section = leg.far.section
    open_lanes = [band for band in section.bands if band.is_general and not band.pocket_m]
    if not open_lanes:
        raise LevelError(f"roads.{leg.road}: the parking lies beside a lane that bars cars")
    lane = min(open_lanes, key=lambda band: abs(band.left_m - strip.left_m))
    if lane not in section.lanes:
        return
    crossed = section.between(lane, strip)
    if len(crossed) > 1:
        cause = "cannot be reached over both a pocket and another lane or island"
        raise LevelError(f"roads.{leg.road}: the parking {cause}")
    aside_m = lane.left_m - strip.left_m
    aside_m += math.copysign(GUTTER_M / 2, aside_m) * (
        strip in (section.bands[0], section.bands[-1])
    )
    line = leg.between_lines(-lane.left_m)
    last_m = polyline.length(line) - leg.far.cycle_box_m - CLEAR_OF_LINE_M - run_m(aside_m)
    for along_m in np.arange(CLEAR_OF_ENTRY_M + AXLE_M, last_m, BAY_M).tolist():
        ends_m = along_m - AXLE_M, along_m + run_m(aside_m) + CLEAR_OF_LINE_M
        is_taken = aside_m < 0 and any(each.takes(ends_m[0], ends_m[0] + BAY_M) for each in others)
        if _is_straight(line, *ends_m) and not is_taken:
            middle = polyline.pose_at(line, ends_m[0] + BAY_M / 2).beside(
                lane.left_m - strip.left_m
            )
            over = (
                section.lanes.index(crossed[0]) if crossed and crossed[0] in section.lanes else None
            )
            yield Bay(leg, section.lanes.index(lane), over, along_m, aside_m, middle, strip.width_m)


def _is_straight(line: polyline.Points, start_m: float, end_m: float) -> bool:
    if len(line) == 2:
        return True
    points = polyline.points_at(line, np.arange(start_m, end_m, 2.0))
    return bool(polyline.curvature(points).max() < 1 / LEAST_RADIUS_M)
