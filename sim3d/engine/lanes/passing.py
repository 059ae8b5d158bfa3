"""Going round something by the oncoming lane.

The vehicle stays in its own lane's queue. Its shadow stands in the oncoming lane, as long as the
whole stretch, so traffic there stops short of it as for any vehicle.
"""

from sim3d.engine.core import linked_lists
from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.path_geometry import place_on, project, swerve_end
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lane_blockage import (
    END_GAP_M,
    SLACK_M,
    clear_after,
    is_lane_closed,
    shortest_shift,
)
from sim3d.engine.lanes.lateral import (
    SHIFT_S,
    has_other_lane,
    is_path_clear,
    is_straight,
    neighbours,
    shift_seconds,
    spare_row,
)
from sim3d.engine.lanes.pulling_over import give_up_halt
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.car_following import FAR_M, can_follow, find_leaders, follow_on_lane
from sim3d.engine.vehicles.conduct import (
    front_axle,
    has_shadow,
    is_disabled,
    is_worth_passing,
    make_inert,
)
from sim3d.engine.vehicles.drivers import wanted_speed
from sim3d.engine.vehicles.rays import NOTHING_M, cast_beam, clear_hazard
from sim3d.geometry.footprints import extent
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.jit.intrinsics import copy_row
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.vehicle_kinds import CAR

EARLY_M = 4.0  # a pass may begin this much sooner than it must
MARGIN_M = 1.5  # at each end of the stretch
SPARE_S = 1.0  # before oncoming traffic would reach the stretch
LONGEST_M = 150.0


@kernel
def sense_passing(world: World, slot: int) -> int:
    vehicle = world.vehicles[slot]
    is_barred = is_lane_closed(world, vehicle) and vehicle.passing.aside == 0
    is_free = is_barred and not is_disabled(vehicle) and try_pass(world, slot) == Hindrance.NONE
    return bit(Percept.ONCOMING_CLEAR, is_free)


@kernel
def could_pass(world: World, vehicle: Record, left: float) -> bool:
    """By the oncoming lane, so far to the left of the middle of its own."""
    lane = world.lanes[vehicle.lane]
    is_free = not (vehicle.clearing or vehicle.granted) and vehicle.passed_by == NONE
    if not is_free or lane.oncoming_lane == NONE or has_other_lane(world, vehicle.lane, vehicle):
        return False
    far_edge = lane.oncoming_left + world.lanes[lane.oncoming_lane].width / 2
    return left + vehicle.box.half_width < far_edge and vehicle.filtering.aside == 0


@seldom
def try_pass(world: World, slot: int) -> Hindrance:
    """Why a pass of what closes the lane could not start now, if anything."""
    vehicle, moved = world.vehicles[slot], spare_row(world)
    length = max(shortest_shift(vehicle), SHIFT_S * vehicle.speed)
    left = world.lanes[vehicle.lane].oncoming_left
    if not could_pass(world, vehicle, left):
        return Hindrance.NO_LANE
    if vehicle.hazard_gap > clear_after(vehicle) * length + EARLY_M:
        return Hindrance.NOBODY_AHEAD
    copy_row(moved, vehicle)
    swerve, moved.passes_in_lane, moved.passes_cyclist = moved.passing, False, False
    swerve.start, swerve.length = front_axle(vehicle), length
    clear_from = _far_end(world, vehicle, length) - (1 - clear_after(vehicle)) * length + SLACK_M
    swerve.aside, swerve.back = left - moved.riding_line, max(clear_from, swerve.start + length)
    if swerve_end(moved, swerve) > vehicle.along + LONGEST_M:
        return Hindrance.NO_ROOM_TO_PASS
    return hindrance_to_pass(world, slot, world.lane_links[slot].ahead)


@kernel
def hindrance_to_pass(world: World, slot: int, ahead: int) -> Hindrance:
    """What hinders the pass in the spare row, from the slot `ahead` on. It readies the shadow."""
    moved = spare_row(world)
    start, end = moved.passing.start, swerve_end(moved, moved.passing)
    if end >= world.lanes[moved.lane].changes_until - END_GAP_M:
        return Hindrance.NO_ROOM_TO_PASS
    if not _has_room_to_return(world, ahead, end):
        return Hindrance.NO_ROOM_TO_PASS
    shadow = world.vehicles[slot + world.run[0].capacity]
    if not (moved.passes_in_lane or _is_oncoming_clear(world, moved, shadow)):
        return Hindrance.ONCOMING_TRAFFIC
    is_open = is_straight(world, moved.lane, start, end - start)
    is_open = is_open and is_path_clear(world, moved, moved.along, end + SLACK_M)
    return Hindrance.NONE if is_open else Hindrance.NO_ROOM_TO_PASS


@kernel
def _far_end(world: World, vehicle: Record, shift: float) -> float:
    """Where the lane is open again, for long enough to get back in and out of it."""
    path, end = world.lanes[vehicle.lane].path, vehicle.along
    look = vehicle.hazard_gap + SLACK_M
    while end < path.length:
        hit = cast_beam(world, vehicle, end, min(end + look, path.length))
        if hit.body == NONE:
            break
        box = world.bodies[hit.body].box
        middle = project(world, path, box, end + hit.distance)
        place = place_on(world, path, middle)
        end = max(middle + extent(box, place.dx, place.dy), end + hit.distance) + 0.3
        look = 2 * (clear_after(vehicle) * shift + SLACK_M) + vehicle.length
    return end


@kernel
def _has_room_to_return(world: World, ahead: int, end: float) -> bool:
    """Whether all who are ahead within the stretch stand, to be gone round."""
    while ahead != NONE:
        other = world.vehicles[ahead]
        if other.along - other.length > end + STORAGE_GAP_M:
            break
        stays = _stands_by(other) and other.passed_by == NONE
        if not stays or other.passing.aside != 0 or other.along > end - other.length:
            return False
        ahead = world.lane_links[ahead].ahead
    return True


@kernel
def _stands_by(vehicle: Record) -> bool:
    return vehicle.speed == 0 and is_worth_passing(vehicle)


@kernel
def _is_oncoming_clear(world: World, moved: Record, shadow: Record) -> bool:
    cast_passing_shadow(world, moved, shadow)
    ahead, behind = neighbours(world, shadow.lane, shadow.along)
    follow_on_lane(world, shadow, shadow, ahead)
    if shadow.leader_gap < 0:
        return False
    tail, limit = shadow.along - shadow.length, world.lanes[shadow.lane].speed_limit
    pace = min(moved.passing.length / shift_seconds(moved.passing.aside), wanted_speed(moved))
    slow_start = (pace - moved.speed) ** 2 / (2 * pace * moved.max_acceleration)
    time = shadow.length / pace + slow_start + SPARE_S
    if behind == NONE:
        reserved_length = world.reserved_length[shadow.lane]
        return reserved_length < 1e-6 or tail > limit * time + reserved_length
    other = world.vehicles[behind]
    is_forced = other.speed == 0 and (is_worth_passing(other) or other.hazard_is_fixed)
    gap = tail - other.along
    is_far = gap > (STORAGE_GAP_M if is_forced else limit * time)
    return is_far and not other.granted and can_follow(world, other, 0.0, gap, 1.0)


@kernel
def cast_passing_shadow(world: World, moved: Record, shadow: Record) -> None:
    """Make the shadow a standing vehicle that fills the oncoming lane beside the stretch."""
    lane = world.lanes[moved.lane]
    shadow.lane, shadow.box.half_width = lane.oncoming_lane, lane.width
    shadow.along = _opposite(world, moved.lane, shadow.lane, moved.passing.start) + MARGIN_M
    far = _opposite(world, moved.lane, shadow.lane, swerve_end(moved, moved.passing))
    shadow.id, shadow.length, shadow.speed = moved.id, shadow.along - far + MARGIN_M, 0.0
    make_inert(shadow)
    shadow.halt_gap, shadow.hazard_is_fixed, shadow.passing.aside = NOTHING_M, False, 0.0
    shadow.leader_gap, shadow.crowding, shadow.free_speed = FAR_M, 0.0, moved.free_speed
    shadow.machine.behaviour.headway = 1.0
    shadow.headway, shadow.max_acceleration = moved.headway, moved.max_acceleration
    shadow.braking, shadow.granted, shadow.kind, shadow.shift = moved.braking, False, CAR, 0.0


@kernel
def _opposite(world: World, lane: int, oncoming: int, along: float) -> float:
    own, other, point = world.lanes[lane].path, world.lanes[oncoming].path, world.run[0].scratch_box
    place = place_on(world, own, along)
    point.x, point.y = place.x, place.y
    return project(world, other, point, other.length * (1 - along / own.length))


@kernel
def begin_pass(world: World, slot: int) -> None:
    """Start the pass that was just tried out in the spare row."""
    vehicle, shadow_slot = world.vehicles[slot], slot + world.run[0].capacity
    moved = spare_row(world)
    copy_row(vehicle.passing, moved.passing)
    vehicle.passes_in_lane, vehicle.passes_cyclist = moved.passes_in_lane, moved.passes_cyclist
    give_up_halt(world, vehicle)  # nobody means to stand in the oncoming lane
    clear_hazard(vehicle)
    if has_shadow(vehicle):
        shadow, links = world.vehicles[shadow_slot], world.lane_links
        ahead = neighbours(world, shadow.lane, shadow.along)[0]
        linked_lists.insert_behind(world.lane_queues[shadow.lane], links, shadow_slot, ahead)
    world.run[0].passes += 1
    _hold_those_passed(world, slot)
    find_leaders(world, slot)


@kernel
def _hold_those_passed(world: World, slot: int) -> None:
    """Whoever stands in the stretch stays to the end. One under way is free once it is behind."""
    vehicle = world.vehicles[slot]
    start, end = vehicle.passing.start, swerve_end(vehicle, vehicle.passing)
    index: int = world.lane_queues[vehicle.lane].first
    while index != NONE:
        other = world.vehicles[index]
        if other.passed_by == slot and not other.is_held_still:
            other.passed_by = slot if front_axle(vehicle) < vehicle.passing.back else NONE
        elif start + other.length < other.along < end and _stands_by(other) and index != slot:
            other.passed_by, other.may_reach, other.is_held_still = slot, other.along, True
        index = world.lane_links[index].behind


@kernel
def release_those_passed(world: World, slot: int) -> None:
    index: int = world.lane_queues[world.vehicles[slot].lane].first
    while index != NONE:
        other = world.vehicles[index]
        if other.passed_by == slot:
            other.passed_by, other.is_held_still = NONE, False
        index = world.lane_links[index].behind


@seldom
def update_pass(world: World, slot: int) -> None:
    """Move up the lane's queue on drawing ahead of someone, and free the stretch at the end."""
    vehicle, links, ahead = world.vehicles[slot], world.lane_links, world.lane_links[slot].ahead
    if ahead != NONE:
        other = world.vehicles[ahead]
        if vehicle.along > other.along + max(vehicle.length - other.length, 0.0):
            linked_lists.remove(world.lane_queues[vehicle.lane], links, ahead)
            linked_lists.insert_behind(world.lane_queues[vehicle.lane], links, ahead, slot)
    _hold_those_passed(world, slot)
    if vehicle.along >= swerve_end(vehicle, vehicle.passing):
        release_those_passed(world, slot)
        shadow = slot + world.run[0].capacity
        if has_shadow(vehicle):
            linked_lists.remove(world.lane_queues[world.vehicles[shadow].lane], links, shadow)
        vehicle.passing.aside = 0.0
