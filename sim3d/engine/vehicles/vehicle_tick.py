"""What each stage of a tick does with the vehicles."""

from sim3d.engine.charts.stepping import stay_if_idle, step_agent
from sim3d.engine.core.bodies import has_collided
from sim3d.engine.core.codes import Cause
from sim3d.engine.core.prefetch import (
    BATCH,
    fetch_junction,
    fetch_leader,
    fetch_request,
    fetch_route,
    fetch_vehicle,
)
from sim3d.engine.core.state_machines import log_change
from sim3d.engine.core.world import World
from sim3d.engine.junctions.requests import (
    has_work_at_line,
    is_refused_again,
    settle_vehicle,
    wait_for_grant,
)
from sim3d.engine.kerbside.bus_bays import settle_bus_berth
from sim3d.engine.kerbside.parking import has_bay, settle_parking, stays_parked, unload
from sim3d.engine.lanes.filtering import settle_filtering
from sim3d.engine.lanes.lane_change import has_lane_work, settle_lane
from sim3d.engine.lanes.lane_choice import look_for_gap, sense_gaps
from sim3d.engine.lanes.mandatory_lane_change import (
    find_back_of_queue,
    joins_queue,
    must_change_for_turn,
)
from sim3d.engine.lanes.overtaking import sense_overtaking
from sim3d.engine.lanes.passing import sense_passing
from sim3d.engine.lanes.pulling_over import end_swerve
from sim3d.engine.lanes.sideways import aims_sideways, move_sideways
from sim3d.engine.lanes.swapping import find_place_to_hang_back
from sim3d.engine.measures.tallies import is_whole_second
from sim3d.engine.transit.buses import run_service
from sim3d.engine.vehicles.bookkeeping import book_progress
from sim3d.engine.vehicles.car_following import find_leaders
from sim3d.engine.vehicles.conduct import is_double_parked, stops_for
from sim3d.engine.vehicles.moves import move_batch
from sim3d.engine.vehicles.notes import all_notes, begin_part, gather_notes, notes_of_part
from sim3d.engine.vehicles.sensing import sense_vehicle
from sim3d.engine.vehicles.tasks import has_task, pursue_task
from sim3d.geometry.index import fetch_for_scan, scan_near
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.jit.intrinsics import prefetch
from sim3d.machines.terms.behaviour import Act, Stop
from sim3d.network.vehicle_kinds import BICYCLE

AHEAD = 2  # notes, from one step in fetching their rows to the next


@kernel
def sense(world: World, slots: range) -> None:
    if slots.start == slots.stop:
        return
    part = begin_part(world, slots)
    checks_all = is_whole_second(world.run[0])  # those who stand too, for a person's misstep
    for first in range(slots.start, slots.stop, BATCH):
        batch = range(first, min(first + BATCH, slots.stop))
        scan_near(world, batch.start, batch.stop)  # only to fetch; vehicles are the first layer
        for slot in batch:
            fetch_route(world, world.vehicles[slot])
            fetch_leader(world, world.lane_links[slot].ahead)
        for slot in batch:
            vehicle = world.vehicles[slot]
            if vehicle.id != NONE:
                if vehicle.granted or vehicle.clearing:
                    fetch_junction(world, vehicle)
                if vehicle.speed != 0 or checks_all:
                    part.collisions += has_collided(world, slot)
        for slot in batch:
            if world.vehicles[slot].id != NONE and not world.vehicles[slot].is_off_lane:
                find_leaders(world, slot)
        for slot in batch:
            fetch_vehicle(world, slot + BATCH)
            fetch_for_scan(world, slot + BATCH, BATCH)
            if world.vehicles[slot].id != NONE:
                note = world.vehicle_notes[slots.start + part.note_count]
                part.note_count += _decide(world, slot, note)


@kernel
def _decide(world: World, slot: int, note: Record) -> bool:
    """Step the machine, unless that must wait for others. Returns whether to keep the note."""
    vehicle = world.vehicles[slot]
    sense_vehicle(world, slot)
    note.slot, note.is_undecided = slot, _must_wait_for_others(vehicle)
    note.has_changed = not note.is_undecided and step_agent(world, vehicle.machine, slot, False)
    note.has_work = note.is_undecided or _has_work(world, slot)
    return note.has_changed | note.has_work | must_change_for_turn(vehicle)


@inlined
def _has_work(world: World, slot: int) -> bool:
    vehicle = world.vehicles[slot]
    if vehicle.is_off_lane and stays_parked(vehicle):
        return False
    return _has_work_on_road(world, vehicle) or has_work_at_line(world, slot)


@kernel
def _must_wait_for_others(vehicle: Record) -> bool:
    """Gaps and passes depend on what others are sensing, and people are reading a bus's state."""
    looks_for_room = vehicle.gap_side != 0 or vehicle.hazard_is_fixed or vehicle.wants_to_pass
    return looks_for_room or vehicle.line != NONE


@inlined
def _has_work_on_road(world: World, vehicle: Record) -> bool:
    is_busy = vehicle.machine.behaviour.act != Act.NONE or vehicle.pull_in.aside != 0
    is_busy |= vehicle.berth != NONE or vehicle.filtering.aside != 0
    return is_busy or aims_sideways(vehicle) or has_task(vehicle) or has_lane_work(world, vehicle)


@kernel
def look(world: World, slots: range) -> None:
    """Try the gaps. A machine steps here only if it keeps its state, which others are reading."""
    for place in notes_of_part(world, slots):
        note = world.vehicle_notes[place]
        if not note.is_undecided:
            continue
        vehicle, note.has_gap = world.vehicles[note.slot], look_for_gap(world, note.slot)
        has_more = _must_wait_for_others(vehicle) or stops_for(vehicle, Stop.MERGING_DRIVER)
        if not has_more and stay_if_idle(vehicle.machine):
            note.is_undecided, note.has_work = False, _has_work(world, note.slot)


@kernel
def finish_sensing(world: World) -> None:
    gather_notes(world)
    for place in all_notes(world):
        note = world.vehicle_notes[place]
        slot, vehicle = note.slot, world.vehicles[note.slot]
        if note.is_undecided:
            vehicle.machine.percepts |= sense_gaps(world, slot, note.has_gap)
            vehicle.machine.percepts |= sense_passing(world, slot) | sense_overtaking(world, slot)
            note.has_changed = step_agent(world, vehicle.machine, slot, False)
        if note.has_changed:
            log_change(world, vehicle.id, vehicle.kind, vehicle.machine.rule, vehicle.machine.state)


@kernel
def check(world: World, places: range) -> None:
    """Find those whose refusal stands. Most who ask are among them, and need no more settling."""
    for place in places:
        fetch_vehicle(world, _noted_slot(world, place + 3 * AHEAD, places))
        later = world.vehicles[_noted_slot(world, place + 2 * AHEAD, places)]
        if later.turn != NONE:
            prefetch(world.turns[later.turn])
        soon = world.vehicles[_noted_slot(world, place + AHEAD, places)]
        if soon.refusal != Cause.NONE and soon.turn != NONE:
            fetch_request(world, soon)
        note = world.vehicle_notes[place]
        vehicle = world.vehicles[note.slot]
        if joins_queue(vehicle):
            find_back_of_queue(world, vehicle)
        if must_change_for_turn(vehicle):
            find_place_to_hang_back(world, vehicle)
        is_plain = note.has_work and vehicle.line == NONE and not _has_work_on_road(world, vehicle)
        note.is_refused_again = is_plain and is_refused_again(world, note.slot)


@kernel
def _noted_slot(world: World, place: int, places: range) -> int:
    return world.vehicle_notes[min(place, places.stop - 1)].slot


@kernel
def settle(world: World) -> None:
    for place in all_notes(world):
        note = world.vehicle_notes[place]
        slot = note.slot
        if note.is_refused_again:
            wait_for_grant(world, world.vehicles[slot])
        if note.is_refused_again or not note.has_work:
            continue
        vehicle = world.vehicles[slot]
        if not vehicle.is_off_lane:
            _settle_on_lane(world, slot)
        run_service(world, slot)
        if has_bay(vehicle):
            settle_parking(world, slot)
        elif vehicle.berth != NONE:
            settle_bus_berth(world, slot)


@kernel
def _settle_on_lane(world: World, slot: int) -> None:
    vehicle = world.vehicles[slot]
    if has_task(vehicle):
        pursue_task(world, slot)
    if aims_sideways(vehicle):
        move_sideways(world, slot)
    if vehicle.kind == BICYCLE:
        settle_filtering(world, slot)
    settle_lane(world, slot)
    settle_vehicle(world, slot)
    end_swerve(vehicle)
    if vehicle.machine.behaviour.act == Act.UNLOAD or is_double_parked(vehicle):
        unload(world, vehicle)


@kernel
def move(world: World, slots: range) -> None:
    if slots.start == slots.stop:
        return
    begin_part(world, slots)
    for first in range(slots.start, slots.stop, BATCH):
        move_batch(world, range(first, min(first + BATCH, slots.stop)), slots.start)


@kernel
def book(world: World) -> None:
    gather_notes(world)
    for place in all_notes(world):
        note = world.vehicle_notes[place]
        if note.delayed_movement != NONE:
            world.movement_tallies[note.delayed_movement].delay += note.delay
        if note.has_work:
            book_progress(world, note.slot, note.has_left_lane)
