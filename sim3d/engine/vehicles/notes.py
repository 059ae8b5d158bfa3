"""What each thread finds out about its part of the vehicles, for one thread to act on."""

from sim3d.engine.core.world import World
from sim3d.jit import Record, kernel
from sim3d.jit.intrinsics import copy_row

NM_PER_M = 1e9


@kernel
def begin_part(world: World, slots: range) -> Record:
    part = world.vehicle_parts[slots.start]
    part.end_slot = slots.stop
    part.note_count = part.collisions = part.emergency_stops = part.driven_nm = 0
    return part


@kernel
def notes_of_part(world: World, slots: range) -> range:
    count = world.vehicle_parts[slots.start].note_count if slots.start < slots.stop else 0
    return range(slots.start, slots.start + count)


@kernel
def all_notes(world: World) -> range:
    """The places of all the notes, once `gather_notes` has closed them up."""
    return notes_of_part(world, range(world.run[0].vehicle_slots))


@kernel
def gather_notes(world: World) -> None:
    """Count in the parts' totals, and close up their notes, which then all belong to the first."""
    run, first, count, driven_nm = world.run[0], 0, 0, 0
    while first < run.vehicle_slots:
        part = world.vehicle_parts[first]
        for place in range(part.note_count if first > count else 0):
            copy_row(world.vehicle_notes[count + place], world.vehicle_notes[first + place])
        run.collisions += part.collisions
        run.emergency_stops += part.emergency_stops
        first, count, driven_nm = part.end_slot, count + part.note_count, driven_nm + part.driven_nm
    run.vehicle_distance += driven_nm / NM_PER_M
    world.vehicle_parts[0].note_count = count
