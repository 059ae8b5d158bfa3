"""The paths of a park on a plot of any shape: round a fountain, and from there to the corners."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Polygon

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points

PLAZA_M = 8.0  # the radius of the paving round the fountain
RING_M, RING_WIDTH_M = 4.9, 3.2
PATH_M = 2.4
BENCHES = 8
BENCH_CLEAR_M = 2.3  # from the middle of a path
MOST_SPOKES = 8


class ParkPlan(NamedTuple):
    fountain: Points
    ring: Points  # clockwise, so that the benches are on its left
    spokes: list[Points]  # from the ring to the plot's edge
    benches: Points


def plan_park(plot: Polygon, edge_m: float) -> ParkPlan | None:
    """None for a plot that is too small. Its outer `edge_m` are sidewalk."""
    widest = shapely.maximum_inscribed_circle(plot, 0.25)
    if widest.length - edge_m <= 2 * PLAZA_M:
        return None
    middle = shapely.get_coordinates(widest)[0]
    ring = middle + RING_M * _directions(-polyline.evenly(2 * np.pi, 65))
    ring[-1] = ring[0]
    hull = plot.convex_hull.buffer(2, join_style="mitre").simplify(8)
    corners = shapely.get_coordinates(hull)[:-1]
    spokes = [_spoke(plot, middle, at) for at in corners[:: -(-len(corners) // MOST_SPOKES)]]
    angles = (np.arange(BENCHES) + 0.5) * 2 * np.pi / BENCHES
    benches = middle + (PLAZA_M - 1.0) * _directions(angles)
    is_clear = shapely.MultiLineString(spokes).distance(shapely.points(benches)) > BENCH_CLEAR_M
    return ParkPlan(middle, ring, spokes, benches[is_clear])


def _directions(angles: Points) -> Points:
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def _spoke(plot: Polygon, middle: Points, corner: Points) -> Points:
    outward = polyline.unit(corner - middle)
    met = shapely.get_coordinates(
        LineString([middle, middle + outward * plot.length]) & plot.exterior
    )
    return np.array([middle + outward * RING_M, met[np.hypot(*(met - middle).T).argmin()]])
