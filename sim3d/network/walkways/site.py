"""The ground on which footways are laid: the roads that they must keep off, and the walls."""

from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network.layout.land import outlined, polygons_in
from sim3d.network.roads.legs import hand_of
from sim3d.network.roads.outlines import HEADROOM_M, Part, polygons_of
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.footpaths import ON_GROUND_M, Walk
from sim3d.network.walkways.sidewalks import KerbLine

WIDEST_M = 50.0  # of a ramp


class Site:
    """Like the tables, it is a mirror image where traffic keeps left."""

    def __init__(self, level: Level, lines: list[KerbLine], roadways: dict[Part, Points]) -> None:
        self.hand, self._buildings = hand_of(level), level.buildings
        self.sidewalks = [_sidewalk(line) for line in lines]
        self._parts = [
            part for part, ring in roadways.items() if abs(ring[:, 2]).min() < HEADROOM_M
        ]
        outlines = polygons_of([roadways[part] for part in self._parts])
        self.roadways = shapely.STRtree(list(map(_near_ground, outlines)))
        shapely.prepare(self.roadways.geometries)

    @cached_property
    def walls(self) -> shapely.STRtree:
        """The level's buildings, before they are cut back."""
        plots = [part for each in self._buildings for part in outlined(each.outline, each.holes)]
        return shapely.STRtree(shapely.transform(np.array(plots, object), self.placed))

    def placed(self, points: ArrayLike) -> Points:
        """A level's points on the site, or the other way round."""
        return np.asarray(points, float) * (1, self.hand)

    def road_under(self, area: shapely.Geometry) -> str:
        """The name of a road or a junction, or else none."""
        near = np.sort(self.roadways.query(area))
        under = near[shapely.intersects(self.roadways.geometries[near], area)]
        return ".".join(self._parts[under[0]]) if len(under) else ""


def _near_ground(roadway: Polygon) -> shapely.Geometry:
    """Without the stretches that a path can pass under or over."""
    ring = shapely.get_coordinates(roadway, include_z=True)
    if abs(ring[:, 2]).max() < HEADROOM_M:
        return roadway
    heights_m = np.array([ring[:-1, 2], ring[1:, 2]])
    is_low = (heights_m.min(axis=0) < HEADROOM_M) & (heights_m.max(axis=0) > -HEADROOM_M)
    kerbs = [LineString(ring[start : end + 1, :2]) for start, end in runs_of(is_low)]
    beside = [paving(kerb.simplify(0.5), WIDEST_M) for kerb in kerbs]
    return shapely.multipolygons(polygons_in(shapely.union_all(beside) & shapely.force_2d(roadway)))


def runs_of(is_set: NDArray[np.bool_]) -> list[list[int]]:
    """The start and the end of each run of true values."""
    return np.flatnonzero(np.diff(is_set, prepend=False, append=False)).reshape(-1, 2).tolist()


def _sidewalk(kerb: KerbLine) -> Walk:
    """It has heights only if it leaves the ground."""
    is_flat = abs(kerb.middle[:, 2]).max() < ON_GROUND_M
    line = LineString(kerb.middle[:, :2] if is_flat else kerb.middle)
    return Walk(line, kerb.legs[0].section.left.sidewalk_m, Walkway.SIDEWALK)


def paving(line: BaseGeometry, width_m: float) -> Polygon:
    return line.buffer(width_m / 2, 4, cap_style="flat")
