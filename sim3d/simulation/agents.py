"""Picks the rows that are in use out of the engine's tables of agents."""

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, Table


def vehicle_slots(world: World) -> Table:
    """A view of the slots that have been used. One that is free again has the id NONE."""
    return world.vehicles[: world.run["vehicle_slots"][0]]


def person_slots(world: World) -> Table:
    return world.people[: world.run["person_slots"][0]]


def present_vehicles(world: World) -> Table:
    """A copy of the rows of those in the city, parked or not."""
    slots = vehicle_slots(world)
    return slots[slots["id"] != NONE]


def is_parked(vehicles: Table | Record) -> Table:
    """In a parking bay, or on the way into or out of one. A bus in its bay is not parked."""
    return vehicles["is_off_lane"] & (vehicles["line"] == NONE)
