"""Works out how far it is on foot from each kerb to each gate."""

import heapq
import math

import numpy as np

from sim3d.jit.compiling import NONE, Table
from sim3d.network.tables.rows import Tables

Step = tuple[float, float, int]  # metres along a sidewalk and over a crosswalk, to a far kerb


def walk_costs(tables: Tables, penalty_m: float) -> Table:
    """Gate by gate, the distance for someone who crosses at each kerb. Crossings cost extra."""
    kerbs, sidewalks = tables.kerbs, tables.sidewalks
    alongs, far_kerbs = kerbs["along"].tolist(), kerbs["far_kerb"].tolist()
    crossings_m = (tables.crosswalks["length"][kerbs["crosswalk"]] + penalty_m).tolist()
    runs = sidewalks[["first_kerb", "kerb_count"]].tolist()
    lengths_m = sidewalks["path"]["length"].tolist()
    loops_m = np.where(sidewalks["is_loop"], lengths_m, math.inf).tolist()

    def steps_from(sidewalk: int, along: float) -> list[Step]:
        first, count = runs[sidewalk]
        walks_m = {kerb: abs(alongs[kerb] - along) for kerb in range(first, first + count)}
        return [
            (min(walk_m, loops_m[sidewalk] - walk_m), crossings_m[kerb], far_kerbs[kerb])
            for kerb, walk_m in walks_m.items()
        ]

    steps = [steps_from(*place) for place in kerbs[["sidewalk", "along"]].tolist()]
    costs = np.empty((len(tables.gates), len(kerbs)))
    for gate, ends in enumerate(tables.gates["sidewalks"].tolist()):
        places = [(each, end * lengths_m[each]) for end, each in enumerate(ends) if each != NONE]
        costs[gate] = _spread([step for place in places for step in steps_from(*place)], steps)
    return costs.ravel()


def _spread(first_steps: list[Step], steps: list[list[Step]]) -> list[float]:
    """Dijkstra's method. Importing scipy's would add a fifth of a second to every start."""
    costs = [math.inf] * len(steps)
    frontier = [(0.0, NONE)]
    while frontier:
        cost, kerb = heapq.heappop(frontier)
        if kerb == NONE or cost == costs[kerb]:
            for walk_m, crossing_m, far in first_steps if kerb == NONE else steps[kerb]:
                if (far_cost := cost + walk_m + crossing_m) < costs[far]:
                    costs[far] = far_cost
                    heapq.heappush(frontier, (far_cost, far))
    return costs
