"""Where a driver can get to, lane by lane. A short lane leaves no room to change out of it."""

import numpy as np

from sim3d.jit import Table
from sim3d.network.reachability import Links
from sim3d.network.tables.access import lane_links, routed_kinds
from sim3d.network.tables.rows import Tables
from sim3d.network.vehicle_kinds import BUS

CHANGE_M = 25.0  # the road that a change of lane takes a truck
CLEARING_M = 10.0  # before which its tail is still in the junction
BUS_CHANGE_M, BUS_CLEARING_M = 35.0, 14.0
MOST_SHORTENING = 0.2  # on a bend, the lane beside may be shorter by this share of a change


def most_changes(lanes: Table, each_m: float = CHANGE_M, clearing_m: float = CLEARING_M) -> Table:
    """How many changes of lane there is room for, from the start of each lane."""
    shortening = np.minimum(lanes["width"] * lanes["path"]["curvature"], MOST_SHORTENING)
    room_m = np.maximum(lanes["changes_until"] - clearing_m, 0)
    return (room_m / (each_m * (1 + shortening))).astype(int)


def route_links(tables: Tables, kind: int, turn_kinds: Table) -> Table:
    """The `lane_links` that a fixed route may count on. A bus needs more room than a truck."""
    links = lane_links(tables, kind, turn_kinds, needs_room=True)
    if kind != BUS:
        return links
    changes = abs(tables.turns["from_lane"][links[:, 1]] - links[:, 0])
    return links[changes <= most_changes(tables.lanes, BUS_CHANGE_M, BUS_CLEARING_M)[links[:, 0]]]


def onward_lanes(tables: Tables, kind: int) -> Links[int]:
    """From the start of each lane to the start of each that a kind can reach next."""
    pairs = lane_links(tables, kind, routed_kinds(tables) & tables.turn_access, needs_room=True)
    return Links(np.c_[pairs[:, 0], tables.turns["to_lane"][pairs[:, 1]]].tolist())
