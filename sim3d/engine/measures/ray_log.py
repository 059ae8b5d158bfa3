"""Casts everyone's rays again, for drawing. It changes nothing that a tick reads."""

from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.steering import (
    FAN,
    REACH_M,
    fan_ray,
    free_distance,
    gather_neighbours,
)
from sim3d.engine.vehicles.rays import beam_length, beam_piece, cast, side_ray
from sim3d.geometry.footprints import Ray
from sim3d.geometry.index import ANY_TYPE
from sim3d.jit import NONE, Record, Table, entry_point, kernel, record_type

RAY_PIECE = record_type(id=int, x=float, y=float, z=float, end_x=float, end_y=float, hit=bool)
DRAWN_OF_FAN = 5  # the wider rays matter only in a crush


@entry_point
def trace_rays(world: World, pieces: Table) -> int:
    """Fill `pieces` as far as it goes. Returns how many there are in all."""
    count = 0
    for slot in range(world.run[0].vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id != NONE and not vehicle.is_off_lane:
            count = _trace_vehicle(world, vehicle, pieces, count)
    for slot in range(world.run[0].person_slots):
        person = world.people[slot]
        if person.id == NONE or person.vehicle != NONE:
            continue
        box, near = person.box, gather_neighbours(world, slot)
        for index in range(DRAWN_OF_FAN):
            ray = fan_ray(Ray(box.x, box.y, box.z, box.dx, box.dy, REACH_M, 0.0), FAN[index])
            count = _add(
                pieces, count, person.id, ray, free_distance(world, ray, person.pace, near)[0]
            )
    return count


@kernel
def _trace_vehicle(world: World, vehicle: Record, pieces: Table, count: int) -> int:
    for side in (1.0, -1.0):
        ray = side_ray(vehicle, side)
        count = _add(
            pieces, count, vehicle.id, ray, cast(world, ray, ANY_TYPE, vehicle.id).distance
        )
    along, end = vehicle.along, vehicle.along + beam_length(world, vehicle, 0.0)
    while along < end:
        ray, span = beam_piece(world, vehicle, along, end)
        hit = cast(world, ray, ANY_TYPE, vehicle.id)
        count = _add(pieces, count, vehicle.id, ray, hit.distance)
        along = along + span if hit.body == NONE else end
    return count


@kernel
def _add(pieces: Table, count: int, caster: int, ray: Ray, hit_at: float) -> int:
    if count < len(pieces):
        piece, length = pieces[count], min(hit_at, ray.length)
        piece.id, piece.x, piece.y, piece.hit = caster, ray.x, ray.y, hit_at < ray.length
        piece.z = ray.z
        piece.end_x, piece.end_y = ray.x + ray.dx * length, ray.y + ray.dy * length
    return count + 1
