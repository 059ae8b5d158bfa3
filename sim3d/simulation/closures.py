"""Closes roads to motor traffic in a running city, and opens them again."""

import numpy as np

from sim3d.engine.core.make_world import CHANGED_BY_CLOSURES
from sim3d.engine.core.world import World
from sim3d.errors import LevelError
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.network import Network, with_closures
from sim3d.simulation.agents import vehicle_slots


def set_closures(world: World, level: Level, network: Network, is_closed: Table) -> None:
    """Raises a `LevelError`, and changes nothing, if arrivals or a bus line would be cut off."""
    changed = with_closures(level, network.tables, is_closed)
    _check_streams_go_on(level, world.streams[: len(changed.streams)], changed.streams)
    for name in CHANGED_BY_CLOSURES:
        getattr(world, name)[:] = getattr(changed, name)
    world.route_classes["is_stale"] = world.route_classes["is_used"]
    world.destinations["planned_at"] = -(10**9)
    vehicles = vehicle_slots(world)
    access = np.append(world.turn_access, -1)[vehicles["turn"]]
    is_barred = access >> vehicles["kind"] & 1 == 0
    is_free = (vehicles["id"] != NONE) & (vehicles["stop"] == NONE)
    vehicles["task"]["must_reroute"] |= is_free & (is_barred | (vehicles["goal"] != NONE))


def _check_streams_go_on(level: Level, now: Table, then: Table) -> None:
    has_lost_kind = ((now["mix"] > 0) & (then["mix"] == 0)).any(axis=1)
    for stream in now[has_lost_kind | (now["gate"] != then["gate"])]:
        gate = list(level.gates)[stream["gate"]]
        raise LevelError(f"some of the traffic from {gate} could no longer get where it is going")
