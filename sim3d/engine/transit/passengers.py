"""A person's side of a bus journey: a place at the stop, getting on, and getting off."""

from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.demand.errands import plan_next_ride, target_of
from sim3d.engine.pedestrians.corridors import beside_sidewalk, verge_line, way_to
from sim3d.engine.routing.wayfinding import choose_kerb
from sim3d.engine.transit.rides import enter_vehicle, step_down
from sim3d.engine.vehicles.conduct import stands_at_stop
from sim3d.geometry.footprints import norm
from sim3d.jit import NONE, Record, kernel
from sim3d.level.transit import MOST_PLACES, USUAL_PLACES
from sim3d.machines.terms.behaviour import Act, Landmark
from sim3d.machines.terms.pedestrian import Percept
from sim3d.network.kerbside.stops import BACK_DOOR_M, FRONT_DOOR_M, PLACE_M

ALIGHTING = 0.75  # of the time to board
AT_BUS_DOOR_M = 0.65
AT_PLACE_M = 2.5
OVERDUE_S = 180.0  # beyond two headways


@kernel
def _stop_index(world: World, person: Record) -> int:
    return world.stop_calls[person.call].stop


@kernel
def sense_journey(world: World, person: Record) -> int:
    """The percepts of someone on the street for whom a bus is quicker."""
    percepts = bit(Percept.BUS_IS_QUICKER, person.call != NONE)
    if person.place == NONE:
        is_full = _is_near_stop(world, person) and _free_place(world, person) == NONE
        return percepts | bit(Percept.STOP_FULL, is_full)
    line, bus = world.lines[world.stop_calls[person.call].line], _bus_to_board(world, person)
    distance = abs(way_to(world, person, target_of(world, person)[1]))
    return (
        percepts
        | bit(Percept.AT_BUS_STOP, distance < AT_PLACE_M)
        | bit(Percept.BUS_OVERDUE, person.bus_wait > 2 * line.longest_gap + OVERDUE_S)
        | bit(Percept.BUS_HAS_ROOM, bus != NONE and _has_room(world, person, world.vehicles[bus]))
    )


@kernel
def sense_ride(world: World, person: Record) -> int:
    """A rider is where their vehicle is, as far as their guards can tell."""
    bus = world.vehicles[person.vehicle]
    person.box.x, person.box.y, person.box.z, person.speed = (
        bus.box.x,
        bus.box.y,
        bus.box.z,
        bus.speed,
    )
    is_there = _is_serving(bus) and bus.service.call >= person.last_call
    return bit(Percept.ON_BUS, person.vehicle != NONE) | bit(Percept.AT_OWN_STOP, is_there)


@kernel
def _is_serving(bus: Record) -> bool:
    return bus.line != NONE and bus.machine.behaviour.act == Act.SERVE_STOP and stands_at_stop(bus)


@kernel
def _is_near_stop(world: World, person: Record) -> bool:
    stop = world.stops[_stop_index(world, person)]
    is_beside = (
        person.takes_bus
        and person.kerb == NONE
        and not person.granted
        and person.sidewalk == stop.sidewalk
    )
    return is_beside and abs(way_to(world, person, stop.sidewalk_along)) < stop.places * PLACE_M


@kernel
def _free_place(world: World, person: Record) -> int:
    stop = _stop_index(world, person)
    for place in range(world.stops[stop].places):
        if world.stop_places[stop * MOST_PLACES + place] == NONE:
            return place
    return NONE


@kernel
def _bus_to_board(world: World, person: Record) -> int:
    stop = world.stops[_stop_index(world, person)]
    slot: int = NONE if stop.berth == NONE else world.berth_holders[stop.berth]
    if slot != NONE and world.vehicles[slot].is_off_lane:
        bus = world.vehicles[slot]
        return slot if _is_serving(bus) and bus.service.call == person.call else NONE
    slot = world.lane_queues[stop.lane].first
    while slot != NONE:
        if _is_serving(world.vehicles[slot]) and world.vehicles[slot].service.call == person.call:
            return slot
        slot = world.lane_links[slot].behind
    return NONE


@kernel
def _has_room(world: World, person: Record, bus: Record) -> bool:
    """Whether there is room after those who have waited longer."""
    room, stop = _room_on(world, bus), _stop_index(world, person)
    for place in range(stop * MOST_PLACES, stop * MOST_PLACES + world.stops[stop].places):
        if world.stop_places[place] != NONE:
            other = world.people[world.stop_places[place]]
            room -= other.call == person.call and other.bus_wait > person.bus_wait
    return room > 0


@kernel
def _room_on(world: World, bus: Record) -> int:
    return world.lines[bus.line].capacity - bus.service.passengers


@kernel
def pursue_journey(world: World, slot: int) -> None:
    """Do what the state of someone on the street asks, about the bus."""
    person = world.people[slot]
    behaviour = person.machine.behaviour
    if behaviour.act == Act.TAKE_BUS and not (person.takes_bus or _is_crossing(person)):
        person.takes_bus, person.bus_wait = True, 0.0
        choose_kerb(world, person, NONE)
    elif behaviour.act == Act.FORGET_BUS:
        world.run[0].buses_given_up += 1
        end_journey(world, person)
        choose_kerb(world, person, NONE)
    elif person.place == NONE:
        if _is_near_stop(world, person) and _free_place(world, person) != NONE:
            _take_place(world, slot)
    elif behaviour.makes_for == Landmark.BUS_STOP:
        person.bus_wait += world.run[0].dt
        # From the far end of a long row, the bus would be gone before they got to it.
        if person.place >= USUAL_PLACES and NONE != _free_place(world, person) < person.place:
            _take_place(world, slot)
        if behaviour.act == Act.BOARD and _bus_to_board(world, person) != NONE:
            _board(world, person, _bus_to_board(world, person))


@kernel
def _take_place(world: World, slot: int) -> None:
    person = world.people[slot]
    first, place = _stop_index(world, person) * MOST_PLACES, _free_place(world, person)
    if person.place != NONE:
        world.stop_places[first + person.place] = NONE
    person.place, world.stop_places[first + place] = place, slot


@kernel
def _is_crossing(person: Record) -> bool:
    return person.granted or person.spot != NONE


@kernel
def end_journey(world: World, person: Record) -> None:
    if person.place != NONE:
        world.stop_places[_stop_index(world, person) * MOST_PLACES + person.place] = NONE
    person.call, person.place, person.takes_bus = NONE, NONE, False


@kernel
def front_door(world: World, person: Record) -> float:
    """How far along the sidewalk the front door of the person's bus is."""
    return world.stops[_stop_index(world, person)].sidewalk_along + FRONT_DOOR_M


@kernel
def _board(world: World, person: Record, slot: int) -> None:
    run, bus = world.run[0], world.vehicles[slot]
    bus.service.wanted_at = run.tick
    door = front_door(world, person)
    x, y, _ = beside_sidewalk(world, person, door, verge_line(world, person, door))
    is_free = (run.tick - bus.service.boarded_at) * run.dt > world.lines[
        bus.line
    ].boarding_time - 1e-9
    is_there = norm(x - person.box.x, y - person.box.y) < AT_BUS_DOOR_M
    if is_free and is_there and _room_on(world, bus) > 0:
        end_journey(world, person)
        enter_vehicle(world, person, slot)
        run.boardings, run.bus_wait = run.boardings + 1, run.bus_wait + person.bus_wait


@kernel
def alight(world: World, person: Record) -> Hindrance:
    """Step down from the back door."""
    bus = world.vehicles[person.vehicle]
    if not _is_serving(bus):
        return Hindrance.ON_ITS_LINE
    stop, bus.service.wanted_at = world.stops[bus.stop], world.run[0].tick
    person.sidewalk = stop.sidewalk
    time = ALIGHTING * world.lines[bus.line].boarding_time
    step_down(world, person, stop.sidewalk_along + BACK_DOOR_M, time)
    if person.vehicle == NONE:
        plan_next_ride(world, person)
    return Hindrance.NONE
