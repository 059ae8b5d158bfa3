"""Finds the moments at which two bodies cover the same ground, a little apart in time."""

import numpy as np

from sim3d.geometry.footprints import BOX, overlap
from sim3d.jit import Table, entry_point, record_type

# Where one body was at one tick. Only footsteps of the same `place` are compared.
FOOTSTEP = record_type(place=int, tick=int, id=int, box=BOX, speed=float)


def shared_ground(first: Table, second: Table, window: int) -> tuple[Table, Table]:
    """All pairs of a footstep from each that overlap, at most `window` ticks apart."""
    first, second = (each[np.lexsort((each["tick"], each["place"]))] for each in (first, second))
    pairs = np.empty((len(first), 2), np.int64)
    count = _find_pairs(first, second, window, pairs)
    if count > len(pairs):
        pairs = np.empty((count, 2), np.int64)
        _find_pairs(first, second, window, pairs)
    return first[pairs[:count, 0]], second[pairs[:count, 1]]


@entry_point
def _find_pairs(first: Table, second: Table, window: int, pairs: Table) -> int:
    """Both are in order of place, then tick. Returns the count, even if not all fit."""
    count, start = 0, 0
    for index in range(len(first)):
        step = first[index]
        earliest, latest = (step.place, step.tick - window), (step.place, step.tick + window)
        while start < len(second) and (second[start].place, second[start].tick) < earliest:
            start += 1
        for other in range(start, len(second)):
            if (second[other].place, second[other].tick) > latest:
                break
            if overlap(step.box, second[other].box):
                if count < len(pairs):
                    pairs[count, 0], pairs[count, 1] = index, other
                count += 1
    return count
