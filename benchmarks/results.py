"""The table that the speed benchmarks print, and the fresh process that each measurement gets."""

import multiprocessing
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch

from sim3d.level import Level, grid_text, parse_level

Value = TypeVar("Value")


class Result(NamedTuple):
    work: str
    measured: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def target(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:g}" + ", **missed**" * (self.value < self.at_least)
        if self.at_most is not None:
            return f"at most {self.at_most:g}" + ", **missed**" * (self.value > self.at_most)
        return ""


def print_table(results: Iterable[Result]) -> None:
    print("| Work | Measured | Result | Target |\n|---|---|---|---|")
    for each in results:
        figure = f"{each.value:.{2 if abs(each.value) < 2 else 1}f} {each.unit}"
        print(f"| {each.work} | {each.measured} | {figure} | {each.target()} |", flush=True)


class Grid(NamedTuple):
    """Signalised blocks of 100 m."""

    blocks: int
    lanes: int
    vehicles: int
    pedestrians: int
    routing: str = "random"

    def __str__(self) -> str:
        return f"{self.blocks} x {self.blocks}, {self.vehicles:,} + {self.pedestrians:,}"

    def level(self) -> Level:
        keys = ("vehicles", "pedestrians", "routing")
        overrides = {f"population.{key}": getattr(self, key) for key in keys}
        return parse_level(grid_text(self.blocks, lanes=self.lanes), "grid", overrides)


def in_fresh_process(function: Callable[..., Value], *arguments: Any, threads: int = 1) -> Value:
    with (
        patch.dict(os.environ, NUMBA_NUM_THREADS=str(threads)),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(function, *arguments).result()
