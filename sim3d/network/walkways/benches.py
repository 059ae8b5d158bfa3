"""Stands each bench beside a walk, or at the end of a line over a square."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Point

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.roads.centre_lines import point_text
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.footpaths import BENCH_M, SNAP_M, Bench, Footways, Walk
from sim3d.network.walkways.joins import Walks
from sim3d.network.walkways.site import Site, paving

BENCH_PATH_M = 1.5
WITHIN_M, BACK_M = 4.0, 0.5  # beyond a walkway's edge
END_M = 1.5  # of a walk, where people turn round
FARTHEST_M = 200.0  # from a bench on a square to the walk that leads to it


class Place(NamedTuple):
    bench: Bench
    walk: Walk
    leads_from: int | None = None  # another walk, if that one is new


def bench_by(walk: Walk, index: int, at: Point) -> Bench:
    """Beside the walk, and never on a sidewalk's road side."""
    along_m = min(max(walk.line.project(at), END_M), walk.line.length - END_M)
    pose = polyline.pose_at(shapely.get_coordinates(walk.line), along_m)
    is_left = (np.array([at.x, at.y]) - pose.at) @ polyline.left_of(pose.direction) > 0
    side = 1 if is_left or walk.sort == Walkway.SIDEWALK else -1
    return Bench(index, along_m, side * (walk.width_m / 2 + BACK_M))


def pose_of(line: LineString, bench: Bench) -> Pose:
    """Its middle, and the direction of the line that it stands by."""
    return polyline.pose_at(shapely.get_coordinates(line), bench.along_m).beside(bench.left_m)


class Benches:
    """The lines over squares come last among the walks, and no bench stands by those."""

    def __init__(self, site: Site, found: Footways) -> None:
        self._site, self._found = site, found
        self._walks = Walks([walk for walk in found.walks if walk.sort != Walkway.SQUARE])
        self._squares = shapely.STRtree(found.squares)
        self._by_walk = defaultdict[int, list[Bench]](list)
        for bench in found.benches:
            self._by_walk[bench.walk].append(bench)

    def place_for(self, at: Point) -> Place | str:
        """Where a bench goes, or else why it is refused."""
        if road := self._site.road_under(at):
            return f"lies on {road}"
        if not (place := self._by_walk_near(at) or self._on_square(at)):
            where = point_text(self._site.placed([at.x, at.y]))
            return f"no sidewalk, footpath or square lies within {WITHIN_M:g} m of {where}"
        if road := self._site.road_under(Point(pose_of(place.walk.line, place.bench).at)):
            return f"lies on {road}"
        if any(place.bench.overlaps(other) for other in self._by_walk[place.bench.walk]):
            return f"is within {BENCH_M:g} m of another bench"
        return place

    def take(self, place: Place) -> None:
        if place.leads_from is not None:
            start = Point(place.walk.line.coords[0])
            self._found.join(place.leads_from, self._found.add(place.walk), start)
        self._by_walk[place.bench.walk].append(place.bench)
        self._found.benches.append(place.bench)

    def _by_walk_near(self, at: Point) -> Place | None:
        for _, index in self._walks.near(at, WITHIN_M):
            if (walk := self._found.walks[index]).line.length >= 2 * END_M:
                return Place(bench_by(walk, index, at), walk)
        return None

    def _on_square(self, at: Point) -> Place | None:
        """By a new line, from the nearest walk to just past it."""
        if not len(self._squares.query(at, "within")):
            return None
        for _, start in self._walks.near(at, FARTHEST_M):
            foot, end = shapely.get_coordinates([self._found.walks[start].foot(at), at])
            if np.hypot(*(end - foot)) < END_M:
                continue
            line = LineString([foot, end + polyline.unit(end - foot) * SNAP_M])
            if not self._site.road_under(paving(line, BENCH_PATH_M)):
                walk = Walk(line, BENCH_PATH_M, Walkway.SQUARE)
                return Place(bench_by(walk, len(self._found.walks), at), walk, start)
        return None
