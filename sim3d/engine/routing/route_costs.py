"""The time to each gate from every lane, kept up to date with the queues.

Routes go lane by lane, because a short street may leave no room to reach the lane for a turn.
"""

import math

from sim3d.engine.core.world import World
from sim3d.engine.routing.lane_search import spread_costs, time_on
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import ACROSS_LANE_S
from sim3d.network.vehicle_kinds import BICYCLE

REFRESH_S, REFRESH_TICKS = 10.0, 8  # for all the gates, and from one batch of them to the next
MOST_GATES_PER_S = 10.0  # or the work would grow faster than the map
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
    if _has_detour(world, vehicle):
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
def _has_detour(world: World, vehicle: Record) -> bool:
    """Whether its row of costs is still its own. If not, it gets a new one on its next road."""
    if vehicle.detour == NONE:
        return False
    row, classes = world.destinations[vehicle.detour], world.run[0].route_class
    is_same_class = classes[row.kind] == classes[vehicle.kind]
    return is_same_class and row.way == world.gates[vehicle.goal].exit_way


@kernel
def _first_cost(world: World, gate: int, kind: int) -> int:
    return (world.run[0].route_class[kind] * len(world.gates) + gate) * len(world.lanes)


@kernel
def refresh_routes(world: World, part: int, parts: int) -> None:
    """Work through the gates a few at a time, which threads share."""
    run, gates = world.run[0], len(world.gates)
    if len(world.route_costs) == 0 or run.tick % REFRESH_TICKS != 0:
        return
    per_tick = min(gates / REFRESH_S, MOST_GATES_PER_S) * run.dt
    first, end = int((run.tick - REFRESH_TICKS) * per_tick), int(run.tick * per_tick)
    for turn in range(first + part, min(end, first + gates), parts):
        for index in range(len(world.route_classes)):
            row = world.route_classes[index]
            if row.is_used and row.kind != BICYCLE:  # no queue changes a cyclist's
                plan_routes_to(world, turn % gates, row.kind)


@kernel
def replan_stale_routes(world: World) -> None:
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
    row, lanes = goal - first_destination(world), len(world.lanes)
    last = world.gates[goal].exit_way if row < 0 else world.destinations[row].way
    costs = world.destination_costs[max(row, 0) * lanes :]
    if row < 0:
        costs = world.route_costs[_first_cost(world, goal, kind) :]
    for lane in range(lanes):
        costs[lane] = time_on(world, last, kind) if world.lanes[lane].way == last else math.inf
    if row < 0 and world.gates[goal].is_driveway:
        way = world.ways[last]
        for lane in range(way.first_lane, way.first_lane + way.lane_count):
            costs[lane] += ACROSS_LANE_S * (lane - world.lanes[lane].open_from[kind])
    spread_costs(world, costs, kind)
