"""Reads and commands the signal controllers of a running simulation."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from sim3d.engine.core.world import World
from sim3d.errors import suggestion
from sim3d.jit import NONE
from sim3d.machines.terms.signal import Interval
from sim3d.network import Network
from sim3d.network.signals.timing import MIN_GREEN_S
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


class Detectors:
    """Readings of the whole level. Its controllers share them, so that each is taken only once."""

    def __init__(self, world: World, places: Places) -> None:
        self._world, self._places = world, places
        self._taken: dict[str, tuple[bytes, Any]] = {}

    def loads(self) -> list[Load]:
        return self._reading("loads", lambda: loads_of(self._world))

    def time_lost(self, junction: str) -> tuple[float, float]:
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
    """One junction's signals. Every change goes through flashing, yellow and all-red."""

    def __init__(self, world: World, network: Network, detectors: Detectors, junction: str) -> None:
        if junction not in network.controllers:
            raise ValueError(
                f"{junction!r} has no signals; {suggestion(junction, network.controllers)}"
            )
        index = network.controllers[junction]
        self._world, self._detectors, self._junction = world, detectors, junction
        self._place = network.joined[junction]
        self._row, self._state = world.controllers[index], world.controller_states[index]
        first = self._row["first_signal"]
        self._rows = slice(first, first + self._row["signal_count"])
        self._signals = network.signals[self._rows]

    @property
    def plan(self) -> str:
        """The plan that is running."""
        return PLANS[self._state["plan"]]

    @property
    def phase(self) -> int:
        """The index of the running phase in `phases`."""
        return int(self._state["phase"] - self._row["first_phases"][self._state["plan"]])

    @property
    def phases(self) -> list[Phase]:
        first, count = (
            self._row[key][self._state["plan"]] for key in ("first_phases", "phase_counts")
        )
        return [
            Phase(
                tuple(
                    name
                    for bit, name in enumerate(self._signals)
                    if (row["greens"] | row["walks"]) >> bit & 1
                ),
                *(
                    round(float(row[key]), 6)
                    for key in ("go", "yellow", "all_red", "walk", "flashing", "head_start")
                ),
            )
            for row in self._world.phases[first : first + count]
        ]

    @property
    def seconds_in_phase(self) -> float:
        return round(float(self._state["phase_time"]), 6)

    @property
    def is_changing(self) -> bool:
        """Whether the running phase is in its yellow or all-red, or has been told to end."""
        is_ending = self._state["machine"]["behaviour"]["act"] in (
            Interval.YELLOW,
            Interval.ALL_RED,
        )
        return bool(is_ending or self._state["forced"] != NONE)

    def loads(self) -> dict[str, Load]:
        """Who is coming to, or waiting at, each of its signals."""
        loads = self._detectors.loads()[self._rows]
        return dict(zip(self._signals, loads, strict=True))

    def time_lost(self) -> tuple[float, float]:
        """The seconds lost here since time 0: by all vehicles, and by all people on foot."""
        return self._detectors.time_lost(self._place)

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
        row = self._world.phases[state["phase"]]
        is_going = state["machine"]["behaviour"]["act"] not in (Interval.YELLOW, Interval.ALL_RED)
        if (
            phase == self.phase
            and state["plan"] == state["next_plan"]
            and is_going
            and row["greens"]
        ):
            state["forced"], state["is_forced"] = NONE, True
            state["green_ends"] = state["phase_time"] + row["go"]
        else:
            state["forced"] = phase
            state["green_ends"] = min(state["green_ends"], max(state["phase_time"], MIN_GREEN_S))
