"""The buildings and parks near the roads."""

import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import length_m, number
from sim3d.level.fields import MAX_CORNERS
from sim3d.level.land import MAX_BUILDINGS, MAX_HEIGHT_M, MAX_PARK_AREAS
from sim3d.network.layout.buildings import SMALLEST_M2, polygons_in

NEAR_ROADS_M = 300.0
STOREY_M = 3.1
USUAL_HEIGHT_M = 9.0
ENOUGH_HEIGHTS = 10  # to take the map's own median as usual
SMALL_M2, SMALL_HEIGHT_M = 45.0, 3.5
COURTYARD_M2 = 30.0
_HEIGHTS_M = {
    **dict.fromkeys(("garage", "garages", "shed", "hut", "carport", "kiosk", "service"), 3.0),
    **dict.fromkeys(("house", "detached", "semidetached_house", "bungalow", "farm"), 6.5),
    **dict.fromkeys(("industrial", "warehouse", "supermarket", "retail"), 7.0),
    **dict.fromkeys(("apartments", "office", "hotel", "church"), 15.0),
}
_NOT_SOLID = ("no", "roof", "bridge", "ruins", "construction")
_GREEN = {
    "leisure": ("park", "garden", "common", "playground", "recreation_ground", "dog_park"),
    "landuse": ("grass", "village_green", "recreation_ground", "cemetery", "forest", "meadow"),
    "natural": ("wood",),
}

Block = tuple[Any, float]  # a shape and its height


class Land(NamedTuple):
    buildings: list[dict[str, Any]]
    parks: list[list[list[float]]]
    guessed_heights: int


def read_land(survey: Survey, graph: Graph) -> Land:
    roads = shapely.STRtree([edge.shape for edge in graph.edges])
    region = shapely.MultiPoint(np.vstack([edge.points for edge in graph.edges])).convex_hull
    region = region.buffer(NEAR_ROADS_M, quad_segs=2)
    region = region.intersection(survey.crop) if survey.crop else region
    shapely.prepare(region)
    plots = [
        (shape, tags)
        for shape, tags in _areas(survey, _is_building)
        if shape.area > SMALLEST_M2
        and region.contains(shape.centroid)
        and len(roads.query(shape, "dwithin", NEAR_ROADS_M))
    ]
    tagged = [_height_m(tags) for _, tags in plots]
    known = [height for height in tagged if height]
    usual_m = statistics.median(known) if len(known) >= ENOUGH_HEIGHTS else USUAL_HEIGHT_M
    parts = [(s, h) for s, tags in _areas(survey, _is_part) if (h := _height_m(tags)) and s.area]
    parts.sort(key=lambda part: -part[1])
    tree = shapely.STRtree([shape.representative_point() for shape, _ in parts])
    buildings = [
        {"height_m": round(height_m, 1), "outline": outline}
        for (shape, tags), height in zip(plots, tagged, strict=True)
        for block, height_m in _blocks(
            (shape, height or _guess_m(shape, tags, usual_m)),
            [parts[index] for index in sorted(tree.query(shape, "contains"))],
        )
        for outline in _outlines(block, 0.2)
    ]
    greens = [shape.intersection(region) for shape, _ in _areas(survey, _is_park)]
    parks = [outline for shape in greens for outline in _outlines(shape, 0.5)]
    return Land(buildings[:MAX_BUILDINGS], parks[:MAX_PARK_AREAS], len(plots) - len(known))


def _blocks(whole: Block, parts: list[Block]) -> list[Block]:
    """A tower's height is not its whole building's. `parts` come tallest first."""
    (rest, height_m), blocks = whole, []
    for shape, part_m in parts:
        if (block := rest.intersection(shape)).area > SMALLEST_M2:
            blocks.append((block, part_m))
            rest = shapely.MultiPolygon(polygons_in(rest.difference(shape)))
    if not blocks:
        return [whole]
    is_covered = rest.area < whole[0].area / 2
    solid = rest.buffer(-0.5, join_style="mitre").buffer(0.5, join_style="mitre")
    return [*blocks, (solid, blocks[-1][1] if is_covered else height_m)]


def _is_part(tags: Tags) -> bool:
    return tags.get("building:part", "no") not in _NOT_SOLID and "building" not in tags


def _is_building(tags: Tags) -> bool:
    is_below = tags.get("location") == "underground" or (number(tags.get("layer", "")) or 0) < 0
    return tags.get("building", "no") not in _NOT_SOLID and not (is_below and not _height_m(tags))


def _is_park(tags: Tags) -> bool:
    return any(tags.get(key) in values for key, values in _GREEN.items())


def _height_m(tags: Tags) -> float | None:
    storeys = number(tags.get("building:levels", "")) or 0
    height_m = length_m(tags.get("height", "")) or (storeys and storeys * STOREY_M + 1)
    return min(max(height_m, 2.5), MAX_HEIGHT_M) if height_m > 0 else None


def _guess_m(shape: BaseGeometry, tags: Tags, usual_m: float) -> float:
    return _HEIGHTS_M.get(tags["building"], SMALL_HEIGHT_M if shape.area < SMALL_M2 else usual_m)


def _areas(survey: Survey, is_wanted: Callable[[Tags], bool]) -> Iterator[tuple[Any, Tags]]:
    """Multipolygons and closed ways. One that lacks some nodes is closed across the gap."""
    file, used = survey.file, set[int]()
    for _, relation in sorted(file.relations.items()):
        if relation.tags.get("type") == "multipolygon" and is_wanted(relation.tags):
            ways = [file.ways[way].nodes for way in relation.ids("w") if way in file.ways]
            lines = [points for nodes in ways if len(points := survey.points_of(nodes)) > 1]
            edges = shapely.union_all([shapely.LineString(line) for line in lines])
            if not (shape := shapely.build_area(edges)).is_empty:
                used.update(relation.ids("w", "outer"))
                yield shape, relation.tags
    for key, (nodes, tags) in sorted(file.ways.items()):
        is_area = key not in used and nodes[:1] == nodes[-1:] and is_wanted(tags)
        if is_area and len(points := survey.points_of(nodes[:-1])) > 2:
            yield shapely.make_valid(Polygon(points), method="structure"), tags


def _outlines(shape: shapely.Geometry, tolerance_m: float) -> Iterator[list[list[float]]]:
    """An outline has no holes, so a shape with a courtyard is cut in two through it."""
    for part in polygons_in(shape):
        yards = [yard for ring in part.interiors if (yard := Polygon(ring)).area > COURTYARD_M2]
        if yards:
            west, south, east, north = part.bounds
            cut = yards[0].representative_point().x
            for box in ((west, south, cut, north), (cut, south, east, north)):
                yield from _outlines(part.intersection(shapely.box(*box)), tolerance_m)
        elif part.area > SMALLEST_M2:
            corners = shapely.get_coordinates(Polygon(part.exterior).simplify(tolerance_m))[:-1]
            yield (corners[:: 1 + len(corners) // MAX_CORNERS].round(1) + 0.0).tolist()
