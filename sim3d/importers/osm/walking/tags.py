"""What tags say of where people may walk."""

from enum import Enum, auto

from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.tags import length_m, number
from sim3d.level.footways import NARROWEST_M, WIDEST_M

FOOTWAYS = ("footway", "path", "steps", "pedestrian", "cycleway")  # those that the report counts
_WIDTHS_M = {
    **dict.fromkeys(("footway", "path", "steps", "bridleway", "corridor"), 2.0),
    **dict.fromkeys(("cycleway", "track"), 2.5),
    "service": 3.0,
    "pedestrian": 5.0,
}
_CLOSED = {"no", "private", "customers", "permit", "military", "emergency", "delivery", "residents"}
_NOT_ON_FOOT = _CLOSED | {"use_sidepath"}
_SOLID = {"wall", "fence", "hedge", "retaining_wall", "city_wall", "ditch", "debris", "yes"}


class Use(Enum):
    PATH = auto()
    LINK = auto()  # a service road, which is taken only where it leads to a path
    PASSAGE = auto()  # likewise, but through a building or an embankment
    SHUT = auto()


def is_walkable_type(tags: Tags) -> bool:
    return tags.get("highway") in _WIDTHS_M and not is_area(tags)


def use_of(tags: Tags) -> Use:
    if not admits_people(tags) or _is_indoors(tags):
        return Use.SHUT
    if not _is_outdoors(tags):
        return Use.PASSAGE
    return Use.LINK if tags["highway"] == "service" else Use.PATH


def admits_people(tags: Tags) -> bool:
    return tags["foot"] not in _NOT_ON_FOOT if "foot" in tags else tags.get("access") not in _CLOSED


def is_public_footway(tags: Tags) -> bool:
    """A public cycleway counts too, even if people may not walk on it."""
    is_cycled = tags.get("bicycle", tags.get("access")) not in _CLOSED
    is_open = admits_people(tags) or (tags["highway"] == "cycleway" and is_cycled)
    return tags["highway"] in FOOTWAYS and is_open and _is_outdoors(tags)


def is_square(tags: Tags) -> bool:
    """A `place=square` may be all road or lawn, so it counts only if it is paved for people."""
    is_paved = tags.get("highway") in ("pedestrian", "footway") and is_area(tags)
    is_market = tags.get("amenity") == "marketplace" and "building" not in tags
    is_plaza = tags.get("area:highway") == "pedestrian"
    return (is_paved or is_market or is_plaza) and admits_people(tags) and _is_outdoors(tags)


def is_area(tags: Tags) -> bool:
    return tags.get("area") == "yes" or tags.get("type") == "multipolygon"


def is_part_of_street(tags: Tags) -> bool:
    return any(tags.get(key) in ("sidewalk", "crossing") for key in ("footway", "path", "cycleway"))


def stops_people(node: Tags) -> bool:
    """A gate is taken to be open, unless it is locked or its access says otherwise."""
    if "barrier" not in node or node.get("foot") in ("yes", "designated", "permissive"):
        return False
    if node["barrier"] in ("bollard", "lift_gate", "kerb", "block", "cycle_barrier", "chain"):
        return node.get("foot") in _CLOSED  # their `access` is meant for vehicles
    is_solid = node["barrier"] in _SOLID and "access" not in node
    return is_solid or node.get("locked") == "yes" or not admits_people(node)


def width_m(tags: Tags) -> float:
    """To the half metre, so that ways which differ a little still join up."""
    tagged_m = length_m(tags.get("width") or tags.get("est_width", "")) or 0.0
    wanted_m = tagged_m if tagged_m > 0 else _WIDTHS_M[tags["highway"]]
    return min(max(round(2 * wanted_m) / 2, NARROWEST_M), WIDEST_M)


def layer(tags: Tags) -> float:
    return number(tags.get("layer", "")) or 0.0


def _is_outdoors(tags: Tags) -> bool:
    return tags.get("tunnel", "no") == "no" and not _is_indoors(tags)


def _is_indoors(tags: Tags) -> bool:
    """Deep underground counts too. A corridor is indoors unless it says that it is not."""
    indoor = tags.get("indoor", "yes" if tags.get("highway") == "corridor" else "no")
    is_deep = tags.get("tunnel", "no") != "no" and layer(tags) < -1
    return indoor != "no" or is_deep or tags.get("location") in ("underground", "indoor")
