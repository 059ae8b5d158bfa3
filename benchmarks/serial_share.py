"""The share of a tick that threads cannot divide, from the CPU time of each stage on one thread."""

import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.results import Grid, Result, in_fresh_process, print_table
from sim3d import Simulation
from sim3d.engine.core.reorder import reorder_agents
from sim3d.engine.core.runner import REORDER_TICKS
from sim3d.engine.core.tick import SHARED, Stage, advance

WARM_UP_S, TICKS = 20, 1000
REORDER = "reorder"  # the new slots, which are given out between ticks


def stage_shares(grid: Grid) -> dict[str, float]:
    simulation = Simulation(grid.level())
    simulation.run(WARM_UP_S)
    world, spent_ns, last_ns = simulation._world, Counter[str](), time.thread_time_ns()

    def lap(name: str) -> None:
        nonlocal last_ns
        now_ns = time.thread_time_ns()
        spent_ns[name] += now_ns - last_ns
        last_ns = now_ns

    for tick in range(TICKS):
        if tick % REORDER_TICKS == 0:
            reorder_agents(world)
            lap(REORDER)
        for stage in Stage:
            advance(world, stage.value, 1, 0, 1)
            lap(stage.name.lower())
    return {name: each / spent_ns.total() for name, each in spent_ns.items()}


def results() -> Iterator[Result]:
    grid = Grid(30, 2, 10_000, 10_000)
    shares = in_fresh_process(stage_shares, grid)
    serial = [*(stage.name.lower() for stage in Stage if stage not in SHARED), REORDER]
    shared = [name for name in shares if name not in serial]
    measured = "; shared: ".join(
        ", ".join(f"{name} {shares[name]:.1%}" for name in names) for names in (serial, shared)
    )
    percent = 100 * sum(shares[name] for name in serial)
    yield Result(f"{grid}, the serial share of a tick", measured, percent, "%", at_most=8)


if __name__ == "__main__":
    print_table(results())
