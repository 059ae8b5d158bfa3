"""Makes a leg for each end of each of a level's roads."""

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.level.junction import Junction
from sim3d.level.schema import Gate, Road
from sim3d.network.roads.legs import RAMP_STEP_M, Crests, Leg, ShapeCache, centre_line, hand_of


def make_legs(level: Level, cache: ShapeCache) -> list[Leg]:
    """Both ends of every road: first the one it comes from."""
    return [leg for name in level.roads for leg in _ends(level, name, cache)]


def _ends(level: Level, name: str, cache: ShapeCache) -> list[Leg]:
    road, hand = level.roads[name], hand_of(level)
    names = road.start, road.end
    places = [level.junctions.get(place) or level.gates[place] for place in names]
    lanes_in = (0 if road.one_way else road.back_lanes or road.lanes), road.lanes
    pockets = [_pockets(*end, name, hand) for end in zip(places, names, lanes_in, strict=True)]
    lanes = sum(map(len, pockets))
    key = "course", places[0].at, places[1].at, *road.via, lanes, _is_ramp(road, places)
    if key not in cache:
        cache[key] = _course(name, road, places, lanes)
    centre, *crests = cache[key]
    centre = centre * (1, hand)
    sidewalks = [road.sidewalks in ("both", side) for side in ("left", "right")][::hand]
    legs = [
        Leg(
            road=name,
            place=names[end],
            spec=level.junctions.get(names[end]),
            hand=hand,
            centre=centre[::way],
            height_m=places[end].height_m,
            crests=crests[end],
            speed_limit_mps=level.speed_limit_kmh(name) / 3.6,
            sidewalk_on_left=sidewalks[end],
            sidewalk_on_right=sidewalks[1 - end],
            pockets_m=pockets[end],
        )
        for end, way in enumerate((1, -1))
    ]
    legs[0].far, legs[1].far = legs[::-1]
    return legs


def _is_ramp(road: Road, places: list[Junction | Gate]) -> bool:
    return places[0].height_m != places[1].height_m or any(len(point) == 3 for point in road.via)


def _course(
    name: str, road: Road, places: list[Junction | Gate], lanes: int
) -> tuple[Points, Crests, Crests]:
    """The centre line, and its crests as seen from each end."""
    corners = np.array([places[0].at, *(point[:2] for point in road.via), places[1].at], float)
    centre = centre_line(name, corners, lanes)
    if not _is_ramp(road, places):
        return centre, [], []
    line = shapely.LineString(centre)
    crests = [(line.project(shapely.Point(at[:2])), at[2]) for at in road.via if len(at) == 3]
    crests_back = [(line.length - along_m, height_m) for along_m, height_m in crests[::-1]]
    return shapely.get_coordinates(line.segmentize(RAMP_STEP_M)), crests, crests_back


def _pockets(spec: Junction | Gate, place: str, lanes: int, road: str, hand: int) -> list[float]:
    pockets = spec.pockets.get(road) if isinstance(spec, Junction) else None
    if pockets is None:
        return [0.0] * lanes
    kerbside, inner = [[m] if m else [] for m in (pockets.right_m, pockets.left_m)][::hand]
    if (kerbside or inner) and not lanes:
        raise LevelError(f"junctions.{place}.pockets.{road}: the road is one-way, away from here")
    return [*kerbside, *[0.0] * lanes, *inner]
