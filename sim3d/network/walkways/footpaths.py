"""Where people walk away from the roads, and where those ways join the sidewalks and each other."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Point, Polygon

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network.roads.centre_lines import point_text, rounded
from sim3d.network.roads.outlines import HEADROOM_M, Part, polygons_of
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways import parks
from sim3d.network.walkways.sidewalks import KerbLine

SNAP_M = 2.0  # beyond a walkway's edge, within which a footpath's end joins it
SHORTEST_M = 4.0
ON_GROUND_M = 0.3
SQUARE_PATH_M, PORTAL_SPACING_M, MOST_PORTALS = 3.0, 20.0, 12
SHORT_CUT = 0.9  # a way over a square is at most this share of the walk round it
BENCH_M, BENCH_PATH_M = 2.0, 1.5
BENCH_WITHIN_M, BENCH_BACK_M = 4.0, 0.5  # beyond a walkway's edge


class Walk(NamedTuple):
    """A sidewalk's middle, or any other line that people follow."""

    line: LineString
    width_m: float
    sort: Walkway


class Join(NamedTuple):
    first: int  # walks
    second: int
    at: Point


class Bench(NamedTuple):
    walk: int
    along_m: float
    left_m: float

    def overlaps(self, other: "Bench") -> bool:
        is_same_side = (self.walk, self.left_m) == (other.walk, other.left_m)
        return is_same_side and abs(self.along_m - other.along_m) < BENCH_M


@dataclass
class Footways:
    """The sidewalks come first among the walks."""

    walks: list[Walk] = field(default_factory=list)
    joins: list[Join] = field(default_factory=list)
    benches: list[Bench] = field(default_factory=list)
    squares: list[Polygon] = field(default_factory=list)
    fountains: list[Points] = field(default_factory=list)

    @property
    def footpaths(self) -> list[Walk]:
        return [walk for walk in self.walks if walk.sort != Walkway.SIDEWALK]


def has_footways(level: Level) -> bool:
    return bool(level.parks or level.footpaths or level.squares or level.benches)


def plan_footways(
    level: Level, hand: int, lines: list[KerbLine], roadways: dict[Part, Points]
) -> Footways:
    planner = _Planner(hand, lines, roadways)
    for at in level.parks:
        planner.add_park(Point(at[0], at[1] * hand))
    planner.add_footpaths(
        {
            name: (np.array(each.points) * (1, hand), each.width_m)
            for name, each in level.footpaths.items()
        }
    )
    for name, square in level.squares.items():
        planner.add_square(name, Polygon(np.array(square.outline) * (1, hand)))
    for index, at in enumerate(level.benches):
        planner.add_bench(f"benches[{index}]", Point(at[0], at[1] * hand))
    return planner.found


class _Planner:
    def __init__(self, hand: int, lines: list[KerbLine], roadways: dict[Part, Points]) -> None:
        self._hand, self._parks = hand, set[int]()
        self._parts = [
            part for part, ring in roadways.items() if abs(ring[:, 2]).min() < HEADROOM_M
        ]
        self._roadways = shapely.STRtree(polygons_of([roadways[part] for part in self._parts]))
        self.found = Footways(
            [
                Walk(
                    LineString(each.middle), each.legs[0].section.left.sidewalk_m, Walkway.SIDEWALK
                )
                for each in lines
            ]
        )
        self._sidewalks = len(lines)

    def add_park(self, at: Point) -> None:
        """A block that sidewalks do not ring has only its lawn."""
        found = self.found
        rings = [
            (Polygon(w.line), i)
            for i, w in enumerate(found.walks[: self._sidewalks])
            if _rings_block(w)
        ]
        plots = [(plot, index) for plot, index in rings if plot.is_valid and plot.contains(at)]
        if not plots or (index := min(plots, key=lambda each: each[0].area)[1]) in self._parks:
            return
        self._parks.add(index)
        sidewalk = found.walks[index]
        plan = parks.plan_park(shapely.force_2d(Polygon(sidewalk.line)), sidewalk.width_m / 2)
        if plan is None or self._road_under(Point(plan.fountain).buffer(parks.PLAZA_M)):
            return
        ring = self._add(LineString(plan.ring), parks.RING_WIDTH_M, Walkway.FOOTPATH)
        for spoke in map(LineString, plan.spokes):
            start, end = map(Point, spoke.coords)
            if self._is_on_ground(index, end) and not self._road_under(
                _ground(spoke, parks.PATH_M)
            ):
                added = self._add(spoke, parks.PATH_M, Walkway.FOOTPATH)
                found.joins += [Join(ring, added, start), Join(index, added, end)]
        found.fountains.append(plan.fountain)
        found.benches += [self._bench(ring, Point(each)) for each in plan.benches]

    def add_footpaths(self, given: dict[str, tuple[Points, float]]) -> None:
        first = len(self.found.walks)
        for name, (points, width_m) in given.items():
            self._add(_course(name, points, width_m), width_m, Walkway.FOOTPATH)
        tree = shapely.STRtree([walk.line for walk in self.found.walks])
        for index, (name, (points, width_m)) in enumerate(given.items(), first):
            points = points.copy()
            for end in (0, -1):
                if (other := self._nearest(tree, Point(points[end]), SNAP_M, index)) is not None:
                    points[end] = self._foot(other, Point(points[end])).coords[0][:2]
                    self._join(other, index, Point(points[end]))
            line = _course(name, points, width_m)
            self.found.walks[index] = Walk(line, width_m, Walkway.FOOTPATH)
            if part := self._road_under(_ground(line, width_m)):
                cause = "end it at a sidewalk, from where people take a crosswalk"
                raise LevelError(f"footpaths.{name}: runs onto {'.'.join(part)}; {cause}")
        self._join_crossings(first)
        joined = {walk for join in self.found.joins for walk in join[:2]}
        for name in (name for index, name in enumerate(given, first) if index not in joined):
            raise LevelError(f"footpaths.{name}: reaches no sidewalk, and no other footpath")

    def add_square(self, name: str, area: Polygon) -> None:
        """People cross it in straight lines, between points of the walks that touch it."""
        if not area.is_valid:
            raise LevelError(f"squares.{name}: its outline crosses itself")
        if part := self._road_under(area.buffer(-0.1)):
            raise LevelError(f"squares.{name}: lies on {'.'.join(part)}")
        portals = self._portals(area)
        if not portals:
            raise LevelError(f"squares.{name}: reaches no sidewalk, and no footpath")
        paved = area.buffer(max(self.found.walks[walk].width_m for walk, _ in portals) + SNAP_M)
        for (first, start), (second, end) in combinations(portals, 2):
            line = LineString([start.coords[0][:2], end.coords[0][:2]])
            is_open = paved.covers(line) and not self._road_under(_ground(line, SQUARE_PATH_M))
            is_shorter = first != second or line.length < SHORT_CUT * self._walk_m(
                first, start, end
            )
            if is_open and is_shorter and line.length > SHORTEST_M and area.intersects(line):
                added = self._add(line, SQUARE_PATH_M, Walkway.SQUARE)
                self.found.joins += [Join(first, added, start), Join(second, added, end)]
        self.found.squares.append(area)

    def add_bench(self, place: str, at: Point) -> None:
        if part := self._road_under(at):
            raise LevelError(f"{place}: lies on {'.'.join(part)}")
        walks = self.found.walks
        tree = shapely.STRtree([walk.line for walk in walks if walk.sort != Walkway.SQUARE])
        walk = self._nearest(tree, at, BENCH_WITHIN_M, -1)
        if walk is None and any(square.contains(at) for square in self.found.squares):
            walk = self._add_way_to(at, int(tree.nearest(at)))
        if walk is None:
            where = point_text(np.array([at.x, at.y * self._hand]))
            cause = f"no sidewalk, footpath or square lies within {BENCH_WITHIN_M:g} m of {where}"
            raise LevelError(f"{place}: {cause}")
        bench = self._bench(walk, at)
        if any(bench.overlaps(other) for other in self.found.benches):
            raise LevelError(f"{place}: is within {BENCH_M:g} m of another bench")
        self.found.benches.append(bench)

    def _add_way_to(self, at: Point, start: int) -> int:
        """Over a square, from a walk to just past a bench."""
        foot, end = (np.array(each.coords[0][:2]) for each in (self._foot(start, at), at))
        line = LineString([foot, end + polyline.unit(end - foot) * SNAP_M])
        added = self._add(line, BENCH_PATH_M, Walkway.SQUARE)
        self.found.joins.append(Join(start, added, Point(foot)))
        return added

    def _bench(self, index: int, at: Point) -> Bench:
        """Beside the walk, and never on a sidewalk's road side."""
        line, width_m, sort = self.found.walks[index]
        along_m = min(max(line.project(at), 1.0), line.length - 1.0)
        pose = polyline.pose_at(shapely.get_coordinates(line), along_m)
        is_left = (np.array(at.coords[0]) - pose.at) @ polyline.left_of(pose.direction) > 0
        side = 1 if is_left or sort == Walkway.SIDEWALK else -1
        return Bench(index, along_m, side * (width_m / 2 + BENCH_BACK_M))

    def _portals(self, area: Polygon) -> list[tuple[int, Point]]:
        found = []
        for index, walk in enumerate(self.found.walks):
            if walk.sort == Walkway.SQUARE or not walk.line.dwithin(area, walk.width_m + SNAP_M):
                continue
            near = shapely.line_merge(walk.line & area.buffer(walk.width_m / 2 + SNAP_M))
            for piece in shapely.get_parts(near):
                marks = piece.simplify(SQUARE_PATH_M).segmentize(PORTAL_SPACING_M)
                points = dict.fromkeys(map(Point, shapely.get_coordinates(marks)))
                found += [(index, self._foot(index, at)) for at in points]
        found = [(index, at) for index, at in found if self._is_on_ground(index, at)]
        return found[:: max(-(-len(found) // MOST_PORTALS), 1)]

    def _walk_m(self, index: int, start: Point, end: Point) -> float:
        line = self.found.walks[index].line
        along_m = abs(line.project(start) - line.project(end))
        return min(along_m, line.length - along_m) if line.is_closed else along_m

    def _join_crossings(self, first: int) -> None:
        lines = np.array([walk.line for walk in self.found.walks], object)
        for one, other in shapely.STRtree(lines).query(lines[first:], "intersects").T.tolist():
            if other < one + first:
                for at in map(Point, shapely.get_coordinates(lines[one + first] & lines[other])):
                    if self._is_on_ground(other, at):
                        self._join(other, one + first, at)

    def _join(self, first: int, second: int, at: Point) -> None:
        same = (each for each in self.found.joins if {*each[:2]} == {first, second})
        if not any(each.at.dwithin(at, SHORTEST_M) for each in same):
            self.found.joins.append(Join(first, second, at))

    def _nearest(self, tree: shapely.STRtree, at: Point, beyond_m: float, own: int) -> int | None:
        """The walk whose edge is nearest, if it is within a distance and on the ground."""
        walks = self.found.walks
        gaps_m = {
            index: walks[index].line.distance(at) - walks[index].width_m / 2
            for index in sorted(tree.query(at, "dwithin", beyond_m + 2 * SNAP_M + 4).tolist())
            if index != own and self._is_on_ground(index, at)
        }
        nearest = min(gaps_m, key=gaps_m.__getitem__, default=None)
        return nearest if nearest is not None and gaps_m[nearest] <= beyond_m else None

    def _foot(self, index: int, at: Point) -> Point:
        line = self.found.walks[index].line
        return line.interpolate(line.project(at))

    def _is_on_ground(self, index: int, at: Point) -> bool:
        foot = self._foot(index, at)
        return not foot.has_z or abs(foot.z) < ON_GROUND_M

    def _road_under(self, area: shapely.Geometry) -> Part | None:
        return next((self._parts[at] for at in self._roadways.query(area, "intersects")), None)

    def _add(self, line: LineString, width_m: float, sort: Walkway) -> int:
        self.found.walks.append(Walk(line, width_m, sort))
        return len(self.found.walks) - 1


def _rings_block(walk: Walk) -> bool:
    return walk.line.is_closed and bool(shapely.is_ccw(walk.line))


def _ground(line: LineString, width_m: float) -> Polygon:
    return line.buffer(width_m / 2, cap_style="flat")


def _course(name: str, points: Points, width_m: float) -> LineString:
    line = LineString(rounded(f"footpaths.{name}", points, width_m / 2 + 1, 4.0))
    if line.length < SHORTEST_M:
        raise LevelError(f"footpaths.{name}: is shorter than {SHORTEST_M:g} m")
    return line
