"""Finds the moments at which two bodies cover the same ground, a little apart in time."""

import numpy as np

from sim3d.geometry.footprints import BOX, overlap
from sim3d.geometry.index import STOREY_M
from sim3d.jit import Table, entry_point, record_type

# Where one body was at one tick. Only footsteps of the same `place` are compared.
FOOTSTEP = record_type(place=int, tick=int, id=int, box=BOX, speed=float)
_SIDES, _COLUMN = np.arange(-1, 2), 1e6  # to number the squares of a grid


def shared_ground(first: Table, second: Table, window: int) -> tuple[Table, Table]:
    """All pairs of a footstep from each that overlap, at most `window` ticks apart."""
    first, second = (each[np.lexsort((each["tick"], each["place"]))] for each in (first, second))
    pairs = np.empty((len(first), 2), np.int64)
    count = _find_pairs(first, second, window, pairs)
    if count > len(pairs):
        pairs = np.empty((count, 2), np.int64)
        _find_pairs(first, second, window, pairs)
    return first[pairs[:count, 0]], second[pairs[:count, 1]]


def shared_ground_anywhere(first: Table, second: Table, window: int) -> tuple[Table, Table]:
    """The same, where all have one place and few of the first come near any of the second."""
    if not (len(first) and len(second)):
        return first[:0], second[:0]
    boxes = first["box"], second["box"]
    side_m = sum((each["half_length"] + each["half_width"]).max() for each in boxes)
    own, others = (each["x"] // side_m * _COLUMN + each["y"] // side_m for each in boxes)
    around = np.add.outer(np.unique(others), np.add.outer(_SIDES * _COLUMN, _SIDES))
    first, second = shared_ground(first[np.isin(own, around)], second, window)
    is_level = abs(first["box"]["z"] - second["box"]["z"]) < STOREY_M
    return first[is_level], second[is_level]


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
