"""Finds the loops: rings of lanes, each of which leads only to the next.

Nobody in one can divert. The only way out is to change lane, which nobody can in a standing queue.
"""

from collections.abc import Iterator

import numpy as np

from sim3d.jit import Table, index_into, new_table, record_type
from sim3d.network.tables.access import routed_kinds
from sim3d.network.tables.rows import Control, Tables
from sim3d.network.vehicle_kinds import MOTOR

LOOP_LINK = record_type(
    loop=index_into("lanes"),  # its first lane
    next=index_into("lanes"),  # leads from the first through the others
    length=float,  # once round
    longest=float,  # of its lanes that have another beside them
)


def find_loops(tables: Tables) -> Table:
    """A row for each lane. A level with no way out has no loops, as nobody needs to leave."""
    links = new_table(len(tables.lanes), LOOP_LINK)
    if not (tables.lanes["control"] == Control.GATE).any():
        return links
    onward, ways, lengths = (
        _only_ways_on(tables),
        tables.lanes["way"],
        tables.lanes["path"]["length"],
    )
    for ring in _rings(dict(onward)):
        # A queue in a lane beside the ring that only leads into it would shut the others in.
        beside = np.flatnonzero(np.isin(ways, ways[ring])).tolist()
        lanes = [lane for lane in beside if onward.get(lane) in ring]
        links["loop"][lanes], links["next"][lanes[:-1]] = lanes[0], lanes[1:]
        links["length"][lanes] = lengths[ring].sum()
        links["longest"][lanes] = (
            lengths[ring] * (tables.ways["lane_count"][ways[ring]] > 1)
        ).max()
    return links


def _rings(onward: dict[int, int]) -> Iterator[list[int]]:
    while onward:
        chain = [next(iter(onward))]
        while chain[-1] in onward:
            chain.append(onward.pop(chain[-1]))
        if ring := chain[chain.index(chain[-1]) : -1]:
            yield ring


def _only_ways_on(tables: Tables) -> dict[int, int]:
    """The next lane, for each that leaves a driver no choice but a tight U-turn."""
    turns, is_usual = tables.turns, ~tables.turns["is_spare"]
    kinds = np.where(routed_kinds(tables) & MOTOR, 2, turns["kinds"] & MOTOR != 0) * is_usual
    most = np.zeros(len(tables.lanes), int)
    np.maximum.at(most, turns["from_lane"], kinds)
    turns = turns[["from_lane", "to_lane"]][kinds == most[turns["from_lane"]]]
    return dict(turns[np.bincount(turns["from_lane"])[turns["from_lane"]] == 1].tolist())
