"""What the environments share: a run, and how a signal is seen, commanded and rewarded."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sim3d.importers import open_level
from sim3d.level import Level
from sim3d.simulation import Simulation
from sim3d.simulation.measures.metering import OCCUPANCY

Observation = NDArray[np.float32]

LONG_S, MANY = 120.0, 30.0  # times and counts are given as shares of these, up to 1
USUAL_EPISODE_S = 3600.0  # where the level sets no `run_s`
HOLDING_S = 0.5
BESIDE_M = 70.0


class Episode:
    def __init__(self, level: str | Path | Level, seconds: float | None, step_s: float) -> None:
        self.simulation = Simulation(level if isinstance(level, Level) else open_level(level))
        if not self.simulation.signalised:
            raise ValueError(f"{self.simulation.level.source}: it has no signal to control")
        if seconds is None:
            settings = self.simulation.level.settings
            seconds = settings.run_s if "run_s" in settings.model_fields_set else USUAL_EPISODE_S
        if not self.simulation.tick <= step_s <= seconds:
            raise ValueError(f"step_s must be from one tick to `seconds`, not {step_s}")
        self._seconds, self._step_s = seconds, step_s
        junctions = self.simulation.network.controllers
        self._brief_phases = {name: self._brief_phases_of(name) for name in junctions}
        self._beside = _beside_signals(self.simulation)

    @property
    def is_over(self) -> bool:
        return self.simulation.time > self._seconds - self.simulation.tick / 2

    def restart(self, seed: int) -> None:
        self.simulation = Simulation(self.simulation.level, seed, network=self.simulation.network)

    def action_space(self, junction: str) -> spaces.Discrete[Any]:
        return spaces.Discrete(len(self.simulation.controller(junction).phases))

    def observation_space(self, junction: str) -> spaces.Space[Any]:
        return spaces.Box(0.0, 1.0, self.observe(junction).shape, np.float32)

    def observe(self, junction: str) -> Observation:
        signal = self.simulation.controller(junction)
        values: list[float] = [index == signal.phase for index in range(len(signal.phases))]
        values += signal.is_changing, signal.seconds_in_phase / LONG_S
        for load in signal.loads().values():
            values += load.is_go, load.waiting / MANY, load.longest_s / LONG_S, load.beyond / MANY
        return np.clip(np.array(values, np.float32), 0, 1)

    def step(self, phases: Mapping[str, Any], watched: list[str]) -> dict[str, dict[str, float]]:
        """Ask for some phases and run on. Returns the time lost meanwhile at each junction."""
        before = {junction: self._time_lost(junction) for junction in watched}
        for junction, phase in phases.items():
            self.simulation.controller(junction).force_phase(int(phase))
        left_s = max(self._seconds - self.simulation.time, 0)
        self._run_holding(phases, min(self._step_s, left_s))
        lost = {name: np.subtract(self._time_lost(name), before[name]) for name in watched}
        return {
            junction: {"vehicle_seconds": float(driving), "pedestrian_seconds": float(walking)}
            for junction, (driving, walking) in lost.items()
        }

    def _time_lost(self, junction: str) -> tuple[float, float]:
        controller = self.simulation.network.controllers[junction]
        return self.simulation.controller(junction).time_lost(self._beside[controller])

    def _run_holding(self, phases: Mapping[str, Any], seconds: float) -> None:
        """A green that is no longer than a step is asked for again, before it can run out."""
        simulation, brief = self.simulation, []
        for junction, index in phases.items():
            if int(index) in self._brief_phases[junction]:
                brief.append((simulation.controller(junction), int(index)))
        ticks, stride = simulation.ticks_in(seconds), simulation.ticks_in(HOLDING_S)
        while brief and ticks > stride:
            simulation.run(stride * simulation.tick)
            ticks -= stride
            for signal, index in brief:
                if index in signal.running and not signal.is_changing:
                    signal.force_phase(index)
        simulation.run(ticks * simulation.tick)

    def _brief_phases_of(self, junction: str) -> set[int]:
        phases = enumerate(self.simulation.controller(junction).phases)
        return {index for index, each in phases if each.yellow_s and each.green_s <= self._step_s}


def _beside_signals(simulation: Simulation) -> defaultdict[int, list[str]]:
    """By controller, the junctions with no signal that are close to it.

    A queue stands mostly at those, so without them an agent would gain by never serving it.
    """
    specs, controllers = simulation.level.junctions, simulation.network.controllers
    signals, others = list(controllers), [name for name in specs if name not in controllers]
    tree, beside = KDTree([specs[name].at for name in signals]), defaultdict[int, list[str]](list)
    for name in others:
        distance_m, nearest = tree.query(specs[name].at)
        if distance_m < BESIDE_M:
            beside[controllers[signals[nearest]]].append(name)
    return beside


def refuse_rendering(render_mode: object) -> None:
    """With a TypeError, on which Stable-Baselines3 tries again without its "rgb_array"."""
    if render_mode is not None:
        raise TypeError(
            f"render_mode can only be None, not {render_mode!r}; sim3d.view draws `simulation`"
        )


def reward(lost: Mapping[str, float]) -> float:
    """Minus the person-minutes lost, whether in a vehicle or on foot."""
    return -(OCCUPANCY * lost["vehicle_seconds"] + lost["pedestrian_seconds"]) / 60
