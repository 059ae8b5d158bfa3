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

STREAMS = ("arrivals", "pedestrian_arrivals")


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


def with_steady_demand(document: Document, span: Span) -> Document:
    """Each stream at its mean rate over the span, so that a short run stands for the whole of it.

    Time before the first stream begins or after the last ends is left out of that mean.
    """
    streams = [stream for key in STREAMS for stream in document.get(key, ())]
    periods = [_period(stream, span) for stream in streams if stream["per_hour"]]
    starts_s, ends_s = zip(
        *[each for each in periods if each[1] > each[0]] or [(0, 1)], strict=True
    )

    def steady(stream: Document) -> Document:
        start_s, end_s = _period(stream, span)
        share = max(end_s - start_s, 0) / (max(ends_s) - min(starts_s))
        kept = {key: value for key, value in stream.items() if key not in ("from_s", "until_s")}
        return kept | {"per_hour": stream["per_hour"] * share}

    return document | {key: list(map(steady, document[key])) for key in STREAMS if key in document}


def _period(stream: Document, span: Span) -> tuple[float, float]:
    end_s = span.warm_up_s + span.seconds
    return max(stream.get("from_s", 0), span.warm_up_s), min(stream.get("until_s") or end_s, end_s)
