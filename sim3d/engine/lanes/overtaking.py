"""Overtaking a vehicle that is under way, by the oncoming lane.

The one overtaken may not speed up, nor pass the place where the other means to pull back in.
"""

from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.path_geometry import swerve_end
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lane_blockage import clear_after, shortest_shift
from sim3d.engine.lanes.lateral import SHIFT_S, spare_row
from sim3d.engine.lanes.passing import begin_pass, could_pass, is_stretch_free
from sim3d.engine.vehicles.braking import STORAGE_GAP_M, stopping_distance
from sim3d.engine.vehicles.conduct import front_axle
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row
from sim3d.network.roads.legs import LANE_WIDTH_M
from sim3d.network.vehicle_kinds import OVERHANG

WITHIN_M, WITHIN_S = 15.0, 3.0  # of the vehicle ahead
LEAST_GAIN_MPS, MOST_GAIN_MPS = 1.5, 8.0
MEAN_ACCELERATION = 0.6  # as a share of the greatest, at speed
LONGEST_M = 500.0
CRAWLING_MPS = 1.0
SPARE_S = 1.5  # so that the one overtaken need not brake


@kernel
def vehicle_to_overtake(world: World, slot: int) -> int:
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    if ahead == NONE or ahead >= world.run[0].capacity:
        return NONE
    is_near = _gap(vehicle, world.vehicles[ahead]) < WITHIN_M + WITHIN_S * vehicle.speed
    return ahead if is_near else NONE


@kernel
def _gap(vehicle: Record, other: Record) -> float:
    return other.along - other.length - vehicle.along


@kernel
def overtake(world: World, slot: int, ahead: int) -> Hindrance:
    vehicle, other, moved = world.vehicles[slot], world.vehicles[ahead], spare_row(world)
    limit = world.lanes[vehicle.lane].speed_limit
    top = min(
        limit * vehicle.speed_factor * vehicle.machine.behaviour.pace, other.speed + MOST_GAIN_MPS
    )
    if not could_pass(world, vehicle):
        return Hindrance.NO_LANE
    if top < other.speed + LEAST_GAIN_MPS:
        return Hindrance.NOT_SLOWER
    copy_row(moved, vehicle)
    swerve = moved.passing
    swerve.aside, swerve.start = LANE_WIDTH_M, front_axle(vehicle)
    swerve.length = max(shortest_shift(vehicle), SHIFT_S * max(top, vehicle.speed))
    pulling_out = clear_after(vehicle) * swerve.length
    if other.speed < CRAWLING_MPS and _gap(vehicle, other) < pulling_out + STORAGE_GAP_M:
        return Hindrance.TOO_CLOSE
    may_reach = other.along + _ground_covered(vehicle, other, pulling_out, top)
    back = may_reach + STORAGE_GAP_M + (1 - OVERHANG) * vehicle.length
    swerve.back = max(back, swerve.start + swerve.length)
    is_busy = other.granted or other.passing.aside != 0 or other.passed_by != NONE
    if (
        is_busy
        or vehicle.pull_in.aside != 0
        or swerve_end(moved, swerve) > vehicle.along + LONGEST_M
    ):
        return Hindrance.NO_ROOM_TO_PASS
    hindrance = is_stretch_free(world, slot, world.lane_links[ahead].ahead)
    if hindrance == Hindrance.NONE:
        other.passed_by, other.may_reach = slot, may_reach
        begin_pass(world, slot)
    return hindrance


@kernel
def _ground_covered(vehicle: Record, other: Record, pulling_out: float, top: float) -> float:
    """By the other, until it has been passed, with room to stop gently after that.

    The driver stays behind it while pulling out, and only then speeds up to `top`.
    """
    gap, gain = _gap(vehicle, other), top - other.speed
    closing_up = max((vehicle.speed + other.speed) / 2, CRAWLING_MPS)
    first = max(pulling_out + STORAGE_GAP_M - gap, pulling_out * other.speed / closing_up)
    spare = stopping_distance(other.speed, other.braking) + STORAGE_GAP_M + SPARE_S * other.speed
    to_gain = gap + first - pulling_out + other.length + vehicle.length + STORAGE_GAP_M + spare
    seconds = to_gain / gain + gain / (2 * MEAN_ACCELERATION * vehicle.max_acceleration)
    return first + other.speed * seconds + spare
