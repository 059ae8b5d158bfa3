"""Makes a leg for each end of each of a level's roads."""

import math
from collections.abc import Hashable
from operator import attrgetter

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry.polyline import Points, angle_between
from sim3d.level import Level
from sim3d.level.junction import Junction
from sim3d.level.road import SHORTHAND, Road
from sim3d.level.schema import Gate
from sim3d.network.roads.cross_section import CrossSection, cross_section, turned_round
from sim3d.network.roads.legs import (
    RAMP_STEP_M,
    Crests,
    Leg,
    ShapeCache,
    bend_radii_m,
    centre_line,
    hand_of,
)
from sim3d.network.roads.make_sections import Roadway, roadway_of, with_pockets
from sim3d.network.vehicle_kinds import ALL_KINDS, BICYCLES, BUS, CARS

TURNS_ACROSS_FROM = math.radians(35)
DESIGN_KINDS = {"car": CARS | BICYCLES, "truck": ALL_KINDS & ~(1 << BUS), "bus": ALL_KINDS}
_ROADWAY_KEYS = attrgetter(*SHORTHAND, "speed_limit_kmh", "back_speed_limit_kmh", "shared")


def make_legs(level: Level, cache: ShapeCache) -> list[Leg]:
    """Both ends of every road: first the one it comes from."""
    known: dict[Hashable, Roadway] = {}
    legs = []
    for name, road in level.roads.items():
        is_plain = not (road.section or road.kinds or road.speed_limits_kmh)
        if (key := _ROADWAY_KEYS(road) if is_plain else name) not in known:
            known[key] = roadway_of(level, name, hand_of(level))
        legs += _ends(level, name, _sections(level, name, known[key]), cache)
    _open_turn_lanes(legs)
    _note_stops(level, legs)
    return legs


def _sections(level: Level, name: str, roadway: Roadway) -> list[CrossSection]:
    """As seen from the road's start, and from its end."""
    road, hand, (bands, left, right) = level.roads[name], hand_of(level), roadway
    if spec := level.junctions.get(road.start):
        bands = with_pockets(bands, spec, road.start, name, hand)
    bands = turned_round(bands)
    if spec := level.junctions.get(road.end):
        bands = with_pockets(bands, spec, road.end, name, hand)
    return [
        cross_section(turned_round(bands), left, right, False),
        cross_section(bands, right, left, False),
    ]


def _ends(level: Level, name: str, sections: list[CrossSection], cache: ShapeCache) -> list[Leg]:
    road, hand = level.roads[name], hand_of(level)
    names = road.start, road.end
    places = [level.junctions.get(place) or level.gates[place] for place in names]
    radii_m = bend_radii_m(sections[0])
    first, last = (each.end_of(name) if isinstance(each, Junction) else each.at for each in places)
    key = "course", first, last, *road.via, radii_m, _is_ramp(road, places)
    if key not in cache:
        corners = np.array([first, *(point[:2] for point in road.via), last], float)
        cache[key] = _course(name, road, corners, _is_ramp(road, places), radii_m)
    centre, *crests = cache[key]
    centre = centre * (1, hand)
    legs = [
        Leg(
            road=name,
            place=names[end],
            spec=level.junctions.get(names[end]),
            hand=hand,
            centre=centre[::way],
            height_m=places[end].height_m,
            crests=crests[end],
            section=sections[end],
            design_kinds=DESIGN_KINDS.get(road.design_vehicle or "", 0),
        )
        for end, way in enumerate((1, -1))
    ]
    legs[0].far, legs[1].far = legs[::-1]
    for leg in legs:
        _build_out_kerbs(leg)
    return legs


def _note_stops(level: Level, legs: list[Leg]) -> None:
    leaving = {(leg.road, leg.far.place): leg for leg in legs} if level.bus_stops else {}
    for stop in level.bus_stops.values():
        if leg := leaving.get((stop.road, stop.towards)):
            start = leg.centre[0] * (1, leg.hand)
            away_m = math.dist(stop.at, start) if stop.at else leg.length_m / 2
            leg.first_stop_m = min(leg.first_stop_m, away_m)


def _build_out_kerbs(leg: Leg) -> None:
    if leg.spec and leg.road in leg.spec.kerb_extensions:
        leg.extensions_m = leg.section.parking_m(1), leg.section.parking_m(-1)
        if not any(leg.extensions_m):
            cause = f"{leg.road} has no parking along a kerb, whose place one would take"
            raise LevelError(f"junctions.{leg.place}.kerb_extensions: {cause}")


def _open_turn_lanes(legs: list[Leg]) -> None:
    """A centre turn lane is a pocket at each end where traffic can turn across."""
    turning = [leg for leg in legs if leg.section.centre and leg.section.centre.kinds]
    exits: dict[str, list[Leg]] = {leg.place: [] for leg in turning}
    for leg in legs if turning else ():
        if leg.place in exits:
            exits[leg.place].append(leg)
    for leg in turning:
        if _can_turn_across(leg, exits[leg.place]):
            bands, left, right = leg.section.bands, leg.section.left, leg.section.right
            leg.section = cross_section(bands, left, right, True)


def _can_turn_across(entry: Leg, around: list[Leg]) -> bool:
    spec, word = entry.spec, "left" if entry.hand > 0 else "right"
    if not spec or spec.control == "roundabout" or len(around) < 3 or entry.road in spec.refuges:
        return False
    allowed = [each.lower() for each in spec.turns.get(entry.road, [word])]
    return any(
        angle_between(-entry.direction, leg.direction) > TURNS_ACROSS_FROM
        and (word in allowed or leg.road.lower() in allowed)
        for leg in around
        if leg is not entry and leg.exit_lanes
    )


def _is_ramp(road: Road, places: list[Junction | Gate]) -> bool:
    return places[0].height_m != places[1].height_m or any(len(point) == 3 for point in road.via)


def _course(
    name: str, road: Road, corners: Points, is_ramp: bool, radii_m: tuple[float, float]
) -> tuple[Points, Crests, Crests]:
    """The centre line, and its crests as seen from each end."""
    centre = centre_line(name, corners, radii_m)
    if not is_ramp:
        return centre, [], []
    line = shapely.LineString(centre)
    crests = [(line.project(shapely.Point(at[:2])), at[2]) for at in road.via if len(at) == 3]
    crests_back = [(line.length - along_m, height_m) for along_m, height_m in crests[::-1]]
    return shapely.get_coordinates(line.segmentize(RAMP_STEP_M)), crests, crests_back
