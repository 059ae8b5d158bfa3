"""Checks a world that came from a file, since kernels do not check their indices."""

import numpy as np

from sim3d.engine.core.make_world import MAX_OBSTACLE_M
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.jit.records import column_of
from sim3d.network.vehicle_kinds import LONGEST_M, PERSON_LENGTH_M, PERSON_WIDTH_M, WIDEST_M

_LARGEST_M = {
    "vehicles": (LONGEST_M, WIDEST_M),
    "people": (PERSON_LENGTH_M, PERSON_WIDTH_M),
    "obstacles": (MAX_OBSTACLE_M, MAX_OBSTACLE_M),
}


def check_world(world: World) -> None:
    """Raise a ValueError if an index points outside its table, or a body is too big to index."""
    for name, path, meaning in World.declared_columns():
        table, place = getattr(world, name), ".".join([name, *path])
        values = column_of(table, path)
        rows = sum(map(world.rows_in, meaning.tables)) + meaning.beyond
        if meaning.counted_by:
            count = column_of(table, (*path[:-1], meaning.counted_by))
            _require(place, np.r_[values, count, values + count], NONE, rows)
        elif meaning.is_bounded:
            _require(place, values, NONE, max(rows - 1, meaning.start))
    slots = world.rows_in("vehicle_slots")
    _require("run.capacity", world.run["capacity"], slots, slots)
    for name, (length_m, width_m) in _LARGEST_M.items():
        box = getattr(world, name)["box"]
        _require(name, np.c_[box["half_length"] / length_m, box["half_width"] / width_m], 0, 0.5)
        _require(name, np.hypot(box["dx"], box["dy"]), 0, 1.01)


def _require(place: str, values: Table, least: float, most: float) -> None:
    if not np.all((least <= values) & (values <= most)):
        raise ValueError(f"it is damaged: {place} is out of range")
