"""Routes to roads other than those of the gates, for drivers whose chart names a target.

Times from every lane to every road would not fit, so a few rows are shared by those who need them.
"""

from sim3d.engine.core.world import World
from sim3d.engine.routing.lane_planning import may_choose_turn
from sim3d.engine.routing.route_choice import choose_way, has_way_to_goal
from sim3d.engine.routing.route_costs import destination_row, first_destination
from sim3d.engine.routing.turn_costs import has_shares
from sim3d.jit import NONE, Record, kernel


@kernel
def head_for_way(world: World, vehicle: Record, way: int, is_there: bool) -> bool:
    """Make for a way instead of the driver's own goal. Returns whether any road leads there."""
    before, row = vehicle.goal, destination_row(world, way, vehicle.kind)
    leave_destination(world, vehicle)
    if row != NONE:
        vehicle.task.own_goal, vehicle.goal = vehicle.goal, first_destination(world) + row
        if not (is_there or has_way_to_goal(world, vehicle)):
            leave_destination(world, vehicle)
    vehicle.task.must_reroute |= vehicle.goal != before
    return vehicle.goal >= first_destination(world)


@kernel
def leave_destination(world: World, vehicle: Record) -> None:
    if vehicle.goal >= first_destination(world):
        vehicle.goal = vehicle.task.own_goal


@kernel
def keep_route(world: World, vehicle: Record) -> None:
    """Hold on to the row of its destination, and choose a turn for a new goal when that is safe."""
    if vehicle.goal >= first_destination(world):
        world.destinations[vehicle.goal - first_destination(world)].used_at = world.run[0].tick
    if vehicle.task.must_reroute and may_choose_turn(world, vehicle):
        vehicle.has_planned_turn = vehicle.goal != NONE or has_shares(world, vehicle)
        vehicle.task.must_reroute = False
        choose_way(world, vehicle)
