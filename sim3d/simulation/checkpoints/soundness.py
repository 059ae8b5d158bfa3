"""Checks what came from a file, since kernels do not check their indices."""

import numpy as np

from sim3d.engine.core.make_world import MAX_OBSTACLE_M, MAX_OBSTACLES
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.jit.records import column_of
from sim3d.level.fields import MAX_COORDINATE_M
from sim3d.network.vehicle_kinds import LONGEST_M, PERSON_LENGTH_M, PERSON_WIDTH_M, WIDEST_M
from sim3d.simulation.live_edit import RunState

_LARGEST_M = {
    "vehicles": (LONGEST_M, WIDEST_M),
    "people": (PERSON_LENGTH_M, PERSON_WIDTH_M),
    "obstacles": (MAX_OBSTACLE_M, MAX_OBSTACLE_M),
}
_BOUNDS = {
    **dict.fromkeys(
        ("x", "y", "z", "nose_x", "nose_y"), (-2 * MAX_COORDINATE_M, 2 * MAX_COORDINATE_M)
    ),
    **dict.fromkeys(("facing_x", "facing_y", "direction"), (-1.01, 1.01)),
    **dict.fromkeys(("half_length", "half_width"), (0, MAX_OBSTACLE_M / 2)),
    **dict.fromkeys(("speed", "pace"), (0, 100)),
    "tick": (0, 2**53),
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
        box = getattr(world, name)["box"][: slots if name == "vehicles" else None]  # no shadows
        _require(name, np.c_[box["half_length"] / length_m, box["half_width"] / width_m], 0, 0.5)
        _require(name, np.hypot(box["dx"], box["dy"]), 0, 1.01)


def check_run_state(state: RunState) -> None:
    """Raise a ValueError if a table is ragged, an id is used twice, or a number is absurd."""
    for name, terms in state.items():
        if len({values.shape[:1] for values in terms.values()}) > 1:
            raise ValueError(f"it is damaged: the columns of {name} differ in length")
        for term in terms.keys() & _BOUNDS:
            _require(f"{name}.{term}", terms[term], *_BOUNDS[term])
    ids = np.concatenate([state[name]["id"] for name in _LARGEST_M])
    _require("an id", ids, 0, state["run"]["next_id"][0] - 1)
    _require("an id", np.diff(np.sort(ids)), 1, np.inf)
    _require("the number of obstacles", np.array(len(state["obstacles"]["id"])), 0, MAX_OBSTACLES)


def _require(place: str, values: Table, least: float, most: float) -> None:
    if not np.all((least <= values) & (values <= most)):
        raise ValueError(f"it is damaged: {place} is out of range")
