"""Lays the file out in metres, and finds the pieces of public road that lie inside the crop."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.countries import country_at, side_in
from sim3d.importers.osm.source.reading import Box, MapFile, Tags, Way
from sim3d.importers.osm.source.streets import Region, class_of, is_public_road, street_of
from sim3d.importers.road_graph.street import Street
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
    drive: str = "right"
    drive_reason: str = ""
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


def survey_map(
    file: MapFile, bbox: Box | None, drive: str | None = None
) -> tuple[Survey, list[Piece]]:
    ways = [(key, way) for key, way in sorted(file.ways.items()) if class_of(way.tags)]
    roads = {key: way for key, way in ways if way.tags["highway"] != "service"}
    if not any(is_public_road(way.tags) for way in roads.values()):
        roads = {key: Way(way.nodes, _opened(way.tags)) for key, way in ways if key not in roads}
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
    survey = Survey(file, (round(float(middle[0]), 7), round(float(middle[1]), 7)))
    survey.crop = survey.area_of(bbox) if bbox else None
    survey.bounds = survey.area_of(file.bounds) if file.bounds else None
    survey.drive, survey.drive_reason = _choose_side(survey, list(roads.values()), drive)
    region = Region(survey.country, survey.drive, _bus_ways(file))
    streets = [(street_of(key, way.tags, region), way) for key, way in roads.items()]
    pieces = [piece for street, way in streets if street for piece in _pieces(survey, street, way)]
    if not pieces and bbox:
        span = ",".join(f"{value:.4f}" for value in (*places.min(axis=0), *places.max(axis=0)))
        raise LevelError(f"no road lies inside --bbox; the file's roads span {span}")
    if not pieces:
        raise LevelError("holds no road with two nodes that follow each other")
    if (km := sum(polyline.length(piece.points) for piece in pieces) / 1000) > MAX_ROADS_KM:
        cause = f"holds {km:,.0f} km of road, and the limit is {MAX_ROADS_KM}"
        raise LevelError(f"{cause}; crop it with --bbox")
    return survey, pieces


def _opened(tags: Tags) -> Tags:
    """A map that has only service roads is of a private site, whose own traffic is meant."""
    return {key: value for key, value in tags.items() if key != "access"}


def _choose_side(survey: Survey, roads: list[Way], asked: str | None) -> tuple[str, str]:
    """The side of the road that traffic keeps to, and the reason for it."""
    if asked:
        return asked, "as asked"
    if side := _tagged_side(roads):
        return side, "as its roads are tagged"
    longitude, latitude = survey.origin
    return side_in(survey.country), f"from its location ({latitude:.3f}, {longitude:.3f})"


def _tagged_side(roads: list[Way]) -> str | None:
    """A tag on a few roads only marks them as exceptions."""
    side = Counter(road.tags.get("driving_side") for road in roads).most_common(1)[0][0]
    return side if side in ("left", "right") else None


def _bus_ways(file: MapFile) -> frozenset[int]:
    """Those of bus routes, and of turns that are kept for buses."""

    def is_for_buses(tags: Tags) -> bool:
        is_excepted = "bus" in tags.get("except", "") or "psv" in tags.get("except", "")
        return is_excepted or tags.get("route") in ("bus", "trolleybus")

    relations = [each for each in file.relations.values() if is_for_buses(each.tags)]
    return frozenset(way for relation in relations for way in relation.ids("w"))


def _pieces(survey: Survey, street: Street, way: Way) -> list[Piece]:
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
            street,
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
