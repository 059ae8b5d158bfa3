"""What a lane change and a pass both need: places on the lane beside, and room to move over."""

from sim3d.engine.core.path_geometry import place_on, project
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.rays import cast_beam
from sim3d.jit import NONE, Record, kernel

SHIFT_S = 2.8  # at this pace, the sideways acceleration is that of a comfortable bend
STRAIGHT_ENOUGH_MPS = 9.5  # on bends slower than this, bodies swing too wide to change in comfort
PLANNING_MARGIN_M = 0.2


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
