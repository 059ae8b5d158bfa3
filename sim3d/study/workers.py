"""Runs jobs on this machine's cores, or on a Dask cluster. Outcomes come as they are ready."""

import hashlib
import warnings
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Finished = Generator[tuple[int, Outcome], None, None]

CONNECT_S = 10
LIBRARIES = ("numba", "numpy", "shapely")


@dataclass(frozen=True)
class Workers:
    """So many processes here, by default one for each core; or those of a Dask scheduler."""

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and (self.scheduler or self.count < 1):
            raise ValueError("workers is 1 or more, and does not go with a scheduler")

    def run(self, work: Callable[[Job], Outcome], jobs: dict[int, Job]) -> Finished[Outcome]:
        if self.scheduler:
            return _run_on_cluster(work, jobs, self.scheduler)
        return _run_here(work, jobs, self.count)


@cache
def program() -> str:
    """Names this very program: a hash of its source, and the libraries that do its sums."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix):
        digest.update(source.read_text(encoding="utf-8").encode())
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return f"sim3d {version('sim3d')} ({digest.hexdigest()[:12]}), {libraries}"


def check_program(needed: str) -> None:
    if needed != program():
        raise ValueError(f"a worker has {program()}, but the study needs {needed}")


def _run_here(
    work: Callable[[Job], Outcome], jobs: dict[int, Job], workers: int | None
) -> Finished[Outcome]:
    import joblib

    count = min(workers or joblib.cpu_count(), len(jobs))
    parallel = joblib.Parallel(count, return_as="generator_unordered", batch_size=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*tasks", module="joblib")  # cancelled by Ctrl+C
        yield from parallel(joblib.delayed(_numbered)(work, *each) for each in jobs.items())


def _run_on_cluster(
    work: Callable[[Job], Outcome], jobs: dict[int, Job], address: str
) -> Finished[Outcome]:
    """The scheduler gives the jobs of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import get_address_host_port
    except ImportError:
        raise ValueError("a scheduler needs Dask: pip install 'sim3d[cluster]'") from None

    try:
        get_address_host_port(address)  # a client would hang on one that is misspelt
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"{address}: no Dask scheduler answers there: {error}") from None
    with client:
        if not client.nthreads():
            raise ValueError(f"{address}: the scheduler has no workers; start one first")
        futures = client.map(partial(_numbered, work), list(jobs), list(jobs.values()), pure=False)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except KilledWorker:
            raise ValueError(f"{address}: one run killed several workers; see their logs") from None


def _numbered(work: Callable[[Job], Outcome], number: int, job: Job) -> tuple[int, Outcome]:
    return number, work(job)
