"""A level's document seen as a plan: what lies at a point, and where a pointer should snap."""

import json
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely

from sim3d.errors import suggestion
from sim3d.level.fields import MAX_COORDINATE_M
from sim3d.level.road import SHORTHAND, Road
from sim3d.level.schema import Settings
from sim3d.level.strips import Strips, strips_of
from sim3d.network.roads.cross_section import GUTTER_M, VERGE_M

Document = dict[str, Any]
Point = tuple[float, float]

PLACE_REACH_M = 9.0
ROAD_REACH_M = 2.5  # beyond the kerb
SQUARE_WITHIN = math.radians(6)
SETTINGS_OF_STRIPS = {"drive", "sidewalk_width_m"}
_KEYS_OF_STRIPS = {"section", *SHORTHAND}
_USUAL = Settings()


class Snap(NamedTuple):
    """A point, and the place or road that it lies on."""

    at: Point
    on: Literal["place", "road", "ground"]
    name: str = ""
    is_square: bool = False  # the way to it was straightened to a right angle


def point_of(value: Any) -> Point:
    """Two numbers, to the centimetre, or a ValueError."""
    try:
        x, y = map(float, value)
    except (TypeError, ValueError):
        raise ValueError(f"a point is two numbers, (x, y), not {value!r}") from None
    if not (abs(x) <= MAX_COORDINATE_M and abs(y) <= MAX_COORDINATE_M):
        raise ValueError(f"({x:g}, {y:g}) is not within {MAX_COORDINATE_M:,} m of the origin")
    return round(x, 2) + 0.0, round(y, 2) + 0.0


def part(document: Document, table: str, name: str) -> Document:
    """One of the roads, junctions, stops or lines; or a ValueError that suggests a name."""
    found = document.get(table, {})
    if name not in found:
        what = table.removesuffix("s").replace("_", " ")
        raise ValueError(f"no {what} is named {name!r}; {suggestion(str(name), found)}")
    return found[name]


def assign(table: Document, keys: Document) -> None:
    """None takes a key away."""
    for key, value in keys.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value


def places(document: Document) -> dict[str, Document]:
    """Where roads end, so with no driveways."""
    gates = document.get("gates", {}).items()
    return document.get("junctions", {}) | {
        name: each for name, each in gates if "road" not in each
    }


def driveways(document: Document) -> dict[str, Document]:
    return {name: each for name, each in document.get("gates", {}).items() if "road" in each}


def roads_at(document: Document, place: str) -> list[str]:
    roads = document.get("roads", {})
    return [name for name, road in roads.items() if place in (road["from"], road["to"])]


def fresh_name(document: Document, stem: str) -> str:
    """A name that nothing of any sort has, so that a gate can become a junction and keep it."""
    tables = ("junctions", "gates", "roads", "bus_stops", "bus_lines", "footpaths", "squares")
    taken = {name for table in tables for name in document.get(table, {})}
    return next(name for n in range(1, len(taken) + 2) if (name := f"{stem}_{n}") not in taken)


def lines(document: Document) -> dict[str, shapely.LineString]:
    """Each road as the line through its corners."""
    ends = places(document)
    return {name: _line(road, ends) for name, road in document.get("roads", {}).items()}


def line(document: Document, road: str) -> shapely.LineString:
    return _line(document["roads"][road], places(document))


def _line(road: Document, ends: dict[str, Document]) -> shapely.LineString:
    corners = (point[:2] for point in road.get("via", ()))
    return shapely.LineString([ends[road["from"]]["at"], *corners, ends[road["to"]]["at"]])


def locate(document: Document, at: Point) -> Snap:
    """The junction or gate near a point; or else the road under it; or else the bare point."""
    near = {name: math.dist(place["at"], at) for name, place in places(document).items()}
    if near and near[name := min(near, key=near.__getitem__)] < PLACE_REACH_M:
        return Snap(point_of(places(document)[name]["at"]), "place", name)
    return on_road(document, at) or Snap(at, "ground")


def on_road(document: Document, at: Point, reach_m: float = ROAD_REACH_M) -> Snap | None:
    point, found = shapely.Point(at), lines(document)
    off_m = {
        name: line.distance(point) - roadway_m(strips(document, name)) / 2
        for name, line in found.items()
    }
    if not off_m or off_m[name := min(off_m, key=off_m.__getitem__)] > reach_m:
        return None
    return Snap(
        point_of(found[name].interpolate(found[name].project(point)).coords[0]), "road", name
    )


def snap(document: Document, at: Point, start: Point | None) -> Snap:
    """As `locate`, to the metre; and on the way from `start`, a near right angle is made exact."""
    found = locate(document, (float(round(at[0])), float(round(at[1]))))
    if start is None or found.on == "place" or math.dist(start, at) < 1:
        return found
    heading = math.atan2(at[1] - start[1], at[0] - start[0])
    error = min(
        (math.remainder(heading - axis, math.pi / 2) for axis in _axes(document, start)), key=abs
    )
    if abs(error) > SQUARE_WITHIN:
        return found
    way = np.array([math.cos(heading - error), math.sin(heading - error)])
    length_m = round(math.dist(start, at))
    if found.on == "ground":
        return locate(document, point_of(start + way * length_m))._replace(is_square=True)
    reach = shapely.LineString(start + np.outer([length_m - 15, length_m + 15], way))
    for met in shapely.get_coordinates(reach.intersection(lines(document)[found.name])):
        return locate(document, point_of(met))._replace(is_square=True)
    return found


def _axes(document: Document, start: Point) -> Iterator[float]:
    """The headings of the roads that a point lies on; or east, if there are none."""
    point = shapely.Point(start)
    through = [line for line in lines(document).values() if line.distance(point) < 0.1]
    for line in through:
        along = line.project(point)
        (x, y), (x2, y2) = (line.interpolate(max(along + d, 0)).coords[0] for d in (-0.5, 0.5))
        yield math.atan2(y2 - y, x2 - x)
    if not through:
        yield 0.0


def drive(document: Document) -> str:
    return str(document.get("settings", {}).get("drive", _USUAL.drive)).strip().lower()


def sidewalk_m(document: Document) -> float:
    return document.get("settings", {}).get("sidewalk_width_m", _USUAL.sidewalk_width_m)


def strips(document: Document, road: str) -> Strips:
    """As `Level.strips` gives them."""
    keys = {k: v for k, v in part(document, "roads", road).items() if k in _KEYS_OF_STRIPS}
    return _strips(json.dumps(keys), drive(document), sidewalk_m(document))


@lru_cache(4096)  # every road's are read each time that the pointer moves
def _strips(keys: str, drive: str, sidewalk_m: float) -> Strips:
    road = Road.model_validate({"from": "start", "to": "end", **json.loads(keys)})
    return strips_of(road, drive, sidewalk_m)


def roadway_m(strips: Strips) -> float:
    """From kerb to kerb."""
    return 2 * GUTTER_M + sum(s.width_m for s in strips if s.type not in ("sidewalk", "verge"))


def edges_m(strips: Strips) -> list[float]:
    """From the centre line to the back of the left sidewalk, and of the right; or to the kerb."""
    found = []
    for outer, *inner in (strips, strips[::-1]):
        roadside_m = 0.0
        if outer.type == "sidewalk":
            roadside_m = outer.width_m + (inner[0].width_m if inner[0].type == "verge" else VERGE_M)
        found.append(roadway_m(strips) / 2 + roadside_m)
    return found


def travel(strips: Strips) -> list[tuple[str, int]]:
    """The type and the direction of each lane, of any sort."""
    return [(each.type, each.direction) for each in strips if each.type.endswith("lane")]


def motor_ways(strips: Strips) -> list[int]:
    """The direction of each lane for all traffic or for buses."""
    return [each.direction for each in strips if each.type in ("lane", "bus_lane")]
