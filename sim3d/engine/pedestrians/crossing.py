"""When a person steps off the kerb, and how far they may go: lane by lane, between vehicles."""

import math

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.arrival_times import is_coming, time_between
from sim3d.engine.junctions.crosswalks import (
    IN_FRONT_S,
    has_waited_longer,
    holds_strip,
    is_held_by_people,
    is_sure_to_get_through,
    strip_from_kerb,
)
from sim3d.engine.junctions.grants import may_request, past_line
from sim3d.engine.junctions.ordering import is_overdue
from sim3d.engine.junctions.right_of_way import shows_red
from sim3d.engine.pedestrians.corridors import from_kerb
from sim3d.engine.pedestrians.kerbs import free_island_places
from sim3d.engine.vehicles.braking import STILL_MPS
from sim3d.geometry.footprints import norm
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Courtesy

STEP_BACK_M, STEP_ON_M = 0.3, 0.7  # the ground that a person holds, beyond their body
# The time to spare that people want at a zebra. It shrinks as they wait.
FIRST_MARGIN_S, LAST_MARGIN_S, HALF_PRESSED_S = 4.0, 2.0, 20.0
MARGINS_AT_MPS = 14.0  # they are in proportion to the vehicle's speed
START_UP_S = 1.5
SOONER_S = 1.0  # of waiting, that gives someone the first claim to a refuge
CROWD = 6  # people
CRAWL_MPS = 2.0
SHELTER_M = 1.0  # how far into a stopped vehicle's strip a person must get to stand there


@kernel
def clear_crosswalks(world: World, crosswalks: range) -> None:
    """Empty the lists of users, and survey now the crosswalks that are likely to be in use."""
    for index in crosswalks:
        use = world.crosswalk_uses[index]
        use.is_surveyed = False
        if use.first_user != NONE:
            _survey(world, index)
        use.first_user, use.next_user, use.crossing, use.waited = NONE, NONE, 0, 0.0


@kernel
def join_crosswalk(world: World, slot: int) -> None:
    """Enter someone who holds a grant or is about to, so that drivers heed them."""
    person = world.people[slot]
    kerb = world.kerbs[person.kerb]
    use = world.crosswalk_uses[kerb.crosswalk]
    if not use.is_surveyed:
        _survey(world, kerb.crosswalk)
    world.person_notes[slot].next_user, use.first_user = use.first_user, slot
    person.out = from_kerb(kerb, person.box)[0]
    if not person.granted:
        use.waited = max(use.waited, person.waited)
    use.crossing += person.on_road
    if use.crossing >= CROWD and world.crosswalks[kerb.crosswalk].signal != NONE:
        world.last_crowds[kerb.crosswalk] = world.run[0].tick * world.run[0].dt
    if kerb.next_kerb != NONE and person.granted:
        show_to_drivers(world, slot, kerb.next_kerb)


@kernel
def show_to_drivers(world: World, slot: int, kerb_index: int) -> None:
    """Note someone who makes for a kerb, from the sidewalk or over the stage before."""
    person, kerb = world.people[slot], world.kerbs[kerb_index]
    use = world.crosswalk_uses[kerb.crosswalk]
    seconds = norm(*from_kerb(kerb, person.box)) / person.pace
    if use.next_user == NONE or seconds < use.next_in:
        use.next_user, use.next_in = slot, seconds


@kernel
def _crossings(crosswalk: Record) -> range:
    return range(crosswalk.first_crossing, crosswalk.first_crossing + crosswalk.crossing_count)


@kernel
def _first_holder(world: World, crossing: int) -> int:
    """The first with a grant for a crossing's turn, found without reading the large rows."""
    slot: int = world.turn_queues[world.crossing_turns[crossing].turn].first
    return slot


@kernel
def _survey(world: World, index: int) -> None:
    """Whether vehicles hold any of a crosswalk, and whether one of them stands there."""
    use = world.crosswalk_uses[index]
    use.is_surveyed, use.is_held, use.is_obstructed = True, False, False
    for row in _crossings(world.crosswalks[index]):
        crossing = world.crossings[row]
        slot = _first_holder(world, row)
        while slot != NONE:
            holder = world.vehicles[slot]
            if holds_strip(world, holder, crossing):
                use.is_held = True
                use.is_obstructed |= holder.speed < STILL_MPS
            slot = world.turn_links[slot].behind


@kernel
def find_way_over(world: World, slot: int) -> None:
    """Answer one who asks to cross; and say how far one who is crossing may go."""
    person = world.people[slot]
    if not person.granted:
        person.goes_to = -math.inf
        person.machine.cause = Cause.CROSSWALK_IN_USE.value
        person.machine.blocked_by = _vehicle_to_let_by(world, person)
        is_shut_out = _is_refuge_full(world, person)
        if person.machine.blocked_by == NONE and not (
            is_shut_out or _is_starting_up(world, person)
        ):
            _look_across(world, person)
        person.granted, person.granted_at = person.goes_to > 0, world.run[0].tick
        if person.machine.blocked_by == NONE:
            person.machine.cause = Cause.REFUGE_FULL.value if is_shut_out else Cause.NONE.value
    elif person.goes_to < math.inf:
        _look_across(world, person)
    if person.granted:
        _keep_off_strips(world, person)
    if not person.granted or is_held_at_lane(person):
        person.kerb_wait += world.run[0].dt
    elif person.machine.cause == Cause.CROSSWALK_IN_USE:
        person.machine.cause, person.machine.blocked_by = Cause.NONE.value, NONE


@kernel
def _is_refuge_full(world: World, person: Record) -> bool:
    """Whether those on the island, on their way to it or longer at the kerb take all its places."""
    kerb = world.kerbs[person.kerb]
    if kerb.next_kerb == NONE:
        return False
    free, slot = (
        free_island_places(world, kerb.next_kerb),
        world.crosswalk_uses[kerb.crosswalk].first_user,
    )
    while slot != NONE:
        other = world.people[slot]
        is_first = other.granted or (
            other.at_kerb and other.kerb_wait > person.kerb_wait + SOONER_S
        )
        free -= is_first and other.kerb == person.kerb
        slot = world.person_notes[slot].next_user
    return free <= 0


@kernel
def _is_starting_up(world: World, person: Record) -> bool:
    """Those who have stood waiting take a moment to see WALK, and to look."""
    has_signal = world.crosswalks[world.kerbs[person.kerb].crosswalk].signal != NONE
    return has_signal and person.waited < min(START_UP_S, person.kerb_wait - person.waited - 0.5)


@kernel
def is_held_at_lane(person: Record) -> bool:
    goes_round = person.kerb == NONE and person.passage.aside != 0
    return person.on_road and not goes_round and person.may_go_to < person.out + STEP_ON_M / 2


@kernel
def _vehicle_to_let_by(world: World, person: Record) -> int:
    """The id of a vehicle for which people at the kerb hold back, or NONE.

    It may stop on the crosswalk, has to leave the junction, or has waited long at a zebra.
    """
    index = world.kerbs[person.kerb].crosswalk
    for row in _crossings(world.crosswalks[index]):
        crossing = world.crossings[row]
        slot = _first_holder(world, row)
        while slot != NONE:
            holder = world.vehicles[slot]
            if holds_strip(world, holder, crossing):
                is_late = shows_red(world, world.turns[crossing.turn])
                if is_late or not is_sure_to_get_through(world, holder, crossing):
                    return holder.id
            elif holder.granted and not holder.cleared and _is_due(world, holder, crossing):
                return holder.id
            slot = world.turn_links[slot].behind
        slot = world.lane_queues[world.turns[crossing.turn].from_lane].first
        if slot != NONE and not world.vehicles[slot].granted:
            first = world.vehicles[slot]
            if first.turn == crossing.turn and _is_due(world, first, crossing):
                return first.id
    return NONE


@kernel
def _is_due(world: World, vehicle: Record, crossing: Record) -> bool:
    if not may_request(vehicle) or past_line(world, vehicle) >= crossing.clear_at[vehicle.kind]:
        return False
    if world.crosswalks[crossing.crosswalk].signal != NONE:
        return is_overdue(world, vehicle)
    return is_held_by_people(vehicle) and has_waited_longer(world, vehicle, crossing.crosswalk)


@kernel
def _look_across(world: World, person: Record) -> None:
    """Plan to go all the way; or else as far as the lanes in which drivers have stopped."""
    kerb = world.kerbs[person.kerb]
    crosswalk, barred_at = world.crosswalks[kerb.crosswalk], math.inf
    for row in _crossings(crosswalk):
        slot = _vehicle_too_near(world, person, world.crossings[row])
        if slot != NONE:
            vehicle = world.vehicles[slot]
            near = strip_from_kerb(world, world.crossings[row], vehicle.kind, kerb)[0]
            if near < barred_at:
                person.machine.cause = Cause.CROSSWALK_IN_USE.value
                barred_at, person.machine.blocked_by = near, vehicle.id
    if barred_at == math.inf or (crosswalk.signal == NONE and _has_shelter(world, kerb, barred_at)):
        person.goes_to = max(person.goes_to, barred_at)


@kernel
def _vehicle_too_near(world: World, person: Record, crossing: Record) -> int:
    """The slot of one that would be on its strip at about the time that the person would."""
    turn, kerb = world.turns[crossing.turn], world.kerbs[person.kerb]
    slot: int = world.turn_queues[crossing.turn].first
    while slot != NONE:
        holder = world.vehicles[slot]
        near, far = strip_from_kerb(world, crossing, holder.kind, kerb)
        if holds_strip(world, holder, crossing) and far > person.out:
            nose, clear_at = past_line(world, holder), crossing.clear_at[holder.kind]
            clear_in = time_between(world, holder, turn, nose, clear_at)
            if holder.speed == 0 or clear_in > (near - person.out) / person.pace:
                return slot
        slot = world.turn_links[slot].behind
    is_zebra = world.crosswalks[crossing.crosswalk].signal == NONE
    gives_way = person.machine.behaviour.gives_way_to & Courtesy.TRAFFIC.value != 0
    return _comer_too_near(world, person, crossing) if is_zebra and gives_way else NONE


@kernel
def _comer_too_near(world: World, person: Record, crossing: Record) -> int:
    turn, kerb = world.turns[crossing.turn], world.kerbs[person.kerb]
    patience = HALF_PRESSED_S / (HALF_PRESSED_S + person.kerb_wait)
    margin = (LAST_MARGIN_S + (FIRST_MARGIN_S - LAST_MARGIN_S) * patience) / MARGINS_AT_MPS
    slot: int = world.lane_queues[turn.from_lane].first
    while slot != NONE:
        other = world.vehicles[slot]
        if not other.granted and slot < world.run[0].capacity:
            if _is_stopping(other):
                return NONE
            if other.turn == crossing.turn:
                near, far = strip_from_kerb(world, crossing, other.kind, kerb)
                nose = -to_line(world, other)
                arrives_in = time_between(world, other, turn, nose, crossing.reach_at[other.kind])
                if (
                    far <= person.out
                    or arrives_in > (far - person.out) / person.pace + margin * other.speed
                ):
                    return NONE
                clear_in = time_between(world, other, turn, nose, crossing.clear_at[other.kind])
                if clear_in + IN_FRONT_S > (near - person.out) / person.pace:
                    return slot
        slot = world.lane_links[slot].behind
    return NONE


@kernel
def _is_stopping(vehicle: Record) -> bool:
    return not is_coming(vehicle) or vehicle.refusal != Cause.NONE or vehicle.speed < CRAWL_MPS


@kernel
def _has_shelter(world: World, kerb: Record, place: float) -> bool:
    """Whether a driver has stopped for people in the lane just before a place."""
    for row in _crossings(world.crosswalks[kerb.crosswalk]):
        crossing = world.crossings[row]
        slot = world.lane_queues[world.turns[crossing.turn].from_lane].first
        if slot != NONE and world.vehicles[slot].turn == crossing.turn:
            first = world.vehicles[slot]
            near, far = strip_from_kerb(world, crossing, first.kind, kerb)
            waits = is_held_by_people(first)
            if waits and first.speed < CRAWL_MPS and near + SHELTER_M < place < far + SHELTER_M:
                return True
    return False


@kernel
def _keep_off_strips(world: World, person: Record) -> None:
    """Set the ground that the person holds in this tick. It ends at any strip that is held."""
    kerb = world.kerbs[person.kerb]
    person.may_go_back_to, person.may_go_to = (
        person.out - STEP_BACK_M,
        min(person.out + STEP_ON_M, person.goes_to),
    )
    if not world.crosswalk_uses[kerb.crosswalk].is_held:
        return
    for row in _crossings(world.crosswalks[kerb.crosswalk]):
        crossing = world.crossings[row]
        slot = _first_holder(world, row)
        while slot != NONE:
            holder = world.vehicles[slot]
            if holds_strip(world, holder, crossing):
                near, far = strip_from_kerb(world, crossing, holder.kind, kerb)
                if person.out > far - STEP_BACK_M:
                    person.may_go_back_to = max(person.may_go_back_to, far)
                elif near < person.may_go_to and (
                    person.out < near + STEP_BACK_M or not person.on_road
                ):
                    person.may_go_to, person.machine.blocked_by = near, holder.id
                    person.machine.cause = Cause.CROSSWALK_IN_USE.value
            slot = world.turn_links[slot].behind
