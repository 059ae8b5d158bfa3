"""Keeps the spatial index of all bodies, and finds collisions in it.

The index holds copies, so all through the next tick it shows where everyone was.
"""

from sim3d.engine.core.codes import HAZARDS, PEDESTRIAN, VEHICLES, BodyType, Layer
from sim3d.engine.core.world import World
from sim3d.engine.vehicles.conduct import is_worth_passing
from sim3d.geometry.filing import update_layer
from sim3d.geometry.footprints import extent, overlap
from sim3d.geometry.index import ABSENT, ANY_TYPE, Search, gather_but
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row


@kernel
def body_of(world: World, layer: Layer, slot: int) -> Record:
    return world.bodies[world.layers[layer.value].first_body + slot]


@kernel
def marks_of(world: World, machine: Record) -> int:
    """The selections that an agent is in. An interruption does not take it out of any."""
    state = world.states[machine.state]
    is_interrupted = state.interrupts and machine.routine != NONE
    return state.marks | (world.states[machine.routine].marks if is_interrupted else 0)


@kernel
def index_bodies(world: World, part: int, parts: int) -> None:
    """Index one part of the layers."""
    for layer in range(part, len(world.layers), parts):
        if layer == Layer.VEHICLES:
            count = _copy_vehicles(world)
        elif layer == Layer.PEOPLE:
            count = _copy_people(world)
        else:
            count = _copy_obstacles(world)
        update_layer(world, world.layers[layer], count, HAZARDS)


@kernel
def _copy_vehicles(world: World) -> int:
    for slot in range(world.run[0].vehicle_slots):
        vehicle, body = world.vehicles[slot], body_of(world, Layer.VEHICLES, slot)
        body_type = BodyType.DISABLED_VEHICLE if is_worth_passing(vehicle) else BodyType.VEHICLE
        is_parked = vehicle.is_off_lane and vehicle.speed == 0
        body_type = BodyType.PARKED_VEHICLE if is_parked else body_type
        body.id, body.type = vehicle.id, body_type.value if vehicle.id != NONE else ABSENT
        body.vx, body.vy = vehicle.speed * vehicle.box.dx, vehicle.speed * vehicle.box.dy
        copy_row(body.box, vehicle.box)
        if len(world.selections):
            body.marks = marks_of(world, vehicle.machine) & world.run[0].kind_marks[vehicle.kind]
    return world.run[0].vehicle_slots


@kernel
def _copy_people(world: World) -> int:
    for slot in range(world.run[0].person_slots):
        person, body = world.people[slot], body_of(world, Layer.PEOPLE, slot)
        body_type = BodyType.PERSON_ON_ROAD if person.on_road else BodyType.PERSON
        body.type = body_type.value if person.id != NONE and person.vehicle == NONE else ABSENT
        body.id, body.vx, body.vy = person.id, person.vx, person.vy
        copy_row(body.box, person.box)
        if len(world.selections):
            body.marks = marks_of(world, person.machine) & world.run[0].kind_marks[PEDESTRIAN]
    return world.run[0].person_slots


@kernel
def _copy_obstacles(world: World) -> int:
    for slot in range(world.run[0].obstacle_count):
        obstacle, body = world.obstacles[slot], body_of(world, Layer.OBSTACLES, slot)
        body.id, body.type = obstacle.id, BodyType.OBSTACLE.value if obstacle.landed else ABSENT
        copy_row(body.box, obstacle.box)
    return world.run[0].obstacle_count


@kernel
def has_collided(world: World, slot: int) -> bool:
    """Whether its footprint has come to overlap another body. Of two vehicles, only one says so."""
    vehicle, own = world.vehicles[slot], world.layers[Layer.VEHICLES.value].first_body + slot
    box, was_touching, is_mine_to_count = vehicle.box, vehicle.touching, False
    reach_x, reach_y, vehicle.touching = extent(box, 1.0, 0.0), extent(box, 0.0, 1.0), False
    search = Search(ANY_TYPE, box.x, box.y, box.z, reach_x, reach_y, own)
    for place in range(gather_but(world, search)):
        body = world.bodies[world.found[place]]
        if overlap(box, body.box):
            is_first = body.id > vehicle.id or (body.vx == 0 and body.vy == 0)
            is_mine_to_count |= body.type & VEHICLES == 0 or (vehicle.speed > 0 and is_first)
            vehicle.touching = True
    return is_mine_to_count and not was_touching
