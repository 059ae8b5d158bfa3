"""What each vehicle behaviour wants, and the safe speed that caps them all."""

import math

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.path_geometry import speed_at, to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import to_waiting_point
from sim3d.engine.junctions.loops import is_in_loop
from sim3d.engine.kerbside.parking import has_bay, speed_past_bay
from sim3d.engine.lanes.lane_blockage import shortest_shift
from sim3d.engine.lanes.lateral import SHIFT_S, shift_seconds
from sim3d.engine.lanes.letting_in import (
    COURTEOUS_MPS2,
    id_of_asker,
    is_asked_to_let_in,
    levelling_acceleration,
)
from sim3d.engine.lanes.mandatory_lane_change import must_change, to_waiting_place
from sim3d.engine.measures.trips import is_new_emergency
from sim3d.engine.routing.driveways import TURNING_MPS
from sim3d.engine.vehicles.braking import (
    FIRM_MPS2,
    HARDEST_MPS2,
    LINE_GAP_M,
    WAITING_GAP_M,
    is_surely_safe,
    safe_speed,
)
from sim3d.engine.vehicles.car_following import FAR_M, crowding_behind
from sim3d.engine.vehicles.conduct import (
    has_own_halt,
    ignores,
    ignores_leader,
    ignores_refusal,
    is_at_stop,
    is_at_target,
    is_charging,
    is_disabled,
    stops_for,
)
from sim3d.engine.vehicles.drivers import free_acceleration, wanted_speed
from sim3d.jit import NONE, Record, inlined, kernel, seldom
from sim3d.machines.terms.behaviour import Approach, Halt, Stop
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.tables.rows import BEND_BRAKING_MPS2, Control
from sim3d.network.vehicle_kinds import BICYCLE

JERK_MPS3 = 4.0  # how fast the accelerator goes down, or the brake comes up
BEND_LOOKAHEAD_S = 0.7
BRAKE_ONSET_MPS2 = 8.0  # the larger, the later and quicker a planned stop begins
COASTING_MPS2 = 1.5
CRAWL_MPS = 2.5
LEAST_RUN_IN_M = 15.0
ARRIVED_M = 0.3
BEHIND_WAITER_M = 0.1  # of the safe room, where two wait closer than following alone would stop
HELD_UP_CROWDING = 0.8


@inlined
def set_speed(world: World, vehicle: Record, bend: float) -> bool:
    """Returns whether an emergency stop begins."""
    dt, to_stop, is_emergency = world.run[0].dt, _to_next_stop(world, vehicle), False
    # At a crawl, the brake comes off at once.
    before = vehicle.acceleration if vehicle.speed > CRAWL_MPS else max(vehicle.acceleration, 0.0)
    eased = min(_wanted_acceleration(world, vehicle, bend, to_stop), before + JERK_MPS3 * dt)
    speed = max(vehicle.speed + max(eased, -HARDEST_MPS2) * dt, 0.0)
    room = _room_before(vehicle, to_stop)
    if not is_surely_safe(speed, room, dt):
        speed, is_emergency = _capped(world, vehicle, speed, room)
    vehicle.acceleration = (speed - vehicle.speed) / dt if speed > 0 else 0.0
    vehicle.speed = speed
    return is_emergency


@seldom
def _capped(world: World, vehicle: Record, wanted: float, room: float) -> tuple[float, bool]:
    dt, is_emergency = world.run[0].dt, False
    safe = max(safe_speed(room, dt), vehicle.speed - HARDEST_MPS2 * dt)
    if safe < wanted and (safe < vehicle.speed - FIRM_MPS2 * dt or is_charging(vehicle)):
        is_emergency = is_new_emergency(world, vehicle.overruled_at)
        vehicle.overruled_at = world.run[0].tick
    return min(wanted, safe), is_emergency


@kernel
def _wanted_acceleration(world: World, vehicle: Record, bend: float, to_stop: float) -> float:
    stopping = _stop_within(vehicle, _to_stand(world, vehicle, to_stop), ARRIVED_M)
    wanted = min(_cruise(world, vehicle, bend), stopping)
    if not ignores_leader(vehicle):
        wanted = min(wanted, _follow(vehicle))
    is_closing_up = vehicle.leader_speed < min(vehicle.speed, CRAWL_MPS)
    if vehicle.granted and not vehicle.cleared and is_closing_up:
        wanted = min(wanted, _stop_within(vehicle, vehicle.safe_room - BEHIND_WAITER_M, 0.0))
    if stops_for(vehicle, Stop.MERGING_DRIVER) and is_asked_to_let_in(world, vehicle):
        crowding = crowding_behind(vehicle, vehicle.room_speed, vehicle.room_gap)
        making_room = vehicle.max_acceleration * (1 - crowding**2)
        wanted = min(wanted, max(making_room, -1.2 * COURTEOUS_MPS2))
    if vehicle.lanes_to_change != 0:
        wanted = min(wanted, levelling_acceleration(world, vehicle))
    if vehicle.passed_by != NONE and not vehicle.is_held_still and vehicle.speed > CRAWL_MPS:
        wanted = min(wanted, 0.0)
    return min(wanted, -_halting(vehicle))


@kernel
def _to_stand(world: World, vehicle: Record, to_stop: float) -> float:
    """How far it is to the first place at which the behaviour means to come to rest."""
    gap = math.inf
    if not ignores_refusal(vehicle):
        short_by = WAITING_GAP_M if vehicle.granted and not vehicle.cleared else LINE_GAP_M
        short_by = short_by if vehicle.granted else _short_of_line(world, vehicle)
        gap = to_stop - short_by
    must_wait = must_change(vehicle) and not ignores(vehicle, Stop.LANE_END, Percept.LAST_CHANCE)
    if must_wait or (vehicle.lanes_to_change != 0 and stops_for(vehicle, Stop.LANE_GAP)):
        gap = min(gap, to_waiting_place(world, vehicle))
    if stops_for(vehicle, Stop.OBSTACLE):
        gap = min(gap, vehicle.halt_gap)
    if has_own_halt(vehicle) or (vehicle.stop != NONE and stops_for(vehicle, Stop.BUS_STOP)):
        gap = min(gap, vehicle.halt_at - vehicle.along)
    if vehicle.passed_by != NONE and not vehicle.is_held_still:
        gap = min(gap, vehicle.may_reach - vehicle.along - LINE_GAP_M)
    is_going_by = vehicle.passing.aside != 0 or (vehicle.shift != 0 and vehicle.goes_round)
    keeps_off = vehicle.machine.behaviour.target != NONE and not is_going_by
    return min(gap, vehicle.task.room) if keeps_off else gap


@kernel
def _short_of_line(world: World, vehicle: Record) -> float:
    if vehicle.kind == BICYCLE:
        return LINE_GAP_M / 2 if vehicle.is_filtering else LINE_GAP_M
    return LINE_GAP_M + world.lanes[vehicle.lane].box


@kernel
def _halting(vehicle: Record) -> float:
    """The braking of one that means to come to rest where it is."""
    behaviour = vehicle.machine.behaviour
    is_on_the_line = vehicle.granted and stops_for(vehicle, Stop.LINE) and not behaviour.asks
    if behaviour.halt == Halt.GENTLY or is_on_the_line:
        return vehicle.braking if vehicle.speed > 1 else vehicle.braking / 2
    if behaviour.halt == Halt.NONE:
        return -math.inf
    return FIRM_MPS2 if behaviour.halt == Halt.FIRMLY else COASTING_MPS2


@kernel
def _cruise(world: World, vehicle: Record, bend: float) -> float:
    """Make for the driver's own speed, slowing for bends."""
    pace = vehicle.machine.behaviour.pace
    wanted = wanted_speed(vehicle) * pace
    for_bend = max((bend - vehicle.speed) / BEND_LOOKAHEAD_S, -FIRM_MPS2)
    return min(free_acceleration(vehicle, vehicle.speed, wanted), for_bend)


@inlined
def bend_speed(world: World, vehicle: Record) -> float:
    """The speed allowed by the bend that the body is in, and by those just ahead."""
    ahead = vehicle.speed * BEND_LOOKAHEAD_S
    speed = min(
        speed_at(world, vehicle, vehicle.along + ahead),
        speed_at(world, vehicle, vehicle.along - vehicle.length / 2),
    )
    if vehicle.shift != 0:
        speed = min(speed, vehicle.shift_length / SHIFT_S)
    if vehicle.passing.aside != 0:
        speed = min(speed, vehicle.passing.length / shift_seconds(vehicle.passing.aside))
    if vehicle.halt_lane != NONE and has_bay(vehicle):
        speed = min(speed, speed_past_bay(world, vehicle))
    if vehicle.turn_in_at < math.inf:
        to_turn = max(vehicle.turn_in_at - vehicle.along - ahead, 0.0)
        speed = min(speed, _slowing_to(TURNING_MPS, to_turn))
    if vehicle.lanes_to_change != 0 and is_in_loop(world, vehicle.lane):
        speed = min(speed, shortest_shift(vehicle) / SHIFT_S)
    line = to_line(world, vehicle) - ahead
    if vehicle.turn == NONE:
        return speed
    turn = world.turns[vehicle.turn]
    if line > 0:
        speed = min(speed, _slowing_to(turn.first_speed, line))
    first = turn.speed_beyond
    if vehicle.changing_room > 0:  # it may have to stop there, and wait for a gap
        run_in = world.lanes[turn.to_lane].path.length - vehicle.changing_room
        first = min(first, math.sqrt(2 * vehicle.braking * run_in))
    if vehicle.machine.behaviour.approach == Approach.VISIT and _leads_to_target(world, vehicle):
        first = min(first, math.sqrt(2 * vehicle.braking * max(vehicle.task.along, LEAST_RUN_IN_M)))
    return min(speed, _slowing_to(first, max(line + turn.path.length, 0.0)))


@kernel
def _leads_to_target(world: World, vehicle: Record) -> bool:
    lane, beyond = vehicle.task.lane, world.turns[vehicle.turn].to_lane
    return lane != NONE and world.lanes[lane].way == world.lanes[beyond].way


@kernel
def _slowing_to(speed: float, distance: float) -> float:
    return math.sqrt(speed * speed + 2 * BEND_BRAKING_MPS2 * distance)


@kernel
def _follow(vehicle: Record) -> float:
    """The Intelligent Driver Model's answer to the leader. Harder braking is the cap's job."""
    squared = vehicle.crowding**2
    # With room to spare, a driver keeps up more briskly than in the plain model.
    return max(vehicle.max_acceleration * (1 - squared * min(squared, 1.0)), -FIRM_MPS2)


@kernel
def _stop_within(vehicle: Record, gap: float, slack: float) -> float:
    """Ease into comfortable braking, so as to come to rest after `gap`, or `slack` beyond."""
    if gap < ARRIVED_M:
        needed = vehicle.speed**2 / (2 * max(gap + slack, 0.01))
        return -min(max(needed, vehicle.braking), FIRM_MPS2)
    needed = vehicle.speed**2 / (2 * gap)
    return BRAKE_ONSET_MPS2 * max(1 - needed / vehicle.braking, 0.0) - needed


@kernel
def safe_room(world: World, vehicle: Record) -> float:
    return _room_before(vehicle, _to_next_stop(world, vehicle))


@kernel
def _room_before(vehicle: Record, to_stop: float) -> float:
    room: float = min(vehicle.safe_room, vehicle.hazard_gap - 0.3)
    if vehicle.passed_by != NONE:
        room = min(room, vehicle.may_reach - vehicle.along)
    return min(room, to_stop - 0.05)


@inlined
def _to_next_stop(world: World, vehicle: Record) -> float:
    """The distance to the first line that it has no grant to pass, or to its waiting point."""
    if not vehicle.granted:
        return to_line(world, vehicle) if vehicle.turn != NONE else FAR_M
    if not vehicle.cleared:
        return to_waiting_point(world, vehicle)
    turn = world.turns[vehicle.turn]
    beyond = world.lanes[turn.to_lane]
    if beyond.control == Control.GATE:
        return FAR_M
    return to_line(world, vehicle) + turn.path.length + beyond.path.length


@kernel
def note_hold_up(world: World, vehicle: Record) -> None:
    machine = vehicle.machine
    if is_disabled(vehicle) or is_at_stop(vehicle) or is_at_target(vehicle):
        machine.cause, machine.blocked_by = Cause.NONE.value, NONE
    elif vehicle.hazard != NONE:
        machine.cause, machine.blocked_by = Cause.IN_THE_WAY.value, vehicle.hazard
    elif stops_for(vehicle, Stop.MERGING_DRIVER) and is_asked_to_let_in(world, vehicle):
        machine.cause, machine.blocked_by = (
            Cause.LETTING_IN.value,
            id_of_asker(world, vehicle.asked_by),
        )
    elif vehicle.refusal != Cause.NONE:
        machine.cause, machine.blocked_by = vehicle.refusal, vehicle.refused_for
    elif stops_for(vehicle, Stop.LANE_GAP) and vehicle.lanes_to_change != 0:
        machine.cause, machine.blocked_by = Cause.LANE_TAKEN.value, vehicle.refused_for
    elif vehicle.crowding > HELD_UP_CROWDING or (vehicle.speed == 0 and vehicle.leader_gap < 3):
        machine.cause, machine.blocked_by = Cause.FOLLOWING.value, vehicle.leader
    else:
        machine.cause, machine.blocked_by = Cause.NONE.value, NONE
