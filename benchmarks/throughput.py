"""Agent-steps per CPU second of sim3d and of SUMO, in turn on the same streets and on one core."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

from benchmarks.results import Grid, Result, in_fresh_process, print_table
from benchmarks.sumo_city import SumoCity
from sim3d import Simulation
from sim3d.importers import open_level
from sim3d.level import Level
from sim3d.level.demand import Population

TURNS = 12  # that each simulator takes in the timed stretch
SUMO_SETTINGS = {"SUMO": (), "SUMO once a second": ("--default.action-step-length", 1)}
# The work that SUMO can be given too.
ONLY_WANDERING = {
    "population.routing": "random",
    "population.errands": 0,
    "population.parked": 0,
    "population.mix": Population().mix.model_dump(),
    "bus_lines": {},
    "arrivals": [],
    "pedestrian_arrivals": [],
}


class Race(NamedTuple):
    name: str
    level: Level
    seconds: int = 120
    targets: tuple[float | None, ...] = (None, None)  # for the lead over each of `SUMO_SETTINGS`
    warm_up_s: int = 60
    seed: int = 1


class Racer(Protocol):
    def run(self, seconds: float) -> float:
        """Returns the CPU seconds that it took."""

    def speeds(self) -> tuple[list[float], list[float]]:
        """Of the vehicles and of the people on the street."""


class Sim3dRacer:
    def __init__(self, level: Level, seed: int) -> None:
        self._simulation = Simulation(level, seed)

    def run(self, seconds: float) -> float:
        started = time.process_time()
        self._simulation.run(seconds)
        return time.process_time() - started

    def speeds(self) -> tuple[list[float], list[float]]:
        now = self._simulation.snapshot()
        walks = now.kind == "pedestrian"
        return now.speed[~walks].tolist(), now.speed[walks].tolist()


class Score:
    """Agent-steps count only those on the street, not those waiting to enter."""

    def __init__(self) -> None:
        self.cpu_s = self.agent_steps = 0.0
        self.vehicle_speeds: list[float] = []
        self.walking_speeds: list[float] = []

    def take_turn(self, racer: Racer, seconds: float, tick_s: float) -> None:
        self.cpu_s += racer.run(seconds)
        vehicles, people = racer.speeds()
        self.agent_steps += (len(vehicles) + len(people)) * seconds / tick_s
        self.vehicle_speeds += vehicles
        self.walking_speeds += people

    @property
    def rate(self) -> float:
        return self.agent_steps / self.cpu_s

    def __str__(self) -> str:
        crowds = (
            f"{len(speeds) / TURNS:,.0f} at {fmean(speeds or [0]):.1f}"
            for speeds in (self.vehicle_speeds, self.walking_speeds)
        )
        return f"{self.rate / 1e6:.2f} M ({', '.join(crowds)} m/s)"


def run_race(race: Race) -> list[Result]:
    """Short turns, so that a machine whose speed drifts treats all alike."""
    with TemporaryDirectory() as folder, ExitStack() as running:
        city = SumoCity(race.level, race.warm_up_s + race.seconds, race.seed, Path(folder))
        racers: list[Racer] = [Sim3dRacer(race.level, race.seed)]
        racers += [running.enter_context(city.started(*each)) for each in SUMO_SETTINGS.values()]
        for racer in racers:
            racer.run(race.warm_up_s)
        ours, *theirs = scores = [Score() for _ in racers]
        for _ in range(TURNS):
            for racer, score in zip(racers, scores, strict=True):
                score.take_turn(racer, race.seconds / TURNS, race.level.settings.tick_s)
    return [
        Result(f"{race.name}, against {name}", f"{ours}; {its}", ours.rate / its.rate, "x", target)
        for name, its, target in zip(SUMO_SETTINGS, theirs, race.targets, strict=True)
    ]


def reference_races(town: Path | None) -> Iterator[Race]:
    for grid, seconds, targets in (
        (Grid(2, 1, 40, 60), 2400, (2, None)),
        (Grid(10, 2, 1000, 1000), 120, (10, 4)),
        (Grid(30, 2, 10_000, 10_000), 120, (10, 4)),
    ):
        yield Race(str(grid), grid.level(), seconds, targets)
    if town:
        level = open_level(town, ONLY_WANDERING, tell=lambda note: None)
        yield Race(town.name, level, 600)


def results(town: Path | None) -> Iterator[Result]:
    for race in reference_races(town):
        yield from in_fresh_process(run_race, race)


def main() -> None:
    parser = ArgumentParser(description="Race SUMO on one grid or town of your choice.")
    parser.add_argument("--town", type=Path, help="a map or level, with its own population")
    for option, default, meaning in (
        ("--blocks", 10, "along each side"),
        ("--lanes", 1, "in each direction"),
        ("--vehicles", 1000, "to hold"),
        ("--pedestrians", 1000, "to hold"),
        ("--warm-up", 60, "simulated seconds left out"),
        ("--seconds", 120, "simulated seconds timed"),
        ("--seed", 1, "for both simulators"),
    ):
        parser.add_argument(option, type=int, default=default, help=f"{meaning}; {default}")
    options = parser.parse_args()
    grid = Grid(options.blocks, options.lanes, options.vehicles, options.pedestrians)
    level = open_level(options.town, ONLY_WANDERING) if options.town else grid.level()
    name = options.town.name if options.town else str(grid)
    race = Race(name, level, options.seconds, warm_up_s=options.warm_up, seed=options.seed)
    print_table(in_fresh_process(run_race, race))


if __name__ == "__main__":
    main()
