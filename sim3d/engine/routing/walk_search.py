"""Walking distances from one place to all round it. No table could hold them for every door."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import is_closed, way_between
from sim3d.jit import kernel

UNSEEN, REACHED, QUEUED = 0, 1, 2


@kernel
def search_from(world: World, sidewalk: int, along: float, limit: float) -> None:
    """Spread distances over the crosswalks, up to a limit (Bellman-Ford, with a queue)."""
    search, queue = world.search[0], world.search_queue
    _forget(world)
    search.sidewalk, search.along, search.reached = sidewalk, along, 1
    queue[0] = world.search_reached[0] = sidewalk
    taken, added = 0, 1
    while taken < added:
        index = queue[taken % len(queue)]
        world.search_marks[index], taken = REACHED, taken + 1
        first = world.sidewalks[index].first_kerb
        for near in range(first, first + world.sidewalks[index].kerb_count):
            kerb = world.kerbs[near]
            distance = distance_to(world, index, kerb.along) + kerb.cost
            is_better = distance < min(limit, world.search_distances[kerb.far_kerb])
            if is_better and not is_closed(world, near):
                world.search_distances[kerb.far_kerb] = distance
                added = _enqueue(world, world.kerbs[kerb.far_kerb].sidewalk, added)


@kernel
def _forget(world: World) -> None:
    for place in range(world.search[0].reached):
        index = world.search_reached[place]
        world.search_marks[index], first = UNSEEN, world.sidewalks[index].first_kerb
        for kerb in range(first, first + world.sidewalks[index].kerb_count):
            world.search_distances[kerb] = math.inf


@kernel
def _enqueue(world: World, sidewalk: int, added: int) -> int:
    search, mark = world.search[0], world.search_marks[sidewalk]
    if mark == QUEUED:
        return added
    if mark == UNSEEN:
        world.search_reached[search.reached] = sidewalk
        search.reached += 1
    world.search_marks[sidewalk] = QUEUED
    world.search_queue[added % len(world.search_queue)] = sidewalk
    return added + 1


@kernel
def distance_to(world: World, index: int, along: float) -> float:
    """From the start of the latest search; infinite for a place that it did not reach."""
    search, sidewalk, least = world.search[0], world.sidewalks[index], math.inf
    if world.search_marks[index] == UNSEEN:
        return least
    if index == search.sidewalk:
        least = abs(way_between(sidewalk, search.along, along))
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        onward = abs(way_between(sidewalk, world.kerbs[kerb].along, along))
        least = min(least, world.search_distances[kerb] + onward)
    return least
