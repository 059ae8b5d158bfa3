"""Finds the vehicles that each one follows: on its lane, across lane ends, and through junctions.

Two vehicles whose turns meet pass the place in order. The later follows the earlier as if they
shared a lane, keeping the lead that the conflict table says their bodies need.
"""

import math

from sim3d.engine.core.bodies import body_of
from sim3d.engine.core.codes import BodyType, Layer
from sim3d.engine.core.path_geometry import swerve_end, to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import past_line
from sim3d.engine.vehicles.braking import QUEUE_GAP_M, SAFETY_GAP_M, shortest_stop
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Precedence
from sim3d.network.vehicle_kinds import OVERHANG

FAR_M = 1000.0
PULLED_OUT = 0.75  # of a lane change, after which the old lane's leader is out of the way
UNDER_WAY_MPS = 2.0
JOINING_CROWDING = 1.1
CUTTING_IN_CROWDING = 0.9
CUTTING_IN_GAP_M = 7.0  # it leaves slack, so that a roundabout can always turn


@kernel
def find_leaders(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.leader, vehicle.leader_gap, vehicle.leader_speed = NONE, FAR_M, 0.0
    vehicle.crowding, vehicle.safe_room = 0.0, FAR_M
    line = to_line(world, vehicle)
    if line >= 0:
        follow_on_lane(world, vehicle, vehicle, _next_ahead(world, slot))
    if vehicle.granted:
        turn = world.turns[vehicle.turn]
        _follow_holders(world, vehicle, turn, -line)
        _follow_onto_lane(world, vehicle, turn.to_lane, line + turn.path.length)
    elif vehicle.clearing:
        _follow_holders(world, vehicle, world.turns[vehicle.last_turn], past_line(world, vehicle))
    front_axle = vehicle.along - OVERHANG * vehicle.length
    is_behind_old_leader = front_axle < vehicle.shift_start + PULLED_OUT * vehicle.shift_length
    if vehicle.shift != 0 and is_behind_old_leader and not vehicle.goes_round:
        shadow = slot + world.run[0].capacity
        follow_on_lane(world, vehicle, world.vehicles[shadow], world.lane_links[shadow].ahead)


@kernel
def _next_ahead(world: World, slot: int) -> int:
    """The slot ahead on the lane, leaving out disabled vehicles that this one is passing."""
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    while vehicle.passing.aside != 0 and ahead != NONE:
        is_shadow = ahead >= world.run[0].capacity
        if is_shadow or body_of(world, Layer.VEHICLES, ahead).type != BodyType.DISABLED_VEHICLE:
            break
        if world.vehicles[ahead].along > swerve_end(vehicle, vehicle.passing):
            break
        ahead = world.lane_links[ahead].ahead
    return ahead


@kernel
def follow_on_lane(world: World, vehicle: Record, place: Record, ahead: int) -> None:
    """Follow the slot `ahead`, from where the vehicle or its shadow is on a lane."""
    if not _follow_from(world, vehicle, ahead, -place.along):
        _follow_tails(world, vehicle, place.lane, to_line(world, place))


@kernel
def _follow_from(world: World, vehicle: Record, slot: int, start: float) -> bool:
    """Follow a slot on a lane that begins `start` ahead. False if only shadows lie on from it.

    A shadow that is pulling out runs past those ahead of it, so it must not hide them.
    """
    while slot != NONE:
        other = world.vehicles[slot]
        _follow(world, vehicle, other, start + other.along - other.length)
        if slot < world.run[0].capacity:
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
            if nose > 0 and is_near and other.id != vehicle.id:
                _follow(world, vehicle, other, line + nose - other.length)
            slot = world.turn_links[slot].behind


@kernel
def _follow_onto_lane(world: World, vehicle: Record, lane_index: int, start: float) -> None:
    if not _follow_from(world, vehicle, world.lane_queues[lane_index].last, start):
        _follow_tails(world, vehicle, lane_index, start + world.lanes[lane_index].path.length)


@kernel
def _follow_holders(world: World, vehicle: Record, turn: Record, mine: float) -> None:
    """Follow each holder of a grant who is to pass some shared ground first."""
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        conflict = world.conflicts[index]
        slot = world.turn_queues[world.conflict_turns[index].turn].first
        while slot != NONE:
            other = world.vehicles[slot]
            nose, kinds = past_line(world, other), (other.kind, vehicle.kind)
            if other.id != vehicle.id and nose < conflict.clear_at[kinds]:
                if conflict.precedence == Precedence.SAME_LANE:
                    if nose > mine:
                        _follow(world, vehicle, other, nose - mine - other.length)
                elif mine < conflict.my_clear_at[kinds]:
                    lead, lag = conflict.lead[kinds], conflict.lag[kinds]
                    if nose - mine > (lead + lag) / 2:
                        _follow(world, vehicle, other, nose - mine - lead + SAFETY_GAP_M)
            slot = world.turn_links[slot].behind


@kernel
def holder_in_the_way(world: World, vehicle: Record) -> int:
    """The id of a holder with whom the vehicle could not fall into order just now, or NONE."""
    turn, line = world.turns[vehicle.turn], to_line(world, vehicle)
    for index in range(turn.first_conflict, turn.first_conflict + turn.conflict_count):
        conflict = world.conflicts[index]
        slot = world.turn_queues[world.conflict_turns[index].turn].first
        while slot != NONE and conflict.precedence != Precedence.SAME_LANE:
            other = world.vehicles[slot]
            nose = past_line(world, other)
            is_past = nose >= conflict.clear_at[other.kind, vehicle.kind]
            if not is_past and not _can_order(world, vehicle, other, conflict, nose + line):
                return other.id
            slot = world.turn_links[slot].behind
    return NONE


@kernel
def _can_order(
    world: World, vehicle: Record, other: Record, conflict: Record, ahead_by: float
) -> bool:
    kinds, weaves = (other.kind, vehicle.kind), conflict.precedence == Precedence.WEAVES
    gap = ahead_by - conflict.lead[kinds] + SAFETY_GAP_M
    if gap > 0:
        # Elsewhere, only someone well under way is followed in: nobody should wait inside.
        is_leaving = past_line(world, other) > 0 and other.speed > UNDER_WAY_MPS
        return (weaves or is_leaving) and can_follow(
            world, vehicle, other.speed, gap, JOINING_CROWDING
        )
    gap = conflict.lag[kinds] - ahead_by + SAFETY_GAP_M
    has_room = weaves and gap > CUTTING_IN_GAP_M
    return has_room and can_follow(world, other, vehicle.speed, gap, CUTTING_IN_CROWDING)


@kernel
def can_follow(world: World, vehicle: Record, speed: float, gap: float, crowding: float) -> bool:
    """Whether a vehicle would be safe, and crowded no more than so, behind one at some speed."""
    dt = world.run[0].dt
    needed = shortest_stop(vehicle.speed, dt) - shortest_stop(speed, dt) + 2 * vehicle.speed * dt
    return gap > SAFETY_GAP_M + max(needed, 0.3) and _wanted_gap(vehicle, speed) < crowding * gap


@kernel
def _follow(world: World, vehicle: Record, other: Record, gap: float) -> None:
    """Take a vehicle ahead into account. The one that crowds most becomes the leader."""
    room = gap - SAFETY_GAP_M + shortest_stop(other.speed, world.run[0].dt)
    vehicle.safe_room = min(vehicle.safe_room, room)
    crowding = _wanted_gap(vehicle, other.speed) / max(gap, 0.1)
    if crowding > vehicle.crowding:
        vehicle.leader, vehicle.leader_gap, vehicle.crowding = other.id, gap, crowding
        vehicle.leader_speed, vehicle.leader_free_speed = other.speed, other.free_speed


@kernel
def _wanted_gap(vehicle: Record, leader_speed: float) -> float:
    """The Intelligent Driver Model's gap."""
    comfort = 2 * math.sqrt(vehicle.max_acceleration * vehicle.braking)
    headway = vehicle.headway + (vehicle.speed - leader_speed) / comfort
    return QUEUE_GAP_M + max(0.0, vehicle.speed * headway)
