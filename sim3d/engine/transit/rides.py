"""Getting into any vehicle that stands by the kerb, and out of it again."""

from sim3d.engine.charts.casting import role_of
from sim3d.engine.core.codes import Driver, Hindrance
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.corridors import beside_sidewalk, set_back, verge_line
from sim3d.engine.pedestrians.steering import has_room_at
from sim3d.engine.routing.nearest import kerb_lane, nearest_sidewalk
from sim3d.engine.routing.wayfinding import choose_kerb
from sim3d.geometry.footprints import norm, offset_from
from sim3d.jit import NONE, Record, kernel

AT_DOOR_M, WITHIN_STEP_M = 1.0, 2.0  # from its side: at the kerb, and in the kerb lane
GETTING_OUT_S = 1.5  # for each person
STEPS_ASIDE = (0.0, -0.7, 0.7, -1.4, 1.4)  # where to get down, if someone stands at the door
SIDEWALK_WITHIN_M = 12.0


@kernel
def get_in(world: World, person: Record) -> Hindrance:
    """Step into the vehicle that they have made for, once they are beside it."""
    if person.task.vehicle == NONE:
        person.task.is_found = False
        return Hindrance.NOBODY_THERE
    vehicle = world.vehicles[person.task.vehicle]
    if vehicle.line != NONE:
        return Hindrance.ON_ITS_LINE
    if vehicle.service.passengers >= world.roles[role_of(world, vehicle.machine)].seats:
        return Hindrance.NO_SEAT
    distance = _distance(vehicle, person.box.x, person.box.y)
    if (
        person.granted
        or person.spot != NONE
        or not (person.task.is_reached or distance < AT_DOOR_M)
    ):
        return Hindrance.NONE
    if vehicle.speed > 0 or distance > _within_step(world, vehicle):
        return Hindrance.STILL_MOVING if vehicle.speed > 0 else Hindrance.NOT_BY_KERB
    enter_vehicle(world, person, person.task.vehicle)
    return Hindrance.NONE


@kernel
def _within_step(world: World, vehicle: Record) -> float:
    """People step over any parking or cycle lane that keeps a vehicle from the kerb."""
    lane = world.lanes[kerb_lane(world, world.lanes[vehicle.lane].way, 1 << vehicle.kind)]
    return WITHIN_STEP_M + lane.to_kerb - lane.kerb_room


@kernel
def has_car_waiting(world: World, person: Record) -> bool:
    return person.car != NONE and world.vehicles[person.car].driver == Driver.COMING


@kernel
def _distance(vehicle: Record, x: float, y: float) -> float:
    east, north = offset_from(vehicle.box, x, y)
    return norm(east, north)


@kernel
def enter_vehicle(world: World, person: Record, slot: int) -> None:
    run, service = world.run[0], world.vehicles[slot].service
    person.vehicle, person.machine.has_acted = slot, True
    person.kerb = person.task.target = person.task.sidewalk = NONE
    person.task.is_found = person.task.is_reached = False
    service.passengers, service.boarded_at = service.passengers + 1, run.tick
    run.person_count, run.rider_count = run.person_count - 1, run.rider_count + 1
    run.people_indoors += person.is_replaced


@kernel
def get_out(world: World, person: Record) -> Hindrance:
    vehicle = world.vehicles[person.vehicle]
    if vehicle.speed > 0:
        return Hindrance.STILL_MOVING
    box = vehicle.box
    door = box.x + box.dy * box.half_width, box.y - box.dx * box.half_width, box.z
    foot = nearest_sidewalk(world, door, SIDEWALK_WITHIN_M)
    if foot.row == NONE:
        return Hindrance.NOT_BY_KERB
    person.sidewalk = foot.row
    x, y, _ = beside_sidewalk(world, person, foot.along, verge_line(world, person, foot.along))
    if _distance(vehicle, x, y) > _within_step(world, vehicle):
        return Hindrance.NOT_BY_KERB
    step_down(world, person, foot.along, GETTING_OUT_S)
    return Hindrance.NONE


@kernel
def step_down(world: World, person: Record, along: float, time: float) -> None:
    """Onto the verge of their sidewalk, so long after the last, and when there is room."""
    run, vehicle, box = world.run[0], world.vehicles[person.vehicle], person.box
    if (run.tick - vehicle.service.alighted_at) * run.dt < time - 1e-9:
        return
    for aside in STEPS_ASIDE:
        person.along = along + aside
        inward = verge_line(world, person, person.along) + set_back(world, person, person.along)
        box.x, box.y, box.z = beside_sidewalk(world, person, person.along, inward)
        if has_room_at(world, box):
            box.dx, box.dy = vehicle.box.dy, -vehicle.box.dx
            person.vx = person.vy = person.speed = 0.0
            vehicle.service.alighted_at, person.machine.has_acted = run.tick, True
            leave_vehicle(world, person)
            run.people_indoors -= person.is_replaced
            choose_kerb(world, person, NONE)
            return


@kernel
def leave_vehicle(world: World, person: Record) -> None:
    run, vehicle = world.run[0], world.vehicles[person.vehicle]
    vehicle.service.passengers -= 1
    person.vehicle, run.alightings = NONE, run.alightings + (vehicle.line != NONE)
    run.person_count, run.rider_count = run.person_count + 1, run.rider_count - 1
