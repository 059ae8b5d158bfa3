"""Lands each dropped obstacle as soon as nobody is under it or bound to run into it."""

from sim3d.engine.core.path_geometry import lay_body
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.manoeuvre import is_in_sweep
from sim3d.engine.pedestrians.corridors import EDGE_M
from sim3d.engine.vehicles.braking import FIRM_MPS2, stopping_distance
from sim3d.geometry.footprints import norm, offset_from, overlap
from sim3d.geometry.index import STOREY_M
from sim3d.jit import NONE, Record, kernel

STEP_M = 0.5
MARGIN_M = 0.6


@kernel
def land_obstacles(world: World) -> None:
    for slot in range(world.run[0].obstacle_count):
        obstacle = world.obstacles[slot]
        obstacle.landed = obstacle.landed or _is_clear(world, obstacle.box)


@kernel
def _is_clear(world: World, box: Record) -> bool:
    for slot in range(world.run[0].person_slots):
        person = world.people[slot]
        x, y = offset_from(box, person.box.x, person.box.y)
        is_on_street = person.id != NONE and person.vehicle == NONE
        if is_on_street and norm(x, y) < EDGE_M and abs(person.box.z - box.z) < STOREY_M:
            return False
    for slot in range(world.run[0].vehicle_slots):
        vehicle = world.vehicles[slot]
        if vehicle.id != NONE and would_hit(world, vehicle, box, FIRM_MPS2, MARGIN_M):
            return False
    return True


@kernel
def would_hit(world: World, vehicle: Record, box: Record, braking: float, margin: float) -> bool:
    """Whether the body meets a box before such braking stops it, or by swinging on a bend."""
    if vehicle.is_off_lane:
        return is_in_sweep(world, vehicle, box)
    stop = stopping_distance(vehicle.speed, braking) + margin
    reach = stop + 2 * vehicle.length + box.half_length + box.half_width
    x, y = box.x - vehicle.box.x, box.y - vehicle.box.y
    ahead = x * vehicle.box.dx + y * vehicle.box.dy
    if norm(x, y) > reach or ahead < -(vehicle.length + box.half_length + box.half_width):
        return False
    probe = world.run[0].scratch_box
    probe.half_length, probe.half_width = vehicle.box.half_length, vehicle.box.half_width + 0.1
    for step in range(int((stop + vehicle.length) / STEP_M) + 2):
        lay_body(world, vehicle, vehicle.along + step * STEP_M, probe)
        # Farther on, the beam guards the ground ahead of the nose, but not beside the body.
        if step * STEP_M >= stop + STEP_M and ahead > vehicle.box.half_length:
            return False
        if abs(probe.z - box.z) < STOREY_M and overlap(probe, box):
            return True
    return False
