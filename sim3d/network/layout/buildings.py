"""A level's own buildings and parks as shapes, with the buildings cut back from the streets."""

from collections.abc import Iterable

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network.layout.shapes import Building

CLEARANCE_M = 0.3  # behind a sidewalk or a bare kerb
SMOOTHING_M = 0.1
THINNEST_M = 2.0
SMALLEST_M2 = 8.0


def polygons_in(shape: shapely.Geometry) -> list[Polygon]:
    """The valid polygons that a shape amounts to, even if it crosses itself."""
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shape)))
    return [part for part in parts if isinstance(part, Polygon) and part.area]


def park_areas(level: Level) -> tuple[Polygon, ...]:
    return tuple(part for outline in level.park_areas for part in polygons_in(Polygon(outline)))


def buildings_beside(level: Level, streets: Iterable[Points]) -> tuple[Building, ...]:
    """`streets` are the outlines of roads and junctions, with their sidewalks."""
    shapes = shapely.simplify([Polygon(outline[:, :2]) for outline in streets], SMOOTHING_M / 2)
    taken = shapely.STRtree(shapely.buffer(shapes, CLEARANCE_M, quad_segs=2))
    shapely.prepare(taken.geometries)
    return tuple(
        Building(np.array(shapely.orient_polygons(part).exterior.coords[:-1]), spec.height_m)
        for spec in level.buildings
        for whole in polygons_in(Polygon(spec.outline))
        for part in _cut_back(whole, taken)
    )


def _cut_back(plot: Polygon, taken: shapely.STRtree) -> list[Polygon]:
    near = taken.geometries[taken.query(plot)]
    rest: BaseGeometry = plot
    for street in near[shapely.intersects(near, plot)]:
        rest = rest.difference(street)
    if rest is plot:
        return [plot]
    solid = rest.buffer(-THINNEST_M / 2, join_style="mitre").buffer(
        THINNEST_M / 2, join_style="mitre"
    )
    parts = polygons_in(solid.intersection(rest).simplify(SMOOTHING_M))
    return [part for part in parts if part.area > SMALLEST_M2 and not part.interiors]
