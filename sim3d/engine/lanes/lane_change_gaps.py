"""Whether a lane change could start now: room for the manoeuvre, and a safe gap each way."""

from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.junctions.loops import is_in_loop, would_crowd_loop, would_fill_ring
from sim3d.engine.lanes.lane_blockage import (
    END_GAP_M,
    clear_after,
    is_lane_closed,
    shortest_change,
    shortest_shift,
    would_be_stranded,
)
from sim3d.engine.lanes.lateral import (
    SHIFT_S,
    abreast,
    has_lane_beside,
    is_path_clear,
    is_straight,
    neighbours,
    shift_seconds,
    spare_row,
)
from sim3d.engine.lanes.mandatory_lane_change import (
    WAITING_SLACK_M,
    change_by,
    easy_change,
    must_change,
    must_change_for_turn,
    waiting_place,
)
from sim3d.engine.lanes.swapping import would_bar_swap
from sim3d.engine.vehicles.braking import (
    FIRM_MPS2,
    STORAGE_GAP_M,
    notice_distance,
    stopping_distance,
)
from sim3d.engine.vehicles.car_following import FAR_M, PULLED_OUT, can_follow, follow_on_lane
from sim3d.engine.vehicles.drivers import suit_driver_to_lane
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row
from sim3d.network.vehicle_kinds import OVERHANG

HURRIED = 1.25  # how much faster than is comfortable a change may begin
DRIVEWAY_SIGHT_M, RUN_IN_M = 60.0, 8.0  # beyond the change, and at most beyond the halt
NEEDED_CROWDING, CHOSEN_CROWDING = 1.4, 0.9


@kernel
def try_change(world: World, slot: int, side: int) -> bool:
    """Whether a change could start now. The spare row is left as the vehicle would then be."""
    vehicle, moved = world.vehicles[slot], spare_row(world)
    is_busy = vehicle.passing.aside != 0 or vehicle.filtering.aside != 0 or vehicle.berth != NONE
    if is_busy or vehicle.passed_by != NONE or not has_lane_beside(world, vehicle, side):
        return False
    copy_row(moved, vehicle)
    moved.lane, moved.along = vehicle.lane + side, abreast(world, vehicle, vehicle.lane + side)
    suit_driver_to_lane(world, moved)
    moved.shift = world.lanes[vehicle.lane].left - world.lanes[moved.lane].left
    moved.shift += vehicle.riding_line - moved.riding_line
    moved.goes_round = is_lane_closed(world, vehicle) and _is_next_to_hazard(world, slot)
    ahead, behind = neighbours(world, moved.lane, moved.along)
    vehicle.refused_for = world.vehicles[ahead].id if ahead != NONE else NONE
    if would_crowd_loop(world, vehicle, moved.lane) or not _plan_shift(
        world, vehicle, moved, behind
    ):
        return False
    if not moved.goes_round and _may_be_shut_in(world, slot, moved):
        return False
    crowding = (
        NEEDED_CROWDING if vehicle.lanes_to_change != 0 or moved.goes_round else CHOSEN_CROWDING
    )
    moved.leader, moved.leader_gap, moved.crowding = NONE, FAR_M, 0.0
    follow_on_lane(world, moved, moved, ahead)
    if not can_follow(world, moved, moved.leader_speed, moved.leader_gap, crowding):
        return False
    if not _lets_in(world, moved, behind, crowding):
        vehicle.refused_for = world.vehicles[behind].id if behind != NONE else NONE
        return False
    if would_fill_ring(world, vehicle, moved.lane, room_on(world, moved.lane, NONE)[0]):
        return False
    reach = max(moved.shift_start + moved.shift_length - moved.along, notice_distance(moved))
    start, end = moved.along - moved.length, moved.along + reach + moved.length
    if vehicle.driveway != NONE and not moved.goes_round:  # or it might be shut in behind a van
        end = max(end, min(vehicle.halt_at + RUN_IN_M, end + DRIVEWAY_SIGHT_M))
    if not is_path_clear(world, moved, start, end) or would_be_stranded(world, moved):
        return False
    moved.lanes_to_change -= side
    return moved.goes_round or not (must_change_for_turn(moved) and would_bar_swap(world, moved))


@kernel
def _is_next_to_hazard(world: World, slot: int) -> bool:
    """Whether no other vehicle is between this one and what its rays have hit."""
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    if ahead == NONE:
        return True
    other = world.vehicles[ahead]
    is_beyond = other.along - other.length - vehicle.along > vehicle.hazard_gap
    return is_beyond or other.id == vehicle.hazard


@kernel
def _may_be_shut_in(world: World, slot: int, moved: Record) -> bool:
    """Whether its leader may stop to wait for a lane, before this one has got out from behind."""
    ahead = world.lane_links[slot].ahead
    if ahead == NONE or ahead >= world.run[0].capacity or not must_change(world.vehicles[ahead]):
        return False
    leader = world.vehicles[ahead]
    tail = max(waiting_place(world, leader), leader.along) - leader.length
    nose = moved.shift_start + PULLED_OUT * moved.shift_length + OVERHANG * moved.length
    return tail < nose + STORAGE_GAP_M


@kernel
def _plan_shift(world: World, vehicle: Record, moved: Record, behind: int) -> bool:
    """Fit the manoeuvre into the room that the new lane is sure to have."""
    lane, wheelbase = world.lanes[moved.lane], (1 - 2 * OVERHANG) * moved.length
    front_axle = moved.along - OVERHANG * moved.length
    # A bus may need more road than a pocket has, and then starts before its mouth.
    latest = lane.changes_until - END_GAP_M - shortest_change(moved) - moved.length / 2
    moved.shift_start = max(front_axle, min(lane.opens_at, latest))
    run_up = moved.shift_start - front_axle
    later = 0 if moved.goes_round else max(abs(vehicle.lanes_to_change) - 1, 0)
    # Round the outside of a bend, the same place is farther along the new lane than the old.
    farther = max(moved.along - vehicle.along, 0.0) * (vehicle.halt_lane == NONE)
    end = min(change_by(world, vehicle) + farther, lane.changes_until - END_GAP_M)
    start = moved.along + run_up + wheelbase
    # It leaves easy room for the later changes if it can, and otherwise the least.
    easy = max(end - later * easy_change(world, moved) - start, shortest_shift(moved))
    least = end - later * (shortest_change(moved) + WAITING_SLACK_M / 2) - start
    longest = min(room_on(world, moved.lane, behind)[0] - start, easy, least)
    if moved.goes_round:
        longest = min(longest, (vehicle.hazard_gap - run_up) / clear_after(vehicle))
    elif is_lane_closed(world, vehicle):  # its leader may go round, and leave it behind the hazard
        longest = min(longest, (vehicle.hazard_gap - run_up - STORAGE_GAP_M) / PULLED_OUT)
    seconds = max(shift_seconds(moved.shift), SHIFT_S)
    moved.shift_length = min(max(seconds * max(moved.speed, 6.0), shortest_shift(moved)), longest)
    if moved.shift_length < max(shortest_shift(moved), SHIFT_S * moved.speed / HURRIED):
        return False
    # Only one with no other way changes on a bend. On the tightest, a bus just clears the next.
    may_bend = must_change(vehicle) or is_in_loop(world, vehicle.lane)
    if not (may_bend or is_straight(world, moved.lane, moved.shift_start, moved.shift_length)):
        return False
    has_run_up = run_up < notice_distance(moved) + shortest_shift(moved)
    return has_run_up and (moved.goes_round or can_pull_out(vehicle, run_up, moved.shift_length))


@kernel
def can_pull_out(vehicle: Record, run_up: float, shift_length: float) -> bool:
    """Whether the leader leaves room to get clear of the old lane."""
    free_ahead = vehicle.leader_gap + 2 * SHIFT_S * vehicle.leader_speed
    return free_ahead > run_up + PULLED_OUT * shift_length + STORAGE_GAP_M


@kernel
def _lets_in(world: World, moved: Record, behind: int, crowding: float) -> bool:
    """Whether those behind on the new lane, or on their way to it, are safe and keep their room."""
    tail, lane = moved.along - moved.length, world.lanes[moved.lane]
    if world.reserved_length[moved.lane] > 1e-6:
        if not lane.is_entered_freely and not _leaves_room_for_newcomers(world, moved, behind):
            return False
        if behind == NONE:
            return (
                tail
                > stopping_distance(lane.speed_limit, FIRM_MPS2) + world.reserved_length[moved.lane]
            )
    if behind == NONE:
        return tail > (0.0 if must_change(moved) else STORAGE_GAP_M)
    follower = world.vehicles[behind]
    if follower.passing.aside != 0 or follower.passed_by != NONE:
        return False
    return not follower.granted and can_follow(
        world, follower, moved.speed, tail - follower.along, crowding
    )


@kernel
def _leaves_room_for_newcomers(world: World, moved: Record, behind: int) -> bool:
    """A follower who stands may be waiting for this very change, so the road ahead of it counts."""
    room, taken = room_on(world, moved.lane, NONE)
    if behind != NONE and world.vehicles[behind].speed == 0:
        room_ahead, taken_ahead = room_on(world, moved.lane, behind)
        room = max(room, room_ahead - (taken - taken_ahead))
    return room >= moved.length
