"""Where a person's step can bring them: on or off the road, to a door, or to a sidewalk's end."""

from sim3d.engine.core.state_machines import holds
from sim3d.engine.core.world import World
from sim3d.engine.demand.despawn import drop_person
from sim3d.engine.demand.errands import choose_other_door
from sim3d.engine.pedestrians.benches import pass_seats
from sim3d.engine.pedestrians.corridors import (
    EDGE_M,
    ISLAND_EDGE_M,
    across,
    corridor_of,
    crossing_length,
    is_going_in,
    is_mid_block,
    makes_for,
    place_of,
    to_end,
    to_kerb,
    update_along,
)
from sim3d.engine.pedestrians.kerbs import leave_spot, take_spot
from sim3d.engine.pedestrians.mid_block import reach_far_side
from sim3d.engine.routing.wayfinding import choose_kerb, face_farther_end, has_goal, set_out
from sim3d.engine.transit.passengers import alight
from sim3d.engine.transit.rides import get_out
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.machines.terms.behaviour import Act
from sim3d.machines.terms.pedestrian import Percept
from sim3d.network.tables.rows import Connection
from sim3d.network.walkways.crosswalks import KERB_MARGIN_M
from sim3d.network.walkways.doors import DEPTH_M

TURN_ROUND_M = 1.0  # before a sidewalk's end
JOIN_WITHIN_M = 1.3
OWN_HALF_M = 0.3
INSIDE_M = 0.2
SHUT_OUT_S = 30.0


@kernel
def has_arrived(world: World, person: Record) -> bool:
    if person.granted:
        return _has_stepped_off(world, person) or _is_across(world, person)
    if _is_at_join(world, person) or _is_at_own_car(person):
        return True
    return is_going_in(world, person) or (
        to_end(world, person) < TURN_ROUND_M and person.spot == NONE
    )


@kernel
def book_arrival(world: World, slot: int) -> None:
    person = world.people[slot]
    if person.vehicle != NONE:
        is_bus = world.vehicles[person.vehicle].line != NONE
        person.machine.hindrance = (
            alight(world, person) if is_bus else get_out(world, person)
        ).value
    elif is_mid_block(person):
        person.on_road = True
        if _is_across(world, person):
            reach_far_side(world, person)
    elif person.granted:
        if _has_stepped_off(world, person):
            _leave_kerb(world, person)
        if _is_across(world, person):
            _reach_far_kerb(world, person)
    elif _is_at_own_car(person):
        drop_person(world, slot)
    elif _is_at_join(world, person):
        _turn_off(world, person)
    elif is_going_in(world, person):
        _try_door(world, slot)
    else:
        _reach_end(world, slot)


@inlined
def _is_at_join(world: World, person: Record) -> bool:
    if person.kerb == NONE or abs(to_kerb(world, person)) >= JOIN_WITHIN_M:
        return False
    is_free = not (_is_backing_off(person) or person.in_doorway)
    return is_free and makes_for(world, person, Connection.JOIN)


@kernel
def _is_backing_off(person: Record) -> bool:
    return person.machine.behaviour.act == Act.TURN_BACK


@kernel
def _backs_round_corner(world: World, person: Record) -> bool:
    """At a walkway's end, the only way out of a crush is by a join there, if it has one."""
    sidewalk = world.sidewalks[person.sidewalk]
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        is_here = abs(world.kerbs[kerb].along - person.along) < JOIN_WITHIN_M
        if is_here and world.kerbs[kerb].connection == Connection.JOIN:
            person.kerb = kerb
            _turn_off(world, person)
            face_farther_end(world, person)
            return True
    return False


@kernel
def _is_at_own_car(person: Record) -> bool:
    is_there = person.car != NONE and person.task.is_reached
    return is_there and person.machine.behaviour.act == Act.GET_IN


@kernel
def _turn_off(world: World, person: Record) -> None:
    """The way on is chosen from the join itself.

    From where the person stands, among overlapping paths, it could lead round in a ring of joins.
    """
    far = world.kerbs[person.kerb].far_kerb
    person.sidewalk, person.along = world.kerbs[far].sidewalk, world.kerbs[far].along
    set_out(world, person, far)
    update_along(world, person)
    if has_goal(person) and person.kerb != NONE and to_kerb(world, person) < 0:
        person.direction = -person.direction
    pass_seats(world, person)


@kernel
def _go_on_beyond(world: World, person: Record) -> None:
    far = world.kerbs[person.kerb].far_kerb
    person.sidewalk, person.along = world.kerbs[far].sidewalk, world.kerbs[far].along
    update_along(world, person)
    set_out(world, person, far)
    pass_seats(world, person)


@kernel
def _has_stepped_off(world: World, person: Record) -> bool:
    return not person.on_road and across(world, person)[0] > 0


@kernel
def _is_across(world: World, person: Record) -> bool:
    ends_on_island = person.kerb != NONE and world.kerbs[person.kerb].next_kerb != NONE
    margin = ISLAND_EDGE_M + 0.05 if ends_on_island else KERB_MARGIN_M
    return across(world, person)[0] > crossing_length(world, person) + margin


@kernel
def _leave_kerb(world: World, person: Record) -> None:
    tally = _tally_of(world, person)
    tally.volume += not person.on_island
    tally.wait += person.kerb_wait
    person.on_road, person.on_island, person.kerb_wait = True, False, 0.0
    leave_spot(world, person)
    if world.kerbs[person.kerb].next_kerb != NONE:  # the other half of the island is not theirs
        person.crossing_line = min(person.crossing_line, -OWN_HALF_M)


@kernel
def _tally_of(world: World, person: Record) -> Record:
    return world.crosswalk_tallies[world.crosswalks[world.kerbs[person.kerb].crosswalk].first_stage]


@kernel
def _reach_far_kerb(world: World, person: Record) -> None:
    _tally_of(world, person).wait += person.kerb_wait  # between lanes
    person.granted, person.on_road, person.kerb_wait = False, False, 0.0
    if world.kerbs[person.kerb].next_kerb == NONE:
        _go_on_beyond(world, person)
        return
    person.kerb, person.on_island, person.at_kerb = world.kerbs[person.kerb].next_kerb, True, True
    person.along = world.kerbs[person.kerb].along
    take_spot(world, person)


@kernel
def _try_door(world: World, slot: int) -> None:
    run, person = world.run[0], world.people[slot]
    corridor, door = corridor_of(world, person, place_of(world, person)), world.doors[person.door]
    beyond_edge = corridor.offset * person.direction * door.side - corridor.half_width - EDGE_M
    if beyond_edge > door.forecourt + DEPTH_M - INSIDE_M:
        drop_person(world, slot)
        run.errands_done += 1
        run.people_indoors += person.is_replaced
    elif person.machine.ticks * run.dt > SHUT_OUT_S and holds(person.machine, Percept.AT_DOOR):
        choose_other_door(world, person)
        choose_kerb(world, person, NONE)


@kernel
def _reach_end(world: World, slot: int) -> None:
    person = world.people[slot]
    sidewalk = world.sidewalks[person.sidewalk]
    gate = sidewalk.end_gate if person.direction > 0 else sidewalk.start_gate
    if gate != NONE and gate == person.goal and person.task.sidewalk == NONE:
        drop_person(world, slot)
    elif _is_backing_off(person) and _backs_round_corner(world, person):
        return
    elif not has_goal(person) or person.kerb == NONE or to_kerb(world, person) < 0:
        person.direction = -person.direction
        if person.kerb == NONE and not has_goal(person):  # they have strolled down a dead end
            choose_kerb(world, person, NONE)
