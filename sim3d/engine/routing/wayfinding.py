"""Where a person crosses next: at random, or on the shortest way to their gate, stop or door."""

import math

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.demand.errands import choose_errand, target_of
from sim3d.engine.pedestrians.corridors import cost_between, is_closed, pace_share, to_kerb, way_to
from sim3d.engine.routing.walk_search import distance_over, search_towards
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Walkway

AT_IT_M = 2.0


@kernel
def has_goal(person: Record) -> bool:
    return person.goal != NONE or person.door != NONE or person.task.sidewalk != NONE


@kernel
def set_out(world: World, person: Record, just_used: int) -> None:
    """Choose a kerb and a direction, on arriving at a sidewalk."""
    person.draws += 1
    turns_left = uniform(world, person.key, Purpose.DIRECTION, person.draws) < 0.5
    person.direction = -1.0 if turns_left else 1.0
    choose_kerb(world, person, just_used)
    is_open = not world.sidewalks[person.sidewalk].is_loop
    if is_open and person.kerb != NONE and to_kerb(world, person) < 0:
        person.direction = -person.direction
    if just_used != NONE and not has_goal(person):
        _stroll_to_end(world, person)


@kernel
def _stroll_to_end(world: World, person: Record) -> None:
    """Someone who would leave a path where they came onto it, as at a dead end, walks it first."""
    sidewalk = world.sidewalks[person.sidewalk]
    is_path = sidewalk.sort != Walkway.SIDEWALK and not sidewalk.is_loop
    if is_path and person.kerb != NONE and abs(to_kerb(world, person)) < AT_IT_M:
        person.kerb = NONE
        face_farther_end(world, person)


@kernel
def face_farther_end(world: World, person: Record) -> None:
    is_near_start = 2 * person.along < world.sidewalks[person.sidewalk].path.length
    person.direction = 1.0 if is_near_start else -1.0


@kernel
def choose_kerb(world: World, person: Record, just_used: int) -> None:
    """A stroller picks another than `just_used`, if there is one."""
    if person.granted or person.spot != NONE or _plan_walk(world, person):
        return
    if person.goal != NONE:
        head_for_goal(world, person)
        return
    sidewalk = world.sidewalks[person.sidewalk]
    person.draws += 1
    pick = uniform(world, person.key, Purpose.KERB, person.draws)
    if sidewalk.kerb_count == 0:
        person.kerb = NONE
    elif just_used == NONE:
        person.kerb = sidewalk.first_kerb + int(pick * sidewalk.kerb_count)
    else:
        place = just_used - sidewalk.first_kerb + 1 + int(pick * (sidewalk.kerb_count - 1))
        person.kerb = sidewalk.first_kerb + place % sidewalk.kerb_count


@kernel
def head_for_goal(world: World, person: Record) -> float:
    """Turn towards the gate, or the best kerb for it. Returns the distance left."""
    sidewalk, least, toward = world.sidewalks[person.sidewalk], math.inf, 0.0
    person.kerb = NONE
    if sidewalk.start_gate == person.goal:
        least, toward = person.along, -math.inf
    elif sidewalk.end_gate == person.goal:
        least, toward = sidewalk.path.length - person.along, math.inf
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        distance = way_to(world, person, world.kerbs[kerb].along)
        cost = abs(distance) / pace_share(sidewalk)
        cost += world.walk_costs[person.goal * len(world.kerbs) + kerb]
        if cost < least and not is_closed(world, kerb):
            person.kerb, least, toward = kerb, cost, distance
    if abs(toward) > AT_IT_M:
        person.direction = math.copysign(1.0, toward)
    return least


@kernel
def _plan_walk(world: World, person: Record) -> bool:
    """Find the way to a target or a door, if there is one.

    Where closed crosswalks bar it, a target is left aside, and another errand is taken.
    """
    while person.task.sidewalk != NONE or (person.door != NONE and person.goal == NONE):
        if _find_way(world, person) < math.inf:
            face_the_way(world, person)
            return True
        if person.task.sidewalk != NONE:
            person.task.sidewalk = NONE
        else:
            choose_errand(world, person)
    return False


@kernel
def _find_way(world: World, person: Record) -> float:
    """Choose the best kerb, if any is needed. Returns the distance left."""
    (target, along), sidewalk = target_of(world, person), world.sidewalks[person.sidewalk]
    search_towards(world, target, along, person)
    least = cost_between(sidewalk, person.along, along) if target == person.sidewalk else math.inf
    person.kerb = NONE
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        cost = cost_between(sidewalk, person.along, world.kerbs[kerb].along)
        cost += distance_over(world, kerb)
        if cost < least:
            person.kerb, least = kerb, cost
    return least


@kernel
def face_the_way(world: World, person: Record) -> None:
    """Turn towards the gate, kerb, stop or door that comes next."""
    if person.goal != NONE and person.task.sidewalk == NONE:
        head_for_goal(world, person)
        return
    along = target_of(world, person)[1] if person.kerb == NONE else world.kerbs[person.kerb].along
    if abs(way_to(world, person, along)) > AT_IT_M:
        person.direction = math.copysign(1.0, way_to(world, person, along))
