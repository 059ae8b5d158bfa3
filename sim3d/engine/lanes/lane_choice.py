"""Which lane a driver wants: the one for their turn, or one that is moving better."""

import math

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.junctions.loops import would_crowd_loop
from sim3d.engine.lanes.lane_blockage import is_lane_closed, shortest_shift
from sim3d.engine.lanes.lane_change_gaps import can_pull_out, try_change
from sim3d.engine.lanes.lateral import SHIFT_S, abreast, has_lane_beside, has_other_lane, neighbours
from sim3d.engine.lanes.letting_in import ask_for_lane
from sim3d.engine.lanes.mandatory_lane_change import must_change, patience, waiting_place
from sim3d.engine.routing.lane_planning import turn_for
from sim3d.engine.routing.turn_costs import cost_by
from sim3d.engine.vehicles.braking import QUEUED_MPS, notice_distance
from sim3d.engine.vehicles.conduct import stops_for
from sim3d.engine.vehicles.drivers import speed_on
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Stop
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.tables.rows import CHANGE_S
from sim3d.network.vehicle_kinds import BICYCLE

GLANCE_S = 1.0  # between two looks at the other lanes
SETTLING_S = 4.0  # after a change
PASSING_GAIN_MPS = 1.2
OPEN_ROAD_M = 500.0  # farther than this from a junction, drivers move back towards the kerb
GAP_WORTH_S = 8.0  # a gap is worth the speed that would close it in this time
LANE_END_M, LANE_END_S = 200.0, 22.0  # before its end, drivers leave a lane
MERGING_LOSS_MPS = 2.0  # on a lane that another joins, so that some move over
OWN_LANE_WORTH_MPS, KERB_WORTH_MPS = 30.0, 4.0
ASKING_M, ASKING_S = 20.0, 4.0  # before they would have to brake for want of a lane
WEAVING_M = 250.0  # within which one who has no other way asks at once, while traffic still moves


@kernel
def sense_lanes(world: World, slot: int) -> int:
    """Set `gap_side` to where a gap is worth looking for, which `look_for_gap` then does."""
    vehicle = world.vehicles[slot]
    vehicle.gap_side = 0
    if not _has_choice(world, vehicle) or is_lane_closed(world, vehicle):
        return bit(Percept.BETWEEN_LANES, vehicle.shift != 0)
    is_waiting = stops_for(vehicle, Stop.LANE_GAP)  # so it must say for whom
    if not vehicle.clearing and (is_waiting or can_pull_out(vehicle, 0.0, shortest_shift(vehicle))):
        needed = min(max(vehicle.lanes_to_change, -1), 1)
        vehicle.gap_side = needed if needed != 0 else _better_side(world, slot)
    return bit(
        Percept.LAST_CHANCE, vehicle.lanes_to_change != 0 and _is_last_chance(world, vehicle)
    )


@kernel
def look_for_gap(world: World, slot: int) -> bool:
    """Try the lane on its `gap_side`, and forget that side unless it has a gap or will ask."""
    vehicle = world.vehicles[slot]
    has_gap = vehicle.gap_side != 0 and try_change(world, slot, vehicle.gap_side)
    if vehicle.gap_side != 0 and not (has_gap or _is_pressed(world, vehicle)):
        vehicle.gap_side = 0
    return has_gap


@kernel
def sense_gaps(world: World, slot: int, has_gap: bool) -> int:
    vehicle = world.vehicles[slot]
    if is_lane_closed(world, vehicle) and _has_choice(world, vehicle):
        vehicle.gap_side = _side_to_go_round(world, slot)
        return bit(Percept.WAY_ROUND, vehicle.gap_side != 0)
    if vehicle.gap_side != 0 and not has_gap:
        ask_for_lane(world, slot, vehicle.lane + vehicle.gap_side)
        vehicle.gap_side = 0
    return bit(Percept.GAP_BESIDE, vehicle.gap_side != 0)


@kernel
def _is_pressed(world: World, vehicle: Record) -> bool:
    """Whether it needs the lane soon enough to ask for room there."""
    is_positioning = vehicle.is_on_route and vehicle.speed > QUEUED_MPS
    if vehicle.lanes_to_change == 0 or (patience(world, vehicle) == 0 and not is_positioning):
        return False
    if would_crowd_loop(world, vehicle, vehicle.lane + vehicle.gap_side):
        return False
    distance = waiting_place(world, vehicle) - vehicle.along
    if (
        (must_change(vehicle) or is_positioning)
        and vehicle.halt_lane == NONE
        and distance < WEAVING_M
    ):
        return True
    return distance < notice_distance(vehicle) + ASKING_S * vehicle.speed + ASKING_M


@kernel
def _has_choice(world: World, vehicle: Record) -> bool:
    is_committed = vehicle.shift != 0 or vehicle.granted
    return not is_committed and has_other_lane(world, vehicle.lane, vehicle)


@kernel
def _side_to_go_round(world: World, slot: int) -> int:
    """Any lane beside it that has a gap will do; first the one towards its turn."""
    vehicle = world.vehicles[slot]
    first = -1 if vehicle.lanes_to_change < 0 else 1
    for side in (first, -first):
        if not vehicle.clearing and try_change(world, slot, side):
            return side
    return 0


@kernel
def _is_last_chance(world: World, vehicle: Record) -> bool:
    if stops_for(vehicle, Stop.LANE_GAP):
        return True
    distance = waiting_place(world, vehicle) - vehicle.along
    is_near = vehicle.speed**2 / 7 < distance + 0.5 and distance < notice_distance(vehicle) + 2
    return is_near and patience(world, vehicle) > 0


@kernel
def _better_side(world: World, slot: int) -> int:
    vehicle, run = world.vehicles[slot], world.run[0]
    if (run.tick + vehicle.key) % int(GLANCE_S / run.dt) != 0 or vehicle.halt_lane != NONE:
        return 0
    return _glance(world, slot)


@seldom
def _glance(world: World, slot: int) -> int:
    vehicle, run = world.vehicles[slot], world.run[0]
    line = to_line(world, vehicle)
    has_settled = (run.tick - vehicle.changed_at) * run.dt > SETTLING_S
    if not has_settled or line < notice_distance(vehicle) + SHIFT_S * vehicle.speed:
        return 0
    best_side, best = 0, _expected_speed(world, vehicle, vehicle.lane, world.lane_links[slot].ahead)
    for side in (-1, 1):
        lane = vehicle.lane + side
        if has_lane_beside(world, vehicle, side) and _serves(world, vehicle, lane):
            ahead = neighbours(world, lane, abreast(world, vehicle, lane))[0]
            bias = 0.2 if side < 0 and line > OPEN_ROAD_M else -PASSING_GAIN_MPS
            bias += _liking(world, slot, side)
            prospect = _expected_speed(world, vehicle, lane, ahead) + bias
            if prospect > best:
                best_side, best = side, prospect
    return best_side


@kernel
def _liking(world: World, slot: int, side: int) -> float:
    """A kind keeps to its own lane unless a berth's claim closes it.

    Among traffic, a cyclist keeps to the kerb.
    """
    vehicle, ahead = world.vehicles[slot], world.lane_links[slot].ahead
    own, other = world.lanes[vehicle.lane], world.lanes[vehicle.lane + side]
    if ahead >= 2 * world.run[0].capacity and vehicle.kind == BICYCLE and own.is_reserved:
        return 0.0
    if own.is_reserved or other.is_reserved:
        return (
            math.copysign(OWN_LANE_WORTH_MPS, own.kinds - other.kinds)
            if own.kinds != other.kinds
            else 0.0
        )
    return -side * KERB_WORTH_MPS if vehicle.kind == BICYCLE else 0.0


@kernel
def _serves(world: World, vehicle: Record, lane: int) -> bool:
    if vehicle.movement == NONE:
        return True
    own = cost_by(world, vehicle, vehicle.lane, vehicle.movement)
    return cost_by(world, vehicle, lane, vehicle.movement) < own + 1.5 * CHANGE_S


@kernel
def _expected_speed(world: World, vehicle: Record, lane: int, ahead: int) -> float:
    """The speed that the driver could hope for on a lane; none on one that is about to end."""
    turn = turn_for(world, vehicle, lane, vehicle.movement)
    is_near_end = to_line(world, vehicle) < max(LANE_END_M, LANE_END_S * vehicle.speed)
    if turn != NONE and world.turns[turn].is_merge and is_near_end:
        return -PASSING_GAIN_MPS
    wanted: float = speed_on(vehicle, world.lanes[lane]) * vehicle.speed_factor
    merging = MERGING_LOSS_MPS * (turn != NONE and world.turns[turn].zips and is_near_end)
    if ahead == NONE:
        return wanted - merging
    if ahead >= 2 * world.run[0].capacity and world.lanes[lane].is_reserved:
        return -OWN_LANE_WORTH_MPS
    other = world.vehicles[ahead]
    spare = other.along - other.length - vehicle.along - 2 * vehicle.headway * other.speed
    return min(wanted, other.speed + max(spare, 0.0) / GAP_WORTH_S) - merging
