"""Times a signal's phases from the geometry."""

import math
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.signals.phases import Phase
from sim3d.network.tables.rows import BEND_BRAKING_MPS2, SIDEWAYS_MPS2, Side

DEFAULT_GREEN_S = 26.0
MIN_GREEN_S = 5.0
SHORTEST_GREEN_S = 2.0  # that a level may fix
MIN_WALK_S = 7.0
MIN_YELLOW_S = 3.0
HEAD_START_S = 5.0
CLEARANCE_SPEED_MPS = 1.07
BUFFER_S = 3.0  # from the end of flashing to a conflicting green
TURNING_S = 10.0  # green after the flashing, for those who had to wait for people
MIN_TURNING_S = 4.0
YELLOW_BRAKING_MPS2 = 3.05
DESIGN_VEHICLE_M = 6.1
PASSAGE_S = 1.0


@dataclass(frozen=True)
class Timing:
    """In seconds. WALK and flashing run within `go_s`, which a head start also comes out of."""

    go_s: float
    flashing_s: float
    yellow_s: float
    all_red_s: float
    least_go_s: float
    is_elastic: bool  # whether it stretches to fill a cycle
    walk_s: float = 0.0
    head_start_s: float = 0.0
    extra_red_s: float = 0.0  # of the all-red, for slow vehicles; a set cycle need not grow for it
    people_s: float = 0.0  # the least that WALK and flashing need of the green

    @property
    def total_s(self) -> float:
        return self.go_s + self.yellow_s + self.all_red_s

    @property
    def fits_people(self) -> bool:
        return self.people_s < self.go_s + 1e-6


def crossing_time_s(phase: Phase) -> float:
    return max((walk.length_m for walk in phase.crosswalks), default=0) / CLEARANCE_SPEED_MPS


def usual_timing(junction: BuiltJunction, phase: Phase, tick_s: float) -> Timing:
    def ticks(seconds: float) -> float:  # whole ticks, so that equal cycles stay in step
        return math.ceil(seconds / tick_s - 1e-9) * tick_s

    spec, sheet = junction.spec, phase.sheet
    if sheet.steps:
        return _with_steps(phase, ticks(phase.green_s or spec.green_s or DEFAULT_GREEN_S), tick_s)
    flashing_s = ticks(sheet.flashing_s or crossing_time_s(phase))
    # A chart spends at least a tick in WALK after its head start.
    walk_s = max(sheet.walk_s or spec.walk_s or MIN_WALK_S, (sheet.head_start_s or 0) + tick_s)
    people_s = walk_s + flashing_s if phase.crosswalks else 0.0
    if not phase.turns:
        go_s = ticks(max(people_s, phase.green_s or 0))
        return Timing(go_s, flashing_s, 0.0, ticks(BUFFER_S), go_s, False, people_s=ticks(people_s))
    speed = max(turn.entry.speed_limit_mps for turn in phase.turns)
    safe_s = _safe_yellow_s(speed)
    fixed_s = max(spec.yellows_s.get(turn.entry.road, 0) for turn in phase.turns)
    yellow_s = ticks(fixed_s or max(safe_s, MIN_YELLOW_S))
    if yellow_s < safe_s - 1e-9:
        raise LevelError(
            f"junctions.{junction.name}.yellows_s: {fixed_s:g} s is too short to stop from "
            f"{speed * 3.6:.0f} km/h; the least is {ticks(safe_s):.1f} s"
        )
    fast_s = ticks(max(_clearing_s(turn, speed) for turn in phase.turns))
    if len(junction.specs) > 1:  # winding through several junctions takes far longer
        fast_s = max(fast_s, ticks(max(map(_winding_time_s, phase.turns)) - yellow_s))
    own_s = ticks(max(_clearing_s(turn, turn.entry.speed_limit_mps) for turn in phase.turns))
    all_red_s = max(fast_s, own_s)
    least_s = ticks(max(people_s + MIN_TURNING_S, MIN_GREEN_S))
    go_s = ticks(phase.green_s or spec.green_s or max(DEFAULT_GREEN_S, people_s + TURNING_S))
    is_written = sheet.split_s or sheet.max_green_s or sheet.walk_s or sheet.flashing_s
    if go_s < least_s and phase.crosswalks and not is_written:
        raise LevelError(
            f"junctions.{junction.name}: a green of {go_s:g} s for {phase.turns[0].entry.road} is "
            "too short for people to cross and then vehicles to turn; the least is "
            f"{math.ceil(least_s)} s"
        )
    timing = Timing(go_s, flashing_s, yellow_s, all_red_s, least_s, phase.green_s is None)
    return replace(timing, extra_red_s=all_red_s - fast_s, people_s=ticks(people_s))


def before_people(phase: Phase, timing: Timing, tick_s: float) -> Timing:
    """With time for a turner who waited inside to leave, or they could take up the whole WALK."""
    sheet, waiters = phase.sheet, [turn for turn in phase.turns if turn.side >= Side.ACROSS]
    if not waiters or sheet.steps or sheet.red_clearance_s is not None:
        return timing
    needed_s = max(map(_winding_time_s, waiters))
    more_s = max(math.ceil((needed_s - timing.all_red_s) / tick_s), 0) * tick_s
    extra_s = timing.extra_red_s + more_s
    return replace(timing, all_red_s=timing.all_red_s + more_s, extra_red_s=extra_s)


def step_ends_s(phase: Phase, tick_s: float) -> list[float]:
    """From the end of its green, in whole ticks. No step is lost."""
    ends = [0]
    for seconds in accumulate(step.seconds or 0.0 for step in phase.sheet.steps):
        ends.append(max(round(seconds / tick_s), ends[-1] + 1))
    return [end * tick_s for end in ends[1:]]


def _with_steps(phase: Phase, go_s: float, tick_s: float) -> Timing:
    """The steps count as a yellow and an all-red, which a change out of turn does show."""
    change_s = step_ends_s(phase, tick_s)[-1]
    speed = max((turn.entry.speed_limit_mps for turn in phase.turns), default=0.0)
    yellow = math.ceil(max(_safe_yellow_s(speed), MIN_YELLOW_S) / tick_s - 1e-9)
    yellow_s = min(yellow * tick_s, change_s - tick_s)
    return Timing(go_s, 0.0, yellow_s, change_s - yellow_s, MIN_GREEN_S, phase.green_s is None)


def _safe_yellow_s(speed_mps: float) -> float:
    return min(1 + speed_mps / (2 * YELLOW_BRAKING_MPS2), 6)


def _clearing_s(turn: Turn, speed_mps: float) -> float:
    return (turn.length_m + DESIGN_VEHICLE_M) / speed_mps


def _winding_time_s(turn: Turn) -> float:
    """The time to drive a turn, slowing gently for each bend and as gently speeding up again."""
    along = np.linspace(0, turn.length_m, math.ceil(turn.length_m) + 1)
    curvature = polyline.curvature(polyline.points_at(turn.path, along))
    squared = SIDEWAYS_MPS2 / np.maximum(curvature, SIDEWAYS_MPS2 / turn.entry.speed_limit_mps**2)
    speeds = np.sqrt((squared + 2 * BEND_BRAKING_MPS2 * np.abs(along[:, None] - along)).min(axis=1))
    return float((turn.length_m + DESIGN_VEHICLE_M) * (1 / speeds).mean())


def with_walk(junction: BuiltJunction, phase: Phase, timing: Timing) -> Timing:
    spec, sheet = junction.spec, phase.sheet
    if sheet.steps:
        return replace(timing, walk_s=timing.go_s * bool(phase.crosswalks))
    if not phase.turns:
        walk_s = min(
            sheet.walk_s or math.inf, max(timing.go_s, timing.people_s) - timing.flashing_s
        )
        unused_s = max(timing.go_s - timing.flashing_s - walk_s, 0.0)
        go_s, all_red_s = timing.go_s - unused_s, timing.all_red_s + unused_s
        return replace(timing, walk_s=walk_s, go_s=go_s, all_red_s=all_red_s)
    if not phase.crosswalks:
        return timing
    spare_s = 0.0 if sheet.max_green_s else timing.go_s - timing.flashing_s - TURNING_S
    head_start_s = (sheet.head_start_s or spec.head_start_s or HEAD_START_S) * phase.has_head_start
    walk_s = sheet.walk_s or spec.walk_s or max(spare_s, MIN_WALK_S)
    return replace(timing, walk_s=max(walk_s, head_start_s), head_start_s=head_start_s)
