"""Makes shapes of closed ways and multipolygons, also where the file lacks some of their parts."""

import math
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.reading import Relation, Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import number
from sim3d.network.layout.land import polygons_in

MOST_LOOSE_LINES = 200  # of one ring; joining them takes the square of their number


class MappedArea(NamedTuple):
    shape: BaseGeometry  # closed straight across any gaps
    tags: Tags
    loose: list[Points]  # what the file has of its outer ring, if that has gaps


def mapped_areas(survey: Survey, is_wanted: Callable[[Tags], object]) -> Iterator[MappedArea]:
    file, used = survey.file, set[int]()
    for _, relation in sorted(file.relations.items()):
        if relation.tags.get("type") != "multipolygon":
            continue
        outer = _ways(survey, relation, is_inner=False)
        # In old data the tags are on the outer ways.
        is_bare = len(relation.tags) == 1 and outer
        tags = file.ways[outer[0]].tags if is_bare else relation.tags
        if is_wanted(tags):
            used.update(way for way in outer if file.ways[way].tags.items() <= tags.items())
            shape, loose = _enclosed(survey, outer)
            holes = _enclosed(survey, _ways(survey, relation, is_inner=True))[0]
            yield MappedArea(shape.difference(holes), tags, loose)
    for key, (nodes, tags) in sorted(file.ways.items()):
        if tags and nodes[:1] == nodes[-1:] and key not in used and is_wanted(tags):
            points = survey.points_of(nodes[:-1])
            loose = [] if len(points) == len(nodes) - 1 else merged(known_runs(survey, nodes))
            yield MappedArea(_filled(points), tags, loose)


def mapped_lines(
    survey: Survey, is_wanted: Callable[[Tags], object]
) -> Iterator[tuple[Points, Tags]]:
    for _, (nodes, tags) in sorted(survey.file.ways.items()):
        if tags and is_wanted(tags):
            yield from ((run, tags) for run in known_runs(survey, nodes))


def known_runs(survey: Survey, nodes: list[int]) -> list[Points]:
    """A way breaks where the file lacks its nodes."""
    runs = (list(run) for known, run in groupby(nodes, survey.file.places.__contains__) if known)
    return [points for run in runs if np.ptp(points := survey.points_of(run), axis=0).any()]


def merged(lines: list[Points], *, directed: bool = False) -> list[Points]:
    """Joined end to end."""
    if not lines:
        return []
    whole = shapely.line_merge(shapely.MultiLineString(lines), directed=directed)
    return [shapely.get_coordinates(part) for part in shapely.get_parts(whole)]


def is_underground(tags: Tags) -> bool:
    return (
        tags.get("tunnel", "no") != "no"
        or tags.get("location") in ("underground", "indoor")
        or tags.get("indoor", "no") != "no"
        or (number(tags.get("level", "")) or 0) < 0
    )


def _ways(survey: Survey, relation: Relation, *, is_inner: bool) -> list[int]:
    members = (m for m in relation.members if m.kind == "w" and (m.role == "inner") == is_inner)
    return [way for way in dict.fromkeys(m.id for m in members) if way in survey.file.ways]


def _enclosed(survey: Survey, ways: list[int]) -> tuple[BaseGeometry, list[Points]]:
    """The ground within some ways, and those of their lines that do not close."""
    lines = merged([run for way in ways for run in known_runs(survey, survey.file.ways[way].nodes)])
    rings = [line for line in lines if (line[0] == line[-1]).all()]
    loose = [line for line in lines if (line[0] != line[-1]).any()]
    shape: BaseGeometry = Polygon()
    if rings:  # a ring within another is a hole, whatever its role
        shape = shapely.build_area(shapely.union_all([LineString(ring) for ring in rings]))
    parts = [shape, *map(_filled, _bridged(loose[:MOST_LOOSE_LINES]))]
    return shapely.union_all([piece for part in parts for piece in polygons_in(part)]), loose


def _bridged(lines: list[Points]) -> Iterator[Points]:
    """Rings, each made by going on to the nearest loose end until its own start is nearer."""
    while lines:
        ring, *lines = lines
        while lines:
            gap_m, index, way = min(
                (math.dist(ring[-1], line[::way][0]), index, way)
                for index, line in enumerate(lines)
                for way in (1, -1)
            )
            if len(ring) > 2 and math.dist(ring[-1], ring[0]) < gap_m:
                break
            ring = np.vstack([ring, lines.pop(index)[::way]])
        yield ring


def _filled(points: Points) -> BaseGeometry:
    if len(points) < 3:
        return Polygon()
    return shapely.make_valid(Polygon(points), method="structure", keep_collapsed=False)
