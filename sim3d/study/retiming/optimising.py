"""Retimes a level: measures its flows, searches, and tries the result on seeds of its own."""

from collections.abc import Callable, Mapping
from itertools import count, islice
from pathlib import Path

import numpy as np

from sim3d.errors import LevelError
from sim3d.importers import source_text
from sim3d.level import parse_level
from sim3d.level.reading import document_from_text
from sim3d.simulation import Simulation
from sim3d.simulation.measures.grades import CHANCE_BACKLOG
from sim3d.simulation.measures.losses import Losses
from sim3d.study.limits import check_runs
from sim3d.study.retiming.links import Reach, Streets
from sim3d.study.retiming.objective import Objective
from sim3d.study.retiming.offsets import Platoons, Timings
from sim3d.study.retiming.outcome import Retiming, Side
from sim3d.study.retiming.search import POPULATION, Space, evolve, merged, race
from sim3d.study.retiming.signals import Signal, signals_of
from sim3d.study.retiming.starts import CycleRange, Starts
from sim3d.study.retiming.steady_demand import with_steady_demand
from sim3d.study.retiming.trials import Bench, Span
from sim3d.study.retiming.webster import Loads
from sim3d.study.retiming.writing import Document, retimed
from sim3d.study.workers import Workers

Progress = Callable[[int, int, str], object]  # runs done, of all, and the stage

MIN_RUNS, MAX_RUNS = 20, 100_000
SEARCH_SPAN = Span(warm_up_s=200, seconds=700)  # at most
FIRST_SEARCH_SEED = 2**40
FLOW_SEEDS = 4
CALIBRATIONS = 3  # at most
MEAN_CHANCE_BACKLOG = CHANCE_BACKLOG / FLOW_SEEDS**0.5
PROVING = "Proving"
FOR_STARTS, FOR_FINAL = 0.3, 0.1  # shares of the runs


def optimise(
    level: str | Path,
    *,
    per: str = "person",
    weights: Mapping[str, float] | None = None,
    max_wait: float | None = None,
    min_cycle: int | None = None,
    max_cycle: int | None = None,
    runs: int = 260,
    seeds: int = 10,
    seconds: float = 3600,
    warm_up: float = 300,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total, stage: None,
) -> Retiming:
    """Search with about so many short `runs`, and prove the result on seeds 1 to `seeds`.

    `progress` gets the runs done, their total and the stage.
    """
    from sim3d.editor.saving import text_of  # the editor is slow to load

    objective, cycles = Objective(per, weights or {}), CycleRange(min_cycle, max_cycle)
    proving, span = range(1, seeds + 1), Span(warm_up, seconds)
    _check(runs, proving, span, max_wait)
    cycles.check()
    counter = _Counter(progress, runs, 2 * seeds)
    bench = Bench(Workers(workers, scheduler), objective.worth, counter.note_run)
    text = source_text(level)[0]
    simulation = Simulation(parse_level(text, str(level)))
    document = document_from_text(text, str(level))
    try:
        search = _Search(simulation, document, cycles, max_wait, span, bench)
        timings = search.best(runs, counter)
    except LevelError as error:
        raise LevelError(f"{level}: {error}") from None

    changed = retimed(document, search.signals, timings)
    documents = [document, changed] if timings else [document]
    counter.begin_proof(len(documents) * seeds)
    losses = bench.run(documents, proving, span)
    new_text = text_of(changed, text)
    return Retiming(
        objective,
        before=Side(text, search.signals, losses[0]),
        after=Side(new_text, signals_of(Simulation(parse_level(new_text))), losses[-1]),
        was_within_limits=all(map(search.is_within_limits, search.signals)),
    )


def _check(runs: int, seeds: range, span: Span, max_wait: float | None) -> None:
    if seeds.stop - seeds.start < 2:
        raise ValueError("it takes 2 seeds or more to tell a gain from luck")
    check_runs(seeds, span.seconds, span.warm_up_s)
    if not MIN_RUNS <= runs <= MAX_RUNS:
        raise ValueError(f"a search has {MIN_RUNS} to {MAX_RUNS:,} runs, not {runs:,}")
    if max_wait is not None and not 1 <= max_wait <= 200:
        raise ValueError(f"the cap on people's wait is from 1 to 200 s, not {max_wait}")


class _Counter:
    """Tells the progress. The search's runs are a plan until the proof begins."""

    def __init__(self, progress: Progress, searching: int, proving: int) -> None:
        self._progress, self._searching, self._proving = progress, searching, proving
        self._stage, self.done = "", 0

    def begin(self, stage: str) -> None:
        self._stage = stage
        self._tell()

    def begin_proof(self, runs: int) -> None:
        self._searching, self._proving = self.done, runs
        self.begin(PROVING)

    def note_run(self) -> None:
        self.done += 1
        self._tell()

    def _tell(self) -> None:
        if self._stage != PROVING:
            self._searching = max(self._searching, self.done)
        self._progress(self.done, self._searching + self._proving, self._stage)


class _Search:
    def __init__(
        self,
        simulation: Simulation,
        document: Document,
        cycles: CycleRange,
        max_wait_s: float | None,
        span: Span,
        bench: Bench,
    ) -> None:
        self.signals = signals_of(simulation, max_wait_s)
        if not self.signals:
            raise LevelError("it has no signal to retime")
        self._cycles, self._cycles_s = cycles, list(map(cycles.of, self.signals))
        self._network, self._bench = simulation.network, bench
        self._document, self._seeds = document, count(FIRST_SEARCH_SEED)
        self._span, self._full_span = Span._make(map(min, span, SEARCH_SPAN)), span

    def best(self, runs: int, counter: _Counter) -> Timings:
        """A signal that is best left alone has no item."""
        counter.begin("Measuring flows")
        signals, first_runs = self.signals, self._measure({})
        if not any(losses.by_movement.any() or losses.by_crosswalk.any() for losses in first_runs):
            raise LevelError("nobody who counts is delayed at any junction, so no timing is better")
        loads = Loads(self._network.tables, np.mean([each.demand for each in first_runs], axis=0))
        streets = Streets(self._network, signals, loads.demand)
        groups = streets.groups(lambda *pair: not any(signals[at].is_free for at in pair))
        reaches = [_together([streets.reaches[at] for at in group]) for group in groups]

        starts = self._calibrated(loads, Platoons(signals, streets, loads), first_runs)

        counter.begin("Trying cycles")
        firsts = race(list(map(starts.of, groups)), reaches, round(FOR_STARTS * runs), self._run)

        counter.begin("Searching")
        left = (1 - FOR_FINAL) * runs - counter.done
        space = Space(signals, self._cycles_s, streets, merged(firsts))
        end = evolve(space, streets.reaches, max(round(left / POPULATION), 1), self._run)

        counter.begin("Choosing")
        fields = [self._finalists(first, end) for first in firsts]
        return merged(race(fields, reaches, round(FOR_FINAL * runs), self._run))

    def is_within_limits(self, signal: Signal) -> bool:
        is_prompt = (signal.longest_wait_s or 0) <= (signal.max_wait_s or np.inf)
        return is_prompt and self._cycles.holds(signal.cycle_s)

    def _measure(self, timings: Timings) -> list[Losses]:
        span = self._span._replace(warm_up_s=self._full_span.warm_up_s)
        return self._try([timings], FLOW_SEEDS, span)[0]

    def _try(self, timings: list[Timings], count: int, span: Span) -> list[list[Losses]]:
        """Each on the same traffic, from so many new seeds."""
        seeds = list(islice(self._seeds, count))
        steady = with_steady_demand(self._document, self._full_span, span, seeds[0])
        documents = [retimed(steady, self.signals, each) for each in timings]
        return self._bench.run(documents, seeds, span)

    def _calibrated(self, loads: Loads, platoons: Platoons, first_runs: list[Losses]) -> Starts:
        """Webster's splits are tried, and mended where they leave queues that grow."""
        splits_s = [[phase.split_s for phase in signal.phases] for signal in self.signals]
        self._learn(loads, splits_s, first_runs)
        for _ in range(CALIBRATIONS):
            timings = Starts(self.signals, self._cycles_s, loads, platoons).on_present_cycles()
            splits_s = [list(timing.splits_s) for timing in timings.values()]
            if not self._learn(loads, splits_s, self._measure(timings)):
                break
        return Starts(self.signals, self._cycles_s, loads, platoons)

    def _learn(self, loads: Loads, splits_s: list[list[float]], runs: list[Losses]) -> bool:
        growth = np.mean([losses.backlog for losses in runs], axis=0)
        unserved = growth * (growth > MEAN_CHANCE_BACKLOG) * 3600 / self._span.seconds
        pairs = zip(self.signals, splits_s, strict=True)
        return sum(loads.learn(signal, own_s, unserved) for signal, own_s in pairs) > 0

    def _finalists(self, first: Timings, end: Timings) -> list[Timings]:
        may_stay = all(self.is_within_limits(self.signals[at]) for at in first)
        return [*[{}] * may_stay, first, {at: end[at] for at in first}]

    def _run(self, timings: list[Timings], seeds: int) -> list[list[Losses]]:
        found = self._try(timings, seeds, self._span)
        return [list(map(self._with_backlog, losses)) for losses in found]

    def _with_backlog(self, losses: Losses) -> Losses:
        """A queue that grows in a short run would go on growing for the rest of a full one."""
        rest_s = (self._full_span.seconds - self._span.seconds) / 2
        growth = np.maximum(losses.backlog - CHANCE_BACKLOG, 0)
        return losses._replace(
            by_movement=losses.by_movement + self._bench.worth.car * growth * rest_s
        )


def _together(reaches: list[Reach]) -> Reach:
    return Reach._make(np.unique(np.concatenate(each)) for each in zip(*reaches, strict=True))
