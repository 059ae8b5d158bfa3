"""A level's parks, land areas, railways and trees as shapes."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely import Polygon

from sim3d.level import Level, land
from sim3d.network.layout.shapes import LandArea, Point, Railway, Tree


def polygons_in(shape: shapely.Geometry) -> list[Polygon]:
    """The valid polygons that a shape amounts to, even if it crosses itself."""
    if isinstance(shape, Polygon) and shape.is_valid:
        return [shape] if shape.area else []
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shape)))
    return [part for part in parts if isinstance(part, Polygon) and part.area]


def outlined(outline: Sequence[Point], holes: Sequence[Sequence[Point]] = ()) -> list[Polygon]:
    """A hole may stray over the outline, or over another."""
    parts = polygons_in(Polygon(outline))
    if not holes:
        return parts
    gaps = shapely.union_all([part for hole in holes for part in polygons_in(Polygon(hole))])
    return [piece for part in parts for piece in polygons_in(part - gaps)]


def park_areas(level: Level) -> tuple[Polygon, ...]:
    return tuple(part for outline in level.park_areas for part in outlined(outline))


def land_areas(level: Level) -> tuple[LandArea, ...]:
    return tuple(
        LandArea(spec.cover, part)
        for spec in level.land_areas
        for part in outlined(spec.outline, spec.holes)
    )


def railways(level: Level) -> tuple[Railway, ...]:
    return tuple(map(_railway, level.railways))


def trees(level: Level) -> tuple[Tree, ...]:
    return tuple(Tree(spec.at, spec.height_m or 0.0, spec.conifer) for spec in level.trees)


def _railway(spec: land.Railway) -> Railway:
    points = np.array(spec.points)
    heights = np.array(spec.heights_m or np.zeros(len(points)))
    is_new = np.r_[True, np.diff(points, axis=0).any(axis=1)]
    return Railway(points[is_new], heights[is_new], spec.gauge_m, spec.paved)
