"""An agent's task: the target that its behaviour names, and where that is just now."""

import math

from sim3d.engine.charts.others import gather_selection, nearest_found
from sim3d.engine.core.bodies import body_of
from sim3d.engine.core.codes import Hindrance, Layer
from sim3d.engine.core.path_geometry import place_on
from sim3d.engine.core.rng import Purpose, uniform
from sim3d.engine.core.world import World
from sim3d.engine.routing.nearest import nearest_lane
from sim3d.geometry.index import ABSENT, ANY_HEIGHT
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Approach, Target

RETHINK_S = 1.0
DRAWS = 24  # of a place that traffic can reach and leave; from halfway, one that it can reach


@kernel
def has_new_target(machine: Record, task: Record) -> bool:
    is_renewed = task.target != NONE and task.since != machine.target_since
    return task.target != machine.behaviour.target or is_renewed


@kernel
def begin_task(machine: Record, task: Record) -> None:
    task.target, task.since, task.rethink_at = machine.behaviour.target, machine.target_since, 0
    task.agent = task.vehicle = task.person = task.lane = task.sidewalk = NONE
    task.is_found = task.is_reached = False
    task.hindrance, task.room = Hindrance.NONE.value, math.inf


@kernel
def is_time_to_rethink(world: World, task: Record) -> bool:
    run = world.run[0]
    if run.tick < task.rethink_at:
        return False
    task.rethink_at = run.tick + int(RETHINK_S / run.dt)
    return True


@kernel
def target_body(world: World, task: Record) -> Record:
    if task.person != NONE:
        return body_of(world, Layer.PEOPLE, task.person)
    return body_of(world, Layer.VEHICLES, task.vehicle)


@kernel
def track_agent(world: World, machine: Record, task: Record) -> None:
    """A visit goes on to where its agent was last seen."""
    if task.agent == NONE:
        return
    body = target_body(world, task)
    if body.id == task.agent and body.type != ABSENT:
        task.x, task.y, task.z = body.box.x, body.box.y, body.box.z
    else:
        task.agent = task.vehicle = task.person = NONE
        task.is_found &= machine.behaviour.approach == Approach.VISIT


@kernel
def find_target(
    world: World, task: Record, seeker: int, key: int, box: Record, slot: int
) -> Hindrance:
    """`slot` is the seeker's if it is a vehicle, and else NONE."""
    target = world.targets[task.target]
    if target.kind == Target.AGENT:
        _choose_agent(
            world, task, gather_selection(world, target.who, seeker, box, math.inf), box, slot
        )
        return Hindrance.NONE if task.is_found else Hindrance.NOBODY_THERE
    if target.kind == Target.PASSENGER and world.vehicles[slot].service.passengers == 0:
        return Hindrance.NO_PASSENGER
    task.x, task.y, task.z, task.is_found = target.x, target.y * world.run[0].hand, ANY_HEIGHT, True
    if target.kind == Target.ANYWHERE or (
        target.kind == Target.PASSENGER and not _ask_passenger(world, task, slot)
    ):
        _draw_place(world, task, key, 0 if slot == NONE else 1 << world.vehicles[slot].kind)
    return Hindrance.NONE


@kernel
def _choose_agent(world: World, task: Record, count: int, box: Record, slot: int) -> None:
    """A driver takes one on the road ahead, if there is any."""
    index = NONE
    for way in range(slot != NONE, -1, -1):
        index = nearest_found(world, count, box, slot, way)[0] if index == NONE else index
    if index != NONE:
        body, first_person = world.bodies[index], world.layers[Layer.PEOPLE.value].first_body
        task.vehicle = index if index < first_person else NONE
        task.person = index - first_person if index >= first_person else NONE
        task.x, task.y, task.z = body.box.x, body.box.y, body.box.z
        task.agent, task.is_found = body.id, True


@kernel
def _ask_passenger(world: World, task: Record, slot: int) -> bool:
    """Take the point that a rider's chart names, or their door or gate. A stroller has none."""
    for index in range(world.run[0].person_slots):
        rider = world.people[index]
        if rider.id == NONE or rider.vehicle != slot:
            continue
        wish = rider.machine.behaviour.target
        if wish != NONE and world.targets[wish].kind == Target.POINT:
            task.x, task.y = world.targets[wish].x, world.targets[wish].y * world.run[0].hand
            return True
        if rider.door != NONE:
            task.x, task.y = world.doors[rider.door].x, world.doors[rider.door].y
            return True
        if rider.goal != NONE and world.gates[rider.goal].exit_way != NONE:
            path = world.lanes[world.ways[world.gates[rider.goal].exit_way].first_lane].path
            task.x, task.y, task.z = place_on(world, path, path.length)[:3]
            return True
    return False


@kernel
def _draw_place(world: World, task: Record, key: int, kinds: int) -> None:
    """On a sidewalk, or where there are none, on a lane. `kinds` is 0 for a person."""
    for draw in range(DRAWS):
        number = uniform(world, key, Purpose.TARGET, task.since * DRAWS + draw)
        index, share = divmod(number * (len(world.sidewalks) or len(world.lanes)), 1.0)
        path = (
            world.sidewalks[int(index)].path
            if len(world.sidewalks)
            else world.lanes[int(index)].path
        )
        task.x, task.y, task.z = place_on(world, path, share * path.length)[:3]
        if kinds == 0:
            return
        way = world.ways[world.lanes[nearest_lane(world, (task.x, task.y, task.z), kinds).row].way]
        if way.feeder_count > 0 and (way.movement_count > 0 or draw >= DRAWS // 2):
            return
