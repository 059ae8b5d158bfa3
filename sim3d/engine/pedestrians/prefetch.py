"""Asks memory for the rows that a person will read, while earlier ones are being worked on.

Nothing here changes a result, so it may look at a free slot, or at another thread's.
"""

from sim3d.engine.core.agent_rows import PERSON
from sim3d.engine.core.codes import Layer
from sim3d.engine.core.scratch_rows import TRACK
from sim3d.engine.core.world import World
from sim3d.geometry.index import fetch_for_scan
from sim3d.jit import NONE, inlined
from sim3d.jit.intrinsics import prefetch_at
from sim3d.jit.records import CACHE_LINE_BYTES, offset_of
from sim3d.network.tables.rows import KERB

BATCH = 16  # people, whose rows stay in the processor's first cache from one pass to the next
NEAR, FAR = BATCH, 2 * BATCH  # slots ahead. What is fetched from far says what to fetch from near.
BUSY_BYTES = offset_of(PERSON, "machine") + offset_of(PERSON["machine"], "routine")
TASK_BYTE, ALONG_BYTE = offset_of(PERSON, "task"), offset_of(KERB, "along")
CROSSING_BYTES = tuple(offset_of(PERSON, each) for each in ("task", "key", "goes_to"))
TRACK_BYTES = TRACK.itemsize


@inlined
def fetch_for_sensing(world: World, slot: int) -> None:
    if slot + FAR < world.run[0].person_slots:
        _fetch_person(world, slot)
        prefetch_at(world.people[slot + FAR], TASK_BYTE)


@inlined
def fetch_for_walking(world: World, slot: int) -> None:
    if slot + FAR < world.run[0].person_slots:
        _fetch_person(world, slot)
        for offset in range(0, TRACK_BYTES, CACHE_LINE_BYTES):
            prefetch_at(world.tracks[slot + NEAR], offset)
        fetch_for_scan(world, world.layers[Layer.PEOPLE.value].first_body + slot + NEAR, BATCH)


@inlined
def _fetch_person(world: World, slot: int) -> None:
    for offset in range(0, BUSY_BYTES, CACHE_LINE_BYTES):
        prefetch_at(world.people[slot + FAR], offset)
    person = world.people[slot + NEAR]
    prefetch_at(world.sidewalks[person.sidewalk], 0)
    if person.kerb != NONE:
        is_crossing = (person.spot != NONE) | person.granted  # or else fetch what is there already
        prefetch_at(world.kerbs[person.kerb], ALONG_BYTE)
        prefetch_at(world.kerbs[person.kerb], 0 if is_crossing else ALONG_BYTE)
        for offset in CROSSING_BYTES:
            prefetch_at(person, offset * is_crossing)
