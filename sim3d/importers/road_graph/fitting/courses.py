"""The few `via` points from which the compiler draws a road close to its relaxed line."""

from itertools import pairwise

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.parts import Edge
from sim3d.network.roads.legs import centre_line

TOLERANCES_M = (0.6, 0.25, 0.08, 0.02)
STRAY_M = 0.65
HEIGHT_TOLERANCE_M = 0.04
SMOOTHINGS = 12


def via_points(edge: Edge, profile: Points | None) -> list[list[float]]:
    points = edge.points.copy()
    points[[0, -1]] = [np.add(place_of(end.node.at), place_of(end.offset)) for end in edge.ends]
    heights = (
        np.interp(edge.stations / edge.length_m, profile[:, 0] / profile[-1, 0], profile[:, 1])
        if profile is not None
        else np.zeros(len(points))
    )
    crests = _kept_rows(np.c_[edge.stations, heights], [0, len(points) - 1], HEIGHT_TOLERANCE_M)
    for smoothing in range(SMOOTHINGS):
        for tolerance_m in TOLERANCES_M:
            rows = _kept_rows(points, crests, tolerance_m)
            corners = points[rows].round(2)
            if _fits(corners, points, edge.radii_m, tolerance_m == TOLERANCES_M[-1]):
                return [
                    [*at, round(float(heights[row]), 2) + 0.0] if row in crests else at
                    for row, at in zip(rows[1:-1], corners[1:-1].tolist(), strict=True)
                ]
        for _ in range(2**smoothing):  # in the end this leaves a straight line
            points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    return []


def place_of(at: Points) -> list[float]:
    return [round(float(value), 2) + 0.0 for value in at]


def _kept_rows(points: Points, forced: list[int], tolerance_m: float) -> list[int]:
    rows = []
    for start, end in pairwise(forced):
        numbered = shapely.LineString(np.c_[points[start : end + 1], np.arange(start, end + 1)])
        simple = numbered.simplify(tolerance_m, preserve_topology=False)
        rows += shapely.get_coordinates(simple, include_z=True)[:-1, 2].astype(int).tolist()
    return [*rows, forced[-1]]


def _fits(corners: Points, points: Points, radii_m: tuple[float, float], may_stray: bool) -> bool:
    try:
        centre = centre_line("", corners, radii_m)
    except LevelError:
        return False
    strays_m = shapely.distance(
        shapely.LineString(centre[:: 1 + (len(centre) > 999)]), shapely.points(points[1:-1])
    )
    # The junction is laid out from the direction in which the road leaves it.
    starts = [polyline.unit(line[[1, -2]] - line[[0, -1]]) for line in (corners, points)]
    return may_stray or (
        strays_m.max(initial=0) < STRAY_M and np.abs(starts[0] - starts[1]).max() < 0.05
    )
