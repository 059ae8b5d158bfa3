"""Gives agents new slots, so that neighbours on the street are neighbours in memory.

A large city does not fit in the processor's cache. Taken in this order, an agent finds most of the
lanes, kerbs and bodies that it reads already fetched for the one before.
"""

import numpy as np

from sim3d.engine import commands
from sim3d.engine.core.world import World
from sim3d.jit.compiling import NONE, Table

STRIP_M = 128.0


def reorder_agents(world: World) -> None:
    _reorder_vehicles(world, _spatial_order(world.vehicles[: world.run["vehicle_slots"][0]]))
    _reorder_people(world, _spatial_order(world.people[: world.run["person_slots"][0]]))
    world.first_free[:] = 0
    commands.reindex(world)


def _spatial_order(agents: Table) -> Table:
    """West to east within each strip of the map, and free slots last."""
    return np.lexsort((agents["box"]["x"], agents["box"]["y"] // STRIP_M, agents["id"] == NONE))


def _reorder_vehicles(world: World, order: Table) -> None:
    shadows = world.run["capacity"][0]
    new_slots = _new_slots(order, len(world.vehicles))
    new_slots[shadows : 2 * shadows] = new_slots[:shadows] + shadows
    # Only a few have a shadow, and rows are large.
    own = world.vehicles[: len(order)]
    casting = shadows + np.flatnonzero((own["shift"] != 0) | (own["passing"]["aside"] != 0))
    for table in (world.vehicles, world.lane_links):
        table[new_slots[casting]] = table[casting]
    for table in (world.vehicles, world.lane_links, world.turn_links):
        table[: len(order)] = table.take(order)
    lists = (world.lane_queues, world.lane_links, world.turn_queues, world.turn_links)
    ends = [table[name] for table in lists for name in table.dtype.names]
    for slots in (*ends, own["rival"], world.exit_claims, world.people["bus"]):
        slots[:] = new_slots[slots]


def _reorder_people(world: World, order: Table) -> None:
    new_slots = _new_slots(order, len(world.people))
    world.people[: len(order)] = world.people.take(order)
    for slots in (world.people["companion"], world.stop_places, world.run["awaiting"]):
        slots[:] = new_slots[slots]


def _new_slots(order: Table, count: int) -> Table:
    """Where each slot goes. NONE, which indexes the last, stays NONE."""
    new_slots = np.append(np.arange(count), NONE)
    new_slots[order] = np.arange(len(order))
    return new_slots
