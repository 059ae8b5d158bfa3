"""Lays out a level's parks, footpaths, squares and benches, and lists all that it must refuse."""

from typing import NamedTuple

import shapely
from shapely import LineString, Point, Polygon

from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.level.footways import Square
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways import parks, squares
from sim3d.network.walkways.benches import Benches, bench_by
from sim3d.network.walkways.courses import SHORTEST_M, course_of
from sim3d.network.walkways.footpaths import Footways, Walk
from sim3d.network.walkways.joins import join_walks, snapped_courses
from sim3d.network.walkways.site import Site, paving

Entry = tuple[str, str | int]  # a table of the level, and a name or a place in it


class Plan(NamedTuple):
    footways: Footways
    walks: dict[Entry, range]  # those that each footpath became, and each square's rims
    refusals: dict[Entry, str]  # the cause for each


def has_footways(level: Level) -> bool:
    return bool(level.parks or level.footpaths or level.squares or level.benches)


def plan_footways(level: Level, site: Site) -> Footways:
    footways, _, refusals = try_footways(level, site)
    for (table, key), cause in refusals.items():
        place = f"{table}[{key}]" if isinstance(key, int) else f"{table}.{key}"
        raise LevelError(f"{place}: {cause}")
    return footways


def try_footways(level: Level, site: Site) -> Plan:
    plan = Plan(Footways(list(site.sidewalks)), {}, {})
    _add_parks(site, plan.footways, [Point(site.placed(at)) for at in level.parks])
    first = len(plan.footways.walks)
    _add_footpaths(level, site, plan)
    areas = _add_rims(level, site, plan)
    join_walks(site, plan.footways, first)
    lonely_squares = _cross_squares(site, plan, areas)
    _refuse_lonely_footpaths(plan)
    plan.refusals.update(dict.fromkeys(lonely_squares, "reaches no sidewalk, and no footpath"))
    benches = Benches(site, plan.footways)
    for index, at in enumerate(level.benches):
        if isinstance(place := benches.place_for(Point(site.placed(at))), str):
            plan.refusals["benches", index] = place
        else:
            benches.take(place)
    return plan


def _add_parks(site: Site, found: Footways, points: list[Point]) -> None:
    """A block that sidewalks do not ring has only its lawn."""
    plots = {
        index: plot
        for index, (line, *_) in enumerate(site.sidewalks if points else ())
        if line.is_closed and shapely.is_ccw(line) and (plot := Polygon(line)).is_valid
    }
    holders = ([index for index, plot in plots.items() if plot.contains(at)] for at in points)
    smallest = (min(each, key=lambda index: plots[index].area) for each in holders if each)
    for index in dict.fromkeys(smallest):
        _add_park(site, found, index, shapely.force_2d(plots[index]))


def _add_park(site: Site, found: Footways, index: int, plot: Polygon) -> None:
    sidewalk = found.walks[index]
    park = parks.plan_park(plot, sidewalk.width_m / 2)
    if park is None or site.road_under(Point(park.fountain).buffer(parks.PLAZA_M)):
        return
    ring = found.add(Walk(LineString(park.ring), parks.RING_WIDTH_M, Walkway.FOOTPATH))
    for spoke in map(LineString, park.spokes):
        start, end = map(Point, spoke.coords)
        if sidewalk.is_on_ground(end) and not site.road_under(paving(spoke, parks.PATH_M)):
            added = found.add(Walk(spoke, parks.PATH_M, Walkway.FOOTPATH))
            found.join(ring, added, start)
            found.join(index, added, end)
    found.fountains.append(park.fountain)
    found.benches += [bench_by(found.walks[ring], ring, Point(each)) for each in park.benches]


def _add_footpaths(level: Level, site: Site, plan: Plan) -> None:
    paths, walks = {}, plan.footways.walks
    for name, spec in level.footpaths.items():
        if course := course_of(points := site.placed(spec.points), spec.width_m):
            paths[name] = spec, points, course
        else:
            plan.refusals["footpaths", name] = f"is shorter than {SHORTEST_M:g} m"
    courses = list(snapped_courses(site, walks, list(paths.values())))
    for (name, (spec, *_)), course in zip(paths.items(), courses, strict=True):
        if road := site.road_under(course.ground):
            advice = "end it at a sidewalk, from where people take a crosswalk"
            plan.refusals["footpaths", name] = f"runs onto {road}; {advice}"
        plan.walks["footpaths", name] = range(len(walks), len(walks) + len(course.pieces))
        walks += [Walk(line, spec.width_m, Walkway.FOOTPATH, spec.steps) for line in course.pieces]


def _add_rims(level: Level, site: Site, plan: Plan) -> dict[Entry, Polygon]:
    """Returns the squares that can be laid."""
    areas, walks = dict[Entry, Polygon](), plan.footways.walks
    for name, spec in level.squares.items():
        if not (area := area_of(site, spec)).is_valid:
            holes = ", or its holes cross it or each other" * bool(spec.holes)
            plan.refusals["squares", name] = f"its outline crosses itself{holes}"
        elif road := site.road_under(area.buffer(-0.1)):
            plan.refusals["squares", name] = f"lies on {road}"
        else:
            areas["squares", name], first = area, len(walks)
            walks += squares.rims_of(area)
            plan.walks["squares", name] = range(first, len(walks))
    plan.footways.squares += areas.values()
    return areas


def area_of(site: Site, square: Square) -> Polygon:
    return Polygon(site.placed(square.outline), [site.placed(hole) for hole in square.holes])


def _cross_squares(site: Site, plan: Plan, areas: dict[Entry, Polygon]) -> list[Entry]:
    """Returns those that no walk touches but their own rims."""
    found, lonely = plan.footways, []
    tree = shapely.STRtree([walk.line for walk in found.walks])
    for entry, area in areas.items():
        stretches = squares.walks_by(area, found, tree)
        squares.cross_square(site, found, area, stretches)
        if stretches.keys() <= set(plan.walks[entry]):
            lonely.append(entry)
    return lonely


def _refuse_lonely_footpaths(plan: Plan) -> None:
    owners = {walk: entry for entry, walks in plan.walks.items() for walk in walks}
    pairs = ({owners.get(join.first), owners.get(join.second)} for join in plan.footways.joins)
    joined = {entry for pair in pairs if len(pair) > 1 for entry in pair}
    for entry in plan.walks:
        if entry[0] == "footpaths" and entry not in joined:
            plan.refusals.setdefault(entry, "reaches no sidewalk, and no other footpath")
