"""Measures each agent's trip, from entering the street to leaving it."""

from sim3d.engine.core.world import World
from sim3d.jit import Record, kernel


@kernel
def begin_trip(world: World, vehicle: Record) -> None:
    vehicle.trip.entered_at = world.run[0].tick


@kernel
def begin_walk(world: World, person: Record) -> None:
    person.walk.lost_in_crowds = 0.0
