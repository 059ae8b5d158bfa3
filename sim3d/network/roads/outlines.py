"""The outlines of streets and nodes, and the check that none lies on another."""

from collections.abc import Collection
from contextlib import AbstractContextManager

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.junctions.corners import walk_round
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.problems import Fault, Problems
from sim3d.network.roads.centre_lines import point_text
from sim3d.network.roads.cross_section import Roadside
from sim3d.network.roads.legs import Leg, ShapeCache

GRAZE_M2 = 0.5  # parts that join may share this much ground
HEADROOM_M = 4.5
BURR_M = 0.15

Part = tuple[str, str]  # "roads" or "junctions", and a name


def street_outline(leg: Leg, with_sidewalks: bool) -> Points:
    def edge(end: Leg) -> Points:
        behind_m = _depth_m(end.section.left, with_sidewalks)
        return end.left_edge(end.line_m, end.length_m - end.far.line_m, behind_m)

    return leg.with_heights(_without_burrs(np.concatenate([edge(leg.far)[::-1], edge(leg)[::-1]])))


def node_outline(node: Node, with_sidewalks: bool) -> Points:
    def side(leg: Leg, sign: int, depth_m: float, start_m: float) -> Points:
        left_m = sign * (leg.half_width_m + depth_m) if depth_m else leg.kerb_m(sign)
        return leg.parallel(left_m, start_m, leg.line_m)

    pieces = []
    for before, after in reversed(node.corners):
        sides = before.section.right, after.section.left
        right_m, left_m = (_depth_m(each, with_sidewalks) for each in sides)
        corner, starts_m = node.kerb(before, after), (before.mouth_m, after.mouth_m)
        behind_m = min(right_m, left_m)
        if max(right_m, left_m) and (before, after) in node.uneven:
            starts_m = before.walk_starts_m(-1), after.walk_starts_m(1)
            if behind_m:
                corner = walk_round(node, before, after)
                behind_m = min(each.sidewalk_m for each in sides) / 2
        pieces += [
            side(before, -1, right_m, starts_m[0] if right_m else before.mouth_m)[::-1],
            polyline.offset(corner, behind_m)[1:-1],
            side(after, 1, left_m, starts_m[1] if left_m else after.mouth_m),
        ]
    return polyline.at_height(_without_burrs(polyline.join(*pieces)[::-1]), node.legs[0].height_m)


def _depth_m(side: Roadside, with_sidewalks: bool) -> float:
    return side.depth_m * (side.is_walked and with_sidewalks)


def _without_burrs(ring: Points) -> Points:
    """Beside a very short piece of a line, its parallel can double back by a few millimetres."""
    while len(ring) > 4 and not shapely.is_valid(shapely.polygons(ring)):
        steps = np.roll(ring, -1, axis=0) - ring
        is_backward = (steps * np.roll(steps, 1, axis=0)).sum(axis=1) <= 0
        is_burr = np.roll(is_backward & (np.hypot(*steps.T) < BURR_M), 1)
        if not is_burr.any():
            break
        ring = ring[~is_burr]
    return ring


def outlines_of(
    legs: list[Leg], junctions: list[BuiltJunction], cache: ShapeCache, *, with_sidewalks: bool
) -> dict[Part, Points]:
    """The ground of each road, and then of each node."""

    def of_node(node: Node) -> Points:
        if node.original:
            return found["junctions", node.original.legs[0].place] + (*node.shift.tolist(), 0.0)
        if (key := ("node", with_sidewalks, *(leg.ground_key for leg in node.legs))) not in cache:
            cache[key] = node_outline(node, with_sidewalks)
        return cache[key]

    def of_street(leg: Leg) -> Points:
        if leg.is_straight:  # quicker to make than to look up
            return street_outline(leg, with_sidewalks)
        if (key := ("street", with_sidewalks, leg.ground_key, leg.far.ground_key)) not in cache:
            cache[key] = street_outline(leg, with_sidewalks)
        return cache[key]

    found = {("roads", leg.road): of_street(leg) for leg in legs[::2]}
    for node in (node for junction in junctions for node in junction.nodes):
        found["junctions", node.legs[0].place] = of_node(node)
    return found


def polygons_of(outlines: Collection[Points]) -> NDArray[np.object_]:
    if not outlines:
        return np.zeros(0, object)
    owners = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
    return np.asarray(
        shapely.polygons(shapely.linearrings(np.concatenate([*outlines]), indices=owners))
    )


def check_no_overlaps(outlines: dict[Part, Points], hand: int, problems: Problems) -> None:
    """Refuse roads that cross, or crowd each other's sidewalks, with no junction or bridge."""
    parts, shapes = list(outlines), polygons_of(outlines.values())
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        with _about(problems, parts[index]):
            raise LevelError(f"{'.'.join(parts[index])}: overlaps itself, counting its sidewalks")
        shapes[index] = Polygon()
    first, second = _may_overlap(shapes)
    shared = shapely.intersection(shapes[first], shapes[second])
    for pair in np.flatnonzero(shapely.area(shared) > GRAZE_M2):
        one, other = parts[first[pair]], parts[second[pair]]
        points = shapely.get_coordinates(shared[pair])
        apart_m = np.abs(_heights(outlines[one], points) - _heights(outlines[other], points))
        if apart_m.min() < HEADROOM_M:
            where = point_text(points.mean(axis=0) * (1, hand))
            with _about(problems, one, other):
                raise LevelError(
                    f"{'.'.join(one)}: overlaps {'.'.join(other)} near {where}, counting "
                    f"sidewalks; move them apart, end both at a junction, or raise one by "
                    f"{HEADROOM_M} m"
                )


def _may_overlap(shapes: NDArray[np.object_]) -> NDArray[np.intp]:
    """Two rows of indices: the pairs whose bounding boxes share more than a graze."""
    pairs = shapely.STRtree(shapes).query(shapes)
    first, second = shapely.bounds(shapes)[pairs]
    sides_m = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    pairs = pairs[:, (pairs[0] < pairs[1]) & (sides_m.prod(axis=1) > GRAZE_M2)]
    return pairs[:, shapely.intersects(*shapes[pairs])]


def _about(problems: Problems, *parts: Part) -> AbstractContextManager[None]:
    places, roads = (
        [name for each, name in parts if each == key] for key in ("junctions", "roads")
    )
    return problems.about(Fault.OVERLAP, places, roads)


def _heights(outline: Points, points: Points) -> Points:
    """The height of the outline's nearest corner to each point."""
    nearest = shapely.STRtree(np.asarray(shapely.points(outline[:, :2]))).nearest(
        shapely.points(points)
    )
    return outline[nearest, 2]
