"""Which country a place is in, its side of the road, and the look of its signs."""

from functools import cache
from importlib.resources import files

from tzfpy import get_tz

_KEEPING_LEFT = (
    "AG AI AU BB BD BM BN BS BT BW CC CK CX CY DM FJ FK GB GD GG GS GY HK ID IE IM IN JE JM JP KE "
    "KI KN KY LC LK LS MO MS MT MU MV MW MY MZ NA NF NP NR NU NZ PG PK PN SB SC SG SH SR SZ TC TH "
    "TK TL TO TT TV TZ UG VC VG VI WS ZA ZM ZW"
)
# With mast arms or yellow centre lines: the Americas, and parts of Asia and the Pacific.
_AMERICAN = (
    "US CA MX GT BZ SV HN NI CR PA CU DO HT PR VI BS CO VE EC PE BO BR PY UY AR CL "
    "TW KR JP CN PH TH GU AS MP PW FM MH LR AU NZ"
)
_BRITISH = "GB IM JE GG GI IE MT CY HK SG MY BN FK SH BM KY VG AI MS TC AG BB DM GD KN LC VC"
_IN_MILES = "US PR VI GU AS MP PW MH LR BZ BS GB IM JE GG FK SH KY VG AI MS TC AG DM GD KN LC VC"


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


def style_settings(country: str) -> dict[str, str]:
    """Which signals, signs and markings its streets look most like."""
    style = "continental"  # as the Vienna Convention has it, which most of the world follows
    if country in _AMERICAN.split():
        style = "american"
    elif country in _BRITISH.split():
        style = "british"
    return {"style": style, "speed_signs": "mph" if country in _IN_MILES.split() else "kmh"}
