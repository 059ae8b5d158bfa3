"""A driver's choices: the movement at the next junction, and the lane and turn that make it."""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.junctions.loops import would_be_trapped
from sim3d.engine.routing.route_costs import cost_from, cost_of_changes
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import CHANGE_S
from sim3d.network.tables.transit import BUS_CHANGE_M

TYPICAL_TRIP_M = 1000.0  # the farther a driver has come, the likelier to leave at a gate
UNREACHABLE_S = 1e6  # a driver with no way to the goal turns at random, and leaves by any gate
TRAPPED_S = 1e13  # worse than any other way, even one that a driver would never choose
ROUTE_NOISE_S = 4.0  # so that drivers spread over routes that are about as good


@kernel
def begin_lane(world: World, vehicle: Record, lane: int, along: float) -> None:
    """Forget the last junction, and choose the way through the next."""
    vehicle.lane, vehicle.along = lane, along
    choose_way(world, vehicle)
    forget_junction(world, vehicle)


@kernel
def forget_junction(world: World, vehicle: Record) -> None:
    vehicle.sees_line, vehicle.stood_at_line = False, -world.run[0].dt
    vehicle.requested_at, vehicle.waited = NONE, 0.0
    vehicle.exit_full_for = vehicle.exit_wait = vehicle.lane_wait = 0.0
    vehicle.has_planned_turn = vehicle.goal != NONE or _has_shares(world, vehicle)


@kernel
def choose_way(world: World, vehicle: Record) -> None:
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
def cost_by(world: World, vehicle: Record, lane: int, movement: int) -> float:
    """The time to the driver's goal, if any, by making a movement from a lane."""
    turn = turn_for(world, lane, movement)
    if turn == NONE:
        return math.inf
    if would_be_trapped(world, vehicle, world.turns[turn].to_lane):
        return TRAPPED_S
    if vehicle.goal == NONE:
        return 0.0
    return min(cost_from(world, vehicle.goal, world.turns[turn].to_lane), UNREACHABLE_S)


@kernel
def _best_lane(world: World, vehicle: Record, movement: int) -> tuple[int, float]:
    """The lane from which to make a movement, and the cost with the changes to get there."""
    way, best, least = world.ways[world.lanes[vehicle.lane].way], vehicle.lane, math.inf
    for lane in range(way.first_lane, way.first_lane + way.lane_count):
        changes = cost_of_changes(world, vehicle.lane, lane)
        if vehicle.last_turn == NONE or vehicle.goal == NONE:  # a newcomer picks a lane to suit
            changes = CHANGE_S * abs(lane - vehicle.lane)
        if vehicle.line != NONE and lane != vehicle.lane:
            has_room = to_line(world, vehicle) > abs(lane - vehicle.lane) * BUS_CHANGE_M
            changes = changes if has_room else math.inf
        cost = cost_by(world, vehicle, lane, movement) + min(
            changes, UNREACHABLE_S + abs(lane - vehicle.lane)
        )
        cost += 0.01 * (lane != vehicle.lane)  # a change that could as well be made later waits
        if cost < least:
            best, least = lane, cost
    return best, least


@kernel
def choose_turn(world: World, vehicle: Record) -> None:
    """Take the lane's turn for the movement; or, failing that, keep its best one in reserve."""
    vehicle.lanes_to_change = _best_lane(world, vehicle, vehicle.movement)[0] - vehicle.lane
    if vehicle.stop != NONE:
        vehicle.lanes_to_change = world.stops[vehicle.stop].lane - vehicle.lane
    vehicle.turn = turn_for(world, vehicle.lane, vehicle.movement)
    if vehicle.turn == NONE:
        lane, least = world.lanes[vehicle.lane], math.inf
        for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
            movement = world.turns[turn].movement
            cost = _cost(world, vehicle, movement, cost_by(world, vehicle, vehicle.lane, movement))
            if cost < least:
                vehicle.turn, least = turn, cost


@kernel
def accept_current_turn(world: World, vehicle: Record) -> None:
    """Give up the wanted movement, and make the one that `turn` does."""
    vehicle.movement, vehicle.lanes_to_change = world.turns[vehicle.turn].movement, 0
    vehicle.exit_full_for = vehicle.exit_wait = 0.0


@kernel
def _has_shares(world: World, vehicle: Record) -> bool:
    return vehicle.stream != NONE and world.streams[vehicle.stream].has_shares[vehicle.kind] != 0


@kernel
def _choose_movement(world: World, vehicle: Record, way: Record) -> int:
    vehicle.draws += 1
    chosen, least = NONE, math.inf
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        cost = _cost(world, vehicle, movement, _best_lane(world, vehicle, movement)[1])
        if cost < least:
            chosen, least = movement, cost
    return chosen


@kernel
def _cost(world: World, vehicle: Record, index: int, onward: float) -> float:
    """Lower is better. For random turns it is an exponential draw, so each wins by its weight."""
    movement = world.movements[index]
    if vehicle.kind >= movement.kinds:
        return math.inf
    if TRAPPED_S <= onward < math.inf:
        return TRAPPED_S
    way = world.ways[movement.from_way]
    noise = uniform(
        world, vehicle.key, Purpose.TURN, 64 * vehicle.draws + index - way.first_movement
    )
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
