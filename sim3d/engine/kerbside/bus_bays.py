"""A bus at a stop that lies beyond another lane, or in a bay."""

from sim3d.engine.core.codes import Cause
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.berths import (
    CROSSED_LANE,
    claim_crossed_lane,
    has_claim,
    is_crossed_lane_free,
    is_gap_free,
    join_lane,
    leave_lane,
    release_berth,
    take_berth,
)
from sim3d.engine.lanes.letting_in import ask_for_gap
from sim3d.engine.lanes.pulling_over import swerve_to_kerb
from sim3d.engine.vehicles.braking import QUEUE_GAP_M
from sim3d.engine.vehicles.conduct import front_axle, stands_at_stop
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act
from sim3d.network.vehicle_kinds import OVERHANG

INTRUDES_FROM = 0.15  # the share of a swerve after which a bus is over the next lane
WAITING_SHORT_M = 0.5
ASKING_AFTER_S = 2.0


@kernel
def pull_in_to_stop(world: World, slot: int) -> None:
    """Until the berth is its own, the bus means to stop where its swerve would begin."""
    bus = world.vehicles[slot]
    stop = world.stops[bus.stop]
    start = stop.along - (1 - OVERHANG) * bus.length - stop.pull_in_length
    bus.halt_at = stop.along
    if stop.berth == NONE or front_axle(bus) > start:
        swerve_to_kerb(world, bus)
        return
    if world.berth_holders[stop.berth] == NONE and bus.berth == NONE:
        take_berth(world, slot, stop.berth)
        tail, nose = _crossed_stretch(world, bus)
        if is_crossed_lane_free(world, bus, tail, nose):
            claim_crossed_lane(world, bus, tail, nose)
            swerve_to_kerb(world, bus)
        if bus.pull_in.aside != 0 or has_claim(world, bus, CROSSED_LANE):
            return
        release_berth(world, bus)
    bus.halt_at = start + OVERHANG * bus.length - WAITING_SHORT_M


@kernel
def _crossed_stretch(world: World, bus: Record) -> tuple[float, float]:
    berth = world.berths[bus.berth]
    intruding = (1 - INTRUDES_FROM) * (berth.run - (1 - 2 * OVERHANG) * bus.length)
    return berth.along - (1 - OVERHANG) * bus.length - intruding, berth.along + intruding


@kernel
def settle_bus_berth(world: World, slot: int) -> None:
    bus = world.vehicles[slot]
    act = bus.machine.behaviour.act
    if bus.is_off_lane:
        if bus.service.doors == 0 and not Act.OPEN_DOORS.value <= act <= Act.CLOSE_DOORS.value:
            _rejoin(world, slot)
    elif bus.pull_in.aside == 0:
        release_berth(world, bus)
    elif act == Act.OPEN_DOORS and stands_at_stop(bus) and world.stops[bus.stop].is_bay:
        leave_lane(world, slot)


@kernel
def _rejoin(world: World, slot: int) -> None:
    bus = world.vehicles[slot]
    tail = bus.along - bus.length
    if is_gap_free(world, bus.lane, tail, bus.along + QUEUE_GAP_M):
        join_lane(world, slot)
        return
    bus.machine.cause, bus.machine.blocked_by = Cause.NO_GAP.value, NONE
    if bus.machine.ticks * world.run[0].dt > ASKING_AFTER_S:
        ask_for_gap(world, slot, bus.lane, tail)
