"""Copies of what a search for routes reads of the lanes and turns, in rows that are short."""

import numpy as np

from sim3d.jit import Table, in_whole_lines, new_table, record_type
from sim3d.network.tables.rows import KINDS, TIGHT_M, Tables
from sim3d.network.tables.runs import set_runs

_SEARCH_LANE = record_type(
    tightness=float,  # by how much its shortness makes a lane change dearer
    way=np.int32,
    loop=np.int32,
    most_changes=np.int32,
    first_inlet=np.int32,
    inlet_count=np.int16,
    open_below=(np.int8, (KINDS,)),  # how many lanes each kind can change over, either way
    open_above=(np.int8, (KINDS,)),
    # In the latest search.
    place=np.int32,  # in the heap
    time=float,  # along it
    onward=float,  # from its start, by the best of its own turns
)
SEARCH_LANE = in_whole_lines(_SEARCH_LANE)
INLET = record_type(from_lane=np.int32, turn=np.int32, free_time=float)  # a turn into a lane


def search_tables(tables: Tables, loop_links: Table) -> dict[str, Table]:
    lanes, own = tables.lanes, np.arange(len(tables.lanes))[:, None]
    search_lanes = new_table(
        len(lanes),
        SEARCH_LANE,
        tightness=(TIGHT_M / lanes["path"]["length"]) ** 2,
        way=lanes["way"],
        loop=loop_links["loop"],
        most_changes=lanes["most_changes"],
        open_below=own - lanes["open_from"],
        open_above=lanes["open_to"] - own,
    )
    to_lanes, movements = tables.turns["to_lane"], tables.turns["movement"]
    turns = np.flatnonzero(~tables.movements["is_for_cars"][movements])
    turns = turns[np.argsort(to_lanes[turns], kind="stable")]
    set_runs(search_lanes, "inlet", to_lanes[turns])
    inlets = new_table(
        len(turns),
        INLET,
        from_lane=tables.turns["from_lane"][turns],
        turn=turns,
        free_time=tables.movements["free_time"][movements[turns]],
    )
    return {"search_lanes": search_lanes, "inlets": inlets}
