"""The buildings near the roads, with their heights."""

import statistics
from typing import Any, NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from sim3d.importers.osm.land.areas import MappedArea, mapped_areas
from sim3d.importers.osm.land.outlines import keys_of
from sim3d.importers.osm.land.region import NEAR_M, Region
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import length_m, number
from sim3d.level.land import MAX_BUILDINGS, MAX_HEIGHT_M
from sim3d.network.layout.buildings import SMALLEST_M2, is_shard, without_slivers
from sim3d.network.layout.land import polygons_in

STOREY_M = 3.1
USUAL_HEIGHT_M = 9.0
ENOUGH_HEIGHTS = 10  # to take the map's own median as usual
SMALL_M2, SMALL_HEIGHT_M = 45.0, 3.5
_HEIGHTS_M = {
    **dict.fromkeys(("garage", "garages", "shed", "hut", "carport", "kiosk", "service"), 3.0),
    **dict.fromkeys(("house", "detached", "semidetached_house", "bungalow", "farm"), 6.5),
    **dict.fromkeys(("industrial", "warehouse", "supermarket", "retail"), 7.0),
    **dict.fromkeys(("apartments", "office", "hotel", "church"), 15.0),
}
_USES = {
    "civic": "church cathedral chapel mosque synagogue temple place_of_worship monastery castle "
    "palace civic public government townhall courthouse museum library theatre university college "
    "school hospital train_station",
    "works": "industrial warehouse factory manufacture hangar garage garages parking shed barn "
    "farm_auxiliary service storage_tank silo greenhouse",
}
_NOT_SOLID = ("no", "roof", "bridge", "ruins", "construction")

Block = tuple[Any, float]  # a shape and its height


class Town(NamedTuple):
    buildings: list[dict[str, Any]]
    footprints: list[BaseGeometry]
    guessed_heights: int


def read_buildings(survey: Survey, region: Region) -> Town:
    plots = [
        (shape, area.tags)
        for area in mapped_areas(survey, _is_building)
        if (shape := _footprint(area)).area > SMALLEST_M2
        and region.near.contains(shape.centroid)
        and len(region.roads.query_nearest(shape, NEAR_M, all_matches=False))
    ]
    tagged = [_height_m(tags) for _, tags in plots]
    known = [height for height in tagged if height]
    usual_m = statistics.median(known) if len(known) >= ENOUGH_HEIGHTS else USUAL_HEIGHT_M
    parts = [
        (shape, part_m)
        for shape, tags, _ in mapped_areas(survey, _is_part)
        if (part_m := _height_m(tags)) and shape.area
    ]
    parts.sort(key=lambda part: -part[1])
    tree = shapely.STRtree([shape.representative_point() for shape, _ in parts])
    industry = mapped_areas(survey, lambda tags: tags.get("landuse") in ("industrial", "port"))
    estates = shapely.STRtree([area.shape for area in industry])
    buildings = [
        {"height_m": round(height_m, 1)} | _use(shape, tags, estates) | keys
        for (shape, tags), height in zip(plots, tagged, strict=True)
        for block, height_m in _blocks(
            (shape, height or _guess_m(shape, tags, usual_m)),
            [parts[index] for index in sorted(tree.query(shape, "contains"))],
        )
        for keys in keys_of(block, 0.2)
    ]
    return Town(buildings[:MAX_BUILDINGS], [shape for shape, _ in plots], len(plots) - len(known))


def _footprint(area: MappedArea) -> BaseGeometry:
    """The edge of the file may leave only a corner of a building."""
    if not area.loose:
        return area.shape
    return shapely.MultiPolygon([p for p in without_slivers(area.shape) if not is_shard(p)])


def _blocks(whole: Block, parts: list[Block]) -> list[Block]:
    """A tower's height is not its whole building's. `parts` come tallest first."""
    (rest, height_m), blocks = whole, []
    for shape, part_m in parts:
        if solid := without_slivers(rest.intersection(shape)):
            blocks += [(block, part_m) for block in solid]
            rest = shapely.MultiPolygon(polygons_in(rest.difference(shapely.union_all(solid))))
    if not blocks:
        return [whole]
    rest_m = blocks[-1][1] if rest.area < whole[0].area / 2 else height_m
    return [*blocks, *((block, rest_m) for block in without_slivers(rest))]


def _use(shape: BaseGeometry, tags: Tags, estates: shapely.STRtree) -> dict[str, str]:
    """A school or a library may be one tenant among many, so the building's own tag comes first."""
    kind = tags["building"]
    if kind == "yes" and len(estates.query(shape.centroid, "within")):
        kind = "industrial"
    words = {kind} if kind != "yes" else {tags.get("amenity"), tags.get("tourism")}
    return next(({"use": use} for use, known in _USES.items() if words & set(known.split())), {})


def _is_part(tags: Tags) -> bool:
    return tags.get("building:part", "no") not in _NOT_SOLID and "building" not in tags


def _is_building(tags: Tags) -> bool:
    is_below = tags.get("location") == "underground" or (number(tags.get("layer", "")) or 0) < 0
    return tags.get("building", "no") not in _NOT_SOLID and not (is_below and not _height_m(tags))


def _height_m(tags: Tags) -> float | None:
    storeys = number(tags.get("building:levels", "")) or 0
    height_m = length_m(tags.get("height", "")) or (storeys and storeys * STOREY_M + 1)
    return min(max(height_m, 2.5), MAX_HEIGHT_M) if height_m > 0 else None


def _guess_m(shape: BaseGeometry, tags: Tags, usual_m: float) -> float:
    return _HEIGHTS_M.get(tags["building"], SMALL_HEIGHT_M if shape.area < SMALL_M2 else usual_m)
