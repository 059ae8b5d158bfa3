"""Which of two conflicting turns gives way."""

import math

from sim3d.geometry.polyline import angle_between
from sim3d.network.junctions.conflicts import Conflict
from sim3d.network.junctions.nodes import SHARP_UNDER
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Precedence, Side
from sim3d.network.vehicle_kinds import BICYCLES

LEAST_STORAGE_M = 5.0  # of a median
ONCOMING_WITHIN = math.radians(45)


class Rules:
    """The rules of the road at one junction."""

    def __init__(self, junction: BuiltJunction) -> None:
        self.junction = junction
        self._controls = junction.controls
        self.minor = {leg for leg, sign in self._controls.items() if sign in ("stop", "yield")}
        self._is_all_way_stop = all(
            sign == "stop" for leg, sign in self._controls.items() if leg.lanes_in
        )
        self.is_on_ramp = _is_on_ramp(junction)

    def precedence(self, turn: Turn, conflict: Conflict) -> Precedence:
        other = self.junction.turns[conflict.other]
        if turn.entry is other.entry:
            kinds = other.usual_kind, turn.usual_kind
            if turn.entry_lane == other.entry_lane and conflict.is_in_file(kinds):
                return Precedence.SAME_LANE
            if not self.junction.is_ring and _cuts_across(turn, other):
                return Precedence.GIVES_WAY
            if not self.junction.is_ring and _cuts_across(other, turn):
                return Precedence.GOES_FIRST
            runs_on = self.junction.is_ring or len(self.junction.legs) == 2 or self.is_on_ramp
            return Precedence.MERGES if runs_on else Precedence.IN_TURN
        if self.is_on_ramp:
            return Precedence.MERGES
        if self.junction.is_ring:  # whoever has come the farther to a place is on the ring there
            return Precedence.GIVES_WAY if conflict.head_start_m > 0 else Precedence.GOES_FIRST
        if self._gives_way(turn, other):
            return Precedence.GIVES_WAY
        return Precedence.GOES_FIRST if self._gives_way(other, turn) else Precedence.IN_TURN

    def crosses(self, turn: Turn, other: Turn) -> bool:
        """Whether two turns that meet part again, rather than go on in one lane."""
        shares_exit = turn.exit is other.exit and turn.exit_lane == other.exit_lane
        return not (shares_exit or self.junction.is_ring)

    def has_right_of_way(self, turn: Turn) -> bool:
        """Whether it comes in on a green light or by the priority road."""
        has_it = self._is_on_main_road(turn) or self._controls[turn.entry] == "signal"
        return has_it and not turn.is_slip

    def crosses_median(self, turn: Turn) -> bool:
        """Whether it comes from a sign, and over a main road with a median that could hold it."""
        main = [leg for leg in self.junction.legs if leg not in self.minor]
        is_wide = len(main) == 2 and min(leg.section.median_m for leg in main) >= LEAST_STORAGE_M
        return is_wide and turn.entry in self.minor and turn.side in (Side.STRAIGHT, Side.ACROSS)

    def _is_on_main_road(self, turn: Turn) -> bool:
        return bool(self.minor) and turn.entry not in self.minor

    def _gives_way(self, turn: Turn, other: Turn) -> bool:
        if turn.is_slip != other.is_slip:
            return turn.is_slip
        if self._is_all_way_stop:
            return False
        if self.junction.is_mini_roundabout:
            return _passes_after(other, turn.entry) < _passes_after(turn, other.entry) - 0.1
        mine, theirs = self._rank(turn), self._rank(other)
        if mine != theirs:
            return mine > theirs
        if are_opposite(turn, other) or self._is_on_main_road(turn):
            return turn.angle > other.angle and not turn.side == other.side == Side.ACROSS
        # Signals keep crossing streams apart; elsewhere, traffic from the right goes first.
        bearing = angle_between(turn.entry.direction, other.entry.direction) * turn.entry.hand
        return self._controls[turn.entry] != "signal" and bearing > 0

    def _rank(self, turn: Turn) -> int:
        """0 for staying on the main road, 1 for leaving it, 2 from a sign, 3 for a U-turn."""
        if turn.side == Side.BACK:
            return 3
        return 2 if turn.entry in self.minor else int(turn.exit in self.minor)


def _cuts_across(turn: Turn, other: Turn) -> bool:
    """Whether a turn leads over the cycle lane or bus lane that another on its road comes from."""
    if other.lanes[0].is_general or turn.side == Side.STRAIGHT or turn.kinds == BICYCLES:
        return False
    return (turn.entry_lane - other.entry_lane) * (other.side - turn.side) > 0


def _passes_after(turn: Turn, entry: Leg) -> float:
    """How far round a ring a turn has come when it passes an entry, if it ever does."""

    def round_to(leg: Leg) -> float:
        return angle_between(turn.entry.direction, leg.direction) % math.tau or math.tau

    return round_to(entry) if round_to(entry) < round_to(turn.exit) else math.inf


def are_opposite(turn: Turn, other: Turn) -> bool:
    bearing = angle_between(turn.entry.direction, other.entry.direction)
    return abs(bearing) > math.pi - ONCOMING_WITHIN


def _is_on_ramp(junction: BuiltJunction) -> bool:
    """Whether two one-way roads run together into one, with nothing that stops their traffic."""
    entries = [leg for leg in junction.legs if leg.lanes_in]
    return (
        len(junction.legs) == 3
        and len(entries) == 2
        and not (junction.is_ring or junction.crosswalks)
        and not any(leg.far.lanes_in for leg in entries)
        and all(junction.controls[leg] in ("none", "yield") for leg in entries)
        and abs(angle_between(*(leg.direction for leg in entries))) < SHARP_UNDER
    )
