"""A vehicle's rays: a beam as wide as its body, bent along its route, and one ray to each side.

They are the only way in which it learns of an obstacle, or of a person in its path.
"""

import math
from typing import NamedTuple

from sim3d.engine.core.codes import FIXED, HAZARDS, PEOPLE
from sim3d.engine.core.path_geometry import path_at, place_at, sideways_curvature, to_line
from sim3d.engine.core.world import World
from sim3d.engine.junctions.grants import to_waiting_point
from sim3d.engine.vehicles.braking import FIRM_MPS2, notice_distance, stopping_distance
from sim3d.geometry.footprints import Ray, hit_distance, norm
from sim3d.geometry.index import ANY_HEIGHT, ANY_TYPE, gather, holds_any
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.network.vehicle_kinds import OFF_TRACKING

BEAM_AT_REST_M = 7.0
SIDE_AT_REST_M = 5.0
SIDE_LOOKAHEAD_S = 0.4
SIDE_COS, SIDE_SIN = math.cos(math.radians(20)), math.sin(math.radians(20))
CLEARANCE_M = 0.15
LONGEST_PIECE_M = 32.0
SLOPING_PIECE_M = 8.0
PIECE_SAG_M = 0.08  # how far a straight piece may stray from a curved path
BEAM_SPREAD_M = 5.0  # more than half the widest beam, and the nose's swing off the route
STRAIGHT_SPREAD_M = 4.0  # more than half the widest beam, where a turn has just begun
PAST_LINE_M = 1.0
NOTHING_M = 1e6


class Hit(NamedTuple):
    distance: float
    body: int  # in the spatial index


@kernel
def beam_length(world: World, vehicle: Record, more: float) -> float:
    """Longer with speed; but the vehicle's path ends where it halts, or at a line it must keep."""
    length = BEAM_AT_REST_M + notice_distance(vehicle) + more
    if vehicle.halt_lane != NONE:
        path = max(vehicle.halt_at - vehicle.along, stopping_distance(vehicle.speed, FIRM_MPS2))
        is_leaving = vehicle.driveway != NONE and vehicle.halt_at > vehicle.turn_in_at + PAST_LINE_M
        length = min(length, path + more * (not is_leaving) + PAST_LINE_M)
    if vehicle.granted:
        return length if vehicle.cleared else min(length, to_waiting_point(world, vehicle))
    return min(length, to_line(world, vehicle) + PAST_LINE_M)


@kernel
def clear_hazard(vehicle: Record) -> None:
    vehicle.hazard, vehicle.hazard_is_fixed = NONE, False
    vehicle.hazard_gap = vehicle.halt_gap = NOTHING_M


@kernel
def is_fixed(body: Record) -> bool:
    return body.type & FIXED != 0


@kernel
def beam_piece(world: World, vehicle: Record, start: float, end: float) -> tuple[Ray, float]:
    """The first straight piece of the beam between two places on the route, and its span."""
    path, along = path_at(world, vehicle, start)
    curvature = max(path.curvature, 1e-9) + sideways_curvature(vehicle, start)
    longest = LONGEST_PIECE_M if path.sample_count == 2 else SLOPING_PIECE_M
    span = min(min(end - start, longest), math.sqrt(8 * PIECE_SAG_M / curvature))
    if along < path.length:
        span = min(span, path.length - along)
    span = max(span, 0.01)
    near, far = place_at(world, vehicle, start), place_at(world, vehicle, start + span)
    length = norm(far.x - near.x, far.y - near.y)
    swing = OFF_TRACKING * vehicle.length**2 * curvature
    dx, dy = (far.x - near.x) / length, (far.y - near.y) / length
    half_width = vehicle.box.half_width + CLEARANCE_M + swing
    return Ray(near.x, near.y, (near.z + far.z) / 2, dx, dy, length, half_width), span


@seldom
def cast_beam(world: World, vehicle: Record, start: float, end: float) -> Hit:
    """The first obstacle, disabled vehicle or person on the road, along part of the route."""
    along, may_hit = start, world.run[0].rays and holds_any(world, HAZARDS)
    while may_hit and along < end:
        ray, span = beam_piece(world, vehicle, along, end)
        nearest = cast(world, ray, HAZARDS, vehicle.id)
        if nearest.body != NONE:
            return Hit(along - start + nearest.distance, nearest.body)
        along += span
    return Hit(NOTHING_M, NONE)


@kernel
def cast_from_nose(world: World, vehicle: Record, length: float) -> Hit:
    if not could_reach(world, vehicle, length, HAZARDS):
        return Hit(NOTHING_M, NONE)
    return cast_beam(world, vehicle, vehicle.along, vehicle.along + length)


@kernel
def could_reach(world: World, vehicle: Record, length: float, types: int) -> bool:
    """Laying the beam out is the costly part, so first see whether it could reach such a body."""
    box, reach = vehicle.box, length + BEAM_SPREAD_M
    ahead, reach_x, reach_y = box.half_length, reach, reach
    if _beam_is_straight(world, vehicle, length):
        ahead += length / 2
        reach_x = abs(box.dx) * length / 2 + STRAIGHT_SPREAD_M
        reach_y = abs(box.dy) * length / 2 + STRAIGHT_SPREAD_M
    centre = box.x + box.dx * ahead, box.y + box.dy * ahead, ANY_HEIGHT
    return gather(world, types, centre, reach_x, reach_y) > 0


@kernel
def _beam_is_straight(world: World, vehicle: Record, length: float) -> bool:
    """Whether it and the body lie along one straight lane, but for a step past the line."""
    path = world.lanes[vehicle.lane].path
    is_within = vehicle.length < vehicle.along <= path.length + PAST_LINE_M + 1e-6 - length
    keeps_line = vehicle.shift == 0 and vehicle.passing.aside == 0 and vehicle.pull_in.aside == 0
    return is_within and keeps_line and path.sample_count == 2 and vehicle.filtering.aside == 0


@kernel
def side_rays_hit_person(world: World, vehicle: Record) -> bool:
    """Only a ray that meets someone need be cast at whatever might hide them."""
    if not holds_any(world, PEOPLE):
        return False
    left, right = side_ray(vehicle, 1.0), side_ray(vehicle, -1.0)
    west, east = _extremes(left.x, left.length * left.dx, right.length * right.dx)
    south, north = _extremes(left.y, left.length * left.dy, right.length * right.dy)
    centre, meets_left, meets_right = ((west + east) / 2, (south + north) / 2, left.z), False, False
    for place in range(gather(world, PEOPLE, centre, (east - west) / 2, (north - south) / 2)):
        box = world.bodies[world.found[place]].box
        meets_left |= hit_distance(left, box) < math.inf
        meets_right |= hit_distance(right, box) < math.inf
    return (meets_left and _hits_person_first(world, left, vehicle.id)) or (
        meets_right and _hits_person_first(world, right, vehicle.id)
    )


@kernel
def _extremes(start: float, first_step: float, second_step: float) -> tuple[float, float]:
    return start + min(0.0, first_step, second_step), start + max(0.0, first_step, second_step)


@seldom
def _hits_person_first(world: World, ray: Ray, caster: int) -> bool:
    body = cast(world, ray, ANY_TYPE, caster).body
    return body != NONE and world.bodies[body].type & PEOPLE != 0


@kernel
def side_ray(vehicle: Record, side: float) -> Ray:
    """The ray 20 degrees to the left (1) or right (-1) of the nose."""
    box, sin = vehicle.box, side * SIDE_SIN
    x, y = box.x + box.dx * box.half_length, box.y + box.dy * box.half_length
    dx, dy = box.dx * SIDE_COS - box.dy * sin, box.dy * SIDE_COS + box.dx * sin
    return Ray(x, y, box.z, dx, dy, SIDE_AT_REST_M + SIDE_LOOKAHEAD_S * vehicle.speed, 0.0)


@kernel
def cast(world: World, ray: Ray, types: int, caster: int) -> Hit:
    """The first body of some types on a straight ray."""
    nearest = Hit(math.inf, NONE)
    for place in range(_gather_along(world, ray, types) if world.run[0].rays else 0):
        body = world.bodies[world.found[place]]
        if body.id != caster:
            distance = hit_distance(ray, body.box)
            if distance < nearest.distance:
                nearest = Hit(distance, world.found[place])
    return nearest


@kernel
def _gather_along(world: World, ray: Ray, types: int) -> int:
    half = ray.length / 2
    reach_x = half * abs(ray.dx) + ray.half_width * abs(ray.dy)
    reach_y = half * abs(ray.dy) + ray.half_width * abs(ray.dx)
    centre = ray.x + ray.dx * half, ray.y + ray.dy * half, ray.z
    return gather(world, types, centre, reach_x, reach_y)
