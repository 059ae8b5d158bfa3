"""Offers paths, squares and benches to the compiler, and mends or drops what it would refuse."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from shapely import LinearRing, Polygon

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.walking.clipping import Path
from sim3d.importers.osm.walking.tags import NARROWEST_M
from sim3d.level import Level
from sim3d.level.footways import MAX_FOOTPATHS, Footpath, Square
from sim3d.network.walkways.courses import course_of
from sim3d.network.walkways.planning import Entry, Plan, try_footways
from sim3d.network.walkways.site import Site

NARROWING_M = 1.0
CLEAR_M = 1.5


def settle(
    level: Level, site: Site, paths: list[Path], squares: list[Polygon]
) -> tuple[Level, Plan]:
    """The level with all that can be built and reached, and the compiler's plan of that."""
    fitting = [each for path in paths for each in _off_roads(site, path)][:MAX_FOOTPATHS]
    tables: dict[str, dict[Any, Any]] = {
        "footpaths": {f"path_{at}": each for at, each in enumerate(fitting, 1)},
        "squares": {f"square_{at}": _square(site, each) for at, each in enumerate(squares, 1)},
    }
    while True:
        level = level.model_copy(update=tables)
        plan = try_footways(level, site)
        if not (unfit := {*plan.refusals, *_cut_off(plan)}):
            return level, plan
        for table, name in unfit:
            del tables[table][name]


def _off_roads(site: Site, path: Path) -> Iterator[Footpath]:
    """Whole if it can be, and otherwise without the stretches that are too near a road."""
    if whole := _widest(site, path):
        yield whole
        return
    line = shapely.LineString(path.points)
    roads = site.roadways.geometries[np.sort(site.roadways.query(line, "dwithin", CLEAR_M))]
    rest = line - shapely.union_all(shapely.buffer(roads, CLEAR_M, quad_segs=2))
    parts = (shapely.get_coordinates(each) for each in shapely.get_parts(rest) if each.length)
    yield from filter(None, (_widest(site, path._replace(points=each)) for each in parts))


def _widest(site: Site, path: Path) -> Footpath | None:
    points = written(site, path.points)
    for width_m in [*np.arange(path.width_m, NARROWEST_M, -NARROWING_M).tolist(), NARROWEST_M]:
        if not (course := course_of(site.placed(points), width_m)):
            return None
        if not site.road_under(course.ground):
            return Footpath(points=points, width_m=width_m, steps=path.is_steps)
    return None


def _square(site: Site, area: Polygon) -> Square:
    def corners(ring: LinearRing) -> list[tuple[float, float]]:
        return written(site, shapely.get_coordinates(ring)[:-1])

    return Square(outline=corners(area.exterior), holes=list(map(corners, area.interiors)))


def written(site: Site, points: Points) -> list[tuple[float, float]]:
    """As the level will hold them."""
    return [(x, y) for x, y in (site.placed(points).round(1) + 0.0).tolist()]


def _cut_off(plan: Plan) -> list[Entry]:
    cut_off = plan.footways.cut_off()
    return [entry for entry, walks in plan.walks.items() if walks and cut_off.issuperset(walks)]
