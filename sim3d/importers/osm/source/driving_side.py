"""Which side of the road a place drives on."""

from collections import Counter

from tzfpy import get_tz

from sim3d.importers.osm.source.survey import Piece, Survey

# Time zones follow borders closely, so they stand for the countries that keep left.
_LEFT_ZONES = {
    "Africa": "Blantyre Dar_es_Salaam Gaborone Harare Johannesburg Kampala Lusaka Maputo Maseru "
    "Mbabane Nairobi Windhoek",
    "America": "Anguilla Antigua Barbados Cayman Dominica Grand_Turk Grenada Guyana Jamaica "
    "Montserrat Nassau Paramaribo Port_of_Spain St_Kitts St_Lucia St_Thomas St_Vincent Tortola",
    "Asia": "Bangkok Brunei Colombo Dhaka Dili Famagusta Hong_Kong Jakarta Jayapura Karachi "
    "Kathmandu Kolkata Kuala_Lumpur Kuching Macau Makassar Nicosia Pontianak Singapore Thimphu "
    "Tokyo",
    "Atlantic": "Bermuda South_Georgia St_Helena Stanley",
    "Europe": "Dublin Guernsey Isle_of_Man Jersey London Malta",
    "Indian": "Christmas Cocos Mahe Maldives Mauritius",
    "Pacific": "Apia Auckland Bougainville Chatham Fakaofo Fiji Funafuti Guadalcanal Kanton "
    "Kiritimati Nauru Niue Norfolk Pitcairn Port_Moresby Rarotonga Tarawa Tongatapu",
}


def choose_side(survey: Survey, pieces: list[Piece], asked: str | None) -> tuple[str, str]:
    """The side, and the reason for it."""
    if asked:
        return asked, "as asked"
    tagged = Counter(survey.file.ways[p.street.way].tags.get("driving_side") for p in pieces)
    side = tagged.most_common(1)[0][0]
    if side in ("left", "right"):  # a tag on a few roads only marks them as exceptions
        return side, "as its roads are tagged"
    longitude, latitude = survey.origin
    return side_at(longitude, latitude), f"from its location ({latitude:.3f}, {longitude:.3f})"


def side_at(longitude: float, latitude: float) -> str:
    region, _, city = get_tz(longitude, latitude).partition("/")
    if city == "Bangkok" and (longitude > 105.7 or (latitude > 18.6 and longitude > 101.5)):
        return "right"  # the north of Vietnam shares Thailand's zone
    keeps_left = region == "Australia" or city in _LEFT_ZONES.get(region, "").split()
    return "left" if keeps_left else "right"
