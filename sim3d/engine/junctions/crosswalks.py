"""A turning driver rolls up to a crosswalk as the last people are leaving it."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import past_line
from sim3d.jit import NONE, Record, kernel
from sim3d.network.tables.rows import Side

ROOM_TO_ROLL_M = 5.0  # a nearer crosswalk is waited for at the line
FORESIGHT_S = 5.0


@kernel
def will_be_clear(world: World, vehicle: Record, crossing: Record) -> bool:
    """Whether all on a crosswalk should be off the road before the vehicle could get there."""
    reach, use = crossing.reach_at[vehicle.kind], world.crosswalk_uses[crossing.crosswalk]
    side = world.movements[world.turns[vehicle.turn].movement].side
    if reach < ROOM_TO_ROLL_M or side == Side.STRAIGHT:
        return False
    arrival_speed = math.sqrt(vehicle.speed**2 + 2 * vehicle.max_acceleration * reach)
    return use.clear_in < min(2 * reach / (vehicle.speed + arrival_speed), FORESIGHT_S)


@kernel
def crosswalk_to_stop_for(world: World, holder: Record) -> tuple[float, int]:
    """How far a vehicle with a grant is from a crosswalk still in use, and the id of who uses it.

    It stops short of that, so nobody's safety rests on the forecast.
    """
    turn, nose = world.turns[holder.turn], past_line(world, holder)
    distance, person = math.inf, NONE
    for index in range(turn.first_crossing, turn.first_crossing + turn.crossing_count):
        crossing = world.crossings[index]
        reach = crossing.reach_at[holder.kind]
        user = world.crosswalk_uses[crossing.crosswalk].user
        if user != NONE and reach >= ROOM_TO_ROLL_M and 0 <= reach - nose < distance:
            distance, person = reach - nose, user
    return distance, person
