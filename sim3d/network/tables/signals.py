"""Packs signal controllers, each with every plan that it could be switched to."""

from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.signals.phases import (
    Phase,
    listed_phases,
    named_phases,
    signal_id,
    walk_signal_id,
)
from sim3d.network.signals.timing import time_phases
from sim3d.network.tables.rows import CONTROLLER, PHASE, PLANS, SIGNAL, Rows
from sim3d.network.walkways.crosswalks import Crosswalk

MAX_SIGNALS = 62  # a phase keeps them as the bits of one integer


class _Plan(NamedTuple):
    phases: list[dict[str, float]]  # the fields of their rows
    cycle_s: float


class SignalPacker:
    def __init__(self, tick_s: float, conflicts: Conflicts) -> None:
        self._tick_s, self._conflicts = tick_s, conflicts
        self._known: dict[Hashable, dict[str, _Plan]] = {}
        self.controllers, self.phases, self.signals = Rows(CONTROLLER), Rows(PHASE), Rows(SIGNAL)
        self.index: dict[str, int] = {}
        self.of_turn: dict[Turn, int] = {}
        self.of_crosswalk: dict[Crosswalk, int] = {}
        self.controller_of: dict[str, int] = {}  # by the name of each junction that it serves

    def add(self, junction: BuiltJunction) -> None:
        first_signal, spec = len(self.signals), junction.spec
        for turn in (turn for turn in junction.turns if not turn.is_slip):
            self.of_turn[turn] = self._signal(signal_id(junction, turn), is_for_people=False)
        for walk in junction.signalled_walks:
            self.of_crosswalk[walk] = self._signal(walk_signal_id(walk), is_for_people=True)
        if len(self.signals) - first_signal > MAX_SIGNALS:
            raise LevelError(f"junctions.{junction.name}: has more than {MAX_SIGNALS} signals")
        chosen = "phases" if spec.phases else spec.plan
        if (key := _shape_key(junction)) not in self._known:
            self._known[key] = self._plans(junction, chosen, first_signal)
        plans, firsts, counts = self._known[key], [], []
        for name in PLANS:
            firsts.append(len(self.phases))
            for fields in plans[name].phases if name in plans else ():
                self.phases.add(**fields)
            counts.append(len(self.phases) - firsts[-1])
        self.controller_of |= dict.fromkeys(junction.specs, len(self.controllers))
        self.controllers.add(
            first_phases=firsts,
            phase_counts=counts,
            plan=PLANS.index(chosen),
            cycle_position=-spec.offset_s % plans[chosen].cycle_s,
            cycle=0.0 if spec.actuated else spec.cycle_s or 0.0,
            is_actuated=spec.actuated,
            first_signal=first_signal,
            signal_count=len(self.signals) - first_signal,
        )

    def _signal(self, name: str, *, is_for_people: bool) -> int:
        if name not in self.index:
            self.index[name] = len(self.signals)
            self.signals.add(controller=len(self.controllers), is_for_people=is_for_people)
        return self.index[name]

    def _plans(self, junction: BuiltJunction, chosen: str, first_signal: int) -> dict[str, _Plan]:
        def plan(name: str) -> _Plan:
            if name == "phases":
                return self._plan(junction, listed_phases(junction, self._conflicts), first_signal)
            return self._plan(junction, named_phases(junction, name), first_signal)

        plans = {chosen: plan(chosen)}
        for name in (name for name in PLANS if name not in (chosen, "phases")):
            with suppress(LevelError):  # a plan that the level's times rule out is not on offer
                plans[name] = plan(name)
        return plans

    def _plan(self, junction: BuiltJunction, phases: list[Phase], first_signal: int) -> _Plan:
        def bits(signals: set[int]) -> int:
            return sum(1 << signal - first_signal for signal in signals)

        timings = time_phases(junction, phases, self._tick_s)
        rows = [
            {
                "greens": bits({self.of_turn[turn] for turn in phase.turns}),
                "walks": bits({self.of_crosswalk[walk] for walk in phase.crosswalks}),
                "head_start": timing.head_start_s,
                "walk": timing.walk_s,
                "flashing": timing.flashing_s,
                "go": timing.go_s,
                "yellow": timing.yellow_s,
                "all_red": timing.all_red_s,
            }
            for phase, timing in zip(phases, timings, strict=True)
        ]
        return _Plan(rows, sum(timing.total_s for timing in timings))


def _shape_key(junction: BuiltJunction) -> Hashable:
    """Equal for junctions whose plans are the same."""
    if junction.spec.names_roads or len(junction.specs) > 1:
        return junction
    legs = ((leg.speed_limit_mps, leg.direction.tobytes()) for leg in junction.legs)
    return junction.model, *legs, *junction.spec.timing.items()
