"""A cyclist's way to the front of a queue at a signal: along the kerb, past those who stand.

They stay in the lane's queue, and move up it as they draw level with each nose.
"""

from sim3d.engine.core import linked_lists
from sim3d.engine.core.path_geometry import swerve_end, to_line
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lateral import is_path_clear, is_straight
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.car_following import (
    can_brake_for,
    find_leaders,
    is_standing_by,
    leaves_room,
)
from sim3d.engine.vehicles.conduct import front_axle, is_in_lane
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Act
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.roads.cross_section import FILTERING_M
from sim3d.network.vehicle_kinds import BICYCLE

SHORTEST_M, LONGEST_M, SWERVE_S = 2.5, 5.0, 0.9
BACK_PAST_LINE_M = 1.6  # so that the tail is clear of whoever waits at the line
LEVEL_M = 0.4  # from a standing driver's nose, where the cyclist counts as in front
CLEAR_M = 0.5
NEAR_M = 15.0  # behind a queue, where a cyclist decides


@seldom
def sense_filtering(world: World, slot: int) -> int:
    vehicle = world.vehicles[slot]
    if vehicle.filtering.aside != 0:
        is_open = front_axle(vehicle) < vehicle.filtering.back
    else:
        is_open = is_in_lane(vehicle) and vehicle.lanes_to_change == 0 and vehicle.halt_lane == NONE
        is_open = is_open and to_line(world, vehicle) > 2 * LONGEST_M and not vehicle.clearing
    return bit(Percept.WAY_PAST_QUEUE, is_open and _has_one_to_pass(world, slot))


@kernel
def _has_one_to_pass(world: World, slot: int) -> bool:
    """Whether the next ahead is held by the signal, and leaves room along the kerb."""
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    if ahead == NONE or vehicle.granted or vehicle.turn == NONE or to_line(world, vehicle) < 0:
        return False
    other, signal = world.vehicles[ahead], world.turns[vehicle.turn].signal
    gap, has_begun = other.along - other.length - vehicle.along, vehicle.filtering.aside != 0
    has_room_to_swerve = gap > _swerve_length(vehicle) + STORAGE_GAP_M
    is_near = gap < 2 * NEAR_M if has_begun else has_room_to_swerve and gap < NEAR_M
    is_held = signal != NONE and world.aspects[signal] != Aspect.GREEN and is_standing_by(other)
    return is_near and is_held and leaves_room(world, vehicle, other)


@kernel
def _swerve_length(vehicle: Record) -> float:
    return min(max(SWERVE_S * vehicle.speed, SHORTEST_M), LONGEST_M)


@seldom
def settle_filtering(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    swerve = vehicle.filtering
    if swerve.aside == 0:
        if vehicle.machine.behaviour.act == Act.FILTER and sense_filtering(world, slot):
            _begin(world, vehicle)
    elif vehicle.along >= swerve_end(vehicle, swerve):
        swerve.aside = 0.0
    elif _has_one_to_pass(world, slot):
        _move_up(world, slot)
    elif front_axle(vehicle) < swerve.back and _is_clear_to_return(world, slot):
        swerve.back = min(swerve.back, max(front_axle(vehicle), swerve.start + swerve.length))


@kernel
def _begin(world: World, vehicle: Record) -> None:
    swerve, line = vehicle.filtering, world.lanes[vehicle.lane].path.length
    swerve.aside, swerve.start, swerve.back = (
        -FILTERING_M,
        front_axle(vehicle),
        line + BACK_PAST_LINE_M,
    )
    swerve.length = _swerve_length(vehicle)
    is_open = is_straight(world, vehicle.lane, swerve.start, line - swerve.start)
    if not (is_open and is_path_clear(world, vehicle, vehicle.along, line)):
        swerve.aside = 0.0


@kernel
def _move_up(world: World, slot: int) -> None:
    vehicle, ahead, links = world.vehicles[slot], world.lane_links[slot].ahead, world.lane_links
    other = world.vehicles[ahead]
    is_level = other.speed == 0 and vehicle.along > other.along - LEVEL_M
    gap = vehicle.along - vehicle.length - other.along
    if vehicle.is_filtering and (is_level or can_brake_for(world, other, vehicle.speed, gap)):
        linked_lists.remove(world.lane_queues[vehicle.lane], links, ahead)
        linked_lists.insert_behind(world.lane_queues[vehicle.lane], links, ahead, slot)
        find_leaders(world, ahead)


@kernel
def _is_clear_to_return(world: World, slot: int) -> bool:
    """Whether nobody is beside it."""
    vehicle, link = world.vehicles[slot], world.lane_links[slot]
    if vehicle.is_alongside or to_line(world, vehicle) < 0:
        return False
    behind = link.behind
    while behind != NONE and world.vehicles[behind].kind == BICYCLE:
        behind = world.lane_links[behind].behind
    return behind == NONE or world.vehicles[behind].along < vehicle.along - vehicle.length - CLEAR_M
