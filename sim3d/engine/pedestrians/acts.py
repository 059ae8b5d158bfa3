"""What a person's behaviour sets going, wherever they are: a crossing, a door or a ride."""

import math

from sim3d.engine.core.codes import Hindrance
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.benches import has_seat, sit_down
from sim3d.engine.pedestrians.corridors import (
    has_door_here,
    is_going_in,
    is_off_sidewalk,
    makes_for,
    to_kerb,
    way_to,
)
from sim3d.engine.pedestrians.kerbs import take_spot
from sim3d.engine.pedestrians.mid_block import begin_passage, begin_routed_passage, is_at_passage
from sim3d.engine.pedestrians.tasks import pursue_task
from sim3d.engine.transit.passengers import end_journey
from sim3d.engine.transit.rides import get_in
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Landmark, Target
from sim3d.network.tables.rows import Connection

BY_CROSSWALK_M = 5.5
LOOK_AGAIN_TICKS = 5


@kernel
def has_act(person: Record) -> bool:
    """Whether `act` could change anything."""
    behaviour = person.machine.behaviour
    has_task = behaviour.target != NONE or person.task.target != NONE
    has_aim = behaviour.makes_for == Landmark.FAR_SIDE or behaviour.makes_for == Landmark.DOOR
    return has_task or has_aim or behaviour.act != Act.NONE


@kernel
def act(world: World, person: Record) -> None:
    machine = person.machine
    behaviour = machine.behaviour
    if behaviour.target != NONE or person.task.target != NONE:
        pursue_task(world, person)
    if behaviour.makes_for == Landmark.FAR_SIDE:
        _cross(world, person)
    elif behaviour.makes_for == Landmark.DOOR:
        machine.hindrance = _choose_door(world, person).value
        if machine.hindrance == Hindrance.NONE and not is_going_in(world, person):
            way = way_to(world, person, world.doors[person.door].along)
            person.direction = math.copysign(1.0, way)
    elif behaviour.act == Act.SIT and person.task.is_reached and not machine.has_acted:
        if has_seat(world, person) and world.targets[person.task.target].kind == Target.SEAT:
            sit_down(world, person)
    elif behaviour.act == Act.GET_IN and machine.hindrance == Hindrance.NONE and person.car == NONE:
        machine.hindrance = get_in(world, person).value
    elif behaviour.act == Act.GET_OUT and not machine.has_acted:
        machine.hindrance = Hindrance.NOT_ON_BOARD.value
    elif behaviour.act == Act.TURN_BACK and person.granted and person.kerb != NONE:
        machine.hindrance = Hindrance.ON_CROSSWALK.value


@kernel
def _cross(world: World, person: Record) -> None:
    """By the crosswalk that they are at, or else at the first place that will do."""
    machine = person.machine
    machine.has_acted |= person.on_road
    if person.granted or person.spot != NONE or machine.has_acted:
        machine.hindrance = Hindrance.NONE.value
    elif is_at_passage(world, person):
        begin_routed_passage(world, person)
    elif machine.ticks % LOOK_AGAIN_TICKS == 0:
        machine.hindrance = begin_passage(world, person).value
        if person.granted and person.call != NONE:
            end_journey(world, person)
        is_by_one = makes_for(world, person, Connection.CROSSWALK)
        if is_by_one and abs(to_kerb(world, person)) < BY_CROSSWALK_M:
            take_spot(world, person)


@kernel
def _choose_door(world: World, person: Record) -> Hindrance:
    """Their own, if it is on this sidewalk; or else the nearest that is."""
    sidewalk, least = world.sidewalks[person.sidewalk], math.inf
    if is_off_sidewalk(person) or has_door_here(world, person):
        return Hindrance.IN_ROAD if is_off_sidewalk(person) else Hindrance.NONE
    for door in range(sidewalk.first_door, sidewalk.first_door + sidewalk.door_count):
        distance = abs(way_to(world, person, world.doors[door].along))
        if distance < least:
            person.door, person.is_replaced, least = door, person.stream == NONE, distance
    return Hindrance.NONE if least < math.inf else Hindrance.NO_DOOR
