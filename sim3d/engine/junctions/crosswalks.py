"""A crosswalk is held strip by strip, so a driver passes behind and between people.

A person in the road waits only for a vehicle that is sure to get through, which waits for nobody.
So any other vehicle takes a strip only once all on the crosswalk are past it.
"""

import math

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.junctions.arrival_times import time_between
from sim3d.engine.junctions.grants import (
    holds_whole_turn,
    is_asked_for,
    past_line,
    to_waiting_point,
)
from sim3d.engine.junctions.ordering import is_overdue
from sim3d.engine.vehicles.braking import SAFETY_GAP_M, STORAGE_GAP_M
from sim3d.jit import NONE, Record, kernel
from sim3d.network.roads.cross_section import LANE_WIDTH_M

STAND_OFF_M = 0.45  # from a strip to a person's centre
BEHIND_M = 0.6  # how much farther a person gets before a driver sets off behind them
IN_FRONT_S = 1.5  # the least by which a driver clears a strip before a person gets to it
AFTER_CROWD_S = 5.0  # for which drivers look out for stragglers, on WALK
HEEDED_S = 3.0  # more than that: at a zebra, someone who would soon be there is worth stopping for
PATIENCE_S = 20.0  # after which a driver no longer waits for people who came later

# The log-odds that a driver yields at a zebra, after Bertulis and Dulaski (2014): 75% at 32 km/h
# and 17% at 60 km/h on two lanes, and 9% on four.
YIELD_AT_REST, YIELD_PER_MPS, YIELD_PER_LANE = 4.17, -0.345, -0.36
YIELD_AT_BEACON = 0.86  # from FHWA-HRT-10-043
YIELD_IN_ROAD = 1.5  # for someone who stands between lanes


@kernel
def strip_from_kerb(world: World, crossing: Record, kind: int, kerb: Record) -> tuple[float, float]:
    """How far out from a kerb a person's centre must keep off a vehicle's strip: from and to."""
    near, far = crossing.strip_from[kind] - STAND_OFF_M, crossing.strip_to[kind] + STAND_OFF_M
    length = world.crosswalks[crossing.crosswalk].length
    return (near, far) if kerb.is_first else (length - far, length - near)


@kernel
def holds_strip(world: World, holder: Record, crossing: Record) -> bool:
    is_granted = holds_whole_turn(holder) or _is_early(world, holder, crossing)
    return is_granted and past_line(world, holder) < crossing.clear_at[holder.kind]


@kernel
def is_sure_to_get_through(world: World, holder: Record, crossing: Record) -> bool:
    if _leads_onto_ring(world, holder, crossing):
        return _has_room_beyond(world, holder, crossing)
    return holds_whole_turn(holder)


@kernel
def _has_room_beyond(world: World, holder: Record, crossing: Record) -> bool:
    """Whether its tail would get off the crosswalk, even if all ahead braked their hardest."""
    room = holder.safe_room + SAFETY_GAP_M
    if not holds_whole_turn(holder):
        room = min(room, to_waiting_point(world, holder))
    return past_line(world, holder) + room - STORAGE_GAP_M > crossing.clear_at[holder.kind]


@kernel
def _leads_onto_ring(world: World, vehicle: Record, crossing: Record) -> bool:
    """A queue on a roundabout can hold a vehicle on the crosswalk by which it comes in."""
    return world.turns[crossing.turn].is_on_ring and _is_early(world, vehicle, crossing)


@kernel
def _is_early(world: World, vehicle: Record, crossing: Record) -> bool:
    waiting_point = world.turns[crossing.turn].wait_at[vehicle.kind]
    return waiting_point == 0 or crossing.reach_at[vehicle.kind] < waiting_point


@kernel
def person_to_wait_for(world: World, vehicle: Record, is_whole: bool) -> tuple[Cause, int]:
    """Why the vehicle may not have the strips that it asks for, and the person's id."""
    turn = world.turns[vehicle.turn]
    cause, who = Cause.NONE, NONE
    for index in range(turn.first_crossing, turn.first_crossing + turn.crossing_count):
        crossing = world.crossings[index]
        use = world.crosswalk_uses[crossing.crosswalk]
        is_asked = is_asked_for(vehicle, _is_early(world, vehicle, crossing), is_whole)
        if not is_asked or crossing.clear_at[vehicle.kind] < 0:
            continue
        if cause == Cause.NONE and _has_just_been_crowded(world, vehicle, crossing):
            cause = Cause.LOOKING
        if use.first_user == NONE and use.next_user == NONE:
            continue
        nose = -to_line(world, vehicle)
        through_in = time_between(world, vehicle, turn, nose, crossing.clear_at[vehicle.kind])
        is_sure = is_whole and not _leads_onto_ring(world, vehicle, crossing)
        needed = through_in + IN_FRONT_S if is_sure else math.inf
        if use.next_user != NONE and _stops_for_next_user(world, vehicle, crossing, needed):
            cause, who = Cause.PERSON_WAITING, world.people[use.next_user].id
        slot = use.first_user
        while slot != NONE:
            claim = _claim_of(world, slot, vehicle, crossing, needed)
            if claim == Cause.PERSON_CROSSING:
                return claim, world.people[slot].id
            if claim != Cause.NONE:
                cause, who = claim, world.people[slot].id
            slot = world.person_notes[slot].next_user
    return cause, who


@kernel
def _stops_for_next_user(world: World, vehicle: Record, crossing: Record, needed: float) -> bool:
    """Whether a driver at a zebra stops for someone who has not quite reached its kerb.

    At a roundabout drivers watch the ring, and see people only once they are at the kerb.
    """
    if world.turns[crossing.turn].is_on_ring:
        return False
    use = world.crosswalk_uses[crossing.crosswalk]
    is_zebra = world.crosswalks[crossing.crosswalk].signal == NONE
    is_heeded = is_zebra and use.next_in < needed + HEEDED_S and vehicle.waited < PATIENCE_S
    return is_heeded and _is_willing(world, vehicle, world.people[use.next_user], crossing)


@kernel
def _has_just_been_crowded(world: World, vehicle: Record, crossing: Record) -> bool:
    since = world.run[0].tick * world.run[0].dt - world.last_crowds[crossing.crosswalk]
    return since < AFTER_CROWD_S and not _is_early(world, vehicle, crossing)


@kernel
def _claim_of(world: World, slot: int, vehicle: Record, crossing: Record, needed: float) -> Cause:
    """What one person means to a driver who needs a strip for so long."""
    person = world.people[slot]
    near, far = strip_from_kerb(world, crossing, vehicle.kind, world.kerbs[person.kerb])
    reaches_it_in = (near - person.out) / person.pace
    if person.granted:
        if person.may_go_back_to >= far + BEHIND_M:
            return Cause.NONE
        is_walking_in = person.goes_to > near and reaches_it_in < needed
        if person.may_go_to > near or is_walking_in or needed == math.inf:
            return Cause.PERSON_CROSSING
        if person.goes_to > near:
            return Cause.NONE
    elif world.crosswalk_uses[crossing.crosswalk].is_obstructed or is_overdue(world, vehicle):
        return Cause.NONE
    if world.crosswalks[crossing.crosswalk].signal != NONE:
        return Cause.PERSON_WAITING if reaches_it_in < needed else Cause.NONE
    is_heeded = reaches_it_in < needed + HEEDED_S and _is_willing(world, vehicle, person, crossing)
    has_had_enough = not person.granted and has_waited_longer(world, vehicle, crossing.crosswalk)
    return Cause.PERSON_WAITING if is_heeded and not has_had_enough else Cause.NONE


@kernel
def is_held_by_people(vehicle: Record) -> bool:
    return vehicle.refusal == Cause.PERSON_CROSSING or vehicle.refusal == Cause.PERSON_WAITING


@kernel
def has_waited_longer(world: World, vehicle: Record, crosswalk: int) -> bool:
    """Whether a driver at a zebra goes before those at its kerbs."""
    return vehicle.waited > max(PATIENCE_S, world.crosswalk_uses[crosswalk].waited)


@kernel
def _is_willing(world: World, vehicle: Record, person: Record, crossing: Record) -> bool:
    """Each driver draws once for each junction, so one who slows stays willing."""
    crosswalk = world.crosswalks[crossing.crosswalk]
    share: float = crosswalk.yield_share
    if math.isnan(share):
        speed = min(vehicle.speed, world.turns[crossing.turn].speed)
        more_lanes = max(round(crosswalk.length / LANE_WIDTH_M) - 2, 0)
        odds = YIELD_AT_REST + YIELD_PER_MPS * speed + YIELD_PER_LANE * more_lanes
        share = 1 / (1 + math.exp(-odds - YIELD_IN_ROAD * person.on_road))
    if crosswalk.has_beacon:
        share = max(share, YIELD_AT_BEACON)
    return uniform(world, vehicle.key, Purpose.YIELD, vehicle.draws) < share
