"""Finds rings of waiting: standing drivers who each wait for the next."""

from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.exits import overfull_exit
from sim3d.engine.lanes.lateral import abreast, neighbours
from sim3d.engine.lanes.letting_in import is_asked_to_let_in
from sim3d.engine.vehicles.conduct import stops_for
from sim3d.jit import NONE, kernel
from sim3d.machines.terms.behaviour import Stop

LONGEST_RING = 2000  # vehicles
NEARBY_M = 40.0


@kernel
def is_in_ring_of_waiting(world: World, slot: int) -> bool:
    """It may only be waiting for a ring of others, which shows when a marked one comes again."""
    other = marked = slot
    for step in range(1, 1 + min(LONGEST_RING, 2 * world.run[0].vehicle_count)):
        other = waited_for(world, other)
        if other in (NONE, slot, marked):
            break
        if step & step - 1 == 0:  # ever more seldom, so that a ring of any length is found
            marked = other
    return other == slot


@kernel
def waited_for(world: World, slot: int) -> int:
    """The slot of the vehicle that must move before this one can, or NONE."""
    vehicle, capacity = world.vehicles[slot], world.run[0].capacity
    if slot >= capacity:  # a shadow, or a claim
        return slot - capacity if slot < 2 * capacity else NONE
    if vehicle.speed > 0 or vehicle.is_off_lane:
        return NONE
    if stops_for(vehicle, Stop.MERGING_DRIVER) and is_asked_to_let_in(world, vehicle):
        return vehicle.asked_by
    if stops_for(vehicle, Stop.LANE_GAP) and vehicle.lanes_to_change != 0:
        return _in_wanted_lane(world, slot)
    in_old_lane = world.lane_links[slot + capacity].ahead if vehicle.shift != 0 else NONE
    if in_old_lane != NONE and world.vehicles[in_old_lane].id == vehicle.leader:
        return in_old_lane
    if to_line(world, vehicle) >= 0 and world.lane_links[slot].ahead != NONE:
        return world.lane_links[slot].ahead
    if vehicle.turn == NONE:
        return NONE
    lane = world.turns[vehicle.turn].to_lane
    if not (vehicle.granted or vehicle.exit_full_for > 0):  # its roundabout may be blocked
        lane = overfull_exit(world, vehicle.lane)
    return NONE if lane == NONE else world.lane_queues[lane].last


@kernel
def _in_wanted_lane(world: World, slot: int) -> int:
    """Whoever is alongside in the next lane, or else close ahead there."""
    vehicle = world.vehicles[slot]
    lane = vehicle.lane + min(max(vehicle.lanes_to_change, -1), 1)
    nose = abreast(world, vehicle, lane)
    ahead, behind = neighbours(world, lane, nose)
    if ahead != NONE and world.vehicles[ahead].along < nose + NEARBY_M:
        return ahead
    is_alongside = behind != NONE and world.vehicles[behind].along > nose - vehicle.length - 2
    return behind if is_alongside else NONE
