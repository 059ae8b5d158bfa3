"""What each way on costs a driver: the time to their goal, or the luck of a draw."""

import math

from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.junctions.loops import would_be_trapped
from sim3d.engine.lanes.lateral import open_lanes
from sim3d.engine.routing.lane_search import cost_of_changes
from sim3d.engine.routing.route_costs import cost_from
from sim3d.engine.vehicles.conduct import admits
from sim3d.jit import NONE, Record, kernel
from sim3d.network.vehicle_kinds import BICYCLE

TYPICAL_TRIP_M = 1000.0  # the farther a driver has come, the likelier to leave at a gate
UNREACHABLE_S = 1e6  # a driver with no way to the goal turns at random, and leaves by any gate
TRAPPED_S = 1e13  # worse than any other way, even one that a driver would never choose
MISSED_TURN_S = 60.0  # for a lane from which a counted turn is out of reach
ROUTE_NOISE_S = 4.0  # so that drivers spread over routes that are about as good


@kernel
def cost_beyond(world: World, vehicle: Record, turn: int) -> float:
    """The time to the driver's goal, if any, from the end of a turn."""
    lane = world.turns[turn].to_lane
    if not admits(world.turn_access[turn], vehicle):
        is_closed = world.closed_roads[world.ways[world.lanes[lane].way].road]
        return TRAPPED_S * (2 + is_closed) if admits(world.turns[turn].kinds, vehicle) else math.inf
    if vehicle.goal != NONE and cost_from(world, vehicle, lane) < math.inf:
        return cost_from(world, vehicle, lane)
    if would_be_trapped(world, vehicle, lane):
        return TRAPPED_S
    if vehicle.goal != NONE:
        return UNREACHABLE_S
    changes = changes_beyond(world, vehicle, lane) if has_shares(world, vehicle) else 0
    return min(cost_of_changes(world, lane, lane + changes, True), MISSED_TURN_S)


@kernel
def cost_by(world: World, vehicle: Record, lane_index: int, movement: int) -> float:
    """As `cost_beyond`, by the best turn that makes a movement from a lane."""
    lane, least = world.lanes[lane_index], math.inf
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if world.turns[turn].movement == movement:
            least = min(least, cost_beyond(world, vehicle, turn))
    return least


@kernel
def changes_beyond(world: World, vehicle: Record, lane: int) -> int:
    """How many changes it must make on a lane ahead, to keep to its goal or its turn shares."""
    way = world.ways[world.lanes[lane].way]
    if way.lane_count == 1 or way.movement_count == 0:
        return 0
    wanted = _drawn_movement(world, vehicle, way) if vehicle.goal == NONE else NONE
    fewest: int = way.lane_count
    for beside in open_lanes(world, lane, vehicle):
        row = world.lanes[beside]
        for index in range(row.first_turn, row.first_turn + row.turn_count):
            turn = world.turns[index]
            if not admits(world.turn_access[index], vehicle):
                continue
            will_do = turn.movement == wanted
            if vehicle.goal != NONE:
                will_do = cost_from(world, vehicle, turn.to_lane) < math.inf
            fewest = min(fewest, abs(beside - lane)) if will_do else fewest
    return fewest % way.lane_count


@kernel
def _drawn_movement(world: World, vehicle: Record, way: Record) -> int:
    """The movement that a driver with turn shares will draw on the next road."""
    chosen, least = NONE, math.inf
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        cost = movement_cost(world, vehicle, movement, 0.0, vehicle.draws + 1)
        if cost < least:
            chosen, least = movement, cost
    return chosen


@kernel
def has_shares(world: World, vehicle: Record) -> bool:
    return vehicle.stream != NONE and world.streams[vehicle.stream].has_shares[vehicle.kind] != 0


@kernel
def movement_cost(world: World, vehicle: Record, index: int, onward: float, draw: int) -> float:
    """Lower is better. For random turns it is an exponential draw, so each wins by its weight."""
    movement = world.movements[index]
    if not admits(movement.kinds, vehicle):
        return math.inf
    if onward >= TRAPPED_S:
        return onward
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
    if not has_shares(world, vehicle):
        leaves_town = world.ways[movement.to_way].movement_count == 0
        stress = world.ways[movement.to_way].cycling_stress if vehicle.kind == BICYCLE else 1.0
        return movement.weight / stress**2 * (1 + leaves_town * vehicle.distance / TYPICAL_TRIP_M)
    alike = 0
    for index in range(way.first_movement, way.first_movement + way.movement_count):
        alike += world.movements[index].side == movement.side
    return world.streams[vehicle.stream].shares[vehicle.kind, movement.side] / alike
