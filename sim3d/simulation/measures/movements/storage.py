"""How long each movement's queue can grow before it is in the way of other traffic."""

from typing import NamedTuple

import numpy as np

from sim3d.jit import NONE, Table
from sim3d.network.tables.lanes import POCKET_TAPER_M
from sim3d.network.tables.rows import Side, Tables

NO_ROOM_M = 10.0  # nobody leaves a junction for a road with less, so no queue gets nearer to it


class Storage(NamedTuple):
    """By movement, in its longest lane."""

    lanes: Table  # from which it is made, without those reserved for buses or cyclists
    is_shared: Table  # one of those is another movement's too, a U-turn aside
    length_m: Table  # to the mouth of its pocket, or else to the junction or gate behind
    is_pocket: Table
    ends_at_gate: Table
    spills_beyond_m: Table


def storage_of(tables: Tables) -> Storage:
    count, lanes = len(tables.movements), tables.lanes
    made = np.unique(tables.turns[["movement", "from_lane"]])
    movements, own = made["movement"], lanes[made["from_lane"]]
    behind_m, has_junction = _behind(tables)
    from_mouth_m = np.where(
        own["opens_at"] > 0, -own["opens_at"] - POCKET_TAPER_M, behind_m[own["way"]]
    )
    general = np.bincount(movements, ~own["is_reserved"], count).astype(int)
    counts = ~own["is_reserved"] | (general[movements] == 0)
    length_m = np.zeros(count)
    np.maximum.at(length_m, movements[counts], (own["path"]["length"] + from_mouth_m)[counts])
    is_pocket = np.bincount(movements, counts & (own["opens_at"] == 0), count) == 0
    meets_junction = has_junction[tables.movements["from_way"]] & ~is_pocket
    is_back = tables.movements["side"][movements] == Side.BACK
    others = np.bincount(made["from_lane"], ~is_back, len(lanes))[made["from_lane"]] - ~is_back
    is_shared = np.bincount(movements, counts & (others > 0), count) > 0
    ends_at_gate = ~(is_pocket | meets_junction)
    return Storage(
        general, is_shared, length_m, is_pocket, ends_at_gate, length_m - NO_ROOM_M * meets_junction
    )


def _behind(tables: Tables) -> tuple[Table, Table]:
    """By way: how much road leads to it through plain nodes, and whether a junction begins that."""
    movements, turns = tables.movements, tables.turns
    plain = turns[(movements["is_plain"] & (movements["side"] != Side.BACK))[turns["movement"]]]
    # Where a driveway joins, the road that comes straight on is set last, and so counts.
    plain = plain[np.argsort(movements["side"][plain["movement"]] == Side.STRAIGHT, kind="stable")]
    earlier, step_m = np.full(len(tables.ways), NONE), np.zeros(len(tables.ways))
    ways, from_lanes = tables.lanes["way"][plain["to_lane"]], tables.lanes[plain["from_lane"]]
    earlier[ways] = from_lanes["way"]
    step_m[ways] = from_lanes["path"]["length"] + plain["path"]["length"]
    firsts, behind_m = np.arange(len(earlier)), np.zeros(len(earlier))
    for _ in range(len(np.unique(ways))):  # which also ends a ring of plain nodes
        goes_on = earlier[firsts] != NONE
        if not goes_on.any():
            break
        behind_m += step_m[firsts]
        firsts = np.where(goes_on, earlier[firsts], firsts)
    return behind_m, tables.ways["feeder_count"][firsts] > 0
