"""Works out a vehicle's percepts, from the state before anyone moves."""

from sim3d.engine.conditions.weather_and_wear import sense_conditions
from sim3d.engine.core.codes import FIXED, Aspect, BodyType, Cause, Incident
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.steering import is_person
from sim3d.engine.transit.buses import sense_service
from sim3d.engine.vehicles.braking import (
    FIRM_MPS2,
    QUEUED_MPS,
    STILL_MPS,
    STORAGE_GAP_M,
    notice_distance,
    stopping_distance,
)
from sim3d.engine.vehicles.car_following import find_leaders
from sim3d.engine.vehicles.lane_blockage import is_lane_closed, pulling_out_gap, stand_off
from sim3d.engine.vehicles.lane_choice import sense_lanes
from sim3d.engine.vehicles.letting_in import is_asked_to_let_in
from sim3d.engine.vehicles.mandatory_lane_change import must_change, to_waiting_place
from sim3d.engine.vehicles.rays import (
    Hit,
    beam_length,
    cast_from_nose,
    is_fixed,
    side_rays_hit_person,
)
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import holds_any
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.signal import Interval
from sim3d.machines.vehicle import Behaviour, Percept
from sim3d.network.signals.timing import YELLOW_BRAKING_MPS2
from sim3d.network.tables.rows import Control
from sim3d.network.vehicle_kinds import HEADWAY_S

START_GAP_M = 0.4
AT_LINE_M = 1.5
ROLLING_MPS, ROLLING_M = 1.4, 3.0  # a stop, where the level asks for no time at rest
YELLOW_USED = 0.75  # a driver within this share of a short yellow from the line goes on
ON_LINE_M = 0.6  # past it
# A signal learns of a vehicle this far off, and this much sooner.
DETECTOR_M, DETECTOR_S = 10.0, 2.5
SIGHT_MARGIN_M = 12.0  # a sign is seen well before the driver would ask to pass it


@kernel
def sense_vehicle(world: World, slot: int) -> None:
    """All but the gaps in other lanes, which `sense_gaps` and `sense_passing` add."""
    vehicle = world.vehicles[slot]
    find_leaders(world, slot)
    vehicle.machine.percepts = (
        _sense_junction(world, vehicle)
        | _look(world, vehicle)
        | sense_lanes(world, slot)
        | sense_conditions(world, vehicle)
        | (0 if vehicle.line == NONE else sense_service(world, vehicle))
        | bit(Percept.HAS_FAULT, vehicle.incident == Incident.BREAKDOWN)
        | bit(Percept.HAD_ACCIDENT, vehicle.incident == Incident.ACCIDENT)
        | bit(Percept.QUEUE_AHEAD, _has_closed_up(world, vehicle))
    )


@kernel
def _sense_junction(world: World, vehicle: Record) -> int:
    run, line = world.run[0], to_line(world, vehicle)
    vehicle.sees_line |= line < notice_distance(vehicle) + SIGHT_MARGIN_M and vehicle.stop == NONE
    signal = world.turns[vehicle.turn].signal if vehicle.turn != NONE else NONE
    goes_on_red = signal != NONE and _may_go_on_red(world, vehicle, signal)
    has_stop_sign = world.lanes[vehicle.lane].control == Control.STOP or goes_on_red
    vehicle.has_queued |= vehicle.speed < QUEUED_MPS
    at_line = vehicle.speed == 0 and 0 <= line < AT_LINE_M
    if has_stop_sign and run.stop_time == 0:
        at_line = vehicle.speed < ROLLING_MPS and 0 <= line < ROLLING_M
    stop_made = vehicle.stood_at_line > run.stop_time - 1e-9
    if not stop_made:
        vehicle.stood_at_line = max(vehicle.stood_at_line + run.dt, 0.0) if at_line else -run.dt
    if signal != NONE and -ON_LINE_M < line < DETECTOR_M + DETECTOR_S * vehicle.speed:
        world.detector_calls[signal] = run.tick
    is_before_line = vehicle.sees_line and line >= 0
    is_refused = vehicle.refusal != Cause.NONE
    must_stop = vehicle.sees_line and not goes_on_red and _signal_says_stop(world, vehicle, signal)
    return (
        bit(Percept.SIGNAL_SAYS_STOP, must_stop)
        | bit(Percept.STOP_SIGN_AHEAD, has_stop_sign and is_before_line and not stop_made)
        | bit(Percept.AT_LINE, at_line)
        | bit(Percept.STOP_MADE, stop_made)
        | bit(Percept.MUST_GIVE_WAY, is_refused and not vehicle.granted)
        | bit(Percept.MUST_WAIT_INSIDE, is_refused and vehicle.granted)
        | bit(Percept.OTHER_WAY, vehicle.other_turn != NONE)
        | bit(Percept.ASKED_TO_LET_IN, not vehicle.granted and is_asked_to_let_in(world, vehicle))
        | bit(Percept.MAY_ENTER, vehicle.granted)
        | bit(Percept.IN_JUNCTION, line < 0 or vehicle.clearing)
    )


@kernel
def _look(world: World, vehicle: Record) -> int:
    """Cast the rays, and return the percepts that come of them."""
    hit = _first_in_path(world, vehicle)
    vehicle.hazard = world.bodies[hit.body].id if hit.body != NONE else NONE
    vehicle.hazard_gap = hit.distance
    vehicle.hazard_is_fixed = hit.body != NONE and is_fixed(world.bodies[hit.body])
    if hit.body != NONE and world.bodies[hit.body].type == BodyType.DISABLED_VEHICLE:
        body = world.bodies[hit.body]  # it may still be rolling, so judge by where it could stop
        vehicle.hazard_gap += stopping_distance(norm(body.vx, body.vy), FIRM_MPS2)
    vehicle.halt_gap = vehicle.hazard_gap - stand_off(world, vehicle)
    if must_change(vehicle) and not is_lane_closed(world, vehicle):
        vehicle.halt_gap = min(vehicle.halt_gap, max(to_waiting_place(world, vehicle), 0.0))
    if is_asked_to_let_in(world, vehicle) and vehicle.room_speed < STILL_MPS:
        vehicle.halt_gap = min(vehicle.halt_gap, max(vehicle.room_gap - STORAGE_GAP_M, 0.0))
    sees_person = _is_person(world, hit.body) or side_rays_hit_person(world, vehicle)
    return bit(Percept.OBSTACLE_AHEAD, hit.body != NONE) | bit(Percept.PERSON_NEARBY, sees_person)


@kernel
def _first_in_path(world: World, vehicle: Record) -> Hit:
    """Something to go round is looked for farther off, so as to stop with room to pull out."""
    hit = cast_from_nose(world, vehicle, beam_length(world, vehicle, 0.0))
    if hit.body != NONE or not holds_any(world, FIXED):
        return hit
    farther = beam_length(world, vehicle, pulling_out_gap(world, vehicle, vehicle.lane))
    far = cast_from_nose(world, vehicle, farther)
    return hit if _is_person(world, far.body) else far


@kernel
def _is_person(world: World, body: int) -> bool:
    return body != NONE and is_person(world.bodies[body])


@kernel
def _has_closed_up(world: World, vehicle: Record) -> bool:
    # Stopping takes a smaller gap than starting does, so that a queue does not creep.
    # Where a level shortens the headway, the start runs down the queue sooner too.
    gap = STORAGE_GAP_M - START_GAP_M
    if vehicle.machine.behaviour == Behaviour.HOLD:
        gap += START_GAP_M * min(vehicle.lane_headway / HEADWAY_S, 1.0) ** 4
    if vehicle.leader == NONE or vehicle.leader_gap > gap or vehicle.speed > 2 * STILL_MPS:
        return False
    # Inside, drivers creep up: in a roundabout, the slack of a queue could lock the ring.
    if to_line(world, vehicle) < 0:
        return False
    return vehicle.leader_speed < STILL_MPS or (vehicle.speed == 0 and not vehicle.granted)


@kernel
def _may_go_on_red(world: World, vehicle: Record, signal: int) -> bool:
    """Where the level allows it, a red light is a stop sign; but not while people have the road."""
    if not world.turns[vehicle.turn].goes_on_red or world.aspects[signal] != Aspect.RED:
        return False
    state = world.controller_states[world.signals[signal].controller]
    return world.phases[state.phase].greens != 0 and state.machine.behaviour != Interval.HEAD_START


@kernel
def _signal_says_stop(world: World, vehicle: Record, signal: int) -> bool:
    if signal == NONE or world.aspects[signal] == Aspect.GREEN:
        return False
    room = to_line(world, vehicle) - 0.2
    is_red = world.aspects[signal] == Aspect.RED
    if vehicle.speed < STILL_MPS and to_line(world, vehicle) > -ON_LINE_M * is_red:
        return True  # it was held up on the line, by a breakdown say, until the green had gone
    phase = world.phases[world.controller_states[world.signals[signal].controller].phase]
    is_all_but_there = not is_red and room < YELLOW_USED * min(phase.yellow, 3.0) * vehicle.speed
    can_stop = stopping_distance(vehicle.speed, YELLOW_BRAKING_MPS2) < room
    return not vehicle.granted or (can_stop and not is_all_but_there)
