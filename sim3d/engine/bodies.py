"""Keeps the spatial index of all bodies, and counts collisions from it."""

from sim3d.compiling import NONE, kernel
from sim3d.engine.incidents import is_disabled
from sim3d.engine.state import Sort, World
from sim3d.geometry.footprints import overlap
from sim3d.geometry.index import clear, gather, insert


@kernel
def index_bodies(world: World) -> None:
    """The index holds copies, so all through the next tick it shows where everyone was."""
    run = world.run[0]
    clear(world)
    run.disabled_count = 0
    for slot in range(run.vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id != NONE:
            body = insert(world, vehicle.box)
            sort = Sort.DISABLED_VEHICLE if is_disabled(vehicle) else Sort.VEHICLE
            body.id, body.sort = vehicle.id, sort.value
            body.vx, body.vy = vehicle.speed * vehicle.box.dx, vehicle.speed * vehicle.box.dy
            run.disabled_count += is_disabled(vehicle)
    for slot in range(run.person_slots):
        person = world.people[slot]
        if person.id != NONE and person.bus == NONE:
            body = insert(world, person.box)
            body.id, body.vx, body.vy = person.id, person.vx, person.vy
            body.sort = (Sort.PERSON_ON_ROAD if person.on_road else Sort.PERSON).value
    for slot in range(run.obstacle_count):
        obstacle = world.obstacles[slot]
        if obstacle.landed:
            body = insert(world, obstacle.box)
            body.id, body.sort = obstacle.id, Sort.OBSTACLE.value


@kernel
def count_collisions(world: World) -> None:
    """Count each time a vehicle's footprint comes to overlap another body."""
    for slot in range(world.run[0].vehicle_slots):
        vehicle, touching = world.vehicles[slot], False
        if vehicle.id == NONE:
            continue
        box = vehicle.box
        reach = box.half_length + box.half_width
        for place in range(gather(world, (box.x, box.y, box.z), reach, reach)):
            body = world.bodies[world.found[place]]
            is_vehicle = body.sort == Sort.VEHICLE or body.sort == Sort.DISABLED_VEHICLE
            is_mine_to_count = not is_vehicle or body.id > vehicle.id
            touching |= is_mine_to_count and overlap(vehicle.box, body.box)
        if touching and not vehicle.touching:
            world.run[0].collisions += 1
        vehicle.touching = touching
