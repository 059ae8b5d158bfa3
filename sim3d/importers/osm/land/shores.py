"""Finds the water beside a shore that does not close, because it runs off the map."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.land.region import FAR_M, Region
from sim3d.importers.osm.source.survey import Survey

AT_EDGE_M = 120.0  # a shore's last node may be this far short of the edge
ASIDE_M = 0.05
WIDENING = 0.2  # of each shore beyond the map, for each metre
NARROWEST_MOUTH_M = 5.0


class Shores:
    def __init__(self, survey: Survey, region: Region, footprints: list[BaseGeometry]) -> None:
        self._survey, self._region, self._footprints = survey, region, footprints

    @cached_property
    def _frame(self) -> BaseGeometry:
        """The box round the roads within which the file can be trusted to have the shore."""
        places = self._survey.metres(list(self._survey.file.places.values()))
        extent = shapely.box(*places.min(axis=0) - 1, *places.max(axis=0) + 1)
        return extent.intersection(self._region.near.envelope)

    def cuts_off(self, lines: list[Points]) -> bool:
        """Whether all of them run to the edge of the map."""
        ends = np.concatenate([line[[0, -1]] for line in lines])
        return not shapely.contains_xy(self._frame.buffer(-AT_EDGE_M), *ends.T).any()

    def water_right_of(self, lines: list[Points]) -> BaseGeometry:
        """As a coastline has it."""
        if not lines:
            return Polygon()
        faces = self._faces(lines)
        votes_m = np.zeros(len(faces.geometries))
        for line in lines:
            left_m, right_m = _lengths_beside(line, faces)
            votes_m += right_m - left_m
        return self._opened_out(shapely.union_all(faces.geometries[votes_m > 0]))

    def water_beside(self, lines: list[Points]) -> BaseGeometry:
        """A lake's shore may run either way, so the water is on the side with less of the town."""
        faces = self._faces(lines)
        town = shapely.centroid([*self._footprints, *self._region.roads.geometries])
        counts = np.bincount(faces.query(town, "within")[1], minlength=len(faces.geometries))
        crowding = counts / shapely.area(faces.geometries)
        turned = []
        for line in lines:
            left_m, right_m = _lengths_beside(line, faces)
            turned.append(line if right_m @ crowding <= left_m @ crowding else line[::-1])
        return self.water_right_of(turned)

    def _faces(self, lines: list[Points]) -> shapely.STRtree:
        """The pieces that the lines cut the frame into."""
        edges = [self._frame.boundary, *(self._to_the_edge(line) for line in lines)]
        faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(edges))))
        return shapely.STRtree(faces[shapely.within(shapely.point_on_surface(faces), self._frame)])

    def _to_the_edge(self, line: Points) -> LineString:
        if (line[0] == line[-1]).all():
            return LineString(line)
        return LineString([self._way_out(line[0]), *line, self._way_out(line[-1])])

    def _way_out(self, end: Points) -> Points:
        if not shapely.intersects_xy(self._frame, *end):
            return end
        outside = self._frame.buffer(1.0, join_style="mitre").boundary
        return np.array(shapely.shortest_line(shapely.Point(end), outside).coords[1])

    def _opened_out(self, water: BaseGeometry) -> BaseGeometry:
        """Water that reaches the edge goes on, and widens, as far as the eye can see."""
        edge = self._frame.buffer(-ASIDE_M, join_style="mitre")
        beyond = []
        for start, end in pairwise(shapely.get_coordinates(shapely.orient_polygons(edge))):
            along = polyline.unit(end - start)
            outward = -polyline.left_of(along)
            for mouth in shapely.get_parts(water.intersection(LineString([start, end]))):
                if mouth.length > NARROWEST_MOUTH_M:
                    ends = np.array(sorted(shapely.get_coordinates(mouth)[[0, -1]], key=along.dot))
                    is_corner = np.hypot(*(ends - (start, end)).T) < 1
                    spread = np.where(is_corner, 1.1, WIDENING) * (-1, 1)
                    far = ends + 2 * FAR_M * (outward + np.outer(spread, along))
                    beyond.append(Polygon([*ends, *far[::-1]]).buffer(ASIDE_M / 2, quad_segs=1))
        return shapely.union_all([water, *beyond])


def _lengths_beside(line: Points, faces: shapely.STRtree) -> NDArray[np.float64]:
    """Two rows: how much of a line has each face on its left, and on its right."""
    points = shapely.get_coordinates(LineString(line).segmentize(25.0))
    steps, middles = np.diff(points, axis=0), (points[:-1] + points[1:]) / 2
    lengths_m = np.hypot(*steps.T)
    aside = polyline.left_of(steps) * ASIDE_M / np.maximum(lengths_m, 1e-9)[:, None]
    found = np.zeros((2, len(faces.geometries)))
    for row, spots in zip(found, (middles + aside, middles - aside), strict=True):
        step, face = faces.query(np.asarray(shapely.points(spots)), "within")
        np.add.at(row, face, lengths_m[step])
    return found
