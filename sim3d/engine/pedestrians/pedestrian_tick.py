"""What each stage of a tick does with the people."""

from sim3d.engine.charts.stepping import step_agent
from sim3d.engine.core.codes import PEDESTRIAN, Layer
from sim3d.engine.core.state_machines import holds, log_change
from sim3d.engine.core.world import World
from sim3d.engine.measures.trips import is_new_emergency, note_time_lost
from sim3d.engine.pedestrians.acts import act, has_act
from sim3d.engine.pedestrians.alone import (
    face_onward,
    only_walks_along,
    plan_step,
    take_planned_step,
)
from sim3d.engine.pedestrians.bookkeeping import book_arrival, has_arrived
from sim3d.engine.pedestrians.corridors import is_mid_block
from sim3d.engine.pedestrians.crossing import (
    find_way_over,
    is_held_at_lane,
    join_crosswalk,
    show_to_drivers,
)
from sim3d.engine.pedestrians.kerbs import (
    asks_to_cross,
    has_work_at_kerb,
    nears_kerb_on_walk,
    settle_person,
    steps_up_to_zebra,
    wait_at_kerb,
)
from sim3d.engine.pedestrians.mid_block import settle_passage
from sim3d.engine.pedestrians.motion import walk
from sim3d.engine.pedestrians.notes import add_note, end_notes, first_noted
from sim3d.engine.pedestrians.prefetch import BATCH, fetch_for_sensing, fetch_for_walking
from sim3d.engine.pedestrians.sensing import sense_person
from sim3d.engine.pedestrians.steering import AIM_AHEAD_M, gather_neighbours
from sim3d.engine.pedestrians.stretches import fetch_stretches
from sim3d.engine.transit.passengers import pursue_journey
from sim3d.geometry.index import scan_near
from sim3d.jit import NONE, Record, kernel
from sim3d.jit.intrinsics import lowest_bit, prefetch
from sim3d.machines.terms.behaviour import Act, Halt
from sim3d.machines.terms.pedestrian import Percept

UM_PER_M = 1e6


@kernel
def sense(world: World, slots: range) -> None:
    if slots.start == slots.stop:
        return
    last = slots.start
    add_note(world, last, last)
    for slot in slots:
        person = world.people[slot]
        fetch_for_sensing(world, slot)
        if person.id == NONE:
            continue
        sense_person(world, slot)
        has_changed = step_agent(world, person.machine, slot, True)
        wait_at_kerb(world, person)
        has_work = person.call != NONE or has_act(person) or has_work_at_kerb(world, person)
        if has_changed or has_work:
            note, last = add_note(world, last, slot), slot
            note.has_changed, note.has_work = has_changed, has_work
    end_notes(world, last, slots)


@kernel
def settle(world: World) -> bool:
    """Nobody is answered until it is known who has waited longest at each crosswalk.

    Returns whether anyone is crossing mid-block.
    """
    is_anyone_mid_block, slot = False, first_noted(world)
    while slot != NONE:
        person, note = world.people[slot], world.person_notes[slot]
        prefetch(world.people[max(note.next_noted, slot)])
        if note.has_changed:
            log_change(world, person.id, PEDESTRIAN, person.machine.rule, person.machine.state)
        if note.has_work and person.vehicle == NONE:
            _settle_one(world, slot)
        is_anyone_mid_block, slot = is_anyone_mid_block | note.is_mid_block, note.next_noted
    slot = first_noted(world)
    while slot != NONE:
        if world.person_notes[slot].is_crossing:
            find_way_over(world, slot)
        slot = world.person_notes[slot].next_noted
    return is_anyone_mid_block


@kernel
def _settle_one(world: World, slot: int) -> None:
    person, note = world.people[slot], world.person_notes[slot]
    if has_act(person):
        act(world, person)
    if person.vehicle != NONE:
        return
    settle_person(world, person)
    if person.call != NONE:
        pursue_journey(world, slot)
    is_asking = person.at_kerb and asks_to_cross(person)
    note.is_mid_block = is_mid_block(person)
    note.is_crossing = (person.granted or is_asking) and not note.is_mid_block
    if note.is_crossing or nears_kerb_on_walk(person):
        join_crosswalk(world, slot)
    elif steps_up_to_zebra(world, person):
        show_to_drivers(world, slot, person.kerb)


@kernel
def settle_mid_block(world: World) -> None:
    slot = first_noted(world)
    while slot != NONE:
        if world.person_notes[slot].is_mid_block:
            settle_passage(world, world.people[slot])
        slot = world.person_notes[slot].next_noted


@kernel
def move(world: World, slots: range) -> None:
    if slots.start == slots.stop:
        return
    last, walked_um = slots.start, 0
    add_note(world, last, last)
    for first in range(slots.start, slots.stop, BATCH):
        present, plain, crowded = _survey_batch(world, first, min(first + BATCH, slots.stop))
        alone = plain & ~crowded
        others = present & ~alone
        while others:
            slot, others = first + lowest_bit(others), others & others - 1
            person, is_overruled = world.people[slot], False
            if person.vehicle != NONE:
                has_work = person.machine.behaviour.act == Act.GET_OUT
            else:
                near = gather_neighbours(world, slot) if crowded >> slot - first & 1 else 0
                if near == 0 and plain >> slot - first & 1:
                    alone |= 1 << slot - first
                    continue
                fetch_for_walking(world, slot)
                has_work, is_overruled = _move_one(world, slot, near)
                walked_um += _step_um(person, world.run[0].dt)
            if has_work or is_overruled:
                note, last = add_note(world, last, slot), slot
                note.has_work, note.is_overruled = has_work, is_overruled
        walked_um += _move_alone(world, first, alone)
    world.person_notes[slots.start].walked_um = walked_um
    end_notes(world, last, slots)


@kernel
def _survey_batch(world: World, first: int, end: int) -> tuple[int, int, int]:
    """Bits for those who are there, who only walk along, and who may have a neighbour."""
    first_body = world.layers[Layer.PEOPLE.value].first_body
    crowded, plain, present = scan_near(world, first_body + first, first_body + end), 0, 0
    for slot in range(first, end):
        person = world.people[slot]
        prefetch(world.bodies[first_body + (slot if crowded >> slot - first & 1 else first)])
        if person.id != NONE:
            plain |= only_walks_along(world, person) << slot - first
            present |= 1 << slot - first
            fetch_stretches(world, person, world.tracks[slot], AIM_AHEAD_M)
    return present, plain, crowded


@kernel
def _move_one(world: World, slot: int, near: int) -> tuple[bool, bool]:
    """Returns whether they have arrived anywhere, and whether an emergency stop begins."""
    person, is_overruled = world.people[slot], False
    walk(world, person, world.tracks[slot], near)
    note_time_lost(world, person)
    if _is_overruled(person):
        is_overruled = is_new_emergency(world, person.overruled_at)
        person.overruled_at = world.run[0].tick
    return has_arrived(world, person), is_overruled


@kernel
def _move_alone(world: World, first: int, alone: int) -> int:
    """Move those of a batch whose bits are set. Returns how far they went."""
    planning = stepping = facing = alone
    dt, walked_um = world.run[0].dt, 0
    while planning:
        slot, planning = first + lowest_bit(planning), planning & planning - 1
        plan_step(world, world.people[slot], world.tracks[slot])
    while stepping:
        slot, stepping = first + lowest_bit(stepping), stepping & stepping - 1
        fetch_for_walking(world, slot)
        take_planned_step(world, world.people[slot], world.tracks[slot], dt)
    while facing:
        slot, facing = first + lowest_bit(facing), facing & facing - 1
        face_onward(world, world.people[slot], world.tracks[slot], dt)
        walked_um += _step_um(world.people[slot], dt)
    return walked_um


@kernel
def _step_um(person: Record, dt: float) -> int:
    return int(person.speed * (dt * UM_PER_M) + 0.5)


@kernel
def _is_overruled(person: Record) -> bool:
    """Whether they were shown that the next lane is not clear, and would still walk into it."""
    machine = person.machine
    was_shown = holds(machine, Percept.LANE_NOT_CLEAR) and machine.ticks > 0
    return was_shown and machine.behaviour.halt == Halt.NONE and is_held_at_lane(person)


@kernel
def book(world: World) -> None:
    run, slot, walked_um = world.run[0], first_noted(world), 0
    while slot != NONE:
        note = world.person_notes[slot]
        walked_um += note.walked_um
        run.emergency_stops += note.is_overruled
        if note.has_work and world.people[slot].id != NONE:  # or has just left, on a bus
            book_arrival(world, slot)
        slot = note.next_noted
    run.person_distance += walked_um / UM_PER_M
