"""Finds the least time from every lane to a goal, backwards from it (Dijkstra's algorithm)."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.routing.heap import pop, push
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
            queued = push(world.lane_heap, world.search_lanes, queued, lane, costs[lane])
    while queued > 0:
        lane, queued = pop(world.lane_heap, world.search_lanes, queued), queued - 1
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
            costs[lane] = cost
            queued = push(world.lane_heap, world.search_lanes, queued, lane, cost)
    return queued
