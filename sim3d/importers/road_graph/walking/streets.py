"""How far points lie from the sidewalks, roadways and buildings of the fitted level."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.roads.legs import ShapeCache
from sim3d.network.roads.outlines import outlines_of
from sim3d.network.walkways.sidewalks import kerb_lines
from sim3d.network.walkways.site import Site

STEP_M = 1.0
FAR_M = 12.0  # greater distances are not measured

Shapes = Sequence[shapely.Geometry] | NDArray[np.object_]


class Bands:
    """Lines with widths, held as points so close that the nearest gives the distance to them."""

    def __init__(self, lines: Shapes, widths_m: ArrayLike) -> None:
        dense = shapely.segmentize(np.asarray(lines, object), STEP_M)
        points, owners = shapely.get_coordinates(dense, include_z=True, return_index=True)
        self.points, self._heights_m = points[:, :2], np.nan_to_num(points[:, 2])
        self.owners, self._tree = owners, KDTree(self.points, balanced_tree=False)
        self._halves_m = np.append(np.broadcast_to(widths_m, len(dense))[owners] / 2, 0.0)

    def gaps_m(self, points: Points) -> Points:
        """To the edge of the nearest; infinite if that is far."""
        return self.nearest(points)[0]

    def nearest(self, points: Points) -> tuple[Points, NDArray[np.intp]]:
        away_m, rows = self._tree.query(points, distance_upper_bound=FAR_M)
        return away_m - self._halves_m[rows], rows

    def off_ground_m(self, rows: NDArray[np.intp]) -> Points:
        return np.append(abs(self._heights_m), np.inf)[rows]


class Streets:
    """All points are the site's, so they are mirrored where traffic keeps left."""

    def __init__(self, level: Level, diagnosis: Diagnosis, cache: ShapeCache) -> None:
        self.legs, self.junctions = diagnosis.legs, diagnosis.junctions
        outlines = outlines_of(self.legs, self.junctions, cache, with_sidewalks=False)
        self.site = Site(level, kerb_lines(self.legs, self.junctions), outlines)
        walks = self.site.sidewalks
        self.sidewalks = Bands([each.line for each in walks], [each.width_m for each in walks])
        self._edges = shapely.get_rings(shapely.get_parts(self.site.roadways.geometries))
        self._kerbs = Bands(self._edges, 0.0)

    def off_roads_m(self, points: Points) -> Points:
        """Negative on a roadway."""
        gaps_m = self._kerbs.gaps_m(points)
        return np.where(are_within(self.site.roadways, points), -gaps_m, gaps_m)

    def moved_off_roads(self, points: Points, wanted_m: Points) -> Points:
        """To a distance from the nearest kerb. None of them may be far from one."""
        edges = self._edges[self._kerbs.owners[self._kerbs.nearest(points)[1]]]
        ways = shapely.shortest_line(edges, shapely.points(points))
        feet = shapely.get_coordinates(ways)[::2]
        outward = np.where(are_within(self.site.roadways, points), -1, 1) * wanted_m
        return feet + (points - feet) * (outward / shapely.length(ways).clip(1e-6))[:, None]


def are_within(areas: shapely.STRtree, points: Points) -> NDArray[np.bool_]:
    spots, near = areas.query(shapely.points(points))
    shapely.prepare(areas.geometries)
    is_within = np.zeros(len(points), bool)
    is_within[spots[shapely.intersects_xy(areas.geometries[near], *points[spots].T)]] = True
    return is_within


def sampled(lines: Sequence[Points]) -> tuple[Points, list[slice]]:
    """Their corners with points put between, and the rows of each line."""
    dense = shapely.segmentize([shapely.LineString(line) for line in lines], STEP_M)
    counts = shapely.get_num_coordinates(dense).tolist()
    ends = np.cumsum(counts).tolist()
    rows = [slice(end - count, end) for end, count in zip(ends, counts, strict=True)]
    return shapely.get_coordinates(dense), rows
