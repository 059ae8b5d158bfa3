"""Walking distances from one place to all round it. No table could hold them for every door."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import cost_between, is_closed, sidewalk_place
from sim3d.engine.routing.heap import pop, push
from sim3d.geometry.footprints import norm
from sim3d.jit import NONE, Record, kernel

OFF_MIDDLE_M = 15.0  # that a kerb may be from its walkway's middle


@kernel
def search_from(world: World, sidewalk: int, along: float, limit: float) -> None:
    """Spread distances from kerb to kerb, up to a limit (Dijkstra)."""
    world.search[0].has_aim = False
    _begin(world, sidewalk, along)
    while world.search[0].queued > 0:
        _spread(world, _take_least(world), limit)


@kernel
def search_towards(world: World, sidewalk: int, along: float, person: Record) -> None:
    """As `search_from`, but only until the shortest way to a person is known (A*)."""
    search, own = world.search[0], world.sidewalks[person.sidewalk]
    aim = sidewalk_place(world, own, person.along)
    search.has_aim, search.aim_x, search.aim_y = True, aim.x, aim.y
    _begin(world, sidewalk, along)
    least = cost_between(own, along, person.along) if sidewalk == person.sidewalk else math.inf
    while search.queued > 0 and world.search_heap[0].cost < least + OFF_MIDDLE_M:
        kerb = _take_least(world)
        if world.kerbs[kerb].sidewalk == person.sidewalk:
            onward = cost_between(own, world.kerbs[kerb].along, person.along)
            least = min(least, world.search_kerbs[kerb].distance + onward)
        _spread(world, kerb, least)


@kernel
def distance_to(world: World, index: int, along: float) -> float:
    """From the start of the latest search; infinite for a place that it did not reach."""
    search, sidewalk, least = world.search[0], world.sidewalks[index], math.inf
    if not world.search_marks[index]:
        return least
    if index == search.sidewalk:
        least = cost_between(sidewalk, search.along, along)
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        onward = cost_between(sidewalk, world.kerbs[kerb].along, along)
        least = min(least, world.search_kerbs[kerb].distance + onward)
    return least


@kernel
def distance_over(world: World, kerb: int) -> float:
    """To the start of the latest search, for someone who leaves their walkway at a kerb."""
    far = world.kerbs[kerb].far_kerb
    if is_closed(world, far):
        return math.inf
    return world.search_kerbs[far].distance + world.kerbs[far].cost


@kernel
def _begin(world: World, index: int, along: float) -> None:
    search, sidewalk = world.search[0], world.sidewalks[index]
    _forget(world)
    search.sidewalk, search.along = index, along
    _mark(world, index)
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        _offer(world, kerb, cost_between(sidewalk, along, world.kerbs[kerb].along))


@kernel
def _forget(world: World) -> None:
    search = world.search[0]
    for place in range(search.reached):
        index = world.search_reached[place]
        world.search_marks[index], first = False, world.sidewalks[index].first_kerb
        for kerb in range(first, first + world.sidewalks[index].kerb_count):
            world.search_kerbs[kerb].distance, world.search_kerbs[kerb].place = math.inf, NONE
    search.reached = search.queued = 0


@kernel
def _mark(world: World, sidewalk: int) -> None:
    search = world.search[0]
    if not world.search_marks[sidewalk]:
        world.search_marks[sidewalk], world.search_reached[search.reached] = True, sidewalk
        search.reached += 1


@kernel
def _spread(world: World, near: int, limit: float) -> None:
    kerb, distance = world.kerbs[near], world.search_kerbs[near].distance
    for way in range(2):
        if kerb.neighbours[way] != NONE and distance + kerb.neighbour_costs[way] < limit:
            _offer(world, kerb.neighbours[way], distance + kerb.neighbour_costs[way])
    is_better = distance + kerb.cost < min(limit, world.search_kerbs[kerb.far_kerb].distance)
    if is_better and not is_closed(world, near):
        _mark(world, world.kerbs[kerb.far_kerb].sidewalk)
        _offer(world, kerb.far_kerb, distance + kerb.cost)


@kernel
def _offer(world: World, kerb: int, distance: float) -> None:
    """Take a distance to a kerb, if it is the best yet, and move the kerb up the heap."""
    search = world.search[0]
    if distance >= world.search_kerbs[kerb].distance:
        return
    world.search_kerbs[kerb].distance = distance
    if search.has_aim:
        distance += norm(world.kerbs[kerb].x - search.aim_x, world.kerbs[kerb].y - search.aim_y)
    search.queued = push(world.search_heap, world.search_kerbs, search.queued, kerb, distance)


@kernel
def _take_least(world: World) -> int:
    world.search[0].queued -= 1
    return pop(world.search_heap, world.search_kerbs, world.search[0].queued + 1)
