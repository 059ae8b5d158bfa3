"""Coming out of a driveway: into which lane, and being let in by its traffic.

The driver waits off the street, and appears abreast of the driveway with their turn made.
"""

import math

from sim3d.engine.core.world import World
from sim3d.engine.demand.spawn import admit_vehicle, give_route
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.junctions.loops import is_loop_crowded, would_fill_ring
from sim3d.engine.kerbside.driveway_gaps import has_gap, is_ground_clear, is_kept_for_another
from sim3d.engine.kerbside.keeping_clear import ask_to_keep_clear, is_backed_up, stands_across
from sim3d.engine.kerbside.sidewalk_crossing import person_in_the_way
from sim3d.engine.kerbside.turning_in import CROSSING_S, first_in_the_way
from sim3d.engine.lanes.lateral import neighbours
from sim3d.engine.routing.driveways import TURNING_MPS, mouth_on
from sim3d.engine.routing.lane_planning import best_lane
from sim3d.engine.vehicles.braking import LINE_GAP_M, QUEUE_GAP_M
from sim3d.engine.vehicles.conduct import admits
from sim3d.jit import NONE, Record, kernel
from sim3d.network.kerbside.driveways import HALF_WIDTH_M

AS_GOOD_S = 3.0  # a lane that costs no more than this above the best will do
ROAD_PER_CHANGE_M, HURRIED_CHANGE_S = 120.0, 30.0  # what a change costs with less road than that
OWN_LANE_S = 10.0  # what a cyclist or a bus would give for theirs
QUEUE_LETS_IN_S, ANYONE_LETS_IN_S = 2.0, 20.0  # of waiting
# Whoever holds back may be what the queue ahead waits for, so nobody is asked to for ever.
ASKING_S, ASKING_ROUND_S = 140.0, 150.0
DEFERRING_S = 40.0  # to those on the street who need a gap too
FEWEST_IN_A_ROW, MOST_IN_A_ROW, ONE_MORE_S = 2, 5, 20.0


@kernel
def come_out(world: World, slot: int, stream: int) -> bool:
    """Put a prepared vehicle on the road of its stream's driveway, if there is a gap."""
    vehicle, gate = world.vehicles[slot], world.gates[world.streams[stream].gate]
    if person_in_the_way(world, gate, 0.0, 0.0) != NONE:
        return False
    waited = world.run[0].tick * world.run[0].dt - world.stream_states[stream].oldest_arrival
    way, wanted = world.ways[gate.entry_way], NONE
    lanes = _lanes_that_serve(world, vehicle, gate)
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        if lanes >> lane - way.first_lane & 1:
            _stand_on(world, vehicle, gate, lane)
            _note_who_went_by(world, vehicle)
            if _must_hold_back(world, vehicle, waited) or not is_ground_clear(world, vehicle):
                continue
            if _is_way_free(world, vehicle, gate) and admit_vehicle(world, slot, TURNING_MPS):
                if waited > QUEUE_LETS_IN_S:
                    _hold_for_next(world, vehicle, gate, waited)
                return True
            if wanted == NONE and world.lane_requests[lane].let_in < _most_in_a_row(waited):
                wanted = lane
    if wanted != NONE and QUEUE_LETS_IN_S < waited % ASKING_ROUND_S < ASKING_S:
        _ask_for_room(world, vehicle, gate, wanted, waited > ANYONE_LETS_IN_S)
    return False


@kernel
def _hold_for_next(world: World, vehicle: Record, gate: Record, waited: float) -> None:
    """Keep the traffic waiting for the next in the driveway, who can ask only a tick later."""
    world.lane_requests[vehicle.lane].let_in += 1
    if world.lane_requests[vehicle.lane].let_in < _most_in_a_row(waited):
        _ask_for_room(world, vehicle, gate, vehicle.lane, False)


@kernel
def _most_in_a_row(waited: float) -> int:
    """How many may be let in before the traffic goes on: more, the longer they have waited."""
    return min(FEWEST_IN_A_ROW + int(waited / ONE_MORE_S), MOST_IN_A_ROW)


@kernel
def _nose_on(world: World, vehicle: Record, gate: Record, lane: int) -> float:
    row, nose = world.lanes[lane], mouth_on(world, gate, lane) + vehicle.length / 2
    return max(min(nose, row.path.length - row.box - LINE_GAP_M), vehicle.length)


@kernel
def _stand_on(world: World, vehicle: Record, gate: Record, lane: int) -> None:
    vehicle.draws = 0  # so that it wants the same turn from every lane
    give_route(world, vehicle, lane, _nose_on(world, vehicle, gate, lane))


@kernel
def _lanes_that_serve(world: World, vehicle: Record, gate: Record) -> int:
    """A bit for each lane of the road from which the driver is well placed to go on."""
    way, lanes, least = world.ways[gate.entry_way], 0, math.inf
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        row = world.lanes[lane]
        is_open = row.opens_at < _nose_on(world, vehicle, gate, lane)
        if is_open and admits(world.lane_access[lane], vehicle):
            _stand_on(world, vehicle, gate, lane)
            cost = _cost_of_start(world, vehicle) - OWN_LANE_S * row.is_reserved
            lanes *= cost > least - AS_GOOD_S
            lanes |= (cost <= least + AS_GOOD_S) << lane - way.first_lane
            least = min(least, cost)
    return lanes


@kernel
def _cost_of_start(world: World, vehicle: Record) -> float:
    cost, end = 0.0, world.lanes[vehicle.lane].changes_until
    if vehicle.halt_lane != NONE:
        end = vehicle.halt_at
    elif vehicle.movement != NONE:
        cost = min(best_lane(world, vehicle, vehicle.movement)[1], 1e15)
    changes = abs(vehicle.lanes_to_change)
    return cost + changes * HURRIED_CHANGE_S * (end - vehicle.along < changes * ROAD_PER_CHANGE_M)


@kernel
def _must_hold_back(world: World, vehicle: Record, waited: float) -> bool:
    """Whether it would take another's gap, or the room that a ring of queues needs to turn."""
    is_its_turn = waited > DEFERRING_S and world.lane_requests[vehicle.lane].let_in == 0
    if not is_its_turn and is_kept_for_another(world, vehicle):
        return True
    room = room_on(world, vehicle.lane, NONE)[0]
    is_crowded = is_loop_crowded(world, vehicle.lane, waited)
    return is_crowded or would_fill_ring(world, vehicle, vehicle.lane, room)


@kernel
def _note_who_went_by(world: World, vehicle: Record) -> None:
    ahead = neighbours(world, vehicle.lane, vehicle.along - vehicle.length)[0]
    if ahead != NONE:
        stream = world.vehicles[ahead].stream
        if stream == NONE or world.streams[stream].gate != world.streams[vehicle.stream].gate:
            world.lane_requests[vehicle.lane].let_in = 0


@kernel
def _is_way_free(world: World, vehicle: Record, gate: Record) -> bool:
    for lane in range(world.ways[gate.entry_way].first_lane, vehicle.lane):
        if first_in_the_way(world, lane, mouth_on(world, gate, lane), CROSSING_S, NONE) != NONE:
            return False
    return has_gap(world, vehicle)


@kernel
def _ask_for_room(world: World, vehicle: Record, gate: Record, wanted: int, is_due: bool) -> None:
    """In the wanted lane, and in those to be crossed.

    A lane that could move on is not held for as long as a queue in another bars the way.
    """
    first, is_barred = world.ways[gate.entry_way].first_lane, False
    for lane in range(first, wanted + 1):
        tail, nose = _stretch_on(world, vehicle, gate, lane, lane == wanted)
        is_barred |= stands_across(world, lane, tail, nose)
    for lane in range(first, wanted + 1):
        tail, nose = _stretch_on(world, vehicle, gate, lane, lane == wanted)
        is_queuing = is_backed_up(world, lane, tail, nose)
        if is_queuing or not is_barred:
            ask_to_keep_clear(world, lane, tail, is_queuing or is_due, not is_barred)


@kernel
def _stretch_on(
    world: World, vehicle: Record, gate: Record, lane: int, is_joined: bool
) -> tuple[float, float]:
    """The part of a lane that must be free, for the vehicle to join it or to cross it."""
    if is_joined:
        nose = _nose_on(world, vehicle, gate, lane)
        return nose - vehicle.length, nose + QUEUE_GAP_M
    mouth = mouth_on(world, gate, lane)
    return mouth - HALF_WIDTH_M, mouth + HALF_WIDTH_M
