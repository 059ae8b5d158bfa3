"""Taking another way out of a junction, when the wanted one stays full or is closed."""

from sim3d.engine.core.codes import BodyType, Cause, Hindrance
from sim3d.engine.core.world import World
from sim3d.engine.junctions.exits import exit_refusal, look_through
from sim3d.engine.junctions.gridlock import is_in_ring_of_waiting
from sim3d.engine.lanes.lane_blockage import could_get_by
from sim3d.engine.routing.fixed_routes import leave_route, plan_afresh
from sim3d.engine.routing.lane_planning import accept_current_turn, may_choose_turn
from sim3d.engine.routing.route_costs import cost_from
from sim3d.engine.routing.turn_costs import UNREACHABLE_S, cost_beyond
from sim3d.jit import NONE, Record, kernel

# How long a driver waits for an exit before taking another.
WANDERER_S = 8.0  # who turns at random; and anyone with a goal, if the way is obstructed
TRIP_S = 30.0  # who has a goal; and one on a fixed route, in a ring of waiting
OBSTRUCTED_ROUTE_S = 45.0
# And before taking one from which their goal cannot be reached, so that the trip fails.
LOCKED_RING_S = 180.0
OBSTRUCTED_BUS_S = 300.0

SIGHT_M = 120.0  # down the road beyond
CLOSED_S = 600.0  # what a road seen to be closed is thought to cost


@kernel
def look_for_other_way(world: World, slot: int, cause: Cause) -> None:
    """Set `other_turn`, once the driver has waited as long as their kind of route asks."""
    vehicle, run = world.vehicles[slot], world.run[0]
    waited = vehicle.exit_full_for
    if vehicle.speed > 0 or waited < WANDERER_S:
        return
    is_obstructed = cause == Cause.EXIT_OBSTRUCTED
    is_counted = vehicle.has_planned_turn and vehicle.goal == NONE
    is_fixed = vehicle.line != NONE or vehicle.is_on_route or is_counted
    if is_fixed:
        is_due = is_obstructed and waited > OBSTRUCTED_ROUTE_S
    else:
        is_due = is_obstructed or waited > TRIP_S or vehicle.goal == NONE
    needs_ring = waited > (TRIP_S if is_fixed else LOCKED_RING_S)
    is_in_ring = needs_ring and run.tick % 10 == 0 and is_in_ring_of_waiting(world, slot)
    is_cut_off = (is_in_ring and waited > LOCKED_RING_S) or (
        is_obstructed and vehicle.line != NONE and waited > OBSTRUCTED_BUS_S
    )
    if is_due or is_in_ring:
        dearest = 2 * UNREACHABLE_S if is_cut_off else UNREACHABLE_S
        vehicle.other_turn = _best_other_turn(world, vehicle, dearest, True)


@kernel
def find_way_round_closure(world: World, vehicle: Record) -> bool:
    """Set `other_turn` at once, on seeing an obstacle down the road that there is no getting by."""
    if not _is_closed(world, vehicle):
        return False
    lane, dearest = world.turns[vehicle.turn].to_lane, UNREACHABLE_S
    if vehicle.line == NONE:
        world.way_delays[world.lanes[lane].way] = CLOSED_S
        if vehicle.goal != NONE:
            dearest = min(_time_by_closed_lane(world, vehicle, lane), dearest)
    vehicle.other_turn = _best_other_turn(world, vehicle, dearest, False)
    return vehicle.other_turn != NONE


@kernel
def _time_by_closed_lane(world: World, vehicle: Record, lane: int) -> float:
    was_on_route = vehicle.is_on_route
    leave_route(world, vehicle)
    if cost_from(world, vehicle, lane) < CLOSED_S:
        plan_afresh(world, vehicle)
    time = cost_from(world, vehicle, lane)
    vehicle.is_on_route = was_on_route
    return time


@kernel
def divert(world: World, vehicle: Record) -> Hindrance:
    """Take `other_turn`, or else the best there is.

    Round a closure a bus gives up a stop, or it could circle for ever.
    """
    if vehicle.granted:
        return Hindrance.IN_JUNCTION
    if vehicle.other_turn == NONE and vehicle.turn != NONE and may_choose_turn(world, vehicle):
        vehicle.other_turn = _best_other_turn(world, vehicle, UNREACHABLE_S, False)
    if vehicle.other_turn == NONE:
        return Hindrance.NO_OTHER_WAY
    vehicle.machine.has_acted = True
    is_another_way = world.turns[vehicle.other_turn].movement != vehicle.movement
    world.run[0].diversions += is_another_way and vehicle.has_planned_turn
    vehicle.turn = vehicle.other_turn
    accept_current_turn(world, vehicle)
    if vehicle.line != NONE and vehicle.refusal == Cause.ROAD_CLOSED:
        line = world.lines[vehicle.line]
        end = line.first_call + line.call_count
        world.run[0].stops_missed += vehicle.service.call < end
        vehicle.service.call = min(vehicle.service.call + 1, end + 1)
    return Hindrance.NONE


@kernel
def _is_closed(world: World, vehicle: Record) -> bool:
    if world.run[0].obstacle_count == 0:
        return False
    hit = look_through(world, vehicle, SIGHT_M)
    if hit.body == NONE or world.bodies[hit.body].type != BodyType.OBSTACLE:
        return False
    lane = world.turns[vehicle.turn].to_lane
    return not could_get_by(world, vehicle, lane, hit.distance, world.bodies[hit.body].box)


@kernel
def _best_other_turn(world: World, vehicle: Record, dearest: float, needs_room: bool) -> int:
    """The open turn from its lane that costs least, and less than `dearest`; or NONE."""
    lane, wanted, best = world.lanes[vehicle.lane], vehicle.turn, NONE
    was_on_route = vehicle.is_on_route
    leave_route(world, vehicle)  # only to weigh the other ways
    for step in range(1, lane.turn_count):
        vehicle.turn = lane.first_turn + (wanted - lane.first_turn + step) % lane.turn_count
        cost = cost_beyond(world, vehicle, vehicle.turn)
        is_open = cost < dearest and not _is_closed(world, vehicle)
        if is_open and not (needs_room and exit_refusal(world, vehicle)[0] != Cause.NONE):
            best, dearest = vehicle.turn, cost
    vehicle.turn, vehicle.is_on_route = wanted, was_on_route
    return best
