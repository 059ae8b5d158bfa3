"""Agent-steps per CPU second of sim3d and of SUMO, on the same signalised grid."""

import subprocess
import sys
import time
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measurement import SAMPLE_EVERY_S, Measurement, Sample, measurement
from benchmarks.sumo_city import SumoCity
from sim3d import Simulation

TARGET_RATIO = 3


def measure_sim3d(simulation: Simulation, warm_up_s: int, seconds: int) -> Measurement:
    simulation.run(warm_up_s)
    samples, cpu_s = [], 0.0
    for done in range(0, seconds, SAMPLE_EVERY_S):
        now = simulation.snapshot()
        walks = now.kind == "pedestrian"
        samples.append(Sample(now.speed[~walks].tolist(), now.speed[walks].tolist()))
        started = time.process_time()
        simulation.run(min(SAMPLE_EVERY_S, seconds - done))
        cpu_s += time.process_time() - started
    return measurement("sim3d", samples, simulation.ticks_in(seconds), cpu_s)


def measure_all(options: Namespace, folder: Path) -> list[Measurement]:
    grid, spans = folder / "grid.toml", (options.warm_up, options.seconds)
    shape = ["--blocks", str(options.blocks), "--lanes", str(options.lanes)]
    new_grid = [sys.executable, "-m", "sim3d", "new", "grid", *shape, "-o", str(grid)]
    if status := subprocess.run(new_grid, stdout=subprocess.DEVNULL).returncode:
        sys.exit(status)
    simulation = Simulation(
        grid, options.seed, vehicles=options.vehicles, pedestrians=options.pedestrians
    )
    sumo = SumoCity(simulation.level, options.lanes, sum(spans), options.seed, folder)
    return [
        measure_sim3d(simulation, *spans),
        sumo.measure("SUMO", *spans),
        sumo.measure("SUMO, deciding once a second", *spans, "--default.action-step-length", 1),
    ]


def print_table(rows: list[Measurement]) -> None:
    print("| | Agent-steps per CPU second | Vehicles | People | sim3d's lead |")
    print("|---|---|---|---|---|")
    for row in rows:
        print(
            f"| {row.name} | {row.agent_steps_per_cpu_s / 1e6:.2f} M "
            f"| {row.mean_vehicles:,.0f} at {row.vehicle_speed_mps:.1f} m/s "
            f"| {row.mean_people:,.0f} at {row.walking_speed_mps:.1f} m/s "
            f"| {rows[0].agent_steps_per_cpu_s / row.agent_steps_per_cpu_s:.1f} x |"
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter)
    parser.add_argument("--blocks", type=int, default=10, help="along each side")
    parser.add_argument("--lanes", type=int, default=1, help="in each direction")
    parser.add_argument("--vehicles", type=int, default=1000, help="to hold")
    parser.add_argument("--pedestrians", type=int, default=1000, help="to hold")
    parser.add_argument("--warm-up", type=int, default=60, help="simulated seconds left out")
    parser.add_argument("--seconds", type=int, default=120, help="simulated seconds timed")
    parser.add_argument("--seed", type=int, default=1, help="for both simulators")
    with TemporaryDirectory() as folder:
        print_table(measure_all(parser.parse_args(), Path(folder)))
    print(f"\nThe target is a lead of {TARGET_RATIO} x over SUMO with its defaults.")


if __name__ == "__main__":
    main()
