"""Going round something by the oncoming lane.

The vehicle stays in its own lane's queue. Its shadow stands in the oncoming lane, as long as the
whole stretch, so traffic there stops short of it as for any vehicle.
"""

from sim3d.engine.conditions.incidents import is_disabled
from sim3d.engine.core import linked_lists
from sim3d.engine.core.codes import Incident
from sim3d.engine.core.path_geometry import place_on, project, swerve_end
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.car_following import FAR_M, can_follow, find_leaders, follow_on_lane
from sim3d.engine.vehicles.lane_blockage import (
    END_GAP_M,
    SLACK_M,
    clear_after,
    is_lane_closed,
    shortest_shift,
)
from sim3d.engine.vehicles.lateral import SHIFT_S, is_path_clear, is_straight, neighbours, spare_row
from sim3d.engine.vehicles.rays import NOTHING_M, cast_beam
from sim3d.geometry.footprints import extent
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row
from sim3d.machines.vehicle import Behaviour, Percept
from sim3d.network.roads.legs import LANE_WIDTH_M
from sim3d.network.vehicle_kinds import OVERHANG

EARLY_M = 4.0  # a pass may begin this much sooner than it must
MARGIN_M = 1.5  # at each end of the stretch
SPARE_S = 1.0  # before oncoming traffic would reach the stretch
LONGEST_M = 150.0


@kernel
def sense_passing(world: World, slot: int) -> int:
    vehicle = world.vehicles[slot]
    if is_disabled(vehicle):
        return bit(Percept.BEING_PASSED, _is_being_passed(world, vehicle))
    if vehicle.passing.aside != 0:
        return bit(Percept.IN_ONCOMING_LANE, vehicle.passing.aside != 0)
    return bit(Percept.ONCOMING_CLEAR, is_lane_closed(world, vehicle) and _try_pass(world, slot))


@kernel
def _is_being_passed(world: World, vehicle: Record) -> bool:
    slot = world.lane_queues[vehicle.lane].first
    while slot != NONE:
        other = world.vehicles[slot]
        is_abreast = other.passing.start < vehicle.along < swerve_end(other, other.passing)
        if other.passing.aside != 0 and is_abreast and other.id != vehicle.id:
            return True
        slot = world.lane_links[slot].behind
    return False


@kernel
def _try_pass(world: World, slot: int) -> bool:
    """Whether a pass could start now. The spare row and the shadow's are left ready for it."""
    vehicle, moved = world.vehicles[slot], spare_row(world)
    way = world.ways[world.lanes[vehicle.lane].way]
    length = max(shortest_shift(vehicle), SHIFT_S * vehicle.speed)
    if way.lane_count > 1 or way.oncoming_lane == NONE or vehicle.clearing or vehicle.granted:
        return False
    if vehicle.hazard_gap > clear_after(vehicle) * length + EARLY_M:
        return False
    copy_row(moved, vehicle)
    swerve = moved.passing
    swerve.start, swerve.length = vehicle.along - OVERHANG * vehicle.length, length
    clear_from = _far_end(world, vehicle, length) - (1 - clear_after(vehicle)) * length + SLACK_M
    swerve.aside, swerve.back = LANE_WIDTH_M, max(clear_from, swerve.start + length)
    end = swerve_end(moved, swerve)
    return (
        end < min(world.lanes[vehicle.lane].path.length - END_GAP_M, vehicle.along + LONGEST_M)
        and _has_room_to_return(world, slot, end)
        and _is_oncoming_clear(world, moved, world.vehicles[slot + world.run[0].capacity])
        and is_straight(world, vehicle.lane, swerve.start, end - swerve.start)
        and is_path_clear(world, moved, moved.along, end + SLACK_M)
    )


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
def _has_room_to_return(world: World, slot: int, end: float) -> bool:
    """Whether all who are ahead within the stretch stand disabled, and will for a while."""
    ahead = world.lane_links[slot].ahead
    while ahead != NONE:
        other = world.vehicles[ahead]
        if other.along - other.length > end + STORAGE_GAP_M:
            break
        stays = is_disabled(other) and other.incident != Incident.NONE and other.speed == 0
        if not stays or other.passing.aside != 0 or other.along > end - other.length:
            return False
        ahead = world.lane_links[ahead].ahead
    return True


@kernel
def _is_oncoming_clear(world: World, moved: Record, shadow: Record) -> bool:
    cast_passing_shadow(world, moved, shadow)
    ahead, behind = neighbours(world, shadow.lane, shadow.along)
    follow_on_lane(world, shadow, shadow, ahead)
    if shadow.leader_gap < 0:
        return False
    tail, limit = shadow.along - shadow.length, world.lanes[shadow.lane].speed_limit
    pace = moved.passing.length / SHIFT_S
    slow_start = (pace - moved.speed) ** 2 / (2 * pace * moved.max_acceleration)
    time = shadow.length / pace + slow_start + SPARE_S
    if behind == NONE:
        reserved_length = world.reserved_length[shadow.lane]
        return reserved_length < 1e-6 or tail > limit * time + reserved_length
    other = world.vehicles[behind]
    is_forced = other.speed == 0 and (is_disabled(other) or other.hazard_is_fixed)
    gap = tail - other.along
    is_far = gap > (STORAGE_GAP_M if is_forced else limit * time)
    return is_far and not other.granted and can_follow(world, other, 0.0, gap, 1.0)


@kernel
def cast_passing_shadow(world: World, moved: Record, shadow: Record) -> None:
    """Make the shadow a standing vehicle that fills the oncoming lane beside the stretch."""
    lane = world.lanes[moved.lane]
    shadow.lane = world.ways[lane.way].oncoming_lane
    shadow.along = _opposite(world, moved.lane, shadow.lane, moved.passing.start) + MARGIN_M
    far = _opposite(world, moved.lane, shadow.lane, swerve_end(moved, moved.passing))
    shadow.id, shadow.length, shadow.speed = moved.id, shadow.along - far + MARGIN_M, 0.0
    shadow.turn, shadow.granted, shadow.machine.behaviour = NONE, False, Behaviour.HOLD.value
    shadow.halt_gap, shadow.hazard_is_fixed, shadow.passing.aside = NOTHING_M, False, 0.0
    shadow.leader_gap, shadow.crowding, shadow.free_speed = FAR_M, 0.0, moved.free_speed
    shadow.headway, shadow.max_acceleration = moved.headway, moved.max_acceleration
    shadow.braking, shadow.stop = moved.braking, NONE


@kernel
def _opposite(world: World, lane: int, oncoming: int, along: float) -> float:
    own, other, point = world.lanes[lane].path, world.lanes[oncoming].path, world.run[0].scratch_box
    place = place_on(world, own, along)
    point.x, point.y = place.x, place.y
    return project(world, other, point, other.length * (1 - along / own.length))


@kernel
def settle_pass(world: World, slot: int) -> None:
    """Start the pass that the vehicle's state asks for."""
    vehicle, shadow_slot = world.vehicles[slot], slot + world.run[0].capacity
    if vehicle.machine.behaviour != Behaviour.PASS or vehicle.passing.aside != 0:
        return
    if is_lane_closed(world, vehicle) and _try_pass(world, slot):
        copy_row(vehicle.passing, spare_row(world).passing)
        vehicle.hazard, vehicle.hazard_is_fixed = NONE, False
        vehicle.hazard_gap = vehicle.halt_gap = NOTHING_M
        shadow = world.vehicles[shadow_slot]
        ahead = neighbours(world, shadow.lane, shadow.along)[0]
        linked_lists.insert_behind(
            world.lane_queues[shadow.lane], world.lane_links, shadow_slot, ahead
        )
        world.run[0].passes += 1
        find_leaders(world, slot)


@kernel
def update_pass(world: World, slot: int) -> None:
    """Move up the lane's queue on drawing ahead of someone, and free the stretch at the end."""
    vehicle, links, ahead = world.vehicles[slot], world.lane_links, world.lane_links[slot].ahead
    if ahead != NONE:
        other = world.vehicles[ahead]
        if vehicle.along > other.along + max(vehicle.length - other.length, 0.0):
            linked_lists.remove(world.lane_queues[vehicle.lane], links, ahead)
            linked_lists.insert_behind(world.lane_queues[vehicle.lane], links, ahead, slot)
    if vehicle.along >= swerve_end(vehicle, vehicle.passing):
        shadow_slot = slot + world.run[0].capacity
        linked_lists.remove(world.lane_queues[world.vehicles[shadow_slot].lane], links, shadow_slot)
        vehicle.passing.aside = 0.0
