"""A driver's choices: the movement at the next junction, and the lane and turn that make it."""

import math

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.junctions.loops import would_be_trapped
from sim3d.engine.routing.route_costs import cost_from, cost_of_changes
from sim3d.engine.vehicles.drivers import suit_driver_to_lane
from sim3d.engine.vehicles.lane_blockage import END_GAP_M, SLACK_M, shortest_change
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import CHANGE_S
from sim3d.network.tables.transit import BUS_CHANGE_M
from sim3d.network.vehicle_kinds import BUS

TYPICAL_TRIP_M = 1000.0  # the farther a driver has come, the likelier to leave at a gate
UNREACHABLE_S = 1e6  # a driver with no way to the goal turns at random, and leaves by any gate
TRAPPED_S = 1e13  # worse than any other way, even one that a driver would never choose
MISSED_TURN_S = 60.0  # for a lane from which a counted turn is out of reach
TIGHT_CHANGE_S = 12.0  # for one that this vehicle has room for, and a truck has not
LEAST_LANE_PATIENCE_S, MOST_LANE_PATIENCE_S = 10.0, 45.0
SPARE_TURN_S = 3.0  # drivers turn into the nearest lane unless they have a reason
QUEUE_S_PER_M, STICKING_S = 0.07, 0.2
ROUTE_NOISE_S = 4.0  # so that drivers spread over routes that are about as good


@kernel
def begin_lane(world: World, vehicle: Record, lane: int, along: float) -> None:
    """Forget the last junction, and choose the way through the next."""
    vehicle.lane, vehicle.along = lane, along
    forget_junction(world, vehicle)
    choose_way(world, vehicle)


@kernel
def forget_junction(world: World, vehicle: Record) -> None:
    vehicle.sees_line, vehicle.stood_at_line = False, -world.run[0].dt
    vehicle.requested_at, vehicle.waited = NONE, 0.0
    vehicle.exit_full_for = vehicle.exit_wait = vehicle.lane_wait = 0.0
    vehicle.other_turn = NONE
    vehicle.has_planned_turn = (
        vehicle.goal != NONE or vehicle.line != NONE or _has_shares(world, vehicle)
    )


@kernel
def choose_way(world: World, vehicle: Record) -> None:
    suit_driver_to_lane(world, vehicle)
    if vehicle.line != NONE:
        _aim_bus(world, vehicle)
    vehicle.movement = _choose_movement(world, vehicle, world.ways[world.lanes[vehicle.lane].way])
    choose_turn(world, vehicle)


@kernel
def _aim_bus(world: World, bus: Record) -> None:
    """Note the next stop if it is on this road, and make for the first that is not."""
    line, way, reached = world.lines[bus.line], world.lanes[bus.lane].way, bus.along
    bus.stop, bus.goal = NONE, len(world.gates) + len(world.stops) + bus.line
    end = line.first_call + line.call_count
    if bus.service.call > end:  # the way to its own gate is closed, so any will do
        bus.goal = NONE
    for call in range(bus.service.call, end):
        index = world.stop_calls[call].stop
        stop = world.stops[index]
        if world.lanes[stop.lane].way != way or stop.along <= reached:
            bus.goal = len(world.gates) + index
            return
        bus.stop, reached = index if bus.stop == NONE else bus.stop, stop.along


@kernel
def to_stop(world: World, bus: Record) -> float:
    return world.stops[bus.stop].along - bus.along


@kernel
def move_on_from_stop(world: World, bus: Record) -> None:
    bus.service.call += 1
    bus.service.left_at, bus.lane_wait = world.run[0].tick, 0.0
    choose_way(world, bus)


@kernel
def turn_for(world: World, lane_index: int, movement: int) -> int:
    """A lane's turn that makes a movement, or NONE."""
    lane = world.lanes[lane_index]
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if world.turns[turn].movement == movement:
            return turn
    return NONE


@kernel
def cost_beyond(world: World, vehicle: Record, turn: int) -> float:
    """The time to the driver's goal, if any, from the end of a turn."""
    lane = world.turns[turn].to_lane
    if vehicle.kind == BUS and world.turns[turn].is_spare:
        return math.inf
    if vehicle.goal != NONE and cost_from(world, vehicle.goal, lane) < math.inf:
        return cost_from(world, vehicle.goal, lane)
    if would_be_trapped(world, vehicle, lane):
        return TRAPPED_S
    if vehicle.goal != NONE:
        return UNREACHABLE_S
    changes = _changes_beyond(world, vehicle, lane) if _has_shares(world, vehicle) else 0
    return min(cost_of_changes(world, lane, lane + changes), MISSED_TURN_S)


@kernel
def cost_by(world: World, vehicle: Record, lane_index: int, movement: int) -> float:
    """The same, by the best turn that makes a movement from a lane."""
    lane, least = world.lanes[lane_index], math.inf
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if world.turns[turn].movement == movement:
            least = min(least, cost_beyond(world, vehicle, turn))
    return least


@kernel
def _changes_beyond(world: World, vehicle: Record, lane: int) -> int:
    """How many changes it must make on a lane ahead, to keep to its goal or its turn shares."""
    way = world.ways[world.lanes[lane].way]
    if way.lane_count == 1 or way.movement_count == 0:
        return 0
    wanted = _drawn_movement(world, vehicle, way) if vehicle.goal == NONE else NONE
    fewest: int = way.lane_count
    for beside in range(way.first_lane, way.first_lane + way.lane_count):
        row = world.lanes[beside]
        for index in range(row.first_turn, row.first_turn + row.turn_count):
            turn = world.turns[index]
            will_do = turn.movement == wanted
            if vehicle.goal != NONE and vehicle.kind < world.movements[turn.movement].kinds:
                will_do = cost_from(world, vehicle.goal, turn.to_lane) < math.inf
            fewest = min(fewest, abs(beside - lane)) if will_do else fewest
    return fewest % way.lane_count


@kernel
def _drawn_movement(world: World, vehicle: Record, way: Record) -> int:
    """The movement that a driver with turn shares will draw on the next road."""
    chosen, least = NONE, math.inf
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        cost = _cost(world, vehicle, movement, 0.0, vehicle.draws + 1)
        if cost < least:
            chosen, least = movement, cost
    return chosen


@kernel
def can_reach_goal(world: World, vehicle: Record) -> bool:
    way = world.ways[world.lanes[vehicle.lane].way]
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        fits = vehicle.kind < world.movements[movement].kinds
        if fits and _best_lane(world, vehicle, movement)[1] < UNREACHABLE_S:
            return True
    return world.gates[vehicle.goal].exit_way == world.lanes[vehicle.lane].way


@kernel
def _best_lane(world: World, vehicle: Record, movement: int) -> tuple[int, float]:
    """The lane from which to make a movement, and the cost with the changes to get there."""
    way, best, least = world.ways[world.lanes[vehicle.lane].way], vehicle.lane, math.inf
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        cost = cost_by(world, vehicle, lane, movement) + _cost_of_getting_to(world, vehicle, lane)
        if cost < least:
            best, least = lane, cost
    return best, least


@kernel
def _cost_of_getting_to(world: World, vehicle: Record, lane: int) -> float:
    changes = abs(lane - vehicle.lane)
    if changes == 0:
        return 0.0
    is_at_gate = vehicle.id == NONE and vehicle.along == vehicle.length  # so free to pick a lane
    each = BUS_CHANGE_M if vehicle.line != NONE else shortest_change(vehicle) + SLACK_M
    room = world.lanes[vehicle.lane].path.length - max(vehicle.along, vehicle.length) - END_GAP_M
    if vehicle.goal != NONE and not is_at_gate and room < changes * each:
        return UNREACHABLE_S + changes
    cost = CHANGE_S * changes if is_at_gate else cost_of_changes(world, vehicle.lane, lane)
    # A change that could as well be made later waits.
    return (cost if cost < math.inf else changes * TIGHT_CHANGE_S) + 0.01


@kernel
def choose_turn(world: World, vehicle: Record) -> None:
    """Take the lane's turn for the movement; or, failing that, keep its best one in reserve."""
    lane, cost = _best_lane(world, vehicle, vehicle.movement)
    vehicle.lanes_to_change = lane - vehicle.lane
    if vehicle.stop != NONE:
        vehicle.lanes_to_change = world.stops[vehicle.stop].lane - vehicle.lane
    vehicle.turn = turn_for(world, vehicle.lane, vehicle.movement)
    is_cut_off = cost_by(world, vehicle, vehicle.lane, vehicle.movement) >= UNREACHABLE_S > cost
    if vehicle.turn == NONE or is_cut_off:
        vehicle.turn = _reserve_turn(world, vehicle)
    vehicle.lane_patience, vehicle.changing_room = 0.0, 0.0
    if vehicle.turn != NONE:
        choose_exit_lane(world, vehicle)
        _plan_changes_beyond(world, vehicle)
        vehicle.lane_patience = _lane_patience(world, vehicle, cost)


@kernel
def _reserve_turn(world: World, vehicle: Record) -> int:
    lane, best, least = world.lanes[vehicle.lane], NONE, math.inf
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        onward = cost_beyond(world, vehicle, turn)
        cost = _cost(world, vehicle, world.turns[turn].movement, onward, vehicle.draws)
        if cost < least:
            best, least = turn, cost
    return best


@kernel
def _lane_patience(world: World, vehicle: Record, cost: float) -> float:
    """As long as the other way would take. Counted turns and bus routes have no other way."""
    if not vehicle.has_planned_turn:
        return 0.0
    is_same_way = world.turns[vehicle.turn].movement == vehicle.movement
    reserve = cost_beyond(world, vehicle, vehicle.turn)
    is_fixed = vehicle.goal == NONE or vehicle.line != NONE
    if (is_fixed and not is_same_way) or reserve >= UNREACHABLE_S > cost:
        return math.inf
    detour = min(reserve - cost, MOST_LANE_PATIENCE_S)
    return detour if detour > LEAST_LANE_PATIENCE_S or not is_same_way else 0.0


@kernel
def choose_exit_lane(world: World, vehicle: Record) -> None:
    """Where a movement leads into several lanes, take the one for the next turn, or the emptier."""
    lane, was, least = world.lanes[vehicle.lane], vehicle.turn, math.inf
    if not lane.has_spare_turns:
        return
    for index in range(lane.first_turn, lane.first_turn + lane.turn_count):
        turn = world.turns[index]
        if turn.movement == world.turns[was].movement:
            cost = cost_beyond(world, vehicle, index) + SPARE_TURN_S * (
                turn.is_spare and turn.keeps_clear
            )
            cost += QUEUE_S_PER_M * room_on(world, turn.to_lane, NONE)[1] - STICKING_S * (
                index == was
            )
            if cost < least:
                vehicle.turn, least = index, cost
    if vehicle.turn != was:
        _plan_changes_beyond(world, vehicle)


@kernel
def _plan_changes_beyond(world: World, vehicle: Record) -> None:
    lane = world.turns[vehicle.turn].to_lane
    is_bound = vehicle.goal != NONE or _has_shares(world, vehicle)
    changes = _changes_beyond(world, vehicle, lane) if is_bound else 0
    room = changes * (shortest_change(vehicle) + 2 * END_GAP_M)
    vehicle.changing_room = min(room, world.lanes[lane].path.length - vehicle.length)


@kernel
def accept_current_turn(world: World, vehicle: Record) -> None:
    """Give up the wanted movement, and make the one that `turn` does."""
    vehicle.movement, vehicle.lanes_to_change = world.turns[vehicle.turn].movement, 0
    vehicle.exit_full_for = vehicle.exit_wait = 0.0
    _plan_changes_beyond(world, vehicle)


@kernel
def _has_shares(world: World, vehicle: Record) -> bool:
    return vehicle.stream != NONE and world.streams[vehicle.stream].has_shares[vehicle.kind] != 0


@kernel
def _choose_movement(world: World, vehicle: Record, way: Record) -> int:
    vehicle.draws += 1
    chosen, least = NONE, math.inf
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        cost = _cost(
            world, vehicle, movement, _best_lane(world, vehicle, movement)[1], vehicle.draws
        )
        if cost < least:
            chosen, least = movement, cost
    return chosen


@kernel
def _cost(world: World, vehicle: Record, index: int, onward: float, draw: int) -> float:
    """Lower is better. For random turns it is an exponential draw, so each wins by its weight."""
    movement = world.movements[index]
    if vehicle.kind >= movement.kinds:
        return math.inf
    if TRAPPED_S <= onward < math.inf:
        return TRAPPED_S
    way = world.ways[movement.from_way]
    noise = uniform(world, vehicle.key, Purpose.TURN, 64 * draw + index - way.first_movement)
    if vehicle.goal != NONE:
        noise *= 1.0 if vehicle.line == NONE else 0.001  # a bus keeps to its route
        return (
            UNREACHABLE_S if onward >= UNREACHABLE_S else movement.free_time + onward
        ) + ROUTE_NOISE_S * noise
    return -math.log(1 - noise) / max(_weight(world, vehicle, movement, way), 1e-12)


@kernel
def _weight(world: World, vehicle: Record, movement: Record, way: Record) -> float:
    if not _has_shares(world, vehicle):
        leaves_town = world.ways[movement.to_way].movement_count == 0
        return movement.weight * (1 + leaves_town * vehicle.distance / TYPICAL_TRIP_M)
    alike = 0
    for index in range(way.first_movement, way.first_movement + way.movement_count):
        alike += world.movements[index].side == movement.side
    return world.streams[vehicle.stream].shares[vehicle.kind, movement.side] / alike
