"""How people use a square: they walk round its rim, and cross it in straight lines."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Point, Polygon

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.jit import Table
from sim3d.network.shortest_paths import Edges, least_costs
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.courses import INNER_RADIUS_M, SHORTEST_M
from sim3d.network.walkways.footpaths import SNAP_M, SQUARE_PATH_M, Footways, Walk
from sim3d.network.walkways.site import Site, paving

RIM_M, SHORTEST_RIM_M = 2.0, 30.0
CUSP = 0.8  # the cosine of a turn at one point
PORTAL_SPACING_M, PORTALS_APART_M, MOST_PORTALS = 30.0, 8.0, 150
# A line over a square is at most this share of the walk that there is without it, and saves this.
SHORT_CUT, LEAST_SAVING_M = 0.85, 8.0
OFF_WALLS_M = 0.8


class Portal(NamedTuple):
    """A point of a walk, at which a straight line may start."""

    walk: int
    at: Point


def rims_of(area: Polygon) -> Iterator[Walk]:
    """Round its outline and each of its holes, wherever there is room to turn."""
    radius_m = RIM_M / 2 + INNER_RADIUS_M  # of its bends, inward and then outward
    cores = shapely.get_parts(area.buffer(-RIM_M / 2 - radius_m, 6))
    insides = [core.buffer(2 * radius_m, 6).buffer(-radius_m, 6) for core in cores]
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(np.array(insides, object))))
    for ring in rings[shapely.length(rings) > SHORTEST_RIM_M]:
        line = polyline.join(shapely.get_coordinates(ring.simplify(0.01)))
        line[-1] = line[0]
        for piece in _between_cusps(line):
            yield Walk(LineString(piece), RIM_M, Walkway.FOOTPATH, is_rim=True)


def _between_cusps(ring: Points) -> list[Points]:
    """Where a square narrows, a rim may turn too sharply to follow. There it is parted."""
    steps = polyline.unit(np.diff(ring, axis=0))
    cusps = np.flatnonzero((steps * np.roll(steps, 1, axis=0)).sum(axis=1) < CUSP).tolist()
    if not cusps:
        return [ring]
    cusps += [cusps[0] + len(steps) // 2] * (len(cusps) == 1)  # a walk joins only others
    twice = np.vstack([ring[:-1], ring])
    return [twice[start : end + 1] for start, end in pairwise([*cusps, cusps[0] + len(steps)])]


def walks_by(area: Polygon, found: Footways, tree: shapely.STRtree) -> dict[int, list[LineString]]:
    """The stretches of the tree's walks that are on a square, or at its edge."""
    stretches, margins = {}, dict[float, Polygon]()
    for index in sorted(tree.query(area, "dwithin", SNAP_M + 4).tolist()):
        walk = found.walks[index]
        if walk.width_m not in margins:
            margins[walk.width_m] = area.buffer(walk.width_m / 2 + SNAP_M, 3)
        near = shapely.line_merge(shapely.force_2d(walk.line) & margins[walk.width_m])
        if not near.is_empty:
            stretches[index] = list(shapely.get_parts(near))
    return stretches


def cross_square(
    site: Site, found: Footways, area: Polygon, stretches: dict[int, list[LineString]]
) -> None:
    """Add the lines that shorten a walk, from the shortest up, so that few are needed."""
    portals = _portals(found, stretches)
    if len(portals) < 2:
        return
    ground = OpenGround(site, area, max(found.walks[each.walk].width_m for each in portals))
    points = shapely.get_coordinates([each.at for each in portals])
    straight_m = np.hypot(*(points[:, None] - points).T)
    walk_m = _walks_m(found, portals)
    pairs = np.argwhere(np.triu(_is_short_cut(straight_m, walk_m), 1))
    pairs = pairs[np.argsort(straight_m[*pairs.T], kind="stable")]
    pairs = pairs[ground.covers(np.asarray(shapely.linestrings(points[pairs])))]
    for start, end in pairs.tolist():
        length_m = straight_m[start, end]
        if _is_short_cut(length_m, walk_m[start, end]) and _link(
            found, ground, portals[start], portals[end]
        ):
            through_m = walk_m[:, start, None] + length_m + walk_m[end]
            walk_m = np.minimum(walk_m, np.minimum(through_m, through_m.T))


def _is_short_cut(straight_m: Points, walk_m: Points) -> Table:
    return (straight_m < SHORT_CUT * walk_m) & (straight_m < walk_m - LEAST_SAVING_M)


class OpenGround:
    """Where a line over a square may run. It may cut across to the walks that touch it."""

    def __init__(self, site: Site, area: Polygon, widest_m: float) -> None:
        self._site, self._area = site, area
        margin = area.buffer(widest_m + SNAP_M, 3)
        walls = site.walls.geometries[np.sort(site.walls.query(margin))]
        solid = shapely.union_all([*walls, *map(Polygon, area.interiors)]) - area
        self._paved = margin - solid.buffer(OFF_WALLS_M, 2)
        shapely.prepare([self._paved, area])

    def covers(self, lines: Table) -> Table:
        return shapely.covers(self._paved, lines) & shapely.intersects(self._area, lines)

    def is_off_roads(self, line: LineString, width_m: float) -> bool:
        return not self._site.road_under(paving(line, width_m))


def _link(found: Footways, ground: OpenGround, start: Portal, end: Portal) -> bool:
    line = LineString([start.at, end.at])
    if line.length < SHORTEST_M:
        if start.walk != end.walk:
            found.join(start.walk, end.walk, start.at)
        return start.walk != end.walk
    if is_open := ground.is_off_roads(line, SQUARE_PATH_M):
        added = found.add(Walk(line, SQUARE_PATH_M, Walkway.SQUARE))
        found.join(start.walk, added, start.at)
        found.join(end.walk, added, end.at)
    return is_open


def _portals(found: Footways, stretches: dict[int, list[LineString]]) -> list[Portal]:
    """At the ends and corners of each stretch, and every so often between."""
    portals = []
    for index, pieces in stretches.items():
        walk, taken = found.walks[index], list[Point]()
        marks = shapely.segmentize(shapely.simplify(pieces, SQUARE_PATH_M), PORTAL_SPACING_M)
        for mark in map(Point, shapely.get_coordinates(marks)):
            is_apart = shapely.distance(mark, taken).min(initial=np.inf) > PORTALS_APART_M
            if is_apart and walk.is_on_ground(mark):
                taken.append(shapely.force_2d(walk.foot(mark)))
        portals += [Portal(index, at) for at in taken]
    return portals[:: max(-(-len(portals) // MOST_PORTALS), 1)]


def _walks_m(found: Footways, portals: list[Portal]) -> Points:
    """From each portal to each, by the walks that they lie on."""
    own = {each.walk for each in portals}
    joins = [each for each in found.joins if each.first in own and each.second in own]
    stops = portals + [Portal(walk, join.at) for join in joins for walk in join[:2]]
    meetings = np.arange(len(portals), len(stops), 2)
    edges: list[Edges] = [(meetings, meetings + 1, np.zeros(len(joins)))]
    walks = np.array([each.walk for each in stops])
    along_m = shapely.line_locate_point(
        [found.walks[walk].line for walk in walks], [each.at for each in stops]
    )
    order = np.lexsort((along_m, walks))
    for first, end in pairwise([0, *np.flatnonzero(np.diff(walks[order])) + 1, len(order)]):
        run, line = order[first:end], found.walks[walks[order[first]]].line
        round_m = along_m[run[0]] + line.length if line.is_closed else np.inf
        edges.append((run, np.roll(run, -1), np.diff(along_m[run], append=round_m)))
    edges += [(ends, starts, costs) for starts, ends, costs in edges]
    searches = [{index: 0.0} for index in range(len(portals))]
    return least_costs(len(stops), edges, searches)[:, : len(portals)]
