"""What covers the land: parks, woods, fields, squares, car parks, yards and platforms."""

from collections.abc import Iterator

from shapely import LineString
from shapely.geometry.base import BaseGeometry

from sim3d.importers.osm.land.areas import is_underground, mapped_areas, mapped_lines
from sim3d.importers.osm.land.region import Region
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import length_m, number
from sim3d.level.land import Ground

# The first that fits counts. Besides a level's covers there is "park", for `park_areas`.
_TAGS = {
    "platform": "railway=platform",
    "pier": "man_made=pier,breakwater,quay,groyne",
    "car_park": "amenity=parking",
    "pitch": "leisure=pitch,track",
    "sand": "natural=sand,beach,dune leisure=playground golf=bunker",
    "park": "leisure=park,garden,common,recreation_ground,dog_park,golf_course "
    "landuse=village_green,recreation_ground,cemetery amenity=grave_yard",
    "wood": "landuse=forest natural=wood",
    "scrub": "natural=scrub,heath,wetland,shrubbery",
    "grass": "landuse=grass,meadow,flowerbed,greenfield natural=grassland landcover=grass",
    "vineyard": "landuse=vineyard,orchard",
    "farmland": "landuse=farmland,farm,allotments,plant_nursery",
    "square": "place=square amenity=marketplace highway=pedestrian,footway",
    "asphalt": "highway=service amenity=fuel,bus_station aeroway=apron",
    "gravel": "landuse=railway,construction,brownfield,quarry,landfill railway=depot "
    "natural=shingle,scree,bare_rock",
    "yard": "landuse=industrial,port,depot,garages,farmyard man_made=works",
    "paved": "landuse=commercial,retail",
    "garden": "landuse=residential",
}
_COVERS = {
    (key, value): cover
    for cover, tags in _TAGS.items()
    for key, _, values in (tag.partition("=") for tag in tags.split())
    for value in values.split(",")
}
# Mapped as lines: each one's cover and usual width.
_STRIPS = {
    ("railway", "platform"): ("platform", 3.0),
    ("man_made", "pier"): ("pier", 3.0),
    ("man_made", "breakwater"): ("pier", 5.0),
    ("highway", "pedestrian"): ("square", 7.0),
    ("highway", "service"): ("asphalt", 3.5),
    ("highway", "track"): ("gravel", 2.5),
    ("aeroway", "runway"): ("asphalt", 40.0),
    ("aeroway", "taxiway"): ("asphalt", 18.0),
}
_LOOSE = dict.fromkeys(("sand", "clay", "tartan"), "sand")
_LOOSE |= dict.fromkeys(("gravel", "fine_gravel", "compacted", "dirt", "unpaved"), "gravel")
_OFF_THE_GROUND = ("underground", "multi-storey", "rooftop", "lane", "street_side", "on_kerb")
WIDEST_M = 80.0


def read_covers(survey: Survey, region: Region, ground: Ground) -> list[tuple[str, BaseGeometry]]:
    """In a dense town, homes have yards rather than lawns, and in a dry one bare earth."""
    found = [
        (cover, area.shape)
        for area in mapped_areas(survey, _cover)
        if (cover := _cover(area.tags)) != "garden" or ground == "grass"
    ]
    found += _strips(survey)
    return [
        (cover, shape if region.land.contains(shape) else shape.intersection(region.land))
        for cover, shape in found
        if region.land.intersects(shape)
    ]


def _cover(tags: Tags) -> str:
    """Of a closed way or a multipolygon, or "" if it is none that shows."""
    covers = [_COVERS[tag] for tag in tags.items() if tag in _COVERS]
    if not covers or _is_hidden(tags) or _is_loop(tags):
        return ""
    cover = min(covers, key=list(_TAGS).index)
    is_hard = cover in ("pitch", "square", "car_park")
    return _LOOSE.get(tags.get("surface", ""), cover) if is_hard else cover


def _is_hidden(tags: Tags) -> bool:
    is_below = is_underground(tags) or (number(tags.get("layer", "")) or 0) < -1
    return is_below or "building" in tags or tags.get("parking") in _OFF_THE_GROUND


def _is_loop(tags: Tags) -> bool:
    """A closed street is a line, unless it says that it is an area."""
    is_area = tags.get("area") == "yes" or "type" in tags or tags.get("place") == "square"
    return "highway" in tags and "railway" not in tags and not is_area


def _strips(survey: Survey) -> Iterator[tuple[str, BaseGeometry]]:
    for points, tags in mapped_lines(survey, lambda tags: _STRIPS.keys() & tags.items()):
        is_area = tags.get("area") == "yes" or ((points[0] == points[-1]).all() and _cover(tags))
        if not (is_area or _is_hidden(tags)):
            cover, usual_m = next(_STRIPS[tag] for tag in tags.items() if tag in _STRIPS)
            width_m = min(length_m(tags.get("width", "")) or usual_m, WIDEST_M)
            yield cover, LineString(points).buffer(width_m / 2, quad_segs=1, join_style="mitre")
