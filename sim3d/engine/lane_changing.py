"""The lane change itself: the gap check, the manoeuvre, and the shadow left in the old lane."""

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine import queues
from sim3d.engine.braking import FIRM_MPS2, STORAGE_GAP_M, notice_distance, stopping_distance
from sim3d.engine.following import (
    FAR_M,
    PULLED_OUT,
    can_follow,
    find_leaders,
    follow_on_lane,
)
from sim3d.engine.going_round import (
    END_GAP_M,
    clear_after,
    is_lane_closed,
    shortest_change,
    shortest_shift,
)
from sim3d.engine.grants import room_on
from sim3d.engine.navigation import choose_turn, move_on_from_stop, settle_for
from sim3d.engine.routes import place_on, project
from sim3d.engine.state import World
from sim3d.engine.vehicle_rays import NOTHING_M, cast_beam
from sim3d.machines.vehicle import Behaviour
from sim3d.memory import copy_row
from sim3d.network.kinds import OVERHANG
from sim3d.network.roads import LANE_WIDTH_M

SHIFT_S = 2.8  # at this pace, the sideways acceleration is that of a comfortable bend
HURRIED = 1.25  # how much faster than that a change may begin
STRAIGHT_ENOUGH_MPS = 9.5  # on bends slower than this, bodies swing too wide to change
NEEDED_CROWDING, CHOSEN_CROWDING = 1.4, 0.9
WAITING_SLACK_M = 1.0
PLANNING_MARGIN_M = 0.2
PATIENCE_S = 10.0
POCKET_PATIENCE_S = 120.0  # a full pocket empties once a cycle


@kernel
def _change_by(world: World, vehicle: Record) -> float:
    """Where the nose may be, at the farthest, when a change is over."""
    if vehicle.stop != NONE and not is_lane_closed(world, vehicle):
        return world.stops[vehicle.stop].along - END_GAP_M
    return world.lanes[vehicle.lane].path.length - END_GAP_M


@kernel
def last_chance(world: World, vehicle: Record) -> float:
    """The farthest that the nose may be, to make the changes that its movement needs."""
    return _change_by(world, vehicle) - abs(vehicle.lanes_over) * shortest_change(vehicle)


@kernel
def waiting_place(world: World, vehicle: Record) -> float:
    """Where to wait for a gap: at a pocket's mouth if it can stop there, or else at the last."""
    place = last_chance(world, vehicle) - WAITING_SLACK_M
    mouth = _mouth(world, vehicle) + OVERHANG * vehicle.length + WAITING_SLACK_M
    can_stop = vehicle.along + stopping_distance(vehicle.speed, FIRM_MPS2) < mouth + WAITING_SLACK_M
    return min(place, mouth) if _mouth(world, vehicle) > 0 and can_stop else place


@kernel
def patience(world: World, vehicle: Record) -> float:
    """How long a driver will stand for a lane. One who turns at random does not care."""
    if _mouth(world, vehicle) > 0 or vehicle.stop != NONE:
        return POCKET_PATIENCE_S
    return PATIENCE_S if vehicle.minds_way else 0.0


@kernel
def _mouth(world: World, vehicle: Record) -> float:
    """Where the lane opens, if the next change is into a pocket and can start there; else 0."""
    lane = vehicle.lane + vehicle.lanes_over
    mouth: float = world.lanes[lane].opens_at if abs(vehicle.lanes_over) == 1 else 0.0
    return mouth if mouth > 0 and is_straight(world, lane, mouth, shortest_shift(vehicle)) else 0.0


@kernel
def abreast(world: World, vehicle: Record, lane: int) -> float:
    """Where the vehicle's nose would be on a lane beside its own."""
    path, half = world.lanes[lane].path, vehicle.length / 2
    guess = (vehicle.along - half) * path.length / world.lanes[vehicle.lane].path.length
    return project(world, path, vehicle.box, guess) + half


@kernel
def neighbours(world: World, lane: int, along: float) -> tuple[int, int]:
    """The slots just ahead of and just behind a nose at some place on a lane."""
    ahead, behind = NONE, world.lane_queues[lane].first
    while behind != NONE and world.vehicles[behind].along > along:
        ahead, behind = behind, world.lane_links[behind].behind
    return ahead, behind


@kernel
def spare_row(world: World) -> Record:
    """Where a manoeuvre is tried out."""
    return world.vehicles[len(world.vehicles) - 1]


@kernel
def try_change(world: World, slot: int, side: int) -> bool:
    """Whether a change could start now. The spare row is left as the vehicle would then be."""
    vehicle, moved = world.vehicles[slot], spare_row(world)
    copy_row(moved, vehicle)
    moved.lane, moved.along = vehicle.lane + side, abreast(world, vehicle, vehicle.lane + side)
    moved.shift = -side * LANE_WIDTH_M
    moved.goes_round = is_lane_closed(world, vehicle) and _is_next_to_hazard(world, slot)
    ahead, behind = neighbours(world, moved.lane, moved.along)
    vehicle.refused_for = world.vehicles[ahead].id if ahead != NONE else NONE
    if not _plan_shift(world, vehicle, moved, behind):
        return False
    crowding = NEEDED_CROWDING if vehicle.lanes_over != 0 or moved.goes_round else CHOSEN_CROWDING
    moved.leader, moved.leader_gap, moved.crowding = NONE, FAR_M, 0.0
    follow_on_lane(world, moved, moved, ahead)
    if not can_follow(world, moved, moved.leader_speed, moved.leader_gap, crowding):
        return False
    if not _lets_in(world, moved, behind, crowding):
        vehicle.refused_for = world.vehicles[behind].id if behind != NONE else NONE
        return False
    reach = max(moved.shift_start + moved.shift_length - moved.along, notice_distance(moved))
    return is_path_clear(
        world, moved, moved.along - moved.length, moved.along + reach + moved.length
    )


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
def is_path_clear(world: World, moved: Record, start: float, end: float) -> bool:
    """With a margin, so that the beam finds nothing in the way once the move has begun."""
    half_width = moved.box.half_width
    moved.box.half_width = half_width + PLANNING_MARGIN_M
    is_clear = cast_beam(world, moved, start, end).body == NONE
    moved.box.half_width = half_width
    return is_clear


@kernel
def is_straight(world: World, lane: int, start: float, length: float) -> bool:
    """Enough so to move across the road."""
    steps = max(int(length / 10), 2)
    for step in range(steps + 1):
        place = place_on(world, world.lanes[lane].path, start + length * step / steps)
        if place.speed < STRAIGHT_ENOUGH_MPS:
            return False
    return True


@kernel
def _plan_shift(world: World, vehicle: Record, moved: Record, behind: int) -> bool:
    """Fit the manoeuvre into the room that the new lane is sure to have."""
    lane, wheelbase = world.lanes[moved.lane], (1 - 2 * OVERHANG) * moved.length
    front_axle = moved.along - OVERHANG * moved.length
    moved.shift_start = max(front_axle, lane.opens_at)
    run_up = moved.shift_start - front_axle
    changes = 1 if moved.goes_round else max(abs(vehicle.lanes_over), 1)
    later = (changes - 1) * (shortest_change(moved) + WAITING_SLACK_M)
    end = min(_change_by(world, vehicle), lane.path.length - END_GAP_M) - later
    longest = min(room_on(world, moved.lane, behind)[0], end) - moved.along - run_up - wheelbase
    if moved.goes_round:
        longest = min(longest, (vehicle.hazard_gap - run_up) / clear_after(vehicle))
    moved.shift_length = min(max(SHIFT_S * max(moved.speed, 6.0), shortest_shift(moved)), longest)
    if moved.shift_length < max(shortest_shift(moved), SHIFT_S * moved.speed / HURRIED):
        return False
    if not is_straight(world, moved.lane, moved.shift_start, moved.shift_length):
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
    if world.promised[moved.lane] > 1e-6:
        if room_on(world, moved.lane, NONE)[0] < moved.length:
            return False
        if behind == NONE:
            return (
                tail > stopping_distance(lane.speed_limit, FIRM_MPS2) + world.promised[moved.lane]
            )
    if behind == NONE:
        return tail > STORAGE_GAP_M
    follower = world.vehicles[behind]
    return not follower.granted and can_follow(
        world, follower, moved.speed, tail - follower.along, crowding
    )


@kernel
def has_lane_business(world: World, vehicle: Record) -> bool:
    """Whether `settle_lane` could change anything, for a driver who has seen no gap."""
    if vehicle.lanes_over == 0:
        return False
    is_waiting = vehicle.mind.behaviour == Behaviour.WAIT_FOR_LANE or vehicle.lane_wait > 0
    return is_waiting or vehicle.along > last_chance(world, vehicle)


@kernel
def settle_lane(world: World, slot: int) -> None:
    """Start the change that the vehicle's state asks for; or give up a lane that it has missed."""
    vehicle = world.vehicles[slot]
    if vehicle.shift != 0 or vehicle.granted:
        return
    behaviour = vehicle.mind.behaviour
    if behaviour == Behaviour.CHANGE_LANE and vehicle.gap_side != 0:
        if try_change(world, slot, vehicle.gap_side):
            _start(world, slot)
    elif vehicle.lanes_over != 0:
        if behaviour == Behaviour.WAIT_FOR_LANE and vehicle.speed == 0:
            vehicle.lane_wait += world.run[0].dt
        is_late = vehicle.along > last_chance(world, vehicle)
        if is_late or vehicle.lane_wait > patience(world, vehicle):
            _give_up_lane(world, vehicle)


@kernel
def _give_up_lane(world: World, vehicle: Record) -> None:
    if vehicle.stop != NONE:
        world.run[0].stops_missed += 1
        move_on_from_stop(world, vehicle)
    else:
        is_another_way = world.turns[vehicle.turn].movement != vehicle.movement
        world.run[0].diversions += vehicle.minds_way and is_another_way
        settle_for(world, vehicle)


@kernel
def _start(world: World, slot: int) -> None:
    shadow_slot, links = slot + world.run[0].capacity, world.lane_links
    vehicle, shadow = world.vehicles[slot], world.vehicles[shadow_slot]
    copy_row(shadow, vehicle)
    copy_row(vehicle, spare_row(world))
    shadow.turn, shadow.stop, shadow.mind.behaviour = NONE, NONE, Behaviour.HOLD.value
    queues.insert_behind(world.lane_queues[shadow.lane], links, shadow_slot, slot)
    queues.remove(world.lane_queues[shadow.lane], links, slot)
    ahead = neighbours(world, vehicle.lane, vehicle.along)[0]
    queues.insert_behind(world.lane_queues[vehicle.lane], links, slot, ahead)
    vehicle.asked_at, vehicle.lane_wait = NONE, 0.0
    if vehicle.goes_round:
        vehicle.hazard, vehicle.hazard_is_fixed = NONE, False
        vehicle.hazard_gap = vehicle.halt_gap = NOTHING_M
        world.run[0].passes += 1
    choose_turn(world, vehicle)
    find_leaders(world, slot)


@kernel
def update_shadow(world: World, slot: int) -> None:
    """Keep the shadow abreast of the vehicle until the rear axle has come over too."""
    shadow_slot = slot + world.run[0].capacity
    vehicle, shadow = world.vehicles[slot], world.vehicles[shadow_slot]
    if vehicle.along - (1 - OVERHANG) * vehicle.length < vehicle.shift_start + vehicle.shift_length:
        shadow.along, shadow.speed = abreast(world, vehicle, shadow.lane), vehicle.speed
        shadow.halt_gap = vehicle.halt_gap
    else:
        queues.remove(world.lane_queues[shadow.lane], world.lane_links, shadow_slot)
        vehicle.shift, vehicle.changed_at = 0.0, world.run[0].tick
