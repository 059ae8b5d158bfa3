"""How far a driver who needs another lane may go without it, and where and how long they wait."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.junctions.loops import would_crowd_loop
from sim3d.engine.lanes.lane_blockage import (
    END_GAP_M,
    change_over_at,
    is_lane_closed,
    shortest_change,
    shortest_shift,
)
from sim3d.engine.lanes.lateral import is_straight, neighbours
from sim3d.engine.vehicles.braking import FIRM_MPS2, stopping_distance
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.network.tables.lane_graph import MOST_SHORTENING
from sim3d.network.vehicle_kinds import OVERHANG

WAITING_SLACK_M = 1.0
POCKET_PATIENCE_S = 120.0  # a full pocket empties once a cycle
DRIVEWAY_PATIENCE_S = 5.0  # then they turn into it across the lane


@kernel
def change_by(world: World, vehicle: Record) -> float:
    """Where the nose may be, at the farthest, when a change is over."""
    if vehicle.halt_lane != NONE and not is_lane_closed(world, vehicle):
        return vehicle.halt_at - END_GAP_M
    return world.lanes[vehicle.lane].changes_until - END_GAP_M


@kernel
def last_chance(world: World, vehicle: Record) -> float:
    """The farthest that the nose may be, to make the changes that its movement needs."""
    return change_by(world, vehicle) - abs(vehicle.lanes_to_change) * shortest_change(vehicle)


@kernel
def easy_change(world: World, vehicle: Record) -> float:
    """The road for one change, with room to spare. On a bend, the lane beside may be shorter."""
    lane = world.lanes[vehicle.lane]
    shortening = min(lane.width * lane.path.curvature, MOST_SHORTENING)
    return (1 + shortening) * shortest_change(vehicle) + WAITING_SLACK_M


@kernel
def last_waiting_place(world: World, vehicle: Record) -> float:
    place = change_by(world, vehicle) - abs(vehicle.lanes_to_change) * easy_change(world, vehicle)
    return max(place, vehicle.length + WAITING_SLACK_M)  # no change starts with a tail in the way


@seldom
def waiting_place(world: World, vehicle: Record) -> float:
    """Where to wait for a gap: at a pocket's mouth, behind others, or else at the last."""
    place = last_waiting_place(world, vehicle)
    if must_change_for_turn(vehicle):
        place = min(place, vehicle.hangs_back_at)
    opens_at = _mouth(world, vehicle)
    mouth = opens_at + OVERHANG * vehicle.length + WAITING_SLACK_M
    if opens_at > 0 and can_stop_at(vehicle, mouth):
        return min(place, mouth)
    if not joins_queue(vehicle):
        return place
    back = vehicle.queue_back
    return min(place, back) if can_stop_at(vehicle, back) and back > 2 * vehicle.length else place


@kernel
def can_stop_at(vehicle: Record, place: float) -> bool:
    return vehicle.along + stopping_distance(vehicle.speed, FIRM_MPS2) < place + WAITING_SLACK_M


@kernel
def joins_queue(vehicle: Record) -> bool:
    """One who knows the way joins the back of their lane's queue, if they can still stop for it.

    Beside its front they could not get in until it had all gone, and would block their own lane.
    """
    return must_change_for_turn(vehicle) and vehicle.is_on_route


@seldom
def find_back_of_queue(world: World, vehicle: Record) -> None:
    """It reads other vehicles, so no thread may be sensing or moving them meanwhile."""
    lane = vehicle.lane + vehicle.lanes_to_change
    behind = neighbours(world, lane, vehicle.along)[1]
    changes_m = abs(vehicle.lanes_to_change) * easy_change(world, vehicle)
    mouth = world.lanes[lane].opens_at + OVERHANG * vehicle.length + WAITING_SLACK_M
    back = max(room_on(world, lane, behind)[0], mouth + easy_change(world, vehicle))
    vehicle.queue_back = back - changes_m


@kernel
def to_waiting_place(world: World, vehicle: Record) -> float:
    """Never short of where a change that is under way will be over."""
    place = waiting_place(world, vehicle)
    if vehicle.shift != 0:
        place = max(place, change_over_at(vehicle) + WAITING_SLACK_M / 2)
    return place - vehicle.along


@kernel
def must_change(vehicle: Record) -> bool:
    """Whether its own lane would take it off its route for good."""
    return vehicle.lanes_to_change != 0 and vehicle.lane_patience == math.inf


@kernel
def must_change_for_turn(vehicle: Record) -> bool:
    return must_change(vehicle) and vehicle.halt_lane == NONE


@kernel
def patience(world: World, vehicle: Record) -> float:
    """How long a driver will stand for a lane."""
    if vehicle.halt_lane != NONE:
        return POCKET_PATIENCE_S if vehicle.driveway == NONE else DRIVEWAY_PATIENCE_S
    if _mouth(world, vehicle) > 0 and world.turns[vehicle.turn].movement != vehicle.movement:
        return max(vehicle.lane_patience, POCKET_PATIENCE_S)
    # A queue beside a full loop would shut in those who must leave it first.
    is_shut_out = would_crowd_loop(world, vehicle, vehicle.lane + vehicle.lanes_to_change)
    return 0.0 if is_shut_out and not must_change(vehicle) else vehicle.lane_patience


@kernel
def _mouth(world: World, vehicle: Record) -> float:
    """Where the lane opens, if the next change is into a pocket and can start there; else 0."""
    lane = vehicle.lane + vehicle.lanes_to_change
    mouth: float = world.lanes[lane].opens_at if abs(vehicle.lanes_to_change) == 1 else 0.0
    is_usable = mouth > 0 and is_straight(world, lane, mouth, shortest_shift(vehicle))
    return mouth if is_usable else 0.0
