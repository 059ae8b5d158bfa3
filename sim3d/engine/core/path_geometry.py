"""Places on paths, and on the lanes and turns that make up a vehicle's route."""

import math
from typing import NamedTuple

from sim3d.engine.core.world import World
from sim3d.geometry.footprints import norm
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.network.vehicle_kinds import BICYCLE, OVERHANG


class Place(NamedTuple):
    x: float
    y: float
    z: float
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
def sample_before(path: Record, along: float) -> int:
    """Counted from the path's first, and never its last."""
    return min(max(int(along * path.samples_per_m), 0), path.sample_count - 2)


@inlined
def place_on(world: World, path: Record, along: float) -> Place:
    step = sample_before(path, along)
    before = world.samples[path.first_sample + step]
    after = world.samples[path.first_sample + step + 1]
    share = along * path.samples_per_m - step
    return Place(
        before.x + (after.x - before.x) * share,
        before.y + (after.y - before.y) * share,
        before.z + (after.z - before.z) * share,
        before.dx + (after.dx - before.dx) * share,
        before.dy + (after.dy - before.dy) * share,
        min(before.speed, after.speed),
    )


@inlined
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


@inlined
def speed_at(world: World, vehicle: Record, along: float) -> float:
    """What the bends allow at a place on the route."""
    path, on_path = path_at(world, vehicle, along)
    return place_on(world, path, on_path).speed


@inlined
def _on_route(world: World, vehicle: Record, along: float) -> Place:
    path, on_path = path_at(world, vehicle, along)
    return place_on(world, path, on_path)


@kernel
def _keeps_to_middle(vehicle: Record) -> bool:
    is_swerving = vehicle.shift != 0 or vehicle.passing.aside != 0 or vehicle.pull_in.aside != 0
    return not is_swerving and vehicle.kind != BICYCLE


@kernel
def place_at(world: World, vehicle: Record, along: float) -> Place:
    place = _on_route(world, vehicle, along)
    if _keeps_to_middle(vehicle):
        return place
    left = _aside(vehicle.passing, along) + _aside(vehicle.pull_in, along)
    if vehicle.kind == BICYCLE:
        left += _riding_line(world, vehicle, along) + _aside(vehicle.filtering, along)
    if vehicle.shift != 0:
        left += vehicle.shift * (1 - _eased((along - vehicle.shift_start) / vehicle.shift_length))
    x, y = place.x - place.dy * left, place.y + place.dx * left
    return Place(x, y, place.z, place.dx, place.dy, place.speed)


@kernel
def _riding_line(world: World, vehicle: Record, along: float) -> float:
    """Through a turn, it goes over evenly from that of one lane to that of the next."""
    own, beyond = vehicle.riding_line, along - world.lanes[vehicle.lane].path.length
    if along < 0 and vehicle.last_turn != NONE:
        turn = world.turns[vehicle.last_turn]
        return own + (world.lanes[turn.from_lane].riding_line - own) * min(
            -along / turn.path.length, 1.0
        )
    if beyond > 0 and vehicle.turn != NONE:
        turn = world.turns[vehicle.turn]
        return own + (world.lanes[turn.to_lane].riding_line - own) * min(
            beyond / turn.path.length, 1.0
        )
    return own


@kernel
def _eased(share: float) -> float:
    return (1 - math.cos(math.pi * min(max(share, 0.0), 1.0))) / 2


@kernel
def _aside(swerve: Record, along: float) -> float:
    if swerve.aside == 0:
        return 0.0
    out, back = (along - swerve.start) / swerve.length, (along - swerve.back) / swerve.length
    return swerve.aside * (_eased(out) - _eased(back))


@kernel
def swerve_end(vehicle: Record, swerve: Record) -> float:
    """Where the nose is once both axles are back in the lane."""
    return swerve.back + swerve.length + (1 - OVERHANG) * vehicle.length


@kernel
def sideways_curvature(vehicle: Record, along: float) -> float:
    """The most that moves across the lane bend the route, from some place on."""
    bend = _swerve_bend(vehicle.passing, along) + _swerve_bend(vehicle.pull_in, along)
    if vehicle.shift != 0 and along < vehicle.shift_start + vehicle.shift_length:
        bend += abs(vehicle.shift) / vehicle.shift_length**2
    return bend * math.pi**2 / 2


@kernel
def _swerve_bend(swerve: Record, along: float) -> float:
    is_ahead = swerve.aside != 0 and along < swerve.back + swerve.length
    return abs(swerve.aside) / swerve.length**2 if is_ahead else 0.0


@kernel
def project(world: World, path: Record, box: Record, guess: float) -> float:
    """The distance along a path that is abreast of a box's centre, from a near guess."""
    for _ in range(3):
        place = place_on(world, path, guess)
        guess += (box.x - place.x) * place.dx + (box.y - place.y) * place.dy
    return guess


@kernel
def to_line(world: World, vehicle: Record) -> float:
    """From the nose to the end of its lane; negative once it is in the junction."""
    return world.lanes[vehicle.lane].path.length - vehicle.along


@kernel
def lay_body(world: World, vehicle: Record, along: float, box: Record) -> float:
    """Stand a box with its nose at `along` and both axles on the route. Returns its slope."""
    front_at, rear_at = along - OVERHANG * vehicle.length, along - (1 - OVERHANG) * vehicle.length
    if _keeps_to_middle(vehicle):
        front, rear = _on_route(world, vehicle, front_at), _on_route(world, vehicle, rear_at)
    else:
        front, rear = place_at(world, vehicle, front_at), place_at(world, vehicle, rear_at)
    scale = 1 / norm(front.x - rear.x, front.y - rear.y)
    box.x, box.y = (front.x + rear.x) / 2, (front.y + rear.y) / 2
    box.dx, box.dy = (front.x - rear.x) * scale, (front.y - rear.y) * scale
    box.z = (front.z + rear.z) / 2
    return (front.z - rear.z) * scale
