"""A car's way into a parking bay and out of it: two arcs, which its rear axle follows."""

import math

from sim3d.engine.core.codes import HAZARDS, Cause
from sim3d.engine.core.path_geometry import place_on
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.berths import OWN_LANE, has_claim
from sim3d.engine.vehicles.braking import FIRM_MPS2, stopping_distance
from sim3d.geometry.footprints import overlap
from sim3d.geometry.index import STOREY_M, gather
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import copy_row
from sim3d.machines.terms.behaviour import Act
from sim3d.network.kerbside.parking import TIGHT_ARC_M, WIDE_ARC_M
from sim3d.network.vehicle_kinds import OVERHANG

REVERSING_MPS, LEAVING_MPS = 1.4, 1.8
GAIN_MPS2 = 1.0
CHANGING_GEAR_S = 1.5
CLEAR_M = 0.5
PROBE_M, PROBE_MARGIN_M = 0.4, 0.15


@kernel
def arcs_length(berth: Record) -> float:
    return (TIGHT_ARC_M + WIDE_ARC_M) * math.asin(berth.run / (TIGHT_ARC_M + WIDE_ARC_M))


@kernel
def lay_in_berth(world: World, vehicle: Record, out: float, box: Record) -> float:
    """Stand a box so far along the way out. Returns where its nose is, along the lane."""
    berth = world.berths[vehicle.berth]
    whole, inward = arcs_length(berth), -math.copysign(1.0, berth.aside)
    angle = max(min(out / TIGHT_ARC_M, (whole - out) / WIDE_ARC_M), 0.0)
    ahead, over = TIGHT_ARC_M * math.sin(angle), TIGHT_ARC_M * (1 - math.cos(angle))
    if out * (TIGHT_ARC_M + WIDE_ARC_M) > whole * TIGHT_ARC_M:
        ahead = berth.run - WIDE_ARC_M * math.sin(angle) + max(out - whole, 0.0)
        over = abs(berth.aside) - WIDE_ARC_M * (1 - math.cos(angle))
    place = place_on(world, world.lanes[berth.lane].path, berth.along + ahead)
    cos, sin, left = math.cos(angle), inward * math.sin(angle), berth.aside + inward * over
    box.dx, box.dy = place.dx * cos - place.dy * sin, place.dy * cos + place.dx * sin
    to_middle = (0.5 - OVERHANG) * vehicle.length
    box.x = place.x - place.dy * left + box.dx * to_middle
    box.y = place.y + place.dx * left + box.dy * to_middle
    box.z = place.z + vehicle.pitch * to_middle
    return berth.along + ahead + (1 - OVERHANG) * vehicle.length


@kernel
def is_in_sweep(world: World, vehicle: Record, box: Record) -> bool:
    """Whether a box touches one that is off its lane; or the ground that it means to sweep."""
    probe = world.run[0].scratch_box
    copy_row(probe, vehicle.box)
    if abs(probe.z - box.z) >= STOREY_M:
        return False
    if vehicle.line != NONE or not has_claim(world, vehicle, OWN_LANE):
        return overlap(probe, box)
    probe.half_length, probe.half_width = probe.half_length + CLEAR_M, probe.half_width + CLEAR_M
    for step in range(int(arcs_length(world.berths[vehicle.berth]) / CLEAR_M) + 4):
        lay_in_berth(world, vehicle, step * CLEAR_M, probe)
        if overlap(probe, box):
            return True
    return False


@kernel
def manoeuvre(world: World, slot: int) -> float:
    """The move of a car that is off its lane. Returns how far it went."""
    vehicle, dt = world.vehicles[slot], world.run[0].dt
    way, before = _way_wanted(world, vehicle), vehicle.speed
    if way == 0 and before == 0:
        vehicle.acceleration = 0.0
        return 0.0
    vehicle.is_reversing = way < 0 if before == 0 else vehicle.is_reversing
    going, wanted = -1 if vehicle.is_reversing else 1, 0.0
    if way == going and not _is_blocked(world, slot, going):
        top = min(REVERSING_MPS, math.sqrt(2 * GAIN_MPS2 * vehicle.out_of_bay) + 0.05)
        wanted = min(top if vehicle.is_reversing else LEAVING_MPS, before + GAIN_MPS2 * dt)
    vehicle.speed = max(wanted, before - FIRM_MPS2 * dt)
    vehicle.acceleration, step = (vehicle.speed - before) / dt, vehicle.speed * dt
    vehicle.distance += step
    vehicle.out_of_bay = max(vehicle.out_of_bay + going * step, 0.0)
    vehicle.along = lay_in_berth(world, vehicle, vehicle.out_of_bay, vehicle.box)
    return step


@kernel
def _way_wanted(world: World, vehicle: Record) -> int:
    """-1 into the bay, 1 out of it, or 0. It moves only on ground that it has claimed."""
    act = vehicle.machine.behaviour.act
    if not has_claim(world, vehicle, OWN_LANE):
        return 0
    is_in_gear = vehicle.machine.ticks * world.run[0].dt > CHANGING_GEAR_S
    if act == Act.REVERSE_IN and is_in_gear and vehicle.out_of_bay > 0:
        return -1
    return 1 if act == Act.LEAVE_BAY else 0


@kernel
def _is_blocked(world: World, slot: int, going: int) -> bool:
    """Whether an obstacle or a person is just ahead. It probes with its shadow's unused row."""
    vehicle, probe = world.vehicles[slot], world.vehicles[slot + world.run[0].capacity].box
    reach = PROBE_M + stopping_distance(vehicle.speed, FIRM_MPS2)
    lay_in_berth(world, vehicle, max(vehicle.out_of_bay + going * reach, 0.0), probe)
    probe.half_length = vehicle.box.half_length + PROBE_MARGIN_M
    probe.half_width = vehicle.box.half_width + PROBE_MARGIN_M
    around = probe.half_length + probe.half_width
    for place in range(gather(world, HAZARDS, (probe.x, probe.y, probe.z), around, around)):
        body = world.bodies[world.found[place]]
        if overlap(probe, body.box):
            vehicle.machine.cause, vehicle.machine.blocked_by = Cause.IN_THE_WAY.value, body.id
            return True
    return False
