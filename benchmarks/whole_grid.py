"""A grid with all the features that SUMO can be given the like of."""

import tomllib
from typing import Any

from benchmarks.results import Grid
from sim3d.level import Level, grid_text
from sim3d.level.reading import level_from_document

POPULATION = {
    "mix": {"car": 58, "suv": 24, "truck": 8, "bicycle": 10},
    "routing": "trips",
    "errands": 0.5,
    "pairs": 0.1,
    "slow": 0.05,
}
BUS_EVERY, STOP_EVERY = 5, 3  # streets, and blocks


def whole_grid(grid: Grid) -> Level:
    """Every other street has cycle lanes from west to east, or parking from south to north."""
    document = tomllib.loads(grid_text(grid.blocks, lanes=grid.lanes))
    counts = {"vehicles": grid.vehicles, "pedestrians": grid.pedestrians}
    document |= {"population": counts | POPULATION, "bus_stops": {}, "bus_lines": {}}
    for street in range(grid.blocks + 1):
        for block in range(grid.blocks + 2) if street % 2 else ():
            document["roads"][f"ew{street}_{block}"]["bike_lanes"] = "both"
        for block in range(1, grid.blocks + 1) if street % 2 else ():
            document["roads"][f"ns{street}_{block}"] |= {
                "parking": "both",
                "deliveries_per_hour": 2,
            }
        for block in range(street % 2, grid.blocks + 1, 2):
            document["junctions"][f"j{block}_{street}"]["actuated"] = True
        if street % BUS_EVERY == 0 and grid.blocks > STOP_EVERY:
            _add_buses(document, street, grid.blocks)
    return level_from_document(document, "grid")


def _add_buses(document: dict[str, Any], street: int, blocks: int) -> None:
    roads = [f"ew{street}_{block}" for block in range(1, blocks + 1, STOP_EVERY)]
    for end, served, gates in (("to", roads, "west east"), ("from", roads[::-1], "east west")):
        stops = {
            f"{road}_{end}": {"road": road, "towards": document["roads"][road][end]}
            for road in served
        }
        start, goal = (f"{side}{street}" for side in gates.split())
        document["bus_stops"] |= stops
        line = {"stops": list(stops), "from": start, "to": goal, "headway_s": 180}
        document["bus_lines"][f"{start}_{goal}"] = line
