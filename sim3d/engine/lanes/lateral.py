"""What a lane change and a pass both need: places on the lane beside, and room to move over."""

import math

from sim3d.engine.core.codes import BodyType
from sim3d.engine.core.path_geometry import place_on, project
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.rays import Hit, cast_beam
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel
from sim3d.network.roads.cross_section import LANE_WIDTH_M

SHIFT_S = 2.8  # at this pace, the sideways acceleration is that of a comfortable bend
STRAIGHT_ENOUGH_MPS = 9.5  # on bends slower than this, bodies swing too wide to change in comfort
SWING_M = 3.5
PLANNING_MARGIN_M = 0.2


@kernel
def shift_seconds(aside: float) -> float:
    return SHIFT_S * math.sqrt(abs(aside) / LANE_WIDTH_M)


@kernel
def open_lanes(world: World, lane: int, vehicle: Record) -> range:
    """Those that its kind can change among, from a lane."""
    row = world.lanes[lane]
    return range(int(row.open_from[vehicle.kind]), row.open_to[vehicle.kind] + 1)


@kernel
def has_other_lane(world: World, lane: int, vehicle: Record) -> bool:
    return world.lanes[lane].open_from[vehicle.kind] != world.lanes[lane].open_to[vehicle.kind]


@kernel
def has_lane_beside(world: World, vehicle: Record, side: int) -> bool:
    lane = world.lanes[vehicle.lane]
    return lane.open_from[vehicle.kind] <= vehicle.lane + side <= lane.open_to[vehicle.kind]


@kernel
def abreast(world: World, vehicle: Record, lane: int) -> float:
    """Where the vehicle's nose would be on a lane beside its own."""
    path, half = world.lanes[lane].path, vehicle.length / 2
    if path.sample_count == 2:  # it is straight
        start, box = world.samples[path.first_sample], vehicle.box
        return (box.x - start.x) * start.dx + (box.y - start.y) * start.dy + half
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
    return world.spare_vehicle[0]


@kernel
def is_path_clear(world: World, moved: Record, start: float, end: float) -> bool:
    """With a margin, so that the beam finds nothing in the way once the move has begun."""
    is_open = cast_wider_beam(world, moved, start, end, PLANNING_MARGIN_M).body == NONE
    return is_open and not _has_person_beside(world, moved.box)


@kernel
def _has_person_beside(world: World, box: Record) -> bool:
    """Whether someone in the road is beside the body, where the beam would not find them."""
    reach, half_width = box.half_length + SWING_M + 2, box.half_width + SWING_M
    centre = box.x, box.y, box.z
    for place in range(gather(world, BodyType.PERSON_ON_ROAD.value, centre, reach, reach)):
        other = world.bodies[world.found[place]].box
        x, y = other.x - box.x, other.y - box.y
        is_abreast = abs(x * box.dx + y * box.dy) < box.half_length + PLANNING_MARGIN_M
        if is_abreast and abs(y * box.dx - x * box.dy) < half_width:
            return True
    return False


@kernel
def cast_wider_beam(world: World, vehicle: Record, start: float, end: float, margin: float) -> Hit:
    half_width = vehicle.box.half_width
    vehicle.box.half_width = half_width + margin
    hit = cast_beam(world, vehicle, start, end)
    vehicle.box.half_width = half_width
    return hit


@kernel
def is_straight(world: World, lane: int, start: float, length: float) -> bool:
    """Whether a stretch of lane is straight enough to move across the road on."""
    steps = max(int(length / 10), 2) if world.lanes[lane].path.sample_count > 2 else 1
    for step in range(steps + 1):
        place = place_on(world, world.lanes[lane].path, start + length * step / steps)
        if place.speed < STRAIGHT_ENOUGH_MPS:
            return False
    return True
