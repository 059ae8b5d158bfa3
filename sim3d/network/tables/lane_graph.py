"""Where a driver can get to, lane by lane. A short lane leaves no room to change out of it."""

import numpy as np

from sim3d.jit import Table
from sim3d.network.reachability import Links
from sim3d.network.roads.legs import LANE_WIDTH_M
from sim3d.network.tables.rows import KINDS, Tables
from sim3d.network.tables.runs import rows_of_runs

CHANGE_M = 25.0  # the road that a change of lane takes a truck
CLEARING_M = 10.0  # before which its tail is still in the junction
MOST_SHORTENING = 0.2  # on a bend, the lane beside may be shorter by this share of a change


def most_changes(paths: Table) -> Table:
    """How many changes of lane a truck has room for, from the start of each of some lanes."""
    shortening = np.minimum(LANE_WIDTH_M * paths["curvature"], MOST_SHORTENING)
    return (np.maximum(paths["length"] - CLEARING_M, 0) / (CHANGE_M * (1 + shortening))).astype(int)


def lane_links(tables: Tables) -> Links[int]:
    """From the start of each lane to the start of each that a truck can reach next."""
    lanes, turns = tables.lanes, tables.turns
    turns = turns[tables.movements["kinds"][turns["movement"]] == KINDS]
    ways = tables.ways[lanes["way"][turns["from_lane"]]]
    turn, start = rows_of_runs(ways["first_lane"], ways["lane_count"])
    has_room = abs(start - turns["from_lane"][turn]) <= lanes["most_changes"][start]
    return Links(np.c_[start, turns["to_lane"][turn]][has_room].tolist())
