"""A short way through a tick, for someone who only walks along, with nobody in reach.

It gives just what `walk` would, and they lose no time and arrive nowhere. It is in three parts,
since a processor can then work on several people at once.
"""

import math

from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import (
    EDGE_M,
    Corridor,
    half_width_at,
    left_of,
    line_within,
    open_way,
    pace_share,
)
from sim3d.engine.pedestrians.gait import face, free_step, round_hairpin, take_step, towards
from sim3d.engine.pedestrians.steering import AIM_AHEAD_M, REACH_M, keep_within
from sim3d.engine.pedestrians.stretches import place_by
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.machines.terms.behaviour import Act, Halt, Landmark

OPEN_WAY_M = 3.5  # more than the aim is ahead, and than the longest step to where one turns off


@inlined
def only_walks_along(world: World, person: Record) -> bool:
    """Whether they want nothing but their own line at their own pace, and have room for it."""
    behaviour = person.machine.behaviour
    is_plain = (behaviour.makes_for == Landmark.ROUTE) & (behaviour.act == Act.NONE)
    is_plain &= (behaviour.halt == Halt.NONE) & (person.kerb_wait == person.walk.kerb_wait)
    is_plain &= behaviour.target & person.spot & person.companion & person.vehicle == NONE
    is_crossing = person.granted | person.at_kerb | person.on_road | person.on_island
    is_plain &= not (is_crossing | person.in_doorway)
    return is_plain & (open_way(world, person) > OPEN_WAY_M)


@kernel
def plan_step(world: World, person: Record, track: Record) -> None:
    way, along = person.direction, person.along
    half = half_width_at(world, person.sidewalk, along) - EDGE_M
    ahead = place_by(world, track.ahead, person, along + way * AIM_AHEAD_M)
    aim = round_hairpin(world, person, left_of(ahead, line_within(person, half) * way))
    wish, speed = towards(person, aim, REACH_M), person.pace * person.machine.behaviour.pace
    speed *= pace_share(world.sidewalks[person.sidewalk])
    track.x, track.y = wish.dx * speed, wish.dy * speed


@kernel
def take_planned_step(world: World, person: Record, track: Record, dt: float) -> None:
    box, way, along = person.box, person.direction, person.along
    half = half_width_at(world, person.sidewalk, along) - EDGE_M
    here = place_by(world, track.here, person, along)
    dx, dy = here.dx * way, here.dy * way
    offset = (box.y - here.y) * dx - (box.x - here.x) * dy
    corridor = Corridor(dx, dy, offset, half, math.inf, math.inf, half - offset, half + offset)
    x, y = free_step(person, (track.x, track.y), (0.0, 0.0), dt)
    take_step(person, keep_within(corridor, x, y), dt)
    person.along = along + (box.x - here.x) * here.dx + (box.y - here.y) * here.dy
    box.z, person.stalled = here.z, max(person.stalled - dt, 0.0)
    track.x, track.y = dx, dy


@kernel
def face_onward(world: World, person: Record, track: Record, dt: float) -> None:
    face(world, person, (track.x, track.y), dt)
