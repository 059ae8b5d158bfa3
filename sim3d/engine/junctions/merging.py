"""Where two lanes run into one, drivers fall into single file well before, like a zip."""

from sim3d.engine.core.bodies import body_of
from sim3d.engine.core.codes import BodyType, Cause, Layer
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.braking import notice_distance
from sim3d.jit import NONE, Record, kernel

ZIP_M, ZIP_S = 20.0, 4.0  # before the driver would have to brake for the line


@kernel
def is_zipping(world: World, vehicle: Record) -> bool:
    if vehicle.turn == NONE or vehicle.lanes_to_change != 0 or not world.turns[vehicle.turn].zips:
        return False
    return to_line(world, vehicle) < notice_distance(vehicle) + ZIP_S * vehicle.speed + ZIP_M


@kernel
def next_in_zip(world: World, vehicle: Record, conflict: Record) -> tuple[int, float]:
    """The slot of the nearest vehicle ahead in the other lane, and the gap.

    A queue there is passed, as far as the place where the two lanes take turns.
    """
    mine = to_line(world, vehicle) - conflict.midway
    slot, found, gap = world.lane_queues[world.turns[conflict.turn].from_lane].first, NONE, 0.0
    while slot != NONE:
        other = world.vehicles[slot]
        line = to_line(world, other)
        if (line, other.lane) > (mine, vehicle.lane):
            break
        if slot < world.run[0].capacity:
            is_disabled = body_of(world, Layer.VEHICLES, slot).type == BodyType.DISABLED_VEHICLE
            if is_disabled or other.machine.cause == Cause.IN_THE_WAY:
                break
            keeps_pace = line < ZIP_M or other.speed > vehicle.speed / 2
            if other.turn == conflict.turn and keeps_pace and other.lane != vehicle.lane:
                found, gap = slot, mine - line - other.length
        slot = world.lane_links[slot].behind
    return found, gap
