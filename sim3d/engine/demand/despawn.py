"""Takes a vehicle or a person out of the city, and out of every table that names them."""

from sim3d.engine.charts.casting import role_of
from sim3d.engine.core import linked_lists
from sim3d.engine.core.codes import Driver
from sim3d.engine.core.path_geometry import to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import held_turn, release_exit
from sim3d.engine.kerbside.berths import join_lane, release_berth
from sim3d.engine.lanes.passing import release_those_passed
from sim3d.engine.measures.trips import end_walk
from sim3d.engine.pedestrians.kerbs import leave_spot
from sim3d.engine.transit.passengers import end_journey
from sim3d.engine.transit.rides import has_car_waiting, leave_vehicle
from sim3d.engine.vehicles.conduct import add_stored, has_shadow
from sim3d.jit import NONE, kernel


@kernel
def drop_vehicle(world: World, slot: int) -> None:
    """Anyone still on board ends their journey with it."""
    run, vehicle, links = world.run[0], world.vehicles[slot], world.lane_links
    if vehicle.berth != NONE:
        release_berth(world, vehicle)
    if vehicle.is_off_lane:
        join_lane(world, slot)
    if to_line(world, vehicle) >= 0:
        linked_lists.remove(world.lane_queues[vehicle.lane], links, slot)
    if has_shadow(vehicle):
        shadow = slot + run.capacity
        linked_lists.remove(world.lane_queues[world.vehicles[shadow].lane], links, shadow)
    if vehicle.granted or vehicle.clearing:
        linked_lists.remove(world.turn_queues[held_turn(vehicle)], world.turn_links, slot)
    if vehicle.granted:
        release_exit(world, vehicle)
    for rider in range(run.person_slots if vehicle.service.passengers else 0):
        if world.people[rider].id != NONE and world.people[rider].vehicle == slot:
            drop_person(world, rider)
    if vehicle.passing.aside != 0:
        release_those_passed(world, slot)
    world.role_counts[role_of(world, vehicle.machine)] -= 1
    vehicle.id = vehicle.rival = NONE
    vehicle.driver = Driver.INSIDE.value
    world.first_free[0].vehicle = min(world.first_free[0].vehicle, slot)
    run.vehicle_count -= 1
    run.resident_count -= vehicle.stream == NONE or vehicle.line != NONE
    run.trips_done += 1
    add_stored(run, vehicle, -1)


@kernel
def drop_person(world: World, slot: int) -> None:
    run, person = world.run[0], world.people[slot]
    if person.vehicle != NONE:
        leave_vehicle(world, person)
    if person.spot != NONE:
        leave_spot(world, person)
    if person.companion != NONE:
        world.people[person.companion].companion = NONE
    if run.awaiting == slot:
        run.awaiting = NONE
    if has_car_waiting(world, person):
        world.vehicles[person.car].driver = Driver.INSIDE.value
    end_journey(world, person)
    end_walk(world, person)
    world.role_counts[role_of(world, person.machine)] -= 1
    person.id = NONE
    world.first_free[0].person = min(world.first_free[0].person, slot)
    run.person_count -= 1
    run.people_left += 1
