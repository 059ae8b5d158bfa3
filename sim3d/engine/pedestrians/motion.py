"""What each pedestrian behaviour wants, and the step."""

import math

from sim3d.engine.core.world import World
from sim3d.engine.demand.errands import target_of
from sim3d.engine.pedestrians.corridors import (
    DOORWAY_HALF_M,
    EDGE_M,
    Corridor,
    advance_along,
    beside_sidewalk,
    corridor_of,
    half_width_at,
    is_at_bus_stop,
    is_going_in,
    is_in_line,
    is_mid_block,
    is_near_target,
    is_off_sidewalk,
    is_queuing,
    left_of,
    onto,
    own_line,
    pace_share,
    point_ahead,
    to_kerb,
    verge_line,
    way_to,
)
from sim3d.engine.pedestrians.gait import face, free_step, round_hairpin, take_step, towards
from sim3d.engine.pedestrians.kerbs import spot_point
from sim3d.engine.pedestrians.passing import (
    gap_on_wrong_side,
    giving_way,
    keep_right,
    lets_stream_by,
)
from sim3d.engine.pedestrians.queues import is_in_file, place_in_file, should_turn_round
from sim3d.engine.pedestrians.sensing import lead_on_companion
from sim3d.engine.pedestrians.steering import (
    AIM_AHEAD_M,
    REACH_M,
    Vector,
    is_cut_off,
    is_pressed,
    limit_step,
    meets_someone,
    must_make_way,
    nudge,
    steer,
)
from sim3d.engine.pedestrians.stretches import place_by
from sim3d.engine.pedestrians.tasks import place_of_task
from sim3d.engine.transit.passengers import front_door
from sim3d.geometry.footprints import norm
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Halt, Landmark
from sim3d.network.walkways.doors import DEPTH_M

KEEPING_UP_MPS = 1.2  # slow walkers speed up when they hold others back
CREEPING_MPS = 0.15
SLOWED_MPS = 0.75  # as in a crowd too deep to see who is coming
CUT_ACROSS_M = 1.0  # before a place at the kerb
DETOUR_EARLY_M = 0.7
DETOUR_KEEP_RIGHT_M = 0.15
LEAVE_LINE_M = 3.5  # before the kerb
ARRIVAL_S = 0.6
ARRIVED_M = 0.06
NEAR_ENOUGH_M = 0.35  # for someone who is all but still
MOVE_UP_M = 0.12
IN_STEP_PER_M = 0.4  # the share of speed given up for each metre ahead of a companion


@kernel
def walk(world: World, person: Record, track: Record, near: int) -> None:
    """Take a step, among so many neighbours."""
    dt = world.run[0].dt
    is_backing_off = person.machine.behaviour.act == Act.TURN_BACK
    if is_backing_off and not person.machine.has_acted and not person.granted:
        person.machine.has_acted = True
        person.direction, person.stalled = -person.direction, 0.0
    if is_in_line(person) and should_turn_round(world, person):
        person.direction = -person.direction
    here = place_by(world, track.here, person, onto(world.sidewalks[person.sidewalk], person.along))
    corridor = corridor_of(world, person, here)
    wanted = _wanted_velocity(world, person, track, corridor, near)
    is_resting = wanted[0] == 0 and wanted[1] == 0
    step = free_step(person, wanted, nudge(world, person, near), dt)
    take_step(person, limit_step(world, person, corridor, step, near), dt)
    if not (person.on_road or person.on_island):
        advance_along(world, person, here)
    face(world, person, (corridor.dx, corridor.dy), dt)
    person.in_doorway &= abs(corridor.offset) > corridor.half_width
    is_trying = not (is_resting or person.granted or person.at_kerb or is_backing_off)
    is_stalled = (is_trying and person.speed < CREEPING_MPS) and (
        meets_someone(world, person, corridor, near) or is_cut_off(world, person, near)
    )
    person.stalled = max(person.stalled + (dt if is_stalled else -dt), 0.0)


@kernel
def _wanted_velocity(
    world: World, person: Record, track: Record, corridor: Corridor, near: int
) -> Vector:
    behaviour = person.machine.behaviour
    speed: float = person.pace * behaviour.pace
    if person.companion != NONE:
        speed *= 1 - min(max(IN_STEP_PER_M * lead_on_companion(world, person), -0.15), 0.15)
    elif speed < KEEPING_UP_MPS and not person.is_slow and is_pressed(world, person, near):
        speed = min(KEEPING_UP_MPS, 1.4 * speed)
    speed *= pace_share(world.sidewalks[person.sidewalk])
    if is_queuing(person):
        return _moving_up(world, person, corridor, speed, near)
    is_crossing = behaviour.makes_for == Landmark.FAR_SIDE and person.granted
    has_spot = person.spot != NONE and not is_crossing
    reach, keeps_to_lane = REACH_M, False
    if has_spot and (person.at_kerb or to_kerb(world, person) < LEAVE_LINE_M):
        aim = spot_point(world, person)
        keeps_to_lane = not person.on_island and _is_on_way_to(aim, person, corridor)
        reach = min(norm(aim[0] - person.box.x, aim[1] - person.box.y), REACH_M)
        makes_way = not person.on_island and must_make_way(world, person, near)
        speed = 0.0 if makes_way else _arriving(person, speed, reach)
    elif is_near_target(world, person):
        aim = place_of_task(world, person)
        reach = min(norm(aim[0] - person.box.x, aim[1] - person.box.y), REACH_M)
        speed = 0.0 if _stays(person, reach) else min(speed, reach / ARRIVAL_S)
    elif _steps_aside(world, person):
        aim = _aim_aside(world, person)
        reach = min(norm(aim[0] - person.box.x, aim[1] - person.box.y), REACH_M)
        speed = _arriving(person, speed, reach) if is_at_bus_stop(person) else speed
    elif (is_crossing or behaviour.makes_for == Landmark.GAP) and not math.isnan(person.detour):
        ahead = min(max(person.detour_within - DETOUR_EARLY_M, 0.02), AIM_AHEAD_M)
        aim = point_ahead(world, person, ahead, person.detour - DETOUR_KEEP_RIGHT_M)
    elif meets_someone(world, person, corridor, near):
        corridor, aim = keep_right(world, person, corridor)
        aim, keeps_to_lane = round_hairpin(world, person, aim), True
    else:
        keeps_to_lane = person.speed < SLOWED_MPS
        aim = round_hairpin(world, person, _aim_on_own_line(world, person, track))
    if speed == 0 or (behaviour.halt != Halt.NONE and not person.at_kerb):
        return 0.0, 0.0
    if is_mid_block(person) and person.passage.aside != 0:
        return (
            -corridor.dy * person.passage.aside * speed,
            corridor.dx * person.passage.aside * speed,
        )
    if person.on_road and person.kerb != NONE and lets_stream_by(world, person, corridor, near):
        return 0.0, 0.0
    gap = gap_on_wrong_side(world, person, corridor, near) if keeps_to_lane else math.inf
    if gap < math.inf:
        return giving_way(corridor, gap)
    return steer(world, corridor, towards(person, aim, reach), speed, near)


@kernel
def _aim_on_own_line(world: World, person: Record, track: Record) -> Vector:
    line, way = own_line(world, person), person.direction
    if is_off_sidewalk(person):
        return point_ahead(world, person, AIM_AHEAD_M, line)
    along = onto(world.sidewalks[person.sidewalk], person.along + way * AIM_AHEAD_M)
    return left_of(place_by(world, track.ahead, person, along), line * way)


@kernel
def _is_on_way_to(point: Vector, person: Record, way: Corridor) -> bool:
    """Whether the person still has some way to go along the sidewalk, before cutting across."""
    onward = (point[0] - person.box.x) * way.dx + (point[1] - person.box.y) * way.dy
    return onward > CUT_ACROSS_M and abs(way.offset) < way.half_width


@kernel
def _moving_up(world: World, person: Record, way: Corridor, speed: float, near: int) -> Vector:
    """Step round others on the way into the file, but not once in it."""
    aim = place_in_file(world, person, near)
    distance = norm(aim[0] - person.box.x, aim[1] - person.box.y)
    if distance < MOVE_UP_M:
        return 0.0, 0.0
    wish, speed = towards(person, aim, distance), min(speed, distance / ARRIVAL_S)
    if is_in_file(world, person):
        return wish.dx * speed, wish.dy * speed
    return steer(world, way, wish, speed, near)


@kernel
def _arriving(person: Record, speed: float, distance: float) -> float:
    has_arrived = distance < (ARRIVED_M if person.speed > 0.15 else NEAR_ENOUGH_M)
    # Someone who had begun to cross holds up the traffic until they are right back.
    return 0.0 if has_arrived and not person.granted else min(speed, distance / ARRIVAL_S)


@kernel
def _stays(person: Record, distance: float) -> bool:
    """At a target. One who has got there goes the last step, and then does not shuffle."""
    is_settled = distance < ARRIVED_M or person.speed < CREEPING_MPS
    return person.task.is_reached and (is_settled or distance > NEAR_ENOUGH_M + 0.1)


@kernel
def _steps_aside(world: World, person: Record) -> bool:
    """Whether the person's state takes them off the walked part: at a door or a bus stop."""
    comes_out = person.machine.behaviour.makes_for == Landmark.SIDEWALK and person.in_doorway
    return (
        (comes_out and not person.granted) or is_going_in(world, person) or is_at_bus_stop(person)
    )


@kernel
def _aim_aside(world: World, person: Record) -> Vector:
    """Keep to that side of the sidewalk until the place is near, and then make for it."""
    behaviour, half = person.machine.behaviour, half_width_at(world, person.sidewalk, person.along)
    if behaviour.makes_for == Landmark.SIDEWALK:
        return beside_sidewalk(world, person, person.along, 0.0)[:2]
    along = target_of(world, person)[1]
    if behaviour.makes_for == Landmark.DOOR:
        along = world.doors[person.door].along
    elif behaviour.act == Act.BOARD:
        along = front_door(world, person)
    distance = way_to(world, person, along)
    if behaviour.makes_for == Landmark.DOOR:
        door = world.doors[person.door]
        beyond = door.forecourt + DEPTH_M + 0.5 if abs(distance) < DOORWAY_HALF_M else -EDGE_M
        inward = door.side * (half + beyond)
    else:
        inward = verge_line(world, person, along) if abs(distance) < AIM_AHEAD_M else EDGE_M - half
    along = person.along + min(max(distance, -AIM_AHEAD_M), AIM_AHEAD_M)
    return beside_sidewalk(world, person, along, inward)[:2]
