"""Speed limits: as numbers, or as a country's zones."""

from sim3d.importers.osm.source.access import MODES, directed
from sim3d.importers.osm.source.tags import Reading, number
from sim3d.level.fields import TOP_SPEED_LIMIT_KMH
from sim3d.miles import KMH_PER_MPH
from sim3d.network.vehicle_kinds import BUS, TRUCK, VEHICLE_KINDS

LEAST_KMH = 10
IN_MPH = ("GB", "GG", "IM", "JE", "US", "PR")

_USUAL_KMH = {"urban": 50, "rural": 90, "trunk": 110, "expressway": 120, "motorway": 130}
_USUAL_KMH |= {"living_street": 15, "walk": LEAST_KMH, "bicycle_road": 30, "none": 130}
_MPH = {"nsl_single": 60, "nsl_dual": 70, "nsl_restricted": 30, "national": 60}
_BRITISH_MPH = {"urban": 30, "rural": 60, "motorway": 70}
# By zone and limit, the countries that differ from the usual.
_EXCEPTIONS = {
    "urban": {30: "be-bru", 40: "ar ph", 60: "by ru za"},
    "rural": {
        70: "be-vlg be-bru se",
        80: "ca-on ch dk fi fr nl no ph",
        100: "at de pl za",
        110: "ar",
    },
    "trunk": {90: "es", 100: "at ch nl ro"},
    "motorway": {100: "ph", 110: "by no ru se", 120: "be ch es fi pt"},
    "living_street": {LEAST_KMH: "at de", 20: "be ch fr lv ru"},
}
_ZONE_KEYS = ("maxspeed:type", "source:maxspeed", "zone:maxspeed", "zone:traffic")


def limit_kmh(reading: Reading, direction: str) -> float | None:
    """A limit that is given as a number overrides a zone's."""
    keys = directed(("maxspeed",), direction)
    text, zones = reading.take(*keys), [reading.take(key) for key in _ZONE_KEYS]
    by_lane = reading.take(f"maxspeed:lanes:{direction}", "maxspeed:lanes").split("|")
    if len(set(by_lane)) > 1:
        reading.doubt(f"maxspeed:lanes:{direction}", "maxspeed:lanes")
    if text and not speed_kmh(text):
        reading.doubt(*keys)
    lanes_kmh = min(filter(None, map(speed_kmh, by_lane)), default=None)
    return speed_kmh(text) or lanes_kmh or next(filter(None, map(speed_kmh, zones)), None)


def limits_by_kind(reading: Reading, direction: str) -> tuple[tuple[str, float], ...]:
    found = []
    for kind in (TRUCK, BUS):
        keys = tuple(f"maxspeed:{mode}" for mode in MODES[kind][:2])
        if own_kmh := speed_kmh(reading.take(*directed(keys, direction))):
            found.append((VEHICLE_KINDS[kind].name, own_kmh))
    return tuple(found)


def speed_kmh(text: str) -> float | None:
    """Within the range that a level allows."""
    value = number(text)
    found = value * KMH_PER_MPH ** ("mph" in text) if value and value > 0 else _zone_kmh(text)
    return found and round(min(max(found, LEAST_KMH), TOP_SPEED_LIMIT_KMH), 1)


def _zone_kmh(text: str) -> float | None:
    """Such as `de:rural`, `de:zone30` or `gb:nsl_single`."""
    place, _, zone = text.partition(":") if ":" in text else ("", "", text)
    country = place.partition("-")[0].replace("uk", "gb")
    in_mph = country.upper() in IN_MPH
    if (value := number(zone.removeprefix("zone").lstrip(":"))) and value > 0:
        return value * KMH_PER_MPH**in_mph
    if mph := _MPH.get(zone) or (_BRITISH_MPH.get(zone) if in_mph else None):
        return mph * KMH_PER_MPH
    limits = _EXCEPTIONS.get(zone, {}).items()
    own = (kmh for each in (place, country) for kmh, places in limits if each in places.split())
    return next(own, _USUAL_KMH.get(zone))
