"""Asking the traffic in a lane to keep the mouth of a driveway clear."""

from sim3d.engine.core.world import World
from sim3d.engine.lanes.lateral import neighbours
from sim3d.engine.lanes.letting_in import (
    COURTEOUS_MPS2,
    LEAST_ROOM_M,
    ask_to_stay_behind,
    ask_to_stay_out,
    is_asked_to_let_in,
    is_asked_to_stay_out,
    leaves_junction_clear,
)
from sim3d.engine.vehicles.braking import (
    FIRM_MPS2,
    QUEUE_GAP_M,
    QUEUED_MPS,
    STILL_MPS,
    stopping_distance,
)
from sim3d.jit import NONE, kernel

SLOW_MPS, QUEUE_REACH_M = 4.0, 15.0
BY_JUNCTION_M = 30.0  # farther down the lane, a driver can be asked once they are on it


@kernel
def ask_to_keep_clear(world: World, lane: int, tail: float, is_due: bool, is_moving: bool) -> None:
    """The first who could stay behind a place; or else those who are about to enter the lane.

    Before it is due, only one who is slow anyway, or who has begun to make room. A junction is held
    only while what is in the way `is_moving`, as a standing queue may be waiting for that junction.
    """
    behind, request = neighbours(world, lane, tail)[1], world.lane_requests[lane]
    while behind != NONE and not _could_stay_behind(world, behind, tail):
        behind = world.lane_links[behind].behind
    if behind != NONE and leaves_junction_clear(world, behind, tail):
        _ask_driver(world, behind, tail, is_due)
    elif is_moving and (tail < BY_JUNCTION_M or behind != NONE):
        is_held = is_asked_to_stay_out(world, lane)
        if (is_held and request.slot == NONE) or (is_due and not is_held):
            ask_to_stay_out(world, NONE, lane)


@kernel
def _ask_driver(world: World, slot: int, tail: float, is_due: bool) -> None:
    """Ask them, unless they are making room for someone on the street or a nearer driveway."""
    other = world.vehicles[slot]
    is_asked = is_asked_to_let_in(world, other)
    is_nearer = other.asked_at < world.run[0].tick or tail - other.along < other.room_gap
    is_free = not is_asked or (other.asked_by == NONE and is_nearer)
    if is_free and (is_due or is_asked or other.speed < QUEUED_MPS):
        ask_to_stay_behind(world, NONE, slot, tail, 0.0)


@kernel
def _could_stay_behind(world: World, slot: int, tail: float) -> bool:
    other = world.vehicles[slot]
    if slot >= world.run[0].capacity or other.granted or other.shift != 0:
        return False
    gap = tail - other.along
    if is_asked_to_let_in(world, other):
        return stopping_distance(other.speed, FIRM_MPS2) + LEAST_ROOM_M < gap
    return stopping_distance(other.speed, COURTEOUS_MPS2) + QUEUE_GAP_M < gap


@kernel
def is_backed_up(world: World, lane: int, tail: float, nose: float) -> bool:
    """Whether slow traffic is on a stretch of lane, or just beyond it."""
    return _has_slow_one(world, lane, tail, nose + QUEUE_REACH_M, SLOW_MPS)


@kernel
def stands_across(world: World, lane: int, tail: float, nose: float) -> bool:
    return _has_slow_one(world, lane, tail, nose, STILL_MPS)


@kernel
def _has_slow_one(world: World, lane: int, tail: float, nose: float, speed: float) -> bool:
    slot = world.lane_queues[lane].first
    while slot != NONE and world.vehicles[slot].along > tail:
        other = world.vehicles[slot]
        if other.speed < speed and other.along - other.length < nose:
            return True
        slot = world.lane_links[slot].behind
    return False
