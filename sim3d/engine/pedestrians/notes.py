"""Chains the people who leave a note, so that the next stage need not look at the rest.

Each thread chains its own part, from that part's first slot to the next part's.
"""

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Record, inlined, kernel


@inlined
def add_note(world: World, last: int, slot: int) -> Record:
    """A blank note, at the end of a chain."""
    world.person_notes[last].next_noted, note = slot, world.person_notes[slot]
    note.has_changed = note.has_work = note.is_crossing = False
    note.is_mid_block = note.is_overruled = False
    note.walked_um = 0
    return note


@kernel
def end_notes(world: World, last: int, slots: range) -> None:
    """The chain goes on to the next part's."""
    is_last_part = slots.stop == world.run[0].person_slots
    world.person_notes[last].next_noted = NONE if is_last_part else slots.stop


@kernel
def first_noted(world: World) -> int:
    return 0 if world.run[0].person_slots > 0 else NONE
