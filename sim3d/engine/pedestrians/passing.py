"""How opposing streams share a corridor: each keeps right, and whoever has not gives way."""

import math

from sim3d.engine.core.codes import BodyType
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import (
    EDGE_M,
    Corridor,
    from_kerb,
    is_off_sidewalk,
    own_line,
    point_ahead,
    verge_at,
)
from sim3d.engine.pedestrians.kerbs import waiting_depth
from sim3d.engine.pedestrians.steering import (
    AIM_AHEAD_M,
    NUDGE_WITHIN_M,
    Vector,
    is_on_other_walkway,
    is_person,
)
from sim3d.jit import Record, kernel
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M

PASSING_M = 0.28  # from the parting line, for someone who meets another
OWN_SIDE_M = 0.15  # anyone less far over is on the wrong side
GET_OVER_M = 0.9
IN_PATH_M = 0.5  # to either side
HELD_UP_MPS = 0.1
GIVE_WAY_WITHIN_M = 1.2
GIVE_GROUND_WITHIN_M = 0.9
GIVE_GROUND_S = 0.6
GIVE_GROUND_MPS = 0.5
SIDESTEP_MPS = 0.6
STREAM = 3  # people in sight; fewer are simply stepped round


@kernel
def keep_right(world: World, person: Record, way: Corridor) -> tuple[Corridor, Vector]:
    """The half of the corridor that is left when others come, and a point to aim for in it."""
    middle = _parting_line(world, person, way)
    room = middle - PASSING_M - way.offset
    ahead = AIM_AHEAD_M if room > -0.1 else GET_OVER_M
    line = min(own_line(world, person) + 2 * max(middle, 0.0), middle - PASSING_M - 0.05)
    aim = point_ahead(world, person, ahead, max(line, -way.half_width))
    half = Corridor(
        way.dx, way.dy, way.offset, way.half_width, way.ahead, way.back, room, way.right
    )
    return half, aim


@kernel
def _parting_line(world: World, person: Record, way: Corridor) -> float:
    """The offset to the left of the middle of the width that people waiting at a kerb leave."""
    if is_off_sidewalk(person):
        return 0.0
    taken = waiting_depth(world, person) + NUDGE_WITHIN_M - EDGE_M
    taken -= verge_at(world, person.sidewalk, person.along)
    return person.direction * min(max(taken, 0.0) / 2, way.half_width - PASSING_M)


@kernel
def gap_on_wrong_side(world: World, person: Record, way: Corridor, near: int) -> float:
    """How far ahead the other half of a sidewalk is blocked, if the person is in it and close."""
    gap = GIVE_WAY_WITHIN_M
    for place in range(0 if is_off_sidewalk(person) else near):
        body = world.bodies[world.found[place]]
        x, y = body.box.x - person.box.x, body.box.y - person.box.y
        ahead = x * way.dx + y * way.dy
        if 0 < ahead < gap and abs(y * way.dx - x * way.dy) < IN_PATH_M and _blocks(body, way):
            is_across = abs(body.box.dx * way.dx + body.box.dy * way.dy) < 0.5
            if not (is_across and is_on_other_walkway(world, person, world.found[place])):
                gap = ahead  # those who only cross the way are stepped round
    if gap < GIVE_WAY_WITHIN_M and way.offset > _parting_line(world, person, way) - OWN_SIDE_M:
        return gap
    return math.inf


@kernel
def _blocks(body: Record, way: Corridor) -> bool:
    """Someone held up counts too: pressing on them would leave them no room to give ground."""
    is_facing = body.box.dx * way.dx + body.box.dy * way.dy < -0.5
    return is_person(body) and (is_facing or body.vx * way.dx + body.vy * way.dy < HELD_UP_MPS)


@kernel
def giving_way(way: Corridor, gap: float) -> Vector:
    """Edge to the right, and give ground until there is room there. So both lanes keep moving."""
    onward = max((gap - GIVE_GROUND_WITHIN_M) / GIVE_GROUND_S, -GIVE_GROUND_MPS)
    return onward * way.dx + SIDESTEP_MPS * way.dy, onward * way.dy - SIDESTEP_MPS * way.dx


@kernel
def lets_stream_by(world: World, person: Record, way: Corridor, near: int) -> bool:
    """Whether to wait short of the middle of a scramble, where four streams at once would lock.

    The two diagonals are consecutive crosswalks, so those on just one of them wait.
    """
    kerb, crossing = world.kerbs[person.kerb], 0
    to_middle = world.crosswalks[kerb.crosswalk].length / 2 - from_kerb(kerb, person.box)[0]
    if kerb.crosswalk % 2 == 0 or to_middle < CROSSWALK_WIDTH_M / 2:
        return False
    for place in range(near):
        body = world.bodies[world.found[place]]
        ahead = (body.box.x - person.box.x) * way.dx + (body.box.y - person.box.y) * way.dy
        is_across = abs(body.box.dx * way.dx + body.box.dy * way.dy) < 0.5
        crossing += body.type == BodyType.PERSON_ON_ROAD and is_across and ahead > 0
    return crossing >= STREAM
