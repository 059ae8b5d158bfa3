"""Footpaths, squares and benches in a level's document."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.editor import plan
from sim3d.editor.plan import Document, Point
from sim3d.geometry import polyline
from sim3d.level.footways import Footpath
from sim3d.level.strips import Strips

BENCH_REACH_M, PATH_REACH_M = 3.0, 1.5
ATTACHED_WITHIN_M = 8.0  # of a sidewalk's back edge, which a pocket may have pushed out
USUAL_PATH_M = Footpath.model_fields["width_m"].default


def shapes(document: Document) -> dict[tuple[str, str], BaseGeometry]:
    """By table and name. A bench's name is its place in the list."""
    found: dict[tuple[str, str], BaseGeometry] = {}
    for index, at in enumerate(document.get("benches", ())):
        found["benches", str(index)] = shapely.Point(at)
    for name, path in document.get("footpaths", {}).items():
        found["footpaths", name] = shapely.LineString(path["points"])
    for name, square in document.get("squares", {}).items():
        found["squares", name] = shapely.Polygon(square["outline"])
    return found


def thing_at(document: Document, at: Point) -> tuple[str, str] | None:
    """A bench before a footpath, and that before a square."""
    everything, point = shapes(document), shapely.Point(at)
    for table in ("benches", "footpaths", "squares"):
        beyond_m = {
            key: shape.distance(point) - _reach_m(document, *key)
            for key, shape in everything.items()
            if key[0] == table
        }
        if beyond_m and beyond_m[key := min(beyond_m, key=beyond_m.__getitem__)] <= 0:
            return key
    return None


def _reach_m(document: Document, table: str, name: str) -> float:
    if table == "footpaths":
        return document[table][name].get("width_m", USUAL_PATH_M) / 2 + PATH_REACH_M
    return BENCH_REACH_M if table == "benches" else 0.0


def follow_edges(document: Document, road: str, before: Strips, after: Strips) -> None:
    """What meets a road's sidewalks moves with them, as the road grows or shrinks."""
    old_m, new_m, points = plan.edges_m(before), plan.edges_m(after), list(_corners(document))
    if old_m == new_m or not points:
        return
    line = plan.line(document, road)
    for point in points:
        along_m = line.project(shapely.Point(point))
        pose = polyline.pose_at(shapely.get_coordinates(line), along_m)
        left = polyline.left_of(pose.direction)
        left_m = float((point - pose.at) @ left)
        side = int(left_m < 0)
        if 0 < along_m < line.length and abs(left_m) < old_m[side] + ATTACHED_WITHIN_M:
            point[:] = plan.point_of(point + left * np.sign(left_m) * (new_m[side] - old_m[side]))


def _corners(document: Document) -> Iterator[list[float]]:
    yield from document.get("benches", ())
    for table, key in (("footpaths", "points"), ("squares", "outline")):
        for each in document.get(table, {}).values():
            yield from each[key]
