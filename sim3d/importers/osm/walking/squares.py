"""The map's pedestrian areas, cut back to the level's streets and buildings."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.importers.osm.land.areas import mapped_areas
from sim3d.importers.osm.source.survey import MAX_REACH_M, Survey
from sim3d.importers.osm.walking.tags import is_square
from sim3d.importers.osm.walking.ways import Segment
from sim3d.importers.road_graph.walking.streets import Streets
from sim3d.level.fields import MAX_CORNERS
from sim3d.level.footways import MAX_SQUARES
from sim3d.level.land import MAX_HOLES
from sim3d.network.layout.land import polygons_in

OFF_ROAD_M = 1.0
THINNEST_M = 5.0  # a narrower part is only a sidewalk or a path
SMALLEST_M2, SMALLEST_HOLE_M2 = 100.0, 12.0
WIDEST_GAP_M = 10.0
TOLERANCE_M = 0.2


def read_squares(survey: Survey, streets: Streets, segments: list[Segment]) -> list[Polygon]:
    """The largest first. Areas that touch are one."""
    site = streets.site
    region = survey.crop or shapely.box(-MAX_REACH_M, -MAX_REACH_M, MAX_REACH_M, MAX_REACH_M)
    shapes = (each.shape & region for each in mapped_areas(survey, is_square))
    mapped = [part for shape in shapes for part in polygons_in(shape)]
    paved = shapely.union_all(shapely.buffer(mapped, TOLERANCE_M, join_style="mitre"))
    paved = shapely.union(paved, _streets_between(paved, segments))
    squares = [
        square
        for whole in polygons_in(shapely.transform(paved, site.placed))
        for square in _cut_back(whole, streets)
    ]
    return sorted(squares, key=lambda each: -each.area)[:MAX_SQUARES]


def _streets_between(paved: BaseGeometry, segments: list[Segment]) -> BaseGeometry:
    """A pedestrian street is often mapped as a line, with an area along each side."""
    lines = [each.ends for each in segments if each.tags["highway"] == "pedestrian"]
    middles = shapely.MultiLineString(lines)
    closed = paved.buffer(WIDEST_GAP_M / 2, 2).buffer(TOLERANCE_M - WIDEST_GAP_M / 2, 2)
    return closed & middles.buffer(WIDEST_GAP_M / 2, 2)


def _sidewalks_by(area: Polygon, streets: Streets) -> list[Polygon]:
    walks, box = streets.site.sidewalks, area.envelope.buffer(WIDEST_GAP_M).bounds
    lines = shapely.clip_by_rect(np.array([each.line for each in walks], object), *box)
    halves_m = [each.width_m / 2 for each in walks]
    return list(shapely.buffer(shapely.simplify(lines, TOLERANCE_M / 2), halves_m, quad_segs=2))


def _cut_back(area: Polygon, streets: Streets) -> Iterator[Polygon]:
    roadways, walls = (
        tree.geometries[np.sort(tree.query(area, "dwithin", OFF_ROAD_M))]
        for tree in (streets.site.roadways, streets.site.walls)
    )
    roads = shapely.buffer(shapely.simplify(roadways, TOLERANCE_M / 2), OFF_ROAD_M, quad_segs=2)
    taken = [*roads, *_sidewalks_by(area, streets), *walls]
    rest = area - shapely.union_all(taken)
    core = rest.buffer(-THINNEST_M / 2, join_style="mitre")
    solid = core.buffer(THINNEST_M / 2, join_style="mitre", mitre_limit=2) & rest
    simple = shapely.MultiPolygon(polygons_in(solid.simplify(TOLERANCE_M)))
    for part in polygons_in(shapely.set_precision(simple, 0.1)):  # so that it is valid as written
        holes = [ring for ring in part.interiors if Polygon(ring).area > SMALLEST_HOLE_M2]
        fits = len(holes) <= MAX_HOLES and all(
            len(ring.coords) <= MAX_CORNERS for ring in (part.exterior, *holes)
        )
        if fits and part.area > SMALLEST_M2:
            yield Polygon(part.exterior, holes)
