"""Turning into a driveway, across whatever lanes lie between, and across the sidewalk."""

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.keeping_clear import ask_to_keep_clear
from sim3d.engine.kerbside.sidewalk_crossing import person_in_the_way
from sim3d.engine.lanes.mandatory_lane_change import waiting_place
from sim3d.engine.routing.driveways import (
    GIVING_WAY_M,
    RUN_OUT_M,
    TURN_M,
    TURNING_MPS,
    has_gone_by,
    is_visiting,
    mouth_on,
)
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.routing.route_choice import choose_way
from sim3d.engine.vehicles.braking import STILL_MPS, stopping_distance
from sim3d.engine.vehicles.conduct import is_at_stop, is_at_target, is_worth_passing, stops_for
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Stop
from sim3d.network.kerbside.driveways import HALF_WIDTH_M

CROSSING_S = 2.5  # the least gap, in a lane that is to be crossed
LOOKING_M = 40.0
BRISK_MPS2 = 3.0
ASKING_AFTER_S = 5.0


@kernel
def nears_driveway(vehicle: Record) -> bool:
    """Whether `turn_in` has anything to do."""
    if vehicle.driveway == NONE:
        return False
    return vehicle.halt_lane == NONE or vehicle.turn_in_at - vehicle.along < LOOKING_M


@kernel
def turn_in(world: World, slot: int) -> bool:
    """After a move. Returns whether the vehicle is off the street."""
    vehicle = world.vehicles[slot]
    if has_gone_by(world, vehicle, vehicle.driveway):
        if not vehicle.granted:
            choose_way(world, vehicle)
        return False
    if is_visiting(vehicle):
        return False
    if vehicle.halt_lane == NONE:
        choose_turn(world, vehicle)
    if _has_overshot_lane(world, vehicle):
        vehicle.halt_lane, vehicle.lanes_to_change = vehicle.lane, 0
    if vehicle.lanes_to_change == 0:
        _look_across(world, slot)
    return vehicle.along >= vehicle.turn_in_at + TURN_M


@kernel
def _has_overshot_lane(world: World, vehicle: Record) -> bool:
    """Whether it has come to rest beyond the place from which to change to the one it wants."""
    is_standing = vehicle.lanes_to_change != 0 and vehicle.speed == 0 and vehicle.shift == 0
    return is_standing and vehicle.along > waiting_place(world, vehicle) + GIVING_WAY_M


@kernel
def _look_across(world: World, slot: int) -> None:
    """Move the halt out of the way while the lanes and the sidewalk are free, and back if not."""
    vehicle, gate = world.vehicles[slot], world.gates[world.vehicles[slot].driveway]
    to_turn, is_free = vehicle.turn_in_at + GIVING_WAY_M - vehicle.along, True
    seconds = CROSSING_S + max(to_turn, 0.0) / max(vehicle.speed, TURNING_MPS)
    for lane in range(world.ways[gate.exit_way].first_lane, vehicle.lane):
        mouth = mouth_on(world, gate, lane)
        other = first_in_the_way(world, lane, mouth, seconds, vehicle.id)
        if other != NONE:
            is_free = False
            if vehicle.speed == 0 and to_turn < GIVING_WAY_M:
                _wait_for(world, slot, other, mouth)
    person = _person_to_wait_for(world, vehicle, max(to_turn, 0.0))
    if person != NONE and vehicle.speed == 0 and to_turn < GIVING_WAY_M:
        vehicle.machine.cause, vehicle.machine.blocked_by = Cause.PERSON_ON_SIDEWALK.value, person
    if is_free and person == NONE:
        vehicle.halt_at = vehicle.turn_in_at + TURN_M + RUN_OUT_M
    elif stopping_distance(vehicle.speed, BRISK_MPS2) < to_turn:
        vehicle.halt_at = vehicle.turn_in_at + GIVING_WAY_M
    elif person != NONE and vehicle.speed < TURNING_MPS / 2:  # it was held up in mid-turn
        vehicle.halt_at = min(vehicle.halt_at, vehicle.along)


@kernel
def _person_to_wait_for(world: World, vehicle: Record, to_turn: float) -> int:
    soonest = to_turn / max(vehicle.speed, TURNING_MPS)
    latest = 2 * to_turn / (vehicle.speed + TURNING_MPS)  # as it slows, or gets going, evenly
    return person_in_the_way(world, world.gates[vehicle.driveway], soonest, max(soonest, latest))


@kernel
def _wait_for(world: World, slot: int, blocker: int, mouth: float) -> None:
    vehicle, other = world.vehicles[slot], world.vehicles[blocker]
    vehicle.machine.cause, vehicle.machine.blocked_by = Cause.TRAFFIC_TOO_NEAR.value, other.id
    vehicle.waited += world.run[0].dt
    if vehicle.waited > ASKING_AFTER_S:
        ask_to_keep_clear(world, other.lane, mouth - HALF_WIDTH_M, True, other.speed > STILL_MPS)


@kernel
def first_in_the_way(world: World, lane: int, mouth: float, seconds: float, own_id: int) -> int:
    """The slot of one that is across a driveway, or will be within so long; or NONE."""
    slot: int = world.lane_queues[lane].first
    while slot != NONE:
        other = world.vehicles[slot]
        has_come = other.along + other.speed * seconds > mouth - HALF_WIDTH_M
        is_there = has_come and other.along - other.length < mouth + HALF_WIDTH_M
        if is_there and other.id != own_id and not _is_gone_round(other):
            return slot
        slot = world.lane_links[slot].behind
    return NONE


@kernel
def _is_gone_round(other: Record) -> bool:
    """Nobody waits for one that has parked, nor for one that stands for want of their lane."""
    if other.speed > 0:
        return False
    is_parked = is_worth_passing(other) or is_at_stop(other) or is_at_target(other)
    return is_parked or other.hazard_is_fixed or stops_for(other, Stop.LANE_GAP)
