"""A person's side of a target: the way there, and the place to stand."""

import math

from sim3d.engine.charts.targets import (
    begin_task,
    find_target,
    has_new_target,
    is_time_to_rethink,
    track_agent,
)
from sim3d.engine.core.codes import PEOPLE, Hindrance
from sim3d.engine.core.state_machines import holds
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.benches import choose_seat, has_seat
from sim3d.engine.pedestrians.corridors import (
    EDGE_M,
    beside_sidewalk,
    half_width_at,
    is_near_target,
    is_off_sidewalk,
    own_line,
    set_back,
    to_kerb,
    verge_line,
    way_to,
)
from sim3d.engine.routing.nearest import nearest_walkway
from sim3d.engine.routing.wayfinding import choose_kerb
from sim3d.engine.transit.passengers import end_journey
from sim3d.engine.transit.rides import has_car_waiting
from sim3d.geometry.footprints import norm
from sim3d.geometry.index import gather
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Approach, Landmark, Side, Target
from sim3d.machines.terms.pedestrian import Percept
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.benches import END_M

REACHED_M, CROWDED_OUT_M, TAKEN_M = 0.4, 2.5, 0.6
BEHIND_M = 1.2  # that a follower keeps
STILL_MPS = 0.2
STRANDED_M = 3.0  # from a crosswalk that the state has no way to use


@kernel
def pursue_task(world: World, person: Record) -> None:
    machine, task = person.machine, person.task
    if has_new_target(machine, task):
        had_place = task.sidewalk != NONE
        begin_task(machine, task)
        if had_place:
            choose_kerb(world, person, NONE)
    if task.target == NONE or machine.behaviour.approach == Approach.NONE:
        return
    track_agent(world, machine, task)
    is_waiting = task.sidewalk == NONE and task.hindrance == Hindrance.IN_ROAD
    if is_time_to_rethink(world, task) or is_waiting:
        task.hindrance = _aim(world, person).value
    if task.sidewalk != NONE and machine.behaviour.approach == Approach.FOLLOW:
        _keep_behind(world, person)
    task.is_reached = is_near_target(world, person) and _has_reached(world, person)
    is_stranded = _is_stranded(world, person)
    machine.hindrance = Hindrance.MUST_CROSS.value if is_stranded else task.hindrance


@kernel
def _aim(world: World, person: Record) -> Hindrance:
    """Find the target, the place on a sidewalk that is nearest to it, and the way there."""
    task, was, target = person.task, person.task.sidewalk, world.targets[person.task.target]
    if task.sidewalk != NONE and task.agent == NONE and task.is_found:
        return Hindrance.NONE
    if target.kind == Target.HERE:
        if is_off_sidewalk(person):
            return Hindrance.IN_ROAD
        task.x, task.y, task.z, task.is_found = person.box.x, person.box.y, person.box.z, True
    elif target.kind == Target.SEAT or target.kind == Target.OWN_CAR:
        if not _find_own(world, person, target.kind == Target.SEAT):
            return Hindrance.NO_SEAT if target.kind == Target.SEAT else Hindrance.NOBODY_THERE
    elif not task.is_found:
        hindrance = find_target(world, task, person.id, person.key, person.box, NONE)
        if hindrance != Hindrance.NONE:
            task.sidewalk = NONE
            return hindrance
    if target.kind != Target.SEAT:
        _find_place(world, person, target.side)
    if person.call != NONE:
        end_journey(world, person)
    if task.sidewalk != was or person.kerb != NONE:
        choose_kerb(world, person, NONE)
    return Hindrance.NONE if task.sidewalk != NONE else Hindrance.NO_WAY


@kernel
def _find_own(world: World, person: Record, is_seat: bool) -> bool:
    """Their seat, or their car. One who has no seat yet looks for one."""
    task = person.task
    if is_seat and (has_seat(world, person) or choose_seat(world, person, math.inf)):
        seat = world.seats[person.seat]
        task.x, task.y, task.z, task.is_found = seat.x, seat.y, person.box.z, True
        task.sidewalk, task.along, task.inward = seat.sidewalk, seat.along, seat.inward
    elif not is_seat and has_car_waiting(world, person):
        box = world.vehicles[person.car].box
        task.x, task.y, task.z, task.is_found = box.x, box.y, box.z, True
    return task.is_found


@kernel
def _find_place(world: World, person: Record, side: int) -> None:
    task, point = person.task, (person.task.x, person.task.y, person.task.z)
    if task.person != NONE:  # whoever is crossing is met on the far side
        other = world.people[task.person]
        if other.kerb != NONE and (other.granted or other.spot != NONE):
            far = world.kerbs[world.kerbs[other.kerb].far_kerb]
            point = far.x, far.y, task.z
    sort = Walkway.SIDEWALK.value if side == Side.KERB else Walkway.SQUARE.value
    foot = nearest_walkway(world, point, math.inf, sort)
    if foot.row == NONE:
        task.sidewalk = NONE
        return
    sidewalk = world.sidewalks[foot.row]
    half, end = (
        half_width_at(world, foot.row, foot.along) - EDGE_M,
        0.0 if sidewalk.is_loop else END_M,
    )
    along = min(max(foot.along, end), sidewalk.path.length - end)
    task.is_reached &= foot.row == task.sidewalk and abs(along - task.along) < REACHED_M
    task.sidewalk, task.along = foot.row, along
    task.inward = half if side == Side.WALL else min(max(foot.left, -half), half)


@kernel
def place_of_task(world: World, person: Record) -> tuple[float, float]:
    """The point at which to stand, for someone who is already on their target's sidewalk."""
    task, inward = person.task, person.task.inward
    if world.targets[task.target].side == Side.KERB:
        inward = verge_line(world, person, task.along) + set_back(world, person, task.along)
    return beside_sidewalk(world, person, task.along, inward)[:2]


@kernel
def _keep_behind(world: World, person: Record) -> None:
    task = person.task
    if task.person == NONE or person.sidewalk != task.sidewalk:
        return
    other = world.people[task.person]
    if other.sidewalk == person.sidewalk and not other.granted:
        way = way_to(world, person, other.along)
        task.along = person.along + math.copysign(max(abs(way) - BEHIND_M, 0.0), way)
        task.inward, task.is_reached = own_line(world, person) * person.direction, False


@kernel
def _has_reached(world: World, person: Record) -> bool:
    """Whether they are at the target, or as near as those who stand there allow, but for a seat."""
    x, y = place_of_task(world, person)
    distance = norm(x - person.box.x, y - person.box.y)
    if distance < REACHED_M or distance > CROWDED_OUT_M or person.task.is_reached:
        return distance < CROWDED_OUT_M
    if world.targets[person.task.target].kind == Target.SEAT:
        return False
    for place in range(gather(world, PEOPLE, (x, y, person.box.z), TAKEN_M, TAKEN_M)):
        body = world.bodies[world.found[place]]
        if body.id != person.id and norm(body.vx, body.vy) < STILL_MPS:
            return True
    return False


@kernel
def _is_stranded(world: World, person: Record) -> bool:
    machine = person.machine
    if person.kerb == NONE or person.granted or machine.behaviour.makes_for != Landmark.ROUTE:
        return False
    is_shown = holds(machine, Percept.WANTS_TO_CROSS) and machine.ticks > 0
    is_near = abs(to_kerb(world, person)) < STRANDED_M
    return (is_shown or machine.hindrance == Hindrance.MUST_CROSS) and is_near
