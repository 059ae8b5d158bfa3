"""Whether a vehicle can fall into order with those who hold a grant, before or behind each.

Whoever holds a whole turn follows only others who do, so it never has to wait inside. A roundabout
is the exception: there, all follow each other as on a road.
"""

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import holds_whole_turn, is_asked_for, margin_of, past_line
from sim3d.engine.vehicles.braking import (
    QUEUE_GAP_M,
    SAFETY_GAP_M,
    WAITING_GAP_M,
    closing_distance,
)
from sim3d.engine.vehicles.car_following import (
    WAITERS_CLOSER_M,
    can_brake_for,
    crowding_at_conflict,
    wanted_gap,
)
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import Control, Precedence, Side

UNDER_WAY_MPS = 2.0
JOINING_CROWDING = 1.4
CUTTING_IN_CROWDING = 1.0
CUTTING_IN_GAP_M = 5.0  # it leaves slack, so that a ring of followers can always turn
CROSSED_MPS2, JOINED_MPS2 = 2.9, 1.8  # the braking that would do, if the one who cuts in stalled
JOINED_ON_RING_MPS2 = 2.4  # there drivers expect it
TAKING_TURNS_M = 11.0  # at stop signs, the lead that one has before the next sets off
MOST_WAITERS = 2  # at a signal, or in a median
OVER_THE_LINE_M = 0.8  # a second waiter must get this far, or red would catch it on the line


@kernel
def holder_in_the_way(world: World, vehicle: Record, is_whole: bool) -> int:
    """The slot of a holder that bars the rest of the turn, or only its first stretch; or NONE."""
    turn = world.turns[vehicle.turn]
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        slot = world.turn_queues[world.conflict_turns[index].turn].first
        while slot != NONE:
            other = world.vehicles[slot]
            if other.id != vehicle.id and _bars(
                world, vehicle, other, world.conflicts[index], is_whole
            ):
                return slot
            slot = world.turn_links[slot].behind
    return NONE if is_whole or turn.is_on_ring else _last_waiter_if_full(world, vehicle)


@kernel
def _bars(world: World, vehicle: Record, other: Record, conflict: Record, is_whole: bool) -> bool:
    margin, nose = margin_of(world, conflict, other, vehicle), past_line(world, other)
    if nose >= margin.clear_at:
        return False
    ahead_by, is_on_ring = nose + to_line(world, vehicle), world.turns[vehicle.turn].is_on_ring
    may_wait = not (holds_whole_turn(other) or is_on_ring)
    if conflict.precedence == Precedence.SAME_LANE:
        return may_wait and ahead_by > 0 and (is_whole or conflict.turn != vehicle.turn)
    if not is_asked_for(vehicle, margin.is_early, is_whole):
        return False
    if may_wait and not margin.is_early_for_them:
        return _clears_first(world, vehicle, other, conflict, is_whole)
    if ahead_by > margin.lead - SAFETY_GAP_M:
        return may_wait or not _can_go_after(world, vehicle, other, conflict, ahead_by)
    return not ((is_whole or is_on_ring) and _can_cut_in(world, vehicle, other, conflict, ahead_by))


@kernel
def _clears_first(
    world: World, vehicle: Record, waiter: Record, conflict: Record, is_whole: bool
) -> bool:
    """Whether the vehicle must keep off ground that a waiter has yet to be granted."""
    if is_overdue(world, waiter) and not vehicle.granted:
        return True
    side = world.movements[world.turns[vehicle.turn].movement].side
    may_stand_there = side == Side.KERB and conflict.precedence == Precedence.GOES_FIRST
    return not (is_whole or may_stand_there)


@kernel
def is_overdue(world: World, vehicle: Record) -> bool:
    """Whether it is still in the junction, now that its phase has ended."""
    signal = world.turns[vehicle.turn].signal
    return vehicle.granted and signal != NONE and world.aspects[signal] == Aspect.RED


@kernel
def _can_go_after(
    world: World, vehicle: Record, other: Record, conflict: Record, ahead_by: float
) -> bool:
    margin = margin_of(world, conflict, other, vehicle)
    is_under_way = other.speed > UNDER_WAY_MPS or other.acceleration > 0
    queues_inside = conflict.precedence == Precedence.MERGES or world.turns[vehicle.turn].is_on_ring
    gap = ahead_by - margin.lead + SAFETY_GAP_M
    is_at_stop_sign = world.lanes[vehicle.lane].control == Control.STOP
    if is_at_stop_sign and conflict.precedence == Precedence.IN_TURN and gap < TAKING_TURNS_M:
        return False
    return (
        (is_under_way or queues_inside)
        and can_brake_for(world, vehicle, other.speed, gap)
        and crowding_at_conflict(world, vehicle, other, conflict, gap) < JOINING_CROWDING
    )


@kernel
def _can_cut_in(
    world: World, vehicle: Record, other: Record, conflict: Record, ahead_by: float
) -> bool:
    """One who gives way has judged the gap by time already, so here it need only be easy."""
    gap = margin_of(world, conflict, other, vehicle).lag - ahead_by + SAFETY_GAP_M
    if gap < CUTTING_IN_GAP_M or conflict.precedence == Precedence.IN_TURN:
        return False
    if conflict.precedence == Precedence.GIVES_WAY:
        joined = JOINED_ON_RING_MPS2 if world.turns[vehicle.turn].is_on_ring else JOINED_MPS2
        braking = CROSSED_MPS2 if conflict.crosses else joined
        is_easy = gap > QUEUE_GAP_M + closing_distance(other.speed, vehicle.speed, braking)
    else:
        is_easy = wanted_gap(other, vehicle.speed) < CUTTING_IN_CROWDING * gap
    return is_easy and can_brake_for(world, other, vehicle.speed, gap)


@kernel
def _last_waiter_if_full(world: World, vehicle: Record) -> int:
    """The last of those who wait on its turn, if they leave it no place over the line."""
    turn, last = world.turns[vehicle.turn], NONE
    turns_across = world.movements[turn.movement].side != Side.KERB
    places = MOST_WAITERS if (turn.signal != NONE and turns_across) or turn.crosses_median else 1
    nose = turn.wait_at[vehicle.kind] - WAITING_GAP_M
    slot: int = world.turn_queues[vehicle.turn].first
    while slot != NONE:
        other = world.vehicles[slot]
        if not holds_whole_turn(other):
            nose = min(nose, turn.wait_at[other.kind] - WAITING_GAP_M) - other.length
            nose -= QUEUE_GAP_M - WAITERS_CLOSER_M
            places, last = places - 1, slot
        slot = world.turn_links[slot].behind
    return (
        last if places < 1 or nose < max(OVER_THE_LINE_M, turn.waits_from[vehicle.kind]) else NONE
    )
