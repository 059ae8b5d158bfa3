"""Brings agents onto the street, and takes vehicles off it at the gates."""

import math

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine import minds, queues
from sim3d.engine.braking import LINE_GAP_M, STORAGE_GAP_M, stopping_distance
from sim3d.engine.chance import Purpose, normal, uniform
from sim3d.engine.corridors import own_line, point_ahead, sidewalk_place
from sim3d.engine.driving import begin_lane, bend_speed
from sim3d.engine.following import find_leaders
from sim3d.engine.grants import room_on
from sim3d.engine.kerbs import choose_kerb
from sim3d.engine.routes import lay_body, to_line
from sim3d.engine.state import Cause, World
from sim3d.engine.vehicle_rays import NOTHING_M, cast_beam
from sim3d.network.kinds import PERSON_LENGTH_M, PERSON_WIDTH_M

ENTRY_BRAKING_MPS2 = 1.2  # a newcomer arrives slowly enough to stop this gently
ENTRY_GAP_M = 6.0
ENTRY_SHARE = 0.6  # of an entry lane that may be taken
WALKING_MPS, WALKING_SD_MPS = 1.34, 0.26  # Weidmann
SLOWEST_MPS, FASTEST_MPS = 0.8, 1.9


@kernel
def kind_of(world: World, key: int) -> int:
    """The kind of the vehicle that has this number."""
    pick, kind = uniform(world, key, Purpose.KIND, 0), 0
    for index in range(len(world.kinds)):
        if pick >= 0 and world.kinds[index].share > 0:
            kind = index
        pick -= world.kinds[index].share
    return kind


@kernel
def prepare_vehicle(world: World, kind: int, lane: int, along: float) -> int:
    """Fill a free slot with the next vehicle, at rest but not yet on the street."""
    run, slot = world.run[0], 0
    while world.vehicles[slot].id != NONE:
        slot += 1
    vehicle, build = world.vehicles[slot], world.kinds[kind]
    vehicle.key, vehicle.kind, vehicle.length = run.vehicles_made, kind, build.length
    vehicle.box.half_length, vehicle.box.half_width = build.length / 2, build.width / 2
    boldness = uniform(world, vehicle.key, Purpose.DRIVER, 0)
    vehicle.eagerness = 0.88 + 0.17 * uniform(world, vehicle.key, Purpose.DRIVER, 1)
    vehicle.headway = 1.35 - 0.4 * boldness
    vehicle.top_acceleration = build.acceleration * (0.85 + 0.3 * boldness)
    vehicle.braking = build.braking * (0.9 + 0.2 * boldness)
    vehicle.speed = vehicle.acceleration = vehicle.distance = 0.0
    vehicle.last_turn = vehicle.rival = vehicle.hazard = NONE
    vehicle.hazard_gap, vehicle.refusal, vehicle.choices = NOTHING_M, Cause.NONE.value, 0
    vehicle.granted = vehicle.clearing = vehicle.touching = False
    minds.start(world, vehicle.mind, run.first_vehicle_state)
    begin_lane(world, vehicle, lane, along)
    lay_body(world, vehicle, along, vehicle.box)
    return slot


@kernel
def admit_vehicle(world: World, slot: int, speed: float) -> bool:
    """Put a prepared vehicle on its lane, no faster than is comfortable there, if it fits."""
    run, vehicle = world.run[0], world.vehicles[slot]
    queue, ahead = world.lane_queues[vehicle.lane], NONE
    behind = queue.first
    while behind != NONE and world.vehicles[behind].along > vehicle.along:
        ahead, behind = behind, world.lane_links[behind].behind
    queues.insert_behind(queue, world.lane_links, slot, ahead)
    find_leaders(world, slot)
    tail = vehicle.along - vehicle.length
    sight = stopping_distance(world.lanes[vehicle.lane].speed_limit, ENTRY_BRAKING_MPS2)
    clear = cast_beam(world, vehicle, tail, vehicle.along + sight).distance - vehicle.length
    if min(vehicle.leader_gap, clear) < STORAGE_GAP_M - 0.5:
        queues.remove(queue, world.lane_links, slot)
        return False
    vehicle.speed = min(speed, _comfortable_speed(world, vehicle, clear))
    vehicle.id = run.next_id
    run.next_id += 1
    run.vehicles_made += 1
    run.vehicle_count += 1
    run.vehicle_slots = max(run.vehicle_slots, slot + 1)
    run.stored += vehicle.length + STORAGE_GAP_M
    return True


@kernel
def _comfortable_speed(world: World, vehicle: Record, clear: float) -> float:
    gap = max(vehicle.leader_gap - STORAGE_GAP_M, 0.0)
    room = min(
        clear - STORAGE_GAP_M, gap + stopping_distance(vehicle.leader_speed, vehicle.braking)
    )
    if vehicle.turn != NONE:
        room = min(room, 1.4 * (to_line(world, vehicle) - LINE_GAP_M))
    speed = min(math.sqrt(2 * ENTRY_BRAKING_MPS2 * max(room, 0.0)), gap / vehicle.headway)
    own_speed: float = world.lanes[vehicle.lane].speed_limit * vehicle.eagerness
    return min(min(speed, own_speed), bend_speed(world, vehicle))


@kernel
def exchange_at_gates(world: World) -> None:
    """Let out those who have reached a gate, and let in enough to hold the population."""
    run = world.run[0]
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id != NONE and vehicle.turn == NONE and to_line(world, vehicle) < 0:
            vehicle.id = NONE
            run.vehicle_count -= 1
            run.stored -= vehicle.length + STORAGE_GAP_M
    gates = len(world.entry_lanes)
    first = int(gates * uniform(world, run.vehicles_made, Purpose.GATE, 0))
    for step in range(gates):
        # Entries are metered, here and lane by lane, so that the streets never fill.
        if run.vehicle_count >= run.wanted_vehicles or run.stored > run.storage:
            break
        _try_gate(world, world.entry_lanes[(first + step) % gates])


@kernel
def _try_gate(world: World, lane: int) -> None:
    kind = kind_of(world, world.run[0].vehicles_made)
    length, last = world.kinds[kind].length, world.lane_queues[lane].last
    if last != NONE:
        other = world.vehicles[last]
        if other.along - other.length < length + ENTRY_GAP_M + other.speed:
            return
    room, taken = room_on(world, lane)
    if room >= length and taken < ENTRY_SHARE * world.lanes[lane].path.length:
        admit_vehicle(world, prepare_vehicle(world, kind, lane, length), math.inf)


@kernel
def prepare_person(world: World, sidewalk: int, along: float, direction: float) -> Record:
    """Fill the next slot with a person walking on their own line, not yet counted."""
    run = world.run[0]
    person = world.people[run.person_count]
    person.key = run.person_count
    pace = WALKING_MPS + WALKING_SD_MPS * normal(world, person.key, Purpose.PACE)
    person.pace = min(max(pace, SLOWEST_MPS), FASTEST_MPS)
    person.keeps_right = 1.1 * uniform(world, person.key, Purpose.LINE, 0) - 0.1
    person.sidewalk, person.along, person.direction = sidewalk, along, direction
    person.spot, person.choices = NONE, 0
    choose_kerb(world, person, NONE)
    minds.start(world, person.mind, run.first_person_state)
    place, box = sidewalk_place(world, world.sidewalks[sidewalk], along), person.box
    box.x, box.y = point_ahead(world, person, 0.0, own_line(world, person))
    box.dx, box.dy = place.dx * direction, place.dy * direction
    box.half_length, box.half_width = PERSON_LENGTH_M / 2, PERSON_WIDTH_M / 2
    return person
