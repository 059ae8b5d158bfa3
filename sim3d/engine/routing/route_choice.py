"""A driver's choice of movement at the next junction, and a bus's of its next stop."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.routing.driveways import find_driveway
from sim3d.engine.routing.fixed_routes import find_step, leave_route
from sim3d.engine.routing.lane_planning import best_lane, choose_turn
from sim3d.engine.routing.route_costs import cost_from
from sim3d.engine.routing.turn_costs import UNREACHABLE_S, has_shares, movement_cost
from sim3d.engine.vehicles.drivers import suit_driver_to_lane
from sim3d.jit import NONE, Record, kernel


@kernel
def begin_lane(world: World, vehicle: Record, lane: int, along: float) -> None:
    """Forget the last junction, and choose the way through the next."""
    vehicle.lane, vehicle.along, vehicle.halt_lane = lane, along, NONE
    forget_junction(world, vehicle)
    choose_way(world, vehicle)
    if vehicle.is_on_route and world.route_steps[vehicle.route_step].delivery != NONE:
        vehicle.delivery, vehicle.stay_until = world.route_steps[vehicle.route_step].delivery, NONE


@kernel
def forget_junction(world: World, vehicle: Record) -> None:
    vehicle.sees_line, vehicle.stood_at_line = False, -world.run[0].dt
    vehicle.requested_at, vehicle.waited = NONE, 0.0
    vehicle.exit_full_for = vehicle.exit_wait = vehicle.lane_wait = 0.0
    vehicle.other_turn, vehicle.has_queued = NONE, False
    vehicle.has_planned_turn = (
        vehicle.goal != NONE or vehicle.line != NONE or has_shares(world, vehicle)
    )


@kernel
def choose_way(world: World, vehicle: Record) -> None:
    find_step(world, vehicle)
    if vehicle.line != NONE and vehicle.route_step != NONE:
        _give_up_stops_behind(world, vehicle)
        _aim_bus(world, vehicle)
    if not vehicle.is_on_route:
        leave_route(world, vehicle)
    choose_by_known_costs(world, vehicle)


@kernel
def choose_by_known_costs(world: World, vehicle: Record) -> None:
    """Choose a movement without planning any route, so that only the vehicle is written to."""
    suit_driver_to_lane(world, vehicle)
    if vehicle.line != NONE:
        _aim_bus(world, vehicle)
    find_driveway(world, vehicle)
    vehicle.movement = _choose_movement(world, vehicle, world.ways[world.lanes[vehicle.lane].way])
    choose_turn(world, vehicle)


@kernel
def _choose_movement(world: World, vehicle: Record, way: Record) -> int:
    vehicle.draws += 1
    if vehicle.is_on_route:
        return world.route_steps[vehicle.route_step].movement
    chosen, least = NONE, math.inf
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        onward = best_lane(world, vehicle, movement)[1]
        cost = movement_cost(world, vehicle, movement, onward, vehicle.draws)
        if cost < least:
            chosen, least = movement, cost
    return chosen


@kernel
def has_way_to_goal(world: World, vehicle: Record) -> bool:
    """Whether any turn at the junction ahead leads to the driver's goal."""
    if vehicle.granted:
        return cost_from(world, vehicle, world.turns[vehicle.turn].to_lane) < math.inf
    way = world.ways[world.lanes[vehicle.lane].way]
    for movement in range(way.first_movement, way.first_movement + way.movement_count):
        if best_lane(world, vehicle, movement)[1] < UNREACHABLE_S:
            return True
    return False


@kernel
def can_reach_goal(world: World, vehicle: Record) -> bool:
    is_there = world.gates[vehicle.goal].exit_way == world.lanes[vehicle.lane].way
    return is_there or has_way_to_goal(world, vehicle)


@kernel
def _aim_bus(world: World, bus: Record) -> None:
    """Note the next stop if it is on this road, and make for the first that is not."""
    line, way, reached = world.lines[bus.line], world.lanes[bus.lane].way, bus.along
    bus.stop = bus.halt_lane = NONE
    bus.goal = len(world.gates) + len(world.stops) + bus.line
    if bus.route_step != NONE:
        bus.goal = world.goals[world.streams[bus.stream].first_goal].gate
    end = line.first_call + line.call_count
    if bus.service.call > end:  # the way to its own gate is closed, so any will do
        bus.goal = NONE
    for call in range(bus.service.call, end):
        index = world.stop_calls[call].stop
        stop = world.stops[index]
        is_later = bus.is_on_route and world.stop_calls[call].step > bus.route_step
        if world.lanes[stop.lane].way != way or stop.along <= reached or is_later:
            bus.goal = len(world.gates) + index
            return
        if bus.stop == NONE:
            bus.stop, bus.halt_lane, bus.halt_at = index, stop.lane, stop.along
        reached = stop.along


@kernel
def _give_up_stops_behind(world: World, bus: Record) -> None:
    """A bus with a fixed route does not go back for one."""
    line = world.lines[bus.line]
    while bus.is_on_route and bus.service.call < line.first_call + line.call_count:
        call = world.stop_calls[bus.service.call]
        if (call.step, world.stops[call.stop].along) > (bus.route_step, bus.along):
            return
        bus.service.call += 1
        world.run[0].stops_missed += 1


@kernel
def to_stop(world: World, bus: Record) -> float:
    return world.stops[bus.stop].along - bus.along


@kernel
def move_on_from_stop(world: World, bus: Record) -> None:
    bus.service.call += 1
    bus.service.left_at, bus.lane_wait = world.run[0].tick, 0.0
    choose_way(world, bus)
