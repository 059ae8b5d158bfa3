"""Works out how far it is on foot from each kerb to each gate."""

import numpy as np

from sim3d.jit import NONE, Table
from sim3d.network.shortest_paths import least_costs
from sim3d.network.tables.rows import STEPS_PACE, Tables
from sim3d.network.tables.runs import rows_of_runs


def walk_costs(tables: Tables) -> Table:
    """Gate by gate, the distance for someone who crosses at each kerb. Roads and steps cost extra.

    The search runs outward from the gates. Each kerb has two nodes: one for reaching it over its
    crosswalk, and after all of those, one for reaching it along its sidewalk.
    """
    kerbs, count = tables.kerbs, len(tables.kerbs)
    start, end, walks_m = _walks_from(tables, kerbs["sidewalk"], kerbs["along"])
    own = np.flatnonzero(kerbs["island"] == 0)
    edges = (
        (start, count + end, walks_m),
        (count + own, kerbs["far_kerb"][own], kerbs["cost"][own]),
    )
    searches = []
    for sidewalks in tables.gates["sidewalks"]:  # those that start and end at the gate
        ends = np.flatnonzero(sidewalks != NONE)
        along = ends * tables.sidewalks["path"]["length"][sidewalks[ends]]
        _, end, walks_m = _walks_from(tables, sidewalks[ends], along)
        # Round a dead end, both lead to the same kerbs: the shorter walk is put in last.
        searches.append(dict(sorted(zip(count + end, walks_m, strict=True), reverse=True)))
    return least_costs(2 * count, edges, searches)[:, :count].ravel()


def _walks_from(tables: Tables, sidewalks: Table, along: Table) -> tuple[Table, Table, Table]:
    """From each place to each kerb of its sidewalk: the place, the kerb and the metres."""
    own = tables.sidewalks[sidewalks]
    places, kerbs = rows_of_runs(own["first_kerb"], own["kerb_count"])
    direct_m = np.abs(tables.kerbs["along"][kerbs] - along[places])
    loops_m = np.where(own["is_loop"], own["path"]["length"], np.inf)[places]
    return places, kerbs, np.minimum(direct_m, loops_m - direct_m) / pace_shares(own)[places]


def pace_shares(sidewalks: Table) -> Table:
    return np.where(sidewalks["is_steps"], STEPS_PACE, 1.0)
