"""A level's signal controllers as retiming sees them: what may change, and within what limits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sim3d.jit import NONE
from sim3d.level.junction import Junction
from sim3d.level.phase import Phase as SheetPhase
from sim3d.network.signals.phases import NOTHING_WRITTEN
from sim3d.network.signals.timing import MIN_GREEN_S, MIN_TURNING_S, MIN_WALK_S, TURNING_S
from sim3d.simulation import Phase, Simulation

Ring = list[int]  # phases, by their places in `Signal.phases`
STEP_OFF_S = 2.0  # of WALK, in which people notice it and the last vehicles clear
SHORT_STEP_OFF_S = 5.5  # fitted: turners make some people miss a WALK of under 7 s altogether
ARROWS, REST = "arrows", "rest"


class Timing(NamedTuple):
    cycle_s: int
    splits_s: tuple[int, ...]  # green, yellow and red clearance
    start_s: float = 0.0  # when the first barrier begins


class SignalPhase(NamedTuple):
    number: int
    ring: int
    barrier: int
    movements: frozenset[int]
    roads: tuple[str, ...]  # that have green
    green_s: float
    clearance_s: float
    least_green_s: float
    walk_s: float  # 0 with no crosswalk
    flashing_s: float
    has_longest_walk: bool  # no other phase gives one of its crosswalks more
    walk_stretches: bool  # with the green
    is_fixed: bool  # a named plan's phase for people alone
    tie: str  # phases with the same one get the same green, as one key sets them all

    @property
    def split_s(self) -> float:
        return self.green_s + self.clearance_s


@dataclass(frozen=True)
class Signal:
    """One controller."""

    name: str  # of the junction that holds its times
    junctions: tuple[str, ...]  # all that it runs
    spec: Junction
    phases: list[SignalPhase]
    max_wait_s: float | None = None

    @property
    def is_free(self) -> bool:
        """Whether it follows its detectors alone, and so keeps no cycle or offset."""
        return self.spec.actuated and not self.spec.coordinated

    @cached_property
    def barriers(self) -> list[list[Ring]]:
        phases = self.phases
        order = sorted(range(len(phases)), key=lambda at: (phases[at].barrier, phases[at].ring))
        return [
            [list(ring) for _, ring in groupby(within, lambda at: phases[at].ring)]
            for _, within in groupby(order, lambda at: phases[at].barrier)
        ]

    @property
    def cycle_s(self) -> float:
        """As it is now. That of a free signal is the longest."""
        return self.length_s([phase.split_s for phase in self.phases])

    def length_s(self, splits_s: Sequence[float]) -> float:
        return sum(max(sum(splits_s[at] for at in r) for r in rings) for rings in self.barriers)

    def starts_s(self, splits_s: tuple[int, ...]) -> list[int]:
        """When each phase begins, after the first barrier does."""
        starts_s, barrier_s = [0] * len(splits_s), 0
        for rings in self.barriers:
            for ring in rings:
                now_s = barrier_s
                for at in ring:
                    starts_s[at], now_s = now_s, now_s + splits_s[at]
            barrier_s = now_s
        return starts_s

    def offset_s(self, timing: Timing) -> int:
        """The offset, as a level's `offset_s` has it."""
        starts = zip(self.phases, self.starts_s(timing.splits_s), strict=True)
        after_s = min(
            (s for phase, s in starts if phase.number in self.spec.coordinated), default=0
        )
        return round(timing.start_s + after_s) % timing.cycle_s

    def least_splits_s(self, cycle_s: float) -> list[float]:
        """In whole seconds. One is infinite if no green would keep the cap on waits."""
        greens_s = [max(p.least_green_s, self._green_for_wait_s(p, cycle_s)) for p in self.phases]
        for at, phase in enumerate(self.phases):
            if phase.tie:
                tied = zip(greens_s, self.phases, strict=True)
                greens_s[at] = max(green_s for green_s, other in tied if other.tie == phase.tie)
        splits_s = np.add(greens_s, [phase.clearance_s for phase in self.phases])
        return np.ceil(splits_s - 1e-6).tolist()

    def can_run(self, cycle_s: int) -> bool:
        return self.length_s(self.least_splits_s(cycle_s)) <= cycle_s

    @property
    def longest_wait_s(self) -> float | None:
        """The mean wait at its worst crosswalk, for people who come at random and go on WALK."""
        walks_s = [
            phase.walk_s - _step_off_s(phase) for phase in self.phases if phase.has_longest_walk
        ]
        if not walks_s:
            return None
        return (self.cycle_s - min(walks_s)) ** 2 / (2 * self.cycle_s)

    def _green_for_wait_s(self, phase: SignalPhase, cycle_s: float) -> float:
        if self.max_wait_s is None or not phase.has_longest_walk:
            return 0.0
        walk_s = cycle_s + _step_off_s(phase) - math.sqrt(2 * self.max_wait_s * cycle_s)
        if walk_s <= min(phase.walk_s, MIN_WALK_S if phase.walk_stretches else math.inf):
            return 0.0
        return walk_s + phase.flashing_s + TURNING_S if phase.walk_stretches else math.inf


def _step_off_s(phase: SignalPhase) -> float:
    return (
        SHORT_STEP_OFF_S if phase.walk_s < MIN_WALK_S and not phase.walk_stretches else STEP_OFF_S
    )


def signals_of(simulation: Simulation, max_wait_s: float | None = None) -> list[Signal]:
    level, network = simulation.level, simulation.network
    run_by: dict[int, list[str]] = {}
    for junction, controller in network.controllers.items():
        run_by.setdefault(controller, []).append(junction)
    turns, movements = network.tables.turns, dict[str, set[int]]()
    for signal, movement in turns[["signal", "movement"]][turns["signal"] != NONE].tolist():
        movements.setdefault(network.signals[signal], set()).add(movement)
    found = []
    for junctions in run_by.values():
        leaders = [network.joined[each] for each in junctions]
        name = next(each for each in leaders if level.junctions[each].controller is None)
        spec, built = level.junctions[name], simulation.controller(name).phases
        phases = [_phase(spec, phase, built, movements) for phase in built]
        if not spec.phases:
            phases = _tied(phases, built, name)
        found.append(Signal(name, tuple(junctions), spec, phases, max_wait_s))
    return found


def _phase(
    spec: Junction, phase: Phase, phases: list[Phase], movements: dict[str, set[int]]
) -> SignalPhase:
    greens = [signal for signal in phase.signals if signal in movements]
    walks = [signal for signal in phase.signals if signal not in movements]
    sheet = spec.phases[phases.index(phase)] if spec.phases else NOTHING_WRITTEN
    return SignalPhase(
        number=phase.number,
        ring=phase.ring,
        barrier=phase.barrier,
        movements=frozenset(movement for signal in greens for movement in movements[signal]),
        roads=tuple(dict.fromkeys(signal.split(":")[1] for signal in greens)),
        green_s=phase.green_s,
        clearance_s=phase.yellow_s + phase.all_red_s,
        least_green_s=_least_green_s(spec, sheet, phase, has_traffic=bool(greens)),
        walk_s=phase.walk_s,
        flashing_s=phase.flashing_s,
        has_longest_walk=any(
            phase is max((p for p in phases if walk in p.signals), key=lambda p: p.walk_s)
            for walk in walks
        ),
        walk_stretches=bool(greens) and not (spec.walk_s or sheet.walk_s or sheet.max_green_s),
        is_fixed=not greens and not spec.phases,
        tie="",
    )


def _least_green_s(spec: Junction, sheet: SheetPhase, phase: Phase, *, has_traffic: bool) -> float:
    """On a sheet, a green that is too short for people already is made no shorter."""
    if not has_traffic:  # with nobody at all, it only holds time
        return phase.green_s if phase.signals else min(phase.green_s, sheet.min_green_s or math.inf)
    walk_s = max(sheet.walk_s or spec.walk_s or MIN_WALK_S, phase.head_start_s)
    people_s = walk_s + phase.flashing_s if phase.walk_s else 0.0
    if spec.phases:
        return max(phase.least_green_s, min(people_s, phase.green_s))
    return max(people_s + MIN_TURNING_S, MIN_GREEN_S)


def _tied(phases: list[SignalPhase], built: list[Phase], name: str) -> list[SignalPhase]:
    """A named plan has one key for all its arrows.

    Of junctions that act as one, only the first's roads can be given greens. The other phases
    share the rest of the cycle.
    """
    tied = []
    for phase, own in zip(phases, built, strict=True):
        greens = [signal.split(":") for signal in own.signals if not signal.endswith(":walk")]
        roads = tuple(dict.fromkeys(parts[1] for parts in greens if parts[0] == name))
        is_arrow = any(len(parts) > 2 for parts in greens)
        tie = ARROWS if is_arrow else REST if greens and not roads else ""
        tied.append(phase._replace(tie=tie, roads=phase.roads if tie else roads))
    return tied
