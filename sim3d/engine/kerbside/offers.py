"""The demand for the kerbside: who is offered a bay or a delivery, and drivers on foot."""

import math

from sim3d.engine.core.codes import FIXED, Driver
from sim3d.engine.core.rng import Purpose, exponential, uniform
from sim3d.engine.core.state_machines import routine_awaits
from sim3d.engine.core.world import World
from sim3d.engine.demand.doors import FIRST_KEY, stand_in_doorway
from sim3d.engine.demand.spawn import admit_person, prepare_person
from sim3d.engine.kerbside.berths import take_berth
from sim3d.engine.kerbside.parking import can_reach_bay
from sim3d.engine.pedestrians.corridors import beside_sidewalk, verge_line
from sim3d.engine.pedestrians.steering import has_room_at
from sim3d.geometry.index import ANY_HEIGHT, gather
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.rows import PEDESTRIAN_ROLE
from sim3d.machines.terms.vehicle import Percept
from sim3d.network.kerbside.parking import BAY_M
from sim3d.network.vehicle_kinds import CARS, TRUCK

EVERY_TICKS = 5
MOST_OWED = 2.0  # arrivals that wait for a driver, or for a free bay
NOTICE_M, FARTHEST_M = 3.0, 90.0  # before a bay, in which a driver may choose it


@kernel
def offer_kerbside(world: World) -> None:
    run = world.run[0]
    for index in range(run.tick % EVERY_TICKS, len(world.kerb_uses), EVERY_TICKS):
        use, now = world.kerb_uses[index], run.tick * run.dt
        if use.rate > 0:
            if world.kerb_due[index] == -math.inf:
                world.kerb_due[index] = now + _interval(world, index)
            world.kerb_due[index] = max(world.kerb_due[index], now - MOST_OWED / use.rate)
            if world.kerb_due[index] <= now and _offer(world, index):
                world.kerb_due[index] += _interval(world, index)
        for berth in range(use.first_berth, use.first_berth + use.berth_count):
            if world.berth_holders[berth] != NONE:
                _see_to_driver(world, world.berth_holders[berth])


@kernel
def _interval(world: World, index: int) -> float:
    draw = exponential(world, index, Purpose.KERBSIDE, world.run[0].tick)
    return draw / world.kerb_uses[index].rate


@kernel
def _offer(world: World, index: int) -> bool:
    """Offer a bay or a delivery to the last driver on the lane who is free to take it."""
    use = world.kerb_uses[index]
    slot: int = world.lane_queues[use.lane].last
    while slot != NONE:
        vehicle = world.vehicles[slot]
        if slot < world.run[0].capacity and _is_free(world, vehicle, use):
            if use.berth_count == 0 and vehicle.kind == TRUCK:
                vehicle.delivery, vehicle.stay_until = index, NONE
                return True
            berth = _free_bay(world, vehicle, use) if CARS >> vehicle.kind & 1 else NONE
            if berth != NONE:
                take_berth(world, slot, berth)
                vehicle.stay_until = NONE
                return True
        slot = world.lane_links[slot].ahead if use.berth_count else NONE
    return False


@kernel
def _is_free(world: World, vehicle: Record, use: Record) -> bool:
    has_plan = vehicle.berth != NONE or vehicle.delivery != NONE or vehicle.halt_lane != NONE
    is_busy = has_plan or vehicle.lanes_to_change != 0 or vehicle.machine.behaviour.target != NONE
    if is_busy or vehicle.granted or vehicle.hazard != NONE:
        return False
    if use.berth_count == 0:
        return routine_awaits(world, vehicle.machine, Percept.HAS_DELIVERY)
    return routine_awaits(world, vehicle.machine, Percept.BAY_AHEAD)


@kernel
def _free_bay(world: World, vehicle: Record, use: Record) -> int:
    """One that is within reach, counting on from a bay drawn at random."""
    first = int(use.berth_count * uniform(world, vehicle.key, Purpose.KERBSIDE, vehicle.draws))
    for step in range(use.berth_count):
        index = use.first_berth + (first + step) % use.berth_count
        berth = world.berths[index]
        is_near = berth.along - vehicle.along < FARTHEST_M and world.berth_holders[index] == NONE
        if is_near and can_reach_bay(world, vehicle, berth, NOTICE_M) and _is_clear(world, berth):
            return index
    return NONE


@kernel
def _is_clear(world: World, berth: Record) -> bool:
    return gather(world, FIXED, (berth.x, berth.y, ANY_HEIGHT), BAY_M / 2, BAY_M / 2) == 0


@kernel
def _see_to_driver(world: World, slot: int) -> None:
    """They walk to the nearest door, and come back from it when the stay is over."""
    run, car = world.run[0], world.vehicles[slot]
    is_due = car.driver == Driver.AWAY and car.stay_until <= run.tick
    has_slot = run.person_count + run.rider_count < len(world.people)
    if (
        not (is_due or car.driver == Driver.GETTING_OUT)
        or not has_slot
        or run.came_out_at == run.tick
    ):
        return
    berth = world.berths[car.berth]
    place = prepare_person(world, FIRST_KEY + run.people_come_out, NONE, PEDESTRIAN_ROLE)
    person = world.people[place]
    if (
        stand_in_doorway(world, person, world.doors[berth.door])
        if is_due
        else _stand_by(world, person, car)
    ):
        person.car = slot if is_due else NONE
        person.door = NONE if is_due else berth.door
        person.kerb, person.direction, person.walk.is_timed = NONE, 1.0, False
        car.driver = Driver.COMING.value if is_due else Driver.AWAY.value
        run.people_come_out, run.came_out_at = run.people_come_out + 1, run.tick
        admit_person(world, place, False)


@kernel
def _stand_by(world: World, person: Record, car: Record) -> bool:
    berth, box = world.berths[car.berth], person.box
    person.sidewalk, person.along = berth.sidewalk, berth.sidewalk_along
    inward = verge_line(world, person, person.along)
    box.x, box.y, box.z = beside_sidewalk(world, person, person.along, inward)
    box.dx, box.dy = car.box.dx, car.box.dy
    return has_room_at(world, box)
