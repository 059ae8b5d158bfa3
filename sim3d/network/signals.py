"""Signal plans: legs are grouped by axis, and each phase is timed from the geometry."""

import math
from dataclasses import dataclass
from itertools import combinations

from sim3d.errors import LevelError
from sim3d.geometry.polyline import angle_between, left_of
from sim3d.network.junctions import BuiltJunction
from sim3d.network.roads import HALF_ROAD_M, Leg

AXIS_WITHIN = math.radians(35)
DEFAULT_GREEN_S = 26.0
MIN_WALK_S = 7.0
CLEARANCE_SPEED_MPS = 1.07
CLEARANCE_S = 2 * HALF_ROAD_M / CLEARANCE_SPEED_MPS
BUFFER_S = 3.0  # from the end of flashing to a conflicting green
TURNING_TIME_S = 10.0  # green after the flashing, for those who had to wait for people
YELLOW_BRAKING_MPS2 = 3.05
DESIGN_VEHICLE_M = 6.1


@dataclass(frozen=True)
class Phase:
    """Who may go together, and how long each interval lasts. Green runs through the first three."""

    approaches: list[Leg]
    crosswalks: list[Leg]
    walk_s: float
    flashing_s: float
    green_only_s: float
    yellow_s: float
    all_red_s: float


def signal_id(leg: Leg) -> str:
    return f"{leg.place}:{leg.road}"


def walk_signal_id(leg: Leg) -> str:
    return f"{signal_id(leg)}:walk"


def plan_phases(junction: BuiltJunction) -> list[Phase]:
    """One phase for each axis. Only one runs at a time, so conflicting greens cannot occur."""
    axes = _axes(junction.legs)
    axes.sort(key=lambda axis: all(leg.road != junction.spec.first_green for leg in axis))
    crossed = [leg for leg in junction.legs if leg.has_crosswalk]
    if len(axes) == 1 and crossed:
        people_only = Phase([], crossed, MIN_WALK_S, CLEARANCE_S, 0, 0, BUFFER_S)
        return [_timed(junction, axes[0], []), people_only]
    return [
        _timed(junction, axis, [leg for leg in crossed if _parallel_axis(leg, axes) is axis])
        for axis in axes
    ]


def _axes(legs: list[Leg]) -> list[list[Leg]]:
    """Pairs of legs that face each other, straightest first; any other leg stands alone."""

    def kink(pair: tuple[Leg, Leg]) -> float:
        return abs(angle_between(-pair[0].direction, pair[1].direction))

    if len(legs) == 2:
        return [legs]
    axes, free = [], list(legs)
    for pair in sorted(combinations(legs, 2), key=kink):
        if kink(pair) < AXIS_WITHIN and all(leg in free for leg in pair):
            axes.append(list(pair))
            free = [leg for leg in free if leg not in pair]
    return axes + [[leg] for leg in free]


def _parallel_axis(crossed: Leg, axes: list[list[Leg]]) -> list[Leg]:
    """The axis whose traffic runs most nearly beside the crosswalk over a leg."""
    others = [axis for axis in axes if crossed not in axis]
    return max(others, key=lambda axis: abs(axis[0].direction @ left_of(crossed.direction)))


def _timed(junction: BuiltJunction, approaches: list[Leg], crosswalks: list[Leg]) -> Phase:
    speed = max(leg.speed_limit_mps for leg in approaches)
    width_m = max(turn.length_m for turn in junction.turns if turn.entry in approaches)
    yellow_s = min(max(1 + speed / (2 * YELLOW_BRAKING_MPS2), 3), 6)
    all_red_s = (width_m + DESIGN_VEHICLE_M) / speed
    green_s = junction.spec.green_s or DEFAULT_GREEN_S
    if not crosswalks:
        return Phase(approaches, [], 0, 0, green_s, yellow_s, all_red_s)
    walk_s = green_s - CLEARANCE_S - TURNING_TIME_S
    if walk_s < MIN_WALK_S:
        least = math.ceil(MIN_WALK_S + CLEARANCE_S + TURNING_TIME_S)
        raise LevelError(
            f"junctions.{junction.name}.green_s: {green_s:g} s is too short for people to cross "
            f"and then vehicles to turn; the least is {least} s"
        )
    return Phase(approaches, crosswalks, walk_s, CLEARANCE_S, TURNING_TIME_S, yellow_s, all_red_s)
