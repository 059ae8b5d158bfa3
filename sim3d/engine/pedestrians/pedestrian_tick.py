"""What each stage of a tick does with the people."""

from sim3d.engine.charts.stepping import step_agent
from sim3d.engine.core.codes import PEDESTRIAN
from sim3d.engine.core.state_machines import holds, log_change
from sim3d.engine.core.world import World
from sim3d.engine.measures.trips import is_new_emergency, note_time_lost
from sim3d.engine.pedestrians.acts import act, has_act
from sim3d.engine.pedestrians.bookkeeping import book_arrival, has_arrived
from sim3d.engine.pedestrians.corridors import is_mid_block
from sim3d.engine.pedestrians.crossing import (
    clear_crosswalks,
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
from sim3d.engine.pedestrians.sensing import sense_person
from sim3d.engine.pedestrians.strides import BATCH, is_on_foot, walk_batch
from sim3d.engine.transit.passengers import pursue_journey
from sim3d.jit import NONE, Record, inlined, kernel
from sim3d.jit.intrinsics import prefetch
from sim3d.machines.terms.behaviour import Act, Halt
from sim3d.machines.terms.pedestrian import Percept

UM_PER_M = 1e6


@inlined
def _add_note(world: World, last: int, slot: int) -> Record:
    """A blank note, at the end of a chain."""
    world.person_notes[last].next_noted, note = slot, world.person_notes[slot]
    note.has_changed = note.has_work = note.is_crossing = False
    note.is_mid_block = note.is_overruled = False
    note.walked_um = 0
    return note


@kernel
def _end_notes(world: World, last: int, slots: range) -> None:
    """The chain goes on to the next part's."""
    is_last_part = slots.stop == world.run[0].person_slots
    world.person_notes[last].next_noted = NONE if is_last_part else slots.stop


@kernel
def _first_noted(world: World) -> int:
    return 0 if world.run[0].person_slots > 0 else NONE


@kernel
def sense(world: World, slots: range) -> None:
    if slots.start == slots.stop:
        return
    last = slots.start
    _add_note(world, last, last)
    for slot in slots:
        person = world.people[slot]
        if person.id == NONE:
            continue
        sense_person(world, slot)
        has_changed = step_agent(world, person.machine, slot, True)
        wait_at_kerb(world, person)
        has_work = person.call != NONE or has_act(person) or has_work_at_kerb(world, person)
        if has_changed or has_work:
            note, last = _add_note(world, last, slot), slot
            note.has_changed, note.has_work = has_changed, has_work
    _end_notes(world, last, slots)


@kernel
def settle(world: World) -> bool:
    """Nobody is answered until it is known who has waited longest at each crosswalk.

    Returns whether anyone is crossing mid-block.
    """
    clear_crosswalks(world)
    is_anyone_mid_block, slot = False, _first_noted(world)
    while slot != NONE:
        person, note = world.people[slot], world.person_notes[slot]
        prefetch(world.people[max(note.next_noted, slot)])
        if note.has_changed:
            log_change(world, person.id, PEDESTRIAN, person.machine.rule, person.machine.state)
        if note.has_work and person.vehicle == NONE:
            _settle_one(world, slot)
        is_anyone_mid_block, slot = is_anyone_mid_block | note.is_mid_block, note.next_noted
    slot = _first_noted(world)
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
    slot = _first_noted(world)
    while slot != NONE:
        if world.person_notes[slot].is_mid_block:
            settle_passage(world, world.people[slot])
        slot = world.person_notes[slot].next_noted


@kernel
def move(world: World, slots: range) -> None:
    if slots.start == slots.stop:
        return
    last, walked_um = slots.start, 0
    _add_note(world, last, last)
    for first in range(slots.start, slots.stop, BATCH):
        end = min(first + BATCH, slots.stop)
        walk_batch(world, first, end, slots.start)
        for slot in range(first, end):
            person, is_overruled = world.people[slot], False
            if is_on_foot(person):
                walked_um += int(person.speed * world.run[0].dt * UM_PER_M + 0.5)
                note_time_lost(world, person)
                if _is_overruled(person):
                    is_overruled = is_new_emergency(world, person.overruled_at)
                    person.overruled_at = world.run[0].tick
                has_work = has_arrived(world, person)
            else:
                has_work = person.id != NONE and person.machine.behaviour.act == Act.GET_OUT
            if has_work or is_overruled:
                note, last = _add_note(world, last, slot), slot
                note.has_work, note.is_overruled = has_work, is_overruled
    world.person_notes[slots.start].walked_um = walked_um
    _end_notes(world, last, slots)


@kernel
def _is_overruled(person: Record) -> bool:
    """Whether they were shown that the next lane is not clear, and would still walk into it."""
    machine = person.machine
    was_shown = holds(machine, Percept.LANE_NOT_CLEAR) and machine.ticks > 0
    return was_shown and machine.behaviour.halt == Halt.NONE and is_held_at_lane(person)


@kernel
def book(world: World) -> None:
    run, slot, walked_um = world.run[0], _first_noted(world), 0
    while slot != NONE:
        note = world.person_notes[slot]
        walked_um += note.walked_um
        run.emergency_stops += note.is_overruled
        if note.has_work and world.people[slot].id != NONE:  # or has just left, on a bus
            book_arrival(world, slot)
        slot = note.next_noted
    run.person_distance += walked_um / UM_PER_M
