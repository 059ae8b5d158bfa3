"""Looks through plain nodes, where a road only runs on, to the stop line that traffic comes to."""

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Control, Side


@kernel
def is_in_junction(world: World, vehicle: Record) -> bool:
    """Whether its nose is over a stop line, and not merely in a plain node."""
    is_over = vehicle.turn != NONE and to_line(world, vehicle) < 0
    return is_over and not world.turns[vehicle.turn].is_plain


@kernel
def line_ahead(world: World, lane: int, metres: float) -> tuple[int, float]:
    """From so far before a lane's end: the lane that reaches the next junction, and how far off
    its line is. Where a gate comes first, the last plain node stands in for the junction."""
    for _ in range(len(world.ways)):
        turn = _plain_turn(world, lane)
        if turn == NONE or world.lanes[world.turns[turn].to_lane].control == Control.GATE:
            break
        lane = world.turns[turn].to_lane
        metres += world.turns[turn].path.length + world.lanes[lane].path.length
    return lane, metres


@kernel
def _plain_turn(world: World, lane: int) -> int:
    """The turn that runs on from a lane through a plain node, or else the nearest lane's."""
    way = world.ways[world.lanes[lane].way]
    if way.movement_count == 0 or not world.movements[way.first_movement].is_plain:
        return NONE
    found, nearest = NONE, 2 * way.lane_count
    for other in range(way.first_lane, way.first_lane + way.lane_count):
        row = world.lanes[other]
        for turn in range(row.first_turn, row.first_turn + row.turn_count):
            side = world.movements[world.turns[turn].movement].side
            apart = abs(other - lane) + way.lane_count * (side != Side.STRAIGHT)  # not a driveway
            if side != Side.BACK and apart < nearest:
                found, nearest = turn, apart
    return found


@kernel
def through_lanes(world: World, way: Record) -> int:
    """How many of a way's lanes are for all traffic, and no pockets."""
    count = 0
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        count += world.lanes[lane].opens_at == 0 and not world.lanes[lane].is_reserved
    return count
