"""Where a driver stops for an obstacle or a disabled vehicle, so as to be able to go round it."""

from sim3d.engine.core.codes import BodyType
from sim3d.engine.core.path_geometry import place_on
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lateral import has_other_lane
from sim3d.engine.vehicles.braking import OBSTACLE_GAP_M
from sim3d.engine.vehicles.rays import cast_beam
from sim3d.geometry.footprints import extent
from sim3d.jit import NONE, Record, kernel
from sim3d.network.vehicle_kinds import OVERHANG

END_GAP_M = 1.5  # between the nose and the line, when a move sideways is over
SLACK_M = 1.0
SIDE_GAP_M = 0.7


@kernel
def shortest_shift(vehicle: Record) -> float:
    """The least road in which the front axle can move over by a lane."""
    return 1.5 * vehicle.length + 7.0


@kernel
def shortest_change(vehicle: Record) -> float:
    """The least road for a whole change of lane, in which the rear axle has followed too."""
    return shortest_shift(vehicle) + (1 - 2 * OVERHANG) * vehicle.length


@kernel
def change_over_at(vehicle: Record) -> float:
    """Where the nose is, when the change that is under way is over."""
    return vehicle.shift_start + vehicle.shift_length + (1 - OVERHANG) * vehicle.length


@kernel
def clear_after(vehicle: Record) -> float:
    """The share of a shift after which the body is clear of the widest thing in the old lane."""
    return 0.68 + 0.016 * vehicle.length


@kernel
def pulling_out_gap(world: World, vehicle: Record, lane: int) -> float:
    """The gap to leave before something that closes a lane; short if there is no other lane."""
    if not has_other_lane(world, lane, vehicle) and world.lanes[lane].oncoming_lane == NONE:
        return OBSTACLE_GAP_M
    return clear_after(vehicle) * shortest_shift(vehicle) + SLACK_M


@kernel
def could_get_by(world: World, vehicle: Record, lane: int, along: float, box: Record) -> bool:
    """Whether there is room beside a box on a lane, and before and beyond it to get out and in."""
    row, gap = world.lanes[lane], pulling_out_gap(world, vehicle, lane)
    place = place_on(world, world.lanes[lane].path, max(along, 0.0))
    left = (box.y - place.y) * place.dx - (box.x - place.x) * place.dy
    left += extent(box, -place.dy, place.dx)
    end = along + 2 * extent(box, place.dx, place.dy) + gap + vehicle.length
    can_pass = (
        row.oncoming_lane != NONE
        and left + vehicle.box.half_width + SIDE_GAP_M < row.oncoming_left
        and end < row.changes_until - END_GAP_M
    )
    return along > vehicle.length + gap and (has_other_lane(world, lane, vehicle) or can_pass)


@kernel
def is_lane_closed(world: World, vehicle: Record) -> bool:
    """Whether the rays have hit something fixed, before the junction."""
    is_on_lane = vehicle.along + vehicle.hazard_gap < world.lanes[vehicle.lane].path.length
    return vehicle.hazard_is_fixed and is_on_lane


@kernel
def stand_off(world: World, vehicle: Record) -> float:
    """How far before what the rays have hit to stop; but never with the tail in a junction."""
    if not is_lane_closed(world, vehicle):
        return OBSTACLE_GAP_M
    return _stand_off_from(world, vehicle, vehicle.along + vehicle.hazard_gap)


@kernel
def would_be_stranded(world: World, moved: Record) -> bool:
    """Whether an obstacle in the new lane would halt it before its change of lane was over."""
    if world.run[0].obstacle_count == 0:
        return False
    over = change_over_at(moved)
    farthest = over + END_GAP_M + shortest_change(moved) + SLACK_M
    hit = cast_beam(world, moved, over, min(farthest, world.lanes[moved.lane].path.length))
    if hit.body == NONE or world.bodies[hit.body].type != BodyType.OBSTACLE:
        return False
    return hit.distance < _stand_off_from(world, moved, over + hit.distance)


@kernel
def _stand_off_from(world: World, vehicle: Record, hazard: float) -> float:
    lane, gap = world.lanes[vehicle.lane], pulling_out_gap(world, vehicle, vehicle.lane)
    if has_other_lane(world, vehicle.lane, vehicle):
        gap = max(gap, hazard - lane.changes_until + END_GAP_M + shortest_change(vehicle) + SLACK_M)
    return max(min(gap, hazard - vehicle.length - SLACK_M), OBSTACLE_GAP_M)
