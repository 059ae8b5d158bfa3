"""The time to each gate from every way, kept up to date with the queues."""

import math

from sim3d.compiling import NONE, kernel
from sim3d.engine.state import World
from sim3d.network.tables import KINDS

REFRESH_S = 10.0


@kernel
def cost_from(world: World, goal: int, way: int) -> float:
    return world.route_costs[goal * len(world.ways) + way]


@kernel
def refresh_routes(world: World) -> None:
    """Work through the gates a few each tick."""
    run, gates = world.run[0], len(world.gates)
    if len(world.route_costs):
        per_tick = gates * run.dt / REFRESH_S
        for turn in range(int((run.tick - 1) * per_tick), int(run.tick * per_tick)):
            plan_routes_to(world, turn % gates)


@kernel
def plan_routes_to(world: World, goal: int) -> None:
    """Spread costs backwards from a gate until none improves (Bellman-Ford with a queue)."""
    count, costs, queue = len(world.ways), world.route_costs, world.route_queue
    base, last = goal * count, world.gates[goal].exit_way
    for index in range(count):
        costs[base + index] = math.inf
    if last == NONE:
        return
    costs[base + last], queue[0] = _time_on(world, last), last
    taken, added = 0, 1
    while taken < added:
        index = queue[taken % count]
        world.route_queued[index], taken = False, taken + 1
        way = world.ways[index]
        for feeder in range(way.first_feeder, way.first_feeder + way.feeder_count):
            movement = world.movements[world.feeders[feeder]]
            before = movement.from_way
            cost = _time_on(world, before) + movement.free_time + costs[base + index]
            if movement.kinds == KINDS and cost < costs[base + before]:
                costs[base + before] = cost
                if not world.route_queued[before]:
                    world.route_queued[before], queue[added % count] = True, before
                    added += 1


@kernel
def _time_on(world: World, way: int) -> float:
    return world.ways[way].free_time + world.way_delays[way]
