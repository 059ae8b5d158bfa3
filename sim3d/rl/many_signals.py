"""A PettingZoo parallel environment, in which each signal is an agent."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space
from pettingzoo import ParallelEnv

from sim3d.level import Level
from sim3d.rl.episode import Episode, Observation, refuse_rendering, reward
from sim3d.simulation import Simulation

ByAgent = dict[str, Any]


class ManySignalsEnv(ParallelEnv[str, Observation, Any]):
    """Every signal of a level, each as an agent that acts every `step_s` seconds."""

    metadata = {"name": "sim3d_signals_v0", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(
        self,
        level: str | Path | Level = "green_wave",
        seconds: float | None = None,
        step_s: float = 5,
        render_mode: None = None,
    ) -> None:
        refuse_rendering(render_mode)
        self._episode = episode = Episode(level, seconds, step_s)
        self._random = np.random.default_rng()
        self.possible_agents = names = self.simulation.signalised
        self.agents: list[str] = []
        self.action_spaces = {name: episode.action_space(name) for name in names}
        self.observation_spaces = {name: episode.observation_space(name) for name in names}

    @property
    def simulation(self) -> Simulation:
        return self._episode.simulation

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._episode.restart(int(self._random.integers(2**63)) if seed is None else seed)
        self.agents = list(self.possible_agents)
        return self._observe(), {name: {} for name in self.agents}

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        lost, names = self._episode.step(actions, self.agents), self.agents
        seen, is_over = self._observe(), self._episode.is_over
        self.agents = [] if is_over else names
        rewards = {name: reward(lost[name]) for name in names}
        return seen, rewards, dict.fromkeys(names, False), dict.fromkeys(names, is_over), lost

    def render(self) -> None:
        """Nothing is drawn. Wrappers call this whatever the mode."""

    def _observe(self) -> ByAgent:
        return {name: self._episode.observe(name) for name in self.agents}
