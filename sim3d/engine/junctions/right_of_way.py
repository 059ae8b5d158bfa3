"""Who goes first when two could: the rules of the road, and the gaps that drivers take.

Nothing here keeps anyone safe; grants do that.
"""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.junctions.arrival_times import MEAN_ACCELERATION, is_coming, time_between
from sim3d.engine.junctions.crosswalks import is_held_by_people
from sim3d.engine.junctions.grants import holds_whole_turn, is_asked_for, margin_of, past_line
from sim3d.engine.junctions.ordering import is_overdue
from sim3d.engine.lanes.letting_in import ask_to_be_let_in
from sim3d.engine.vehicles.braking import LINE_GAP_M, QUEUED_MPS, STILL_MPS
from sim3d.engine.vehicles.conduct import is_heavy, stops_for
from sim3d.engine.vehicles.drivers import wanted_speed
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Stop
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import Control, Precedence
from sim3d.network.vehicle_kinds import BICYCLE

PATIENCE_S = 20.0  # after which slow traffic lets a driver in
HEAVY_GAP_S, HEAVY_FOLLOW_UP_S = 1.0, 0.9  # more, for a truck or a bus
CYCLIST_GAP_S = 3.2  # before one, where there is no sign
LEEWAY_S = 0.5  # fitted: the manual's gaps go with random arrivals, and traffic comes in platoons
LOOKING_S = 3.0  # the most that a first look from a stop sign takes
SIZING_UP_S, RECENT_S = 5.0, 15.0  # more, at a priority road on which traffic has lately come
DISCHARGE_GAP_S, UP_TO_SPEED = 1.3, 0.92  # more, in front of a queue that is pulling away on green
UNHURRIED_GAP_S = 2.0  # more, for a driver who has not had to queue or wait
GETTING_THROUGH_M = 4.0
IMMINENT_S = 3.0
TOGETHER_S = 1.5
LONGEST_RING = 8


@kernel
def find_rival(world: World, slot: int, is_whole: bool) -> int:
    """The slot of a vehicle that this one should let go first, or NONE.

    After a long wait it asks to be let in, but only if all in its way are slow or queued.
    """
    vehicle, turn = world.vehicles[slot], world.turns[world.vehicles[slot].turn]
    conflicts = range(turn.first_conflict, turn.first_conflict + turn.conflict_count)
    may_ask, found = has_waited_long(world, vehicle), NONE
    for index in conflicts:
        rival = _rival_at(world, slot, world.conflicts[index], is_whole)
        if rival != NONE and not (may_ask and _is_queued(world, world.vehicles[rival])):
            return rival
    for index in conflicts if may_ask else range(0):
        rival = _rival_at(world, slot, world.conflicts[index], is_whole)
        if rival != NONE:
            ask_to_be_let_in(world, slot, rival)
            found = found if stops_for(world.vehicles[rival], Stop.MERGING_DRIVER) else rival
    return found


@kernel
def is_still_looking(world: World, vehicle: Record) -> bool:
    """Whether a driver at a sign has yet to finish looking. It is quicker behind another."""
    run, turn = world.run[0], world.turns[vehicle.turn]
    if turn.follow_up == 0:
        return False
    follow_up = turn.follow_up + HEAVY_FOLLOW_UP_S * is_heavy(vehicle)
    last_went = world.last_grants[vehicle.lane]
    looked = (run.tick - vehicle.requested_at) * run.dt + run.stop_time
    came_alone = vehicle.requested_at * run.dt - last_went > 2 * follow_up
    if (
        came_alone
        and vehicle.stood_at_line >= 0
        and world.lanes[vehicle.lane].control == Control.STOP
    ):
        share = uniform(world, vehicle.key, Purpose.LOOK, vehicle.draws)
        return looked < share * LOOKING_S + SIZING_UP_S * _has_seen_traffic(world, turn)
    return run.tick * run.dt - last_went < follow_up


@kernel
def _has_seen_traffic(world: World, turn: Record) -> bool:
    now = world.run[0].tick * world.run[0].dt
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        lane = world.turns[world.conflict_turns[index].turn].from_lane
        if world.lanes[lane].control == Control.NONE and now - world.last_grants[lane] < RECENT_S:
            return True
    return False


@kernel
def has_waited_long(world: World, vehicle: Record) -> bool:
    return vehicle.waited > PATIENCE_S and world.turns[vehicle.turn].signal == NONE


@kernel
def _is_queued(world: World, vehicle: Record) -> bool:
    return not vehicle.granted and (vehicle.speed < QUEUED_MPS or _must_slow(world, vehicle))


@kernel
def _must_slow(world: World, vehicle: Record) -> bool:
    """Whether a queue is crawling through the junction ahead of it, or it is letting someone in."""
    slot, crawling = world.turn_queues[vehicle.turn].first, 0
    while slot != NONE:
        crawling += world.vehicles[slot].speed < QUEUED_MPS
        slot = world.turn_links[slot].behind
    return crawling > 1 or stops_for(vehicle, Stop.MERGING_DRIVER)


@kernel
def _rival_at(world: World, slot: int, conflict: Record, is_whole: bool) -> int:
    vehicle, theirs = world.vehicles[slot], world.turns[conflict.turn]
    if conflict.precedence == Precedence.SAME_LANE:
        return NONE
    is_on_red = not vehicle.granted and shows_red(world, world.turns[vehicle.turn])
    if conflict.precedence == Precedence.GIVES_WAY or (is_on_red and not shows_red(world, theirs)):
        rival = _holder_too_near(world, slot, conflict, is_whole)
        is_outranked = (is_on_red or not shows_red(world, theirs)) and not is_overdue(
            world, vehicle
        )
        if rival == NONE and is_outranked:
            return _comer_too_near(world, slot, conflict, is_whole)
        return rival
    if conflict.precedence == Precedence.GOES_FIRST or vehicle.granted:
        return NONE
    return _first_come(world, slot, conflict, is_whole)


@kernel
def shows_red(world: World, turn: Record) -> bool:
    return turn.signal != NONE and world.aspects[turn.signal] == Aspect.RED


@kernel
def _is_at_stake(
    world: World, vehicle: Record, other: Record, conflict: Record, is_whole: bool
) -> bool:
    margin = margin_of(world, conflict, other, vehicle)
    is_asked = is_asked_for(vehicle, margin.is_early, is_whole)
    return is_asked and margin.clear_at > 0


@kernel
def _holder_too_near(world: World, slot: int, conflict: Record, is_whole: bool) -> int:
    """A holder that the vehicle would go in front of, with less than the critical gap."""
    vehicle = world.vehicles[slot]
    rival: int = world.turn_queues[conflict.turn].first
    while rival != NONE:
        other = world.vehicles[rival]
        nose, margin = past_line(world, other), margin_of(world, conflict, other, vehicle)
        is_ahead = nose + to_line(world, vehicle) > margin.lag
        is_past = nose >= margin.clear_at
        if not is_past and other.speed < QUEUED_MPS and has_waited_long(world, vehicle):
            return NONE  # those behind it are coming up to a queue
        has_claim = holds_whole_turn(other) or margin.is_early_for_them
        if (
            _is_at_stake(world, vehicle, other, conflict, is_whole)
            and not (is_past or (is_ahead and has_claim))
            and _spare_time(world, vehicle, other, conflict, nose) < 0
            and (has_claim or _will_go(world, slot, rival))
        ):
            return rival
        rival = world.turn_links[rival].behind
    return NONE


@kernel
def _comer_too_near(world: World, slot: int, conflict: Record, is_whole: bool) -> int:
    """As `_holder_too_near`, among the vehicles that have no grant yet."""
    vehicle = world.vehicles[slot]
    rival: int = world.lane_queues[world.turns[conflict.turn].from_lane].first
    while rival != NONE:
        other = world.vehicles[rival]
        if not other.granted and rival < world.run[0].capacity:
            if not is_coming(other):
                return NONE
            if other.turn == conflict.turn and _is_at_stake(
                world, vehicle, other, conflict, is_whole
            ):
                spare = _spare_time(world, vehicle, other, conflict, -to_line(world, other))
                is_asked = has_waited_long(world, vehicle) and _must_slow(world, other)
                return rival if (spare < 0 or is_asked) and _will_go(world, slot, rival) else NONE
            if other.speed < STILL_MPS:  # it holds up those behind it
                return NONE
        rival = world.lane_links[rival].behind
    return NONE


@kernel
def _spare_time(
    world: World, vehicle: Record, other: Record, conflict: Record, nose: float
) -> float:
    """By how much the gap before another exceeds the critical one.

    A gap runs from when the driver could set off until they could set off behind the other.
    """
    turn = world.turns[vehicle.turn]
    setting_off = _setting_off_place(turn, vehicle)
    passed = setting_off + margin_of(world, conflict, other, vehicle).lead
    gap = time_between(world, other, world.turns[conflict.turn], nose, passed)
    needed = turn.critical_gap * vehicle.gap_factor + HEAVY_GAP_S * is_heavy(vehicle)
    if other.kind == BICYCLE and turn.follow_up == 0:
        needed = min(needed, CYCLIST_GAP_S + HEAVY_GAP_S * is_heavy(vehicle))
    if not vehicle.has_queued:
        needed += UNHURRIED_GAP_S
    if other.kind != BICYCLE and turn.signal != NONE and _is_pulling_away(world, other):
        needed += DISCHARGE_GAP_S
    return gap + LEEWAY_S - _time_to_set_off(world, vehicle) - needed


@kernel
def _is_pulling_away(world: World, vehicle: Record) -> bool:
    return vehicle.speed < UP_TO_SPEED * wanted_speed(vehicle)


@kernel
def _setting_off_place(turn: Record, vehicle: Record) -> float:
    """Where the driver would stand to wait for a gap."""
    is_at_line = turn.is_on_ring or (turn.crosses_median and not vehicle.granted)
    return (0.0 if is_at_line else turn.wait_at[vehicle.kind]) - LINE_GAP_M


@kernel
def _time_to_set_off(world: World, vehicle: Record) -> float:
    """When one who stood there would have to start, to be as soon through; below 0 if rolling."""
    turn = world.turns[vehicle.turn]
    through = _setting_off_place(turn, vehicle) + GETTING_THROUGH_M
    from_rest = math.sqrt(2 * GETTING_THROUGH_M / (MEAN_ACCELERATION * vehicle.max_acceleration))
    rolling = time_between(world, vehicle, turn, -to_line(world, vehicle), through)
    return rolling - from_rest


@kernel
def _will_go(world: World, slot: int, rival: int) -> bool:
    """Nobody waits for one who cannot go anyway, or who is waiting for them in turn."""
    other = world.vehicles[rival]
    if stops_for(other, Stop.MERGING_DRIVER):
        return other.asked_by == slot  # so that it is asked again
    if other.exit_full_for > 0 or is_held_by_people(other):
        return _time_to_set_off(world, world.vehicles[slot]) > IMMINENT_S
    return not _waits_for(world, rival, slot)


@kernel
def _first_come(world: World, slot: int, conflict: Record, is_whole: bool) -> int:
    """Between equals: the first without a grant on the other's lane, if it asked sooner."""
    vehicle, theirs = world.vehicles[slot], world.turns[conflict.turn]
    rival: int = world.lane_queues[theirs.from_lane].first
    while rival != NONE and world.vehicles[rival].granted:
        rival = world.lane_links[rival].behind
    if rival == NONE:
        return NONE
    other = world.vehicles[rival]
    if other.turn != conflict.turn or not _is_sooner(world, other, vehicle, conflict):
        return NONE
    is_due = is_coming(other) and _is_at_stake(world, vehicle, other, conflict, is_whole)
    is_due = is_due and not shows_red(world, theirs) and _will_go(world, slot, rival)
    goes_along = conflict.precedence == Precedence.IN_TURN and _can_go_along(world, vehicle, theirs)
    return rival if is_due and not goes_along else NONE


@kernel
def _is_sooner(world: World, other: Record, vehicle: Record, conflict: Record) -> bool:
    """At a merge, whoever is in front; and otherwise whoever asked first, if about to be there."""
    line = to_line(world, other)
    ahead_by = to_line(world, vehicle) - line - conflict.midway
    if conflict.precedence == Precedence.MERGES and min(vehicle.speed, other.speed) > QUEUED_MPS:
        return ahead_by > 0 and other.lanes_to_change == 0
    is_near = time_between(world, other, world.turns[conflict.turn], -line, 0.0) < IMMINENT_S
    has_asked = NONE < other.requested_at < vehicle.requested_at
    return has_asked and (is_near or conflict.precedence == Precedence.MERGES)


@kernel
def _can_go_along(world: World, vehicle: Record, theirs: Record) -> bool:
    """Whether someone has just set off across the other's way, so that its turn is lost anyway."""
    now = world.run[0].tick * world.run[0].dt
    for index in range(theirs.first_conflict, theirs.first_conflict + theirs.conflict_count):
        lane = world.turns[world.conflict_turns[index].turn].from_lane
        is_third = lane != vehicle.lane and lane != theirs.from_lane
        if is_third and now - world.last_grants[lane] < TOGETHER_S:
            return vehicle.speed < QUEUED_MPS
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
