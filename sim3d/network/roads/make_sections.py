"""Turns a road's strips into the bands of its roadway, with what its junctions add to them."""

from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.level.junction import Junction, Pockets
from sim3d.level.road import TRAVELLED, Road
from sim3d.level.strips import FullStrip, Strips
from sim3d.network.roads.cross_section import (
    IN,
    LANE_SLACK_M,
    VERGE_M,
    Band,
    Roadside,
    kinds_fitting,
)
from sim3d.network.vehicle_kinds import ALL_KINDS, VEHICLE_KINDS, kinds_named, members_of

SLIP_LANE_M, SLIP_ISLAND_M, SLIP_POCKET_M = 3.8, 2.6, 40.0
TURN_POCKET_M = 40.0  # nominal: a turn lane's pocket reaches to the middle of its road


class Roadway(NamedTuple):
    """As seen from the road's start, in the engine's frame."""

    bands: tuple[Band, ...]
    left: Roadside
    right: Roadside


def roadway_of(level: Level, name: str, hand: int) -> Roadway:
    strips = level.strips(name)
    bands = [
        _band(level, name, place, strip)
        for place, strip in enumerate(strips)
        if strip.type not in ("verge", "sidewalk")
    ]
    left, right = (_roadside(level, side) for side in (strips, strips[::-1])[::hand])
    _check_limits(level.roads[name], name, bands)
    return Roadway(tuple(bands[::hand]), left, right)


def _roadside(level: Level, inward: Strips) -> Roadside:
    if inward[0].type != "sidewalk":
        return Roadside(False, VERGE_M, level.settings.sidewalk_width_m)
    verge_m = inward[1].width_m if inward[1].type == "verge" else VERGE_M
    return Roadside(True, verge_m, inward[0].width_m)


def _band(level: Level, name: str, place: int, strip: FullStrip) -> Band:
    if strip.type not in (*TRAVELLED, "turn_lane"):
        return Band(strip.type, strip.width_m)
    road = level.roads[name]
    own = strip.kinds or (road.kinds if strip.type in ("lane", "turn_lane") else None)
    asked, fitting = kinds_named(own) if own else ALL_KINDS, kinds_fitting(strip.width_m)
    for kind in (VEHICLE_KINDS[each] for each in members_of(asked & ~fitting) if own):
        where = f"roads.{name}" + f".section[{place}]" * bool(road.section)
        raise LevelError(
            f"{where}: the {strip.type} is {strip.width_m:g} m wide, and a {kind.name} needs "
            f"{kind.width_m + LANE_SLACK_M:g} m"
        )
    own_kmh = strip.speed_limit_kmh or (road.back_speed_limit_kmh if strip.direction < 0 else None)
    limit_mps = level.speed_limit_kmh(name, own_kmh) / 3.6
    pocket_m = TURN_POCKET_M * (strip.type == "turn_lane")
    return Band(strip.type, strip.width_m, strip.direction, asked & fitting, limit_mps, pocket_m)


def _check_limits(road: Road, name: str, bands: list[Band]) -> None:
    if road.back_speed_limit_kmh and all(band.direction != IN for band in bands):
        raise LevelError(f"roads.{name}.back_speed_limit_kmh: no lane runs back")
    for kind in road.speed_limits_kmh:
        if not any(band.kinds & kinds_named([kind]) for band in bands):
            raise LevelError(f"roads.{name}.speed_limits_kmh: no lane here admits a {kind}")


def with_pockets(
    bands: tuple[Band, ...], spec: Junction, place: str, road: str, hand: int
) -> tuple[Band, ...]:
    """Add the pockets and the slip lane of the traffic that comes in."""
    pockets, has_slip = spec.pockets.get(road), road in spec.slip_lanes
    if pockets is None and not has_slip:
        return bands
    pockets = pockets or Pockets()
    kerbside_m, inner_m = (pockets.right_m, pockets.left_m)[::hand]
    where = f"junctions.{place}." + ("slip_lanes" if has_slip else f"pockets.{road}")
    lanes = [at for at, band in enumerate(bands) if band.direction == IN and band.is_general]
    if not lanes:
        if kerbside_m or inner_m or has_slip:
            raise LevelError(f"{where}: the road is one-way, away from here")
        return bands
    if inner_m and any(band.type == "turn_lane" for band in bands):
        raise LevelError(f"{where}: the road's turn_lane is its pocket on that side already")
    first, last = bands[lanes[0]], bands[lanes[-1]]
    kerbside_lanes, inner_lanes = (pockets.right_lanes, pockets.left_lanes)[::hand]
    kerbside = [first._replace(pocket_m=kerbside_m)] * kerbside_lanes if kerbside_m else []
    if has_slip and kerbside_lanes > 1:
        raise LevelError(f"{where}: a slip lane is one lane, but {road} has a wider pocket there")
    if has_slip:
        slip = first._replace(width_m=SLIP_LANE_M, pocket_m=kerbside_m or SLIP_POCKET_M)
        kerbside = [slip._replace(is_slip=True), Band("island", SLIP_ISLAND_M, IN)]
    inner = [last._replace(pocket_m=inner_m)] * inner_lanes if inner_m else []
    start, end = lanes[0], lanes[-1] + 1
    return (*bands[:start], *kerbside, *bands[start:end], *inner, *bands[end:])
