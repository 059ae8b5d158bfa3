"""The lines by which an area is known: a car park's bays, a pitch's markings, rows of vines."""

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.scenery.parts import Patch, polygons

BAY_M, BAY_LENGTH_M, AISLE_M, LINE_M = 2.5, 4.8, 6.0, 0.14
PANEL_M, JOINT_M, MOST_PANELS = 4.0, 0.3, 100
ROW_M, VINE_M = 4.0, 1.6
MOST_LINES = 1500  # in one area


def pattern_on(patch: Patch) -> list[Patch]:
    area = patch.area
    if patch.surface == "car_park":
        return [Patch("lines", _bays(area))]
    if patch.surface == "pitch":
        return [Patch("lines", _pitch_lines(area))]
    if patch.surface == "vineyard":
        return [Patch("wood", _rows(area))]
    if patch.surface == "square":
        return [Patch("joints", _joints(area))]
    if patch.surface == "platform":
        return [Patch("platform_edge", _band(area, 0.0, 0.45))]
    return []


class _Frame:
    """Along and across the longer side of the least rectangle round an area."""

    def __init__(self, area: BaseGeometry) -> None:
        corners = shapely.get_coordinates(shapely.oriented_envelope(area))
        sides = corners[[1, 3]] - corners[0]
        sides = sides[np.argsort(-np.hypot(*sides.T))]
        self.length_m, self.width_m = np.hypot(*sides.T).tolist()
        self._origin, self._axes = corners[0], sides / [[self.length_m], [self.width_m]]

    def boxes(self, middles: Points, size_m: tuple[float, float]) -> np.ndarray:
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size_m / 2
        return np.asarray(
            shapely.polygons(self._origin + (middles[:, None] + corners) @ self._axes)
        )


def _bays(area: BaseGeometry) -> BaseGeometry:
    """Two rows to each aisle, or one where there is no room for more."""
    frame, period_m = _Frame(area), 2 * BAY_LENGTH_M + AISLE_M
    first_m = np.arange(BAY_LENGTH_M / 2, frame.width_m, period_m)[:MOST_LINES]
    across_m = np.sort(np.r_[first_m, first_m + BAY_LENGTH_M + AISLE_M])
    along_m = np.arange(BAY_M / 2, frame.length_m, BAY_M)[:MOST_LINES]
    middles = np.stack(np.meshgrid(along_m, across_m[: MOST_LINES // max(len(along_m), 1)]), -1)
    lines = frame.boxes(middles.reshape(-1, 2), (LINE_M, BAY_LENGTH_M - 0.8))
    return shapely.MultiPolygon(list(lines[shapely.contains(area, lines)]))


def _pitch_lines(area: BaseGeometry) -> BaseGeometry:
    frame = _Frame(area)
    middle = np.array([[frame.length_m / 2, frame.width_m / 2]])
    halfway = frame.boxes(middle, (0.2, frame.width_m))[0] & area.buffer(-1.1)
    return shapely.MultiPolygon(polygons(_band(area, 1.0, 1.2) | halfway))


def _rows(area: BaseGeometry) -> BaseGeometry:
    frame = _Frame(area)
    across_m = np.arange(ROW_M / 2, frame.width_m, max(ROW_M, frame.width_m / 150))
    middles = np.c_[np.full_like(across_m, frame.length_m / 2), across_m]
    rows = shapely.intersection(frame.boxes(middles, (frame.length_m, VINE_M)), area.buffer(-1.5))
    return shapely.MultiPolygon([piece for row in rows for piece in polygons(row)])


def _joints(area: BaseGeometry) -> BaseGeometry:
    """Between panels of paving. A narrow street has none."""
    if area.area < PANEL_M * area.length:
        return Polygon()
    frame = _Frame(area)
    length_m, width_m = frame.length_m, frame.width_m
    pitch_m = max(PANEL_M, length_m / MOST_PANELS)
    along_m, across_m = (np.arange(pitch_m, each_m, pitch_m) for each_m in (length_m, width_m))
    lines = [
        *frame.boxes(np.c_[along_m, 0 * along_m + width_m / 2], (JOINT_M, width_m)),
        *frame.boxes(np.c_[0 * across_m + length_m / 2, across_m], (length_m, JOINT_M)),
    ]
    pieces = shapely.intersection(np.array(lines, object), area)
    # They cross each other, which a multipolygon's parts may not.
    return shapely.GeometryCollection([piece for line in pieces for piece in polygons(line)])


def _band(area: BaseGeometry, from_m: float, to_m: float) -> BaseGeometry:
    outer, inner = (area.buffer(-by_m, join_style="mitre") for by_m in (from_m, to_m))
    return outer - inner
