"""Where a person crosses next: at random, or on the shortest way to their goal."""

import math

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine.chance import Purpose, uniform
from sim3d.engine.corridors import to_kerb, way_to
from sim3d.engine.state import World

AT_IT_M = 2.0


@kernel
def is_closed(world: World, kerb: int) -> bool:
    """Whether the signal plan that is running never gives WALK here."""
    signal = world.crosswalks[world.kerbs[kerb].crosswalk].signal
    if signal == NONE:
        return False
    controller = world.signals[signal].controller
    place = signal - world.controllers[controller].first_signal
    return not world.controller_states[controller].served >> place & 1


@kernel
def set_out(world: World, person: Record, just_used: int) -> None:
    """Choose a kerb and a direction, on arriving at a sidewalk."""
    person.choices += 1
    turns_left = uniform(world, person.key, Purpose.DIRECTION, person.choices) < 0.5
    person.direction = -1.0 if turns_left else 1.0
    choose_kerb(world, person, just_used)
    is_open = not world.sidewalks[person.sidewalk].is_loop
    if is_open and person.kerb != NONE and to_kerb(world, person) < 0:
        person.direction = -person.direction


@kernel
def choose_kerb(world: World, person: Record, just_used: int) -> None:
    """A stroller picks another than `just_used`, if there is one."""
    if person.goal != NONE:
        head_for_goal(world, person)
        return
    sidewalk = world.sidewalks[person.sidewalk]
    person.choices += 1
    pick = uniform(world, person.key, Purpose.KERB, person.choices)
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
        cost = abs(distance) + world.walk_costs[person.goal * len(world.kerbs) + kerb]
        if cost < least and not is_closed(world, kerb):
            person.kerb, least, toward = kerb, cost, distance
    if abs(toward) > AT_IT_M:
        person.direction = math.copysign(1.0, toward)
    return least
