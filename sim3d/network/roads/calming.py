"""Humps and raised crossings: lines across the road that traffic takes slowly."""

from typing import NamedTuple

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry.polyline import Points
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg

HUMP_M, HUMP_MPS = 3.7, 25 / 3.6
RAISED_MPS = 20 / 3.6
RAMP_M, RISE_M = 1.2, 0.08
LEAST_SPACING_M = 20.0


class Bump(NamedTuple):
    across: shapely.LineString
    length_m: float  # along the road, with its ramps
    speed_mps: float


def hump_places_m(leg: Leg, count: int) -> list[float]:
    """Evenly spaced between the stop lines, as distances from the first."""
    open_m = leg.length_m - leg.line_m - leg.far.line_m
    if count and (leg.is_internal or open_m / count < LEAST_SPACING_M):
        most = int(open_m // LEAST_SPACING_M) * (not leg.is_internal)
        raise LevelError(f"roads.{leg.road}.humps: the road has room for {most}, not {count}")
    return [(step + 0.5) * open_m / count for step in range(count)]


def humps_on(leg: Leg, count: int) -> list[Bump]:
    return [Bump(_across(leg, leg.line_m + m), HUMP_M, HUMP_MPS) for m in hump_places_m(leg, count)]


def raised_crossing(leg: Leg) -> Bump:
    across = _across(leg, leg.crosswalk_m + CROSSWALK_WIDTH_M / 2)
    return Bump(across, CROSSWALK_WIDTH_M + 2 * RAMP_M, RAISED_MPS)


def _across(leg: Leg, along_m: float) -> shapely.LineString:
    return shapely.LineString([leg.point(along_m, side * leg.half_width_m) for side in (1, -1)])


def over_bumps(points: Points, bumps: list[Bump]) -> tuple[Points, Points]:
    """At each point: how far the road is raised, and the highest speed."""
    rise_m, speeds = np.zeros(len(points)), np.full(len(points), np.inf)
    for across, length_m, speed_mps in bumps:
        within_m = length_m / 2 - shapely.distance(across, shapely.points(points))
        rise_m = np.maximum(rise_m, RISE_M * np.clip(within_m / RAMP_M, 0, 1))
        speeds[within_m > 0] = np.minimum(speeds[within_m > 0], speed_mps)
    return rise_m, speeds
