"""Where a person's errand leads, and whether a bus would get them there sooner."""

import math

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.routing.walk_search import distance_to, search_from
from sim3d.jit import NONE, Record, kernel
from sim3d.network.kerbside.stops import PLACE_M

SHORTEST_M = 40.0
DRAWS = 12  # of a door at a fitting distance, before the nearest of them will do


@kernel
def choose_errand(world: World, person: Record) -> None:
    """Pick a door within reach. Someone with none in reach wanders instead."""
    reach = world.run[0].errand_reach
    search_from(world, person.sidewalk, person.along, reach)
    person.door, person.call, person.takes_bus, distance = NONE, NONE, False, math.inf
    for _ in range(DRAWS):
        person.draws += 1
        drawn = _any_door(world, uniform(world, person.key, Purpose.DOOR, person.draws))
        if drawn == NONE:
            return
        away = distance_to(world, world.doors[drawn].sidewalk, world.doors[drawn].along)
        fits = SHORTEST_M <= away <= reach
        if fits or away <= distance:
            person.door, distance = drawn, away
        if fits:
            break
    _weigh_buses(world, person, distance)


@kernel
def choose_other_door(world: World, person: Record) -> None:
    """For one who is shut out. If their walk has a given end, it is the next door along."""
    sidewalk = world.sidewalks[world.doors[person.door].sidewalk]
    has_given_end = person.stream != NONE and world.streams[person.stream].door != NONE
    if has_given_end and sidewalk.door_count > 1:
        person.door += 1 if person.door == sidewalk.first_door else -1
    else:
        choose_errand(world, person)


@kernel
def set_errand(world: World, person: Record, index: int) -> bool:
    """Give a newcomer a door to go to. Returns whether it can be walked to."""
    search_from(world, person.sidewalk, person.along, math.inf)
    distance = distance_to(world, world.doors[index].sidewalk, world.doors[index].along)
    if distance < math.inf:
        person.door = index
        _weigh_buses(world, person, distance)
    return distance < math.inf


@kernel
def plan_next_ride(world: World, person: Record) -> None:
    """Give a person the next ride that their stream lists, if there is one."""
    if person.stream != NONE and 0 <= person.rides_begun < world.streams[person.stream].ride_count:
        ride = world.rides[world.streams[person.stream].first_ride + person.rides_begun]
        person.call, person.last_call = ride.call, ride.last_call
        person.rides_begun += 1


@kernel
def _any_door(world: World, number: float) -> int:
    """The door that a number in [0, 1) falls on, among those on the sidewalks reached."""
    reached, total = world.search[0].reached, 0
    for place in range(reached):
        total += world.sidewalks[world.search_reached[place]].door_count
    chosen = int(number * total)
    for place in range(reached):
        sidewalk = world.sidewalks[world.search_reached[place]]
        if chosen < sidewalk.door_count:
            return sidewalk.first_door + chosen
        chosen -= sidewalk.door_count
    return NONE


@kernel
def _weigh_buses(world: World, person: Record, distance: float) -> None:
    """Note the quickest ride, with the walks and the wait, if it beats walking all the way."""
    if len(world.lines) == 0:
        return
    for call in range(len(world.stop_calls)):
        world.call_states[call].walk_to = _to_call(world, call) / person.pace
    door, least = world.doors[person.door], distance / person.pace
    search_from(world, door.sidewalk, door.along, distance)
    for index in range(len(world.lines)):
        line, board, aboard = world.lines[index], NONE, math.inf
        now = world.run[0].tick * world.run[0].dt
        wait = max(line.first - now, line.headway / 2) if now <= line.last else math.inf
        for call in range(line.first_call, line.first_call + line.call_count):
            aboard += world.call_states[call].ride_time
            time = aboard + _to_call(world, call) / person.pace
            if time < least:
                person.call, person.last_call, least = board, call, time
            if world.call_states[call].walk_to + wait < aboard:
                board, aboard = call, world.call_states[call].walk_to + wait


@kernel
def _to_call(world: World, call: int) -> float:
    stop = world.stops[world.stop_calls[call].stop]
    return distance_to(world, stop.sidewalk, stop.sidewalk_along)


@kernel
def target_of(world: World, person: Record) -> tuple[int, float]:
    """The sidewalk, and the place on it, that a person with a target or an errand is walking to."""
    if person.task.sidewalk != NONE:
        return person.task.sidewalk, person.task.along
    if person.takes_bus:
        stop = world.stops[world.stop_calls[person.call].stop]
        return stop.sidewalk, stop.sidewalk_along - PLACE_M * max(person.place, 0)
    return world.doors[person.door].sidewalk, world.doors[person.door].along
