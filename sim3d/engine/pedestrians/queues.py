"""The queue for a full kerb: in file on the verge, so that the sidewalk stays free both ways.

A file forms on either side of the crosswalk, and reaches halfway to the next one. Whoever finds no
room in those stands on any free verge beyond, until the next place comes free.
"""

import math

from sim3d.engine.core.codes import PEOPLE
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import (
    beside_sidewalk,
    set_back,
    to_kerb,
    verge_line,
    way_between,
    way_to,
)
from sim3d.engine.pedestrians.steering import Vector, is_person
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Side
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M

HEAD_M = CROSSWALK_WIDTH_M / 2 + 0.4  # from the crosswalk's middle to the first in a file
JOSTLED_M = 0.6  # how far past that they may be pushed and keep their place
SPACING_M = 0.6
PLACE_M = 0.48  # anyone within this of a point on the verge takes it up
IN_FILE_M = 0.3  # from the line of the file
LOOK_UP_FILE_M = 1.6
WORTH_TURNING_M = 3.0  # of extra length, in the file on the other side of the kerb


@kernel
def nearest_kerb(world: World, person: Record) -> tuple[int, float]:
    """The nearest kerb along the person's sidewalk, and how far it is."""
    sidewalk, nearest, least = world.sidewalks[person.sidewalk], NONE, math.inf
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        distance = abs(way_to(world, person, world.kerbs[kerb].along))
        if distance < least and world.kerbs[kerb].crosswalk != NONE:
            nearest, least = kerb, distance
    return nearest, least


@kernel
def _verge_point(world: World, person: Record, along: float) -> Vector:
    inward = verge_line(world, person, along) + set_back(world, person, along)
    return beside_sidewalk(world, person, along, inward)[:2]


@kernel
def is_in_file(world: World, person: Record) -> bool:
    x, y = _verge_point(world, person, person.along)
    return norm(x - person.box.x, y - person.box.y) < IN_FILE_M


@kernel
def is_verge_taken(world: World, person: Record, ahead: float) -> bool:
    """Whether someone else is on the verge, that far ahead of the person."""
    x, y = _verge_point(world, person, person.along + person.direction * ahead)
    for place in range(gather(world, PEOPLE, (x, y, person.box.z), PLACE_M, PLACE_M)):
        body = world.bodies[world.found[place]]
        if body.id != person.id and norm(body.box.x - x, body.box.y - y) < PLACE_M:
            return True
    return False


@kernel
def has_room_in_file(world: World, person: Record) -> bool:
    """Whether the person stands in a file, or could step into one here."""
    kerb, distance = nearest_kerb(world, person)
    if is_in_file(world, person):
        return distance > HEAD_M - JOSTLED_M
    may_join = distance > HEAD_M and (kerb == person.kerb or to_kerb(world, person) < 0)
    return may_join and not is_verge_taken(world, person, 0.0)


@kernel
def should_turn_round(world: World, person: Record) -> bool:
    """For someone past their kerb: to face it from a file, or to try the file on its other side."""
    passed = -to_kerb(world, person)
    if passed <= 0 or person.machine.behaviour.side == Side.KERB:
        return passed > 0 and is_in_file(world, person)
    is_past_file = nearest_kerb(world, person)[0] != person.kerb
    return is_past_file and _longest_file_behind(world, person) > passed + WORTH_TURNING_M


@kernel
def _longest_file_behind(world: World, person: Record) -> float:
    """How far a file can reach from the kerb, back the way that the person came."""
    sidewalk, start = world.sidewalks[person.sidewalk], world.kerbs[person.kerb].along
    reach = start if person.direction > 0 else sidewalk.path.length - start
    reach = sidewalk.path.length / 2 if sidewalk.is_loop else reach
    for kerb in range(sidewalk.first_kerb, sidewalk.first_kerb + sidewalk.kerb_count):
        behind = -person.direction * way_between(sidewalk, start, world.kerbs[kerb].along)
        if behind > 0 and world.kerbs[kerb].crosswalk != NONE:
            reach = min(reach, behind / 2)
    return reach


@kernel
def place_in_file(world: World, person: Record, near: int) -> Vector:
    """The point on the verge to which the person can move up."""
    if nearest_kerb(world, person)[0] != person.kerb:  # moving up would stop another kerb's file
        return _verge_point(world, person, person.along)
    way = way_to(world, person, world.kerbs[person.kerb].along)
    onward = math.copysign(1.0, way)
    room = min(max(_gap_in_file(world, person, onward, near) - SPACING_M, 0.0), abs(way) - HEAD_M)
    return _verge_point(world, person, person.along + onward * room)


@kernel
def _gap_in_file(world: World, person: Record, onward: float, near: int) -> float:
    """The distance along the verge to whoever is next on it."""
    x, y = _verge_point(world, person, person.along)
    end_x, end_y = _verge_point(world, person, person.along + onward * LOOK_UP_FILE_M)
    length = max(norm(end_x - x, end_y - y), 1e-6)
    dx, dy, gap = (end_x - x) / length, (end_y - y) / length, LOOK_UP_FILE_M
    for place in range(near):
        body = world.bodies[world.found[place]]
        ahead = (body.box.x - x) * dx + (body.box.y - y) * dy
        aside = (body.box.y - y) * dx - (body.box.x - x) * dy
        if is_person(body) and 0 < ahead < gap and abs(aside) < PLACE_M:
            gap = ahead
    return gap
