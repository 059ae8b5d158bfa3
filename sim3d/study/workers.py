"""Runs jobs on this machine's cores, or on a Dask cluster. Outcomes come as they are ready."""

import warnings
from collections.abc import Generator

from sim3d.study.jobs import Job, Outcome, run_job

Finished = Generator[tuple[int, Outcome], None, None]

CONNECT_S = 10


def run_here(jobs: dict[int, Job], workers: int | None) -> Finished:
    import joblib

    count = min(workers or joblib.cpu_count(), len(jobs))
    parallel = joblib.Parallel(count, return_as="generator_unordered", batch_size=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*tasks", module="joblib")  # cancelled by Ctrl+C
        yield from parallel(joblib.delayed(_numbered)(*each) for each in jobs.items())


def run_on_cluster(jobs: dict[int, Job], address: str) -> Finished:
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
        futures = client.map(_numbered, list(jobs), list(jobs.values()), pure=False)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except KilledWorker:
            raise ValueError(f"{address}: one run killed several workers; see their logs") from None


def _numbered(number: int, job: Job) -> tuple[int, Outcome]:
    return number, run_job(job)
