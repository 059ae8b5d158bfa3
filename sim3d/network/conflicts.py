"""Finds where the bodies of vehicles on two turns can meet."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from sim3d.geometry.footprints import mark_overlaps
from sim3d.geometry.polyline import Points
from sim3d.network.junctions import BuiltJunction
from sim3d.network.tables import KINDS, NO_CONFLICT
from sim3d.network.turns import CORNER_STRIDE_M, SWEEP_STEP_M, Turn

IN_FILE_M = 9.0  # the most that one car must lead another by, if it only follows it
SEPARATE_STEPS = 24  # meetings whose leads differ by more than this are different places


class Conflict(NamedTuple):
    """One place where two turns meet. The arrays are as in `tables.CONFLICT`."""

    turn: Turn
    other: Turn
    clear_at: Points
    my_clear_at: Points
    lead: Points
    lag: Points

    @property
    def starts_together(self) -> bool:
        same_lane = (self.turn.entry, self.turn.entry_lane) == (
            self.other.entry,
            self.other.entry_lane,
        )
        # Turns that part and meet again, after ways of different length, are no single file.
        return same_lane and -IN_FILE_M < self.lag[0, 0] < 0 < self.lead[0, 0] < IN_FILE_M

    def mirrored(self) -> "Conflict":
        """The same, as the other turn sees it."""
        clear = self.my_clear_at.T, self.clear_at.T
        return Conflict(self.other, self.turn, *clear, -self.lag.T, -self.lead.T)


def find_conflicts(junctions: list[BuiltJunction]) -> dict[Turn, list[Conflict]]:
    found: dict[Turn, list[Conflict]] = {}
    for junction in junctions:
        if "conflicts" not in junction.sums:
            junction.sums["conflicts"] = _among(junction.turns)
        models = junction.sums["conflicts"]
        own = dict(zip(models, junction.turns, strict=True))
        for model, turn in own.items():
            found[turn] = [Conflict(turn, own[each.other], *each[2:]) for each in models[model]]
    return found


def _among(turns: list[Turn]) -> dict[Turn, list[Conflict]]:
    found: dict[Turn, list[Conflict]] = {turn: [] for turn in turns}
    for turn, other in combinations_with_replacement(turns, 2):
        for conflict in _meetings(turn, other):
            found[turn].append(conflict)
            if other is not turn:
                found[other].append(conflict.mirrored())
    return found


def _meetings(turn: Turn, other: Turn) -> Iterator[Conflict]:
    steps = turn.sweeps.shape[1]
    farthest = np.full((KINDS, KINDS, steps + other.sweeps.shape[1]), -1)
    mark_overlaps(turn.sweeps, other.sweeps, CORNER_STRIDE_M, farthest)
    met = np.flatnonzero(farthest.max(axis=(0, 1)) >= 0)
    for run in np.split(met, np.flatnonzero(np.diff(met) > SEPARATE_STEPS) + 1) if len(met) else ():
        theirs, lead = farthest[:, :, run], run - steps
        columns = (theirs, theirs - lead, lead, -lead)
        clear_at, my_clear_at, ahead, behind = (
            (np.where(theirs >= 0, column, NO_CONFLICT).max(axis=2) + 1) * SWEEP_STEP_M
            for column in columns
        )
        yield Conflict(turn, other, clear_at, my_clear_at, ahead, -behind)
