"""Which country a place is in, and which side of the road it drives on."""

from collections import Counter
from functools import cache
from importlib.resources import files

from tzfpy import get_tz

from sim3d.importers.osm.source.reading import Way

_KEEPING_LEFT = (
    "AG AI AU BB BD BM BN BS BT BW CC CK CX CY DM FJ FK GB GD GG GS GY HK ID IE IM IN JE JM JP KE "
    "KI KN KY LC LK LS MO MS MT MU MV MW MY MZ NA NF NP NR NU NZ PG PK PN SB SC SG SH SR SZ TC TH "
    "TK TL TO TT TV TZ UG VC VG VI WS ZA ZM ZW"
)


def country_at(longitude: float, latitude: float) -> str:
    """Its two-letter code, or "" at sea. Time zones follow borders closely, and work offline."""
    zone = get_tz(longitude, latitude)
    if zone == "Asia/Bangkok" and (longitude > 105.7 or (latitude > 18.6 and longitude > 101.5)):
        return "VN"  # the north of Vietnam shares Thailand's zone
    return _countries_by_zone().get(zone, "")


@cache
def _countries_by_zone() -> dict[str, str]:
    lines = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {zone: country for country, _, zone, *_ in rows}


def side_in(country: str) -> str:
    return "left" if country in _KEEPING_LEFT.split() else "right"


def tagged_side(roads: list[Way]) -> str | None:
    """A tag on a few roads only marks them as exceptions."""
    side = Counter(road.tags.get("driving_side") for road in roads).most_common(1)[0][0]
    return side if side in ("left", "right") else None
