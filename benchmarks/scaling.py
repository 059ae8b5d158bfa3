"""How sim3d's time and memory grow with threads, agents, roads and simulated time."""

import resource
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from benchmarks.results import Grid, Result, in_fresh_process, print_table
from sim3d import Simulation

SECONDS = 120
SMALL, LARGE = 10, 35  # blocks a side, with 264 and 2,664 roads


class Run(NamedTuple):
    """Times are by the wall clock."""

    load_s: float
    run_s: float
    peak_mb: float
    held_mb: float  # at the end
    speed_mps: float
    digest: str

    @property
    def total_s(self) -> float:
        return self.load_s + self.run_s


def run(grid: Grid, seconds: float) -> Run:
    Simulation(vehicles=0, pedestrians=0)  # or the fixed cost of starting would flatter the ratios
    started = time.perf_counter()
    simulation = Simulation(grid.level())
    loaded = time.perf_counter()
    simulation.run(seconds)
    ran, summary = time.perf_counter(), simulation.summary()
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6
    memory = peak_mb, psutil.Process().memory_info().rss / 1e6
    outcome = summary["mean_vehicle_speed"], summary["digest"]
    return Run(loaded - started, ran - loaded, *memory, *outcome)


def threads() -> Iterator[Result]:
    grid = Grid(30, 2, 10_000, 10_000)
    one, two = (in_fresh_process(run, grid, SECONDS, threads=count) for count in (1, 2))
    if one.digest != two.digest:
        raise AssertionError(f"one thread gave {one.digest}, and two gave {two.digest}")
    measured = f"{one.run_s:.1f} s on one, {two.run_s:.1f} s on two; the same digest"
    yield Result(f"{grid}, two threads", measured, one.run_s / two.run_s, "x", at_least=1.5)


def large_city() -> Iterator[Result]:
    grid = Grid(70, 2, 50_000, 50_000)
    city = in_fresh_process(run, grid, SECONDS)
    measured = f"{SECONDS} s in {city.run_s:.0f} s on one core, at {city.speed_mps:.1f} m/s"
    yield Result(f"{grid}, against real time", measured, SECONDS / city.run_s, "x", at_least=2)
    yield Result(f"{grid}, memory", "At its peak", city.peak_mb / 1000, "GB", at_most=1.5)
    yield Result(f"{grid}, loading", "From TOML", city.load_s, "s", at_most=30)


def ten_times() -> Iterator[Result]:
    """Every driver has a destination, so that routing counts."""

    def trips(blocks: int, each: int, seconds: float = SECONDS) -> Run:
        return in_fresh_process(run, Grid(blocks, 2, each, each, "trips"), seconds)

    base, wide, large = trips(SMALL, 1000), trips(LARGE, 1000), trips(LARGE, 10_000)
    long = trips(SMALL, 1000, 10 * SECONDS)
    for what, less, more in (
        ("agents", wide, large),
        ("roads", base, wide),
        ("agents and roads", base, large),
        ("simulated time", base, long),
    ):
        measured = f"{less.run_s:.2f} s, then {more.run_s:.2f} s"
        measured += f"; {more.total_s / less.total_s:.1f} x with loading"
        yield Result(f"Ten times the {what}", measured, more.run_s / less.run_s, "x", at_most=12)
    measured = f"{base.held_mb:.0f} MB, then {long.held_mb:.0f} MB"
    growth = long.held_mb / base.held_mb
    yield Result("Ten times the simulated time, memory", measured, growth, "x", at_most=1.05)


def results() -> Iterator[Result]:
    yield from threads()
    yield from large_city()
    yield from ten_times()


if __name__ == "__main__":
    print_table(results())
