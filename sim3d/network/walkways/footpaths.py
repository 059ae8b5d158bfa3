"""The lines that people walk along away from the roads, and the places where they join."""

from dataclasses import dataclass, field
from typing import NamedTuple

import shapely
from shapely import LineString, Point, Polygon

from sim3d.geometry.polyline import Points
from sim3d.network.reachability import reached
from sim3d.network.tables.rows import Walkway

SNAP_M = 2.0  # beyond a walkway's edge, within which a footpath's end joins it
SQUARE_PATH_M = 3.0
ON_GROUND_M = 0.3
JOINS_APART_M = 4.0  # of the same two walks
BENCH_M = 2.0
REMOTE_M = 400.0


class Walk(NamedTuple):
    """A sidewalk's middle, or any other line that people follow."""

    line: LineString
    width_m: float
    sort: Walkway
    is_steps: bool = False
    is_rim: bool = False  # it runs round inside the edge of a square

    def foot(self, at: Point) -> Point:
        return self.line.interpolate(self.line.project(at))

    def is_on_ground(self, at: Point) -> bool:
        """Whether it is at ground level, abreast of a point."""
        return not self.line.has_z or abs(self.foot(at).z) < ON_GROUND_M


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
    _joined_at: dict[tuple[int, int], list[Point]] = field(default_factory=dict, repr=False)

    @property
    def footpaths(self) -> list[Walk]:
        return [walk for walk in self.walks if walk.sort != Walkway.SIDEWALK]

    def add(self, walk: Walk) -> int:
        self.walks.append(walk)
        return len(self.walks) - 1

    def join(self, first: int, second: int, at: Point) -> None:
        places = self._joined_at.setdefault((min(first, second), max(first, second)), [])
        if all(each.distance(at) > JOINS_APART_M for each in places):
            places.append(at)
            self.joins.append(Join(first, second, at))

    def remote(self) -> set[int]:
        """The walks whose middles are far from every sidewalk."""
        lines, first = [walk.line for walk in self.walks], len(self.walks) - len(self.footpaths)
        middles = shapely.line_interpolate_point(lines[first:], 0.5, normalized=True)
        sidewalks = shapely.STRtree(shapely.simplify(lines[:first], 5.0))
        near = sidewalks.query(middles, "dwithin", REMOTE_M)
        return set(range(first, len(lines))) - set((first + near[0]).tolist())

    def cut_off(self) -> set[int]:
        """The walks from which no sidewalk can be reached."""
        sidewalks = (at for at, walk in enumerate(self.walks) if walk.sort == Walkway.SIDEWALK)
        links = (link for pair in self._joined_at for link in (pair, pair[::-1]))
        return set(range(len(self.walks))) - reached(sidewalks, links)
