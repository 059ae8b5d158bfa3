"""Lays the file out in metres, and finds the pieces of public road that lie inside the crop."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.countries import country_at
from sim3d.importers.osm.source.reading import Box, MapFile, Way
from sim3d.importers.osm.source.tags import Street, is_public_road, street_of
from sim3d.level.origin import to_metres

MAX_ROADS_KM = 300
MAX_REACH_M = 50_000  # from the middle of the roads; anything farther is a stray
MAX_SEGMENT_M = 10_000


class Piece(NamedTuple):
    """An unbroken part of a way. A node is None where the crop cuts it."""

    street: Street
    nodes: list[int | None]
    points: Points
    is_cut: tuple[bool, bool]  # at each end: the way goes on, but not in this map


@dataclass
class Survey:
    file: MapFile
    origin: tuple[float, float]  # longitude and latitude
    crop: shapely.Polygon | None = None
    bounds: shapely.Polygon | None = None  # within which the file is complete

    @property
    def country(self) -> str:
        return country_at(*self.origin)

    def metres(self, places: ArrayLike) -> Points:
        """East and north of the origin."""
        return to_metres(self.origin, places)

    def points_of(self, nodes: list[int]) -> Points:
        """Of those nodes that the file holds."""
        return self.metres([self.file.places[node] for node in nodes if node in self.file.places])

    def area_of(self, box: Box) -> shapely.Polygon:
        west, south, east, north = box
        corners = [(west, south), (east, south), (east, north), (west, north)]
        # Only the part near the origin matters, and a box may span half the world.
        near = np.clip(corners, np.subtract(self.origin, 5), np.add(self.origin, 5))
        return shapely.Polygon(self.metres(near))


def survey_map(file: MapFile, bbox: Box | None) -> tuple[Survey, list[Piece]]:
    ways = sorted(file.ways.items())
    roads = {key: way for key, way in ways if is_public_road(way.tags)}
    roads = roads or {key: way for key, way in ways if way.tags.get("highway") == "service"}
    if not roads:
        raise LevelError("holds no roads that are open to cars")
    places = np.array([file.places[n] for w in roads.values() for n in w.nodes if n in file.places])
    if not len(places):
        raise LevelError("holds roads but none of their nodes; export the nodes too")
    middle = np.sort(places, axis=0)[len(places) // 2]
    if bbox:
        middle = np.clip(middle, bbox[:2], bbox[2:])
        if (inside := ((places >= bbox[:2]) & (places <= bbox[2:])).all(axis=1)).any():
            middle = np.median(places[inside], axis=0)
    survey = Survey(file, (float(middle[0]), float(middle[1])))
    survey.crop = survey.area_of(bbox) if bbox else None
    survey.bounds = survey.area_of(file.bounds) if file.bounds else None
    pieces = [piece for key, way in roads.items() for piece in _pieces(survey, key, way)]
    if not pieces and bbox:
        span = ",".join(f"{value:.4f}" for value in (*places.min(axis=0), *places.max(axis=0)))
        raise LevelError(f"no road lies inside --bbox; the file's roads span {span}")
    if not pieces:
        raise LevelError("holds no road with two nodes that follow each other")
    if (km := sum(polyline.length(piece.points) for piece in pieces) / 1000) > MAX_ROADS_KM:
        cause = f"holds {km:,.0f} km of road, and the limit is {MAX_ROADS_KM}"
        raise LevelError(f"{cause}; crop it with --bbox")
    return survey, pieces


def _pieces(survey: Survey, key: int, way: Way) -> list[Piece]:
    """A way breaks where its nodes are missing or stray, and at the edge of the crop."""
    nodes = [node for node, _ in groupby(way.nodes)]
    known = [node for node in nodes if node in survey.file.places]
    at = dict(zip(known, survey.points_of(known), strict=True))
    runs: list[list[tuple[int | None, Points]]] = []
    for start, end in pairwise(nodes):
        if (
            start not in at
            or end not in at
            or not (ends := inside_crop(survey, at[start], at[end]))
        ):
            continue
        first, last = (
            (node if (point == at[node]).all() else None, point)
            for node, point in zip((start, end), ends, strict=True)
        )
        if not runs or first[0] is None or runs[-1][-1][0] != start:
            runs.append([first])
        runs[-1].append(last)
    return [
        Piece(
            street_of(key, way.tags),
            [node for node, _ in run],
            np.array([point for _, point in run]),
            (run[0][0] != nodes[0], run[-1][0] != nodes[-1]),
        )
        for run in runs
    ]


def inside_crop(survey: Survey, start: Points, end: Points) -> list[Points]:
    """The ends of what counts of a segment, if any of it does."""
    if math.dist(start, end) > MAX_SEGMENT_M or math.hypot(*start) > MAX_REACH_M:
        return []
    if survey.crop is None:
        return [start, end]
    part = survey.crop.intersection(shapely.LineString([start, end]))
    return list(shapely.get_coordinates(part)[[0, -1]]) if part.length else []
