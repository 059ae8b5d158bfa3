"""How people step round each other: a fan of rays picks the way, and contact limits the step."""

import math

from sim3d.engine.core.codes import PEOPLE, BodyType, Layer
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import EDGE_M, Corridor
from sim3d.geometry.footprints import Ray, hit_distance, norm, offset_from
from sim3d.geometry.index import ANY_TYPE, NEAR_M, Search, gather, gather_but
from sim3d.jit import Record, inlined, kernel
from sim3d.network.tables.rows import Walkway

Vector = tuple[float, float]

REACH_M = NEAR_M
AIM_AHEAD_M = 2.0
# Straight on first, then right before left: two who meet then choose opposite sides.
FAN = tuple(
    (math.cos(math.radians(angle)), math.sin(math.radians(angle)))
    for angle in (0, -12, 12, -28, 28, -50, 50, -75, 75)
)
LEFT_PENALTY = 1.15
PERSONAL_SPACE_M = 0.56
CONTACT_M = 0.4  # between centres, shoulders turned; nobody ever gets closer
NEWCOMER_M = 0.75  # others may have taken a step since the index was made
SHUFFLE_MPS = 0.3  # nobody gives up altogether, so a crowd always works itself loose
NUDGE_WITHIN_M = 0.52
NUDGE_MPS = 1.0  # at contact
PRESSED_WITHIN_M = 1.3
HEADWAY_S = 0.7
IN_STEP = 0.9  # of the speed of someone close ahead, at which a person can still follow


@inlined
def gather_neighbours(world: World, slot: int) -> int:
    """List in `world.found` the other bodies within reach. Returns how many."""
    box, own = world.people[slot].box, world.layers[Layer.PEOPLE.value].first_body + slot
    return gather_but(world, Search(ANY_TYPE, box.x, box.y, box.z, REACH_M, REACH_M, own))


@kernel
def has_room_at(world: World, box: Record) -> bool:
    """Whether a person could appear at a box's centre, off the road, and crowd nobody."""
    for place in range(gather(world, ANY_TYPE, (box.x, box.y, box.z), NEWCOMER_M, NEWCOMER_M)):
        body = world.bodies[world.found[place]]
        x, y = offset_from(body.box, box.x, box.y)
        if is_person(body) and norm(body.box.x - box.x, body.box.y - box.y) < NEWCOMER_M:
            return False
        if body.type == BodyType.OBSTACLE and norm(x, y) < EDGE_M:
            return False
    return True


@kernel
def meets_someone(world: World, person: Record, corridor: Corridor, near: int) -> bool:
    """Whether a neighbour ahead or alongside is coming the other way."""
    for place in range(near):
        body = world.bodies[world.found[place]]
        box = body.box
        ahead = (box.x - person.box.x) * corridor.dx + (box.y - person.box.y) * corridor.dy
        if is_person(body) and ahead > 0 and box.dx * corridor.dx + box.dy * corridor.dy < -0.5:
            return True
    return False


@kernel
def is_on_other_walkway(world: World, person: Record, body: int) -> bool:
    """Whether a neighbour is someone whose walkway only meets or overlaps the person's."""
    if not is_person(world.bodies[body]):
        return False
    other = world.people[body - world.layers[Layer.PEOPLE.value].first_body]
    sorts = world.sidewalks[person.sidewalk].sort, world.sidewalks[other.sidewalk].sort
    return other.sidewalk != person.sidewalk and max(sorts) != Walkway.SIDEWALK


@kernel
def is_cut_off(world: World, person: Record, near: int) -> bool:
    """Whether someone from another walkway is right by the person."""
    for place in range(near):
        box = world.bodies[world.found[place]].box
        is_close = norm(box.x - person.box.x, box.y - person.box.y) < PERSONAL_SPACE_M
        if is_close and is_on_other_walkway(world, person, world.found[place]):
            return True
    return False


@kernel
def is_pressed(world: World, person: Record, near: int) -> bool:
    """Whether someone is close behind, going the same way."""
    for place in range(near):
        body = world.bodies[world.found[place]]
        x, y = person.box.x - body.box.x, person.box.y - body.box.y
        is_following = body.vx * person.box.dx + body.vy * person.box.dy > SHUFFLE_MPS
        is_behind = x * person.box.dx + y * person.box.dy > 0
        if is_person(body) and is_following and is_behind and x * x + y * y < PRESSED_WITHIN_M**2:
            return True
    return False


@kernel
def must_make_way(world: World, person: Record, near: int) -> bool:
    """Whether someone right by the person is trying to get off the road."""
    for place in range(near):
        body = world.bodies[world.found[place]]
        distance = norm(body.box.x - person.box.x, body.box.y - person.box.y)
        if body.type == BodyType.PERSON_ON_ROAD and distance < 2 * PERSONAL_SPACE_M:
            return True
    return False


@kernel
def fan_ray(middle: Ray, turn: Vector) -> Ray:
    dx, dy = middle.dx * turn[0] - middle.dy * turn[1], middle.dy * turn[0] + middle.dx * turn[1]
    return Ray(middle.x, middle.y, middle.z, dx, dy, middle.length, EDGE_M - 0.05)


@kernel
def steer(world: World, corridor: Corridor, wish: Ray, speed: float, near: int) -> Vector:
    """The velocity along the ray of the fan that ends nearest to where the person wants to be."""
    if near == 0:
        return wish.dx * speed, wish.dy * speed
    best, best_miss, best_speed = wish, math.inf, 0.0
    for turn in FAN:
        ray = fan_ray(wish, turn)
        free, flow = free_distance(world, ray, speed, near)
        if turn[1] == 0 and free >= wish.length:
            return wish.dx * speed, wish.dy * speed
        if turn[1] != 0:
            free = min(free, _to_edge(corridor, ray))
        free = min(free, wish.length * turn[0])
        miss = wish.length**2 + free * (free - 2 * wish.length * turn[0])
        miss *= LEFT_PENALTY if turn[1] > 0 else 1.0
        if miss < best_miss:
            best, best_miss, best_speed = ray, miss, max(free / HEADWAY_S, IN_STEP * flow)
    speed = min(speed, max(best_speed, SHUFFLE_MPS))
    return best.dx * speed, best.dy * speed


@kernel
def free_distance(world: World, ray: Ray, speed: float, near: int) -> Vector:
    """How far a person would get along a ray, and the speed along it of whoever is in the way."""
    free, flow = ray.length, 0.0
    for place in range(near if world.run[0].rays else 0):
        body = world.bodies[world.found[place]]
        if is_person(body):
            distance, pace = (
                speed * _time_to_meet(ray, speed, body),
                body.vx * ray.dx + body.vy * ray.dy,
            )
        else:
            distance, pace = hit_distance(ray, body.box), 0.0
        if distance < free:
            free, flow = distance, pace
    return free, flow


@kernel
def is_person(body: Record) -> bool:
    return body.type & PEOPLE != 0


@kernel
def _time_to_meet(ray: Ray, speed: float, other: Record) -> float:
    x, y = other.box.x - ray.x, other.box.y - ray.y
    vx, vy = ray.dx * speed - other.vx, ray.dy * speed - other.vy
    closing, clear = x * vx + y * vy, x * x + y * y - PERSONAL_SPACE_M**2
    if closing <= 0 or x * ray.dx + y * ray.dy <= 0:  # those behind look out for themselves
        return math.inf
    discriminant = closing * closing - (vx * vx + vy * vy) * clear
    return max(clear, 0.0) / (closing + math.sqrt(discriminant)) if discriminant > 0 else math.inf


@kernel
def _to_edge(corridor: Corridor, ray: Ray) -> float:
    leftward = ray.dy * corridor.dx - ray.dx * corridor.dy
    room = corridor.left if leftward > 0 else corridor.right
    return (max(room, 0.0) + 0.02) / max(abs(leftward), 1e-6)


@kernel
def nudge(world: World, person: Record, near: int) -> Vector:
    """The velocity with which a person makes room for those too close, standing or not."""
    vx = vy = 0.0
    for place in range(near):
        body = world.bodies[world.found[place]]
        x, y = person.box.x - body.box.x, person.box.y - body.box.y
        if x * x + y * y < NUDGE_WITHIN_M**2 and is_person(body):
            distance = max(norm(x, y), 1e-6)
            push = NUDGE_MPS * (NUDGE_WITHIN_M - distance) / (NUDGE_WITHIN_M - CONTACT_M)
            vx, vy = vx + push * x / distance, vy + push * y / distance
    return vx, vy


@kernel
def limit_step(world: World, person: Record, corridor: Corridor, step: Vector, near: int) -> Vector:
    """Slide a step along whatever it would touch, and shorten it if that is not enough."""
    x, y = step
    within = CONTACT_M + 2 * norm(x, y)  # sliding never makes it longer
    for place in range(near):
        if _may_touch(person, world.bodies[world.found[place]], within):
            away_x, away_y, slack = _contact(person, world.bodies[world.found[place]])
            excess = max(-(x * away_x + y * away_y) - slack, 0.0)
            x, y = x + excess * away_x, y + excess * away_y
    x, y = keep_within(corridor, x, y)
    for place in range(near):
        if _may_touch(person, world.bodies[world.found[place]], within):
            away_x, away_y, slack = _contact(person, world.bodies[world.found[place]])
            approach = -(x * away_x + y * away_y)
            if approach > slack + 1e-9:
                x, y = x * slack / approach, y * slack / approach
    return x, y


@inlined
def keep_within(corridor: Corridor, x: float, y: float) -> Vector:
    """As much of a step as the corridor has room for."""
    ahead = min(
        max(x * corridor.dx + y * corridor.dy, -max(corridor.back, 0.0)), max(corridor.ahead, 0.0)
    )
    left = min(
        max(y * corridor.dx - x * corridor.dy, -max(corridor.right, 0.0)), max(corridor.left, 0.0)
    )
    return ahead * corridor.dx - left * corridor.dy, ahead * corridor.dy + left * corridor.dx


@kernel
def _may_touch(person: Record, body: Record, within: float) -> bool:
    x, y = person.box.x - body.box.x, person.box.y - body.box.y
    return x * x + y * y < within * within or not is_person(body)


@kernel
def _contact(person: Record, body: Record) -> tuple[float, float, float]:
    """The direction away from a body, and how far the person may step towards it."""
    if is_person(body):
        x, y = person.box.x - body.box.x, person.box.y - body.box.y
        distance = max(norm(x, y), 1e-6)
        slack = (distance - CONTACT_M) / 2  # the other may use the rest in the same tick
    else:
        x, y = offset_from(body.box, person.box.x, person.box.y)
        distance = max(norm(x, y), 1e-6)
        slack = distance - EDGE_M
    return x / distance, y / distance, max(slack, 0.0)
