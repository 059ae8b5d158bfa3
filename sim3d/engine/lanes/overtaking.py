"""Overtaking a vehicle that is under way, by the oncoming lane; or a cyclist, where there is room.

The one overtaken may not speed up, nor pass the place where the other means to pull back in.
"""

from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.path_geometry import swerve_end, to_line
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lane_blockage import clear_after, shortest_shift
from sim3d.engine.lanes.lateral import SHIFT_S, shift_seconds, spare_row
from sim3d.engine.lanes.passing import begin_pass, could_pass, hindrance_to_pass
from sim3d.engine.vehicles.braking import STORAGE_GAP_M, stopping_distance
from sim3d.engine.vehicles.conduct import front_axle
from sim3d.engine.vehicles.drivers import wanted_speed
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.vehicle_kinds import BICYCLE, OVERHANG

WITHIN_M, WITHIN_S = 15.0, 3.0  # of the vehicle ahead
LEAST_GAIN_MPS, MOST_GAIN_MPS = 1.5, 8.0
LEAST_CYCLING_GAIN_MPS = 0.7
CYCLIST_BERTH_M = 1.7  # it leaves 1.5 m while the body is still straightening up
HANDLEBARS_M = 0.2  # the least between two cyclists
GLANCE_TICKS, FELT = 5, 0.25  # of crowding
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
def sense_cyclist_ahead(world: World, slot: int) -> int:
    """Now and then a driver looks whether to pass one, which `sense_overtaking` then tries."""
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    vehicle.wants_to_pass = False
    if vehicle.passing.aside != 0:
        return bit(Percept.CYCLIST_TO_PASS, vehicle.passes_cyclist)
    is_looking = (world.run[0].tick + vehicle.key) % GLANCE_TICKS == 0 and vehicle.crowding > FELT
    if is_looking and ahead != NONE and world.vehicles[ahead].kind == BICYCLE:
        has_halt = vehicle.halt_lane != NONE and vehicle.driveway == NONE
        has_plan = has_halt or vehicle.berth != NONE or vehicle.delivery != NONE
        is_free = not has_plan and vehicle.lanes_to_change == 0 and vehicle.hazard == NONE
        vehicle.wants_to_pass = is_free and to_line(world, vehicle) > 0
    return 0


@kernel
def sense_overtaking(world: World, slot: int) -> int:
    vehicle = world.vehicles[slot]
    if not vehicle.wants_to_pass:
        return 0
    vehicle.wants_to_pass, ahead = False, vehicle_to_overtake(world, slot)
    is_under_way = ahead != NONE and world.vehicles[ahead].speed > CRAWLING_MPS
    is_free = is_under_way and _try_overtaking(world, slot, ahead) == Hindrance.NONE
    return bit(Percept.CYCLIST_TO_PASS, is_free)


@kernel
def overtake(world: World, slot: int, ahead: int) -> Hindrance:
    hindrance, other = _try_overtaking(world, slot, ahead), world.vehicles[ahead]
    if hindrance == Hindrance.NONE:
        other.passed_by, other.may_reach = slot, spare_row(world).may_reach
        begin_pass(world, slot)
    return hindrance


@kernel
def _try_overtaking(world: World, slot: int, ahead: int) -> Hindrance:
    """It leaves the pass in the spare row, with how far the other may go meanwhile."""
    vehicle, other, moved = world.vehicles[slot], world.vehicles[ahead], spare_row(world)
    copy_row(moved, vehicle)
    if not _choose_line(world, moved, other):
        return Hindrance.NO_LANE
    top = min(wanted_speed(vehicle) * vehicle.machine.behaviour.pace, other.speed + MOST_GAIN_MPS)
    if top < other.speed + (LEAST_CYCLING_GAIN_MPS if vehicle.kind == BICYCLE else LEAST_GAIN_MPS):
        return Hindrance.NOT_SLOWER
    swerve = moved.passing
    swerve.start, seconds = front_axle(vehicle), shift_seconds(swerve.aside)
    swerve.length = max(
        shortest_shift(vehicle) * seconds / SHIFT_S, seconds * max(top, vehicle.speed)
    )
    pulling_out = clear_after(vehicle) * swerve.length
    if other.speed < CRAWLING_MPS and _gap(vehicle, other) < pulling_out + STORAGE_GAP_M:
        return Hindrance.TOO_CLOSE
    moved.may_reach = other.along + _ground_covered(vehicle, other, pulling_out, top)
    back = moved.may_reach + STORAGE_GAP_M - other.closer_by + (1 - OVERHANG) * vehicle.length
    swerve.back = max(back, swerve.start + swerve.length)
    is_busy = _is_busy(vehicle) or _is_busy(other) or vehicle.pull_in.aside != 0
    if is_busy or swerve_end(moved, swerve) > min(vehicle.along + LONGEST_M, vehicle.turn_in_at):
        return Hindrance.NO_ROOM_TO_PASS
    return hindrance_to_pass(world, slot, world.lane_links[ahead].ahead)


@kernel
def _choose_line(world: World, moved: Record, other: Record) -> bool:
    """Set how far to move over: by a lane, or by the room that a cyclist needs."""
    lane, swerve = world.lanes[moved.lane], moved.passing
    left, edge = lane.oncoming_left, lane.width / 2 + 1e-6 - moved.box.half_width
    moved.passes_cyclist, moved.passes_in_lane = other.kind == BICYCLE, False
    if moved.passes_cyclist:
        touching = other.riding_line + other.box.half_width + moved.box.half_width
        left = touching + CYCLIST_BERTH_M
        if moved.kind == BICYCLE:
            left = max(min(touching + 2 * HANDLEBARS_M, edge), touching + HANDLEBARS_M)
        moved.passes_in_lane = left <= edge
    swerve.aside = left - moved.riding_line
    return moved.passes_in_lane or could_pass(world, moved, left)


@kernel
def _is_busy(vehicle: Record) -> bool:
    is_committed = vehicle.granted or vehicle.clearing or vehicle.berth != NONE
    is_passing = vehicle.passing.aside != 0 or vehicle.passed_by != NONE
    return is_committed or is_passing or vehicle.filtering.aside != 0 or vehicle.shift != 0


@kernel
def _ground_covered(vehicle: Record, other: Record, pulling_out: float, top: float) -> float:
    """How far the other goes until it has been passed, plus room to stop gently after that.

    The driver stays behind it while pulling out, and only then speeds up to `top`.
    """
    gap, gain = _gap(vehicle, other), top - other.speed
    apart, spare_time = STORAGE_GAP_M - other.closer_by, SPARE_S * (other.kind != BICYCLE)
    closing_up = max((vehicle.speed + other.speed) / 2, CRAWLING_MPS)
    first = max(pulling_out + apart - gap, pulling_out * other.speed / closing_up)
    spare = stopping_distance(other.speed, other.braking) + apart + spare_time * other.speed
    to_gain = gap + first - pulling_out + other.length + vehicle.length + apart + spare
    seconds = to_gain / gain + gain / (2 * MEAN_ACCELERATION * vehicle.max_acceleration)
    return first + other.speed * seconds + spare
