"""Lakes, rivers, streams, docks and the sea."""

from collections.abc import Iterator

import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.importers.osm.land.areas import is_underground, mapped_areas, mapped_lines, merged
from sim3d.importers.osm.land.region import Region
from sim3d.importers.osm.land.shores import Shores
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import length_m
from sim3d.network.layout.land import polygons_in

_AREAS = {
    ("natural", "water"),
    ("waterway", "riverbank"),
    ("waterway", "dock"),
    ("landuse", "reservoir"),
    ("landuse", "basin"),
    ("leisure", "swimming_pool"),
    ("amenity", "fountain"),
}
_WIDTHS_M = {"river": 12.0, "canal": 10.0, "stream": 3.0, "drain": 2.0, "ditch": 1.5}
WIDEST_M = 500.0
BANKED_SHARE = 0.9  # of a line that lies within mapped banks, so that it adds nothing


def read_water(survey: Survey, region: Region, footprints: list[BaseGeometry]) -> list[Polygon]:
    shores = Shores(survey, region, footprints)
    coast = mapped_lines(survey, lambda tags: tags.get("natural") == "coastline")
    coastline = merged([points for points, _ in coast], directed=True)
    shapes = [shores.water_right_of(coastline)]
    for area in mapped_areas(survey, _is_water):
        is_cut_off = area.loose and shores.cuts_off(area.loose)
        shapes.append(shores.water_beside(area.loose) if is_cut_off else area.shape)
    banked = shapely.union_all([part for shape in shapes for part in polygons_in(shape)])
    whole = shapely.union_all([banked, *_channels(survey, banked)])
    return polygons_in(whole.intersection(region.far))


def _is_water(tags: Tags) -> bool:
    return bool(_AREAS & tags.items()) and _shows(tags) and "building" not in tags


def _shows(tags: Tags) -> bool:
    is_dry = tags.get("intermittent") == "yes" or tags.get("basin") in ("detention", "infiltration")
    return not (is_dry or is_underground(tags) or tags.get("covered") == "yes")


def _channels(survey: Survey, banked: BaseGeometry) -> Iterator[BaseGeometry]:
    """Of those that are mapped as lines."""
    for points, tags in mapped_lines(survey, lambda tags: tags.get("waterway") in _WIDTHS_M):
        line = LineString(points)
        if _shows(tags) and line.intersection(banked).length < BANKED_SHARE * line.length:
            width_m = length_m(tags.get("width", "")) or _WIDTHS_M[tags["waterway"]]
            yield line.buffer(min(width_m, WIDEST_M) / 2, quad_segs=2)
