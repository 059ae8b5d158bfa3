"""A Gymnasium environment for one signal. Any others keep their own timing."""

from pathlib import Path
from typing import Any

import gymnasium

from sim3d.level import Level
from sim3d.rl.episode import Episode, Observation, refuse_rendering, reward
from sim3d.simulation import Simulation


class SignalEnv(gymnasium.Env[Observation, Any]):
    """One junction's signals, by default the first's. Any others keep their own timing."""

    def __init__(
        self,
        level: str | Path | Level = "main_street",
        junction: str | None = None,
        seconds: float | None = None,
        step_s: float = 5,
        render_mode: None = None,
    ) -> None:
        refuse_rendering(render_mode)
        self._episode = Episode(level, seconds, step_s)
        self.junction = junction or self.simulation.signalised[0]
        self.action_space = self._episode.action_space(self.junction)
        self.observation_space = self._episode.observation_space(self.junction)

    @property
    def simulation(self) -> Simulation:
        return self._episode.simulation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode.restart(int(self.np_random.integers(2**63)) if seed is None else seed)
        return self._episode.observe(self.junction), {}

    def render(self) -> None:
        """Nothing is drawn. Wrappers call this whatever the mode."""

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        lost = self._episode.step({self.junction: action}, [self.junction])[self.junction]
        seen = self._episode.observe(self.junction)
        return seen, reward(lost), False, self._episode.is_over, lost
