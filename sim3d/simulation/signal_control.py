"""Reads and commands the signal controllers of a running simulation."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sim3d.engine.core.world import World
from sim3d.errors import suggestion
from sim3d.jit import NONE, Record
from sim3d.machines.terms.signal import Interval
from sim3d.network import Network
from sim3d.network.tables.rows import PLANS
from sim3d.simulation.loads import Load, loads_of
from sim3d.simulation.measures.places import Places

T = TypeVar("T")


class Phase(NamedTuple):
    """The signals that go together, and their times in seconds."""

    signals: tuple[str, ...]
    green_s: float  # a head start and WALK run within it
    yellow_s: float
    all_red_s: float
    walk_s: float
    flashing_s: float
    head_start_s: float
    number: int
    ring: int  # from 1
    barrier: int  # from 1; a lone ring has one after each phase
    start_s: float  # in the planned cycle
    least_green_s: float  # for its minimum green, and for people to cross


class Detectors:
    """Readings of the whole level. Its controllers share them, so that each is taken only once."""

    def __init__(self, world: World, places: Places) -> None:
        self._world, self._places = world, places
        self._taken: dict[str, tuple[bytes, Any]] = {}

    def loads(self) -> list[Load]:
        return self._reading("loads", lambda: loads_of(self._world))

    def time_lost(self, junction: str) -> tuple[float, float]:
        if junction not in self._places.index:  # its delay counts towards the next
            return 0.0, 0.0
        accounts = self._reading("accounts", self._places.accounts)
        _, delay_s, _, wait_s = accounts[:, self._places.index[junction]].tolist()
        return delay_s, wait_s

    def _reading(self, name: str, take: Callable[[], T]) -> T:
        # The run's counters change with every tick, and whenever anyone is added or removed.
        moment = self._world.run.tobytes()
        if name not in self._taken or self._taken[name][0] != moment:
            self._taken[name] = moment, take()
        return self._taken[name][1]


class Controller:
    """The signals of one controller. Every change goes through flashing, yellow and all-red."""

    def __init__(self, world: World, network: Network, detectors: Detectors, junction: str) -> None:
        if junction not in network.controllers:
            raise ValueError(
                f"{junction!r} has no signals; {suggestion(junction, network.controllers)}"
            )
        index = network.controllers[junction]
        self._world, self._network = world, network
        self._detectors, self._junction = detectors, junction
        self._row, self._state = world.controllers[index], world.controller_states[index]
        self._rings = world.rings[self._row["first_ring"] :][: self._row["ring_count"]]
        first = self._row["first_signal"]
        self._rows = slice(first, first + self._row["signal_count"])
        self._signals = network.signals[self._rows]

    @property
    def plan(self) -> str:
        """The plan that is running."""
        return PLANS[self._state["plan"]]

    @cached_property
    def junctions(self) -> list[str]:
        """Those that it runs. Any that act as one are listed once."""
        network, own = self._network, self._network.controllers[self._junction]
        names = (name for name, index in network.controllers.items() if index == own)
        return list(dict.fromkeys(network.joined[name] for name in names))

    @property
    def phase(self) -> int:
        """The index in `phases` of the running one; with several rings, of the first's."""
        return self._place_of(self._leading_ring)

    @property
    def running(self) -> list[int]:
        """The same for each ring that is not resting in red."""
        return [self._place_of(ring) for ring in self._rings if not ring["is_resting"]]

    @property
    def phases(self) -> list[Phase]:
        first, count = (
            self._row[key][self._state["plan"]] for key in ("first_phases", "phase_counts")
        )
        return [self._phase_of(row) for row in self._world.phases[first : first + count]]

    @property
    def cycle_s(self) -> float:
        """As planned. A free-running actuated signal takes this long at most."""
        ends_s = (p.start_s + p.green_s + p.yellow_s + p.all_red_s for p in self.phases)
        return round(max(ends_s), 6)

    @property
    def seconds_in_phase(self) -> float:
        return round(float(self._leading_ring["phase_time"]), 6)

    @property
    def is_changing(self) -> bool:
        """Whether a running phase is in its yellow or all-red, or has been told to end."""
        is_ending = [not _is_going(ring) for ring in self._rings if not ring["is_resting"]]
        return any(is_ending) or bool(self._state["forced"] != NONE)

    @property
    def _leading_ring(self) -> Record:
        return self._rings[self._rings["is_resting"].argmin()]

    def _place_of(self, ring: Record) -> int:
        return max(int(ring["phase"] - self._row["first_phases"][self._state["plan"]]), 0)

    def _phase_of(self, row: Record) -> Phase:
        def seconds(key: str) -> float:
            return round(float(row[key]), 6)

        lit = row["greens"] | row["permits"] | row["walks"]
        return Phase(
            signals=tuple(name for bit, name in enumerate(self._signals) if lit >> bit & 1),
            green_s=seconds("go"),
            yellow_s=seconds("yellow"),
            all_red_s=seconds("all_red"),
            walk_s=seconds("walk") if row["walks"] else 0.0,
            flashing_s=seconds("flashing") if row["walks"] else 0.0,
            head_start_s=seconds("head_start"),
            number=int(row["number"]),
            ring=int(row["ring"]) + 1,
            barrier=int(row["barrier"]) + 1,
            start_s=seconds("starts_at"),
            least_green_s=seconds("least_go"),
        )

    def loads(self) -> dict[str, Load]:
        """Who is coming to, or waiting at, each of its signals."""
        loads = self._detectors.loads()[self._rows]
        return dict(zip(self._signals, loads, strict=True))

    def time_lost(self, beside: Iterable[str] = ()) -> tuple[float, float]:
        """The seconds lost since time 0: by all vehicles, and by all people on foot.

        That is here, and at any other junctions that are named in `beside`.
        """
        joined = self._network.joined
        junctions = dict.fromkeys([*self.junctions, *(joined[name] for name in beside)])
        lost_s = [self._detectors.time_lost(junction) for junction in junctions]
        return sum(each[0] for each in lost_s), sum(each[1] for each in lost_s)

    def set_plan(self, plan: str) -> None:
        """Switch to another plan once the running phase has ended."""
        possible = [
            name for name, count in zip(PLANS, self._row["phase_counts"], strict=True) if count
        ]
        if plan not in possible:
            raise ValueError(
                f"{self._junction} cannot run plan {plan!r}; {suggestion(plan, possible)}"
            )
        self._state["next_plan"] = PLANS.index(plan)

    def force_phase(self, phase: int) -> None:
        """Run a phase as soon as is safe, for its full time; if it is green, from now."""
        state, count = self._state, self._row["phase_counts"][self._state["next_plan"]]
        if phase not in range(count):
            raise ValueError(f"{self._junction} has phases 0 to {count - 1}, not {phase!r}")
        is_staying = state["plan"] == state["next_plan"] and state["next_barrier"] == NONE
        for ring in filter(_is_going, self._rings):
            row = self._world.phases[ring["phase"]]
            if is_staying and self._place_of(ring) == phase and row["yellow"]:
                state["forced"], ring["is_forced"], ring["has_gap"] = NONE, True, False
                ring["green_ends"] = ring["phase_time"] + row["go"]
                return
        state["forced"] = phase
        least_s = np.maximum(
            self._rings["phase_time"], self._world.phases["min_green"][self._rings["phase"]]
        )
        self._rings["green_ends"] = np.minimum(self._rings["green_ends"], least_s)


def _is_going(ring: Record) -> bool:
    interval = ring["machine"]["behaviour"]["act"]
    return not ring["is_unlit"] and interval not in (Interval.YELLOW, Interval.ALL_RED)
