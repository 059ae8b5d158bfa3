"""The time to each gate from every lane, kept up to date with the queues.

Routes go lane by lane, because a short street may leave no room to reach the lane for a turn.
"""

import math

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, Table, kernel
from sim3d.network.tables.rows import CHANGE_S, KINDS

REFRESH_S = 10.0
MOST_GATES_PER_S = 10.0  # or the work would grow faster than the map
INTO_LOOP_S = 60.0  # a queue beside a loop would shut in those who must leave it
TIGHT_M, CROWDED_S = 60.0, 3.0  # a change costs twice as much on a lane so long, or so delayed


@kernel
def first_destination(world: World) -> int:
    """Goals are gates, then bus stops, then the ends of lines, and then destinations."""
    return len(world.gates) + len(world.stops) + len(world.lines)


@kernel
def cost_from(world: World, goal: int, lane: int) -> float:
    if goal >= first_destination(world):
        return world.destination_costs[(goal - first_destination(world)) * len(world.lanes) + lane]
    if goal >= len(world.gates):
        return world.bus_costs[(goal - len(world.gates)) * len(world.lanes) + lane]
    return world.route_costs[goal * len(world.lanes) + lane]


@kernel
def cost_of_changes(world: World, lane: int, to_lane: int) -> float:
    """Dearer on a short or crowded road, so that drivers get into lane where there is room."""
    changes, row = abs(to_lane - lane), world.lanes[lane]
    if changes > row.most_changes:
        return math.inf
    loop = world.loop_links[to_lane].loop
    into_loop = INTO_LOOP_S * (loop != NONE and loop != world.loop_links[lane].loop)
    hardness = (TIGHT_M / row.path.length) ** 2 + world.way_delays[row.way] / CROWDED_S
    return changes * CHANGE_S * (1 + hardness) + into_loop


@kernel
def refresh_routes(world: World) -> None:
    """Work through the gates a few each tick."""
    run, gates = world.run[0], len(world.gates)
    if len(world.route_costs):
        per_tick = min(gates / REFRESH_S, MOST_GATES_PER_S) * run.dt
        for turn in range(int((run.tick - 1) * per_tick), int(run.tick * per_tick)):
            plan_routes_to(world, turn % gates)


@kernel
def plan_routes_to(world: World, goal: int) -> None:
    """Spread costs backwards from a goal until none improves (Bellman-Ford, with a queue)."""
    row, lanes, queue = goal - first_destination(world), len(world.lanes), world.route_queue
    last = world.gates[goal].exit_way if row < 0 else world.destinations[row].way
    costs = world.route_costs[goal * lanes :] if row < 0 else world.destination_costs[row * lanes :]
    for lane in range(lanes):
        costs[lane] = _time_on(world, last) if world.lanes[lane].way == last else math.inf
    queue[0], taken, added = last, 0, 0 if last == NONE else 1
    while taken < added:
        index = queue[taken % len(queue)]
        world.route_queued[index], taken = False, taken + 1
        way = world.ways[index]
        for feeder in range(way.first_feeder, way.first_feeder + way.feeder_count):
            before = world.movements[world.feeders[feeder]].from_way
            if _improve(world, costs, before) and not world.route_queued[before]:
                world.route_queued[before], queue[added % len(queue)] = True, before
                added += 1


@kernel
def _improve(world: World, costs: Table, index: int) -> bool:
    """Lower the costs of a way's lanes to what their turns now offer. Returns whether any fell."""
    way, improved = world.ways[index], False
    for turning_from in range(way.first_lane, way.first_lane + way.lane_count):
        onward = _time_on(world, index) + _best_turn(world, costs, world.lanes[turning_from])
        for lane in range(way.first_lane, way.first_lane + way.lane_count):
            cost = onward + cost_of_changes(world, lane, turning_from)
            if cost < costs[lane]:
                costs[lane], improved = cost, True
    return improved


@kernel
def _best_turn(world: World, costs: Table, lane: Record) -> float:
    least = math.inf
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        movement = world.movements[world.turns[turn].movement]
        if movement.kinds == KINDS:
            least = min(least, movement.free_time + costs[world.turns[turn].to_lane])
    return least


@kernel
def _time_on(world: World, way: int) -> float:
    return world.ways[way].free_time + world.way_delays[way]
