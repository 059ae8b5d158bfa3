"""Trips and their times in SUMO's own scenarios: in sim3d, and in SUMO at the same step."""

from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.sumo_runs import SumoScenario
from sim3d import Simulation
from sim3d.importers import open_level

HEADING = (
    "| Scenario | Seconds | Finished | SUMO's | Ratio | Failed | Travel time | SUMO's | Ratio |"
)


def row(path: Path, seconds: float | None, seed: int) -> list[str]:
    level = open_level(path, tell=lambda note: None)
    seconds, simulation = seconds or level.settings.run_s, Simulation(level, seed)
    simulation.run(seconds)
    summary = simulation.summary()
    with TemporaryDirectory() as folder:
        sumo = SumoScenario.of_file(path, Path(folder))
        times_s = sumo.trip_times_s(seconds, "--step-length", level.settings.tick_s)
    return [
        *(f"{path.parent.name}/{path.name}", f"{seconds:,.0f}"),
        *_beside(summary["trips_completed"], len(times_s), "{:,}"),
        str(summary["trips_failed"]),
        *_beside(summary["vehicle_travel_time"] or 0, fmean(times_s or [0]), "{:.1f} s"),
    ]


def _beside(ours: float, theirs: float, form: str) -> list[str]:
    return [form.format(ours), form.format(theirs), f"{ours / theirs:.2f}" if theirs else ""]


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.scenarios", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a .sumocfg")
    parser.add_argument("--seconds", type=float, help="simulated; by default, the scenario's own")
    parser.add_argument("--seed", type=int, default=1, help="sim3d's; 1")
    options = parser.parse_args()
    print(HEADING, "|---" * (HEADING.count("|") - 1) + "|", sep="\n")
    for path in options.files:
        print(f"| {' | '.join(row(path, options.seconds, options.seed))} |", flush=True)


if __name__ == "__main__":
    main()
