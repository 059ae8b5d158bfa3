"""Who holds leave to enter a junction. A grant covers a turn, its crosswalks and room beyond."""

from sim3d.engine.core import linked_lists
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import LINE_GAP_M, STORAGE_GAP_M
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Control

CRAWL_MPS = 1.0
ENDLESS_M = 1e6


@kernel
def held_turn(holder: Record) -> int:
    return holder.last_turn if holder.clearing else holder.turn


@kernel
def past_line(world: World, holder: Record) -> float:
    """How far a vehicle's nose is beyond the line of the turn that it holds a grant for."""
    if holder.clearing:
        return world.turns[holder.last_turn].path.length + holder.along
    return -to_line(world, holder)


@kernel
def grant(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    vehicle.granted = True
    world.last_grants[vehicle.lane] = world.run[0].tick * world.run[0].dt
    linked_lists.append(world.turn_queues[vehicle.turn], world.turn_links, slot)
    reserve_exit(world, vehicle)


@kernel
def reserve_exit(world: World, vehicle: Record) -> None:
    world.reserved_length[world.turns[vehicle.turn].to_lane] += vehicle.length + STORAGE_GAP_M


@kernel
def return_grant(world: World, slot: int) -> None:
    """Take back the grants of a vehicle still before its line, and of those behind it."""
    while slot != NONE and world.vehicles[slot].granted:
        vehicle = world.vehicles[slot]
        linked_lists.remove(world.turn_queues[vehicle.turn], world.turn_links, slot)
        release_exit(world, vehicle)
        slot = world.lane_links[slot].behind


@kernel
def release_exit(world: World, vehicle: Record) -> None:
    vehicle.granted = False
    world.reserved_length[world.turns[vehicle.turn].to_lane] -= vehicle.length + STORAGE_GAP_M


@kernel
def holder_of_crosswalk(world: World, crosswalk: Record) -> int:
    """The id of a vehicle with a grant whose tail has yet to pass a crosswalk, or NONE."""
    for index in range(
        crosswalk.first_crossing, crosswalk.first_crossing + crosswalk.crossing_count
    ):
        crossing = world.crossings[index]
        slot = world.turn_queues[crossing.turn].first
        while slot != NONE:
            other = world.vehicles[slot]
            if past_line(world, other) < crossing.clear_at[other.kind]:
                return other.id
            slot = world.turn_links[slot].behind
    return NONE


@kernel
def room_on(world: World, lane_index: int, behind: int) -> tuple[float, float]:
    """How far along a lane a newcomer's nose is sure to get, and the length taken before it.

    It joins in front of the slot `behind`; or with NONE, after all who are on their way.
    """
    lane = world.lanes[lane_index]
    room = ENDLESS_M if lane.control == Control.GATE else lane.path.length - LINE_GAP_M
    reserved_length: float = world.reserved_length[lane_index] if behind == NONE else 0.0
    taken = reserved_length
    slot = world.lane_queues[lane_index].first
    while slot != NONE and slot != behind:
        other = world.vehicles[slot]
        if other.speed < CRAWL_MPS:
            room = min(room, other.along)
        room = min(room, other.along + other.halt_gap)
        if other.stop != NONE:
            room = min(room, world.stops[other.stop].along)
        room -= other.length + STORAGE_GAP_M
        taken += other.length + STORAGE_GAP_M
        slot = world.lane_links[slot].behind
    return room - reserved_length, taken
