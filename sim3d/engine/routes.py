"""Places on paths, and on the lanes and turns that make up a vehicle's route."""

from typing import NamedTuple

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine.chance import Purpose, uniform
from sim3d.engine.state import World
from sim3d.geometry.footprints import norm
from sim3d.network.kinds import OVERHANG


class Place(NamedTuple):
    x: float
    y: float
    dx: float
    dy: float
    speed: float  # the most that the bends here and just ahead allow


class Path(NamedTuple):
    """A copy of a `PATH` row, which a kernel can return along with other values."""

    first_sample: int
    sample_count: int
    samples_per_m: float
    length: float
    curvature: float


@kernel
def place_on(world: World, path: Record, along: float) -> Place:
    position = along * path.samples_per_m
    step = min(max(int(position), 0), path.sample_count - 2)
    before, after = (
        world.samples[path.first_sample + step],
        world.samples[path.first_sample + step + 1],
    )
    share = position - step
    return Place(
        before.x + (after.x - before.x) * share,
        before.y + (after.y - before.y) * share,
        before.dx + (after.dx - before.dx) * share,
        before.dy + (after.dy - before.dy) * share,
        min(before.speed, after.speed),
    )


@kernel
def path_at(world: World, vehicle: Record, along: float) -> tuple[Path, float]:
    """The path that holds a distance from the start of the vehicle's lane, and the place on it."""
    path = world.lanes[vehicle.lane].path
    if along < 0 and vehicle.last_turn != NONE:
        turn = world.turns[vehicle.last_turn]
        path, along = turn.path, along + turn.path.length
        if along < 0:
            path = world.lanes[turn.from_lane].path
            along += path.length
    elif along >= path.length and vehicle.turn != NONE:
        turn = world.turns[vehicle.turn]
        path, along = turn.path, along - path.length
        if along >= path.length:
            path, along = world.lanes[turn.to_lane].path, along - path.length
    copy = Path(
        path.first_sample, path.sample_count, path.samples_per_m, path.length, path.curvature
    )
    return copy, along


@kernel
def place_at(world: World, vehicle: Record, along: float) -> Place:
    path, along = path_at(world, vehicle, along)
    return place_on(world, path, along)


@kernel
def to_line(world: World, vehicle: Record) -> float:
    """From the nose to the end of its lane; negative once it is in the junction."""
    return world.lanes[vehicle.lane].path.length - vehicle.along


@kernel
def lay_body(world: World, vehicle: Record, along: float, box: Record) -> None:
    """Place a box as the vehicle would stand with its nose at `along`: both axles on the route."""
    front = place_at(world, vehicle, along - OVERHANG * vehicle.length)
    rear = place_at(world, vehicle, along - (1 - OVERHANG) * vehicle.length)
    scale = 1 / norm(front.x - rear.x, front.y - rear.y)
    box.x, box.y = (front.x + rear.x) / 2, (front.y + rear.y) / 2
    box.dx, box.dy = (front.x - rear.x) * scale, (front.y - rear.y) * scale


@kernel
def choose_turn(world: World, vehicle: Record) -> int:
    """A legal turn from the vehicle's lane, at random; NONE if the lane leaves the map."""
    lane = world.lanes[vehicle.lane]
    total = 0.0
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        total += world.turns[turn].weight
    vehicle.choices += 1
    pick = total * uniform(world, vehicle.key, Purpose.TURN, vehicle.choices)
    chosen = NONE
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if pick >= 0:
            chosen = turn
        pick -= world.turns[turn].weight
    return chosen
