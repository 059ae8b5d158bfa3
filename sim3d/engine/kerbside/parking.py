"""What a driver senses of a parking bay or a delivery, and what their behaviour does about it."""

import math

from sim3d.engine.core.codes import BodyType, Cause, Driver
from sim3d.engine.core.path_geometry import place_on
from sim3d.engine.core.rng import Purpose, exponential, uniform
from sim3d.engine.core.state_machines import bit, holds
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.berths import (
    CROSSED_LANE,
    OWN_LANE,
    can_all_stop,
    claim_crossed_lane,
    claim_slot,
    drop_claims,
    has_claim,
    is_crossed_lane_free,
    is_gap_free,
    join_lane,
    leave_lane,
    release_berth,
    stake_claim,
)
from sim3d.engine.kerbside.manoeuvre import arcs_length
from sim3d.engine.lanes.lateral import is_path_clear
from sim3d.engine.lanes.letting_in import ask_for_gap
from sim3d.engine.lanes.pulling_over import give_up_halt
from sim3d.engine.routing.lane_planning import choose_turn
from sim3d.engine.routing.route_choice import forget_junction
from sim3d.engine.vehicles.conduct import is_in_lane
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Act
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.kerbside.parking import AXLE_M
from sim3d.network.vehicle_kinds import OVERHANG

ROLLING_PAST_MPS = 2.5  # a bay, so that whoever follows can stop short of it
SLOWING_MPS2 = 1.3
BEHIND_BAY_M = 0.5
OVERRUN_M = 0.7  # beyond the end of its arcs, where a car means to stop
CLEAR_AHEAD_M = 2.5  # of lane, beyond a car that has pulled out
ROUND_PERSON_M = 0.8
FOREWARNED_CROWDING = 2.2  # of a follower, who has seen it signal and slow down
ASKING_AFTER_S, PATIENCE_S = 8.0, 25.0
SHORTEST_STAY_S = 20.0
DRIVER_OVERDUE_S = 180.0


@kernel
def has_bay(vehicle: Record) -> bool:
    return vehicle.berth != NONE and vehicle.line == NONE


@kernel
def _bay_tail(berth: Record) -> float:
    return berth.along - AXLE_M - BEHIND_BAY_M


@kernel
def lined_up_at(vehicle: Record, berth: Record) -> float:
    """Where the nose is, when the car is straight in its lane at the end of the arcs."""
    return berth.along + berth.run + (1 - OVERHANG) * vehicle.length


@kernel
def speed_past_bay(world: World, vehicle: Record) -> float:
    to_bay = _bay_tail(world.berths[vehicle.berth]) + vehicle.length - vehicle.along
    to_bay -= vehicle.speed * 0.7
    return math.sqrt(ROLLING_PAST_MPS**2 + 2 * SLOWING_MPS2 * max(to_bay, 0.0))


@seldom
def sense_kerbside(world: World, vehicle: Record) -> int:
    percepts = bit(Percept.HAS_DELIVERY, vehicle.delivery != NONE)
    if not has_bay(vehicle):
        return percepts
    is_claimed, tick = has_claim(world, vehicle, OWN_LANE), world.run[0].tick
    if not vehicle.is_off_lane:
        return (
            percepts
            | bit(Percept.BAY_AHEAD, True)
            | bit(Percept.AT_BAY, _is_at_bay(world, vehicle))
        )
    is_in = vehicle.out_of_bay == 0 and vehicle.speed == 0
    is_overdue = (tick - vehicle.stay_until) * world.run[0].dt > DRIVER_OVERDUE_S
    is_over = 0 <= vehicle.stay_until <= tick and (vehicle.driver == Driver.INSIDE or is_overdue)
    return (
        percepts
        | bit(Percept.OUT_OF_LANE, True)
        | bit(Percept.IN_BAY, is_in)
        | bit(Percept.STAY_IS_OVER, is_over)
        | bit(Percept.MAY_PULL_OUT, is_claimed and not vehicle.is_reversing)
    )


@kernel
def _is_lined_up(world: World, vehicle: Record) -> bool:
    is_there = vehicle.along >= lined_up_at(vehicle, world.berths[vehicle.berth])
    return is_there and vehicle.speed == 0 and has_claim(world, vehicle, OWN_LANE)


@kernel
def _is_at_bay(world: World, vehicle: Record) -> bool:
    crosses = world.berths[vehicle.berth].crossed_lane != NONE
    return _is_lined_up(world, vehicle) and (not crosses or has_claim(world, vehicle, CROSSED_LANE))


@kernel
def stays_parked(vehicle: Record) -> bool:
    """Whether a car that is off its lane has begun its stay, and has no claim left to drop."""
    is_done = not (vehicle.is_reversing or holds(vehicle.machine, Percept.MAY_PULL_OUT))
    is_parked = has_bay(vehicle) and vehicle.machine.behaviour.act == Act.PARK
    return is_parked and is_done and vehicle.stay_until != NONE


@seldom
def settle_parking(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    act = vehicle.machine.behaviour.act
    if not vehicle.is_off_lane:
        _approach(world, slot)
    elif act == Act.PARK and vehicle.out_of_bay == 0 and vehicle.speed == 0:
        _park(world, vehicle)
    elif act == Act.WAIT_TO_LEAVE and not has_claim(world, vehicle, OWN_LANE):
        _look_for_gap(world, slot)


@kernel
def _approach(world: World, slot: int) -> None:
    """Roll past the bay, keep the lane behind free, and wait until cyclists are out of the way."""
    vehicle = world.vehicles[slot]
    berth, act = world.berths[vehicle.berth], vehicle.machine.behaviour.act
    tail, halt_at = _bay_tail(berth), lined_up_at(vehicle, berth) + OVERRUN_M
    is_going = vehicle.halt_lane == berth.lane and vehicle.halt_at == halt_at
    if not is_going and act == Act.GO_TO_BAY and can_reach_bay(world, vehicle, berth, 0.0):
        vehicle.halt_lane, vehicle.halt_at, vehicle.sees_line = berth.lane, halt_at, False
    elif not (is_going and is_in_lane(vehicle) and vehicle.lane == berth.lane):
        if is_going or not can_reach_bay(world, vehicle, berth, 0.0):
            _give_up_bay(world, vehicle)
    elif not has_claim(world, vehicle, OWN_LANE):
        _claim_behind(world, slot, tail)
    elif (
        act == Act.REVERSE_IN and _is_at_bay(world, vehicle) and not _is_anyone_near(world, vehicle)
    ):
        vehicle.out_of_bay = arcs_length(berth) + vehicle.along - lined_up_at(vehicle, berth)
        vehicle.halt_lane, vehicle.stay_until, vehicle.is_reversing = NONE, NONE, True
        leave_lane(world, slot)
    elif _is_lined_up(world, vehicle):
        if is_crossed_lane_free(world, vehicle, tail, halt_at):
            claim_crossed_lane(world, vehicle, tail, halt_at)
        _lose_patience(world, vehicle)


@kernel
def _lose_patience(world: World, vehicle: Record) -> None:
    """Nobody waits at a bay for ever: those in the way may be stuck in the queue behind."""
    run = world.run[0]
    if vehicle.stay_until == NONE:
        vehicle.stay_until = run.tick + int(PATIENCE_S / run.dt)
    elif vehicle.stay_until < run.tick:
        _give_up_bay(world, vehicle)


@kernel
def can_reach_bay(world: World, vehicle: Record, berth: Record, spare: float) -> bool:
    """Whether it could slow down gently, by the time that its tail is abreast of the bay's."""
    slowing = max(vehicle.speed**2 - ROLLING_PAST_MPS**2, 0.0) / (2 * vehicle.braking)
    is_in_time = vehicle.along + slowing + spare < _bay_tail(berth) + vehicle.length
    return is_in_time and vehicle.lane == berth.lane and is_in_lane(vehicle) and not vehicle.granted


@kernel
def _claim_behind(world: World, slot: int, tail: float) -> None:
    vehicle = world.vehicles[slot]
    if vehicle.along - vehicle.length < tail:
        return
    if can_all_stop(world, vehicle.lane, world.lane_links[slot].behind, tail, FOREWARNED_CROWDING):
        stake_claim(world, vehicle, OWN_LANE, tail, vehicle.along - 0.01)
    elif vehicle.along - vehicle.length > tail + AXLE_M:
        _give_up_bay(world, vehicle)


@kernel
def _give_up_bay(world: World, vehicle: Record) -> None:
    """Drive on without parking. The bay is then offered to another driver."""
    use = world.berths[vehicle.berth].use
    world.kerb_due[use] -= 1 / max(world.kerb_uses[use].rate, 1e-9)
    release_berth(world, vehicle)
    give_up_halt(world, vehicle)


@kernel
def _park(world: World, vehicle: Record) -> None:
    drop_claims(world, vehicle)
    vehicle.is_reversing = False
    if vehicle.stay_until == NONE:
        world.run[0].parkings += 1
        begin_stay(world, vehicle, False)


@kernel
def begin_stay(world: World, vehicle: Record, is_at_start: bool) -> None:
    """A stay that is under way at the start has any part of its time left."""
    run, berth = world.run[0], world.berths[vehicle.berth]
    mean = world.kerb_uses[berth.use].stay
    least = 0.0 if is_at_start else min(SHORTEST_STAY_S, mean)
    stay = least + (mean - least) * exponential(world, vehicle.key, Purpose.STAY, vehicle.draws)
    vehicle.stay_until = run.tick + int(stay / run.dt)
    gets_out = Driver.AWAY.value if is_at_start else Driver.GETTING_OUT.value
    vehicle.driver = gets_out if run.drivers_get_out and berth.door != NONE else Driver.INSIDE.value


@kernel
def _is_anyone_near(world: World, vehicle: Record) -> bool:
    """Whether a person is in the road where it would manoeuvre. Later, they keep off."""
    box = vehicle.box
    reach = world.berths[vehicle.berth].run + 2 * vehicle.length + CLEAR_AHEAD_M
    centre = box.x, box.y, box.z
    for found in range(gather(world, BodyType.PERSON_ON_ROAD.value, centre, reach, reach)):
        other = world.bodies[world.found[found]].box
        if _is_needed(world, vehicle, other.x, other.y, 0.0):
            return True
    return False


@kernel
def _is_needed(world: World, vehicle: Record, x: float, y: float, beyond: float) -> bool:
    """Whether a point lies on the ground of its manoeuvre, or so far `beyond` its sides."""
    berth = world.berths[vehicle.berth]
    tail, nose = _bay_tail(berth), lined_up_at(vehicle, berth) + CLEAR_AHEAD_M
    place = place_on(world, world.lanes[berth.lane].path, (tail + nose) / 2)
    ahead = (x - place.x) * place.dx + (y - place.y) * place.dy
    left = (y - place.y) * place.dx - (x - place.x) * place.dy - berth.aside / 2
    half_width = abs(berth.aside) / 2 + 2 * vehicle.box.half_width + ROUND_PERSON_M
    return abs(ahead) < (nose - tail) / 2 + ROUND_PERSON_M and abs(left) < half_width + beyond


@kernel
def is_owed_a_turn(world: World, vehicle: Record, person: Record) -> bool:
    """Whether someone at the kerb would cross in the way of a car that has long waited to leave."""
    is_waiting = vehicle.machine.behaviour.act == Act.WAIT_TO_LEAVE and has_bay(vehicle)
    if person.on_road or not is_waiting or vehicle.machine.ticks * world.run[0].dt < PATIENCE_S:
        return False
    return _is_needed(world, vehicle, person.box.x, person.box.y, person.passage.length)


@kernel
def _look_for_gap(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    berth, machine = world.berths[vehicle.berth], vehicle.machine
    tail, nose = _bay_tail(berth), lined_up_at(vehicle, berth) + CLEAR_AHEAD_M
    is_free = is_gap_free(world, berth.lane, tail, nose) and not _is_anyone_near(world, vehicle)
    if machine.ticks * world.run[0].dt > ASKING_AFTER_S:
        ask_for_gap(world, slot, berth.lane, tail)
        if berth.crossed_lane != NONE:
            ask_for_gap(world, slot, berth.crossed_lane, tail + berth.crossed_by)
    if is_free and is_crossed_lane_free(world, vehicle, tail, nose):
        if is_path_clear(world, vehicle, tail, nose):
            stake_claim(world, vehicle, OWN_LANE, tail, nose)
            claim_crossed_lane(world, vehicle, tail, nose)
    elif not has_claim(world, vehicle, OWN_LANE):
        machine.cause, machine.blocked_by = Cause.NO_GAP.value, NONE


@seldom
def book_parking(world: World, slot: int) -> None:
    """A claim grows with the car that rolls past its bay; one that is out of it joins the lane."""
    vehicle = world.vehicles[slot]
    berth = world.berths[vehicle.berth]
    if not vehicle.is_off_lane and has_claim(world, vehicle, OWN_LANE):
        claim = world.vehicles[claim_slot(world, vehicle.berth, OWN_LANE)]
        claim.along, claim.length = vehicle.along - 0.01, vehicle.along - 0.01 - _bay_tail(berth)
    elif vehicle.out_of_bay >= arcs_length(berth) and not vehicle.is_reversing:
        release_berth(world, vehicle)
        vehicle.driver, vehicle.out_of_bay = Driver.INSIDE.value, 0.0
        forget_junction(world, vehicle)
        choose_turn(world, vehicle)
        join_lane(world, slot)


@seldom
def unload(world: World, vehicle: Record) -> None:
    """Stand for a delivery's time, which counts from coming to rest."""
    run = world.run[0]
    if vehicle.delivery == NONE or vehicle.speed > 0:
        return
    if vehicle.stay_until == NONE:
        use = world.kerb_uses[vehicle.delivery]
        share = 0.5 + uniform(world, vehicle.key, Purpose.STAY, vehicle.draws) if use.rate else 1.0
        vehicle.stay_until = run.tick + int(share * use.stay / run.dt)
    elif vehicle.stay_until <= run.tick:
        vehicle.delivery = NONE
        run.deliveries += 1
