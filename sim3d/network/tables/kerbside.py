"""Packs the parking bays, how often drivers park and deliver, and where driveways are crossed."""

import math

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.network.kerbside.driveways import Driveway
from sim3d.network.kerbside.parking import Bay
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import BERTH, KERB_USE, Rows, Tables
from sim3d.network.tables.walkways import locate_on
from sim3d.network.vehicle_kinds import TRUCK

DOOR_WITHIN_M = 40.0  # along the sidewalk, for a driver to walk to


def with_kerbside(
    level: Level, tables: Tables, bays: list[list[Bay]], ways: dict[Leg, int], walks: dict[Leg, int]
) -> Tables:
    """`walks` has the sidewalk on the left of each leg."""
    berths, uses = Rows(BERTH), Rows(KERB_USE)
    for row in bays:
        first_lane = int(tables.ways["first_lane"][ways[row[0].leg]])
        stay_s = _condition(level, row[0].leg, "parking_s")
        uses.add(
            lane=first_lane + row[0].lane,
            first_berth=len(berths),
            berth_count=len(row),
            rate=len(row) * level.population.parked / stay_s,
            stay=stay_s,
            along=math.nan,
        )
        for bay in row:
            sidewalk = walks.get(bay.leg.far if bay.aside_m < 0 else bay.leg, NONE)
            berths.add(**_berth(tables, bay, first_lane, sidewalk), use=len(uses) - 1)
    _add_deliveries(level, tables, ways, uses)
    return tables._replace(berths=berths.table(), kerb_uses=uses.table())


def place_on_sidewalks(
    tables: Tables, names: list[str], driveways: list[Driveway], walks: dict[Leg, int]
) -> None:
    """Fill in where each driveway crosses a sidewalk. `names` are those of all the gates."""
    rows = dict(zip(names, tables.gates, strict=True))
    for driveway in (each for each in driveways if each.leg.far in walks):
        gate, sidewalk = rows[driveway.name], walks[driveway.leg.far]
        gate["sidewalk"] = sidewalk
        gate["sidewalk_along"] = locate_on(tables, sidewalk, driveway.kerb.at)


def _condition(level: Level, leg: Leg, key: str) -> float:
    own = getattr(level.roads[leg.road], key)
    return float(getattr(level.settings, key) if own is None else own)


def _berth(tables: Tables, bay: Bay, first_lane: int, sidewalk: int) -> dict[str, float]:
    along = math.nan if sidewalk == NONE else locate_on(tables, sidewalk, bay.middle.at)
    return {
        "lane": first_lane + bay.lane,
        **crossing_of(bay.leg, bay.lane, bay.crossed_lane, bay.along_m, first_lane),
        "along": bay.along_m,
        "aside": bay.aside_m,
        "run": bay.run_m,
        "x": bay.middle.at[0],
        "y": bay.middle.at[1],
        "sidewalk": sidewalk,
        "sidewalk_along": along,
        "door": _nearest_door(tables, sidewalk, along),
    }


def crossing_of(
    leg: Leg, lane: int, crossed: int | None, along_m: float, first_lane: int
) -> dict[str, float]:
    """The columns of a berth for the lane that lies between it and its own."""
    if crossed is None:
        return {"crossed_lane": NONE, "crossed_by": 0.0}
    own, other = (leg.between_lines(leg.outbound_m(each)) for each in (lane, crossed))
    at = shapely.Point(polyline.pose_at(own, along_m).at)
    return {
        "crossed_lane": first_lane + crossed,
        "crossed_by": shapely.LineString(other).project(at) - along_m,
    }


def _nearest_door(tables: Tables, sidewalk: int, along: float) -> int:
    if sidewalk == NONE:
        return NONE
    first, count = tables.sidewalks[["first_door", "door_count"]][sidewalk].tolist()
    apart_m = abs(tables.doors["along"][first : first + count] - along)
    return first + int(apart_m.argmin()) if apart_m.min(initial=np.inf) < DOOR_WITHIN_M else NONE


def _add_deliveries(level: Level, tables: Tables, ways: dict[Leg, int], uses: Rows) -> None:
    for leg, way in ways.items():
        if not (per_hour := _condition(level, leg, "deliveries_per_hour")):
            continue
        _check_vans_come(level, leg)
        own, other = (_van_lanes(tables, each) for each in (way, ways[leg.far]))
        if len(own):
            uses.add(
                lane=own[0],
                first_berth=0,
                berth_count=0,
                rate=per_hour / 3600 / (2 if len(other) else 1),
                stay=_condition(level, leg, "delivery_s"),
                along=math.nan,
            )


def _van_lanes(tables: Tables, way: int) -> Table:
    first, count = tables.ways[["first_lane", "lane_count"]][way].tolist()
    lanes = tables.lanes[first : first + count]
    return first + np.flatnonzero((lanes["kinds"] >> TRUCK & 1 == 1) & (lanes["opens_at"] == 0))


def _check_vans_come(level: Level, leg: Leg) -> None:
    mixes = [stream.mix or level.population.mix for stream in level.arrivals]
    has_trucks = any(mix.truck for mix in [*mixes, level.population.mix])
    if not has_trucks and "truck" not in level.timetabled_kinds():
        is_own = level.roads[leg.road].deliveries_per_hour is not None
        place = f"roads.{leg.road}" if is_own else "settings"
        raise LevelError(f"{place}.deliveries_per_hour: no mix has a truck to make them")
