"""Which of two conflicting turns gives way, and what gap it needs."""

import math

from sim3d.geometry.polyline import angle_between
from sim3d.network.junctions.conflicts import Conflict
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.tables.rows import Precedence, Side

ONCOMING_WITHIN = math.radians(45)

# Critical headways of the Highway Capacity Manual, in seconds.
MAJOR_ROAD_GAP_S = 4.1
MINOR_ROAD_GAP_S = {Side.KERB: 6.2, Side.STRAIGHT: 6.5, Side.ACROSS: 7.1, Side.BACK: 7.1}

# And its follow-up headways, between two who take the same gap from a sign.
FOLLOW_UP_S = {Side.KERB: 3.3, Side.STRAIGHT: 4.0, Side.ACROSS: 3.5, Side.BACK: 3.5}


class Rules:
    """The rules of the road at one junction."""

    def __init__(self, junction: BuiltJunction) -> None:
        self._junction = junction
        self._controls = junction.controls
        self._minor = {leg for leg, sign in self._controls.items() if sign in ("stop", "yield")}
        self._is_all_way_stop = all(
            sign == "stop" for leg, sign in self._controls.items() if leg.lanes_in
        )

    def precedence(self, turn: Turn, conflict: Conflict) -> Precedence:
        other = self._junction.turns[conflict.other]
        if (
            turn.entry is other.entry
            and turn.entry_lane == other.entry_lane
            and conflict.is_in_file
        ):
            return Precedence.SAME_LANE
        if self._junction.is_ring or (turn.entry is other.entry and len(self._junction.legs) == 2):
            return Precedence.WEAVES
        if self._gives_way(turn, other):
            return Precedence.GIVES_WAY
        return Precedence.GOES_FIRST if self._gives_way(other, turn) else Precedence.IN_TURN

    def critical_gap_s(self, turn: Turn) -> float:
        return MINOR_ROAD_GAP_S[turn.side] if turn.entry in self._minor else MAJOR_ROAD_GAP_S

    def follow_up_s(self, turn: Turn) -> float:
        is_from_sign = turn.entry in self._minor and not self._junction.is_ring
        return FOLLOW_UP_S[turn.side] if is_from_sign else 0.0

    def _gives_way(self, turn: Turn, other: Turn) -> bool:
        if self._is_all_way_stop or turn.entry is other.entry:
            return False
        mine, theirs = self._rank(turn), self._rank(other)
        if mine != theirs:
            return mine > theirs
        on_main_road = bool(self._minor) and turn.entry not in self._minor
        if are_opposite(turn, other) or on_main_road:
            return turn.angle > other.angle and not turn.side == other.side == Side.ACROSS
        # Signals keep crossing streams apart; elsewhere, traffic from the right goes first.
        bearing = angle_between(turn.entry.direction, other.entry.direction) * turn.entry.hand
        return self._controls[turn.entry] != "signal" and bearing > 0

    def _rank(self, turn: Turn) -> int:
        """0 for staying on the main road, 1 for leaving it, 2 from a sign, 3 for a U-turn."""
        if turn.side == Side.BACK:
            return 3
        return 2 if turn.entry in self._minor else int(turn.exit in self._minor)


def are_opposite(turn: Turn, other: Turn) -> bool:
    bearing = angle_between(turn.entry.direction, other.entry.direction)
    return abs(bearing) > math.pi - ONCOMING_WITHIN
