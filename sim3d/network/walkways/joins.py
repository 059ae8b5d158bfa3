"""Lays a level's footpaths, and joins them to the sidewalks and to each other."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Point

from sim3d.geometry.polyline import Points
from sim3d.level.footways import Footpath
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.courses import Course, course_of
from sim3d.network.walkways.footpaths import SNAP_M, Footways, Walk
from sim3d.network.walkways.site import Site

ON_IT_M = 0.15  # an end this near to a walk's middle is left where it is
OFF_ROAD_M = 1.0

Drawn = tuple[Footpath, Points, Course]  # as the level gives it


class Walks:
    """Finds those near a point. A walk may be replaced by one whose ends have moved a little."""

    def __init__(self, walks: list[Walk], slack_m: float = 0.0) -> None:
        self.walks = list(walks)
        self._tree = shapely.STRtree([walk.line for walk in walks])
        self._reach_m = max((walk.width_m for walk in walks), default=0.0) / 2 + slack_m

    def near(self, at: Point, beyond_m: float, own: int = -1) -> list[tuple[float, int]]:
        """Those on the ground with an edge within a distance: that gap and each, nearest first."""
        reach_m, (x, y) = beyond_m + self._reach_m, shapely.get_coordinates(at)[0].tolist()
        box, found = shapely.box(x - reach_m, y - reach_m, x + reach_m, y + reach_m), []
        for index in self._tree.query(box).tolist():
            walk = self.walks[index]
            away_m = shapely.distance(walk.line, at) if index != own else np.inf
            if (gap_m := away_m - walk.width_m / 2) <= beyond_m and walk.is_on_ground(at):
                found.append((max(gap_m, 0.0), away_m, index))
        return [(gap_m, index) for gap_m, _, index in sorted(found)]


def snapped_courses(site: Site, fixed: list[Walk], paths: list[Drawn]) -> Iterator[Course]:
    """Each with its ends moved to the middle of the nearest walk, if it still fits then."""
    drawn = [Walk(course.whole, spec.width_m, Walkway.FOOTPATH) for spec, _, course in paths]
    everything = Walks(fixed + drawn, SNAP_M)
    for own, (spec, points, course) in enumerate(paths, len(fixed)):
        for end in (0, -1):
            moved = _snapped(everything, own, points, end)
            longer = course_of(moved, spec.width_m) if moved is not points else None
            if longer and not site.road_under(longer.ground):
                points, course = moved, longer
        everything.walks[own] = everything.walks[own]._replace(line=course.whole)
        yield course


def _snapped(everything: Walks, own: int, points: Points, end: int) -> Points:
    at = Point(points[end])
    for _, other in everything.near(at, SNAP_M, own)[:1]:
        if (foot := everything.walks[other].foot(at)).distance(at) > ON_IT_M:
            points = points.copy()
            points[end] = foot.x, foot.y
    return points


def join_walks(site: Site, found: Footways, first: int) -> None:
    """The walks from `first` on join those that they cross, and those that they end on."""
    everything = Walks(found.walks)
    for own, walk in enumerate(found.walks[first:], first):
        for at in () if walk.line.is_closed else shapely.get_point(walk.line, [0, -1]):
            for rank, (gap_m, other) in enumerate(everything.near(at, SNAP_M, own)):
                if (gap_m == 0 or rank == 0) and _is_safe_step(site, found.walks[other], at):
                    found.join(other, own, at)
    lines = np.array([walk.line for walk in found.walks], object)
    pairs = shapely.STRtree(lines).query(lines[first:], "intersects") + np.array([[first], [0]])
    for own, other in sorted(pairs[:, pairs[1] < pairs[0]].T.tolist()):
        for at in map(Point, shapely.get_coordinates(lines[own] & lines[other])):
            if found.walks[other].is_on_ground(at):
                found.join(other, own, at)


def _is_safe_step(site: Site, walk: Walk, at: Point) -> bool:
    """Whether people could get from a point to a walk's middle, and keep off the roads."""
    step = shapely.shortest_line(walk.line, at)
    return step.length < OFF_ROAD_M or not site.road_under(step.buffer(OFF_ROAD_M, 2))
