"""Packs all that a level's streets imply, before anyone is on them."""

from typing import NamedTuple

import numpy as np

from sim3d.level import Level
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.kerbside.driveways import Driveway
from sim3d.network.kerbside.parking import Bay
from sim3d.network.roads.legs import Leg, ShapeCache
from sim3d.network.tables import demand, rows
from sim3d.network.tables.access import with_access
from sim3d.network.tables.conditions import pack_conditions
from sim3d.network.tables.conflicts import pack_conflicts, set_giving_way
from sim3d.network.tables.crosswalks import pack_crossings, pack_crosswalks
from sim3d.network.tables.kerbside import place_on_sidewalks
from sim3d.network.tables.paths import Paths
from sim3d.network.tables.roads import RoadPacker
from sim3d.network.tables.rows import Tables
from sim3d.network.tables.runs import set_runs
from sim3d.network.tables.signals import SignalPacker, by_controller
from sim3d.network.tables.walkways import pack_walkways
from sim3d.network.walkways.footpaths import Footways
from sim3d.network.walkways.sidewalks import KerbLine

OVER_LIMIT = 1.1  # the most at which a driver enters a road
_PACKED_LATER = {
    "streams": rows.STREAM,
    "goals": rows.GOAL,
    "departures": rows.DEPARTURE,
    "vehicle_types": rows.VEHICLE_TYPE,
    "rides": rows.RIDE,
    "route_steps": rows.ROUTE_STEP,
    "step_lanes": rows.STEP_LANE,
    "walk_costs": np.dtype(float),
    "doors": rows.DOOR,
    "stops": rows.STOP,
    "berths": rows.BERTH,
    "kerb_uses": rows.KERB_USE,
    "closed_roads": np.dtype(bool),
    "lane_access": np.dtype(int),
    "turn_access": np.dtype(int),
    "lines": rows.LINE,
    "stop_calls": rows.CALL,
    "bus_costs": np.dtype(float),
}


class Streets(NamedTuple):
    tables: Tables
    roads: RoadPacker
    signals: SignalPacker
    sidewalks: dict[Leg, int]  # on the left of each leg


def pack_streets(
    level: Level,
    legs: list[Leg],
    junctions: list[BuiltJunction],
    conflicts: Conflicts,
    lines: list[KerbLine],
    footways: Footways,
    bays: list[list[Bay]],
    driveways: list[Driveway],
    cache: ShapeCache | None,
) -> Streets:
    paths = Paths(cache)
    roads = RoadPacker(level, legs, junctions, paths)
    signals = SignalPacker(level.settings.tick_s, conflicts)
    for group in by_controller(junctions):
        signals.add(group)
    lanes, turns = roads.pack_lanes(), roads.pack_turns(signals.of_turn)
    roads.restrict(lanes, turns)
    movements, crossings = roads.pack_movements(turns), pack_crossings(junctions, roads.turn_index)
    set_runs(turns, "crossing", crossings["turn"])
    by_turn = np.argsort(crossings["turn"], kind="stable")
    crosswalks = [walk for junction in junctions for walk in junction.crosswalks]
    shared = [leg for leg in legs[::2] if level.roads[leg.road].shared and not leg.is_internal]
    walks = pack_walkways(lines, footways, crosswalks, shared, bays, list(level.gates), paths)
    meetings, margins = pack_conflicts(junctions, conflicts, roads.turn_index, turns, level.drivers)
    packed = Tables(
        samples=paths.table(),
        ways=roads.pack_ways(lanes, movements),
        movements=movements,
        feeders=np.argsort(movements["to_way"], kind="stable").astype(np.int64),
        lanes=lanes,
        turns=turns,
        crossings=crossings.take(np.concatenate([by_turn, np.arange(len(crossings))])),
        conflicts=meetings,
        margins=margins,
        **walks._asdict(),
        crosswalks=pack_crosswalks(junctions, crossings, signals.of_crosswalk, level.drivers),
        controllers=signals.controllers.table(),
        phases=signals.phases.table(),
        phase_steps=signals.steps.table(),
        signals=signals.signals.table(),
        gates=demand.pack_gates(level, roads.way_index, walks.sidewalks, driveways),
        roads=pack_conditions(level, legs),
        **{name: np.zeros(0, row_type) for name, row_type in _PACKED_LATER.items()},
    )
    pairs = [(roads.turn_index[one], roads.turn_index[other]) for one, other in signals.giving_way]
    set_giving_way(packed.conflicts, turns, pairs)
    _sum_up_turns(packed)
    is_closed = np.array([level.roads[leg.road].closed for leg in legs[::2]])
    sidewalks = {leg: index for index, line in enumerate(lines) for leg in line.legs}
    place_on_sidewalks(packed, list(level.gates), driveways, sidewalks)
    return Streets(with_access(packed, is_closed), roads, signals, sidewalks)


def _sum_up_turns(tables: Tables) -> None:
    """Fill in how fast each turn can be taken, and which lanes a queue may reach back from."""
    turns = tables.turns
    tables.lanes["is_entered_freely"][turns["to_lane"]] = True
    tables.lanes["is_entered_freely"][turns["to_lane"][turns["keeps_clear"]]] = False
    tables.lanes["has_spare_turns"][turns["from_lane"][turns["is_spare"]]] = True
    tables.lanes["road"] = tables.ways["road"][tables.lanes["way"]]
    is_risky = tables.roads["breakdown_rate"] + tables.roads["accident_rate"] != 0
    tables.lanes["has_risks"] = is_risky[tables.lanes["road"]]
    turns["is_plain"] = tables.movements["is_plain"][turns["movement"]]
    if len(turns):
        firsts, counts = turns["path"]["first_sample"], turns["path"]["sample_count"]
        speeds = tables.samples["speed"][: firsts[-1] + counts[-1]]
        turns["speed"] = np.minimum.reduceat(speeds, firsts)
        turns["first_speed"] = speeds[firsts]
        lanes = tables.lanes
        on_entry = tables.samples["speed"][lanes["path"]["first_sample"]]
        on_entry = np.minimum(on_entry, OVER_LIMIT * lanes["speed_limit"])
        turns["speed_beyond"] = on_entry[turns["to_lane"]]
