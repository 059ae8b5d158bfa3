"""Decides which vehicles may enter the junction ahead, and how far.

People on the crosswalk and those who hold a grant bar anyone. The rest is courtesy, which the chart
is shown as a percept, and which binds only a driver whose state gives way.
"""

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.crosswalks import person_to_wait_for
from sim3d.engine.junctions.diversions import divert, find_way_round_closure, look_for_other_way
from sim3d.engine.junctions.exits import exit_refusal, wait_for_exit
from sim3d.engine.junctions.grants import grant, may_request, return_grant, to_waiting_point
from sim3d.engine.junctions.ordering import holder_in_the_way
from sim3d.engine.junctions.right_of_way import (
    find_rival,
    has_waited_long,
    is_still_looking,
    shows_red,
)
from sim3d.engine.routing.lane_planning import choose_exit_lane
from sim3d.engine.vehicles.braking import (
    FIRM_MPS2,
    STILL_MPS,
    WAITING_GAP_M,
    notice_distance,
    stopping_distance,
)
from sim3d.engine.vehicles.car_following import find_leaders
from sim3d.engine.vehicles.conduct import gives_way_to
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Courtesy

REQUEST_MARGIN_M = 4.0
QUEUING_CROWDING = 0.9

Refusal = tuple[Cause, int, int]  # why, the id of whom it is for, and the slot if that is a rival


@kernel
def has_work_at_line(world: World, slot: int) -> bool:
    """Whether `settle_vehicle` would change anything, as things stand before anyone is settled."""
    vehicle = world.vehicles[slot]
    if vehicle.refusal != Cause.NONE:
        return True
    if vehicle.granted:
        gives_back = _returns_grant(world, vehicle) or _is_held_short_of_exit(world, vehicle)
        return gives_back or _asks_for_the_rest(world, vehicle)
    return _asks_to_enter(world, slot)


@kernel
def settle_vehicle(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    if vehicle.machine.behaviour.act == Act.DIVERT and not vehicle.machine.has_acted:
        vehicle.machine.hindrance = divert(world, vehicle).value
    vehicle.refusal, vehicle.rival, vehicle.other_turn = Cause.NONE.value, NONE, NONE
    if not vehicle.granted:
        if _asks_to_enter(world, slot):
            _answer(world, slot, _enter(world, slot))
    elif _returns_grant(world, vehicle):
        return_grant(world, slot)
    elif _is_held_short_of_exit(world, vehicle):
        vehicle.cleared = False
    elif _asks_for_the_rest(world, vehicle):
        cause, vehicle.refused_for, vehicle.rival = _refusal(world, slot, True)
        vehicle.cleared = cause == Cause.NONE
        _answer(world, slot, cause)


@kernel
def is_refused_again(world: World, slot: int) -> bool:
    """Whether its last answer stands, so that `settle_vehicle` would change only how long it waits.

    It writes nothing that another's answer depends on, so threads can share the junctions' work.
    """
    vehicle = world.vehicles[slot]
    if vehicle.refusal == Cause.NONE or vehicle.turn == NONE or has_waited_long(world, vehicle):
        return False
    if vehicle.granted:
        if not _asks_for_the_rest(world, vehicle):
            return False
        (cause, who, rival), is_granted = _refusal(world, slot, True), False
    elif _asks_to_enter(world, slot) and _keeps_open_exit(world, vehicle):
        (cause, who, rival), is_granted = _judge_entry(world, slot)
    else:
        return False
    if is_granted or cause != vehicle.refusal or rival != vehicle.rival:
        return False
    vehicle.refused_for = who
    return True


@kernel
def _keeps_open_exit(world: World, vehicle: Record) -> bool:
    """Whether `_enter` would get past the exit, and change nothing on the way."""
    may_choose = vehicle.waited == 0 and world.lanes[vehicle.lane].has_spare_turns
    is_settled = vehicle.requested_at != NONE and vehicle.other_turn == NONE
    if may_choose or not is_settled or vehicle.exit_full_for > 0:
        return False
    return world.run[0].obstacle_count == 0 and exit_refusal(world, vehicle)[0] == Cause.NONE


@kernel
def wait_for_grant(world: World, vehicle: Record) -> None:
    if vehicle.speed < STILL_MPS:
        vehicle.waited += world.run[0].dt


@kernel
def _returns_grant(world: World, vehicle: Record) -> bool:
    room = to_line(world, vehicle) - 0.1
    return not may_request(vehicle) and stopping_distance(vehicle.speed, FIRM_MPS2) < room


@kernel
def _is_held_short_of_exit(world: World, vehicle: Record) -> bool:
    """In a queue on a roundabout, it must not keep people waiting at the crosswalk ahead."""
    turn = world.turns[vehicle.turn]
    if not (turn.is_on_ring and vehicle.cleared and turn.wait_at[vehicle.kind] > 0):
        return False
    return _is_queuing(vehicle) and to_waiting_point(world, vehicle) > WAITING_GAP_M


@kernel
def _is_queuing(vehicle: Record) -> bool:
    return vehicle.speed < STILL_MPS and vehicle.crowding > QUEUING_CROWDING


@kernel
def _asks_to_enter(world: World, slot: int) -> bool:
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    # A state that is only passed through, on the way to one that stops, asks for nothing.
    is_passing_through = vehicle.machine.ticks == 0 and not vehicle.machine.behaviour.asks_at_once
    if vehicle.turn == NONE or vehicle.clearing or not may_request(vehicle) or is_passing_through:
        return False
    within = notice_distance(vehicle) + REQUEST_MARGIN_M + world.lanes[vehicle.lane].box
    if to_line(world, vehicle) >= within or vehicle.lanes_to_change != 0:
        return False
    if ahead == NONE:
        return True
    other = world.vehicles[ahead]  # a cyclist who has filtered may still be beside it
    return other.granted and other.along - other.length > vehicle.along


@kernel
def _asks_for_the_rest(world: World, vehicle: Record) -> bool:
    if vehicle.cleared or not may_request(vehicle):
        return False
    is_near = to_waiting_point(world, vehicle) < notice_distance(vehicle) + REQUEST_MARGIN_M
    # Off a roundabout it goes on asking, since those behind it wait until it has the whole turn.
    return not world.turns[vehicle.turn].is_on_ring or (is_near and not _is_queuing(vehicle))


@kernel
def _enter(world: World, slot: int) -> Cause:
    """Grant the whole turn, or else the way to its waiting point. Returns why not the whole."""
    vehicle, run = world.vehicles[slot], world.run[0]
    if vehicle.requested_at == NONE:
        vehicle.requested_at = run.tick
    is_shut_out = vehicle.is_on_route and vehicle.exit_wait > 0 and vehicle.speed == 0
    if vehicle.waited == 0 or is_shut_out:  # at other times, it would undo a diversion
        choose_exit_lane(world, vehicle)
    cause = _exit_refusal(world, slot)
    if cause != Cause.NONE:
        return cause
    (cause, vehicle.refused_for, vehicle.rival), is_granted = _judge_entry(world, slot)
    if is_granted:
        grant(world, slot, cause == Cause.NONE and _asks_for_whole(world, vehicle))
    return cause


@kernel
def _asks_for_whole(world: World, vehicle: Record) -> bool:
    turn = world.turns[vehicle.turn]
    return not (turn.wait_at[vehicle.kind] > 0 and turn.is_on_ring)


@kernel
def _judge_entry(world: World, slot: int) -> tuple[Refusal, bool]:
    """Why it may not have all that it asks for, and whether it may have any."""
    vehicle = world.vehicles[slot]
    turn, is_whole = world.turns[vehicle.turn], _asks_for_whole(world, vehicle)
    refusal = _refusal(world, slot, is_whole)
    if refusal[0] == Cause.NONE:
        looks = gives_way_to(vehicle, Courtesy.TRAFFIC) and is_still_looking(world, vehicle)
        return (Cause.LOOKING if looks else Cause.NONE, refusal[1], refusal[2]), not looks
    if not is_whole or turn.wait_at[vehicle.kind] <= 0 or shows_red(world, turn):
        return refusal, False
    of_first_stretch = _refusal(world, slot, False)
    if of_first_stretch[0] != Cause.NONE:
        return of_first_stretch, False
    return refusal, True


@kernel
def _exit_refusal(world: World, slot: int) -> Cause:
    vehicle = world.vehicles[slot]
    if not gives_way_to(vehicle, Courtesy.FULL_EXIT):
        return Cause.NONE
    if find_way_round_closure(world, vehicle):
        return Cause.ROAD_CLOSED
    cause, vehicle.refused_for = exit_refusal(world, vehicle)
    if cause == Cause.NONE:
        vehicle.exit_full_for = 0.0
    else:
        wait_for_exit(world, slot, cause)
        look_for_other_way(world, slot, cause)
    return cause


@kernel
def _refusal(world: World, slot: int, is_whole: bool) -> Refusal:
    """Why the vehicle may not have the rest of its turn, or its first stretch."""
    vehicle = world.vehicles[slot]
    cause, person = person_to_wait_for(world, vehicle, is_whole)
    is_heeded = cause == Cause.PERSON_CROSSING or gives_way_to(vehicle, Courtesy.PEOPLE)
    if cause != Cause.NONE and is_heeded:
        return cause, person, NONE
    cause, rival = Cause.HAS_PRIORITY, NONE
    if gives_way_to(vehicle, Courtesy.TRAFFIC):
        rival = find_rival(world, slot, is_whole)
    if rival == NONE:
        cause, rival = Cause.JUNCTION_IN_USE, holder_in_the_way(world, vehicle, is_whole)
    if rival == NONE:
        return Cause.NONE, person, NONE
    cause = cause if world.turns[vehicle.turn].keeps_clear else Cause.MERGING
    return cause, world.vehicles[rival].id, rival


@kernel
def _answer(world: World, slot: int, cause: Cause) -> None:
    vehicle = world.vehicles[slot]
    vehicle.refusal = cause.value
    if cause != Cause.NONE:
        wait_for_grant(world, vehicle)
    if vehicle.granted:
        find_leaders(world, slot)
