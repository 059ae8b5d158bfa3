"""The way out of a junction: whether it has room, and taking another if not."""

from sim3d.engine.core.codes import BodyType, Cause
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.junctions.loops import would_be_trapped, would_crowd_loop
from sim3d.engine.junctions.right_of_way import PATIENCE_S
from sim3d.engine.routing.route_choice import UNREACHABLE_S, accept_current_turn, cost_by
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.lane_blockage import SLACK_M, could_get_by, pulling_out_gap
from sim3d.engine.vehicles.rays import Hit, cast_beam, is_fixed
from sim3d.jit import NONE, Record, kernel

DIVERT_AFTER_S = 8.0
BUS_DIVERTS_AFTER_S = 45.0
BUS_ABANDONS_AFTER_S = 300.0  # by a way from which it cannot get back to its line
SIGHT_M = 120.0  # down the road beyond
CLOSED_S = 600.0  # what a road seen to be closed is thought to cost


@kernel
def exit_refusal(world: World, vehicle: Record) -> tuple[Cause, int]:
    """Whether the vehicle might have to stop before its tail is out of the junction."""
    turn = world.turns[vehicle.turn]
    if would_crowd_loop(world, vehicle, turn.to_lane):
        return Cause.LOOP_FULL, NONE
    room, taken = room_on(world, turn.to_lane, NONE)
    if room < vehicle.length:
        last = world.lane_queues[turn.to_lane].last
        return Cause.EXIT_FULL, world.vehicles[last].id if last != NONE else NONE
    claimant = _claimant(world, turn.to_lane)
    if claimant != NONE and world.vehicles[claimant].exit_wait > vehicle.exit_wait:
        other = world.vehicles[claimant]
        if room < vehicle.length + STORAGE_GAP_M + other.length:
            return Cause.EXIT_FULL, other.id
    needed = taken + vehicle.length + pulling_out_gap(world, vehicle, turn.to_lane) + SLACK_M
    hit = _look_through(world, vehicle, needed)
    if hit.body == NONE:
        return Cause.NONE, NONE
    return Cause.EXIT_OBSTRUCTED, world.bodies[hit.body].id


@kernel
def _look_through(world: World, vehicle: Record, beyond: float) -> Hit:
    """The first fixed thing in the junction or just beyond, and how far along the next lane."""
    turn, start = world.turns[vehicle.turn], world.lanes[vehicle.lane].path.length
    next_lane = start + turn.path.length
    end = next_lane + min(beyond, world.lanes[turn.to_lane].path.length)
    while True:
        hit = cast_beam(world, vehicle, start, end)
        if hit.body == NONE or is_fixed(world.bodies[hit.body]):
            return Hit(start + hit.distance - next_lane, hit.body)
        start += hit.distance + 0.5  # a person will move on; look beyond


@kernel
def _claimant(world: World, lane: int) -> int:
    """The slot of a vehicle for which room on a lane is being saved, or NONE.

    Without this, short vehicles would take each gap before it grew long enough for a truck.
    """
    slot: int = world.exit_claims[lane]
    if slot == NONE:
        return NONE
    other = world.vehicles[slot]
    is_waiting = other.id != NONE and not other.granted and other.exit_wait > PATIENCE_S
    return slot if is_waiting and world.turns[other.turn].to_lane == lane else NONE


@kernel
def wait_for_exit(world: World, slot: int, cause: Cause) -> None:
    vehicle, dt = world.vehicles[slot], world.run[0].dt
    vehicle.exit_full_for += dt
    vehicle.exit_wait = vehicle.exit_wait + dt if cause == Cause.EXIT_FULL else 0.0
    lane = world.turns[vehicle.turn].to_lane
    claimant = _claimant(world, lane)
    if claimant == NONE or world.vehicles[claimant].exit_wait < vehicle.exit_wait:
        world.exit_claims[lane] = slot
    patience = DIVERT_AFTER_S if vehicle.line == NONE else BUS_DIVERTS_AFTER_S
    if vehicle.exit_full_for > patience and vehicle.speed == 0:
        _divert(world, vehicle, True)


@kernel
def avoid_closed_road(world: World, vehicle: Record) -> bool:
    """Divert at once from a road with an obstacle that there is no getting by, if it can be seen.

    A bus gives up its next stop each time, or it could go round the block for ever.
    """
    way = world.lanes[world.turns[vehicle.turn].to_lane].way
    if not (_is_closed(world, vehicle) and _divert(world, vehicle, False)):
        return False
    if vehicle.line == NONE:
        world.way_delays[way] = CLOSED_S
    else:
        line = world.lines[vehicle.line]
        end = line.first_call + line.call_count
        world.run[0].stops_missed += vehicle.service.call < end
        vehicle.service.call = min(vehicle.service.call + 1, end + 1)
    return True


@kernel
def _is_closed(world: World, vehicle: Record) -> bool:
    if world.run[0].obstacle_count == 0:
        return False
    hit = _look_through(world, vehicle, SIGHT_M)
    if hit.body == NONE or world.bodies[hit.body].type != BodyType.OBSTACLE:
        return False
    lane = world.turns[vehicle.turn].to_lane
    return not could_get_by(world, vehicle, lane, hit.distance, world.bodies[hit.body].box)


@kernel
def _divert(world: World, vehicle: Record, needs_room: bool) -> bool:
    """Take the next legal turn that is open, if there is one."""
    lane, wanted = world.lanes[vehicle.lane], vehicle.turn
    for step in range(1, lane.turn_count):
        vehicle.turn = lane.first_turn + (wanted - lane.first_turn + step) % lane.turn_count
        movement = world.turns[vehicle.turn].movement
        fits = vehicle.kind < world.movements[movement].kinds
        fits &= not would_be_trapped(world, vehicle, world.turns[vehicle.turn].to_lane)
        if vehicle.line != NONE and vehicle.exit_full_for < BUS_ABANDONS_AFTER_S:
            fits &= cost_by(world, vehicle, vehicle.lane, movement) < UNREACHABLE_S
        fits = fits and not _is_closed(world, vehicle)
        if fits and not (needs_room and exit_refusal(world, vehicle)[0] != Cause.NONE):
            accept_current_turn(world, vehicle)
            world.run[0].diversions += 1
            return True
    vehicle.turn = wanted
    return False
