"""Decides which vehicles may enter the junction ahead."""

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine.braking import (
    FIRM_MPS2,
    STILL_MPS,
    STORAGE_GAP_M,
    notice_distance,
    stopping_distance,
)
from sim3d.engine.following import find_leaders, holder_in_the_way
from sim3d.engine.going_round import SLACK_M, pulling_out_gap
from sim3d.engine.grants import grant, hand_back, room_on
from sim3d.engine.navigation import LOST_S, cost_by, settle_for
from sim3d.engine.precedence import PATIENCE_S, asks, claim, find_rival, person_to_wait_for
from sim3d.engine.routes import to_line
from sim3d.engine.state import Cause, World
from sim3d.engine.vehicle_rays import cast_beam, is_fixed
from sim3d.machines.vehicle import Behaviour

ASKING_MARGIN_M = 4.0
DIVERT_AFTER_S = 8.0
BUS_DIVERTS_AFTER_S = 45.0
BUS_ABANDONS_AFTER_S = 300.0  # by a way from which it cannot get back to its line


@kernel
def settle_vehicle(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.refusal, vehicle.rival = Cause.NONE.value, NONE
    if vehicle.granted:
        can_stop = stopping_distance(vehicle.speed, FIRM_MPS2) < to_line(world, vehicle) - 0.1
        if can_stop and not asks(vehicle):
            hand_back(world, slot)
    elif _is_asking(world, slot):
        if vehicle.asked_at == NONE:
            vehicle.asked_at = world.run[0].tick
        cause, vehicle.refused_for = _objection(world, slot)
        vehicle.refusal = cause.value
        if cause == Cause.NONE:
            grant(world, slot)
            find_leaders(world, slot)
        _count_wait(world, slot, cause)


@kernel
def _is_asking(world: World, slot: int) -> bool:
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    # A state that is only passed through, on the way to one that stops, asks for nothing.
    is_passing_through = vehicle.mind.ticks == 0 and vehicle.mind.behaviour != Behaviour.GIVE_WAY
    if vehicle.turn == NONE or vehicle.clearing or not asks(vehicle) or is_passing_through:
        return False
    if vehicle.lanes_over != 0 or (ahead != NONE and not world.vehicles[ahead].granted):
        return False
    return to_line(world, vehicle) < notice_distance(vehicle) + ASKING_MARGIN_M


@kernel
def _objection(world: World, slot: int) -> tuple[Cause, int]:
    """Why the vehicle may not enter, and the id of whoever that is down to."""
    vehicle = world.vehicles[slot]
    cause, who = _exit_objection(world, vehicle)
    if cause == Cause.NONE:
        cause, who = person_to_wait_for(world, vehicle)
    if cause != Cause.NONE:
        return cause, who
    holder = holder_in_the_way(world, vehicle)
    if holder != NONE:
        return Cause.JUNCTION_IN_USE, holder
    vehicle.rival = find_rival(world, slot)
    if vehicle.rival == NONE:
        since = world.run[0].tick * world.run[0].dt - world.last_grants[vehicle.lane]
        return Cause.LOOKING if since < world.turns[vehicle.turn].follow_up else Cause.NONE, NONE
    rival = world.vehicles[vehicle.rival]
    return Cause.WAITED_LONGER if claim(world, rival) > 0 else Cause.HAS_PRIORITY, rival.id


@kernel
def _exit_objection(world: World, vehicle: Record) -> tuple[Cause, int]:
    """Whether the vehicle might have to stop before its tail is out of the junction."""
    turn = world.turns[vehicle.turn]
    room, taken = room_on(world, turn.to_lane, NONE)
    if room < vehicle.length:
        last = world.lane_queues[turn.to_lane].last
        return Cause.EXIT_FULL, world.vehicles[last].id if last != NONE else NONE
    claimant = _claimant(world, turn.to_lane)
    if claimant != NONE and world.vehicles[claimant].exit_wait > vehicle.exit_wait:
        other = world.vehicles[claimant]
        if room < vehicle.length + STORAGE_GAP_M + other.length:
            return Cause.EXIT_FULL, other.id
    gap = pulling_out_gap(world, vehicle, turn.to_lane) + SLACK_M
    needed = min(taken + vehicle.length + gap, world.lanes[turn.to_lane].path.length)
    start = world.lanes[vehicle.lane].path.length
    end = start + turn.path.length + needed
    while True:
        hit = cast_beam(world, vehicle, start, end)
        if hit.body == NONE:
            return Cause.NONE, NONE
        if is_fixed(world.bodies[hit.body]):
            return Cause.EXIT_OBSTRUCTED, world.bodies[hit.body].id
        start += hit.distance + 0.5  # a person will move on; look beyond


@kernel
def _claimant(world: World, lane: int) -> int:
    """The slot of a vehicle for which room on a lane is being saved, or NONE.

    Without this, short vehicles would take each gap before it grew long enough for a truck.
    """
    slot: int = world.exit_claims[lane]
    if slot == NONE:
        return NONE
    other = world.vehicles[slot]
    is_waiting = other.id != NONE and not other.granted and other.exit_wait > PATIENCE_S
    return slot if is_waiting and world.turns[other.turn].to_lane == lane else NONE


@kernel
def _count_wait(world: World, slot: int, cause: Cause) -> None:
    vehicle, dt = world.vehicles[slot], world.run[0].dt
    if cause != Cause.EXIT_FULL and cause != Cause.EXIT_OBSTRUCTED:
        vehicle.exit_full_for = 0.0
        if cause != Cause.NONE and vehicle.speed < STILL_MPS:
            vehicle.waited += dt
        return
    vehicle.exit_full_for += dt
    vehicle.exit_wait = vehicle.exit_wait + dt if cause == Cause.EXIT_FULL else 0.0
    lane = world.turns[vehicle.turn].to_lane
    claimant = _claimant(world, lane)
    if claimant == NONE or world.vehicles[claimant].exit_wait < vehicle.exit_wait:
        world.exit_claims[lane] = slot
    patience = DIVERT_AFTER_S if vehicle.line == NONE else BUS_DIVERTS_AFTER_S
    if vehicle.exit_full_for > patience and vehicle.speed == 0:
        _divert(world, vehicle)


@kernel
def _divert(world: World, vehicle: Record) -> None:
    """Take the next legal turn that has room, if there is one."""
    lane, wanted = world.lanes[vehicle.lane], vehicle.turn
    for step in range(1, lane.turn_count):
        vehicle.turn = lane.first_turn + (wanted - lane.first_turn + step) % lane.turn_count
        movement = world.turns[vehicle.turn].movement
        fits = vehicle.kind < world.movements[movement].kinds
        if vehicle.line != NONE and vehicle.exit_full_for < BUS_ABANDONS_AFTER_S:
            fits &= cost_by(world, vehicle, vehicle.lane, movement) < LOST_S
        if fits and _exit_objection(world, vehicle)[0] == Cause.NONE:
            settle_for(world, vehicle)
            world.run[0].diversions += 1
            return
    vehicle.turn = wanted
