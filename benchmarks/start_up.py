"""Wall-clock time of `sim3d view --screenshot`, with an empty cache and then with a full one."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

FIRST_TARGET_S, LATER_TARGET_S = 45, 4


def time_one_start(folder: Path) -> float:
    # The graphics driver's shader cache starts empty too.
    caches = {name: str(folder / "cache") for name in ("SIM3D_CACHE_DIR", "XDG_CACHE_HOME")}
    words = [sys.executable, "-m", "sim3d", "view", "--screenshot", str(folder / "city.png")]
    started = time.perf_counter()
    subprocess.run(words, env=os.environ | caches, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="how many later starts to time")
    repeats = parser.parse_args().repeats
    with TemporaryDirectory() as folder:
        first, *later = (time_one_start(Path(folder)) for _ in range(1 + repeats))
    spread = f"{min(later):.1f} to {max(later):.1f}"
    print("| Start | Seconds | Target |\n|---|---|---|")
    print(f"| First | {first:.1f} | {FIRST_TARGET_S} |")
    print(f"| Later, median of {repeats} | {median(later):.1f} ({spread}) | {LATER_TARGET_S} |")


if __name__ == "__main__":
    main()
