"""Reads an OpenStreetMap file into plain dictionaries. Its objects may come in any order."""

import bz2
import gzip
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers import expat

import osmium

from sim3d.errors import LevelError

MAX_XML_BYTES = 200_000_000
MAX_PACKED_BYTES = 15_000_000
MAX_OBJECTS = 2_000_000
MAX_REFERENCES = 10_000_000
_FORMATS = {".pbf": "pbf", ".gz": "osm.gz", ".bz2": "osm.bz2"}
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_DAMAGE = (
    RuntimeError,
    ValueError,
    IndexError,
    EOFError,
    zlib.error,
    osmium.InvalidLocationError,
    expat.ExpatError,
)
_NODE_KEYS = (
    *("highway", "public_transport", "noexit", "crossing", "barrier", "traffic_calming"),
    *("railway", "natural", "amenity", "shop", "office", "tourism", "entrance", "traffic_sign"),
    "cycleway",
)

Tags = dict[str, str]
Box = tuple[float, float, float, float]  # west, south, east and north


class Way(NamedTuple):
    nodes: list[int]
    tags: Tags


class Member(NamedTuple):
    kind: str  # n, w or r
    id: int
    role: str


class Relation(NamedTuple):
    members: list[Member]
    tags: Tags

    def ids(self, kind: str, role: str | None = None) -> list[int]:
        return [m.id for m in self.members if m.kind == kind and role in (None, m.role)]


@dataclass
class MapFile:
    places: dict[int, tuple[float, float]] = field(default_factory=dict)  # longitude, latitude
    node_tags: dict[int, Tags] = field(default_factory=dict)
    ways: dict[int, Way] = field(default_factory=dict)
    relations: dict[int, Relation] = field(default_factory=dict)
    bounds: Box | None = None


def read_map(path: Path) -> MapFile:
    form = _FORMATS.get(path.suffix.lower(), "osm")
    limit = MAX_XML_BYTES if form == "osm" else MAX_PACKED_BYTES
    if path.stat().st_size > limit:
        raise LevelError(f"larger than the limit of {limit // 10**6} MB; export a smaller area")
    found, references = MapFile(), 0
    try:
        _check_unpacked_size(path)
        # The whole path, since osmium takes some short names for addresses or for its input.
        objects = osmium.FileProcessor(osmium.io.File(str(path.resolve()), form))
        if (box := objects.header.box()).valid():
            low, high = box.bottom_left, box.top_right
            found.bounds = low.lon, low.lat, high.lon, high.lat
        for count, each in enumerate(objects):
            if count == MAX_OBJECTS:
                cause = f"holds more than the limit of {MAX_OBJECTS:,} objects"
                raise LevelError(f"{cause}; export a smaller area")
            references += _members_of(each)
            if references > MAX_REFERENCES:
                cause = f"its ways and relations have more than {MAX_REFERENCES:,} members"
                raise LevelError(f"{cause}; export a smaller area")
            _take(found, each)
        if form != "pbf":
            _drop_deleted(found, path)
    except LevelError:
        raise
    except _DAMAGE as error:
        raise LevelError(f"cut short, damaged, or not an OpenStreetMap file: {error}") from None
    return found


def _check_unpacked_size(path: Path) -> None:
    """osmium would unpack any amount, and hear no signal meanwhile."""
    if unpacker := _UNPACKERS.get(path.suffix.lower()):
        with path.open("rb") as packed, unpacker(packed) as file:
            try:
                is_too_large = file.seek(MAX_XML_BYTES + 1) > MAX_XML_BYTES
            except OSError as error:
                raise ValueError(error) from None
        if is_too_large:
            cause = f"unpacks to more than the limit of {MAX_XML_BYTES // 10**6} MB"
            raise LevelError(f"{cause}; export a smaller area")


def _drop_deleted(found: MapFile, path: Path) -> None:
    """An editor keeps what was deleted in its file, marked in a way that osmium passes over."""
    tables: dict[str, list[dict[int, Any]]] = {
        "node": [found.places, found.node_tags],
        "way": [found.ways],
        "relation": [found.relations],
    }

    def drop(name: str, attributes: Tags) -> None:
        for table in tables.get(name, ()) if attributes.get("action") == "delete" else ():
            table.pop(int(attributes.get("id", 0)), None)

    with _UNPACKERS.get(path.suffix.lower(), open)(path, "rb") as file:
        parser = expat.ParserCreate()
        parser.StartElementHandler = drop
        parser.ParseFile(file)


def _members_of(each: Any) -> int:
    return len(each.nodes if each.is_way() else each.members if each.is_relation() else ())


def _take(found: MapFile, each: Any) -> None:
    if each.deleted:
        return
    if each.is_node():
        if (at := each.location).valid():
            found.places[each.id] = at.lon, at.lat
            if len(each.tags) and any(key in each.tags for key in _NODE_KEYS):
                found.node_tags[each.id] = dict(each.tags)
    elif each.is_way() and (len(each.tags) or each.id not in found.ways):  # it may come twice
        found.ways[each.id] = Way([node.ref for node in each.nodes], dict(each.tags))
        # Some exporters write each place into the way, and no nodes of their own.
        found.places.update({n.ref: (n.lon, n.lat) for n in each.nodes if n.location.valid()})
    elif each.is_relation():
        members = [Member(member.type, member.ref, member.role) for member in each.members]
        found.relations[each.id] = Relation(members, dict(each.tags))
