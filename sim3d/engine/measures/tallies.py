"""Counts volumes and delays as vehicles move, and has the queues sampled."""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.measures.approaches import is_in_junction, through_lanes
from sim3d.engine.measures.queues import QUEUED_MPS, sample_gates, sample_vehicle
from sim3d.engine.measures.trips import mode_of
from sim3d.engine.routing.driveways import is_visiting
from sim3d.engine.vehicles.conduct import has_own_halt, is_at_stop, is_disabled, stops_for
from sim3d.engine.vehicles.drivers import free_acceleration, wanted_speed
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Stop
from sim3d.network.vehicle_kinds import BICYCLE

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
    wanted = wanted_speed(vehicle)
    if vehicle.crowding > IN_PLATOON:
        wanted = min(wanted, vehicle.leader_free_speed)
    gain = free_acceleration(vehicle, free, wanted)
    free = math.sqrt(max(free * free + 2 * gain * vehicle.speed * dt, 1.0))
    vehicle.free_speed = max(min(free, bend), vehicle.speed)


@kernel
def note_delay(world: World, vehicle: Record) -> tuple[int, float]:
    """Control delay is time lost against the free speed. Returns a movement to charge, and that."""
    if is_exempt_from_delay(vehicle):
        return NONE, 0.0
    delay, movement = world.run[0].dt * (1 - vehicle.speed / vehicle.free_speed), NONE
    vehicle.trip.delay += delay
    if is_in_junction(world, vehicle):
        movement = vehicle.movement
    elif vehicle.recovering:
        movement = vehicle.trip.last_movement
        is_gaining = vehicle.acceleration > 0 and vehicle.speed < RECOVERED * vehicle.free_speed
        vehicle.recovering = vehicle.clearing or is_gaining
    else:
        vehicle.delay += delay
    return movement, delay


@kernel
def is_exempt_from_delay(vehicle: Record) -> bool:
    """Time lost to a fault, at a bus stop or at a target is not the junction's doing."""
    is_halting = has_own_halt(vehicle) and (vehicle.driveway == NONE or is_visiting(vehicle))
    is_calling = is_at_stop(vehicle) or stops_for(vehicle, Stop.BUS_STOP) or is_halting
    return is_calling or is_disabled(vehicle) or vehicle.is_off_lane


@kernel
def count_on_way(world: World, vehicle: Record) -> None:
    """As it leaves the road, at its end or by a driveway."""
    world.way_tallies[world.lanes[vehicle.lane].way].volumes[mode_of(vehicle)] += 1


@kernel
def count_entry(world: World, vehicle: Record) -> None:
    """The nose has crossed the end of its lane. Past a plain node, it keeps its delay."""
    count_on_way(world, vehicle)
    if vehicle.turn == NONE:
        return
    movement, tally = world.movements[vehicle.movement], world.movement_tallies[vehicle.movement]
    if movement.is_plain:
        before, after = world.ways[movement.from_way], world.ways[movement.to_way]
        vehicle.trip.has_merged |= through_lanes(world, after) < through_lanes(world, before)
    else:
        tally.volume += 1
        tally.delay += vehicle.delay
        vehicle.delay, vehicle.recovering = 0.0, True
        vehicle.trip.last_movement, vehicle.trip.has_merged = vehicle.movement, False


@kernel
def is_whole_second(run: Record) -> bool:
    return run.tick % int(1 / run.dt) == 0


@kernel
def measure(world: World) -> None:
    run = world.run[0]
    run.vehicle_ticks += run.vehicle_count - run.parked_count
    run.person_ticks += run.person_count
    if is_whole_second(run):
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
        if vehicle.id == NONE or vehicle.is_off_lane:
            continue
        if vehicle.speed < QUEUED_MPS and to_line(world, vehicle) >= 0 and vehicle.kind != BICYCLE:
            _slow_routes(world, vehicle)
        is_coming = vehicle.movement != NONE and not is_in_junction(world, vehicle)
        if is_coming and not is_exempt_from_delay(vehicle):
            sample_vehicle(world, vehicle)
    sample_gates(world)


@kernel
def _slow_routes(world: World, vehicle: Record) -> None:
    way = world.lanes[vehicle.lane].way
    # A long wait weighs more, so that a blocked street is avoided however short it is.
    weight = DELAY_PER_QUEUED_S + max(vehicle.delay - 60, 0.0) / 4
    weight = DELAY_PER_DISABLED_S if is_disabled(vehicle) else weight
    world.way_delays[way] += (1 - DELAY_MEMORY) * weight / world.ways[way].lane_count
