"""A bus at its stops: what it senses there, and pulling in. Any vehicle can work its doors."""

from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.bus_bays import pull_in_to_stop
from sim3d.engine.routing.route_choice import move_on_from_stop, to_stop
from sim3d.engine.vehicles.braking import notice_distance
from sim3d.engine.vehicles.conduct import is_at_stop, stands_at_stop, stops_for
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Act, Stop
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.kerbside.stops import PULL_IN_LENGTH_M, WHEELBASE_M

AT_STOP_M = 0.8
DOORS_S = 1.5
SIGNALLING_S = 2.0
LEAST_DWELL_S = 2.0  # with the doors open
STRAGGLER_S = 20.0  # the longest wait for the next person to reach a door
LEARNING = 0.3  # the weight of the latest ride, in the time that people expect


@kernel
def sense_service(world: World, bus: Record) -> int:
    if bus.line == NONE and bus.service.doors == 0 and not is_at_stop(bus):
        return bit(Percept.DOORS_SHUT, True) | bit(Percept.BESIDE_KERB, bus.pull_in.aside != 0)
    return _sense_stop(world, bus)


@seldom
def _sense_stop(world: World, bus: Record) -> int:
    run, service = world.run[0], bus.service
    in_lane = bus.stop != NONE and bus.lane == world.stops[bus.stop].lane
    is_near = in_lane and to_stop(world, bus) < notice_distance(bus) + _swerve_room(world, bus)
    # Once it is slowing for the stop, a shorter stopping distance must not put it off again.
    is_near |= in_lane and stops_for(bus, Stop.BUS_STOP)
    is_there = in_lane and bus.speed == 0 and to_stop(world, bus) < AT_STOP_M
    in_state = (bus.machine.ticks + 1) * run.dt
    idle = min((run.tick - max(service.boarded_at, service.alighted_at)) * run.dt, in_state)
    is_wanted = service.wanted_at >= run.tick - 2 and idle < STRAGGLER_S
    has_signalled = bus.machine.behaviour.act == Act.SIGNAL_OUT and in_state >= SIGNALLING_S
    has_signalled &= not bus.is_off_lane
    return (
        bit(Percept.BUS_STOP_AHEAD, is_near and bus.passing.aside == 0)
        | bit(Percept.AT_BUS_STOP, is_there)
        | bit(Percept.DOORS_OPEN, service.doors == 1)
        | bit(Percept.DOORS_SHUT, service.doors == 0)
        | bit(Percept.PASSENGERS_MOVING, is_wanted or idle < LEAST_DWELL_S or _is_early(world, bus))
        | bit(Percept.HAS_SIGNALLED, has_signalled)
        | bit(Percept.BESIDE_KERB, bus.pull_in.aside != 0)
    )


@kernel
def _is_early(world: World, bus: Record) -> bool:
    """Whether it would leave its stop too soon, if it shut its doors now."""
    if bus.stop == NONE or bus.machine.behaviour.act != Act.SERVE_STOP:
        return False
    run, call, leaving = world.run[0], world.stop_calls[bus.service.call], DOORS_S + SIGNALLING_S
    stood = DOORS_S + (bus.machine.ticks + 1) * run.dt
    is_due = run.tick * run.dt + leaving >= bus.service.due_at + call.leaves_after
    return stood + leaving < call.dwell or not is_due


@kernel
def _swerve_room(world: World, bus: Record) -> float:
    return max(world.stops[bus.stop].pull_in_length, PULL_IN_LENGTH_M) + WHEELBASE_M + 3


@kernel
def run_service(world: World, slot: int) -> None:
    bus = world.vehicles[slot]
    act, service = bus.machine.behaviour.act, bus.service
    if bus.stop != NONE and stops_for(bus, Stop.BUS_STOP) and bus.pull_in.aside == 0:
        pull_in_to_stop(world, slot)
    elif act == Act.OPEN_DOORS:
        service.doors = min(service.doors + world.run[0].dt / DOORS_S, 1.0)
    elif act == Act.CLOSE_DOORS:
        service.doors = max(service.doors - world.run[0].dt / DOORS_S, 0.0)
        if service.doors == 0 and stands_at_stop(bus):
            _leave_stop(world, bus)
    if bus.stop != NONE and to_stop(world, bus) < -AT_STOP_M:
        world.run[0].stops_missed += 1
        move_on_from_stop(world, bus)


@kernel
def _leave_stop(world: World, bus: Record) -> None:
    run, service = world.run[0], bus.service
    call = world.call_states[service.call]
    call.ride_time += LEARNING * ((run.tick - service.left_at) * run.dt - call.ride_time)
    run.stops_served += 1
    move_on_from_stop(world, bus)
