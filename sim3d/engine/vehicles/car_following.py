"""Finds the vehicles that each one follows: on its lane, across lane ends, and through junctions.

Two vehicles whose turns meet pass the place in order. The later follows the earlier as if they
shared a lane, keeping the lead that the conflict table says their bodies need.
"""

import math

from sim3d.engine.core.bodies import body_of
from sim3d.engine.core.codes import BodyType, Layer
from sim3d.engine.core.path_geometry import swerve_end, to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import holds_whole_turn, margin_of, past_line
from sim3d.engine.junctions.merging import is_zipping, next_in_zip
from sim3d.engine.lanes.lane_blockage import clear_after
from sim3d.engine.vehicles.braking import (
    FIRM_MPS2,
    HARDEST_MPS2,
    QUEUE_GAP_M,
    QUEUED_MPS,
    SAFETY_GAP_M,
    closing_distance,
    shortest_stop,
    stopping_distance,
)
from sim3d.engine.vehicles.conduct import front_axle
from sim3d.jit import NONE, Record, inlined, kernel, seldom
from sim3d.network.tables.rows import Precedence
from sim3d.network.vehicle_kinds import BICYCLE

FAR_M = 1000.0
PULLED_OUT = 0.75  # of a lane change, after which the old lane's leader is out of the way
CRAWLING_HEADWAY = 0.4  # of the driver's own, which is reached at the next speed
FULL_HEADWAY_MPS = 13.3
RESERVE_MPS2 = 5.0  # the braking that would do, if one who crosses the way were to stall
REACTION_S = 0.3
MERGING_CROWDING, MERGING_MPS2 = 1.2, 1.5  # it is felt no more than so, while such braking would do
DROPPING_BACK_CROWDING = 1.4
ZIPPING_GAP_M = 4.0  # one alongside is not a queue that it has closed up to
WAITERS_CLOSER_M = 0.85  # two who wait to turn stand this much closer than a queue does


@kernel
def find_leaders(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.leader, vehicle.leader_gap, vehicle.leader_speed = NONE, FAR_M, 0.0
    vehicle.crowding, vehicle.safe_room = 0.0, FAR_M
    line = to_line(world, vehicle)
    if vehicle.kind == BICYCLE:
        vehicle.is_filtering, vehicle.is_alongside = _is_by_kerb(vehicle), False
    if line >= 0:
        follow_on_lane(world, vehicle, vehicle, _next_ahead(world, slot))
    if vehicle.granted:
        turn = world.turns[vehicle.turn]
        _follow_holders(world, vehicle, turn, -line)
        _follow_onto_lane(world, vehicle, turn.to_lane, line + turn.path.length)
    elif vehicle.clearing:
        _follow_holders(world, vehicle, world.turns[vehicle.last_turn], past_line(world, vehicle))
    if not vehicle.granted and is_zipping(world, vehicle):
        _follow_in_zip(world, vehicle)
    if vehicle.shift != 0 and _is_behind_old_leader(vehicle):
        shadow = slot + world.run[0].capacity
        follow_on_lane(world, vehicle, world.vehicles[shadow], world.lane_links[shadow].ahead)


@kernel
def _is_behind_old_leader(vehicle: Record) -> bool:
    is_out = front_axle(vehicle) >= vehicle.shift_start + PULLED_OUT * vehicle.shift_length
    return not (is_out or vehicle.goes_round)


@kernel
def _is_by_kerb(vehicle: Record) -> bool:
    swerve = vehicle.filtering
    is_over = swerve.start + swerve.length <= front_axle(vehicle) < swerve.back
    return swerve.aside != 0 and is_over and not vehicle.granted


@kernel
def leaves_room(world: World, cyclist: Record, other: Record) -> bool:
    """Whether a cyclist can ride between another vehicle and the kerb."""
    is_narrow = other.box.half_width < world.lanes[cyclist.lane].filter_room + 1e-6
    return is_narrow and other.kind != BICYCLE and other.pull_in.aside == 0


@kernel
def is_standing_by(vehicle: Record) -> bool:
    return vehicle.speed < QUEUED_MPS and not (vehicle.granted or vehicle.clearing)


@kernel
def _next_ahead(world: World, slot: int) -> int:
    """The slot ahead on the lane, leaving out those that it is passing, or is passed by."""
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    if vehicle.passed_by == ahead != NONE:
        return world.lane_links[ahead].ahead
    while vehicle.passing.aside != 0 and ahead != NONE and _is_passed(world, slot, ahead):
        ahead = world.lane_links[ahead].ahead
    return ahead


@seldom
def _is_passed(world: World, slot: int, ahead: int) -> bool:
    """Rays keep a driver off a disabled vehicle. One under way is followed until it is clear."""
    vehicle, other = world.vehicles[slot], world.vehicles[ahead]
    if other.passed_by == slot and not other.is_held_still:
        return (
            front_axle(vehicle)
            > vehicle.passing.start + clear_after(vehicle) * vehicle.passing.length
        )
    if ahead >= world.run[0].capacity or other.along > swerve_end(vehicle, vehicle.passing):
        return False
    return body_of(world, Layer.VEHICLES, ahead).type == BodyType.DISABLED_VEHICLE


@kernel
def follow_on_lane(world: World, vehicle: Record, place: Record, ahead: int) -> None:
    """Follow the slot `ahead`, from where the vehicle or its shadow is on a lane."""
    if not _follow_from(world, vehicle, ahead, -place.along):
        _follow_tails(world, vehicle, place.lane, to_line(world, place))


@kernel
def _follow_from(world: World, vehicle: Record, slot: int, start: float) -> bool:
    """Follow a slot on a lane that begins `start` ahead. False if only shadows lie on from it.

    A shadow that is pulling out, or whoever is passing or filtering, runs past those ahead of it.
    So it must not hide them.
    """
    while slot != NONE:
        other = world.vehicles[slot]
        _follow(world, vehicle, other, start + other.along - other.length)
        is_in_file = other.passing.aside == 0 and other.filtering.aside == 0
        if slot < world.run[0].capacity and is_in_file and not vehicle.is_filtering:
            return True
        slot = world.lane_links[slot].ahead
    return False


@kernel
def _follow_tails(world: World, vehicle: Record, lane_index: int, line: float) -> None:
    """Follow those who have left a lane, but may still hang back over its end."""
    lane = world.lanes[lane_index]
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        slot = world.turn_queues[turn].first
        while slot != NONE:
            other = world.vehicles[slot]
            nose = past_line(world, other)
            is_near = turn == vehicle.turn or nose < other.length + 2 * QUEUE_GAP_M
            is_in_file = vehicle.granted and turn == vehicle.turn  # so followed as a holder
            if nose > 0 and is_near and not is_in_file and other.id != vehicle.id:
                _follow(world, vehicle, other, line + nose - other.length)
            slot = world.turn_links[slot].behind


@kernel
def _follow_onto_lane(world: World, vehicle: Record, lane_index: int, start: float) -> None:
    if not _follow_from(world, vehicle, world.lane_queues[lane_index].last, start):
        _follow_tails(world, vehicle, lane_index, start + world.lanes[lane_index].path.length)


@seldom
def _follow_in_zip(world: World, vehicle: Record) -> None:
    """Only for comfort, and gently: nobody is in anyone's way yet."""
    turn = world.turns[vehicle.turn]
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        if world.conflicts[index].precedence == Precedence.MERGES:
            slot, gap = next_in_zip(world, vehicle, world.conflicts[index])
            if slot != NONE:
                other = world.vehicles[slot]
                crowding = min(crowding_behind(vehicle, other.speed, gap), MERGING_CROWDING)
                _lead_by(vehicle, other, max(gap, ZIPPING_GAP_M), crowding)


@kernel
def _follow_holders(world: World, vehicle: Record, turn: Record, mine: float) -> None:
    """Follow each holder of a grant who is to pass some shared ground first."""
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        slot = world.turn_queues[world.conflict_turns[index].turn].first
        while slot != NONE:
            if world.vehicles[slot].id != vehicle.id:
                _follow_holder(world, vehicle, world.vehicles[slot], world.conflicts[index], mine)
            slot = world.turn_links[slot].behind


@kernel
def _follow_holder(
    world: World, vehicle: Record, other: Record, conflict: Record, mine: float
) -> None:
    nose, margin = past_line(world, other), margin_of(world, conflict, other, vehicle)
    if nose >= margin.clear_at:
        return
    if conflict.precedence == Precedence.SAME_LANE:
        if mine < nose and mine < margin.my_clear_at:
            gap = nose - mine - other.length
            is_waiting = not (holds_whole_turn(vehicle) or world.turns[conflict.turn].is_on_ring)
            wanted = wanted_gap(vehicle, other.speed) - WAITERS_CLOSER_M * is_waiting
            _heed(world, vehicle, other, gap, wanted / max(gap, 0.1), vehicle.closer_by)
        return
    i_hold = holds_whole_turn(vehicle) or margin.is_early
    they_hold = holds_whole_turn(other) or margin.is_early_for_them
    lead, lag = margin.lead, margin.lag
    is_first = nose - mine > (lead + lag) / 2 and mine < margin.my_clear_at
    if i_hold and they_hold and is_first:
        gap = nose - mine - lead + SAFETY_GAP_M
        crowding = crowding_at_conflict(world, vehicle, other, conflict, gap)
        _heed(world, vehicle, other, gap, crowding, 0.0)


@kernel
def can_follow(world: World, vehicle: Record, speed: float, gap: float, crowding: float) -> bool:
    """Whether a vehicle would be safe, and crowded no more than so, behind one at some speed."""
    return can_brake_for(world, vehicle, speed, gap) and wanted_gap(vehicle, speed) < crowding * gap


@kernel
def can_brake_for(world: World, vehicle: Record, speed: float, gap: float) -> bool:
    """Whether firm braking would do, behind one at some speed."""
    closing = closing_distance(vehicle.speed, speed, FIRM_MPS2)
    reacting = 2 * vehicle.speed * world.run[0].dt
    return gap > SAFETY_GAP_M + max(
        max(closing, closing * FIRM_MPS2 / HARDEST_MPS2) + reacting, 0.3
    )


@inlined
def _follow(world: World, vehicle: Record, other: Record, gap: float) -> None:
    crowding = crowding_behind(vehicle, other.speed, gap)
    if not (vehicle.is_filtering and _gets_by(world, vehicle, other, gap, crowding)):
        _heed(world, vehicle, other, gap, crowding, vehicle.closer_by)


@seldom
def _gets_by(world: World, vehicle: Record, other: Record, gap: float, crowding: float) -> bool:
    """Whether a cyclist who is filtering has room to."""
    if not leaves_room(world, vehicle, other):
        return False
    vehicle.is_alongside |= not can_brake_for(world, vehicle, other.speed, gap - SAFETY_GAP_M)
    if not is_standing_by(other):  # only for comfort, to drop back behind it
        _lead_by(vehicle, other, max(gap, ZIPPING_GAP_M), min(crowding, DROPPING_BACK_CROWDING))
    return True


@kernel
def _heed(
    world: World, vehicle: Record, other: Record, gap: float, crowding: float, closer: float
) -> None:
    room = gap - SAFETY_GAP_M + closer + shortest_stop(other.speed, world.run[0].dt)
    vehicle.safe_room = min(vehicle.safe_room, room)
    _lead_by(vehicle, other, gap, crowding)


@kernel
def _lead_by(vehicle: Record, other: Record, gap: float, crowding: float) -> None:
    """Of all the vehicles ahead, the one that crowds most is the leader."""
    if crowding > vehicle.crowding:
        vehicle.leader, vehicle.leader_gap, vehicle.crowding = other.id, gap, crowding
        vehicle.leader_speed, vehicle.leader_free_speed = other.speed, other.free_speed


@kernel
def crowding_at_conflict(
    world: World, vehicle: Record, other: Record, conflict: Record, gap: float
) -> float:
    """The wanted gap over the actual one, behind a vehicle on another turn.

    Nobody slows for one that will be well out of the way in time, and a gap for a merge is
    opened gently.
    """
    gap -= vehicle.closer_by  # here a cyclist keeps as far back as anyone
    in_file = crowding_behind(vehicle, other.speed, gap)
    if conflict.precedence == Precedence.MERGES or world.turns[conflict.turn].is_on_ring:
        least = _least_gap(vehicle, other, MERGING_MPS2) / max(gap, 0.1)
        return min(in_file, max(least, MERGING_CROWDING))
    if not conflict.crosses:
        return in_file
    to_clear = margin_of(world, conflict, other, vehicle).clear_at - past_line(world, other)
    final = math.sqrt(other.speed**2 + 2 * max(other.acceleration, 0.0) * to_clear)
    clear_in = 2 * to_clear / max(other.speed + final, 0.1)
    needed = QUEUE_GAP_M + stopping_distance(vehicle.speed, RESERVE_MPS2) + vehicle.speed * clear_in
    least = _least_gap(vehicle, other, RESERVE_MPS2) / max(gap, 0.1)
    return min(in_file, max(least, needed / max(gap + to_clear, 0.1)))


@kernel
def _least_gap(vehicle: Record, other: Record, braking: float) -> float:
    closing = closing_distance(vehicle.speed, other.speed, braking)
    return QUEUE_GAP_M - vehicle.closer_by + max(closing, 0.0) + REACTION_S * vehicle.speed


@kernel
def crowding_behind(vehicle: Record, leader_speed: float, gap: float) -> float:
    """The wanted gap over the actual one."""
    return wanted_gap(vehicle, leader_speed) / max(gap, 0.1)


@kernel
def wanted_gap(vehicle: Record, leader_speed: float) -> float:
    """The Intelligent Driver Model's gap, with a headway that is shorter in slow traffic."""
    if vehicle.speed == 0:
        return QUEUE_GAP_M - vehicle.closer_by
    comfort = 2 * math.sqrt(vehicle.max_acceleration * vehicle.braking)
    share = min(CRAWLING_HEADWAY + (1 - CRAWLING_HEADWAY) * vehicle.speed / FULL_HEADWAY_MPS, 1.0)
    headway = share * vehicle.headway * vehicle.machine.behaviour.headway
    headway += (vehicle.speed - leader_speed) / comfort
    return QUEUE_GAP_M - vehicle.closer_by + max(0.0, vehicle.speed * headway)
