"""Counts volumes, delays and queues as vehicles move."""

import math

from sim3d.engine.conditions.incidents import is_disabled
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.transit.buses import is_at_stop
from sim3d.engine.vehicles.braking import QUEUE_GAP_M
from sim3d.engine.vehicles.drivers import free_acceleration
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.vehicle import Behaviour

QUEUED_MPS = 2.0
IN_PLATOON = 0.7  # crowding beyond which the leader would set the pace even with no control
RECOVERED = 0.98
DELAY_PER_QUEUED_S = 4.0
DELAY_PER_DISABLED_S = 40.0
DELAY_MEMORY = 0.97  # of a way's delay, kept from one second to the next


@kernel
def update_free_speed(world: World, vehicle: Record, bend: float) -> None:
    """The speed that the road alone would allow here."""
    dt, free = world.run[0].dt, vehicle.free_speed
    if is_exempt_from_delay(vehicle):
        vehicle.free_speed = max(vehicle.speed, 1.0)
        return
    wanted = world.lanes[vehicle.lane].speed_limit * vehicle.speed_factor
    if vehicle.crowding > IN_PLATOON:
        wanted = min(wanted, vehicle.leader_free_speed)
    gain = free_acceleration(vehicle, free, wanted)
    free = math.sqrt(max(free * free + 2 * gain * vehicle.speed * dt, 1.0))
    vehicle.free_speed = max(min(free, bend), vehicle.speed)


@kernel
def note_delay(world: World, vehicle: Record, note: Record) -> None:
    """Control delay is time lost against the free speed."""
    if is_exempt_from_delay(vehicle):
        return
    note.delay = world.run[0].dt * (1 - vehicle.speed / vehicle.free_speed)
    if to_line(world, vehicle) < 0 and vehicle.turn != NONE:
        note.delayed_movement = vehicle.movement
    elif vehicle.recovering:
        note.delayed_movement = world.turns[vehicle.last_turn].movement
        is_gaining = vehicle.acceleration > 0 and vehicle.speed < RECOVERED * vehicle.free_speed
        vehicle.recovering = vehicle.clearing or is_gaining
    else:
        vehicle.delay += note.delay


@kernel
def is_exempt_from_delay(vehicle: Record) -> bool:
    """Time lost to a fault or at a bus stop is not the junction's doing."""
    is_calling = is_at_stop(vehicle) or vehicle.machine.behaviour == Behaviour.PULL_IN
    return is_calling or is_disabled(vehicle)


@kernel
def count_entry(world: World, vehicle: Record) -> None:
    """The nose has crossed the end of its lane."""
    if vehicle.turn != NONE:
        tally = world.movement_tallies[vehicle.movement]
        tally.volume += 1
        tally.delay += vehicle.delay
        vehicle.delay, vehicle.recovering = 0.0, True


@kernel
def measure(world: World) -> None:
    run = world.run[0]
    run.vehicle_ticks += run.vehicle_count
    run.person_ticks += run.person_count
    if run.tick % int(1 / run.dt) == 0:
        _sample_queues(world)


@kernel
def _sample_queues(world: World) -> None:
    """Once a second: measure each movement's queue, and update what routes think each way costs."""
    run = world.run[0]
    run.queue_samples += 1
    for way in range(len(world.ways)):
        world.way_delays[way] *= DELAY_MEMORY
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id != NONE and vehicle.speed < QUEUED_MPS and to_line(world, vehicle) >= 0:
            _count_queued(world, vehicle)
    for index in range(len(world.movement_tallies)):
        tally = world.movement_tallies[index]
        tally.queue_sum += tally.queue
        tally.queue_max, tally.queue_max_m = (
            max(tally.queue_max, tally.queue),
            max(tally.queue_max_m, tally.queue_m),
        )
        tally.queue, tally.queue_m = 0, 0.0


@kernel
def _count_queued(world: World, vehicle: Record) -> None:
    way = world.lanes[vehicle.lane].way
    # A long wait weighs more, so that a blocked street is avoided however short it is.
    weight = DELAY_PER_QUEUED_S + max(vehicle.delay - 60, 0.0) / 4
    weight = DELAY_PER_DISABLED_S if is_disabled(vehicle) else weight
    world.way_delays[way] += (1 - DELAY_MEMORY) * weight / world.ways[way].lane_count
    if vehicle.movement != NONE and not is_exempt_from_delay(vehicle):
        tally = world.movement_tallies[vehicle.movement]
        tally.queue += 1
        tally.queue_m += vehicle.length + QUEUE_GAP_M
