"""One driver asks another for room: to change lane, or to get out of a bay or a side road."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.lanes.lane_blockage import shortest_change
from sim3d.engine.lanes.lateral import abreast, neighbours
from sim3d.engine.lanes.mandatory_lane_change import to_waiting_place
from sim3d.engine.lanes.swapping import hangs_back_for
from sim3d.engine.vehicles.braking import QUEUE_GAP_M, QUEUED_MPS, STORAGE_GAP_M
from sim3d.engine.vehicles.car_following import FAR_M, wanted_gap
from sim3d.jit import NONE, Record, kernel

LEAST_ROOM_M = 1.8  # one who has come nearer than this is in the way, and drives on
COURTEOUS_MPS2 = 2.0  # the most that a driver means to brake to let another in
ZIPPING_SHARE = 0.4  # of the road that is left, by which a driver can drop back
LEVELLING_S, MOST_SLOWER_MPS = 3.0, 3.0  # of one who drops back to a gap in the next lane


@kernel
def ask_to_be_let_in(world: World, slot: int, asked: int) -> None:
    other = world.vehicles[asked]
    other.asked_by, other.asked_at, other.room_gap = slot, world.run[0].tick, FAR_M


@kernel
def ask_to_stay_behind(world: World, slot: int, asked: int, tail: float, speed: float) -> None:
    """Ask a driver to keep behind a tail, which is so far along their lane and moves so fast."""
    other = world.vehicles[asked]
    ask_to_be_let_in(world, slot, asked)
    other.room_gap, other.room_speed = tail - other.along, speed


@kernel
def ask_to_stay_out(world: World, slot: int, lane: int) -> None:
    world.lane_requests[lane].slot, world.lane_requests[lane].tick = slot, world.run[0].tick


@kernel
def is_asked_to_let_in(world: World, vehicle: Record) -> bool:
    return vehicle.asked_at >= world.run[0].tick - 1


@kernel
def is_asked_to_stay_out(world: World, lane: int) -> bool:
    """Whether someone needs those about to enter a lane to hold back."""
    return world.lane_requests[lane].tick >= world.run[0].tick - 1


@kernel
def id_of_asker(world: World, slot: int) -> int:
    """NONE for a driver who waits in a driveway, as they have no id yet."""
    return NONE if slot == NONE else world.vehicles[slot].id


@kernel
def ask_for_lane(world: World, slot: int, lane: int) -> None:
    """Ask the first driver on a lane who could stay behind; or else those about to enter it."""
    vehicle = world.vehicles[slot]
    nose = abreast(world, vehicle, lane)
    ahead, first = neighbours(world, lane, nose)
    behind = _first_to_stay_behind(world, slot, first, nose - vehicle.length)
    _drop_behind(world, vehicle, nose, ahead)
    if behind != NONE and leaves_junction_clear(world, behind, nose - vehicle.length):
        ask_to_stay_behind(world, slot, behind, nose - vehicle.length, vehicle.speed)
    elif vehicle.speed == 0 and room_on(world, lane, first)[0] > nose + shortest_change(vehicle):
        ask_to_stay_out(world, slot, lane)


@kernel
def ask_for_gap(world: World, slot: int, lane: int, tail: float) -> None:
    """As `ask_for_lane`, to pull out of a bay. If two ask one driver, the nearer is let in."""
    behind = _first_to_stay_behind(world, slot, neighbours(world, lane, tail)[1], tail)
    if behind == NONE:
        ask_to_stay_out(world, slot, lane)
        return
    other = world.vehicles[behind]
    is_taken = other.asked_by != slot and is_asked_to_let_in(world, other)
    if not (is_taken and other.room_gap < tail - other.along):
        ask_to_stay_behind(world, slot, behind, tail, 0.0)


@kernel
def _first_to_stay_behind(world: World, slot: int, behind: int, tail: float) -> int:
    while behind != NONE and not _could_stay_behind(world, slot, behind, tail):
        behind = world.lane_links[behind].behind
    return behind


@kernel
def _drop_behind(world: World, vehicle: Record, nose: float, ahead: int) -> None:
    """Take the pace that brings the driver level with the gap behind one on the other lane."""
    if ahead == NONE or world.vehicles[ahead].speed < QUEUED_MPS:
        return
    other = world.vehicles[ahead]
    spare = other.along - other.length - nose - wanted_gap(vehicle, vehicle.speed)
    slower = min(-spare / LEVELLING_S, MOST_SLOWER_MPS, other.speed / 2)
    vehicle.gap_speed, vehicle.gap_seen_at = other.speed - slower, world.run[0].tick


@kernel
def levelling_acceleration(world: World, vehicle: Record) -> float:
    if vehicle.gap_seen_at < world.run[0].tick or vehicle.shift != 0:
        return math.inf
    return max(vehicle.gap_speed - vehicle.speed, -COURTEOUS_MPS2)


@kernel
def _could_stay_behind(world: World, slot: int, behind: int, tail: float) -> bool:
    """In moving traffic, one alongside can still drop back.

    So does one who needs the asker's lane, or each would bar the other.
    """
    vehicle, other = world.vehicles[slot], world.vehicles[behind]
    if behind >= world.run[0].capacity or other.granted or other.shift != 0:
        return False
    if other.berth != NONE and other.halt_lane != NONE:  # it is about to stop there anyway
        return False
    closing = max(other.speed**2 - vehicle.speed**2, 0.0) / (2 * COURTEOUS_MPS2)
    is_asked_again = other.asked_by == slot and is_asked_to_let_in(world, other)
    lacking = (LEAST_ROOM_M if is_asked_again else QUEUE_GAP_M) + closing - (tail - other.along)
    would_swap = other.lanes_to_change * vehicle.lanes_to_change < 0
    if lacking < 0:
        return True
    if would_swap and hangs_back_for(world, vehicle, other):  # or each would wait for the other
        return False
    to_go = to_waiting_place(world, vehicle) - 1
    is_rolling = vehicle.speed > QUEUED_MPS and lacking < ZIPPING_SHARE * to_go
    return is_rolling or (would_swap and lacking < to_go)


@kernel
def leaves_junction_clear(world: World, slot: int, tail: float) -> bool:
    """Whether all who are on their way onto the lane would fit, if one stopped behind a tail."""
    lane = world.vehicles[slot].lane
    needed: float = world.reserved_length[lane]
    is_coming = needed > 1e-6
    while slot != NONE:
        needed += world.vehicles[slot].length + STORAGE_GAP_M
        is_coming |= world.vehicles[slot].clearing
        slot = world.lane_links[slot].behind
    return not is_coming or needed < tail or world.lanes[lane].is_entered_freely
