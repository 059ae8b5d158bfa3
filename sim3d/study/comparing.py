"""Runs every variant on every seed."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from sim3d.errors import LevelError
from sim3d.simulation import Simulation
from sim3d.simulation.measures.metering import Meter
from sim3d.study.jobs import Job, run_job
from sim3d.study.keeping import Shelf
from sim3d.study.limits import check_runs
from sim3d.study.results import Design
from sim3d.study.study import Study
from sim3d.study.variants import CONTROLLERS, MAX_VARIANTS, Variant
from sim3d.study.workers import Workers, program


def compare(
    variants: Iterable[Variant],
    seeds: int = 10,
    seconds: float = 3600,
    *,
    warm_up: float = 300,
    first_seed: int = 1,
    keep_in: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Study:
    """Measure `seconds` of each variant, after `warm_up`. The first is the baseline.

    Finished runs are kept in the folder `keep_in`. `progress` gets the runs done, and their total.
    """
    variants, numbers = list(variants), range(first_seed, first_seed + seeds)
    _check(variants)
    check_runs(numbers, seconds, warm_up)
    pool = Workers(workers, scheduler)
    # This finds a bad variant before any work, and compiles the engine once for all workers.
    designs = [_design(variant) for variant in variants]
    jobs = [job for variant in variants for job in _jobs(variant, numbers, seconds, warm_up)]
    shelf = Shelf(Path(keep_in) if keep_in else None)
    outcomes = {number: kept for number, job in enumerate(jobs) if (kept := shelf.find(job))}
    progress(len(outcomes), len(jobs))
    if due := {number: job for number, job in enumerate(jobs) if number not in outcomes}:
        with closing(pool.run(run_job, due)) as running:
            for number, outcome in running:
                shelf.keep(jobs[number], outcome)
                outcomes[number] = outcome
                progress(len(outcomes), len(jobs))
    for number in range(len(jobs)):
        designs[number // seeds].outcomes.append(outcomes[number])
    return Study(designs, list(numbers), seconds, warm_up, variants=variants)


def _check(variants: list[Variant]) -> None:
    if not 1 <= len(variants) <= MAX_VARIANTS:
        raise ValueError(f"a study has 1 to {MAX_VARIANTS} variants, not {len(variants):,}")
    if len({variant.name for variant in variants}) < len(variants):
        raise ValueError("each variant needs a name of its own")


def _jobs(variant: Variant, seeds: range, seconds: float, warm_up: float) -> list[Job]:
    level, times = variant.level.model_dump_json(by_alias=True), (float(seconds), float(warm_up))
    machines = tuple(variant.machines)
    return [Job(level, variant.control, seed, *times, program(), machines) for seed in seeds]


def _design(variant: Variant) -> Design:
    try:
        simulation = Simulation(variant.level, machines=variant.machines)
    except LevelError as error:
        raise LevelError(f"{error} (in the variant {variant.name!r})") from None
    with Meter(simulation):
        simulation.step()
    if variant.control in CONTROLLERS.values() and variant.control and not simulation.signalised:
        raise LevelError(
            f"{variant.level.source}: it has no signal for {variant.name!r} to control"
        )
    design = Design.of(variant.name, simulation, is_controlled=variant.control is not None)
    return design._replace(notes=tuple(variant.notes))
