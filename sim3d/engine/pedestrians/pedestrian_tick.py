"""What each stage of a tick does with the people."""

from sim3d.engine.core.codes import PEDESTRIAN
from sim3d.engine.core.prefetch import fetch_for_walking
from sim3d.engine.core.state_machines import log_change, step_machine
from sim3d.engine.core.world import World
from sim3d.engine.measures.trips import note_time_lost
from sim3d.engine.pedestrians.bookkeeping import book_arrival, has_arrived
from sim3d.engine.pedestrians.crossing import clear_crosswalks, find_way_over, join_crosswalk
from sim3d.engine.pedestrians.kerbs import (
    has_work_at_kerb,
    nears_kerb_on_walk,
    settle_person,
    wait_at_kerb,
)
from sim3d.engine.pedestrians.motion import walk
from sim3d.engine.pedestrians.sensing import sense_person
from sim3d.engine.transit.passengers import pursue_journey
from sim3d.jit import NONE, kernel
from sim3d.machines.pedestrian import Behaviour


@kernel
def sense(world: World, slots: range) -> None:
    for slot in slots:
        person, note = world.people[slot], world.person_notes[slot]
        note.has_changed = note.has_work = note.is_crossing = False
        if person.id == NONE:
            continue
        sense_person(world, slot)
        note.has_changed = step_machine(world, person.machine)
        wait_at_kerb(world, person)
        note.has_work = person.call != NONE or has_work_at_kerb(world, person)


@kernel
def settle(world: World) -> None:
    """Nobody is answered until it is known who has waited longest at each crosswalk."""
    clear_crosswalks(world)
    for slot in range(world.run[0].person_slots):
        person, note = world.people[slot], world.person_notes[slot]
        if note.has_changed:
            log_change(world, person.id, PEDESTRIAN, person.machine.rule)
        if note.has_work and person.bus == NONE:
            settle_person(world, person)
            if person.call != NONE:
                pursue_journey(world, slot)
            is_asking = person.at_kerb and person.machine.behaviour == Behaviour.ASK_TO_CROSS
            note.is_crossing = person.granted or is_asking
            if note.is_crossing or nears_kerb_on_walk(person):
                join_crosswalk(world, slot)
    for slot in range(world.run[0].person_slots):
        if world.person_notes[slot].is_crossing:
            find_way_over(world, slot)


@kernel
def move(world: World, slots: range) -> None:
    for slot in slots:
        person, note = world.people[slot], world.person_notes[slot]
        note.step, note.has_work = 0.0, False
        fetch_for_walking(world, slot)
        if person.id != NONE and person.bus != NONE:
            note.has_work = person.machine.behaviour == Behaviour.ALIGHT
        elif person.id != NONE:
            note.step = walk(world, person)
            note_time_lost(world, person)
            note.has_work = has_arrived(world, person)


@kernel
def book(world: World) -> None:
    run = world.run[0]
    for slot in range(run.person_slots):
        note = world.person_notes[slot]
        run.person_distance += note.step
        if note.has_work and world.people[slot].id != NONE:  # or has just left, on a bus
            book_arrival(world, slot)
