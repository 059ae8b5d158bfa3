"""Decides which vehicles may enter the junction ahead."""

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.exits import avoid_closed_road, exit_refusal, wait_for_exit
from sim3d.engine.junctions.grants import grant, return_grant
from sim3d.engine.junctions.right_of_way import (
    find_rival,
    may_request,
    person_to_wait_for,
    priority_wait,
)
from sim3d.engine.vehicles.braking import FIRM_MPS2, STILL_MPS, notice_distance, stopping_distance
from sim3d.engine.vehicles.car_following import find_leaders, holder_in_the_way
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.vehicle import Behaviour

REQUEST_MARGIN_M = 4.0


@kernel
def has_work_at_line(world: World, slot: int) -> bool:
    """Whether `settle_vehicle` would change anything, as things stand before anyone is settled."""
    vehicle = world.vehicles[slot]
    is_due = _returns_grant(world, vehicle) if vehicle.granted else _is_requesting(world, slot)
    return is_due or vehicle.refusal != Cause.NONE


@kernel
def settle_vehicle(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.refusal, vehicle.rival = Cause.NONE.value, NONE
    if vehicle.granted:
        if _returns_grant(world, vehicle):
            return_grant(world, slot)
    elif _is_requesting(world, slot) and not avoid_closed_road(world, vehicle):
        if vehicle.requested_at == NONE:
            vehicle.requested_at = world.run[0].tick
        cause, vehicle.refused_for = _refusal(world, slot)
        vehicle.refusal = cause.value
        if cause == Cause.NONE:
            grant(world, slot)
            find_leaders(world, slot)
        _count_wait(world, slot, cause)


@kernel
def _returns_grant(world: World, vehicle: Record) -> bool:
    room = to_line(world, vehicle) - 0.1
    return not may_request(vehicle) and stopping_distance(vehicle.speed, FIRM_MPS2) < room


@kernel
def _is_requesting(world: World, slot: int) -> bool:
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    # A state that is only passed through, on the way to one that stops, asks for nothing.
    is_passing_through = (
        vehicle.machine.ticks == 0 and vehicle.machine.behaviour != Behaviour.GIVE_WAY
    )
    if vehicle.turn == NONE or vehicle.clearing or not may_request(vehicle) or is_passing_through:
        return False
    is_near = to_line(world, vehicle) < notice_distance(vehicle) + REQUEST_MARGIN_M
    return (
        is_near
        and vehicle.lanes_to_change == 0
        and (ahead == NONE or world.vehicles[ahead].granted)
    )


@kernel
def _refusal(world: World, slot: int) -> tuple[Cause, int]:
    """Why the vehicle may not enter, and the id of whoever that is down to."""
    vehicle = world.vehicles[slot]
    cause, who = exit_refusal(world, vehicle)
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
    return Cause.WAITED_LONGER if priority_wait(world, rival) > 0 else Cause.HAS_PRIORITY, rival.id


@kernel
def _count_wait(world: World, slot: int, cause: Cause) -> None:
    vehicle = world.vehicles[slot]
    if cause == Cause.EXIT_FULL or cause == Cause.EXIT_OBSTRUCTED or cause == Cause.LOOP_FULL:
        wait_for_exit(world, slot, cause)
        return
    vehicle.exit_full_for = 0.0
    if cause != Cause.NONE and vehicle.speed < STILL_MPS:
        vehicle.waited += world.run[0].dt
