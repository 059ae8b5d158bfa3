"""Whether the lane outside a driveway has a gap that is safe, and that a driver would take."""

from sim3d.engine.core.path_geometry import lay_body, swerve_end, to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.lanes.lane_blockage import change_over_at
from sim3d.engine.lanes.lateral import is_path_clear, neighbours
from sim3d.engine.lanes.letting_in import is_asked_to_let_in, is_asked_to_stay_out
from sim3d.engine.vehicles.braking import QUEUE_GAP_M, STILL_MPS, STORAGE_GAP_M
from sim3d.engine.vehicles.car_following import can_brake_for, can_follow
from sim3d.jit import NONE, Record, kernel

# The most that the next driver on the road may be crowded. At 50 km/h the first means a lag of 4 s,
# which with the time that the turn has taken is about the critical gap at a stop sign.
CROWDING, FOREWARNED_CROWDING = 1.2, 1.8
FOLLOWING_S = 1.0  # behind one who has just gone by
NEAR_M = 20.0


@kernel
def is_ground_clear(world: World, vehicle: Record) -> bool:
    """Whether no obstacle, disabled vehicle or person is where it would come out."""
    lay_body(world, vehicle, vehicle.along, vehicle.box)
    tail = vehicle.along - vehicle.length
    return is_path_clear(world, vehicle, tail, vehicle.along + QUEUE_GAP_M)


@kernel
def is_kept_for_another(world: World, vehicle: Record) -> bool:
    """Whether its place is in a gap that the traffic is making for someone on the street."""
    lane, tail = vehicle.lane, vehicle.along - vehicle.length
    asker = world.lane_requests[lane].slot if is_asked_to_stay_out(world, lane) else NONE
    if asker != NONE and abs(world.vehicles[asker].along - vehicle.along) < NEAR_M:
        return True
    slot = neighbours(world, lane, tail)[1]
    if slot == NONE or not is_asked_to_let_in(world, world.vehicles[slot]):
        return False
    other = world.vehicles[slot]
    return other.asked_by != NONE and other.along + other.room_gap > tail - NEAR_M


@kernel
def has_gap(world: World, vehicle: Record) -> bool:
    """For a vehicle that has a lane and a place on it, but is not yet on the street."""
    lane, tail = vehicle.lane, vehicle.along - vehicle.length
    slot = world.lane_queues[lane].first
    while slot != NONE:
        other = world.vehicles[slot]
        if other.along > tail:
            gap = other.along - other.length - vehicle.along
            if gap < QUEUE_GAP_M - vehicle.closer_by + FOLLOWING_S * other.speed:
                return False
        elif not _stays_behind(world, slot, tail):
            return False
        slot = world.lane_links[slot].behind
    return _leaves_room_behind(world, vehicle) and _can_newcomers_stop(world, lane, tail)


@kernel
def _stays_behind(world: World, slot: int, tail: float) -> bool:
    """Whether a vehicle can stop short of a tail, and finish any move across the road."""
    other, capacity = world.vehicles[slot], world.run[0].capacity
    owner = world.vehicles[slot - capacity] if capacity <= slot < 2 * capacity else other
    if owner.shift != 0 and change_over_at(owner) + STORAGE_GAP_M > tail:
        return False
    if other.passing.aside != 0 and swerve_end(other, other.passing) + STORAGE_GAP_M > tail:
        return False
    is_asked = slot < capacity and is_asked_to_let_in(world, other)
    return not other.granted and _can_stop(world, other, tail - other.along, is_asked)


@kernel
def _can_stop(world: World, other: Record, gap: float, is_forewarned: bool) -> bool:
    if other.speed < STILL_MPS:
        return can_brake_for(world, other, 0.0, gap)
    return can_follow(world, other, 0.0, gap, FOREWARNED_CROWDING if is_forewarned else CROWDING)


@kernel
def _leaves_room_behind(world: World, vehicle: Record) -> bool:
    """Whether all who are in the junction behind could still get out of it."""
    lane = vehicle.lane
    needed: float = world.reserved_length[lane]
    first = slot = neighbours(world, lane, vehicle.along)[1]
    is_anyone_coming = needed > 1e-6
    while slot != NONE:
        needed += world.vehicles[slot].length + STORAGE_GAP_M
        is_anyone_coming |= world.vehicles[slot].clearing
        slot = world.lane_links[slot].behind
    if not is_anyone_coming or world.lanes[lane].is_entered_freely:
        return True
    room = room_on(world, lane, first)[0] + world.reserved_length[lane] * (first == NONE)
    if vehicle.halt_lane != NONE or vehicle.lanes_to_change != 0:
        room = 0.0  # it may stop anywhere
    return needed < max(room, vehicle.along) - vehicle.length


@kernel
def _can_newcomers_stop(world: World, lane: int, tail: float) -> bool:
    """Whether those granted a turn onto a lane could stop. Any other can stop at its line."""
    way = world.ways[world.lanes[lane].way]
    feeders = way.feeder_count if world.reserved_length[lane] > 1e-6 else 0
    for feeder in range(way.first_feeder, way.first_feeder + feeders):
        before = world.ways[world.movements[world.feeders[feeder]].from_way]
        for from_lane in range(before.first_lane, before.first_lane + before.lane_count):
            row = world.lanes[from_lane]
            for turn in range(row.first_turn, row.first_turn + row.turn_count):
                if world.turns[turn].to_lane == lane and not _can_holders_stop(world, turn, tail):
                    return False
    return True


@kernel
def _can_holders_stop(world: World, turn: int, tail: float) -> bool:
    slot = world.turn_queues[turn].first
    while slot != NONE:
        other = world.vehicles[slot]
        gap = to_line(world, other) + world.turns[turn].path.length + tail
        if other.granted and not _can_stop(world, other, gap, False):
            return False
        slot = world.turn_links[slot].behind
    return True
