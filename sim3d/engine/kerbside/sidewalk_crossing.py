"""Drivers who use a driveway give way to the people who walk over it."""

from sim3d.engine.core.codes import BodyType
from sim3d.engine.core.path_geometry import place_on
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import half_width_at, verge_at
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel

OVER_SIDEWALK_S = 3.5  # that a vehicle takes to cross it, from rest
SWEPT_HALF_M = 2.0  # from the driveway's middle to a person whom a vehicle would just miss
WALKING_MPS, BRISK_WALK_MPS = 0.2, 2.0


@kernel
def person_in_the_way(world: World, gate: Record, soonest: float, latest: float) -> int:
    """The id of someone who would meet a vehicle that reaches the kerb between two times; or NONE.

    Nobody waits for a person who stands: they may be waiting for a bus that is in the queue behind.
    """
    if gate.sidewalk == NONE:
        return NONE
    middle = place_on(world, world.sidewalks[gate.sidewalk].path, gate.sidewalk_along)
    width = half_width_at(world, gate.sidewalk, gate.sidewalk_along)
    width += verge_at(world, gate.sidewalk, gate.sidewalk_along)
    until = latest + OVER_SIDEWALK_S
    reach = width + SWEPT_HALF_M + BRISK_WALK_MPS * until
    centre = middle.x, middle.y, middle.z
    for place in range(gather(world, BodyType.PERSON.value, centre, reach, reach)):
        body = world.bodies[world.found[place]]
        x, y = body.box.x - middle.x, body.box.y - middle.y
        if abs(y * middle.dx - x * middle.dy) < width and norm(body.vx, body.vy) > WALKING_MPS:
            along, pace = x * middle.dx + y * middle.dy, body.vx * middle.dx + body.vy * middle.dy
            first, last = along + pace * soonest, along + pace * until
            if min(first, last) < SWEPT_HALF_M and max(first, last) > -SWEPT_HALF_M:
                return body.id
    return NONE
