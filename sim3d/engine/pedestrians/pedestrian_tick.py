"""What each stage of a tick does with the people."""

from sim3d.engine.charts.stepping import step_agent
from sim3d.engine.core.codes import PEDESTRIAN
from sim3d.engine.core.prefetch import fetch_for_walking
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
from sim3d.engine.pedestrians.motion import walk
from sim3d.engine.pedestrians.sensing import sense_person
from sim3d.engine.transit.passengers import pursue_journey
from sim3d.jit import NONE, Record, kernel
from sim3d.machines.terms.behaviour import Act, Halt
from sim3d.machines.terms.pedestrian import Percept


@kernel
def sense(world: World, slots: range) -> None:
    for slot in slots:
        person, note = world.people[slot], world.person_notes[slot]
        note.has_changed = note.has_work = note.is_crossing = note.is_mid_block = False
        if person.id == NONE:
            continue
        sense_person(world, slot)
        note.has_changed = step_agent(world, person.machine, slot, True)
        wait_at_kerb(world, person)
        note.has_work = person.call != NONE or has_act(person) or has_work_at_kerb(world, person)


@kernel
def settle(world: World) -> bool:
    """Nobody is answered until it is known who has waited longest at each crosswalk.

    Returns whether anyone is crossing mid-block.
    """
    clear_crosswalks(world)
    is_anyone_mid_block = False
    for slot in range(world.run[0].person_slots):
        person, note = world.people[slot], world.person_notes[slot]
        if note.has_changed:
            log_change(world, person.id, PEDESTRIAN, person.machine.rule, person.machine.state)
        if note.has_work and person.vehicle == NONE:
            if has_act(person):
                act(world, person)
            if person.vehicle != NONE:
                continue
            settle_person(world, person)
            if person.call != NONE:
                pursue_journey(world, slot)
            is_asking = person.at_kerb and asks_to_cross(person)
            note.is_mid_block = is_mid_block(person)
            note.is_crossing = (person.granted or is_asking) and not note.is_mid_block
            is_anyone_mid_block |= note.is_mid_block
            if note.is_crossing or nears_kerb_on_walk(person):
                join_crosswalk(world, slot)
            elif steps_up_to_zebra(world, person):
                show_to_drivers(world, slot, person.kerb)
    for slot in range(world.run[0].person_slots):
        if world.person_notes[slot].is_crossing:
            find_way_over(world, slot)
    return is_anyone_mid_block


@kernel
def settle_mid_block(world: World) -> None:
    for slot in range(world.run[0].person_slots):
        if world.person_notes[slot].is_mid_block:
            settle_passage(world, world.people[slot])


@kernel
def move(world: World, slots: range) -> None:
    for slot in slots:
        person, note = world.people[slot], world.person_notes[slot]
        note.step, note.has_work, note.is_overruled = 0.0, False, False
        fetch_for_walking(world, slot)
        if person.id != NONE and person.vehicle != NONE:
            note.has_work = person.machine.behaviour.act == Act.GET_OUT
        elif person.id != NONE:
            note.step = walk(world, person)
            note_time_lost(world, person)
            if _is_overruled(person):
                note.is_overruled = is_new_emergency(world, person.overruled_at)
                person.overruled_at = world.run[0].tick
            note.has_work = has_arrived(world, person)


@kernel
def _is_overruled(person: Record) -> bool:
    """Whether they were shown that the next lane is not clear, and would still walk into it."""
    machine = person.machine
    was_shown = holds(machine, Percept.LANE_NOT_CLEAR) and machine.ticks > 0
    return was_shown and machine.behaviour.halt == Halt.NONE and is_held_at_lane(person)


@kernel
def book(world: World) -> None:
    run = world.run[0]
    for slot in range(run.person_slots):
        note = world.person_notes[slot]
        run.person_distance += note.step
        run.emergency_stops += note.is_overruled
        if note.has_work and world.people[slot].id != NONE:  # or has just left, on a bus
            book_arrival(world, slot)
