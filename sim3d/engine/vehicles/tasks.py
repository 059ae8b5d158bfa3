"""A driver's side of a target: the way there, the place to stand, or the gap to keep."""

import math

from sim3d.engine.charts.others import lead_of
from sim3d.engine.charts.targets import (
    begin_task,
    find_target,
    has_new_target,
    is_time_to_rethink,
    target_body,
    track_agent,
)
from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.world import World
from sim3d.engine.lanes.pulling_over import give_up_halt, plan_halt, swerve_to_kerb
from sim3d.engine.routing.destinations import head_for_way, keep_route, leave_destination
from sim3d.engine.routing.nearest import nearest_lane
from sim3d.engine.vehicles.braking import notice_distance, stopping_distance
from sim3d.engine.vehicles.conduct import AT_HALT_M, has_own_halt
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Approach, Side, Target
from sim3d.network.kerbside.stops import PULL_IN_ROOM_M

KEEP_OFF_M = 4.0
CAUGHT_UP_M = 8.0  # more, within which one who stands has reached whomever they follow


@kernel
def has_task(vehicle: Record) -> bool:
    task = vehicle.task
    return vehicle.machine.behaviour.target != NONE or task.target != NONE or task.must_reroute


@seldom
def pursue_task(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    machine, task = vehicle.machine, vehicle.task
    if has_new_target(machine, task):
        goal = vehicle.goal
        leave_destination(world, vehicle)
        give_up_halt(world, vehicle)
        begin_task(machine, task)
        task.must_reroute |= vehicle.goal != goal
    if task.target != NONE:
        machine.hindrance = _pursue(world, slot)
    keep_route(world, vehicle)


@kernel
def _pursue(world: World, slot: int) -> int:
    """Returns what hinders it."""
    vehicle = world.vehicles[slot]
    task, approach = vehicle.task, vehicle.machine.behaviour.approach
    is_here = world.targets[task.target].kind == Target.HERE
    would_stray = approach != Approach.KEEP_OFF and (vehicle.stop != NONE or not is_here)
    if vehicle.line != NONE and would_stray:
        return Hindrance.ON_ITS_LINE.value
    if not is_here:
        track_agent(world, vehicle.machine, task)
        if not has_own_halt(vehicle) and is_time_to_rethink(world, task):
            task.hindrance = _aim(world, slot).value
        if approach != Approach.VISIT:
            _keep_off(world, slot)
        if approach != Approach.VISIT or task.hindrance != Hindrance.NONE:
            return task.hindrance
    return _visit(world, vehicle, is_here).value


@kernel
def _aim(world: World, slot: int) -> Hindrance:
    """Find the target, and the road that it is on."""
    vehicle = world.vehicles[slot]
    task, approach = vehicle.task, vehicle.machine.behaviour.approach
    if not task.is_found:
        hindrance = find_target(world, task, vehicle.id, vehicle.key, vehicle.box, slot)
        if hindrance != Hindrance.NONE:
            leave_destination(world, vehicle)
            return hindrance
    if approach == Approach.KEEP_OFF:
        return Hindrance.NONE
    if task.lane == NONE or task.agent != NONE:
        foot = nearest_lane(world, (task.x, task.y, task.z), 1 << vehicle.kind)
        task.lane, task.along = foot.row, foot.along
    if approach == Approach.FOLLOW and task.vehicle != NONE:
        task.lane = _lane_to_follow_by(world, vehicle, world.vehicles[task.vehicle])
    way = world.lanes[task.lane].way
    is_there = _is_on_way(world, vehicle, way) and task.along > vehicle.along - vehicle.length
    return Hindrance.NONE if head_for_way(world, vehicle, way, is_there) else Hindrance.NO_WAY


@kernel
def _is_on_way(world: World, vehicle: Record, way: int) -> bool:
    return world.lanes[vehicle.lane].way == way


@kernel
def _lane_to_follow_by(world: World, vehicle: Record, other: Record) -> int:
    """The other's, or the one that it turns into if the follower has come that far."""
    is_close = other.granted or _is_on_way(world, vehicle, world.lanes[other.lane].way)
    return world.turns[other.turn].to_lane if is_close and other.turn != NONE else other.lane


@kernel
def _keep_off(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    task = vehicle.task
    task.room = math.inf
    if task.agent != NONE:
        body = target_body(world, task)
        lead = lead_of(world, body, vehicle.box, slot)
        onward = max(body.vx * vehicle.box.dx + body.vy * vehicle.box.dy, 0.0)
        if lead > 0:
            gap = lead - vehicle.box.half_length - body.box.half_length - KEEP_OFF_M
            task.room = gap + stopping_distance(onward, vehicle.braking)
    task.is_reached = vehicle.speed == 0 and task.room < CAUGHT_UP_M


@kernel
def _visit(world: World, vehicle: Record, is_here: bool) -> Hindrance:
    task, hindrance = vehicle.task, Hindrance.NONE
    to_kerb = world.targets[task.target].side == Side.KERB
    if vehicle.along > vehicle.halt_at + 2 * AT_HALT_M:
        give_up_halt(world, vehicle)
    if vehicle.halt_lane == NONE and (
        is_here or _is_on_way(world, vehicle, world.lanes[task.lane].way)
    ):
        wanted = math.nan if is_here else task.along + vehicle.length / 2
        if is_here and vehicle.delivery != NONE:
            place = world.kerb_uses[vehicle.delivery].along
            wanted = place if place > vehicle.along else math.nan
        hindrance = plan_halt(world, vehicle, wanted, to_kerb)
        # One that has gone by its target comes round again, and one that is turning will be there.
        if not is_here and (wanted < vehicle.along or hindrance != Hindrance.NO_ROOM_TO_STOP):
            hindrance = Hindrance.NONE
    is_in_lane = vehicle.lane == vehicle.halt_lane and vehicle.passing.aside == 0
    to_halt = vehicle.halt_at - vehicle.along
    is_nearing = to_halt < notice_distance(vehicle) + PULL_IN_ROOM_M[1]
    if is_in_lane and is_nearing and to_kerb and vehicle.pull_in.aside == 0:
        swerve_to_kerb(world, vehicle)
    task.is_reached = is_in_lane and to_halt < AT_HALT_M and vehicle.speed == 0
    return hindrance
