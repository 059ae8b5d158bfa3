"""The map's edge: the population is topped up, and streams of arrivals come in."""

import math

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.state_rows import GATE_QUEUES
from sim3d.engine.core.world import World
from sim3d.engine.demand.doors import let_out_for_walk
from sim3d.engine.demand.spawn import (
    admit_person,
    admit_vehicle,
    cast_vehicle,
    give_route,
    prepare_person,
    prepare_vehicle,
    stand,
)
from sim3d.engine.demand.streams import arrival_time, next_key, take_in_arrivals
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.kerbside.coming_out import come_out
from sim3d.engine.lanes.lateral import open_lanes
from sim3d.engine.lanes.letting_in import is_asked_to_stay_out
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.routing.route_costs import cost_from
from sim3d.engine.routing.turn_costs import UNREACHABLE_S
from sim3d.engine.routing.wayfinding import head_for_goal
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.conduct import admits
from sim3d.engine.vehicles.drivers import suit_driver_to_lane
from sim3d.geometry.index import ANY_TYPE, gather
from sim3d.jit import NONE, Record, kernel
from sim3d.network.vehicle_kinds import BICYCLE

ENTRY_SHARE = 0.6  # of an entry lane that the population may fill
BUS_ALLOWANCE = 1.1  # or in a full city, cars would take every place first
PERSON_ENTRY_M = 0.5
PERSON_ROOM_M = 0.6


@kernel
def admit_at_gates(world: World) -> None:
    take_in_arrivals(world)
    for place in range(world.stream_lists[0].waiting):
        _wait(world, world.waiting_streams[place])
    _top_up(world)
    for place in range(world.stream_lists[0].waiting):
        stream = world.waiting_streams[place]
        queue = _queue_of(world, world.streams[stream])
        if world.gate_queues[queue] == stream:
            _serve(world, stream)
            world.gate_queues[queue] = NONE


@kernel
def _top_up(world: World) -> None:
    run, gates = world.run[0], len(world.gates)
    first = _drawn_gate(world) if run.resident_count < run.wanted_vehicles else 0
    for step in range(gates):
        if run.resident_count >= run.wanted_vehicles:
            return
        gate = (first + step) % gates
        way, waiting = world.gates[gate].entry_way, world.gate_queues[GATE_QUEUES * gate]
        if way != NONE and not (world.gates[gate].is_driveway or _is_of_buses(world, waiting)):
            _let_in_vehicle(world, way, run.vehicles_made, NONE)
    run.held_back_time += (run.wanted_vehicles - run.resident_count) * run.dt


@kernel
def _drawn_gate(world: World) -> int:
    """A gate at random, weighted by the popularity of its road."""
    left = 0.0
    for gate in range(len(world.gates)):
        left += world.gates[gate].popularity
    left *= uniform(world, world.run[0].vehicles_made, Purpose.GATE, 0)
    for gate in range(len(world.gates)):
        left -= world.gates[gate].popularity
        if left < 0:
            return gate
    return 0


@kernel
def _is_of_buses(world: World, stream: int) -> bool:
    return stream != NONE and world.streams[stream].line != NONE


@kernel
def _queue_of(world: World, stream: Record) -> int:
    if stream.door != NONE:
        return GATE_QUEUES * len(world.gates) + stream.door
    return GATE_QUEUES * stream.gate + stream.is_people + 2 * (stream.mix[BICYCLE] == 1)


@kernel
def _wait(world: World, stream: int) -> None:
    """Count a stream's wait, and put it first in its queue if it has waited longest."""
    state, queue = world.stream_states[stream], _queue_of(world, world.streams[stream])
    state.waiting_time += (state.arrived - state.entered) * world.run[0].dt
    state.most_waiting = max(state.most_waiting, state.arrived - state.entered - 1)
    first = world.gate_queues[queue]
    if first == NONE or state.oldest_arrival < world.stream_states[first].oldest_arrival:
        world.gate_queues[queue] = stream


@kernel
def _serve(world: World, index: int) -> None:
    """Let in the one who has waited longest in a stream, if there is room."""
    run, stream, state = world.run[0], world.streams[index], world.stream_states[index]
    key = next_key(world, index)
    waited = (math.floor((run.tick * run.dt - state.oldest_arrival) / run.dt) + 1) * run.dt
    if stream.is_people:
        if stream.door == NONE:
            slot = _let_in_person(world, world.gates[stream.gate], key, index)
        else:
            slot = let_out_for_walk(world, key, index)
        if slot == NONE:
            return
        world.people[slot].walk.lost_in_crowds = waited - run.dt
        world.people[slot].walk.is_whole = True
    else:
        slot = _let_in_vehicle(world, world.gates[stream.gate].entry_way, key, index)
        if slot == NONE:
            return
        world.vehicles[slot].delay = world.vehicles[slot].trip.delay = waited - run.dt
        world.vehicles[slot].service.due_at = state.oldest_arrival
    state.entered += 1
    state.waiting_time -= waited
    state.gate_time += waited - run.dt
    state.oldest_arrival = arrival_time(world, index, state.entered, state.oldest_arrival)


@kernel
def _let_in_vehicle(world: World, way: int, key: int, stream: int) -> int:
    """Returns the slot, or NONE. Entries are metered, so that the streets never fill."""
    run = world.run[0]
    storage = run.storage * (BUS_ALLOWANCE if _is_of_buses(world, stream) else 1.0)
    role, kind = cast_vehicle(world, key, stream, _kinds_let_in(world, world.ways[way]))
    is_full = run.cycles_stored > run.cycle_storage if kind == BICYCLE else run.stored > storage
    lane = _home_lane(world, world.ways[way], kind)
    if is_full or lane == NONE or run.vehicle_count == run.capacity:
        return NONE
    slot = prepare_vehicle(world, key, kind, stream, role)
    vehicle = world.vehicles[slot]
    if stream != NONE and world.gates[world.streams[stream].gate].is_driveway:
        return slot if come_out(world, slot, stream) else NONE
    give_route(world, vehicle, lane, vehicle.length)
    if kind != BICYCLE and not world.lanes[lane].is_reserved:
        vehicle.lane = _entry_lane(world, vehicle)
    elif vehicle.goal != NONE and cost_from(world, vehicle, lane) >= UNREACHABLE_S:
        give_route(world, vehicle, _lane_to_goal(world, vehicle), vehicle.length)
    suit_driver_to_lane(world, vehicle)
    choose_turn(world, vehicle)
    if is_asked_to_stay_out(world, vehicle.lane):
        return NONE
    last = world.lane_queues[vehicle.lane].last
    if last != NONE:
        other = world.vehicles[last]
        gap = other.along - other.length - vehicle.length
        if gap < STORAGE_GAP_M - vehicle.closer_by + vehicle.headway * other.speed:
            return NONE
    room, taken = room_on(world, vehicle.lane, NONE)
    is_metered = stream == NONE and taken > ENTRY_SHARE * world.lanes[vehicle.lane].path.length
    if is_metered or room < vehicle.length or not admit_vehicle(world, slot, math.inf):
        return NONE
    return slot


@kernel
def _kinds_let_in(world: World, way: Record) -> int:
    kinds = 0
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        kinds |= world.lane_access[lane] * (world.lanes[lane].opens_at == 0)
    return kinds


@kernel
def _home_lane(world: World, way: Record, kind: int) -> int:
    """A kind's own lane, or else the one nearest the kerb that it can use; or NONE."""
    chosen = NONE
    for index in range(way.first_lane, way.first_lane + way.lane_count):
        lane = world.lanes[index]
        is_better = chosen == NONE or (lane.is_reserved and not world.lanes[chosen].is_reserved)
        if is_better and lane.opens_at == 0 and world.lane_access[index] >> kind & 1:
            chosen = index
    return chosen


@kernel
def _lane_to_goal(world: World, vehicle: Record) -> int:
    """The open lane that is quickest to the goal, for a kind whose own does not lead there."""
    chosen, way = vehicle.lane, world.ways[world.lanes[vehicle.lane].way]
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        is_open = world.lanes[lane].opens_at == 0 and admits(world.lane_access[lane], vehicle)
        if is_open and cost_from(world, vehicle, lane) < cost_from(world, vehicle, chosen):
            chosen = lane
    return chosen


@kernel
def _entry_lane(world: World, vehicle: Record) -> int:
    """The emptiest of the open lanes that are best placed for the driver's first movement."""
    chosen, best = NONE, -math.inf
    for lane in open_lanes(world, vehicle.lane, vehicle):
        last = world.lane_queues[lane].last
        free = 1000.0 if last == NONE else min(world.vehicles[last].along, 1000.0)
        vehicle.lane = lane
        choose_turn(world, vehicle)
        appeal = free - 1e4 * abs(vehicle.lanes_to_change)
        is_open = world.lanes[lane].opens_at == 0 and admits(world.lane_access[lane], vehicle)
        if is_open and appeal > best:
            chosen, best = lane, appeal
    return chosen


@kernel
def _let_in_person(world: World, gate: Record, key: int, stream: int) -> int:
    """On either side of the road, if both lead to the goal. Returns the slot, or NONE."""
    if world.run[0].person_count + world.run[0].rider_count == len(world.people):
        return NONE
    slot = prepare_person(world, key, stream, NONE)
    person, first = world.people[slot], int(2 * uniform(world, key, Purpose.GATE, 0))
    for end in (first, 1 - first):
        person.sidewalk = gate.sidewalks[end]
        if person.sidewalk == NONE or world.streams[stream].shuns[end]:
            continue
        length = world.sidewalks[person.sidewalk].path.length
        person.along = length - PERSON_ENTRY_M if end else PERSON_ENTRY_M
        person.direction = -1.0 if end else 1.0
        if head_for_goal(world, person) < math.inf:
            stand(world, person, math.nan)
            centre = person.box.x, person.box.y, person.box.z
            if gather(world, ANY_TYPE, centre, PERSON_ROOM_M, PERSON_ROOM_M):
                return NONE
            admit_person(world, slot, False)
            return slot
    return NONE
