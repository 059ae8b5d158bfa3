"""Works out a vehicle's percepts, from the state before anyone moves."""

from sim3d.engine.conditions.weather_and_wear import sense_conditions
from sim3d.engine.core.bodies import body_of
from sim3d.engine.core.codes import FIXED, HAZARDS, BodyType, Cause, Hindrance, Incident, Layer
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.state_machines import bit
from sim3d.engine.core.world import World
from sim3d.engine.junctions.crosswalks import is_held_by_people
from sim3d.engine.junctions.right_of_way import has_waited_long
from sim3d.engine.kerbside.parking import sense_kerbside
from sim3d.engine.lanes.filtering import sense_filtering
from sim3d.engine.lanes.lane_blockage import is_lane_closed, pulling_out_gap, stand_off
from sim3d.engine.lanes.lane_choice import sense_lanes
from sim3d.engine.lanes.letting_in import is_asked_to_let_in
from sim3d.engine.lanes.mandatory_lane_change import must_change, to_waiting_place
from sim3d.engine.lanes.overtaking import sense_cyclist_ahead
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
from sim3d.engine.vehicles.conduct import has_own_halt, is_at_target, is_holding, stops_for
from sim3d.engine.vehicles.rays import (
    NOTHING_M,
    Hit,
    beam_length,
    cast_beam,
    cast_from_nose,
    could_reach,
    is_fixed,
    side_rays_hit_person,
)
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import ABSENT, holds_any
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Act, Side, Stop
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.signals.timing import YELLOW_BRAKING_MPS2
from sim3d.network.tables.rows import Control
from sim3d.network.vehicle_kinds import BICYCLE, HEADWAY_S

START_GAP_M = 0.4
AT_LINE_M = 1.5
ROLLING_MPS, ROLLING_M = 1.4, 3.0  # a stop, where the level asks for no time at rest
YELLOW_USED = 0.75  # a driver within this share of a short yellow from the line goes on
ON_LINE_M = 0.6  # past it
# A signal learns of a vehicle this far off, and this much sooner.
DETECTOR_M, DETECTOR_S = 10.0, 2.5
FELT_CROWDING, CREEPING_MARGIN = 0.6, 1.4  # it takes more to stop creeping than to begin
LOST_SIGHT_M = 100.0
# What no longer concerns a driver who stands at their target.
ON_THE_WAY = sum(
    1 << Percept[name]
    for name in ("OBSTACLE_AHEAD", "QUEUE_AHEAD", "SLOW_TRAFFIC_AHEAD", "ASKED_TO_LET_IN")
)
SIGHT_MARGIN_M = 12.0  # a sign is seen well before the driver would ask to pass it


@kernel
def sense_vehicle(world: World, slot: int) -> None:
    """Call `find_leaders` first. `sense_gaps` and `sense_passing` add the other lanes later."""
    vehicle = world.vehicles[slot]
    if vehicle.is_off_lane:
        _sense_off_lane(world, vehicle)
        return
    vehicle.machine.percepts = (
        _sense_junction(world, vehicle)
        | _look(world, vehicle)
        | sense_lanes(world, slot)
        | sense_conditions(world, vehicle)
        | sense_service(world, vehicle)
        | bit(Percept.HAS_FAULT, vehicle.incident == Incident.BREAKDOWN)
        | bit(Percept.HAD_ACCIDENT, vehicle.incident == Incident.ACCIDENT)
        | bit(Percept.QUEUE_AHEAD, _has_closed_up(world, vehicle))
        | bit(Percept.SLOW_TRAFFIC_AHEAD, _nears_slow_traffic(vehicle))
        | bit(Percept.IN_ONCOMING_LANE, vehicle.passing.aside != 0 and not vehicle.passes_in_lane)
        | bit(Percept.BEING_PASSED, vehicle.is_held_still)
        | bit(Percept.CANNOT_ACT, vehicle.machine.hindrance != Hindrance.NONE)
        | bit(Percept.DONE, _is_done(world, vehicle))
    )
    if vehicle.berth != NONE or vehicle.delivery != NONE:
        vehicle.machine.percepts |= sense_kerbside(world, vehicle)
    if world.run[0].cycles_stored > 1e-6:
        vehicle.machine.percepts |= sense_cyclist_ahead(world, slot)
        vehicle.machine.percepts |= sense_filtering(world, slot) if vehicle.kind == BICYCLE else 0
    if is_at_target(vehicle):
        vehicle.machine.percepts &= ~ON_THE_WAY
        vehicle.machine.percepts |= bit(Percept.DONE, True)
        vehicle.machine.percepts |= bit(Percept.PULLED_OVER, has_own_halt(vehicle))


@seldom
def _sense_off_lane(world: World, vehicle: Record) -> None:
    vehicle.machine.cause, vehicle.machine.blocked_by = Cause.NONE.value, NONE
    vehicle.machine.percepts = (
        sense_kerbside(world, vehicle)
        | sense_service(world, vehicle)
        | bit(Percept.HAS_FAULT, vehicle.incident == Incident.BREAKDOWN)
        | bit(Percept.HAD_ACCIDENT, vehicle.incident == Incident.ACCIDENT)
    )


@kernel
def _is_done(world: World, vehicle: Record) -> bool:
    """Whether it has come to rest or moved across the road. An overtaker must have got ahead."""
    if not vehicle.machine.has_acted:
        return vehicle.speed == 0 and is_holding(vehicle)
    if vehicle.machine.behaviour.act == Act.SIT_OUT_INCIDENT:
        return vehicle.incident == Incident.NONE
    if vehicle.shift != 0 or vehicle.passing.aside != 0:
        return False
    if vehicle.overtakes == NONE or vehicle.machine.behaviour.side != Side.PASSING:
        return True
    other = body_of(world, Layer.VEHICLES, vehicle.overtakes)
    x, y = other.box.x - vehicle.box.x, other.box.y - vehicle.box.y
    is_behind = x * vehicle.box.dx + y * vehicle.box.dy < -vehicle.length
    return is_behind or other.type == ABSENT or norm(x, y) > LOST_SIGHT_M


@kernel
def _nears_slow_traffic(vehicle: Record) -> bool:
    margin = CREEPING_MARGIN if stops_for(vehicle, Stop.SLOW_TRAFFIC) else 1.0
    return vehicle.leader_speed < QUEUED_MPS * margin and vehicle.crowding * margin > FELT_CROWDING


@kernel
def _refusal_percepts(world: World, vehicle: Record) -> int:
    cause = vehicle.refusal
    is_full = cause == Cause.EXIT_FULL or cause == Cause.LOOP_FULL
    return (
        bit(Percept.MUST_GIVE_WAY, not vehicle.granted)
        | bit(Percept.MUST_WAIT_INSIDE, vehicle.granted)
        | bit(Percept.OTHERS_HAVE_PRIORITY, cause == Cause.HAS_PRIORITY)
        | bit(Percept.PERSON_WAITING, is_held_by_people(vehicle))
        | bit(Percept.EXIT_FULL, is_full)
        | bit(Percept.WAITED_LONG, vehicle.turn != NONE and has_waited_long(world, vehicle))
    )


@kernel
def _sense_junction(world: World, vehicle: Record) -> int:
    run, line = world.run[0], to_line(world, vehicle)
    if not vehicle.sees_line and vehicle.halt_lane == NONE:
        vehicle.sees_line = line < notice_distance(vehicle) + SIGHT_MARGIN_M
    signal = world.turns[vehicle.turn].signal if vehicle.turn != NONE else NONE
    goes_on_red = signal != NONE and _may_go_on_red(world, vehicle, signal)
    has_stop_sign = world.lanes[vehicle.lane].control == Control.STOP or goes_on_red
    vehicle.has_queued |= vehicle.speed < QUEUED_MPS
    box = world.lanes[vehicle.lane].box if vehicle.kind != BICYCLE else 0.0
    at_line = vehicle.speed == 0 and 0 <= line < AT_LINE_M + box
    if has_stop_sign and run.stop_time == 0:
        at_line = vehicle.speed < ROLLING_MPS and 0 <= line < ROLLING_M
    stop_made = vehicle.stood_at_line > run.stop_time - 1e-9
    if not stop_made:
        vehicle.stood_at_line = max(vehicle.stood_at_line + run.dt, 0.0) if at_line else -run.dt
    if signal != NONE and -ON_LINE_M < line < DETECTOR_M + DETECTOR_S * vehicle.speed:
        world.detector_calls[signal] = run.tick
    is_before_line = vehicle.sees_line and line >= 0
    must_stop = vehicle.sees_line and not goes_on_red and _signal_says_stop(world, vehicle, signal)
    return (
        bit(Percept.SIGNAL_SAYS_STOP, must_stop)
        | bit(Percept.STOP_SIGN_AHEAD, has_stop_sign and is_before_line and not stop_made)
        | bit(Percept.AT_LINE, at_line)
        | bit(Percept.STOP_MADE, stop_made)
        | (0 if vehicle.refusal == Cause.NONE else _refusal_percepts(world, vehicle))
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
    if not holds_any(world, HAZARDS):
        return Hit(NOTHING_M, NONE)
    hit = cast_from_nose(world, vehicle, beam_length(world, vehicle, 0.0))
    if hit.body != NONE or not holds_any(world, FIXED):
        return hit
    farther = beam_length(world, vehicle, pulling_out_gap(world, vehicle, vehicle.lane))
    if not could_reach(world, vehicle, farther, FIXED):
        return hit
    far = cast_beam(world, vehicle, vehicle.along, vehicle.along + farther)
    return hit if _is_person(world, far.body) else far


@kernel
def _is_person(world: World, body: int) -> bool:
    return body != NONE and is_person(world.bodies[body])


@kernel
def _has_closed_up(world: World, vehicle: Record) -> bool:
    # Stopping takes a smaller gap than starting does, so that a queue does not creep.
    # Where a level shortens the headway, the start runs down the queue sooner too.
    gap = STORAGE_GAP_M - START_GAP_M - vehicle.closer_by
    if gap < vehicle.leader_gap < gap + 2 * START_GAP_M and is_holding(vehicle):
        gap += START_GAP_M * min(vehicle.lane_headway * vehicle.type_headway / HEADWAY_S, 1.0) ** 4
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
    return not world.controller_states[world.signals[signal].controller].people_have_road


@kernel
def _signal_says_stop(world: World, vehicle: Record, signal: int) -> bool:
    if signal == NONE or world.aspects[signal] == Aspect.GREEN:
        return False
    room = to_line(world, vehicle) - 0.2
    is_red = world.aspects[signal] == Aspect.RED
    if vehicle.speed < STILL_MPS and to_line(world, vehicle) > -ON_LINE_M * is_red:
        return True  # it was held up on the line, by a breakdown say, until the green had gone
    phase = world.phases[world.rings[world.signal_rings[signal]].phase]
    is_all_but_there = not is_red and room < YELLOW_USED * min(phase.yellow, 3.0) * vehicle.speed
    can_stop = stopping_distance(vehicle.speed, YELLOW_BRAKING_MPS2) < room
    return not vehicle.granted or (can_stop and not is_all_but_there)
