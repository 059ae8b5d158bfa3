"""Runs a level with one timing after another, on any workers."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.network import Network, build_network
from sim3d.network.roads.legs import ShapeCache
from sim3d.simulation import Simulation
from sim3d.simulation.measures.losses import Losses, Worth, run_for_losses
from sim3d.study.retiming.writing import Document
from sim3d.study.workers import Workers, check_program, program


class Span(NamedTuple):
    warm_up_s: float
    seconds: float


class Trial(NamedTuple):
    level: str  # as JSON
    seed: int
    span: Span
    worth: Worth
    program: str


class Bench:
    """Runs trials in batches. `note_run` is called as each ends."""

    def __init__(self, workers: Workers, worth: Worth, note_run: Callable[[], object]) -> None:
        self._workers, self.worth, self._note_run = workers, worth, note_run

    def run(
        self, documents: list[Document], seeds: Iterable[int], span: Span
    ) -> list[list[Losses]]:
        """Each level on each seed."""
        texts, seeds = [json.dumps(document) for document in documents], list(seeds)
        trials = [Trial(text, s, span, self.worth, program()) for text in texts for s in seeds]
        found = {}
        with closing(self._workers.run(run_trial, dict(enumerate(trials)))) as running:
            for number, losses in running:
                found[number] = losses
                self._note_run()
        in_order = (found[number] for number in range(len(trials)))
        return [[next(in_order) for _ in seeds] for _ in texts]


def run_trial(trial: Trial) -> Losses:
    check_program(trial.program)
    level, network = _built(trial.level)
    simulation = Simulation(level, trial.seed, network=network)
    simulation.run(trial.span.warm_up_s)
    return run_for_losses(simulation, trial.span.seconds, trial.worth)


@lru_cache(maxsize=2)
def _built(text: str) -> tuple[Level, Network]:
    level = level_from_document(json.loads(text), "level")
    return level, build_network(level, _shapes(level.model_dump_json(include={"roads", "gates"})))


@lru_cache(maxsize=1)
def _shapes(streets: str) -> ShapeCache:
    """Timing changes no geometry, so a worker keeps it for as long as the streets are the same."""
    return ShapeCache()
