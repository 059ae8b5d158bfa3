"""Finds where the bodies of vehicles on two turns can meet."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple

import numpy as np

from sim3d.geometry.polyline import Points
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import SWEEP_STEP_M, Turn
from sim3d.network.tables.rows import NO_CONFLICT
from sim3d.network.vehicle_kinds import BICYCLE

IN_FILE_M = 9.0  # the most that one car must lead another by, if it only follows it
CYCLIST_IN_FILE_M = 5.0  # and a cyclist, since whoever follows allows only for their length
SEPARATE_STEPS = 24  # meetings whose leads differ by more than this are different places


class Conflict(NamedTuple):
    """One place where a turn meets another. Its arrays are `tables.MARGIN`s: [theirs, mine]."""

    other: int  # its place among the junction's turns, so that all of one shape can share it
    clear_at: Points
    my_clear_at: Points
    lead: Points
    lag: Points

    def is_in_file(self, kinds: tuple[int, int]) -> bool:
        """Turns that part and meet again, after ways of different length, are no single file."""
        theirs_m, mine_m = (CYCLIST_IN_FILE_M if kind == BICYCLE else IN_FILE_M for kind in kinds)
        return bool(-mine_m < self.lag[kinds] < 0 < self.lead[kinds] < theirs_m)

    @property
    def head_start_m(self) -> float:
        """How much farther from their line the place is than from this turn's."""
        is_met = self.clear_at > 0
        return float((self.lead + self.lag)[is_met].mean() / 2)

    def mirrored(self, turn: int) -> "Conflict":
        """The same, as the other turn sees it."""
        return Conflict(turn, self.my_clear_at.T, self.clear_at.T, -self.lag.T, -self.lead.T)


Conflicts = dict[Turn, list[Conflict]]


def find_conflicts(junctions: list[BuiltJunction]) -> Conflicts:
    found = Conflicts()
    for junction in junctions:
        if "conflicts" not in junction.cache:
            junction.cache["conflicts"] = _among(junction.turns)
        found.update(zip(junction.turns, junction.cache["conflicts"], strict=True))
    return found


def _among(turns: list[Turn]) -> list[list[Conflict]]:
    found: list[list[Conflict]] = [[] for _ in turns]
    for first, second in combinations_with_replacement(range(len(turns)), 2):
        for meeting in _meetings(turns[first], turns[second]):
            conflict = Conflict(second, *meeting)
            found[first].append(conflict)
            if first != second:
                found[second].append(conflict.mirrored(first))
    return found


def _meetings(turn: Turn, other: Turn) -> Iterator[tuple[Points, Points, Points, Points]]:
    farthest = turn.sweep.meets(other.sweep)
    met = np.flatnonzero(farthest.max(axis=(0, 1)) >= 0)
    breaks = np.flatnonzero(met[1:] - met[:-1] > SEPARATE_STEPS) + 1
    for first, end in pairwise([0, *breaks, len(met)]) if len(met) else ():
        theirs, lead = farthest[:, :, met[first:end]], met[first:end] - turn.sweep.boxes.shape[1]
        is_met = theirs >= 0
        clear_at, my_clear_at, ahead, behind = (
            (np.where(is_met, column, NO_CONFLICT).max(axis=2) + 1) * SWEEP_STEP_M
            for column in (theirs, theirs - lead, lead, -lead)
        )
        yield clear_at, my_clear_at, ahead, -behind
