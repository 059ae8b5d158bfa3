"""Who takes a seat on a bench, and for how long."""

import math

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.state_machines import routine_awaits
from sim3d.engine.core.world import World
from sim3d.engine.routing.walk_search import distance_to, search_from
from sim3d.engine.routing.wayfinding import has_goal
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.pedestrian import Percept

KEPT_S = 600.0  # for someone who is on their way to it
SHORTEST_S, LONGEST_S = 40.0, 200.0
LEAVING_S = 8.0  # before the next may choose it
ON_THE_SPOT = 4.0  # how much likelier a stroller is to sit down, on passing a free seat


@kernel
def has_seat(world: World, person: Record) -> bool:
    return person.seat != NONE and world.run[0].tick < person.seat_until


@kernel
def choose_seat(world: World, person: Record, appeal: float) -> bool:
    """By chance, one within reach of an errand. Returns whether they took one."""
    if not _wants_to_sit(world, person, appeal):
        return False
    search_from(world, person.sidewalk, person.along, world.run[0].errand_reach)
    chosen, best = NONE, -math.inf
    for place in range(world.search[0].reached):
        sidewalk = world.sidewalks[world.search_reached[place]]
        for index in range(sidewalk.first_seat, sidewalk.first_seat + sidewalk.seat_count):
            away = distance_to(world, world.seats[index].sidewalk, world.seats[index].along)
            score = uniform(world, person.key, Purpose.SEAT, index + 2) / (away + 20)
            if world.seats_free_at[index] <= world.run[0].tick and score > best:
                chosen, best = index, score
    if chosen != NONE:
        _keep_seat(world, person, chosen, KEPT_S)
    return chosen != NONE


@kernel
def pass_seats(world: World, person: Record) -> None:
    """Someone with nowhere to go has come onto a walkway."""
    if world.sidewalks[person.sidewalk].seat_count > 0 and not has_goal(person):
        choose_seat(world, person, ON_THE_SPOT)


@kernel
def _wants_to_sit(world: World, person: Record, appeal: float) -> bool:
    run = world.run[0]
    if len(world.seats) == 0 or appeal == math.inf:
        return len(world.seats) > 0
    if not routine_awaits(world, person.machine, Percept.HAS_SEAT):
        return False
    number = uniform(world, person.key, Purpose.SEAT, -person.draws)
    return number < appeal * run.sitting_share and not has_seat(world, person)


@kernel
def _keep_seat(world: World, person: Record, seat: int, seconds: float) -> None:
    run = world.run[0]
    person.seat, person.seat_until = seat, run.tick + int(seconds / run.dt)
    world.seats_free_at[seat] = person.seat_until + int(LEAVING_S / run.dt)


@kernel
def sit_down(world: World, person: Record) -> None:
    """The time on the bench counts from now."""
    share = uniform(world, person.key, Purpose.SEAT, 1)
    _keep_seat(world, person, person.seat, SHORTEST_S + share * (LONGEST_S - SHORTEST_S))
    person.machine.has_acted = True
    world.run[0].sittings += 1
