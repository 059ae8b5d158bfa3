"""What Python asks of the engine between ticks."""

import math
from typing import NamedTuple

from sim3d.engine.conditions.incidents import disable
from sim3d.engine.conditions.obstacles import land_obstacles
from sim3d.engine.conditions.weather_and_wear import draw_dry_time, settle_weather
from sim3d.engine.core import state_machines
from sim3d.engine.core.bodies import index_bodies
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.demand import spawn
from sim3d.engine.demand.despawn import drop_person, drop_vehicle
from sim3d.engine.demand.doors import begin_errand
from sim3d.engine.demand.errands import set_errand
from sim3d.engine.demand.streams import arrival_time
from sim3d.engine.pedestrians.benches import ON_THE_SPOT, choose_seat
from sim3d.engine.pedestrians.corridors import half_width_at
from sim3d.engine.pedestrians.kerbs import spot_point, take_spot
from sim3d.engine.pedestrians.steering import has_room_at
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.routing.wayfinding import choose_kerb
from sim3d.engine.signals.controller import step_controller
from sim3d.engine.signals.display import show
from sim3d.engine.signals.intervals import rings_of
from sim3d.jit import NONE, brief_entry_point, entry_point, kernel
from sim3d.machines.terms.rows import VEHICLE_ROLE
from sim3d.network.tables.rows import Walkway
from sim3d.network.vehicle_kinds import ALL_KINDS

FIRST_PARKED_KEY = 1 << 61  # clear of the population's keys and the streams'
LONG_AGO = 10**6  # ticks


class Newcomer(NamedTuple):
    kind: int
    lane: int
    along: float
    speed: float = math.inf  # or as much of it as is comfortable there
    movement: int = NONE  # for the driver to choose
    role: int = VEHICLE_ROLE
    berth: int = NONE  # for one that is parked, in the state `parked`
    parked: int = NONE


@entry_point
def start(world: World, signal_state: int, weather_state: int) -> None:
    """Bring the signals to where their offsets put them, and draw the first arrivals."""
    for index in range(len(world.controllers)):
        _start_controller(world, index, signal_state)
    state_machines.start(world, world.weather[0].machine, weather_state, NONE)
    if world.weather[0].spell_rate > 0:
        draw_dry_time(world)
    settle_weather(world)
    for index in range(len(world.streams)):
        first = arrival_time(world, index, 0, world.streams[index].start)
        world.stream_states[index].next_arrival = world.stream_states[index].oldest_arrival = first


@kernel
def _start_controller(world: World, index: int, first_state: int) -> None:
    run, controller, state = world.run[0], world.controllers[index], world.controller_states[index]
    for each in rings_of(controller):
        state_machines.start(world, world.rings[each].machine, first_state, NONE)
        world.rings[each].machine.ticks = LONG_AGO
    state.forced = controller.opening
    show(world, index)
    for tick in range(1 + round(controller.cycle_position / run.dt)):
        step_controller(world, index, tick * run.dt)
        run.change_count = 0
    for each in rings_of(controller):
        world.rings[each].is_forced = False


@entry_point
def refresh(world: World) -> None:
    """Call after adding or removing any body."""
    land_obstacles(world)
    index_bodies(world, 0, 1)


@entry_point
def reindex(world: World) -> None:
    index_bodies(world, 0, 1)


@entry_point
def cast_vehicle(world: World, key: int) -> tuple[int, int]:
    """The role and the kind of the next of the population."""
    return spawn.cast_vehicle(world, key, NONE, ALL_KINDS)


@brief_entry_point
def add_vehicle(world: World, newcomer: Newcomer) -> int:
    """Returns its slot, or NONE if what lies ahead is too close."""
    kind, lane, along, speed, movement, role, berth, parked = newcomer
    key = world.run[0].vehicles_made if berth == NONE else FIRST_PARKED_KEY + berth
    slot = spawn.prepare_vehicle(world, key, kind, NONE, role)
    vehicle = world.vehicles[slot]
    if berth != NONE:
        state_machines.take_up(world, vehicle.machine, parked)
        spawn.park_vehicle(world, slot, berth)
        return slot
    spawn.give_route(world, vehicle, lane, along)
    if movement != NONE:
        vehicle.movement, vehicle.has_planned_turn = movement, True
        choose_turn(world, vehicle)
    return slot if spawn.admit_vehicle(world, slot, speed) else NONE


@kernel
def _draft(world: World, place: tuple[int, float, float, float], role: int) -> int:
    slot = spawn.prepare_person(world, world.run[0].people_made, NONE, role)
    person = world.people[slot]
    person.sidewalk, person.along, person.direction, left = place
    choose_kerb(world, person, NONE)
    spawn.stand(world, person, left)
    return slot


@brief_entry_point
def draft_person(world: World, place: tuple[int, float, float, float], kerb: int, role: int) -> int:
    """Set up a person at a sidewalk, distance along it, direction and offset. Returns the slot.

    If that distance is the kerb's own, they stand at its next free spot.
    """
    slot = _draft(world, place, role)
    person = world.people[slot]
    if kerb != NONE:
        person.kerb = kerb
        if person.along == world.kerbs[kerb].along:
            take_spot(world, person)
    if person.spot != NONE:
        person.box.x, person.box.y = spot_point(world, person)
        person.box.dx, person.box.dy = world.kerbs[kerb].dx, world.kerbs[kerb].dy
    return slot


@brief_entry_point
def admit_person(world: World, slot: int, door: int) -> bool:
    """Put a drafted person on the street, unless they could not walk to their door, if any."""
    person = world.people[slot]
    if door != NONE:
        if not set_errand(world, person, door):
            return False
        choose_kerb(world, person, NONE)
    spawn.admit_person(world, slot, True)
    return True


@brief_entry_point
def add_resident(world: World, place: tuple[int, float, float, float]) -> bool:
    """Add one of the population, perhaps with an errand, if there is room across the sidewalk."""
    run, slot = world.run[0], _draft(world, place, NONE)
    person = world.people[slot]
    half = half_width_at(world, person.sidewalk, person.along)
    for step in range(5):
        spawn.stand(world, person, half * (step - 2) / 2.5)
        if not has_room_at(world, person.box):
            return False
    if run.awaiting != NONE or uniform(world, person.key, Purpose.ERRAND, 0) < run.errand_share:
        begin_errand(world, slot)
    elif world.sidewalks[person.sidewalk].sort == Walkway.FOOTPATH:
        choose_seat(world, person, ON_THE_SPOT)
    spawn.stand(world, person, math.nan)
    spawn.admit_person(world, slot, True)
    return True


@brief_entry_point
def remove(world: World, slot: int, is_person: bool) -> None:
    if is_person:
        drop_person(world, slot)
    else:
        drop_vehicle(world, slot)


@entry_point
def cause_incident(world: World, slot: int, incident: int, time: float) -> None:
    disable(world, world.vehicles[slot], incident, time)


@entry_point
def set_rain(world: World, time: float) -> None:
    world.weather[0].rain_left = time
    settle_weather(world)
