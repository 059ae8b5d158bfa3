"""Leaving a lane for a berth and joining it again, and the ground that is claimed meanwhile.

A claim is a standing shadow that belongs to the berth. Traffic stops for it as for any vehicle.
"""

from sim3d.engine.core import linked_lists
from sim3d.engine.core.agent_rows import NEVER
from sim3d.engine.core.codes import Cause
from sim3d.engine.core.path_geometry import swerve_end
from sim3d.engine.core.world import World
from sim3d.engine.lanes.lateral import neighbours
from sim3d.engine.vehicles.braking import FIRM_MPS2, STORAGE_GAP_M, stopping_distance
from sim3d.engine.vehicles.car_following import FAR_M, can_follow, find_leaders
from sim3d.engine.vehicles.conduct import add_stored, make_inert
from sim3d.engine.vehicles.rays import NOTHING_M, clear_hazard
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row

OWN_LANE, CROSSED_LANE = 0, 1
CROWDING = 1.4  # the most at which a driver is made to stop for a claim
STOPPED_SHORT_M = 0.3
CLAIM_HALF_WIDTH_M = 9.0  # so that no cyclist tries to get past one


@kernel
def claim_slot(world: World, berth: int, which: int) -> int:
    return 2 * world.run[0].capacity + 2 * berth + which


@kernel
def has_claim(world: World, vehicle: Record, which: int) -> bool:
    return world.vehicles[claim_slot(world, vehicle.berth, which)].id != NONE


@kernel
def is_gap_free(world: World, lane: int, tail: float, nose: float) -> bool:
    """Whether nobody is on a stretch, or bound for it, and those behind could stop in comfort."""
    ahead, behind = neighbours(world, lane, tail)
    if ahead != NONE and world.vehicles[ahead].along - world.vehicles[ahead].length < nose:
        return False
    return can_all_stop(world, lane, behind, tail, CROWDING)


@kernel
def can_all_stop(world: World, lane: int, behind: int, tail: float, crowding: float) -> bool:
    """Whether those from the slot `behind` on, or else those bound for the lane, could stop."""
    if behind == NONE:
        coming = world.reserved_length[lane]
        limit = world.lanes[lane].speed_limit
        return coming < 1e-6 or tail > stopping_distance(limit, FIRM_MPS2) + coming
    first, slot = world.vehicles[behind], behind
    while slot != NONE:
        other = world.vehicles[slot]
        if other.passing.aside != 0 and swerve_end(other, other.passing) > tail - STORAGE_GAP_M:
            return False
        slot = world.lane_links[slot].behind
    gap = tail - first.along
    has_stopped = first.speed == 0 and gap > STOPPED_SHORT_M
    return not first.granted and (has_stopped or can_follow(world, first, 0.0, gap, crowding))


@kernel
def stake_claim(world: World, vehicle: Record, which: int, tail: float, nose: float) -> None:
    """`tail` and `nose` count along the berth's own lane."""
    berth, slot = world.berths[vehicle.berth], claim_slot(world, vehicle.berth, which)
    claim = world.vehicles[slot]
    copy_row(claim, vehicle)
    make_inert(claim)
    claim.lane = berth.crossed_lane if which == CROSSED_LANE else berth.lane
    claim.along, claim.length = nose + berth.crossed_by * which, nose - tail
    claim.speed = claim.shift = claim.passing.aside = 0.0
    claim.halt_gap, claim.lanes_to_change, claim.box.half_width = NOTHING_M, 0, CLAIM_HALF_WIDTH_M
    claim.granted = claim.cleared = claim.clearing = claim.hazard_is_fixed = False
    claim.free_speed = world.lanes[claim.lane].speed_limit
    ahead = neighbours(world, claim.lane, claim.along)[0]
    linked_lists.insert_behind(world.lane_queues[claim.lane], world.lane_links, slot, ahead)


@kernel
def is_crossed_lane_free(world: World, vehicle: Record, tail: float, nose: float) -> bool:
    berth = world.berths[vehicle.berth]
    if berth.crossed_lane == NONE or has_claim(world, vehicle, CROSSED_LANE):
        return True
    return is_gap_free(world, berth.crossed_lane, tail + berth.crossed_by, nose + berth.crossed_by)


@kernel
def claim_crossed_lane(world: World, vehicle: Record, tail: float, nose: float) -> None:
    has_one = world.berths[vehicle.berth].crossed_lane != NONE
    if has_one and not has_claim(world, vehicle, CROSSED_LANE):
        stake_claim(world, vehicle, CROSSED_LANE, tail, nose)


@kernel
def drop_claims(world: World, vehicle: Record) -> None:
    for which in range(CROSSED_LANE + 1):
        slot = claim_slot(world, vehicle.berth, which)
        claim = world.vehicles[slot]
        if claim.id != NONE:
            linked_lists.remove(world.lane_queues[claim.lane], world.lane_links, slot)
            claim.id = NONE


@kernel
def take_berth(world: World, slot: int, berth: int) -> None:
    world.vehicles[slot].berth, world.berth_holders[berth] = berth, slot


@kernel
def release_berth(world: World, vehicle: Record) -> None:
    drop_claims(world, vehicle)
    world.berth_holders[vehicle.berth], vehicle.berth = NONE, NONE


@kernel
def leave_lane(world: World, slot: int) -> None:
    """From here on nobody follows it, and it follows nobody."""
    vehicle = world.vehicles[slot]
    linked_lists.remove(world.lane_queues[vehicle.lane], world.lane_links, slot)
    set_off_lane(world, vehicle)


@kernel
def set_off_lane(world: World, vehicle: Record) -> None:
    vehicle.is_off_lane, vehicle.crowding, vehicle.leader_gap = True, 0.0, FAR_M
    vehicle.leader = vehicle.asked_by = vehicle.rival = NONE
    vehicle.asked_at = NEVER
    vehicle.refusal, vehicle.gap_side, vehicle.sees_line = Cause.NONE.value, 0, False
    clear_hazard(vehicle)
    _count_parked(world, vehicle, 1)


@kernel
def join_lane(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.is_off_lane, vehicle.free_speed = False, max(vehicle.speed, 1.0)
    _count_parked(world, vehicle, -1)
    ahead = neighbours(world, vehicle.lane, vehicle.along)[0]
    linked_lists.insert_behind(world.lane_queues[vehicle.lane], world.lane_links, slot, ahead)
    find_leaders(world, slot)


@kernel
def _count_parked(world: World, vehicle: Record, change: int) -> None:
    """A parked car is no part of the traffic that the gates hold steady."""
    run = world.run[0]
    if vehicle.line == NONE:
        run.parked_count += change
        run.resident_count -= change * (vehicle.stream == NONE)
        add_stored(run, vehicle, -change)
