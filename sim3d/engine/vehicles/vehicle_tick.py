"""What each stage of a tick does with the vehicles."""

from sim3d.engine.conditions.incidents import is_disabled
from sim3d.engine.core.bodies import has_collided
from sim3d.engine.core.prefetch import fetch_for_driving, fetch_for_sensing
from sim3d.engine.core.state_machines import log_change, step_machine
from sim3d.engine.core.world import World
from sim3d.engine.junctions.requests import has_work_at_line, settle_vehicle
from sim3d.engine.transit.buses import run_service
from sim3d.engine.vehicles.bookkeeping import book_progress, has_progress_to_book
from sim3d.engine.vehicles.lane_change import has_lane_work, settle_lane
from sim3d.engine.vehicles.lane_choice import sense_gaps
from sim3d.engine.vehicles.motion import drive
from sim3d.engine.vehicles.overtaking import sense_passing, settle_pass
from sim3d.engine.vehicles.sensing import sense_vehicle
from sim3d.jit import NONE, Record, kernel


@kernel
def sense(world: World, slots: range) -> None:
    """Sense, and step the machine; unless that must wait until all have sensed."""
    for slot in slots:
        vehicle, note = world.vehicles[slot], world.vehicle_notes[slot]
        note.is_undecided = note.has_changed = note.has_work = note.has_collided = False
        fetch_for_sensing(world, slot)
        if vehicle.id == NONE:
            continue
        note.has_collided = has_collided(world, vehicle)
        sense_vehicle(world, slot)
        note.is_undecided = _must_wait_for_others(vehicle)
        note.has_changed = not note.is_undecided and step_machine(world, vehicle.machine)
        note.has_work = (
            note.is_undecided or has_lane_work(world, vehicle) or has_work_at_line(world, slot)
        )


@kernel
def _must_wait_for_others(vehicle: Record) -> bool:
    """Gaps and passes depend on what others are sensing, and people are reading a bus's state."""
    looks_aside = vehicle.gap_side != 0 or vehicle.hazard_is_fixed or vehicle.passing.aside != 0
    return looks_aside or is_disabled(vehicle) or vehicle.line != NONE


@kernel
def finish_sensing(world: World) -> None:
    for slot in range(world.run[0].vehicle_slots):
        vehicle, note = world.vehicles[slot], world.vehicle_notes[slot]
        if note.is_undecided:
            vehicle.machine.percepts |= sense_gaps(world, slot) | sense_passing(world, slot)
            note.has_changed = step_machine(world, vehicle.machine)
        if note.has_changed:
            log_change(world, vehicle.id, vehicle.kind, vehicle.machine.rule)


@kernel
def settle(world: World) -> None:
    for slot in range(world.run[0].vehicle_slots):
        if world.vehicle_notes[slot].has_work:
            settle_lane(world, slot)
            settle_pass(world, slot)
            settle_vehicle(world, slot)
            if world.vehicles[slot].line != NONE:
                run_service(world, world.vehicles[slot])


@kernel
def move(world: World, slots: range) -> None:
    for slot in slots:
        vehicle, note = world.vehicles[slot], world.vehicle_notes[slot]
        note.step, note.delayed_movement, note.has_work = 0.0, NONE, False
        fetch_for_driving(world, slot)
        if vehicle.id != NONE:
            drive(world, vehicle, note)
            note.has_work = has_progress_to_book(world, vehicle, note)


@kernel
def book(world: World) -> None:
    run = world.run[0]
    for slot in range(run.vehicle_slots):
        note = world.vehicle_notes[slot]
        run.vehicle_distance += note.step
        run.collisions += note.has_collided
        if note.delayed_movement != NONE:
            world.movement_tallies[note.delayed_movement].delay += note.delay
        if note.has_work:
            book_progress(world, slot)
