"""Choosing a place to stand in the kerb lane, and swerving to the kerb there."""

import math

from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.path_geometry import swerve_end
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lateral import SHIFT_S, has_other_lane, is_path_clear, is_straight
from sim3d.engine.lanes.mandatory_lane_change import easy_change
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.vehicles.braking import FIRM_MPS2, stopping_distance
from sim3d.engine.vehicles.conduct import AT_HALT_M, front_axle, has_own_halt, stops_for
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Stop
from sim3d.network.kerbside.stops import PULL_IN_LENGTH_M
from sim3d.network.vehicle_kinds import OVERHANG

BRISK_MPS2 = 3.0
KERB_GAP_M = 0.25
OVERSHOOT_M = 15.0  # farther past its target than this, a driver goes round the block instead
PASSING_ROOM_M = 30.0, 18.0  # before and beyond its nose, that others need to get round it


@kernel
def plan_halt(world: World, vehicle: Record, wanted: float, to_kerb: bool) -> Hindrance:
    """Settle on where to stand: with its nose at `wanted`, or with NaN as soon as it can."""
    if vehicle.granted or vehicle.clearing:
        return Hindrance.IN_JUNCTION
    if vehicle.shift != 0 or vehicle.passing.aside != 0 or vehicle.filtering.aside != 0:
        return Hindrance.BETWEEN_LANES
    lane = int(world.lanes[vehicle.lane].open_from[vehicle.kind])
    lane += world.lanes[lane].opens_at > 0 and has_other_lane(world, lane, vehicle)
    place = _place_for(world, vehicle, lane, wanted, to_kerb)
    if math.isnan(place) or (vehicle.passed_by != NONE and not vehicle.is_held_still):
        return Hindrance.NO_ROOM_TO_STOP
    vehicle.halt_lane, vehicle.halt_at, vehicle.sees_line = lane, place, False
    choose_turn(world, vehicle)
    return Hindrance.NONE


@kernel
def _place_for(world: World, vehicle: Record, lane: int, wanted: float, to_kerb: bool) -> float:
    if vehicle.pull_in.aside != 0:  # it keeps to the swerve that it is in, or else finishes that
        place = vehicle.pull_in.back + OVERHANG * vehicle.length
        can_stop = vehicle.along + stopping_distance(vehicle.speed, FIRM_MPS2) < place + AT_HALT_M
        return place if can_stop and not abs(wanted - place) > OVERSHOOT_M else math.nan
    length = world.lanes[lane].path.length - world.lanes[lane].box
    swerve = _swerve_room(vehicle) * to_kerb
    changes = abs(vehicle.lane - lane) * (easy_change(world, vehicle) + SHIFT_S * vehicle.speed)
    braking = stopping_distance(vehicle.speed, BRISK_MPS2)
    first, last = vehicle.along + max(braking, swerve) + changes, length - max(swerve, 1.0)
    if math.isnan(wanted):
        if length > PASSING_ROOM_M[0] + PASSING_ROOM_M[1]:
            first, last = max(first, PASSING_ROOM_M[0]), min(last, length - PASSING_ROOM_M[1])
        is_fit = first <= last and is_straight(world, lane, first - swerve, 2 * swerve)
        return first if is_fit else math.nan
    wanted = max(wanted, vehicle.length + swerve + changes)  # the first place past a junction
    return max(min(wanted, last), first) if first <= min(last, wanted + OVERSHOOT_M) else math.nan


@kernel
def _swerve_room(vehicle: Record) -> float:
    """The road in which both axles get over, with a little to spare."""
    return PULL_IN_LENGTH_M + (1 - 2 * OVERHANG) * vehicle.length + 1.0


@kernel
def give_up_halt(world: World, vehicle: Record) -> None:
    if has_own_halt(vehicle):
        vehicle.halt_lane = NONE
        if not vehicle.granted:
            choose_turn(world, vehicle)


@kernel
def swerve_to_kerb(world: World, vehicle: Record) -> None:
    """Plan the swerve of one that is in the lane of its halt, if there is still road for it."""
    swerve, is_own = vehicle.pull_in, vehicle.stop == NONE
    swerve.length = PULL_IN_LENGTH_M if is_own else world.stops[vehicle.stop].pull_in_length
    swerve.start = vehicle.halt_at - (1 - OVERHANG) * vehicle.length - swerve.length
    swerve.back = vehicle.halt_at - OVERHANG * vehicle.length
    if front_axle(vehicle) > swerve.start or _has_cyclist_by_kerb(world, vehicle):
        return
    if not is_own:
        swerve.aside = -world.stops[vehicle.stop].pull_in
    elif vehicle.shift == 0 and is_straight(world, vehicle.lane, swerve.start, 2 * swerve.length):
        room = world.lanes[vehicle.lane].kerb_room - KERB_GAP_M
        swerve.aside = min(vehicle.box.half_width - room - vehicle.riding_line, -0.01)
    if swerve.aside != 0 and not is_path_clear(world, vehicle, vehicle.along, vehicle.halt_at):
        swerve.aside = 0.0


@kernel
def _has_cyclist_by_kerb(world: World, vehicle: Record) -> bool:
    """Whether one is filtering beside it, or about to be."""
    slot: int = world.lane_queues[vehicle.lane].first
    while slot != NONE:
        other = world.vehicles[slot]
        if other.filtering.aside != 0 and abs(other.along - vehicle.along) < 2 * vehicle.length:
            return True
        slot = world.lane_links[slot].behind
    return False


@kernel
def end_swerve(vehicle: Record) -> None:
    """Once it is back in its lane; or before it has begun, if it is no longer wanted."""
    swerve = vehicle.pull_in
    is_wanted = vehicle.lane == vehicle.halt_lane and (
        vehicle.stop == NONE or stops_for(vehicle, Stop.BUS_STOP)
    )
    is_over = vehicle.along >= swerve_end(vehicle, swerve)
    if is_over or (not is_wanted and front_axle(vehicle) < swerve.start):
        swerve.aside = 0.0
