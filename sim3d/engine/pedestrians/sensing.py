"""Works out a person's percepts, from the state before anyone moves."""

import math

from sim3d.engine.core.bodies import body_of
from sim3d.engine.core.codes import BodyType, Cause, Hindrance, Layer
from sim3d.engine.core.state_machines import bit, holds
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.benches import has_seat
from sim3d.engine.pedestrians.corridors import (
    CROSSWALK_HALF_M,
    EDGE_M,
    corridor_of,
    from_kerb,
    is_closed,
    is_in_line,
    is_mid_block,
    makes_for,
    open_way,
    own_line,
    place_of,
    point_ahead,
    to_kerb,
    way_to,
)
from sim3d.engine.pedestrians.crossing import is_held_at_lane
from sim3d.engine.pedestrians.kerbs import is_full, spot_point
from sim3d.engine.pedestrians.mid_block import is_at_passage
from sim3d.engine.pedestrians.queues import has_room_in_file, is_verge_taken, nearest_kerb
from sim3d.engine.routing.wayfinding import has_goal
from sim3d.engine.transit.passengers import sense_journey, sense_ride
from sim3d.engine.transit.rides import has_car_waiting
from sim3d.engine.vehicles.rays import cast
from sim3d.geometry.footprints import Ray, norm
from sim3d.geometry.index import ABSENT
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act
from sim3d.machines.terms.pedestrian import Percept
from sim3d.machines.terms.readings import Aspect
from sim3d.network.tables.rows import Connection

LOOK_AHEAD_M = 3.0
PIECE_M = 1.0
GAP_HALF_M = 0.5  # a gap must let two squeeze past each other, or they could meet in it for ever
GAP_STEP_M = 0.1
TURN_OFF_FROM_M, TURN_OFF_TO_M = 5.5, 2.5  # before the kerb
SEES_QUEUE_M = 2.0
CALLED_FROM_M = 3.6  # from the kerb: the first two or three in a file
JAMMED_AFTER_S = 6.0
BACKING_OFF_S = 8.0
AT_KERB_M = 1.2
CARRIED_OFF_M = 3.5  # to either side of the crosswalk's middle
AT_DOOR_M = 2.5
LEFT_BEHIND_M, CAUGHT_UP_M, IN_SIGHT_M = 2.5, 0.8, 40.0


@kernel
def sense_person(world: World, slot: int) -> None:
    person = world.people[slot]
    person.machine.cause, person.machine.blocked_by = Cause.NONE.value, NONE
    has_target = person.machine.behaviour.target != NONE
    is_there = has_target and person.task.is_reached
    is_done = person.machine.has_acted and not person.granted
    percepts = bit(
        Percept.DONE, is_done or (is_there and person.machine.behaviour.act != Act.GET_IN)
    )
    percepts |= bit(Percept.CANNOT_ACT, person.machine.hindrance != Hindrance.NONE)
    if person.vehicle != NONE:
        person.machine.percepts = percepts | sense_ride(world, person)
        return
    person.detour = math.nan
    percepts |= bit(Percept.AT_ZEBRA, is_mid_block(person))
    percepts |= bit(Percept.MAY_CROSS, person.granted) | bit(Percept.ON_ROAD, person.on_road)
    percepts |= bit(Percept.JAMMED, _is_jammed(world, person))
    percepts |= bit(Percept.LANE_NOT_CLEAR, is_held_at_lane(person))
    if _may_heed_kerb(world, person):
        if makes_for(world, person, Connection.CROSSWALK):
            percepts |= _kerb_percepts(world, person)
        else:
            percepts |= bit(Percept.CROSSES_HERE, is_at_passage(world, person))
    percepts |= bit(Percept.HAS_SEAT, has_seat(world, person))
    percepts |= bit(Percept.CAR_IS_WAITING, has_car_waiting(world, person))
    percepts |= bit(
        Percept.IN_DOORWAY, person.in_doorway and (person.door != NONE or person.car != NONE)
    )
    if person.door != NONE and not (has_target and person.task.sidewalk != NONE):
        percepts |= _errand_percepts(world, slot)
    if world.run[0].rays and world.run[0].obstacle_count > 0 and not is_there:
        percepts |= _obstacle_percepts(world, person)
    person.machine.percepts = percepts


@kernel
def _may_heed_kerb(world: World, person: Record) -> bool:
    """A stroller has no percept of a kerb that is still some way off."""
    if person.kerb == NONE:
        return False
    is_bound = (person.spot != NONE) | person.granted | person.at_kerb | has_goal(person)
    return is_bound or is_in_line(person) or open_way(world, person) < TURN_OFF_FROM_M


@kernel
def _is_jammed(world: World, person: Record) -> bool:
    if person.machine.behaviour.act == Act.TURN_BACK:
        return person.machine.ticks * world.run[0].dt < BACKING_OFF_S
    return person.stalled >= JAMMED_AFTER_S


@kernel
def _errand_percepts(world: World, slot: int) -> int:
    person = world.people[slot]
    door = world.doors[person.door]
    is_near = (
        person.kerb == NONE
        and person.sidewalk == door.sidewalk
        and not (person.takes_bus or person.granted)
    )
    was_ahead = holds(person.machine, Percept.COMPANION_BEHIND)
    is_ahead = lead_on_companion(world, person) > (CAUGHT_UP_M if was_ahead else LEFT_BEHIND_M)
    return (
        bit(Percept.AT_DOOR, is_near and abs(way_to(world, person, door.along)) < AT_DOOR_M)
        | bit(Percept.COMPANION_BEHIND, is_ahead or world.run[0].awaiting == slot)
        | (0 if person.call == NONE else sense_journey(world, person))
    )


@kernel
def lead_on_companion(world: World, person: Record) -> float:
    """How far ahead the person is; 0 if they have no companion, or have lost sight of them."""
    if person.companion == NONE or body_of(world, Layer.PEOPLE, person.companion).type == ABSENT:
        return 0.0
    other = body_of(world, Layer.PEOPLE, person.companion).box
    x, y = person.box.x - other.x, person.box.y - other.y
    return x * person.box.dx + y * person.box.dy if norm(x, y) < IN_SIGHT_M else 0.0


@kernel
def _kerb_percepts(world: World, person: Record) -> int:
    if person.spot != NONE and not person.at_kerb:
        person.at_kerb = _has_reached_kerb(world, person)
    elif person.at_kerb and not person.granted:
        person.at_kerb = abs(from_kerb(world.kerbs[person.kerb], person.box)[1]) < CARRIED_OFF_M
    if person.spot == NONE and not person.granted:
        return _approach_percepts(world, person)
    signal = world.crosswalks[world.kerbs[person.kerb].crosswalk].signal
    return (
        bit(Percept.WANTS_TO_CROSS, person.spot != NONE)
        | bit(Percept.AT_KERB, person.at_kerb)
        | bit(Percept.CROSSWALK_CLOSED, is_closed(world, person.kerb))
        | bit(Percept.AT_ZEBRA, signal == NONE)
        | bit(Percept.WALK_SIGNAL, signal != NONE and world.aspects[signal] == Aspect.WALK)
    )


@kernel
def _has_reached_kerb(world: World, person: Record) -> bool:
    """Someone from the queue may go straight on over the crosswalk, by the shortest way."""
    (x, y), distance = spot_point(world, person), abs(to_kerb(world, person))
    is_held_up = person.speed < 0.3 and distance < TURN_OFF_TO_M
    is_next = person.kerb_wait > 0 and distance < CROSSWALK_HALF_M
    return is_held_up or is_next or norm(x - person.box.x, y - person.box.y) < AT_KERB_M


@kernel
def _approach_percepts(world: World, person: Record) -> int:
    """Someone with a goal queues for room at the kerb; anyone else strolls on."""
    if is_in_line(person):
        return _queue_percepts(world, person)
    distance, must_cross = to_kerb(world, person), has_goal(person)
    if distance < (-TURN_OFF_TO_M if must_cross else TURN_OFF_TO_M):
        return 0
    if is_full(world, person):
        return bit(Percept.KERB_FULL, must_cross and _has_reached_queue(world, person))
    return bit(Percept.WANTS_TO_CROSS, distance < TURN_OFF_FROM_M)


@kernel
def _has_reached_queue(world: World, person: Record) -> bool:
    kerb, distance = nearest_kerb(world, person)
    return kerb == person.kerb and (
        distance < TURN_OFF_FROM_M or is_verge_taken(world, person, SEES_QUEUE_M)
    )


@kernel
def _queue_percepts(world: World, person: Record) -> int:
    """A free place goes to someone at the head of a file, and calls back those beyond the files."""
    if not is_full(world, person):
        if abs(to_kerb(world, person)) < CALLED_FROM_M:
            return bit(Percept.WANTS_TO_CROSS, True)
        if world.taken_spots[person.kerb] == 0 or nearest_kerb(world, person)[0] != person.kerb:
            return 0
    return bit(Percept.KERB_FULL, True) | bit(Percept.ROOM_IN_FILE, has_room_in_file(world, person))


@kernel
def _obstacle_percepts(world: World, person: Record) -> int:
    """Look along the person's own line, and if that is closed, along the lines beside it."""
    corridor = corridor_of(world, person, place_of(world, person))
    obstacle, person.detour_within = _cast_along(world, person, corridor.offset, EDGE_M - 0.02)
    if obstacle == NONE:
        obstacle = _cast_along(world, person, own_line(world, person), EDGE_M + 0.05)[0]
    if obstacle == NONE:
        return 0
    person.machine.cause, person.machine.blocked_by = Cause.IN_THE_WAY.value, obstacle
    widest, nearest = corridor.half_width + EDGE_M - GAP_HALF_M, math.inf
    steps = int(2 * widest / GAP_STEP_M) + 1
    for step in range(steps + 1):
        line = widest * (2 * step / steps - 1)
        is_nearer = abs(line - corridor.offset) < nearest
        if is_nearer and _cast_along(world, person, line, GAP_HALF_M)[0] == NONE:
            person.detour, nearest = line, abs(line - corridor.offset)
    return bit(Percept.OBSTACLE_AHEAD, obstacle != NONE) | bit(
        Percept.WAY_ROUND, nearest < math.inf
    )


@kernel
def _cast_along(world: World, person: Record, left: float, half_width: float) -> tuple[int, float]:
    """The id of an obstacle on a ray bent along the corridor at some offset, and its distance."""
    for piece in range(int(LOOK_AHEAD_M / PIECE_M)):
        x, y = point_ahead(world, person, piece * PIECE_M, left)
        end_x, end_y = point_ahead(world, person, (piece + 1) * PIECE_M, left)
        length = norm(end_x - x, end_y - y)
        if length < 1e-3:  # the sidewalk ends
            break
        ray = Ray(
            x, y, person.box.z, (end_x - x) / length, (end_y - y) / length, length, half_width
        )
        hit = cast(world, ray, BodyType.OBSTACLE.value, person.id)
        if hit.body != NONE:
            return world.bodies[hit.body].id, piece * PIECE_M + hit.distance
    return NONE, LOOK_AHEAD_M
