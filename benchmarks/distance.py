"""Vehicle-km of sim3d and of SUMO on four crowded blocks, under each kind of control."""

from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sumo_runs import Outcome, SumoScenario
from sim3d import Simulation
from sim3d.level import grid_text, parse_level
from sim3d.level.grid import CONTROLS

BLOCKS = 2
NO_ESCAPES = (
    *("--time-to-teleport", -1),
    *("--pedestrian.striping.jamtime", -1),
    *("--pedestrian.striping.jamtime.crossing", -1),
    *("--pedestrian.striping.jamtime.narrow", -1),
)


def measure(control: str, options: Namespace, folder: Path) -> dict[str, Outcome]:
    overrides = {
        "population.vehicles": options.vehicles,
        "population.pedestrians": options.pedestrians,
        "settings.stop_time_s": options.stop_time,
    }
    level = parse_level(grid_text(BLOCKS, control=control), "grid", overrides)
    simulation = Simulation(level, options.seed)
    simulation.run(options.seconds)
    summary = simulation.summary()
    sumo = SumoScenario.of_level(level, options.seconds, options.seed, folder)
    return {
        "sim3d": Outcome(
            summary["vehicle_km"], summary["mean_vehicles"], 0, summary["collisions"], 0
        ),
        "SUMO": sumo.outcome(options.seconds),
        "SUMO, no escapes": sumo.outcome(options.seconds, *NO_ESCAPES),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter)
    parser.add_argument("--vehicles", type=int, default=60, help="to hold")
    parser.add_argument("--pedestrians", type=int, default=120, help="to hold")
    parser.add_argument("--seconds", type=int, default=3600, help="simulated")
    parser.add_argument("--seed", type=int, default=1, help="for both simulators")
    parser.add_argument("--stop-time", type=float, default=0, help="sim3d's, at a stop sign")
    options = parser.parse_args()
    print(
        "| Control | Simulator | Vehicle-km | Vehicles | Teleports | Collisions | Jammed people |"
    )
    print("|---|---|---|---|---|---|---|")
    for control in CONTROLS:
        with TemporaryDirectory() as folder:
            for name, outcome in measure(control, options, Path(folder)).items():
                cells = " | ".join(f"{figure:,.0f}" for figure in outcome)
                print(f"| `{control}` | {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
