"""A level's own buildings as shapes, cut back from the streets with no shards left."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.level import Level, land
from sim3d.network.layout.land import outlined, polygons_in
from sim3d.network.layout.shapes import Building, Footpath

CLEARANCE_M = 0.3  # behind a sidewalk or a bare kerb
SMOOTHING_M = 0.1
THINNEST_M = 2.5
SMALLEST_M2 = 8.0
# What is left of a building is a shard if it is smaller or narrower than this, and not most of it.
SHARD_M2, SHARD_M, MOST = 40.0, 4.5, 0.6
BLUNT = 1.6  # a mitre limit, which takes the tip off corners sharper than 77 degrees


def buildings_beside(
    level: Level, streets: list[Polygon], footpaths: Sequence[Footpath] = ()
) -> tuple[Building, ...]:
    """`streets` are the roads and junctions with their sidewalks, and the squares."""
    plots = [(p, spec) for spec in level.buildings for p in outlined(spec.outline, spec.holes)]
    shapes = shapely.simplify(streets, SMOOTHING_M / 2)
    walls = shapely.STRtree([plot for plot, _ in plots])
    paths = [ground for path in footpaths for ground in _in_the_open(path, walls)]
    taken = shapely.STRtree([*shapely.buffer(shapes, CLEARANCE_M, quad_segs=2), *paths])
    shapely.prepare(taken.geometries)
    return tuple(_building(part, spec) for plot, spec in plots for part in _cut_back(plot, taken))


def without_slivers(shape: BaseGeometry) -> list[Polygon]:
    """Less its thin parts and sharp tips."""
    shape = shapely.MultiPolygon(polygons_in(shape))
    core = shape.buffer(-THINNEST_M / 2, join_style="mitre")
    solid = core.buffer(THINNEST_M / 2, join_style="mitre", mitre_limit=BLUNT)
    parts = polygons_in(solid.intersection(shape).simplify(SMOOTHING_M))
    return [part for part in parts if part.area > SMALLEST_M2]


def is_shard(part: Polygon) -> bool:
    return part.area < SHARD_M2 or part.buffer(-SHARD_M / 2, join_style="mitre").is_empty


def _in_the_open(path: Footpath, walls: shapely.STRtree) -> list[Polygon]:
    """The ground of a path that walls must leave free. Inside a building it is a passage."""
    line: BaseGeometry = LineString(path.centre)
    if not len(walls.query(line, "dwithin", path.width_m / 2)):
        return []
    if len(met := walls.geometries[walls.query(line, "intersects")]):
        inside = shapely.union_all(shapely.intersection(met, line))
        line = line.difference(inside.buffer(path.width_m, quad_segs=2))  # so no notch is cut
    return polygons_in(line.buffer(path.width_m / 2, cap_style="flat", join_style="mitre"))


def _cut_back(plot: Polygon, taken: shapely.STRtree) -> list[Polygon]:
    near = taken.geometries[taken.query(plot)]
    rest: BaseGeometry = plot
    for street in near[shapely.intersects(near, plot)]:
        rest = rest.difference(street)
    if rest is plot:
        return [plot]
    parts = without_slivers(rest)
    return [part for part in parts if part.area > MOST * plot.area or not is_shard(part)]


def _building(plot: Polygon, spec: land.Building) -> Building:
    rings = shapely.get_rings(shapely.orient_polygons(plot))
    outline, *holes = (np.array(ring.coords[:-1]) for ring in rings)
    return Building(outline, spec.height_m, tuple(holes), spec.use)
