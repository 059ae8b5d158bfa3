"""What a way's tags say of its road, with a default for each thing that they leave out."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from sim3d.importers.osm.source.reading import Tags

KMH_PER_MPH = 1.609344
M_PER_FOOT = 0.3048
MAX_LANES = 6  # each way


class RoadClass(NamedTuple):
    rank: int
    speed_kmh: int
    one_way_lanes: int


CLASSES = {
    "motorway": RoadClass(6, 110, 2),
    "trunk": RoadClass(5, 80, 2),
    "primary": RoadClass(4, 50, 2),
    "secondary": RoadClass(3, 50, 1),
    "tertiary": RoadClass(2, 40, 1),
    "unclassified": RoadClass(1, 40, 1),
    "road": RoadClass(1, 30, 1),
    "residential": RoadClass(1, 30, 1),
    "living_street": RoadClass(0, 15, 1),
    "service": RoadClass(0, 20, 1),  # read only from a map that has no other roads
}
MOTORWAY, TRUNK, TERTIARY = (CLASSES[name].rank for name in ("motorway", "trunk", "tertiary"))
_LINK_KMH = 60
_CLOSED = {"no", "private", "agricultural", "forestry", "emergency", "military", "bus", "psv"}
_ZONE_KMH = {"urban": 50, "rural": 90, "living_street": 15, "walk": 10, "none": 130}


@dataclass(frozen=True)
class Street:
    """Lanes and sides are as seen along the way's nodes."""

    way: int
    name: str
    rank: int
    is_link: bool
    is_service: bool
    is_roundabout: bool
    ahead: int  # lanes
    back: int
    speed_kmh: float
    layer: float
    is_tunnel: bool
    sidewalks: tuple[bool, bool]  # left and right
    turn_lanes: tuple[str, str]  # ahead and back, as tagged
    guessed: frozenset[str]


def is_public_road(tags: Tags) -> bool:
    access = next(
        (tags[k] for k in ("motorcar", "motor_vehicle", "vehicle", "access") if k in tags), ""
    )
    kind = tags.get("highway", "").removesuffix("_link")
    return (
        kind in CLASSES
        and kind != "service"
        and access not in _CLOSED
        and tags.get("area") != "yes"
    )


def street_of(way: int, tags: Tags) -> Street:
    kind, is_link = CLASSES[tags["highway"].removesuffix("_link")], "_link" in tags["highway"]
    is_roundabout = tags.get("junction") in ("roundabout", "circular")
    one_way = tags.get("oneway", "yes" if is_roundabout or kind.rank == MOTORWAY else "no")
    direction = {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}.get(one_way.lower(), 0)
    ahead, back = _lanes(tags, direction, 1 if is_link or is_roundabout else kind.one_way_lanes)
    speed = speed_kmh(tags.get("maxspeed") or tags.get("maxspeed:forward", ""))
    usual_kmh = min(kind.speed_kmh, _LINK_KMH) if is_link else kind.speed_kmh
    is_fast = kind.rank == MOTORWAY or (kind.rank == TRUNK and (is_link or (speed or 99) > 60))
    sidewalks = _sidewalks(tags)
    is_for_people = not is_fast and tags.get("foot") != "no" and tags.get("motorroad") != "yes"
    known = {"speed limits": speed, "lanes": number(tags.get("lanes", "")), "sidewalks": sidewalks}
    plain = tags.get("turn:lanes", "")
    return Street(
        way=way,
        name=title(tags.get("name") or tags.get("ref", "")),
        rank=kind.rank,
        is_link=is_link,
        is_service=tags["highway"] == "service",
        is_roundabout=is_roundabout,
        ahead=ahead,
        back=back,
        speed_kmh=min(max(speed or usual_kmh, 10), 130),
        layer=_layer(tags),
        is_tunnel=tags.get("tunnel") == "yes",
        sidewalks=sidewalks or (is_for_people, is_for_people),
        turn_lanes=(
            tags.get("turn:lanes:forward", plain * (direction > 0)),
            tags.get("turn:lanes:backward", plain * (direction < 0)),
        ),
        guessed=frozenset(name for name, value in known.items() if not value),
    )


def title(text: str) -> str:
    """Text that a level can hold as a name for people to read."""
    text = unicodedata.normalize("NFC", text)
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in text).strip()[:100]


def number(text: str) -> float | None:
    """The number that a tag starts with."""
    found = re.match(r"\s*(-?[0-9]{1,6}(?:[.,][0-9]+)?)", text)
    return float(found[1].replace(",", ".")) if found else None


def length_m(text: str) -> float | None:
    value = number(text)
    return value * M_PER_FOOT if value and re.search(r"'|ft|feet", text) else value


def speed_kmh(text: str) -> float | None:
    if (value := number(text)) and value > 0:
        return round(value * KMH_PER_MPH, 1) if "mph" in text.lower() else value
    zone = text.lower().partition(":")[2] or text.lower()  # such as DE:urban or DE:zone30
    return _ZONE_KMH.get(zone) or number(zone.removeprefix("zone").lstrip(":"))


def _lanes(tags: Tags, direction: int, usual: int) -> tuple[int, int]:
    total, ahead, back, shared = (
        max(int(number(tags.get(f"lanes{key}", "")) or 0), 0)
        for key in ("", ":forward", ":backward", ":both_ways")
    )
    if direction:
        lanes = min(total or usual, MAX_LANES)
        return (lanes, 0) if direction > 0 else (0, lanes)
    total -= shared
    ahead, back = (
        ahead or (total - back if back else total // 2),
        back or (total - ahead if ahead else total // 2),
    )
    return min(max(ahead, 1), MAX_LANES), min(max(back, 1), MAX_LANES)


def _layer(tags: Tags) -> float:
    """An order. A bridge or tunnel that gives none lies just above or below the ground."""
    if layer := number(tags.get("layer", "")):
        return min(max(layer, -9), 9)
    is_bridge = tags.get("bridge", "no") != "no"
    return 0.5 if is_bridge else -0.5 if tags.get("tunnel") == "yes" else 0.0


def _sidewalks(tags: Tags) -> tuple[bool, bool] | None:
    """One that is mapped as a way of its own is made beside the road, like any other."""
    plain = tags.get("sidewalk") or tags.get("sidewalk:both")
    own = [tags.get(f"sidewalk:{side}") for side in ("left", "right")]
    if not plain and not any(own):
        return None
    left, right = (
        (value or plain or "yes") not in ("no", "none", other)
        for value, other in zip(own, ("right", "left"), strict=True)
    )
    return left, right
