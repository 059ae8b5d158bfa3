"""Moves people a batch at a time, and takes a short way for those who walk along alone.

Each part of a step waits for the part before. A loop that does one part for many people lets the
processor work on several at once. The short way gives just what `walk` would.
"""

from sim3d.engine.core.path_geometry import Place, place_on, sample_before
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import (
    advance_along,
    left_of,
    onto,
    own_line,
    pace_share,
    walked_part,
)
from sim3d.engine.pedestrians.motion import face, free_step, round_hairpin, take_step, towards, walk
from sim3d.engine.pedestrians.steering import AIM_AHEAD_M, REACH_M, gather_neighbours, keep_within
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.jit.intrinsics import prefetch
from sim3d.machines.terms.behaviour import Act, Halt, Landmark

BATCH = 32  # people, whose rows fit in the processor's nearest cache
FETCH_AHEAD_M = AIM_AHEAD_M + 1.0


@kernel
def is_on_foot(person: Record) -> bool:
    return person.id != NONE and person.vehicle == NONE


@kernel
def walk_batch(world: World, first_slot: int, end_slot: int, first_stride: int) -> None:
    """It may use as many `strides` as it has slots."""
    end = first_stride
    for slot in range(first_slot, end_slot):
        if is_on_foot(world.people[slot]):
            world.strides[end].slot = slot
            _find_places(world, world.people[slot], world.strides[end])
            end += 1
    for index in range(first_stride, end):
        stride = world.strides[index]
        person, near = world.people[stride.slot], gather_neighbours(world, stride.slot)
        if near > 0 or not _only_walks_along(person):
            walk(world, person, _place(stride.here), near)
            stride.slot = NONE
    for index in range(first_stride, end):
        if world.strides[index].slot != NONE:
            _plan_lone_step(world, world.strides[index])
    for index in range(first_stride, end):
        if world.strides[index].slot != NONE:
            _take_lone_step(world, world.strides[index])


@kernel
def _find_places(world: World, person: Record, stride: Record) -> None:
    """And ask memory for the part of the path that the next few ticks will read."""
    sidewalk, along, way = world.sidewalks[person.sidewalk], person.along, person.direction
    path = sidewalk.path
    prefetch(world.samples[path.first_sample + sample_before(path, along + way * FETCH_AHEAD_M)])
    here = place_on(world, path, onto(sidewalk, along))
    ahead = place_on(world, path, onto(sidewalk, along + way * AIM_AHEAD_M))
    _keep(stride.here, here)
    _keep(stride.ahead, ahead)


@inlined
def _keep(row: Record, place: Place) -> None:
    row.x, row.y, row.z, row.dx, row.dy = place.x, place.y, place.z, place.dx, place.dy


@inlined
def _place(row: Record) -> Place:
    return Place(row.x, row.y, row.z, row.dx, row.dy, 0.0)


@kernel
def _only_walks_along(person: Record) -> bool:
    """Whether they want nothing but their own line at their own pace."""
    behaviour = person.machine.behaviour
    is_plain = (behaviour.makes_for == Landmark.ROUTE) & (behaviour.target == NONE)
    is_plain &= (behaviour.act == Act.NONE) & (behaviour.halt == Halt.NONE)
    is_crossing = person.granted | person.at_kerb | person.on_road | person.on_island
    is_tied = (person.spot != NONE) | (person.companion != NONE) | person.in_doorway
    return is_plain & (not is_crossing | is_tied)


@kernel
def _plan_lone_step(world: World, stride: Record) -> None:
    person = world.people[stride.slot]
    aim = left_of(_place(stride.ahead), own_line(world, person) * person.direction)
    wish = towards(person, round_hairpin(world, person, aim), REACH_M)
    speed = person.pace * person.machine.behaviour.pace
    speed *= pace_share(world.sidewalks[person.sidewalk])
    x, y = free_step(person, (wish.dx * speed, wish.dy * speed), (0.0, 0.0), world.run[0].dt)
    stride.x, stride.y = keep_within(walked_part(world, person, _place(stride.here)), x, y)


@kernel
def _take_lone_step(world: World, stride: Record) -> None:
    person, here = world.people[stride.slot], _place(stride.here)
    take_step(world, person, (stride.x, stride.y))
    advance_along(world, person, here)
    face(world, person, here.dx * person.direction, here.dy * person.direction)
    person.stalled = max(person.stalled - world.run[0].dt, 0.0)
