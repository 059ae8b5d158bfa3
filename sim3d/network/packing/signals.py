"""Packs signal controllers, each with every plan that it could be switched to."""

from contextlib import suppress

from sim3d.errors import LevelError
from sim3d.network.conflicts import Conflict
from sim3d.network.junctions import BuiltJunction
from sim3d.network.phases import Phase, listed_phases, named_phases, signal_id, walk_signal_id
from sim3d.network.tables import CONTROLLER, PHASE, PLANS, SIGNAL, Rows
from sim3d.network.timing import Timing, time_phases
from sim3d.network.turns import Turn

MAX_SIGNALS = 62  # a phase keeps them as the bits of one integer


class SignalPacker:
    def __init__(self, tick_s: float) -> None:
        self._tick_s = tick_s
        self.controllers, self.phases, self.signals = Rows(CONTROLLER), Rows(PHASE), Rows(SIGNAL)
        self.index: dict[str, int] = {}
        self.controller_of: dict[str, int] = {}  # by the name of each junction that it serves

    def add(self, junction: BuiltJunction, conflicts: dict[Turn, list[Conflict]]) -> None:
        first_signal, spec = len(self.signals), junction.spec
        heads = {signal_id(junction, turn): False for turn in junction.turns}
        heads |= {walk_signal_id(walk): True for walk in junction.crosswalks}
        if len(heads) > MAX_SIGNALS:
            raise LevelError(f"junctions.{junction.name}: has more than {MAX_SIGNALS} signals")
        for name, is_for_people in heads.items():
            self.index[name] = len(self.signals)
            self.signals.add(controller=len(self.controllers), is_for_people=is_for_people)

        chosen = "phases" if spec.phases else spec.plan
        phases = (
            listed_phases(junction, conflicts) if spec.phases else named_phases(junction, chosen)
        )
        plans: dict[str, tuple[list[Phase], list[Timing]]] = {
            chosen: (phases, time_phases(junction, phases, self._tick_s))
        }
        for name in PLANS[:-1]:
            with suppress(LevelError):  # a plan that the level's times rule out is not on offer
                if name not in plans:
                    phases = named_phases(junction, name)
                    plans[name] = phases, time_phases(junction, phases, self._tick_s)
        firsts = []
        for name in PLANS:
            firsts.append(len(self.phases))
            for phase, timing in zip(*plans.get(name, ([], [])), strict=True):
                self._add_phase(junction, phase, timing, first_signal)
        self.controller_of |= dict.fromkeys(junction.specs, len(self.controllers))
        self.controllers.add(
            first_phases=firsts,
            phase_counts=[len(plans[name][0]) if name in plans else 0 for name in PLANS],
            plan=PLANS.index(chosen),
            head_start=-spec.offset_s % sum(timing.total_s for timing in plans[chosen][1]),
            cycle=0.0 if spec.actuated else spec.cycle_s or 0.0,
            is_actuated=spec.actuated,
            first_signal=first_signal,
            signal_count=len(heads),
        )

    def _add_phase(self, junction: BuiltJunction, phase: Phase, timing: Timing, first: int) -> None:
        def bits(names: list[str]) -> int:
            return sum({1 << self.index[name] - first for name in names})

        self.phases.add(
            greens=bits([signal_id(junction, turn) for turn in phase.turns]),
            walks=bits([walk_signal_id(walk) for walk in phase.crosswalks]),
            head_start=timing.head_start_s,
            walk=timing.walk_s,
            flashing=timing.flashing_s,
            go=timing.go_s,
            yellow=timing.yellow_s,
            all_red=timing.all_red_s,
        )
