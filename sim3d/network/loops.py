"""Finds the loops: sets of lanes whose turns lead only to each other.

A driver leaves one only by changing lane, which nobody can in a standing queue. Any other ring of
full lanes has someone at its front who can divert.
"""

import numpy as np

from sim3d.compiling import NONE, Table, new_table, record_type
from sim3d.network.reaching import reached
from sim3d.network.tables import Control, Tables

# `loop` is the loop's lowest lane, and `next` leads from that through the others.
LOOP_LINK = record_type(loop=int, next=int)


def find_loops(tables: Tables) -> Table:
    """A row for each lane."""
    links = new_table(len(tables.lanes), LOOP_LINK, loop=NONE, next=NONE)
    starts, ends = _turns_open_to_all(tables)
    at_gates = np.flatnonzero(tables.lanes["control"] == Control.GATE).tolist()
    if len(reached(at_gates, zip(ends.tolist(), starts.tolist(), strict=True))) == len(links):
        return links
    # Slow to import, and few levels get this far.
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(starts)), (starts, ends)), (len(links), len(links)))
    groups = csgraph.connected_components(graph, connection="strong")[1]
    with_way_out = groups[starts][groups[starts] != groups[ends]]
    for group in np.setdiff1d(groups[starts], with_way_out):
        lanes = np.flatnonzero(groups == group)
        links["loop"][lanes], links["next"][lanes[:-1]] = lanes[0], lanes[1:]
    return links


def _turns_open_to_all(tables: Tables) -> tuple[Table, Table]:
    """The lanes at both ends of each turn that suits the longest vehicle its lane may hold."""
    starts, kinds = tables.turns["from_lane"], tables.movements["kinds"][tables.turns["movement"]]
    most = np.zeros(len(tables.lanes), int)
    np.maximum.at(most, starts, kinds)
    suits = kinds == most[starts]
    return starts[suits], tables.turns["to_lane"][suits]
