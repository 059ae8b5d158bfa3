"""Finds the agents that a chart names, such as "taxi.for_hire", in the spatial index."""

import math

from sim3d.engine.core.codes import PEOPLE, VEHICLES, BodyType, Layer
from sim3d.engine.core.path_geometry import place_on, to_line
from sim3d.engine.core.scratch_rows import FEW
from sim3d.engine.core.world import World
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import ABSENT, ANY_HEIGHT, STOREY_M, gather
from sim3d.jit import NONE, Record, kernel

ROADSIDE_M = 6.7  # beyond the kerb, in which a driver notices people
ROAD_HALF_M = 16.0  # someone on the road is ahead of all its traffic
IN_LINE_M = 3.0  # to either side of a person's heading, or of a driver's in a junction
SAME_WAY = 0.3  # the cosine between two headings
WIDEST_SEARCH_M = 1e5


@kernel
def list_selections(world: World) -> None:
    """Count each selection, and list it if it is small: that is quicker than any search."""
    for who in range(len(world.members)):
        world.members[who].count = 0
    for layer in range(Layer.OBSTACLES.value if len(world.members) else 0):
        first = world.layers[layer].first_body
        for index in range(first, first + world.layers[layer].body_count):
            body = world.bodies[index]
            for who in range(len(world.members) if body.marks and body.type != ABSENT else 0):
                members = world.members[who]
                members.bodies[min(members.count, FEW)] = index
                members.count += body.marks >> who & 1


@kernel
def gather_selection(world: World, who: int, seeker: int, box: Record, reach: float) -> int:
    """List in `found` all of a selection within reach, and perhaps more. Says how many."""
    members, count, listed = world.members[who], 0, world.members[who].count
    if listed > FEW:
        reach = min(reach, WIDEST_SEARCH_M)
        listed = gather(world, VEHICLES | PEOPLE, (box.x, box.y, ANY_HEIGHT), reach, reach)
    for place in range(listed):
        index = world.found[place] if members.count > FEW else members.bodies[place]
        body = world.bodies[index]
        if abs(body.box.x - box.x) <= reach and abs(body.box.y - box.y) <= reach:
            world.found[count] = index
            count += body.marks >> who & 1 and body.id != seeker
    return count


@kernel
def nearest_found(world: World, count: int, box: Record, slot: int, way: int) -> tuple[int, float]:
    """The nearest of the bodies found, and its distance. With `way`, only those ahead (1) or
    behind (-1) count. `slot` is the seeker's if it is a vehicle, and else NONE."""
    nearest, least = NONE, math.inf
    for place in range(count):
        body = world.bodies[world.found[place]]
        distance = norm(body.box.x - box.x, body.box.y - box.y)
        if way != 0 and distance <= least and not way * lead_of(world, body, box, slot) > 0:
            continue
        if distance < least or (distance == least and body.id < world.bodies[nearest].id):
            nearest, least = world.found[place], distance
    return nearest, least


@kernel
def lead_of(world: World, body: Record, box: Record, slot: int) -> float:
    """How far a body is ahead of a box, on its side of its road; NaN if it is not there."""
    other = body.box
    if abs(other.z - box.z) >= STOREY_M:
        return math.nan
    x, y, dx, dy, start, right, left = box.x, box.y, box.dx, box.dy, 0.0, IN_LINE_M, IN_LINE_M
    if slot != NONE and to_line(world, world.vehicles[slot]) >= 0:
        vehicle = world.vehicles[slot]
        lane, middle = world.lanes[vehicle.lane], vehicle.along - vehicle.length / 2
        along = min(max(middle + (other.x - x) * dx + (other.y - y) * dy, 0.0), lane.path.length)
        place, way = place_on(world, lane.path, along), world.ways[lane.way]
        x, y, dx, dy, start = place.x, place.y, place.dx, place.dy, along - middle
        right = lane.to_kerb + ROADSIDE_M
        inner = world.lanes[way.first_lane + way.lane_count - 1]
        left = inner.left + inner.width / 2 - lane.left
    if slot != NONE and body.type == BodyType.PERSON_ON_ROAD:
        right = left = ROAD_HALF_M
    is_with_it = slot == NONE or body.type & PEOPLE != 0 or other.dx * dx + other.dy * dy > SAME_WAY
    if is_with_it and -right < (other.y - y) * dx - (other.x - x) * dy < left:
        return start + (other.x - x) * dx + (other.y - y) * dy
    return math.nan
