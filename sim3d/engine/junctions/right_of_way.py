"""Who goes first when two could: the rules of the road, tempered by patience.

Nothing here keeps anyone safe; grants do that.
"""

import math

from sim3d.engine.core.codes import Aspect, Cause
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.crosswalks import will_be_clear
from sim3d.engine.vehicles.braking import STILL_MPS
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.vehicle import Behaviour
from sim3d.network.tables.rows import Precedence

PATIENCE_S = 20.0
END_OF_GREEN_S = 8.0  # long enough for oncoming traffic to clear, and for a start from rest
TO_MIDDLE_S = 1.2  # gaps are judged where paths meet, which is about this far past the line
TOGETHER_S = 1.0
LONGEST_RING = 8


@kernel
def may_request(vehicle: Record) -> bool:
    """Whether the vehicle's state lets it ask for a grant."""
    behaviour = vehicle.machine.behaviour
    is_going = behaviour == Behaviour.DRIVE or behaviour == Behaviour.ADAPT
    return (is_going or behaviour == Behaviour.GIVE_WAY) and vehicle.stop == NONE


@kernel
def priority_wait(world: World, vehicle: Record) -> float:
    """The vehicle's wait, if that has earned it priority; otherwise 0."""
    signal = world.turns[vehicle.turn].signal
    if signal != NONE:
        if world.aspects[signal] == Aspect.RED:
            return 0.0
        controller = world.controller_states[world.signals[signal].controller]
        if controller.green_left < END_OF_GREEN_S:
            return vehicle.waited
    return vehicle.waited if vehicle.waited > PATIENCE_S else 0.0


@kernel
def goes_before_person(world: World, vehicle: Record, crosswalk: int, person_waited: float) -> bool:
    """Whether a vehicle goes before a person at the kerb. At a signal, WALK is theirs alone."""
    return (
        world.crosswalks[crosswalk].signal == NONE and priority_wait(world, vehicle) > person_waited
    )


@kernel
def person_to_wait_for(world: World, vehicle: Record) -> tuple[Cause, int]:
    turn = world.turns[vehicle.turn]
    cause, person = Cause.NONE, NONE
    for index in range(turn.first_crossing, turn.first_crossing + turn.crossing_count):
        crossing = world.crossings[index]
        use = world.crosswalk_uses[crossing.crosswalk]
        if crossing.clear_at[vehicle.kind] < 0:
            continue
        if use.user != NONE and not will_be_clear(world, vehicle, crossing):
            return Cause.PERSON_CROSSING, use.user
        if use.waiter != NONE and not goes_before_person(
            world, vehicle, crossing.crosswalk, use.waited
        ):
            cause, person = Cause.PERSON_WAITING, use.waiter
    return cause, person


@kernel
def vehicle_to_let_by(world: World, crosswalk_index: int, person_waited: float) -> int:
    """The id of a vehicle that has waited so long that people at a zebra hold back, or NONE."""
    crosswalk = world.crosswalks[crosswalk_index]
    for index in range(
        crosswalk.first_crossing, crosswalk.first_crossing + crosswalk.crossing_count
    ):
        turn = world.crossings[index].turn
        slot = world.lane_queues[world.turns[turn].from_lane].first
        if slot != NONE:
            vehicle = world.vehicles[slot]
            is_ready = vehicle.turn == turn and may_request(vehicle) and vehicle.exit_full_for == 0
            if is_ready and goes_before_person(world, vehicle, crosswalk_index, person_waited):
                return vehicle.id
    return NONE


@kernel
def find_rival(world: World, slot: int) -> int:
    """The slot of a vehicle without a grant that this one should let go first, or NONE."""
    vehicle = world.vehicles[slot]
    turn = world.turns[vehicle.turn]
    gap = (
        turn.critical_gap
        - TO_MIDDLE_S
        + _time_to_line(world, vehicle) * (vehicle.speed > STILL_MPS)
    )
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        conflict = world.conflicts[index]
        rival = _next_to_arrive(world, world.conflict_turns[index].turn, gap)
        if rival == NONE or conflict.precedence == Precedence.SAME_LANE:
            continue
        other = world.vehicles[rival]
        if (
            conflict.clear_at[other.kind, vehicle.kind] > 0
            and _goes_first(world, other, vehicle, conflict.precedence)
            and _is_ready(world, other)
            and not _waits_for(world, rival, slot)
        ):
            return rival
    return NONE


@kernel
def _next_to_arrive(world: World, turn: int, within: float) -> int:
    """The first vehicle that will want a turn within so many seconds, or NONE."""
    slot: int = world.lane_queues[world.turns[turn].from_lane].first
    while slot != NONE:
        other = world.vehicles[slot]
        if not other.granted:
            if not may_request(other) or _time_to_line(world, other) > within:
                return NONE
            if other.turn == turn:
                return slot
            if other.speed < STILL_MPS:  # it holds up those behind it
                return NONE
        slot = world.lane_links[slot].behind
    return NONE


@kernel
def _time_to_line(world: World, vehicle: Record) -> float:
    """At the mean of its speed and the speed it could reach there."""
    line = to_line(world, vehicle)
    reachable = math.sqrt(vehicle.speed**2 + 2 * vehicle.max_acceleration * line)
    arrival = min(reachable, world.lanes[vehicle.lane].speed_limit * vehicle.speed_factor)
    return 2 * line / (vehicle.speed + arrival)


@kernel
def _goes_first(world: World, other: Record, vehicle: Record, precedence: int) -> bool:
    if _faces_red(world, vehicle) != _faces_red(world, other):
        return _faces_red(world, vehicle)
    theirs, mine = priority_wait(world, other), priority_wait(world, vehicle)
    if theirs != mine:
        return theirs > mine
    if precedence == Precedence.IN_TURN:
        came_first = other.requested_at != NONE and other.requested_at < vehicle.requested_at
        return came_first and not (vehicle.speed == 0 and _neighbour_just_went(world, vehicle))
    return precedence == Precedence.GIVES_WAY


@kernel
def _faces_red(world: World, vehicle: Record) -> bool:
    signal = world.turns[vehicle.turn].signal
    return signal != NONE and world.aspects[signal] == Aspect.RED


@kernel
def _is_ready(world: World, vehicle: Record) -> bool:
    """Nobody waits for a vehicle that could not go anyway, until it has waited very long."""
    if vehicle.exit_full_for > 0:
        return False
    return vehicle.waited > 2 * PATIENCE_S or person_to_wait_for(world, vehicle)[0] == Cause.NONE


@kernel
def _neighbour_just_went(world: World, vehicle: Record) -> bool:
    """Where drivers take turns, those side by side take theirs together."""
    way, run = world.ways[world.lanes[vehicle.lane].way], world.run[0]
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        if lane != vehicle.lane and run.tick * run.dt - world.last_grants[lane] < TOGETHER_S:
            return True
    return False


@kernel
def _waits_for(world: World, slot: int, target: int) -> bool:
    """Whether giving way would close a ring of drivers who each wait for the next."""
    for _ in range(LONGEST_RING):
        slot = world.vehicles[slot].rival
        if slot == target:
            return True
        if slot == NONE:
            break
    return False
