"""Which of two conflicting turns gives way, and what gap it needs."""

import math

from sim3d.geometry.polyline import angle_between
from sim3d.network.junctions import BuiltJunction
from sim3d.network.tables import Precedence
from sim3d.network.turns import Turn

ONCOMING_WITHIN = math.radians(45)

# Critical headways of the Highway Capacity Manual, in seconds.
MAJOR_ROAD_GAP_S = 4.1
MINOR_ROAD_GAP_S = {"right": 6.2, "straight": 6.5, "left": 7.1}


def precedence(junction: BuiltJunction, turn: Turn, other: Turn) -> Precedence:
    """How `turn` stands to `other`, which comes from another leg."""
    if _gives_way(junction, turn, other):
        return Precedence.GIVES_WAY
    return Precedence.GOES_FIRST if _gives_way(junction, other, turn) else Precedence.IN_TURN


def critical_gap_s(junction: BuiltJunction, turn: Turn) -> float:
    return MINOR_ROAD_GAP_S[turn.direction] if _is_minor(junction, turn) else MAJOR_ROAD_GAP_S


def _gives_way(junction: BuiltJunction, turn: Turn, other: Turn) -> bool:
    if all(junction.control_of(leg) == "stop" for leg in junction.legs):
        return False
    mine, theirs = _rank(junction, turn), _rank(junction, other)
    if mine != theirs:
        return mine > theirs
    bearing = angle_between(turn.entry.direction, other.entry.direction)
    on_main_road = junction.spec.signs_on is not None and not _is_minor(junction, turn)
    if abs(bearing) > math.pi - ONCOMING_WITHIN or on_main_road:
        both_left = turn.direction == other.direction == "left"
        return turn.angle > other.angle and not both_left
    # Signals keep crossing streams apart; elsewhere, traffic from the right goes first.
    return junction.spec.control != "signal" and bearing > 0


def _rank(junction: BuiltJunction, turn: Turn) -> int:
    """0 for staying on the main road, 1 for leaving it, 2 for coming from a sign."""
    if _is_minor(junction, turn):
        return 2
    return int(junction.control_of(turn.exit) in ("stop", "yield"))


def _is_minor(junction: BuiltJunction, turn: Turn) -> bool:
    return junction.control_of(turn.entry) in ("stop", "yield")
