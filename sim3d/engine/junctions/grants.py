"""Who holds leave to enter a junction.

A grant reserves room beyond, and covers the turn up to its waiting point. Once the holder is
`cleared`, it covers the rest too.
"""

from sim3d.engine.core import linked_lists
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import LINE_GAP_M, STORAGE_GAP_M
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import KINDS, Control

CRAWL_MPS, LEAVING_MPS = 1.0, 2.0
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
def margin_of(world: World, conflict: Record, other: Record, vehicle: Record) -> Record:
    """How the two vehicles' kinds pass each other, at a conflict of `vehicle`'s turn."""
    return world.margins[conflict.first_margin + other.kind * KINDS + vehicle.kind]


@kernel
def may_request(vehicle: Record) -> bool:
    """Whether the vehicle's state lets it ask for a grant."""
    is_in_lane = vehicle.shift == 0 and vehicle.passing.aside == 0 and vehicle.passed_by == NONE
    is_free = vehicle.halt_lane == NONE and not (vehicle.is_alongside or vehicle.is_off_lane)
    return vehicle.machine.behaviour.asks and is_in_lane and is_free


@kernel
def holds_whole_turn(holder: Record) -> bool:
    return holder.cleared or holder.clearing


@kernel
def is_asked_for(vehicle: Record, is_early: bool, is_whole: bool) -> bool:
    """Whether a request takes in some ground, which lies before the waiting point if `is_early`."""
    return not vehicle.granted if is_early else is_whole


@kernel
def to_waiting_point(world: World, vehicle: Record) -> float:
    return to_line(world, vehicle) + world.turns[vehicle.turn].wait_at[vehicle.kind]


@kernel
def grant(world: World, slot: int, is_whole: bool) -> None:
    vehicle = world.vehicles[slot]
    vehicle.granted, vehicle.cleared = True, is_whole
    world.last_grants[vehicle.lane] = world.run[0].tick * world.run[0].dt
    linked_lists.append(world.turn_queues[vehicle.turn], world.turn_links, slot)
    reserve_exit(world, vehicle)


@kernel
def reserve_exit(world: World, vehicle: Record) -> None:
    lane = world.turns[vehicle.turn].to_lane
    if world.reserved_length[lane] < 1e-6:
        world.shortened_by[lane] = 0.0
    world.reserved_length[lane] += vehicle.length + STORAGE_GAP_M
    world.shortened_by[lane] = max(world.shortened_by[lane], vehicle.changing_room)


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
    vehicle.granted = vehicle.cleared = False
    world.reserved_length[world.turns[vehicle.turn].to_lane] -= vehicle.length + STORAGE_GAP_M


@kernel
def room_on(world: World, lane_index: int, behind: int) -> tuple[float, float]:
    """How far along a lane a newcomer's nose is sure to get, and the length taken before it.

    It joins in front of the slot `behind`; or with NONE, after all who are on their way.
    """
    lane = world.lanes[lane_index]
    room = ENDLESS_M if lane.control == Control.GATE else lane.path.length - LINE_GAP_M - lane.box
    reserved_length: float = world.reserved_length[lane_index] if behind == NONE else 0.0
    taken = reserved_length
    slot = world.lane_queues[lane_index].first
    while slot != NONE and slot != behind:
        other = world.vehicles[slot]
        slot = world.lane_links[slot].behind
        taken += other.length + STORAGE_GAP_M
        if _is_leaving(world, other):
            continue
        if other.speed < CRAWL_MPS:
            room = min(room, other.along)
        room = min(room, other.along + other.halt_gap)
        if other.halt_lane != NONE and other.driveway == NONE:
            room = min(room, other.halt_at)
        room -= other.length + STORAGE_GAP_M
    if reserved_length > 1e-6 and lane.control != Control.GATE:
        room = min(room, lane.path.length - world.shortened_by[lane_index])
    return room - reserved_length, taken


@kernel
def _is_leaving(world: World, vehicle: Record) -> bool:
    """Whether it is under way, with nothing in sight that could keep it on its lane."""
    if not vehicle.cleared or vehicle.speed < LEAVING_MPS or vehicle.hazard != NONE:
        return False
    turn = world.turns[vehicle.turn]
    if turn.signal == NONE:
        return turn.keeps_clear and not turn.is_on_ring
    green_left = world.rings[world.signal_rings[turn.signal]].green_left
    is_green = world.aspects[turn.signal] == Aspect.GREEN
    return is_green and to_line(world, vehicle) < green_left * vehicle.speed
