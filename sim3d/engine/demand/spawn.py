"""Makes a vehicle or a person, and puts them on the street if they fit."""

import math

from sim3d.engine.charts.casting import begin_role, role_for, role_of
from sim3d.engine.conditions.incidents import draw_risks
from sim3d.engine.core import linked_lists
from sim3d.engine.core.agent_rows import NEVER
from sim3d.engine.core.codes import Cause, Driver, Incident
from sim3d.engine.core.path_geometry import lay_body, to_line
from sim3d.engine.core.rng import Purpose, normal, uniform
from sim3d.engine.core.world import World
from sim3d.engine.demand.streams import departure_of
from sim3d.engine.kerbside.berths import set_off_lane, take_berth
from sim3d.engine.kerbside.manoeuvre import lay_in_berth
from sim3d.engine.kerbside.parking import begin_stay, lined_up_at
from sim3d.engine.lanes.lateral import cast_wider_beam, neighbours
from sim3d.engine.lanes.mandatory_lane_change import waiting_place
from sim3d.engine.measures.trips import begin_trip, begin_walk
from sim3d.engine.pedestrians.corridors import PASSAGE_MPS, own_line, point_ahead, sidewalk_place
from sim3d.engine.routing.route_choice import begin_lane, can_reach_goal, to_stop
from sim3d.engine.routing.route_costs import use_routes
from sim3d.engine.vehicles.braking import LINE_GAP_M, STORAGE_GAP_M, stopping_distance
from sim3d.engine.vehicles.car_following import find_leaders
from sim3d.engine.vehicles.conduct import add_stored
from sim3d.engine.vehicles.drivers import draw_driver, suit_driver_to_type, wanted_speed
from sim3d.engine.vehicles.motion import bend_speed
from sim3d.engine.vehicles.rays import NOTHING_M
from sim3d.jit import NONE, Record, Table, kernel
from sim3d.machines.terms.rows import BUS_ROLE, CYCLIST_ROLE, VEHICLE_ROLE
from sim3d.network.vehicle_kinds import BICYCLE, PERSON_LENGTH_M, PERSON_WIDTH_M

ENTRY_BRAKING_MPS2 = 1.2  # a newcomer arrives slowly enough to stop this gently
WALKING_MPS, WALKING_SD_MPS = 1.34, 0.26  # Weidmann
SLOWEST_MPS, FASTEST_MPS = 0.8, 1.9
FRAIL_MPS, SLOW_MPS = 0.65, 0.9  # the range of slow walkers


@kernel
def _pick(shares: Table, number: float) -> int:
    """The index that a number in [0, 1) falls on, among shares that add up to 1."""
    chosen = 0
    for index in range(len(shares)):
        if number >= 0 and shares[index] > 0:
            chosen = index
        number -= shares[index]
    return chosen


@kernel
def cast_vehicle(world: World, key: int, stream: int, kinds: int) -> tuple[int, int]:
    """A newcomer's role and kind. A role is left to others if its body is not among `kinds`."""
    is_bus = stream != NONE and world.streams[stream].line != NONE
    role = BUS_ROLE if is_bus else role_for(world, key, False)
    kind, number = world.roles[role].kind, uniform(world, key, Purpose.KIND, 0)
    departure = departure_of(world, stream, key)
    if departure != NONE:
        listed = world.departures[departure].kind
        role = VEHICLE_ROLE if NONE != kind != listed else role
        return CYCLIST_ROLE if listed == BICYCLE != kind else role, listed
    if kind == NONE or not kinds >> kind & 1:
        role = role if kind == NONE else VEHICLE_ROLE
        kind = (
            _pick(world.run[0].mix, number)
            if stream == NONE
            else _pick(world.streams[stream].mix, number)
        )
        role = CYCLIST_ROLE if kind == BICYCLE else role
    return role, kind


@kernel
def _goal_of(world: World, key: int, stream: Record) -> int:
    number, goal = uniform(world, key, Purpose.GOAL, 0), NONE
    for index in range(stream.first_goal, stream.first_goal + stream.goal_count):
        if number >= 0:
            goal = world.goals[index].gate
        number -= world.goals[index].share
    return goal


@kernel
def _any_goal(world: World, vehicle: Record) -> int:
    """A gate that it can reach, at random; its own gate only if there is no other."""
    goal, best, key, way = NONE, -math.inf, vehicle.key, world.lanes[vehicle.lane].way
    for gate in range(len(world.gates)):
        appeal = uniform(world, key, Purpose.GOAL, gate) - (world.gates[gate].entry_way == way)
        vehicle.goal = gate
        if appeal > best and not world.gates[gate].is_driveway and can_reach_goal(world, vehicle):
            goal, best = gate, appeal
    return goal


@kernel
def _free_slot(agents: Table, slot: int) -> int:
    while agents[slot].id != NONE:
        slot += 1
    return slot


@kernel
def prepare_vehicle(world: World, key: int, kind: int, stream: int, role: int) -> int:
    """Fill a free slot with a vehicle and its driver, who have no place yet."""
    run, free = world.run[0], world.first_free[0]
    start = free.vehicle if run.vehicle_count < run.vehicle_slots else run.vehicle_slots
    slot = free.vehicle = _free_slot(world.vehicles, start)
    vehicle, build = world.vehicles[slot], world.kinds[kind]
    vehicle.key, vehicle.kind, vehicle.stream, vehicle.length = key, kind, stream, build.length
    vehicle.box.half_length, vehicle.box.half_width = build.length / 2, build.width / 2
    draw_driver(world, vehicle)
    departure = departure_of(world, stream, key)
    if departure != NONE and world.departures[departure].vehicle_type != NONE:
        own_type = world.vehicle_types[world.departures[departure].vehicle_type]
        suit_driver_to_type(world, vehicle, own_type)
    vehicle.speed = vehicle.acceleration = vehicle.distance = vehicle.shift = vehicle.delay = 0.0
    vehicle.last_turn = vehicle.rival = vehicle.hazard = vehicle.asked_by = NONE
    vehicle.halt_lane = vehicle.passed_by = vehicle.overtakes = NONE
    vehicle.driveway, vehicle.turn_in_at, vehicle.asked_at = NONE, math.inf, NEVER
    vehicle.berth = vehicle.delivery = vehicle.stay_until = NONE
    vehicle.is_off_lane = vehicle.is_reversing = vehicle.wants_to_pass = False
    vehicle.is_filtering = vehicle.is_alongside = False
    vehicle.passes_in_lane = vehicle.passes_cyclist = False
    vehicle.filtering.aside, vehicle.out_of_bay, vehicle.driver = 0.0, 0.0, Driver.INSIDE.value
    vehicle.is_held_still, vehicle.overruled_at = False, NEVER
    vehicle.hazard_gap, vehicle.halt_gap, vehicle.refusal = NOTHING_M, NOTHING_M, Cause.NONE.value
    vehicle.route_step, vehicle.detour, vehicle.is_on_route = NONE, NONE, False
    vehicle.draws, vehicle.changed_at = 0, world.run[0].tick
    vehicle.granted = vehicle.cleared = vehicle.clearing = False
    vehicle.touching = vehicle.recovering = False
    vehicle.hazard_is_fixed = vehicle.adapted_to_wet = False
    vehicle.passing.aside, vehicle.pull_in.aside, vehicle.adapted_quality = 0.0, 0.0, 1.0
    vehicle.incident, vehicle.incident_count = Incident.NONE.value, 0
    use_routes(world, kind)
    draw_risks(world, vehicle)
    begin_trip(world, vehicle)
    _prepare_service(world, vehicle)
    begin_role(world, vehicle.machine, vehicle.task, role, key)
    return slot


@kernel
def _prepare_service(world: World, vehicle: Record) -> None:
    run, service = world.run[0], vehicle.service
    vehicle.line = NONE if vehicle.stream == NONE else world.streams[vehicle.stream].line
    vehicle.stop, service.passengers, service.doors = NONE, 0, 0.0
    service.left_at = service.wanted_at = service.boarded_at = service.alighted_at = run.tick
    service.due_at = 0.0
    if vehicle.line != NONE:
        service.call = world.lines[vehicle.line].first_call


@kernel
def give_route(world: World, vehicle: Record, lane: int, along: float) -> None:
    """Give a prepared vehicle a goal, a lane and a choice of movement."""
    vehicle.lane, vehicle.along = lane, along
    if vehicle.stream != NONE:
        vehicle.goal = _goal_of(world, vehicle.key, world.streams[vehicle.stream])
        vehicle.route_step = world.streams[vehicle.stream].first_step
    else:
        vehicle.goal = _any_goal(world, vehicle) if world.run[0].has_trips else NONE
    begin_lane(world, vehicle, lane, along)


@kernel
def admit_vehicle(world: World, slot: int, speed: float) -> bool:
    """Put a vehicle on its lane, no faster than is comfortable there, if it fits."""
    vehicle = world.vehicles[slot]
    vehicle.pitch = lay_body(world, vehicle, vehicle.along, vehicle.box)
    queue = world.lane_queues[vehicle.lane]
    ahead = neighbours(world, vehicle.lane, vehicle.along)[0]
    linked_lists.insert_behind(queue, world.lane_links, slot, ahead)
    find_leaders(world, slot)
    clear = _clear_road(world, vehicle) - vehicle.length
    if min(vehicle.leader_gap, clear) < STORAGE_GAP_M - 0.5 - vehicle.closer_by:
        linked_lists.remove(queue, world.lane_links, slot)
        return False
    wanted = wanted_speed(vehicle)
    vehicle.free_speed = min(wanted, bend_speed(world, vehicle))
    vehicle.speed = min(min(speed, vehicle.free_speed), _comfortable_speed(world, vehicle, clear))
    _count_in(world, slot)
    world.run[0].vehicles_made += vehicle.stream == NONE
    return True


@kernel
def park_vehicle(world: World, slot: int, berth: int) -> None:
    """Put a prepared car in a bay, as one that is parked at the start."""
    vehicle, bay = world.vehicles[slot], world.berths[berth]
    take_berth(world, slot, berth)
    give_route(world, vehicle, bay.lane, lined_up_at(vehicle, bay))
    vehicle.pitch = lay_body(world, vehicle, vehicle.along, vehicle.box)
    vehicle.along = lay_in_berth(world, vehicle, 0.0, vehicle.box)
    vehicle.trip.is_timed, vehicle.free_speed = False, 1.0
    begin_stay(world, vehicle, True)
    _count_in(world, slot)
    set_off_lane(world, vehicle)
    world.run[0].parked_at_start += 1


@kernel
def _count_in(world: World, slot: int) -> None:
    run, vehicle = world.run[0], world.vehicles[slot]
    vehicle.id = run.next_id
    run.next_id += 1
    run.vehicle_count += 1
    world.role_counts[role_of(world, vehicle.machine)] += 1
    run.vehicle_slots = max(run.vehicle_slots, slot + 1)
    add_stored(run, vehicle, 1)
    run.resident_count += vehicle.stream == NONE or vehicle.line != NONE


@kernel
def _clear_road(world: World, vehicle: Record) -> float:
    """The free road from its tail on. The index is a step old, so the beam is that much wider."""
    sight = stopping_distance(world.lanes[vehicle.lane].speed_limit, ENTRY_BRAKING_MPS2)
    start, end = vehicle.along - vehicle.length, vehicle.along + sight
    return cast_wider_beam(world, vehicle, start, end, PASSAGE_MPS * world.run[0].dt).distance


@kernel
def _comfortable_speed(world: World, vehicle: Record, clear: float) -> float:
    gap = max(vehicle.leader_gap - STORAGE_GAP_M, 0.0)
    room = min(
        clear - STORAGE_GAP_M, gap + stopping_distance(vehicle.leader_speed, ENTRY_BRAKING_MPS2)
    )
    if vehicle.turn != NONE:
        room = min(
            room, 1.4 * (to_line(world, vehicle) - LINE_GAP_M - world.lanes[vehicle.lane].box)
        )
    if vehicle.stop != NONE:
        room = min(room, to_stop(world, vehicle) - 1)
    if vehicle.lanes_to_change != 0 and waiting_place(world, vehicle) > vehicle.along:
        room = min(room, 1.8 * (waiting_place(world, vehicle) - vehicle.along))
    return min(math.sqrt(2 * ENTRY_BRAKING_MPS2 * max(room, 0.0)), gap / vehicle.headway)


@kernel
def prepare_person(world: World, key: int, stream: int, role: int) -> int:
    """Fill a free slot with a person who has no place yet. With NONE, a role is drawn."""
    run, free = world.run[0], world.first_free[0]
    has_gaps = run.person_count + run.rider_count < run.person_slots
    slot = free.person = _free_slot(world.people, free.person if has_gaps else run.person_slots)
    person = world.people[slot]
    role = role_for(world, key, True) if role == NONE else role
    person.key, person.stream, person.overruled_at = key, stream, NEVER
    person.goal = NONE if stream == NONE else _goal_of(world, key, world.streams[stream])
    pace = WALKING_MPS + WALKING_SD_MPS * normal(world, key, Purpose.PACE)
    person.pace = min(max(pace, SLOWEST_MPS), FASTEST_MPS)
    person.is_slow = uniform(world, key, Purpose.SLOW, 0) < run.slow_share
    person.is_slow |= world.roles[role].is_slow
    if person.is_slow:
        person.pace = FRAIL_MPS + (SLOW_MPS - FRAIL_MPS) * uniform(world, key, Purpose.SLOW, 1)
    person.keeps_right = 1.1 * uniform(world, key, Purpose.LINE, 0) - 0.1
    person.spot, person.draws, person.stalled = NONE, 0, 0.0
    person.vx = person.vy = person.speed = person.distance = person.kerb_wait = 0.0
    person.box.half_length, person.box.half_width = PERSON_LENGTH_M / 2, PERSON_WIDTH_M / 2
    person.door = person.companion = person.call = person.place = person.vehicle = NONE
    person.in_doorway = person.takes_bus = person.is_replaced = False
    person.granted = person.on_road = person.on_island = person.at_kerb = False
    person.seat, person.car, person.rides_begun = NONE, NONE, 0
    person.may_go_back_to, person.may_go_to, person.goes_to = -math.inf, math.inf, math.inf
    begin_walk(world, person)
    begin_role(world, person.machine, person.task, role, key)
    return slot


@kernel
def stand(world: World, person: Record, left: float) -> None:
    """Stand a person on their sidewalk: at an offset, or with NaN on their own line."""
    place, box = sidewalk_place(world, world.sidewalks[person.sidewalk], person.along), person.box
    box.x, box.y = point_ahead(
        world, person, 0.0, own_line(world, person) if math.isnan(left) else left
    )
    box.z, box.dx, box.dy = place.z, place.dx * person.direction, place.dy * person.direction


@kernel
def admit_person(world: World, slot: int, is_placed: bool) -> None:
    """`is_placed` is for one who comes by no gate or door."""
    run, person = world.run[0], world.people[slot]
    person.id = run.next_id
    run.next_id += 1
    run.person_count += 1
    world.role_counts[role_of(world, person.machine)] += 1
    run.person_slots = max(run.person_slots, slot + 1)
    run.people_made += is_placed
    run.slow_people += person.is_slow
