"""The way out of a junction, and whether it has room."""

from sim3d.engine.core.codes import FIXED, Cause
from sim3d.engine.core.world import World
from sim3d.engine.junctions.arrival_times import is_coming
from sim3d.engine.junctions.grants import room_on
from sim3d.engine.junctions.loops import would_crowd_loop, would_fill_ring
from sim3d.engine.lanes.lane_blockage import SLACK_M, pulling_out_gap
from sim3d.engine.lanes.letting_in import id_of_asker, is_asked_to_stay_out
from sim3d.engine.vehicles.braking import STORAGE_GAP_M
from sim3d.engine.vehicles.conduct import is_heavy
from sim3d.engine.vehicles.rays import NOTHING_M, Hit, cast_beam, is_fixed
from sim3d.geometry.index import ANY_HEIGHT, gather, holds_any
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import Control

RING_FORESIGHT_M = 22.0
WIDEST_BEAM_M = 10.0  # to either side of the turn, with any swerve
FLOWING_WAIT_S = 8.0
SHORT_LANE_M, RUNNING_MPS, OPEN_FOR_S = 40.0, 2.0, 10.0
SAVED_AFTER_S = 20.0  # of waiting for room, after which it is saved for a driver


@kernel
def exit_refusal(world: World, vehicle: Record) -> tuple[Cause, int]:
    """Whether the vehicle might have to stop before its tail is out of the junction."""
    turn = world.turns[vehicle.turn]
    if would_crowd_loop(world, vehicle, turn.to_lane):
        return Cause.LOOP_FULL, NONE
    if is_asked_to_stay_out(world, turn.to_lane):
        return Cause.LETTING_IN, id_of_asker(world, world.lane_requests[turn.to_lane].slot)
    room, taken = room_on(world, turn.to_lane, NONE)
    if room < vehicle.length:
        if turn.is_on_ring and _is_flowing(world, turn.to_lane):
            room += RING_FORESIGHT_M
        elif not is_heavy(vehicle) and _is_short_and_open(world, turn.to_lane):
            room += vehicle.length + STORAGE_GAP_M
    if world.lanes[turn.to_lane].is_entered_freely:
        taken = 0.0
    elif room < vehicle.length:
        last = world.lane_queues[turn.to_lane].last
        return Cause.EXIT_FULL, world.vehicles[last].id if last != NONE else NONE
    elif would_fill_ring(world, vehicle, turn.to_lane, room):
        return Cause.LOOP_FULL, NONE
    claimant = _claimant(world, turn.to_lane)
    if claimant != NONE and world.vehicles[claimant].exit_wait > vehicle.exit_wait:
        other = world.vehicles[claimant]
        if room < vehicle.length + STORAGE_GAP_M + other.length:
            return Cause.EXIT_FULL, other.id
    needed = taken + vehicle.length + pulling_out_gap(world, vehicle, turn.to_lane) + SLACK_M
    hit = look_through(world, vehicle, needed)
    if hit.body == NONE:
        return Cause.NONE, NONE
    return Cause.EXIT_OBSTRUCTED, world.bodies[hit.body].id


@kernel
def _is_short_and_open(world: World, index: int) -> bool:
    """Whether traffic is running through a lane so short that its room would limit the flow.

    A car then follows those on their way to it. If they stop after all, it is caught at the exit.
    """
    lane = world.lanes[index]
    if lane.path.length > SHORT_LANE_M or Control.YIELD.value <= lane.control <= Control.STOP.value:
        return False
    slot = world.lane_queues[index].first
    while slot != NONE:
        other = world.vehicles[slot]
        if other.speed < RUNNING_MPS or other.refusal != Cause.NONE or other.line != NONE:
            return False
        slot = world.lane_links[slot].behind
    for turn in range(lane.first_turn, lane.first_turn + lane.turn_count):
        if not _is_open(world, world.turns[turn]):
            return False
    return world.shortened_by[index] == 0


@kernel
def _is_open(world: World, turn: Record) -> bool:
    if turn.signal != NONE:
        ring = world.rings[world.signal_rings[turn.signal]]
        if world.aspects[turn.signal] != Aspect.GREEN or ring.green_left < OPEN_FOR_S:
            return False
    last = world.lane_queues[turn.to_lane].last
    return last == NONE or world.vehicles[last].speed > RUNNING_MPS


@kernel
def _is_flowing(world: World, lane: int) -> bool:
    """Whether a full lane should have room again by the time a driver is round the roundabout.

    If it has not, the ring is blocked for a while. So this never holds on the way to another ring
    that may be blocked, or the two could wait for each other.
    """
    slot = world.lane_queues[lane].first
    if slot != NONE:
        first = world.vehicles[slot]
        is_held = first.exit_full_for > 0 or first.waited > FLOWING_WAIT_S or first.hazard != NONE
        if is_held or (not is_coming(first) and first.speed == 0):
            return False
    return overfull_exit(world, lane) == NONE


@kernel
def overfull_exit(world: World, lane_index: int) -> int:
    """A lane out of the roundabout at a lane's end that more are bound for than it holds."""
    way = world.ways[world.lanes[lane_index].way]
    for beside in range(way.first_lane, way.first_lane + way.lane_count):
        lane = world.lanes[beside]
        for index in range(lane.first_turn, lane.first_turn + lane.turn_count):
            turn = world.turns[index]
            if turn.is_on_ring and room_on(world, turn.to_lane, NONE)[0] < -STORAGE_GAP_M:
                return turn.to_lane
    return NONE


@kernel
def look_through(world: World, vehicle: Record, beyond: float) -> Hit:
    """The first fixed thing in the junction or just beyond, and how far along the next lane."""
    turn, start = world.turns[vehicle.turn], world.lanes[vehicle.lane].path.length
    next_lane = start + turn.path.length
    end = next_lane + min(beyond, world.lanes[turn.to_lane].path.length)
    if not _has_fixed_thing_near(world, turn, max(turn.path.length, end - next_lane)):
        return Hit(NOTHING_M, NONE)
    while True:
        hit = cast_beam(world, vehicle, start, end)
        if hit.body == NONE or is_fixed(world.bodies[hit.body]):
            return Hit(start + hit.distance - next_lane, hit.body)
        start += hit.distance + 0.5  # a person will move on; look beyond


@kernel
def _has_fixed_thing_near(world: World, turn: Record, reach: float) -> bool:
    """Whether one is near the end of a turn. This is much cheaper than casting the beam."""
    if not holds_any(world, FIXED):
        return False
    end, reach = world.samples[world.lanes[turn.to_lane].path.first_sample], reach + WIDEST_BEAM_M
    return gather(world, FIXED, (end.x, end.y, ANY_HEIGHT), reach, reach) > 0


@kernel
def _claimant(world: World, lane: int) -> int:
    """The slot of a vehicle for which room on a lane is being saved, or NONE.

    Without this, short vehicles would take each gap before it grew long enough for a truck.
    """
    slot: int = world.exit_claims[lane]
    if slot == NONE:
        return NONE
    other = world.vehicles[slot]
    is_waiting = other.id != NONE and not other.granted and other.exit_wait > SAVED_AFTER_S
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
