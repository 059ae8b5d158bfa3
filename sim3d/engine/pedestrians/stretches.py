"""Each person keeps a copy of the stretches of sidewalk that they stand on and aim at.

A town's samples are spread over too much memory to be read in every tick, and most lie on straight
lines. A place depends only on the sidewalk and the distance, never on what was kept before.
"""

import math

from sim3d.engine.core.path_geometry import Place, sample_before
from sim3d.engine.core.scratch_rows import SAMPLES_PER_WORD
from sim3d.engine.core.world import World
from sim3d.jit import Record, inlined, kernel, seldom
from sim3d.jit.intrinsics import highest_bit, lowest_bit, prefetch, prefetch_at
from sim3d.network.tables.rows import SAMPLE

SAMPLE_BYTES = SAMPLE.itemsize
IN_LINE_M = 1e-10  # which allows only for rounding


@inlined
def place_by(world: World, stretch: Record, person: Record, along: float) -> Place:
    """As `place_on`, for a distance within the person's sidewalk."""
    sample = along * world.sidewalks[person.sidewalk].path.samples_per_m
    if not (_covers(stretch, sample) & (stretch.sidewalk == person.sidewalk)):
        _find_stretch(world, stretch, person, along)
    first, rate, samples = stretch.first, stretch.per_sample, sample - stretch.start
    return Place(
        first.x + rate.x * samples,
        first.y + rate.y * samples,
        first.z + rate.z * samples,
        first.dx + rate.dx * samples,
        first.dy + rate.dy * samples,
        math.inf,
    )


@kernel
def _covers(stretch: Record, sample: float) -> bool:
    return (stretch.start <= sample) & (sample < stretch.end)


@inlined
def fetch_stretches(world: World, person: Record, track: Record, ahead: float) -> None:
    """Ask memory for the samples, if the person has come to the end of either stretch."""
    path = world.sidewalks[person.sidewalk].path
    here, aim, per_m = person.along, person.along + person.direction * ahead, path.samples_per_m
    if not (_covers(track.here, here * per_m) & _covers(track.ahead, aim * per_m)):
        for along in (here, aim):
            sample = path.first_sample + sample_before(path, along)
            prefetch(world.samples[sample])
            prefetch_at(world.samples[sample + 1], SAMPLE_BYTES - 1)
            prefetch_at(world.bends[sample // SAMPLES_PER_WORD], 0)


@seldom
def _find_stretch(world: World, stretch: Record, person: Record, along: float) -> None:
    path = world.sidewalks[person.sidewalk].path
    step, last = sample_before(path, along), path.sample_count - 1
    word = (path.first_sample + step) // SAMPLES_PER_WORD
    bit = path.first_sample + step - word * SAMPLES_PER_WORD
    bends = world.bends[word].bits or _find_bends(world, word)
    start = max(step - bit + highest_bit(bends & (2 << bit) - 1), 0)
    end = min(step + 1 + lowest_bit(bends >> bit + 1), last)
    stretch.sidewalk, stretch.start = person.sidewalk, start
    stretch.end = end if end < last else math.inf
    a, b = world.samples[path.first_sample + start], world.samples[path.first_sample + end]
    first, rate, share = stretch.first, stretch.per_sample, 1 / (end - start)
    first.x, first.y, first.z, first.dx, first.dy = a.x, a.y, a.z, a.dx, a.dy
    rate.x, rate.y, rate.z = (b.x - a.x) * share, (b.y - a.y) * share, (b.z - a.z) * share
    rate.dx, rate.dy = (b.dx - a.dx) * share, (b.dy - a.dy) * share


@kernel
def _find_bends(world: World, word: int) -> int:
    """A bit for each sample that ends a stretch, as the first does, and the next word's first.

    Any thread may write a word, since all write the same.
    """
    first, bends = word * SAMPLES_PER_WORD, 1 | 1 << SAMPLES_PER_WORD
    for sample in range(first + 1, min(first + SAMPLES_PER_WORD, len(world.samples) - 1)):
        bends |= (not _is_in_line(world, sample)) << sample - first
    world.bends[word].bits = bends
    return bends


@kernel
def _is_in_line(world: World, sample: int) -> bool:
    """Whether it lies just halfway between the one before and the one after."""
    a, b, c = world.samples[sample - 1], world.samples[sample], world.samples[sample + 1]
    bend = abs(a.dx + c.dx - 2 * b.dx) + abs(a.dy + c.dy - 2 * b.dy) + abs(a.z + c.z - 2 * b.z)
    return bend + abs(a.x + c.x - 2 * b.x) + abs(a.y + c.y - 2 * b.y) < IN_LINE_M
