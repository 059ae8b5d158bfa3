"""Two drivers who need each other's lanes. Abreast, each would bar the other, so one hangs back."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.lanes.lane_blockage import change_over_at
from sim3d.engine.lanes.lateral import abreast
from sim3d.engine.lanes.mandatory_lane_change import (
    WAITING_SLACK_M,
    can_stop_at,
    last_waiting_place,
    must_change_for_turn,
)
from sim3d.engine.vehicles.braking import FIRM_MPS2, STORAGE_GAP_M, stopping_distance
from sim3d.jit import NONE, Record, kernel, seldom

STAGGER_M = 9.0
LEAST_GAP_M = STORAGE_GAP_M - WAITING_SLACK_M


@seldom
def find_place_to_hang_back(world: World, vehicle: Record) -> None:
    """It reads other vehicles, so no thread may be sensing or moving them meanwhile."""
    place, early = math.inf, _early_place(world, vehicle)
    slot = _next_to_swap(world, vehicle, _first_beside(world, vehicle))
    while slot != NONE:
        other = world.vehicles[slot]
        if _is_to_go_second(world, vehicle, other):
            place = min(place, _place_behind(world, vehicle, other))
        elif other.along > abreast(world, vehicle, other.lane) - vehicle.length - LEAST_GAP_M:
            early = math.inf  # it goes first, and must draw ahead to do so
        slot = _next_to_swap(world, vehicle, world.lane_links[slot].behind)
    vehicle.hangs_back_at = min(place, early)


@kernel
def _early_place(world: World, vehicle: Record) -> float:
    """One whose route is on the kerb side waits a little early, which makes most swaps quick."""
    place = last_waiting_place(world, vehicle) - STAGGER_M
    is_early = vehicle.is_on_route and vehicle.lanes_to_change < 0 and place > 2 * vehicle.length
    return place if is_early and can_stop_at(vehicle, place) else math.inf


@seldom
def would_bar_swap(world: World, moved: Record) -> bool:
    """Whether a change would end beside one who needs the new lane, too late for either to stop."""
    slot = _next_to_swap(world, moved, _first_beside(world, moved))
    while slot != NONE:
        other = world.vehicles[slot]
        if max(_spare_room(world, moved, other), _spare_room(world, other, moved)) < 0:
            return True
        slot = _next_to_swap(world, moved, world.lane_links[slot].behind)
    return False


@kernel
def hangs_back_for(world: World, vehicle: Record, other: Record) -> bool:
    is_swap = _needs_lane_of(vehicle, other) and _needs_lane_of(other, vehicle)
    return is_swap and _is_to_go_second(world, vehicle, other)


@kernel
def _needs_lane_of(vehicle: Record, other: Record) -> bool:
    return (other.lane - vehicle.lane) * vehicle.lanes_to_change > 0 and must_change_for_turn(
        vehicle
    )


@kernel
def _first_beside(world: World, vehicle: Record) -> int:
    return world.lane_queues[vehicle.lane + (1 if vehicle.lanes_to_change > 0 else -1)].first


@kernel
def _next_to_swap(world: World, vehicle: Record, slot: int) -> int:
    """The first driver, from a slot of the next lane backwards, who needs this one's lane."""
    while slot != NONE:
        if slot < world.run[0].capacity and _needs_lane_of(world.vehicles[slot], vehicle):
            break
        slot = world.lane_links[slot].behind
    return slot


@kernel
def _is_to_go_second(world: World, vehicle: Record, other: Record) -> bool:
    """The one who is behind hangs back, unless it is too late for that."""
    if _spare_room(world, vehicle, other) < -WAITING_SLACK_M:
        return False
    if _spare_room(world, other, vehicle) < -WAITING_SLACK_M:
        return True
    # Both measure along the same lane, so that on a bend too they agree.
    if vehicle.lane < other.lane:
        return vehicle.along < abreast(world, other, vehicle.lane)
    return abreast(world, vehicle, other.lane) <= other.along


@kernel
def _spare_room(world: World, vehicle: Record, other: Record) -> float:
    """How far short of its place behind the other a driver could stop, and be in one lane."""
    stops_at = vehicle.along + stopping_distance(vehicle.speed, FIRM_MPS2)
    if vehicle.shift != 0:
        stops_at = max(stops_at, change_over_at(vehicle) + WAITING_SLACK_M / 2)
    return _place_behind(world, vehicle, other) - stops_at


@kernel
def _place_behind(world: World, vehicle: Record, other: Record) -> float:
    """Where a driver leaves room for the other to pull in ahead, from its last waiting place."""
    tail = last_waiting_place(world, other) - other.length
    return tail - STORAGE_GAP_M + vehicle.along - abreast(world, vehicle, other.lane)
