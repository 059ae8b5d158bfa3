"""Writes the level for a square grid of blocks."""

import math
from itertools import pairwise, product

from sim3d.errors import LevelError, suggestion
from sim3d.level.fields import MAX_POPULATION
from sim3d.level.schema import VERSION

MAX_BLOCKS = 100
GATE_ROAD_M = 60
LANE_M = 3.5  # each lane makes a junction this much wider
VEHICLES_PER_JUNCTION = 5
PEDESTRIANS_PER_JUNCTION = 10
CONTROLS = {"signal": "signal", "all-way-stop": "stop", "priority": "yield", "uncontrolled": "none"}


def grid_text(
    blocks: int, block_length_m: float = 100, control: str = "signal", lanes: int = 1
) -> str:
    """TOML for `blocks` x `blocks` blocks. Every street runs on past the edge to a gate."""
    if not 1 <= blocks <= MAX_BLOCKS:
        raise LevelError(f"a grid has 1 to {MAX_BLOCKS} blocks a side, not {blocks}")
    if control not in CONTROLS:
        raise LevelError(f"unknown control {control!r}; {suggestion(control, CONTROLS)}")
    if VEHICLES_PER_JUNCTION * lanes * (blocks + 1) ** 2 > MAX_POPULATION:
        most = math.isqrt(MAX_POPULATION // (VEHICLES_PER_JUNCTION * lanes)) - 1
        raise LevelError(
            f"with {lanes} lanes, a grid has at most {most} blocks a side, not {blocks}"
        )
    rows = range(blocks + 1)
    along = [(row - blocks / 2) * block_length_m for row in rows]
    edge = along[-1] + GATE_ROAD_M + LANE_M * (lanes - 1)

    junctions, gates, roads = [], [], []
    for column, row in product(rows, rows):
        signs = f', signs_on = ["ns{column}_{row}", "ns{column}_{row + 1}"]'
        keys = f'{_at(along[column], along[row])}, control = "{CONTROLS[control]}"'
        junctions.append(f"j{column}_{row} = {{ {keys}{signs * (control == 'priority')} }}")
    for street in rows:
        here = along[street]
        ends = {"west": (-edge, here), "east": (edge, here)}
        ends |= {"south": (here, -edge), "north": (here, edge)}
        gates += [f"{side}{street} = {{ {_at(*point)} }}" for side, point in ends.items()]
        eastward = [f"west{street}", *(f"j{column}_{street}" for column in rows), f"east{street}"]
        northward = [f"south{street}", *(f"j{street}_{row}" for row in rows), f"north{street}"]
        for axis, places in (("ew", eastward), ("ns", northward)):
            for piece, (start, end) in enumerate(pairwise(places)):
                keys = f'from = "{start}", to = "{end}"' + f", lanes = {lanes}" * (lanes != 1)
                roads.append(f"{axis}{street}_{piece} = {{ {keys} }}")

    population = [
        f"vehicles = {VEHICLES_PER_JUNCTION * lanes * len(junctions)}",
        f"pedestrians = {PEDESTRIANS_PER_JUNCTION * len(junctions)}",
    ]
    tables = {"population": population, "junctions": junctions, "gates": gates, "roads": roads}
    body = "".join(f"\n[{name}]\n" + "\n".join(lines) + "\n" for name, lines in tables.items())
    return f'version = {VERSION}\nname = "{blocks} x {blocks} grid"\n{body}'


def _at(x: float, y: float) -> str:
    return f"at = [{x:.9g}, {y:.9g}]"
