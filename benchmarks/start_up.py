"""Wall-clock time of short commands: a screenshot with an empty cache, then each with a full."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple


class Timing(NamedTuple):
    name: str
    times_s: list[float]
    target_s: float | None

    @property
    def median_s(self) -> float:
        return median(self.times_s)


def time_starts(repeats: int = 5, *, first: bool = True) -> list[Timing]:
    """With no `first` start, the user's own caches serve, and nothing is compiled afresh."""
    with TemporaryDirectory() as folder:
        # The graphics driver's shader cache starts empty too.
        caches = ("SIM3D_CACHE_DIR", "XDG_CACHE_HOME") if first else ()
        env = os.environ | dict.fromkeys(caches, folder)

        def time_s(words: list[str]) -> float:
            command, started = [sys.executable, "-m", "sim3d", *words], time.perf_counter()
            subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - started

        screenshot = ["view", "--screenshot", str(Path(folder, "city.png"))]
        filling = Timing("First screenshot", [time_s(screenshot)], 45)
        later = [
            Timing(name, [time_s(words) for _ in range(repeats)], target_s)
            for name, words, target_s in (
                ("Later screenshot", screenshot, 3),
                ("`sim3d run --seconds 1`", ["run", "--seconds", "1"], None),
                ("`sim3d --help`", ["--help"], 0.5),
            )
        ]
    return [filling, *later] if first else later


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of each later start")
    parser.add_argument("--skip-first", action="store_true", help="time only the later starts")
    options = parser.parse_args()
    print("| Start | Median s | Range | Target |\n|---|---|---|---|")
    for each in time_starts(options.repeats, first=not options.skip_first):
        spread = f"{min(each.times_s):.2f} to {max(each.times_s):.2f}" * (len(each.times_s) > 1)
        print(f"| {each.name} | {each.median_s:.2f} | {spread} | {each.target_s or ''} |")


if __name__ == "__main__":
    main()
