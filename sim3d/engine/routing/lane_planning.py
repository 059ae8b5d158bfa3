"""The lane and the turn by which a driver makes a movement, and how long they wait for it."""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.lanes.lane_blockage import END_GAP_M, SLACK_M, shortest_change
from sim3d.engine.lanes.lateral import open_lanes
from sim3d.engine.lanes.mandatory_lane_change import find_back_of_queue, joins_queue
from sim3d.engine.routing.driveways import aim_at_driveway, foresee_driveway, is_visiting
from sim3d.engine.routing.fixed_routes import leave_route
from sim3d.engine.routing.lane_search import cost_of_changes
from sim3d.engine.routing.turn_costs import (
    TRAPPED_S,
    UNREACHABLE_S,
    changes_beyond,
    cost_beyond,
    cost_by,
    has_shares,
    movement_cost,
)
from sim3d.engine.vehicles.braking import notice_distance
from sim3d.engine.vehicles.conduct import admits
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.lane_graph import BUS_CHANGE_M
from sim3d.network.tables.routes import PUT_OFF
from sim3d.network.tables.rows import CHANGE_S

TIGHT_CHANGE_S = 12.0  # for one that this vehicle has room for, and a truck has not
LEAST_LANE_PATIENCE_S, MOST_LANE_PATIENCE_S = 10.0, 45.0
LEAST_ROUTE_PATIENCE_S = 20.0  # along a fixed route, the changes to come weigh more
OUT_OF_OWN_LANE_S = 15.0
SPARE_TURN_S = 3.0  # drivers turn into the nearest lane unless they have a reason
ANY_TURN_MPS, CHOOSING_M = 3.0, 10.0  # slower or sooner than this, a driver can take another turn
POCKET_S_PER_VEHICLE, MOST_VEHICLES_FEWER = 4.5, 2  # so nobody would stand and wait for it
QUEUE_S_PER_M, STICKING_S = 0.07, 0.2
CUTTING_IN = 4.0  # weighs the changes to come, so that nobody passes their own queue to cut into it
FULL_LANE_S = 4.0  # more than turning wide costs, and less than that with a change back


@kernel
def turn_for(world: World, vehicle: Record, lane_index: int, movement: int) -> int:
    """A lane's turn that makes a movement, or NONE."""
    lane = world.lanes[lane_index]
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if world.turns[turn].movement == movement and admits(world.turns[turn].kinds, vehicle):
            return turn
    return NONE


@kernel
def best_lane(world: World, vehicle: Record, movement: int) -> tuple[int, float]:
    """The lane from which to make a movement, and the cost with the changes to get there."""
    best, least = vehicle.lane, math.inf
    for lane in open_lanes(world, vehicle.lane, vehicle):
        cost = cost_by(world, vehicle, lane, movement) + _cost_of_getting_to(world, vehicle, lane)
        cost += _cost_of_pocket(world, vehicle, lane, movement)
        if cost < least:
            best, least = lane, cost
    return best, least


@kernel
def _cost_of_pocket(world: World, vehicle: Record, lane: int, movement: int) -> float:
    """From a lane of a turn, a pocket beside it that serves as well is worth it if emptier."""
    if abs(lane - vehicle.lane) != 1 or world.lanes[lane].opens_at == 0:
        return 0.0
    own = cost_by(world, vehicle, vehicle.lane, movement)
    if not abs(cost_by(world, vehicle, lane, movement) - own) < CHANGE_S * PUT_OFF + 0.1:
        return 0.0
    more = _queued_ahead(world, vehicle, lane) - _queued_ahead(world, vehicle, vehicle.lane)
    return POCKET_S_PER_VEHICLE * max(more, -MOST_VEHICLES_FEWER)


@kernel
def _queued_ahead(world: World, vehicle: Record, lane: int) -> int:
    count, slot = 0, world.lane_queues[lane].first
    while slot != NONE and world.vehicles[slot].along > vehicle.along + vehicle.length / 2:
        count, slot = count + 1, world.lane_links[slot].behind
    return count


@kernel
def _cost_of_getting_to(world: World, vehicle: Record, lane: int) -> float:
    changes = abs(lane - vehicle.lane)
    if changes == 0:
        return 0.0
    is_at_gate = vehicle.id == NONE and vehicle.along == vehicle.length  # so free to pick a lane
    each = BUS_CHANGE_M if vehicle.line != NONE else shortest_change(vehicle) + SLACK_M
    room = world.lanes[vehicle.lane].changes_until - max(vehicle.along, vehicle.length) - END_GAP_M
    if vehicle.goal != NONE and not is_at_gate and room < changes * each:
        return UNREACHABLE_S + changes
    cost = cost_of_changes(world, vehicle.lane, lane, not vehicle.is_on_route)
    cost = CHANGE_S * changes if is_at_gate else cost
    cost += OUT_OF_OWN_LANE_S * world.lanes[vehicle.lane].is_reserved
    # A change that could as well be made later waits.
    return (cost if cost < math.inf else changes * TIGHT_CHANGE_S) + 0.01


@kernel
def may_choose_turn(world: World, vehicle: Record) -> bool:
    """Whether a driver could still slow down enough for any turn."""
    is_early = to_line(world, vehicle) > notice_distance(vehicle) + CHOOSING_M
    return not vehicle.granted and (is_early or vehicle.speed < ANY_TURN_MPS)


@kernel
def choose_turn(world: World, vehicle: Record) -> None:
    """Take the lane's turn for the movement; or, failing that, keep its best one in reserve."""
    lane, cost = best_lane(world, vehicle, vehicle.movement)
    vehicle.lanes_to_change = lane - vehicle.lane
    if vehicle.driveway != NONE and not is_visiting(vehicle):
        aim_at_driveway(world, vehicle)
    if vehicle.halt_lane != NONE:
        vehicle.lanes_to_change = vehicle.halt_lane - vehicle.lane
    vehicle.turn, vehicle.other_turn = (
        turn_for(world, vehicle, vehicle.lane, vehicle.movement),
        NONE,
    )
    is_cut_off = cost_by(world, vehicle, vehicle.lane, vehicle.movement) >= UNREACHABLE_S > cost
    if vehicle.turn == NONE or is_cut_off:
        vehicle.turn = _reserve_turn(world, vehicle)
    vehicle.lane_patience, vehicle.changing_room = 0.0, 0.0
    if vehicle.driveway != NONE:  # the turn is only kept in reserve
        vehicle.movement = NONE if vehicle.turn == NONE else world.turns[vehicle.turn].movement
        vehicle.lane_patience = math.inf
    elif vehicle.turn == NONE:
        vehicle.turn_in_at = math.inf
    else:
        choose_exit_lane(world, vehicle)
        _plan_changes_beyond(world, vehicle)
        vehicle.lane_patience = _lane_patience(world, vehicle, cost)
    vehicle.hangs_back_at = math.inf
    if joins_queue(vehicle):
        find_back_of_queue(world, vehicle)


@kernel
def _reserve_turn(world: World, vehicle: Record) -> int:
    lane, best, least = world.lanes[vehicle.lane], NONE, math.inf
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        onward = cost_beyond(world, vehicle, turn)
        cost = movement_cost(world, vehicle, world.turns[turn].movement, onward, vehicle.draws)
        if cost < least:
            best, least = turn, cost
    return best


@kernel
def _lane_patience(world: World, vehicle: Record, cost: float) -> float:
    """As long as the other way would take. Counted turns and fixed routes have no other way."""
    if not admits(world.turn_access[vehicle.turn], vehicle) and cost < TRAPPED_S:
        return math.inf
    if not vehicle.has_planned_turn:
        return 0.0
    is_same_way = world.turns[vehicle.turn].movement == vehicle.movement
    reserve = cost_beyond(world, vehicle, vehicle.turn)
    is_fixed = vehicle.goal == NONE or vehicle.line != NONE or vehicle.is_on_route
    if (is_fixed and not is_same_way) or reserve >= UNREACHABLE_S > cost:
        return math.inf
    detour = min(reserve - cost, MOST_LANE_PATIENCE_S)
    least = LEAST_ROUTE_PATIENCE_S if vehicle.is_on_route else LEAST_LANE_PATIENCE_S
    return detour if detour > least or not is_same_way else 0.0


@kernel
def choose_exit_lane(world: World, vehicle: Record) -> None:
    """Where a movement leads into several lanes, take the one for the next turn, or the emptier."""
    lane, was, least = world.lanes[vehicle.lane], vehicle.turn, math.inf
    if not lane.has_spare_turns:
        return
    weight = CUTTING_IN if vehicle.is_on_route else 1.0
    for index in range(lane.first_turn, lane.first_turn + lane.turn_count):
        turn = world.turns[index]
        if turn.movement == world.turns[was].movement:
            cost = weight * cost_beyond(world, vehicle, index) - STICKING_S * (index == was)
            cost += SPARE_TURN_S * (turn.is_spare and turn.keeps_clear)
            room, taken = room_on(world, turn.to_lane, NONE)
            cost += QUEUE_S_PER_M * taken + FULL_LANE_S * (
                turn.keeps_clear and room < vehicle.length
            )
            if cost < least:
                vehicle.turn, least = index, cost
    if vehicle.turn != was:
        _plan_changes_beyond(world, vehicle)


@kernel
def _plan_changes_beyond(world: World, vehicle: Record) -> None:
    lane = world.turns[vehicle.turn].to_lane
    if vehicle.driveway == NONE:
        foresee_driveway(world, vehicle)
    is_bound = vehicle.goal != NONE or has_shares(world, vehicle)
    is_bound &= vehicle.turn_in_at == math.inf
    changes = changes_beyond(world, vehicle, lane) if is_bound else 0
    room = changes * (shortest_change(vehicle) + 2 * END_GAP_M)
    vehicle.changing_room = min(room, world.lanes[lane].path.length - vehicle.length)


@kernel
def make_do_with_lane(world: World, vehicle: Record) -> None:
    """One whose lane does not lead along their route takes its best turn for their gate."""
    if vehicle.is_on_route and cost_beyond(world, vehicle, vehicle.turn) >= UNREACHABLE_S:
        leave_route(world, vehicle)
        vehicle.turn = _reserve_turn(world, vehicle)
    accept_current_turn(world, vehicle)


@kernel
def accept_current_turn(world: World, vehicle: Record) -> None:
    """Give up the wanted movement, and make the one that `turn` does."""
    if vehicle.is_on_route and world.turns[vehicle.turn].movement != vehicle.movement:
        leave_route(world, vehicle)
    vehicle.movement, vehicle.lanes_to_change = world.turns[vehicle.turn].movement, 0
    vehicle.exit_full_for = vehicle.exit_wait = 0.0
    _plan_changes_beyond(world, vehicle)
