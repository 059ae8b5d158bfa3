"""The time to each gate from every lane, kept up to date with the queues.

Routes go lane by lane, because a short street may leave no room to reach the lane for a turn.
"""

import math

from sim3d.engine.core.world import World
from sim3d.engine.vehicles.drivers import PEDALLING_MPS
from sim3d.jit import NONE, Record, Table, kernel
from sim3d.network.tables.rows import ACROSS_LANE_S, CHANGE_S, TIGHT_M
from sim3d.network.vehicle_kinds import BICYCLE

REFRESH_S = 10.0
MOST_GATES_PER_S = 10.0  # or the work would grow faster than the map
INTO_LOOP_S = 60.0  # a queue beside a loop would shut in those who must leave it
CROWDED_S = 3.0  # a change costs twice as much on a lane so delayed
TO_STOP_S = 30.0  # for each lane that a bus on a fixed route is away from its stop
REPLAN_S = 60.0  # of a destination's row


@kernel
def first_destination(world: World) -> int:
    """Goals are gates, then bus stops, then the ends of lines, and then destinations."""
    return len(world.gates) + len(world.stops) + len(world.lines)


@kernel
def cost_from(world: World, vehicle: Record, lane: int) -> float:
    """The time to a driver's goal from the start of a lane; on a fixed route, that of changes."""
    goal = vehicle.goal
    if goal >= first_destination(world):
        return world.destination_costs[(goal - first_destination(world)) * len(world.lanes) + lane]
    if vehicle.is_on_route:
        return _cost_on_route(world, vehicle, lane) + _cost_to_stop(world, goal, lane)
    if goal >= len(world.gates):
        return world.bus_costs[(goal - len(world.gates)) * len(world.lanes) + lane]
    if len(world.route_costs):
        return world.route_costs[_first_cost(world, goal, vehicle.kind) + lane]
    if has_detour(world, vehicle):
        return world.destination_costs[vehicle.detour * len(world.lanes) + lane]
    return math.inf


@kernel
def _cost_on_route(world: World, vehicle: Record, lane: int) -> float:
    """For a lane of the driver's own way, or of either of the next two."""
    way = world.lanes[lane].way
    for index in range(vehicle.route_step, vehicle.route_step + 3):
        step = world.route_steps[index]
        if step.way == way:
            row = step.first_lane + lane - world.ways[way].first_lane
            return float(world.step_lanes[row].costs[vehicle.kind])
        if step.movement == NONE:
            break
    return math.inf


@kernel
def _cost_to_stop(world: World, goal: int, lane: int) -> float:
    """The changes that a bus must make at once, if its next stop is on a lane's way."""
    if not 0 <= goal - len(world.gates) < len(world.stops):
        return 0.0
    own = world.stops[goal - len(world.gates)].lane
    return TO_STOP_S * abs(own - lane) * (world.lanes[own].way == world.lanes[lane].way)


@kernel
def has_detour(world: World, vehicle: Record) -> bool:
    """Its row may have gone to another since. It then gets a new one on its next road."""
    if vehicle.detour == NONE:
        return False
    row, classes = world.destinations[vehicle.detour], world.run[0].route_class
    is_same_class = classes[row.kind] == classes[vehicle.kind]
    return is_same_class and row.way == world.gates[vehicle.goal].exit_way


@kernel
def _first_cost(world: World, gate: int, kind: int) -> int:
    return (world.run[0].route_class[kind] * len(world.gates) + gate) * len(world.lanes)


@kernel
def cost_of_changes(world: World, lane: int, to_lane: int, minds_queues: bool) -> float:
    """Dearer on a short or crowded road, so that drivers get into lane where there is room.

    The costs along a fixed route know of no queues, so those weighed against them must not either.
    """
    changes, row = abs(to_lane - lane), world.lanes[lane]
    if changes > row.most_changes:
        return math.inf
    loop = world.loop_links[to_lane].loop
    into_loop = INTO_LOOP_S * (loop != NONE and loop != world.loop_links[lane].loop)
    hardness = (TIGHT_M / row.path.length) ** 2 + minds_queues * world.way_delays[
        row.way
    ] / CROWDED_S
    return changes * CHANGE_S * (1 + hardness) + into_loop


@kernel
def refresh_routes(world: World) -> None:
    """Work through the gates a few each tick."""
    run, gates = world.run[0], len(world.gates)
    if len(world.route_costs):
        per_tick = min(gates / REFRESH_S, MOST_GATES_PER_S) * run.dt
        for turn in range(int((run.tick - 1) * per_tick), int(run.tick * per_tick)):
            for index in range(len(world.route_classes)):
                row = world.route_classes[index]
                if row.is_used and row.kind != BICYCLE:  # no queue changes a cyclist's
                    plan_routes_to(world, turn % gates, row.kind)
    for index in range(len(world.route_classes)):
        if world.route_classes[index].is_stale:
            use_routes(world, world.route_classes[index].kind)


@kernel
def use_routes(world: World, kind: int) -> None:
    """A kind's routes are first planned when one of it comes, and again when a road is closed."""
    row = world.route_classes[world.run[0].route_class[kind]]
    if row.is_stale or not row.is_used:
        row.is_used, row.is_stale = True, False
        for gate in range(len(world.gates) if len(world.route_costs) else 0):
            plan_routes_to(world, gate, row.kind)


@kernel
def destination_row(world: World, way: int, own_kind: int) -> int:
    """The row that leads to a way, planned afresh if need be; NONE if all are in use."""
    run, chosen = world.run[0], NONE
    kind = world.route_classes[run.route_class[own_kind]].kind
    for index in range(len(world.destinations)):
        row = world.destinations[index]
        if row.way == way and row.kind == kind:
            chosen = index
            break
        is_free = row.way == NONE or row.used_at < run.tick - 1
        if is_free and (chosen == NONE or row.used_at < world.destinations[chosen].used_at):
            chosen = index
    if chosen != NONE:
        row = world.destinations[chosen]
        row.used_at = run.tick
        if row.way != way or row.kind != kind or (run.tick - row.planned_at) * run.dt > REPLAN_S:
            row.way, row.kind, row.planned_at = way, kind, run.tick
            plan_routes_to(world, first_destination(world) + chosen, kind)
    return chosen


@kernel
def plan_routes_to(world: World, goal: int, kind: int) -> None:
    """Spread costs backwards from a goal until none improves (Bellman-Ford, with a queue)."""
    row, lanes, queue = goal - first_destination(world), len(world.lanes), world.route_queue
    last = world.gates[goal].exit_way if row < 0 else world.destinations[row].way
    costs = world.destination_costs[max(row, 0) * lanes :]
    if row < 0:
        costs = world.route_costs[_first_cost(world, goal, kind) :]
    for lane in range(lanes):
        costs[lane] = _time_on(world, last, kind) if world.lanes[lane].way == last else math.inf
    if row < 0 and world.gates[goal].is_driveway:
        way = world.ways[last]
        for lane in range(way.first_lane, way.first_lane + way.lane_count):
            costs[lane] += ACROSS_LANE_S * (lane - world.lanes[lane].open_from[kind])
    queue[0], taken, added = last, 0, 0 if last == NONE else 1
    while taken < added:
        index = queue[taken % len(queue)]
        world.route_queued[index], taken = False, taken + 1
        way = world.ways[index]
        for feeder in range(way.first_feeder, way.first_feeder + way.feeder_count):
            before = world.movements[world.feeders[feeder]].from_way
            if _improve(world, costs, before, kind) and not world.route_queued[before]:
                world.route_queued[before], queue[added % len(queue)] = True, before
                added += 1


@kernel
def _improve(world: World, costs: Table, index: int, kind: int) -> bool:
    """Lower the costs of a way's lanes to what their turns now offer. Returns whether any fell."""
    way, improved = world.ways[index], False
    for turning_from in range(way.first_lane, way.first_lane + way.lane_count):
        row = world.lanes[turning_from]
        onward = _time_on(world, index, kind) + _best_turn(world, costs, row, kind)
        for lane in range(row.open_from[kind], row.open_to[kind] + 1):
            cost = onward + cost_of_changes(world, lane, turning_from, True)
            if cost < costs[lane]:
                costs[lane], improved = cost, True
    return improved


@kernel
def _best_turn(world: World, costs: Table, lane: Record, kind: int) -> float:
    least = math.inf
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        movement = world.movements[world.turns[turn].movement]
        if world.turn_access[turn] >> kind & 1 and not movement.is_for_cars:
            least = min(least, movement.free_time + costs[world.turns[turn].to_lane])
    return least


@kernel
def _time_on(world: World, way: int, kind: int) -> float:
    if kind == BICYCLE:
        return world.ways[way].length * world.ways[way].cycling_stress / PEDALLING_MPS
    return world.ways[way].free_time + world.way_delays[way]
