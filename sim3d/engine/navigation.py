"""A driver's choices: the movement at the next junction, and the lane and turn that make it."""

import math

from sim3d.compiling import NONE, Record, kernel
from sim3d.engine.chance import Purpose, uniform
from sim3d.engine.routing import cost_from
from sim3d.engine.state import World

SEEN_ENOUGH_M = 1000.0  # the farther a driver has come, the likelier to leave at a gate
WHIM_S = 4.0  # so that drivers spread over routes that are about as good


@kernel
def begin_lane(world: World, vehicle: Record, lane: int, along: float) -> None:
    """Forget the last junction, and choose the way through the next."""
    vehicle.lane, vehicle.along = lane, along
    vehicle.movement = _choose_movement(world, vehicle, world.ways[world.lanes[lane].way])
    choose_turn(world, vehicle)
    vehicle.sees_line, vehicle.stood_at_line = False, -world.run[0].dt
    vehicle.asked_at, vehicle.waited = NONE, 0.0
    vehicle.exit_full_for = vehicle.exit_wait = vehicle.lane_wait = 0.0
    vehicle.minds_way = vehicle.goal != NONE or _has_shares(world, vehicle)


@kernel
def turn_for(world: World, lane_index: int, movement: int) -> int:
    """A lane's turn that makes a movement, or NONE."""
    lane = world.lanes[lane_index]
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if world.turns[turn].movement == movement:
            return turn
    return NONE


@kernel
def lanes_over(world: World, lane: int, movement: int) -> int:
    """How many lanes inward the nearest one that makes a movement lies; outward if negative."""
    way, nearest = world.ways[world.lanes[lane].way], 0 if movement == NONE else 99
    for other in range(way.first_lane, way.first_lane + way.lane_count):
        if abs(other - lane) < abs(nearest) and turn_for(world, other, movement) != NONE:
            nearest = other - lane
    return nearest


@kernel
def choose_turn(world: World, vehicle: Record) -> None:
    """Take the lane's turn for the movement; or, failing that, keep its best one in reserve."""
    vehicle.lanes_over = lanes_over(world, vehicle.lane, vehicle.movement)
    vehicle.turn = turn_for(world, vehicle.lane, vehicle.movement)
    if vehicle.lanes_over != 0:
        lane, least = world.lanes[vehicle.lane], math.inf
        for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
            cost = _cost(world, vehicle, world.turns[turn].movement)
            if cost < least:
                vehicle.turn, least = turn, cost


@kernel
def settle_for(world: World, vehicle: Record) -> None:
    """Give up the wanted movement, and make the one that `turn` does."""
    vehicle.movement, vehicle.lanes_over = world.turns[vehicle.turn].movement, 0
    vehicle.exit_full_for = vehicle.exit_wait = 0.0


@kernel
def _has_shares(world: World, vehicle: Record) -> bool:
    return vehicle.stream != NONE and world.streams[vehicle.stream].has_shares[vehicle.kind] != 0


@kernel
def _choose_movement(world: World, vehicle: Record, way: Record) -> int:
    vehicle.choices += 1
    chosen, least = NONE, math.inf
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        cost = _cost(world, vehicle, movement)
        if cost < least:
            chosen, least = movement, cost
    return chosen


@kernel
def _cost(world: World, vehicle: Record, index: int) -> float:
    """Lower is better. For random turns it is an exponential draw, so each wins by its weight."""
    movement = world.movements[index]
    if vehicle.kind >= movement.kinds:
        return math.inf
    way = world.ways[movement.from_way]
    whim = uniform(
        world, vehicle.key, Purpose.TURN, 64 * vehicle.choices + index - way.first_movement
    )
    if vehicle.goal != NONE:
        seconds = movement.free_time + cost_from(world, vehicle.goal, movement.to_way)
        return min(seconds, 1e9) + WHIM_S * whim
    return -math.log(1 - whim) / max(_weight(world, vehicle, movement, way), 1e-12)


@kernel
def _weight(world: World, vehicle: Record, movement: Record, way: Record) -> float:
    if not _has_shares(world, vehicle):
        leaves_town = world.ways[movement.to_way].movement_count == 0
        return movement.weight * (1 + leaves_town * vehicle.distance / SEEN_ENOUGH_M)
    alike = 0
    for index in range(way.first_movement, way.first_movement + way.movement_count):
        alike += world.movements[index].side == movement.side
    return world.streams[vehicle.stream].shares[vehicle.kind, movement.side] / alike
