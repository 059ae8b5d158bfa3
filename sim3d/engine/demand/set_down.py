"""What it takes to set a run down on another network, beyond writing into the tables.

Most runs never need these, so they are compiled when first used.
"""

import math

from sim3d.engine.conditions.incidents import draw_risks
from sim3d.engine.conditions.weather_and_wear import adapt_to
from sim3d.engine.core import linked_lists
from sim3d.engine.core.codes import BodyType
from sim3d.engine.core.path_geometry import lay_body, to_line
from sim3d.engine.core.state_machines import take_up
from sim3d.engine.core.world import World
from sim3d.engine.demand.spawn import prepare_person, prepare_vehicle
from sim3d.engine.junctions.grants import held_turn, reserve_exit
from sim3d.engine.kerbside.berths import CROSSED_LANE, OWN_LANE, has_claim, stake_claim, take_berth
from sim3d.engine.kerbside.manoeuvre import lay_in_berth
from sim3d.engine.kerbside.parking import OVERRUN_M, has_bay, lined_up_at
from sim3d.engine.lanes.lane_change import cast_changing_shadow
from sim3d.engine.lanes.lateral import abreast
from sim3d.engine.lanes.passing import cast_passing_shadow
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.routing.route_choice import choose_way, forget_junction
from sim3d.engine.routing.wayfinding import choose_kerb
from sim3d.engine.signals.display import show
from sim3d.engine.signals.sequence import note_served
from sim3d.engine.vehicles.braking import HARDEST_MPS2, safe_speed
from sim3d.engine.vehicles.car_following import find_leaders
from sim3d.engine.vehicles.conduct import has_shadow
from sim3d.engine.vehicles.drivers import suit_driver_to_lane
from sim3d.engine.vehicles.motion import safe_room
from sim3d.engine.vehicles.rays import NOTHING_M, beam_length, cast_from_nose
from sim3d.jit import NONE, Record, entry_point

GENTLE_SHARE = 0.45  # of the room, to stop in at the hardest braking; so 3 m/s² in all of it


@entry_point
def draft_vehicle(world: World, slot: int, key: int, kind: int, stream: int, role: int) -> None:
    """Fill the next slot as for a newcomer, so that every column has a value."""
    world.first_free[0].vehicle = world.run[0].vehicle_slots = slot
    prepare_vehicle(world, key, kind, stream, role)
    forget_junction(world, world.vehicles[slot])


@entry_point
def draft_person(world: World, slot: int, key: int, role: int) -> None:
    world.first_free[0].person = world.run[0].person_slots = slot
    prepare_person(world, key, NONE, role)


@entry_point
def take_up_state(world: World, machine: Record, state: int) -> None:
    take_up(world, machine, state)


@entry_point
def resume_driver(world: World, vehicle: Record, is_wet: bool, quality: float) -> None:
    """Draw its risks afresh, which changes no odds, since incidents are a Poisson process."""
    adapt_to(world, vehicle, is_wet, quality)
    vehicle.incident_count += 1
    draw_risks(world, vehicle)


@entry_point
def lay_vehicle(world: World, slot: int) -> None:
    """Stand its body on its route, and its shadow beside it if it has one."""
    vehicle, shadow = world.vehicles[slot], world.vehicles[slot + world.run[0].capacity]
    suit_driver_to_lane(world, vehicle)
    vehicle.pitch = lay_body(world, vehicle, vehicle.along, vehicle.box)
    if vehicle.is_off_lane and vehicle.line == NONE:
        vehicle.along = lay_in_berth(world, vehicle, vehicle.out_of_bay, vehicle.box)
    elif has_shadow(vehicle) and vehicle.shift == 0:
        cast_passing_shadow(world, vehicle, shadow)
    elif vehicle.shift != 0:
        cast_changing_shadow(vehicle, shadow)
        shadow.lane += 1 if vehicle.shift > 0 else -1
        shadow.along = abreast(world, vehicle, shadow.lane)


@entry_point
def resume_route(world: World, vehicle: Record, has_stop_ahead: bool, is_afresh: bool) -> None:
    """Keep the turn that it holds a grant for, or else the movement that it wants, if any."""
    along, turn, movement = vehicle.along, vehicle.turn, vehicle.movement
    if is_afresh:
        forget_junction(world, vehicle)
    vehicle.along = 0.0 if has_stop_ahead else along  # a bus may stand just beyond its stop
    choose_way(world, vehicle)
    vehicle.along = along
    if vehicle.granted:
        vehicle.turn, vehicle.movement = turn, world.turns[turn].movement
        vehicle.lanes_to_change = 0
    else:
        vehicle.movement = vehicle.movement if movement == NONE else movement
        choose_turn(world, vehicle)


@entry_point
def join_queues(world: World, slot: int) -> None:
    """Call this for each vehicle and shadow, from the front of its lane to the back."""
    vehicle = world.vehicles[slot]
    if to_line(world, vehicle) >= 0 and not vehicle.is_off_lane:
        linked_lists.append(world.lane_queues[vehicle.lane], world.lane_links, slot)
    if slot < world.run[0].capacity and (vehicle.granted or vehicle.clearing):
        linked_lists.append(world.turn_queues[held_turn(vehicle)], world.turn_links, slot)
        if vehicle.granted:
            reserve_exit(world, vehicle)


@entry_point
def resume_berth(world: World, slot: int, claims: tuple[float, float, float, float]) -> None:
    """`claims` are the tail and nose of each, from its own nose; NaN for one that it has not."""
    vehicle = world.vehicles[slot]
    take_berth(world, slot, vehicle.berth)
    for which in range(CROSSED_LANE + 1):
        tail, nose = vehicle.along + claims[2 * which], vehicle.along + claims[2 * which + 1]
        if not math.isnan(tail):
            stake_claim(world, vehicle, which, tail, nose)
    if has_bay(vehicle) and not vehicle.is_off_lane and has_claim(world, vehicle, OWN_LANE):
        vehicle.halt_lane = vehicle.lane
        vehicle.halt_at = lined_up_at(vehicle, world.berths[vehicle.berth]) + OVERRUN_M


@entry_point
def resume_walk(world: World, person: Record) -> None:
    choose_kerb(world, person, NONE)


@entry_point
def resume_controller(world: World, index: int) -> None:
    note_served(world, world.controllers[index], world.controller_states[index])
    show(world, index)
    world.run[0].change_count = 0


@entry_point
def slow_to_safe(world: World) -> None:
    """Slow whoever could no longer stop in time, and then those behind them."""
    run, has_slowed = world.run[0], True
    while has_slowed:
        has_slowed = False
        for slot in range(run.vehicle_slots):
            vehicle = world.vehicles[slot]
            if vehicle.id == NONE or vehicle.is_off_lane:
                continue
            find_leaders(world, slot)
            hit = cast_from_nose(world, vehicle, beam_length(world, vehicle, 0.0))
            # A disabled vehicle may be rolling, and is followed as a leader.
            is_hazard = (
                hit.body != NONE and world.bodies[hit.body].type != BodyType.DISABLED_VEHICLE
            )
            vehicle.hazard_gap = hit.distance if is_hazard else NOTHING_M
            room = safe_room(world, vehicle)
            if vehicle.speed > safe_speed(room, run.dt) + HARDEST_MPS2 * run.dt + 1e-3:
                vehicle.speed, has_slowed = safe_speed(GENTLE_SHARE * room, run.dt), True
