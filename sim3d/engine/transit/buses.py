"""A bus at its stops: what it senses there, pulling in, and working its doors."""

from sim3d.engine.core.path_geometry import swerve_end
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.routing.route_choice import move_on_from_stop, to_stop
from sim3d.engine.vehicles.braking import notice_distance
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.vehicle import Behaviour, Percept
from sim3d.network.transit.stops import PULL_IN_LENGTH_M, PULL_IN_ROOM_M
from sim3d.network.vehicle_kinds import OVERHANG

AT_STOP_M = 0.8
DOORS_S = 1.5
SIGNALLING_S = 2.0
LEAST_DWELL_S = 2.0  # with the doors open
STRAGGLER_S = 20.0  # the longest wait for the next person to reach a door
LEARNING = 0.3  # the weight of the latest ride, in the time that people expect


@kernel
def sense_service(world: World, bus: Record) -> int:
    run, service = world.run[0], bus.service
    in_lane = bus.stop != NONE and bus.lane == world.stops[bus.stop].lane
    is_near = in_lane and to_stop(world, bus) < notice_distance(bus) + PULL_IN_ROOM_M[1] + 2
    # Once it is slowing for the stop, a shorter stopping distance must not put it off again.
    is_near |= in_lane and bus.machine.behaviour == Behaviour.PULL_IN
    is_there = in_lane and bus.speed == 0 and to_stop(world, bus) < AT_STOP_M
    in_state = (bus.machine.ticks + 1) * run.dt
    idle = min((run.tick - max(service.boarded_at, service.alighted_at)) * run.dt, in_state)
    is_wanted = service.wanted_at >= run.tick - 2 and idle < STRAGGLER_S
    has_signalled = bus.machine.behaviour == Behaviour.SIGNAL_OUT and in_state >= SIGNALLING_S
    return (
        bit(Percept.BUS_STOP_AHEAD, is_near and bus.passing.aside == 0)
        | bit(Percept.AT_BUS_STOP, is_there)
        | bit(Percept.DOORS_OPEN, service.doors == 1)
        | bit(Percept.DOORS_SHUT, service.doors == 0)
        | bit(Percept.PASSENGERS_MOVING, is_wanted or idle < LEAST_DWELL_S)
        | bit(Percept.HAS_SIGNALLED, has_signalled)
        | bit(Percept.BESIDE_KERB, bus.pull_in.aside != 0)
    )


@kernel
def is_at_stop(vehicle: Record) -> bool:
    return Behaviour.OPEN_DOORS.value <= vehicle.machine.behaviour <= Behaviour.SIGNAL_OUT.value


@kernel
def run_service(world: World, bus: Record) -> None:
    behaviour, service, swerve = bus.machine.behaviour, bus.service, bus.pull_in
    is_done = bus.along >= swerve_end(bus, swerve)
    if is_done or (behaviour != Behaviour.PULL_IN and _front_axle(bus) < swerve.start):
        swerve.aside = 0.0
    if bus.stop == NONE:
        return
    if behaviour == Behaviour.PULL_IN and swerve.aside == 0:
        _plan_pull_in(world, bus)
    elif behaviour == Behaviour.OPEN_DOORS:
        service.doors = min(service.doors + world.run[0].dt / DOORS_S, 1.0)
    elif behaviour == Behaviour.CLOSE_DOORS:
        service.doors = max(service.doors - world.run[0].dt / DOORS_S, 0.0)
        if service.doors == 0:
            _leave_stop(world, bus)
    if bus.stop != NONE and to_stop(world, bus) < -AT_STOP_M:
        world.run[0].stops_missed += 1
        move_on_from_stop(world, bus)


@kernel
def _front_axle(bus: Record) -> float:
    return bus.along - OVERHANG * bus.length


@kernel
def _plan_pull_in(world: World, bus: Record) -> None:
    """Both axles are over by the time it stands, and it pulls out as soon as it moves again."""
    stop, swerve = world.stops[bus.stop], bus.pull_in
    swerve.start = stop.along - (1 - OVERHANG) * bus.length - PULL_IN_LENGTH_M
    swerve.back, swerve.length = stop.along - OVERHANG * bus.length, PULL_IN_LENGTH_M
    swerve.aside = -stop.pull_in if _front_axle(bus) <= swerve.start else 0.0


@kernel
def _leave_stop(world: World, bus: Record) -> None:
    run, service = world.run[0], bus.service
    call = world.call_states[service.call]
    call.ride_time += LEARNING * ((run.tick - service.left_at) * run.dt - call.ride_time)
    run.stops_served += 1
    move_on_from_stop(world, bus)
