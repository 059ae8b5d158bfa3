"""Packs all that a level's streets imply, before anyone is on them."""

from typing import NamedTuple

import numpy as np

from sim3d.level import Level
from sim3d.network import tables
from sim3d.network.conflicts import Conflict
from sim3d.network.junctions import BuiltJunction
from sim3d.network.packing import demand, walks
from sim3d.network.packing.paths import Paths
from sim3d.network.packing.roads import RoadPacker
from sim3d.network.packing.signals import SignalPacker
from sim3d.network.roads import Leg, Memo
from sim3d.network.sidewalks import KerbLine, kerb_lines
from sim3d.network.tables import Tables
from sim3d.network.turns import Turn


class Streets(NamedTuple):
    tables: Tables
    roads: RoadPacker
    signals: SignalPacker
    kerb_lines: list[KerbLine]


def pack_streets(
    level: Level,
    legs: list[Leg],
    junctions: list[BuiltJunction],
    conflicts: dict[Turn, list[Conflict]],
    memo: Memo,
) -> Streets:
    lines, paths = kerb_lines(legs, junctions), Paths(memo)
    roads, signals = RoadPacker(legs, junctions, paths), SignalPacker(level.settings.tick_s)
    for junction in junctions:
        if junction.spec.control == "signal":
            signals.add(junction, conflicts)
    crosswalks, crossings = walks.pack_crosswalks(junctions, roads.turn_index, signals.index)
    crossed = crossings["turn"][: len(crossings) // 2]
    lanes, turns = roads.pack_lanes(), roads.pack_turns(conflicts, signals.index, crossed)
    every_walk = [walk for junction in junctions for walk in junction.crosswalks]
    width_m = level.settings.sidewalk_width_m
    sidewalks, kerbs = walks.pack_sidewalks(lines, every_walk, list(level.gates), width_m, paths)
    packed = Tables(
        paths.table(),
        *roads.pack_ways(),
        lanes,
        *turns,
        crossings=crossings,
        sidewalks=sidewalks,
        kerbs=kerbs,
        crosswalks=crosswalks,
        controllers=signals.controllers.table(),
        phases=signals.phases.table(),
        signals=signals.signals.table(),
        gates=demand.pack_gates(level, roads.way_index, sidewalks),
        streams=np.zeros(0, tables.STREAM),
        goals=np.zeros(0, tables.GOAL),
        walk_costs=np.zeros(0),
        roads=np.zeros(0, tables.ROAD),
        doors=np.zeros(0, tables.DOOR),
        stops=np.zeros(0, tables.STOP),
        lines=np.zeros(0, tables.LINE),
        stop_calls=np.zeros(0, tables.CALL),
        bus_costs=np.zeros(0),
    )
    return Streets(packed, roads, signals, lines)
