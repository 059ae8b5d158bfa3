"""What each pedestrian behaviour wants, and the step."""

import math

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine.corridors import (
    EDGE_M,
    Corridor,
    corridor_of,
    own_line,
    point_ahead,
    to_kerb,
    update_along,
)
from sim3d.engine.kerbs import note_crossing, spot_point
from sim3d.engine.state import World
from sim3d.engine.steering import REACH_M, Vector, gather_neighbours, limit_step, nudge, steer
from sim3d.geometry.footprints import Ray, norm
from sim3d.machines.pedestrian import Behaviour

AIM_AHEAD_M = 2.0
DETOUR_AHEAD_M = 1.0
DETOUR_KEEP_RIGHT_M = 0.15
LEAVE_LINE_M = 3.5  # before the kerb
ARRIVAL_S = 0.6
ARRIVED_M = 0.1
RESPONSE_S = 0.35
TURNING_RAD_PER_S = 5.0
TURN_ROUND_M = 1.0  # before a sidewalk's end


@kernel
def walk(world: World, person: Record) -> None:
    dt = world.run[0].dt
    corridor, near = corridor_of(world, person), gather_neighbours(world, person)
    wish, speed = _wish(world, person)
    vx, vy = steer(world, person, corridor, wish, speed, near) if speed > 0 else (0.0, 0.0)
    push_x, push_y = nudge(world, person, near)
    share = dt / RESPONSE_S
    vx, vy = (
        person.vx + (vx + push_x - person.vx) * share,
        person.vy + (vy + push_y - person.vy) * share,
    )
    if speed == 0 and push_x == 0 and push_y == 0 and norm(vx, vy) < 0.05:
        vx = vy = 0.0
    _step(world, person, limit_step(world, person, corridor, (vx * dt, vy * dt), near))
    _face(world, person, corridor)
    if person.granted:
        note_crossing(world, person)
    elif corridor.ahead < TURN_ROUND_M and person.spot == NONE:
        person.direction = -person.direction


@kernel
def _wish(world: World, person: Record) -> tuple[Ray, float]:
    """The way that the person's behaviour wants to go, and how fast."""
    behaviour = person.mind.behaviour
    speed: float = person.pace * world.states[person.mind.state].pace
    is_crossing = behaviour == Behaviour.CROSS and person.granted
    if person.spot != NONE and not is_crossing:
        if person.at_kerb or to_kerb(world, person) < LEAVE_LINE_M:
            ray = _towards(person, spot_point(world, person))
            return ray, min(speed, ray.length / ARRIVAL_S) if ray.length > ARRIVED_M else 0.0
    if (is_crossing or behaviour == Behaviour.WALK_ROUND) and not math.isnan(person.detour):
        aim = point_ahead(world, person, DETOUR_AHEAD_M, person.detour - DETOUR_KEEP_RIGHT_M)
    else:
        aim = point_ahead(world, person, AIM_AHEAD_M, own_line(world, person))
    ray = _towards(person, aim)
    return Ray(ray.x, ray.y, ray.dx, ray.dy, REACH_M, EDGE_M), speed * (behaviour != Behaviour.HOLD)


@kernel
def _towards(person: Record, point: Vector) -> Ray:
    x, y = point[0] - person.box.x, point[1] - person.box.y
    distance = max(norm(x, y), 1e-6)
    return Ray(
        person.box.x, person.box.y, x / distance, y / distance, min(distance, REACH_M), EDGE_M
    )


@kernel
def _step(world: World, person: Record, step: Vector) -> None:
    run, length = world.run[0], norm(step[0], step[1])
    person.box.x += step[0]
    person.box.y += step[1]
    person.vx, person.vy, person.speed = step[0] / run.dt, step[1] / run.dt, length / run.dt
    person.distance += length
    run.person_distance += length
    if not person.on_road:
        update_along(world, person)


@kernel
def _face(world: World, person: Record, corridor: Corridor) -> None:
    """Turn towards the way of walking; or, when all but still, the way to go on."""
    x, y = corridor.dx, corridor.dy
    if person.speed > 0.35:
        x, y = person.vx / person.speed, person.vy / person.speed
    elif person.at_kerb:
        x, y = world.kerbs[person.kerb].dx, world.kerbs[person.kerb].dy
    box, most = person.box, TURNING_RAD_PER_S * world.run[0].dt
    sin = y * box.dx - x * box.dy
    turn = min(max(sin, -most), most) if x * box.dx + y * box.dy > 0 else math.copysign(most, sin)
    x, y = box.dx - box.dy * turn, box.dy + box.dx * turn
    scale = 1 / norm(x, y)
    box.dx, box.dy = x * scale, y * scale
