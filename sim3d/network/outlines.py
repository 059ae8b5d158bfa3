"""The outlines of streets and nodes, and the check that none lies on another."""

import numpy as np
import shapely
from shapely import Polygon

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.centre_lines import point_text
from sim3d.network.junctions import BuiltJunction
from sim3d.network.nodes import Node
from sim3d.network.roads import VERGE_M, Leg

GRAZE_M2 = 0.5  # parts that join may share this much ground
HEADROOM_M = 4.5


def street_outline(leg: Leg, sidewalk_m: float = 0.0) -> Points:
    left = leg.between_lines(leg.half_width_m + sidewalk_m * leg.sidewalk_on_left)
    right = leg.between_lines(-leg.half_width_m - sidewalk_m * leg.sidewalk_on_right)
    return leg.with_heights(np.vstack([right, left[::-1]]))


def node_outline(node: Node, sidewalk_m: float = 0.0) -> Points:
    pieces = []
    for before, after in reversed(node.corners):
        right_m, left_m = sidewalk_m * before.sidewalk_on_right, sidewalk_m * after.sidewalk_on_left
        pieces += [
            before.parallel(-before.half_width_m - right_m, before.mouth_m, before.line_m)[::-1],
            polyline.offset(node.kerb(before, after), min(right_m, left_m))[1:-1],
            after.parallel(after.half_width_m + left_m, after.mouth_m, after.line_m),
        ]
    outline = polyline.join(*pieces)[::-1]
    return np.c_[outline, np.full(len(outline), node.legs[0].height_m)]


def check_no_overlaps(legs: list[Leg], junctions: list[BuiltJunction], sidewalk_m: float) -> None:
    """Refuse roads that cross, or crowd each other's sidewalks, with no junction or bridge."""
    beyond_m, nodes = VERGE_M + sidewalk_m, [node for each in junctions for node in each.nodes]
    outlines = {f"roads.{leg.road}": street_outline(leg, beyond_m) for leg in legs[::2]}
    outlines |= {f"junctions.{node.legs[0].place}": node_outline(node, beyond_m) for node in nodes}
    names, shapes = list(outlines), np.array([Polygon(line) for line in outlines.values()])
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        raise LevelError(f"{names[index]}: overlaps itself, counting its sidewalks")
    first, second = shapely.STRtree(shapes).query(shapes, "intersects")
    first, second = first[first < second], second[first < second]
    shared = shapely.intersection(shapes[first], shapes[second])
    for pair in np.flatnonzero(shapely.area(shared) > GRAZE_M2):
        one, other = names[first[pair]], names[second[pair]]
        points = shapely.get_coordinates(shared[pair])
        apart_m = np.abs(_heights(outlines[one], points) - _heights(outlines[other], points))
        if apart_m.min() < HEADROOM_M:
            where = point_text(points.mean(axis=0) * (1, legs[0].hand))
            raise LevelError(
                f"{one}: overlaps {other} near {where}, counting sidewalks; move them apart, end "
                f"both at a junction, or raise one by {HEADROOM_M} m"
            )


def _heights(outline: Points, points: Points) -> Points:
    """The height of the outline's nearest corner to each point."""
    nearest = shapely.STRtree(np.asarray(shapely.points(outline[:, :2]))).nearest(
        shapely.points(points)
    )
    return outline[nearest, 2]
