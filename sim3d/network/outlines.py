"""The outlines of streets and nodes, and the check that none lies on another."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import shapely
from shapely import Polygon

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.centre_lines import point_text
from sim3d.network.junctions import BuiltJunction
from sim3d.network.nodes import Node
from sim3d.network.problems import Fault, Problems
from sim3d.network.roads import VERGE_M, Leg, Memo

GRAZE_M2 = 0.5  # parts that join may share this much ground
HEADROOM_M = 4.5
BURR_M = 0.15

Part = tuple[str, str]  # "roads" or "junctions", and a name


def street_outline(leg: Leg, sidewalk_m: float = 0.0) -> Points:
    left = leg.between_lines(leg.half_width_m + sidewalk_m * leg.sidewalk_on_left)
    right = leg.between_lines(-leg.half_width_m - sidewalk_m * leg.sidewalk_on_right)
    return leg.with_heights(_without_burrs(np.vstack([right, left[::-1]])))


def node_outline(node: Node, sidewalk_m: float = 0.0) -> Points:
    pieces = []
    for before, after in reversed(node.corners):
        right_m, left_m = sidewalk_m * before.sidewalk_on_right, sidewalk_m * after.sidewalk_on_left
        pieces += [
            before.parallel(-before.half_width_m - right_m, before.mouth_m, before.line_m)[::-1],
            polyline.offset(node.kerb(before, after), min(right_m, left_m))[1:-1],
            after.parallel(after.half_width_m + left_m, after.mouth_m, after.line_m),
        ]
    outline = _without_burrs(polyline.join(*pieces)[::-1])
    return np.c_[outline, np.full(len(outline), node.legs[0].height_m)]


def _without_burrs(ring: Points) -> Points:
    """Beside a very short piece of a line, its parallel can double back by a few millimetres."""
    while not Polygon(ring).is_valid:
        steps = np.roll(ring, -1, axis=0) - ring
        is_backward = (steps * np.roll(steps, 1, axis=0)).sum(axis=1) <= 0
        is_burr = np.roll(is_backward & (np.hypot(*steps.T) < BURR_M), 1)
        if not is_burr.any():
            break
        ring = ring[~is_burr]
    return ring


def outlines_of(
    legs: list[Leg], junctions: list[BuiltJunction], sidewalk_m: float, memo: Memo | None = None
) -> dict[Part, Points]:
    """The ground that each road and node takes, with its sidewalks."""
    known, found = {} if memo is None else memo, {}
    parts: list[tuple[Part, Any, list[Leg]]] = [
        *((("roads", leg.road), leg, [leg, leg.far]) for leg in legs[::2]),
        *((("junctions", n.legs[0].place), n, n.legs) for each in junctions for n in each.nodes),
    ]
    for part, shape, ends in parts:
        key = part[0], *(leg.stance for leg in ends)
        if key not in known:
            outline = street_outline if isinstance(shape, Leg) else node_outline
            known[key] = outline(shape, VERGE_M + sidewalk_m)
        found[part] = known[key]
    return found


def check_no_overlaps(
    legs: list[Leg],
    junctions: list[BuiltJunction],
    sidewalk_m: float,
    problems: Problems | None = None,
    memo: Memo | None = None,
) -> None:
    """Refuse roads that cross, or crowd each other's sidewalks, with no junction or bridge."""
    problems, outlines = problems or Problems(), outlines_of(legs, junctions, sidewalk_m, memo)
    parts = list(outlines)
    shapes = np.array([Polygon(line) for line in outlines.values()], object)
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        with _about(problems, parts[index]):
            raise LevelError(f"{'.'.join(parts[index])}: overlaps itself, counting its sidewalks")
        shapes[index] = Polygon()
    first, second = shapely.STRtree(shapes).query(shapes, "intersects")
    first, second = first[first < second], second[first < second]
    shared = shapely.intersection(shapes[first], shapes[second])
    for pair in np.flatnonzero(shapely.area(shared) > GRAZE_M2):
        one, other = parts[first[pair]], parts[second[pair]]
        points = shapely.get_coordinates(shared[pair])
        apart_m = np.abs(_heights(outlines[one], points) - _heights(outlines[other], points))
        if apart_m.min() < HEADROOM_M:
            where = point_text(points.mean(axis=0) * (1, (legs or junctions[0].ends)[0].hand))
            with _about(problems, one, other):
                raise LevelError(
                    f"{'.'.join(one)}: overlaps {'.'.join(other)} near {where}, counting "
                    f"sidewalks; move them apart, end both at a junction, or raise one by "
                    f"{HEADROOM_M} m"
                )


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
