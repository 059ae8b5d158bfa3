"""One driver asks another for room: to change lane, or to get out of a side road."""

from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import QUEUE_GAP_M
from sim3d.engine.vehicles.car_following import FAR_M
from sim3d.engine.vehicles.lateral import abreast, neighbours
from sim3d.jit import NONE, Record, kernel

LEAST_ROOM_M = 1.8  # one who has come nearer than this is in the way, and drives on
COURTEOUS_MPS2 = 2.0  # the most that a driver brakes to let another in


@kernel
def ask_to_be_let_in(world: World, slot: int, asked: int) -> None:
    other = world.vehicles[asked]
    other.asked_by, other.asked_at, other.room_gap = slot, world.run[0].tick, FAR_M


@kernel
def is_asked_to_let_in(world: World, vehicle: Record) -> bool:
    return vehicle.asked_by != NONE and vehicle.asked_at >= world.run[0].tick - 1


@kernel
def ask_for_lane(world: World, slot: int, lane: int) -> None:
    """Ask the first driver on a lane who could fall in behind in comfort.

    One who needs the asker's lane falls back even from alongside, or the two would block each other.
    """
    vehicle = world.vehicles[slot]
    nose = abreast(world, vehicle, lane)
    behind = neighbours(world, lane, nose)[1]
    while behind != NONE:
        other = world.vehicles[behind]
        gap = nose - vehicle.length - other.along
        closing = max(other.speed**2 - vehicle.speed**2, 0.0) / (2 * COURTEOUS_MPS2)
        is_asked_again = other.asked_by == slot and is_asked_to_let_in(world, other)
        can_stay_behind = gap - closing > (LEAST_ROOM_M if is_asked_again else QUEUE_GAP_M)
        would_swap = other.lanes_to_change * vehicle.lanes_to_change < 0
        is_free = behind < world.run[0].capacity and not other.granted and other.shift == 0
        if is_free and (can_stay_behind or would_swap):
            ask_to_be_let_in(world, slot, behind)
            other.room_gap, other.room_speed = gap, vehicle.speed
            return
        behind = world.lane_links[behind].behind
