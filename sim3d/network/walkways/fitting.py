"""Cuts footpaths and squares back from the roads, and leaves out what still cannot be laid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from shapely import LinearRing, Polygon

from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.level.footways import NARROWEST_M, Footpath, Square
from sim3d.network.layout.buildings import polygons_in
from sim3d.network.walkways.courses import course_of
from sim3d.network.walkways.planning import Entry, Plan, area_of, try_footways
from sim3d.network.walkways.site import Site

NARROWING_M = 1.0
CLEAR_M = 1.5


def fit_footways(level: Level, site: Site) -> tuple[Level, Plan]:
    """The level with all that can be laid and reached, and the plan of that."""
    plan = try_footways(level, site)
    if plan.refusals:
        level = _cut_back(level, site, plan)
        plan = try_footways(level, site)
    while unfit := {*plan.refusals, *_cut_off(plan)}:
        kept: dict[str, Any] = {
            table: {
                key: each
                for key, each in getattr(level, table).items()
                if (table, key) not in unfit
            }
            for table in ("footpaths", "squares")
        }
        kept["benches"] = [
            at for key, at in enumerate(level.benches) if ("benches", key) not in unfit
        ]
        level = level.model_copy(update=kept)
        plan = try_footways(level, site)
    return level, plan


def _cut_back(level: Level, site: Site, plan: Plan) -> Level:
    paths, squares = dict(level.footpaths), dict(level.squares)
    for name in (name for name in level.footpaths if ("footpaths", name) in plan.refusals):
        path = paths.pop(name)
        parts = off_roads(site, site.placed(path.points), path.width_m, path.steps)
        paths |= {f"{name}-{at}": part for at, part in enumerate(parts, 1)}
    for name in (name for name in level.squares if ("squares", name) in plan.refusals):
        areas = polygons_in(
            _clear_of_roads(site, shapely.make_valid(area_of(site, squares.pop(name))))
        )
        squares |= {f"{name}-{at}": square_of(site, area) for at, area in enumerate(areas, 1)}
    return level.model_copy(update={"footpaths": paths, "squares": squares})


def off_roads(site: Site, points: Points, width_m: float, is_steps: bool) -> Iterator[Footpath]:
    """Whole if it can be, and otherwise without the stretches that are too near a road."""
    if whole := _widest(site, points, width_m, is_steps):
        yield whole
        return
    rest = shapely.get_parts(_clear_of_roads(site, shapely.LineString(points)))
    parts = (shapely.get_coordinates(each) for each in rest if each.length)
    yield from filter(None, (_widest(site, each, width_m, is_steps) for each in parts))


def _clear_of_roads(site: Site, shape: shapely.Geometry) -> shapely.Geometry:
    roads = site.roadways.geometries[np.sort(site.roadways.query(shape, "dwithin", CLEAR_M))]
    return shapely.difference(shape, shapely.union_all(shapely.buffer(roads, CLEAR_M, quad_segs=2)))


def _widest(site: Site, line: Points, most_m: float, is_steps: bool) -> Footpath | None:
    points = written(site, line)
    for width_m in [*np.arange(most_m, NARROWEST_M, -NARROWING_M).tolist(), NARROWEST_M]:
        if not (course := course_of(site.placed(points), width_m)):
            return None
        if not site.road_under(course.ground):
            return Footpath(points=points, width_m=width_m, steps=is_steps)
    return None


def square_of(site: Site, area: Polygon) -> Square:
    def corners(ring: LinearRing) -> list[tuple[float, float]]:
        return written(site, shapely.get_coordinates(ring)[:-1])

    return Square(outline=corners(area.exterior), holes=list(map(corners, area.interiors)))


def written(site: Site, points: Points) -> list[tuple[float, float]]:
    """As a level holds them."""
    return [(x, y) for x, y in (site.placed(points).round(1) + 0.0).tolist()]


def _cut_off(plan: Plan) -> list[Entry]:
    cut_off = plan.footways.cut_off()
    return [entry for entry, walks in plan.walks.items() if walks and cut_off.issuperset(walks)]
