"""Writes shapes as a level's outlines, within the limits on their corners and holes."""

from collections.abc import Iterator
from typing import Any

import shapely
from shapely import Polygon

from sim3d.geometry.polyline import Points
from sim3d.level.fields import MAX_CORNERS
from sim3d.level.land import MAX_HOLES
from sim3d.network.layout.land import polygons_in

SMALLEST_M2, SMALLEST_HOLE_M2 = 3.0, 8.0


def rounded(points: Points) -> list[Any]:
    return list((points.round(1) + 0.0).tolist())


def keys_of(
    shape: shapely.Geometry, tolerance_m: float, most_holes: int = MAX_HOLES
) -> Iterator[dict[str, Any]]:
    """An `outline` and any `holes` for each piece. One with too many of either is cut in two."""
    for part in polygons_in(shapely.simplify(shape, tolerance_m)):
        if part.area < SMALLEST_M2:
            continue
        holes = [hole for hole in map(Polygon, part.interiors) if hole.area > SMALLEST_HOLE_M2]
        rings = [shapely.get_coordinates(each.exterior)[:-1] for each in (part, *holes)]
        if len(holes) > most_holes or max(map(len, rings)) > MAX_CORNERS:
            for half in _halves(part, holes):
                yield from keys_of(half, 0.0, most_holes)
        else:
            outline, *inner = map(rounded, rings)
            yield {"outline": outline} | ({"holes": inner} if inner else {})


def _halves(part: Polygon, holes: list[Polygon]) -> list[shapely.Geometry]:
    """Through its middle hole, or else across its length."""
    west, south, east, north = part.bounds
    x, y = (west + east) / 2, (south + north) / 2
    if holes:
        x = sorted(hole.representative_point().x for hole in holes)[len(holes) // 2]
    boxes = (west, south, x, north), (x, south, east, north)
    if not holes and north - south > east - west:
        boxes = (west, south, east, y), (west, y, east, north)
    return [part.intersection(shapely.box(*box)) for box in boxes]
