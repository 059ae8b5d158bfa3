"""Places inside a junction where a vehicle can wait and block no stream that it gives way to.

They are short of a stream or of the crosswalk on the way out, or in a median. SUMO calls them
internal junctions. One splits its turn into two stretches, which are granted one after the other.
"""

import math

import numpy as np

from sim3d.geometry.polyline import Points, angle_between
from sim3d.jit import Table
from sim3d.network.junctions.conflicts import Conflict
from sim3d.network.junctions.priority import Rules, are_opposite
from sim3d.network.junctions.turns import SWEEP_STEP_M, Turn
from sim3d.network.tables.rows import KINDS, Precedence, Side
from sim3d.network.vehicle_kinds import ALL_KINDS, HEAVY, members_of

LEAST_INSIDE_M = 2.0  # nearer to the line than this, a driver waits at the line
SHORT_OF_CROSSWALK_M = 2.0


class WaitingPoint:
    """`at_m` has, for each kind, how far past the line its nose may go; 0 if it has no point.

    In a median, `clear_m` is how far it must go to be out of the near side's way.
    """

    def __init__(self, turn: Turn, conflicts: list[Conflict], rules: Rules) -> None:
        self._turn, self._rules = turn, rules
        self._reaches: dict[int, Points] = {}
        at_m, self.clear_m = np.full(KINDS, math.inf), np.zeros(KINDS)
        if rules.junction.is_ring:
            at_m = self._short_of_crosswalk_m()
        elif rules.crosses_median(turn):
            at_m = self._in_median_m(conflicts)
        elif rules.has_right_of_way(turn) and turn.side != Side.STRAIGHT:
            limits_m = [self._short_of_stream_m(conflict) for conflict in conflicts]
            at_m = np.min([self._short_of_crosswalk_m(), *limits_m], axis=0)
        self.at_m = np.where((at_m >= LEAST_INSIDE_M) & (at_m < turn.length_m), at_m, 0.0)

    def is_before(self, conflict: Conflict) -> Table:
        """By [their kind, mine]: whether a conflict lies in the first stretch, or the only one."""
        if self._rules.junction.is_ring or not self.at_m.any():
            return np.ones((KINDS, KINDS), bool)
        return (self._reach_m(conflict) < self.at_m) | (self.at_m == 0)

    def _in_median_m(self, conflicts: list[Conflict]) -> Points:
        at_m, rules = np.full(KINDS, math.inf), self._rules
        for conflict in conflicts:
            other = rules.junction.turns[conflict.other]
            if other.entry in rules.minor or other.side >= Side.ACROSS:
                continue
            if angle_between(self._turn.entry.direction, other.entry.direction) > 0:  # the far side
                at_m = np.minimum(at_m, self._reach_m(conflict).min(axis=0))
            else:
                self.clear_m = np.maximum(self.clear_m, conflict.my_clear_at.max(axis=0))
        return np.where(at_m > self.clear_m, at_m, math.inf)

    def _short_of_crosswalk_m(self) -> Points:
        for walk in self._rules.junction.crosswalks:
            is_way_out = walk.junction_leg is self._turn.exit and walk.is_last_stage
            if is_way_out and not walk.is_diagonal:
                for steps in self._turn.passes_over(walk.ground)[-1:]:
                    return (steps[:, 0] - 1) * SWEEP_STEP_M - SHORT_OF_CROSSWALK_M
        return np.full(KINDS, math.inf)

    def _short_of_stream_m(self, conflict: Conflict) -> Points:
        turn, rules = self._turn, self._rules
        other, precedence = rules.junction.turns[conflict.other], rules.precedence(turn, conflict)
        is_signal = rules.junction.spec.control == "signal"
        runs_with_it = are_opposite(turn, other) if is_signal else other.entry is not turn.entry
        runs_with_it |= other.entry is turn.entry and precedence == Precedence.GIVES_WAY
        if not runs_with_it or precedence == Precedence.GOES_FIRST:
            return np.full(KINDS, math.inf)
        # Opposing turners take turns, so there is no need to keep out of a truck's way.
        kinds = ALL_KINDS if precedence == Precedence.GIVES_WAY else ALL_KINDS & ~HEAVY
        return self._reach_m(conflict)[members_of(kinds)].min(axis=0)

    def _reach_m(self, conflict: Conflict) -> Points:
        """By [their kind, mine]: how far the nose can get before the body is on their ground."""
        if conflict.other not in self._reaches:
            other = self._rules.junction.turns[conflict.other]
            steps = self._turn.sweep.first_meets(other.sweep)
            self._reaches[conflict.other] = np.where(
                steps < 0, math.inf, (steps - 1) * SWEEP_STEP_M
            )
        return self._reaches[conflict.other]
