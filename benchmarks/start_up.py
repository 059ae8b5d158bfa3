"""Wall-clock time of short commands: a screenshot with an empty cache, then each with a full."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.results import Result, print_table

REPEATS = 5


def results() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        # The graphics driver's shader cache starts empty too.
        env = os.environ | dict.fromkeys(("SIM3D_CACHE_DIR", "XDG_CACHE_HOME"), folder)
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile Python's own files

        def time_s(words: list[str]) -> float:
            command, started = [sys.executable, "-m", "sim3d", *words], time.perf_counter()
            subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - started

        screenshot = ["view", "--screenshot", str(Path(folder, "city.png"))]
        yield Result("First start", "`view --screenshot`", time_s(screenshot), "s", at_most=45)
        for work, command, words, target_s in (
            ("Later start", "view --screenshot", screenshot, 2.5),
            ("Later start, headless", "run --seconds 1", ["run", "--seconds", "1"], 2.5),
            ("Help", "--help", ["--help"], 0.5),
        ):
            times = [time_s(words) for _ in range(REPEATS)]
            spread = f"`{command}`, {min(times):.2f} to {max(times):.2f} s"
            yield Result(work, spread, median(times), "s", at_most=target_s)


if __name__ == "__main__":
    print_table(results())
