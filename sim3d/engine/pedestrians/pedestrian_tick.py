"""What each stage of a tick does with the people."""

from sim3d.engine.core.codes import PEDESTRIAN
from sim3d.engine.core.prefetch import fetch_for_walking
from sim3d.engine.core.state_machines import log_change, think
from sim3d.engine.core.world import World
from sim3d.engine.pedestrians.bookkeeping import book_arrival, has_arrived
from sim3d.engine.pedestrians.kerbs import (
    answer,
    clear_crosswalks,
    has_business_at_kerb,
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
        note.has_changed = note.has_business = note.is_asking = False
        if person.id == NONE:
            continue
        sense_person(world, slot)
        note.has_changed = think(world, person.mind)
        wait_at_kerb(world, person)
        note.has_business = person.call != NONE or has_business_at_kerb(world, person)
        note.is_asking = person.mind.behaviour == Behaviour.ASK_TO_CROSS


@kernel
def settle(world: World) -> None:
    """Nobody is answered until it is known who has waited longest at each crosswalk."""
    clear_crosswalks(world)
    for slot in range(world.run[0].person_slots):
        person, note = world.people[slot], world.person_notes[slot]
        if note.has_changed:
            log_change(world, person.id, PEDESTRIAN, person.mind.rule)
        if note.has_business and person.bus == NONE:
            settle_person(world, person)
            if person.call != NONE:
                pursue_journey(world, slot)
    for slot in range(world.run[0].person_slots):
        if world.person_notes[slot].is_asking:
            answer(world, world.people[slot])


@kernel
def move(world: World, slots: range) -> None:
    for slot in slots:
        person, note = world.people[slot], world.person_notes[slot]
        note.step, note.has_business = 0.0, False
        fetch_for_walking(world, slot)
        if person.id != NONE and person.bus != NONE:
            note.has_business = person.mind.behaviour == Behaviour.ALIGHT
        elif person.id != NONE:
            note.step = walk(world, person)
            note.has_business = has_arrived(world, person)


@kernel
def book(world: World) -> None:
    run = world.run[0]
    for slot in range(run.person_slots):
        note = world.person_notes[slot]
        run.person_distance += note.step
        if note.has_business and world.people[slot].id != NONE:  # or has just left, on a bus
            book_arrival(world, slot)
