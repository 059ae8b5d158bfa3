"""Gives agents new slots, so that neighbours on the street are neighbours in memory.

A city does not fit in the processor's cache. Taken in this order, an agent finds most of the
lanes, kerbs and bodies that it reads already fetched for the one before.
"""

from functools import cache

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.jit.records import Fields, column_of

STRIP_M = 128.0


def reorder_agents(world: World) -> None:
    vehicles = world.vehicles[: world.run["vehicle_slots"][0]]
    order, shadows = _order_by_lane(world, vehicles), world.rows_in("vehicle_slots")
    # Only a few have a shadow, and rows are large.
    casting = np.flatnonzero(have_shadows(vehicles)[order])
    slots = np.arange(len(order))
    _move(world, "vehicle_slots", order, slots)
    _move(
        world, "vehicles", np.r_[order, order[casting] + shadows], np.r_[slots, casting + shadows]
    )
    order = _spatial_order(world.people[: world.run["person_slots"][0]])
    _move(world, "people", order, np.arange(len(order)))
    _move_rows(world.tracks, order, np.arange(len(order)))  # which saves finding them again
    world.first_free[:] = 0
    commands.reindex(world)


def have_shadows(vehicles: Table) -> Table:
    is_passing = (vehicles["passing"]["aside"] != 0) & ~vehicles["passes_in_lane"]
    return (vehicles["shift"] != 0) | is_passing


def _order_by_lane(world: World, vehicles: Table) -> Table:
    """As `_spatial_order`, but by the ends of their lanes, and from the front of each."""
    paths, lanes = world.lanes["path"], vehicles["lane"]
    ends = world.samples[(paths["first_sample"] + paths["sample_count"] - 1)[lanes]]
    blocks = ends["x"] // (STRIP_M / 2), ends["y"] // STRIP_M
    return np.lexsort((-vehicles["along"], lanes, *blocks, vehicles["id"] == NONE))


def _spatial_order(agents: Table) -> Table:
    """West to east within each strip of the map, and free slots last."""
    return np.lexsort((agents["box"]["x"], agents["box"]["y"] // STRIP_M, agents["id"] == NONE))


def _move(world: World, space: str, old: Table, new: Table) -> None:
    """Move rows in every table that has one for each slot, and renumber what points to them."""
    for name, declared in World.declarations().items():
        if declared.per == space and not declared.is_scratch:
            _move_rows(getattr(world, name), old, new)
    renumbered = np.append(np.arange(world.rows_in(space)), NONE)  # NONE indexes the last
    renumbered[old] = new
    used = {"vehicles": world.run["vehicle_slots"][0], "people": world.run["person_slots"][0]}
    for name, path in _pointers_into(space):
        column = column_of(getattr(world, name)[: used.get(name)], path)  # a shadow's are not read
        column[:] = renumbered[column]


def _move_rows(table: Table, old: Table, new: Table) -> None:
    rows = table.view(np.dtype((np.void, table.itemsize)))  # or numpy goes column by column
    rows[new] = rows.take(old)


@cache
def _pointers_into(space: str) -> list[tuple[str, Fields]]:
    return [
        (name, path)
        for name, path, meaning in World.declared_columns()
        if meaning.tables == (space,) and not meaning.beyond  # or it is a count
    ]
