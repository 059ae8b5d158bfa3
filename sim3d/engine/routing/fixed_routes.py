"""Keeps a driver to a fixed route, and gives one who is off it a way to its last gate."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.routing.driveways import has_gone_by, own_driveway
from sim3d.engine.routing.route_costs import destination_row, first_destination, plan_routes_to
from sim3d.jit import NONE, Record, kernel


@kernel
def find_step(world: World, vehicle: Record) -> None:
    """A driver is on their route on any road still to come, if the rest of it is open to them."""
    step, way = vehicle.route_step, world.lanes[vehicle.lane].way
    vehicle.is_on_route = False
    if step == NONE or not (vehicle.line != NONE or 0 <= vehicle.goal < len(world.gates)):
        return
    while world.route_steps[step].way != way:
        if world.route_steps[step].movement == NONE:
            return
        step += 1
    vehicle.route_step, row = step, world.route_steps[step]
    driveway = own_driveway(world, vehicle) if row.movement == NONE else NONE
    if driveway != NONE and has_gone_by(world, vehicle, driveway):
        return
    for lane in range(row.first_lane, row.first_lane + row.lane_count):
        vehicle.is_on_route |= world.step_lanes[lane].costs[vehicle.kind] < math.inf


@kernel
def leave_route(world: World, vehicle: Record) -> None:
    """From here on, costs are times to the driver's gate."""
    vehicle.is_on_route = False
    if _needs_detour(world, vehicle):
        vehicle.detour = destination_row(world, world.gates[vehicle.goal].exit_way, vehicle.kind)


@kernel
def _needs_detour(world: World, vehicle: Record) -> bool:
    """A level of fixed routes keeps no times to its gates, until a driver needs one."""
    return len(world.route_costs) == 0 and 0 <= vehicle.goal < len(world.gates)


@kernel
def plan_afresh(world: World, vehicle: Record) -> None:
    """The times to a driver's goal, by what is now known of the queues."""
    if not _needs_detour(world, vehicle):
        plan_routes_to(world, vehicle.goal, vehicle.kind)
    elif vehicle.detour != NONE:
        plan_routes_to(world, first_destination(world) + vehicle.detour, vehicle.kind)
