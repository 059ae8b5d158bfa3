"""The streets as SVG paths, in metres, with y running down the page."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import shapely

from sim3d.network import Layout
from sim3d.network.layout.fields import Line

MARGIN_M = 32.0
LONG = 1.6  # a map this much wider than it is high gets the page's whole width


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def round(cls, places: Iterable[Iterable[float]], margin_m: float = MARGIN_M) -> Self:
        """Never narrower than a square, which would run far down the page."""
        points = np.array([tuple(each) for each in places]) * (1, -1)
        spans = np.ptp(points, axis=0)
        size = np.array([spans.max(), spans[1]]) + 0.1 * spans.max() + 2 * margin_m
        corner = (points.min(axis=0) + points.max(axis=0) - size) / 2
        return cls(*corner.tolist(), *size.tolist())

    @classmethod
    def tight(cls, points: np.ndarray, margin_m: float) -> Self:
        """Round points of the page, whose y runs down."""
        corner, size = points.min(axis=0) - margin_m, np.ptp(points, axis=0) + 2 * margin_m
        return cls(*corner.tolist(), *size.tolist())

    def beside(self, x: float, y: float, aside_m: float) -> tuple[float, float]:
        """Above and to the right of a point, unless a label there would be cut off."""
        has_right = x + 2.2 * aside_m < self.left + self.width
        has_above = y - 1.6 * aside_m > self.top
        return x + (aside_m if has_right else -aside_m), y - (aside_m if has_above else -aside_m)

    @property
    def area(self) -> shapely.Polygon:
        return shapely.box(self.left, self.top, self.left + self.width, self.top + self.height)

    @property
    def is_long(self) -> bool:
        return self.width > LONG * self.height

    @property
    def view(self) -> str:
        return " ".join(f"{each:.1f}" for each in self)


class Ground(NamedTuple):
    """Its layers, from the bottom up. Each is a class in the page's style sheet."""

    footways: str
    roadways: str
    cycle_lanes: str
    islands: str
    crosswalks: str

    @classmethod
    def of(cls, layout: Layout) -> Self:
        paths = [_band(each.centre, 0, each.width_m) for each in layout.footpaths]
        cycle_lanes = [
            _band(street.centre, lane.left_m, lane.width_m)
            for street in layout.streets
            for lane in street.lanes
            if lane.type == "cycle_lane"
        ]
        circles = [
            shapely.Point(each.at).buffer(each.island_m)
            for each in layout.junctions
            if each.island_m
        ]
        return cls(
            _areas([shapely.union_all([*paths, *layout.squares])]),
            _areas(layout.roadways),
            _areas(cycle_lanes),
            _areas([*circles, *(each.area for each in layout.islands)]),
            _areas(each.area for each in layout.crosswalks),
        )


def path_along(line: shapely.Geometry) -> str:
    points = shapely.get_coordinates(shapely.simplify(line, 0.1))
    return "M" + " ".join(f"{x:.1f},{-y:.1f}" for x, y in points)


def _band(centre: Line, left_m: float, width_m: float) -> shapely.Geometry:
    return shapely.LineString(centre).offset_curve(left_m).buffer(width_m / 2, cap_style="flat")


def _areas(areas: Iterable[shapely.Geometry]) -> str:
    polygons = shapely.get_parts(np.array(list(areas), object))
    return "".join(f"{path_along(ring)}Z" for ring in shapely.get_rings(polygons))
