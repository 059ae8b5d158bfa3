"""Finds the least time from every lane to a goal, backwards from it (Dijkstra's algorithm)."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.vehicles.drivers import PEDALLING_MPS
from sim3d.jit import NONE, Table, kernel
from sim3d.network.tables.rows import CHANGE_S
from sim3d.network.vehicle_kinds import BICYCLE

INTO_LOOP_S = 60.0  # a queue beside a loop would shut in those who must leave it
CROWDED_S = 3.0  # a change costs twice as much on a lane so delayed


@kernel
def time_on(world: World, way: int, kind: int) -> float:
    if kind == BICYCLE:
        return world.ways[way].length * world.ways[way].cycling_stress / PEDALLING_MPS
    return world.ways[way].free_time + world.way_delays[way]


@kernel
def cost_of_changes(world: World, lane: int, to_lane: int, minds_queues: bool) -> float:
    """Dearer on a short or crowded road, so that drivers get into lane where there is room.

    The costs along a fixed route know of no queues, so those weighed against them must not either.
    """
    changes, row = abs(to_lane - lane), world.search_lanes[lane]
    if changes > row.most_changes:
        return math.inf
    loop = world.search_lanes[to_lane].loop
    into_loop = INTO_LOOP_S * (loop != NONE and loop != row.loop)
    hardness = row.tightness + minds_queues * world.way_delays[row.way] / CROWDED_S
    return changes * CHANGE_S * (1 + hardness) + into_loop


@kernel
def spread_costs(world: World, costs: Table, kind: int) -> None:
    """From the lanes that have a cost, to all that lead there."""
    queued = 0
    for lane in range(len(world.lanes)):
        row = world.search_lanes[lane]
        row.onward, row.place, row.time = math.inf, NONE, time_on(world, row.way, kind)
        if costs[lane] < math.inf:
            queued = _queue(world, queued, lane, costs[lane])
    while queued > 0:
        lane, queued = _take_least(world, queued), queued - 1
        row = world.search_lanes[lane]
        for index in range(row.first_inlet, row.first_inlet + row.inlet_count):
            inlet = world.inlets[index]
            before = world.search_lanes[inlet.from_lane]
            onward = before.time + (inlet.free_time + costs[lane])
            if onward < before.onward and world.turn_access[inlet.turn] >> kind & 1:
                before.onward = onward
                queued = _offer_turn(world, costs, queued, inlet.from_lane, kind)


@kernel
def _offer_turn(world: World, costs: Table, queued: int, turning_from: int, kind: int) -> int:
    """To each lane from which a driver can change to the one that it leaves. Returns `queued`."""
    row = world.search_lanes[turning_from]
    first, last = turning_from - row.open_below[kind], turning_from + row.open_above[kind]
    for lane in range(first, last + 1):
        cost = row.onward + cost_of_changes(world, lane, turning_from, True)
        if cost < costs[lane]:
            costs[lane], queued = cost, _queue(world, queued, lane, cost)
    return queued


@kernel
def _queue(world: World, queued: int, lane: int, cost: float) -> int:
    """Put a lane into the heap, or move it up. Returns how many the heap then holds."""
    place = world.search_lanes[lane].place
    _rise(world, queued if place == NONE else place, lane, cost)
    return queued + (place == NONE)


@kernel
def _rise(world: World, place: int, lane: int, cost: float) -> None:
    while place > 0 and world.lane_heap[(place - 1) >> 1].cost > cost:
        above = world.lane_heap[(place - 1) >> 1]
        _put(world, place, above.lane, above.cost)
        place = (place - 1) >> 1
    _put(world, place, lane, cost)


@kernel
def _take_least(world: World, queued: int) -> int:
    """The gap sinks to the bottom, and the last fills it: a processor has little to guess."""
    heap, place = world.lane_heap, 0
    least, last = heap[0].lane, heap[queued - 1]
    while 2 * place + 2 < queued:
        below = 2 * place + 1 + (heap[2 * place + 2].cost < heap[2 * place + 1].cost)
        _put(world, place, heap[below].lane, heap[below].cost)
        place = below
    if place < queued - 1:
        _rise(world, place, last.lane, last.cost)
    world.search_lanes[least].place = NONE
    return least


@kernel
def _put(world: World, place: int, lane: int, cost: float) -> None:
    world.lane_heap[place].lane, world.lane_heap[place].cost = lane, cost
    world.search_lanes[lane].place = place
