"""Moves a batch of vehicles, one short pass at a time.

Each step of a move waits for the one before. Within a pass, a processor overlaps several vehicles.
"""

from sim3d.engine.conditions.incidents import run_risks, wait_out
from sim3d.engine.conditions.weather_and_wear import adapt
from sim3d.engine.core.path_geometry import lay_body, to_line
from sim3d.engine.core.prefetch import BATCH, fetch_places, fetch_route, fetch_vehicle
from sim3d.engine.core.world import World
from sim3d.engine.kerbside.manoeuvre import manoeuvre
from sim3d.engine.lanes.lane_change import keep_shadow_abreast
from sim3d.engine.measures.tallies import note_delay, update_free_speed
from sim3d.engine.measures.trips import pause_trip
from sim3d.engine.vehicles.bookkeeping import has_progress_to_book
from sim3d.engine.vehicles.conduct import is_double_parked, is_holding
from sim3d.engine.vehicles.motion import bend_speed, note_hold_up, set_speed
from sim3d.engine.vehicles.notes import NM_PER_M
from sim3d.jit import NONE, Record, kernel, seldom
from sim3d.machines.terms.behaviour import Act


@kernel
def move_batch(world: World, slots: range, part_start: int) -> None:
    part, movers = world.vehicle_parts[part_start], _list_movers(world, slots, part_start)
    for place in movers:
        fetch_places(world, world.vehicles[world.movers[place].slot])
    for place in movers:
        mover = world.movers[place]
        mover.bend = bend_speed(world, world.vehicles[mover.slot])
    for place in movers:
        mover = world.movers[place]
        part.emergency_stops += set_speed(world, world.vehicles[mover.slot], mover.bend)
    for place in movers:
        mover = world.movers[place]
        update_free_speed(world, world.vehicles[mover.slot], mover.bend)
    for slot in slots:
        fetch_vehicle(world, slot + BATCH)
        if world.vehicles[slot].id != NONE:
            _advance(world, slot, part, world.vehicle_notes[part_start + part.note_count])
    for place in movers:
        vehicle = world.vehicles[world.movers[place].slot]
        if vehicle.speed > 0:
            vehicle.pitch = lay_body(world, vehicle, vehicle.along, vehicle.box)
    for slot in slots:
        if world.vehicles[slot].shift != 0 and world.vehicles[slot].id != NONE:
            keep_shadow_abreast(world, slot)


@kernel
def _list_movers(world: World, slots: range, first: int) -> range:
    """All on a lane but those who stand, and mean to. Returns their rows in `movers`."""
    end = first
    for slot in slots:
        vehicle = world.vehicles[slot]
        if vehicle.id == NONE or vehicle.is_off_lane:
            continue
        fetch_route(world, vehicle)
        if vehicle.machine.behaviour.act != Act.NONE:
            _act(world, vehicle)
        world.movers[end].slot = slot
        end += (vehicle.speed > 0) | (not is_holding(vehicle))
    return range(first, end)


@seldom
def _act(world: World, vehicle: Record) -> None:
    if vehicle.machine.behaviour.act == Act.ADAPT:
        adapt(world, vehicle)
    elif vehicle.machine.behaviour.act == Act.SIT_OUT_INCIDENT:
        wait_out(world, vehicle)
    elif vehicle.machine.behaviour.act == Act.UNLOAD or is_double_parked(vehicle):
        pause_trip(vehicle)


@kernel
def _advance(world: World, slot: int, part: Record, note: Record) -> None:
    """The note is kept only if it has something to book."""
    vehicle, has_left_lane, movement, delay = world.vehicles[slot], False, NONE, 0.0
    if vehicle.is_off_lane:
        step = _stay_off_lane(world, slot)
    else:
        movement, delay = note_delay(world, vehicle)
        note_hold_up(world, vehicle)
        step = vehicle.speed * world.run[0].dt
        has_left_lane = _go_on(world, vehicle, step)
    part.driven_nm += int(step * NM_PER_M + 0.5)
    note.slot, note.delayed_movement, note.delay = slot, movement, delay
    note.has_left_lane = has_left_lane
    note.has_work = has_left_lane or has_progress_to_book(world, vehicle, step)
    part.note_count += note.has_work | (movement != NONE)


@kernel
def _go_on(world: World, vehicle: Record, step: float) -> bool:
    """Returns whether its nose has left the lane."""
    if not step > 0:
        return False
    line = to_line(world, vehicle)
    vehicle.distance += step
    vehicle.along += step
    run_risks(world, vehicle, step)
    return line >= 0 > to_line(world, vehicle)


@seldom
def _stay_off_lane(world: World, slot: int) -> float:
    """Returns how far it went."""
    vehicle = world.vehicles[slot]
    if vehicle.line == NONE:
        pause_trip(vehicle)
        return manoeuvre(world, slot)
    if vehicle.machine.behaviour.act == Act.SIT_OUT_INCIDENT:
        wait_out(world, vehicle)
    return 0.0
