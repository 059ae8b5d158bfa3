"""From a point to aim at to a step, and the turn of the body that goes with it."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import EDGE_M, is_at_bus_stop, point_ahead
from sim3d.engine.pedestrians.steering import AIM_AHEAD_M, Vector
from sim3d.geometry.footprints import Ray, norm
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.machines.terms.behaviour import Side

UNDERFOOT_M = 0.8
RESPONSE_S = 0.35
TURNING_RAD_PER_S = 5.0


@inlined
def round_hairpin(world: World, person: Record, aim: Vector) -> Vector:
    """On the inside of a very tight bend, the point ahead on one's own line is where one stands."""
    if (aim[0] - person.box.x) ** 2 + (aim[1] - person.box.y) ** 2 > UNDERFOOT_M**2:
        return aim
    return point_ahead(world, person, AIM_AHEAD_M, 0.0)


@inlined
def towards(person: Record, point: Vector, reach: float) -> Ray:
    x, y = point[0] - person.box.x, point[1] - person.box.y
    scale = 1 / max(norm(x, y), 1e-6)
    return Ray(person.box.x, person.box.y, person.box.z, x * scale, y * scale, reach, EDGE_M)


@inlined
def free_step(person: Record, wanted: Vector, push: Vector, dt: float) -> Vector:
    """The step that a person would take if nothing were in the way."""
    share = dt * (1 / RESPONSE_S)
    vx = person.vx + (wanted[0] + push[0] - person.vx) * share
    vy = person.vy + (wanted[1] + push[1] - person.vy) * share
    is_resting = wanted[0] == 0 and wanted[1] == 0 and push[0] == 0 and push[1] == 0
    return (0.0, 0.0) if is_resting and norm(vx, vy) < 0.05 else (vx * dt, vy * dt)


@inlined
def take_step(person: Record, step: Vector, dt: float) -> None:
    per_s, length = 1 / dt, norm(step[0], step[1])
    person.box.x += step[0]
    person.box.y += step[1]
    person.vx, person.vy, person.speed = step[0] * per_s, step[1] * per_s, length * per_s
    person.distance += length


@kernel
def _faces_road(world: World, person: Record) -> bool:
    is_there = person.machine.behaviour.target != NONE and person.task.is_reached
    return is_there and world.targets[person.task.target].side != Side.NONE


@kernel
def _way_to_face(world: World, person: Record, dx: float, dy: float) -> Vector:
    """For someone who is all but still, in a corridor that leads some way."""
    if person.at_kerb:
        return world.kerbs[person.kerb].dx, world.kerbs[person.kerb].dy
    if is_at_bus_stop(person) or _faces_road(world, person):
        is_on_right = person.seat != NONE and person.task.inward < 0 and person.task.is_reached
        way = -person.direction if is_on_right else person.direction
        return dy * way, -dx * way
    return dx, dy


@inlined
def face(world: World, person: Record, onward: Vector, dt: float) -> None:
    """Turn towards the way of walking; or, when all but still, the way to go on."""
    if person.speed > 0.35:
        x, y = person.vx * (1 / person.speed), person.vy * (1 / person.speed)
    else:
        x, y = _way_to_face(world, person, onward[0], onward[1])
    box, most = person.box, TURNING_RAD_PER_S * dt
    sin = y * box.dx - x * box.dy
    turn = min(max(sin, -most), most) if x * box.dx + y * box.dy > 0 else math.copysign(most, sin)
    x, y = box.dx - box.dy * turn, box.dy + box.dx * turn
    scale = 1 / norm(x, y)
    box.dx, box.dy = x * scale, y * scale
