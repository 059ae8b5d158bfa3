"""The CPU time of sim3d and of SUMO for the same work, taken in turn and on one core."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

from benchmarks.results import Grid, Result, in_fresh_process, print_table
from benchmarks.sumo_runs import Crowd, SumoScenario
from benchmarks.whole_grid import whole_grid
from sim3d import Simulation
from sim3d.importers import open_level
from sim3d.level import Level

TURNS = 12  # that each simulator takes in the timed stretch
SCENARIO_TURNS = 60  # as its traffic comes and goes
REAL_TARGET = 10  # on a real network
SAME_STEP = "SUMO"
DEFAULT_STEP = "SUMO at its default 1 s step"
LAZY = "SUMO deciding once a second"


class Race(NamedTuple):
    name: str
    level: Level
    seconds: float
    targets: Mapping[str, float | None]  # for the lead over each of SUMO's settings
    warm_up_s: float = 60
    seed: int = 1
    scenario: Path | None = None  # that SUMO runs, in place of the level's export


class Racer(Protocol):
    step_s: float

    def run(self, seconds: float) -> float:
        """Returns the CPU seconds that it took."""

    def crowds(self) -> tuple[Crowd, Crowd]:
        """The vehicles, and the people."""


class Sim3dRacer:
    def __init__(self, level: Level, seed: int) -> None:
        self._simulation, self.step_s = Simulation(level, seed), level.settings.tick_s

    def run(self, seconds: float) -> float:
        started = time.process_time()
        self._simulation.run(seconds)
        return time.process_time() - started

    def crowds(self) -> tuple[Crowd, Crowd]:
        now = self._simulation.snapshot()
        walks = now.kind == "pedestrian"
        vehicles, people = (
            Crowd(len(speeds), speeds.sum() / max(len(speeds), 1))
            for speeds in (now.speed[~walks & (now.state != "parked")], now.speed[walks])
        )
        return vehicles, people


class Score:
    """Agent-steps count only those on the street, not those who are parked or wait to enter."""

    def __init__(self) -> None:
        self.cpu_s = self.agent_steps = 0.0
        self._crowds: list[tuple[Crowd, Crowd]] = []

    def take_turn(self, racer: Racer, seconds: float) -> None:
        self.cpu_s += racer.run(seconds)
        self._crowds.append(racer.crowds())
        self.agent_steps += sum(each.number for each in self._crowds[-1]) * seconds / racer.step_s

    def __str__(self) -> str:
        means = []
        for crowds in zip(*self._crowds, strict=True):
            total = sum(each.number for each in crowds)
            speed_mps = sum(each.number * each.speed_mps for each in crowds) / max(total, 1)
            means.append(f"{total / len(crowds):,.0f} at {speed_mps:.1f}")
        return f"{self.cpu_s:.2f} s, {self.agent_steps / 1e6:.2f} M ({', '.join(means)} m/s)"


def run_race(race: Race) -> list[Result]:
    """Short turns, so that a machine whose speed drifts treats all alike."""
    same_step = "--step-length", race.level.settings.tick_s
    settings = {
        SAME_STEP: same_step,
        DEFAULT_STEP: ("--step-length", 1),
        LAZY: (*same_step, "--default.action-step-length", 1),
    }
    turns = SCENARIO_TURNS if race.scenario else TURNS
    with TemporaryDirectory() as folder, ExitStack() as running:
        if race.scenario:
            sumo = SumoScenario.of_file(race.scenario, Path(folder))
        else:
            seconds = race.warm_up_s + race.seconds
            sumo = SumoScenario.of_level(race.level, seconds, race.seed, Path(folder))
        racers: list[Racer] = [Sim3dRacer(race.level, race.seed)]
        racers += [running.enter_context(sumo.started(*settings[name])) for name in race.targets]
        for racer in racers if race.warm_up_s else ():
            racer.run(race.warm_up_s)
        ours, *theirs = scores = [Score() for _ in racers]
        for _ in range(turns):
            for racer, score in zip(racers, scores, strict=True):
                score.take_turn(racer, race.seconds / turns)
    return [
        Result(
            f"{race.name}, against {name}", f"{ours}; {its}", its.cpu_s / ours.cpu_s, "x", target
        )
        for (name, target), its in zip(race.targets.items(), theirs, strict=True)
    ]


def grid_races() -> Iterator[Race]:
    small = Grid(2, 1, 40, 60)
    yield Race(str(small), small.level(), 2400, {SAME_STEP: 2, DEFAULT_STEP: None, LAZY: None})
    for grid, warm_up_s, seconds, target in (
        (Grid(10, 2, 1000, 1000), 60, 120, 18),
        (Grid(30, 2, 10_000, 10_000), 30, 24, 25),
    ):
        targets = {SAME_STEP: target, DEFAULT_STEP: None, LAZY: 4}
        yield Race(f"{grid}, every feature", whole_grid(grid), seconds, targets, warm_up_s)


def real_races(scenarios: Sequence[Path], towns: Sequence[Path]) -> Iterator[Race]:
    targets = {SAME_STEP: REAL_TARGET, DEFAULT_STEP: None}
    for path in scenarios:
        level, name = open_level(path, tell=lambda note: None), f"{path.parent.name}/{path.name}"
        yield Race(name, level, level.settings.run_s, targets, warm_up_s=0, scenario=path)
    for path in towns:
        yield Race(path.name, open_level(path, tell=lambda note: None), 600, targets)


def results(scenarios: Sequence[Path], towns: Sequence[Path]) -> Iterator[Result]:
    for races in (real_races(scenarios, towns), grid_races()):
        for race in races:
            yield from in_fresh_process(run_race, race)


def add_real_options(parser: ArgumentParser) -> None:
    for option, meaning in (
        ("--scenario", "a .sumocfg, which SUMO runs as it is and sim3d imports"),
        ("--town", "a map or level, which sim3d runs and exports for SUMO"),
    ):
        meaning += "; repeatable"
        parser.add_argument(option, type=Path, action="append", default=[], help=meaning)


def main() -> None:
    parser = ArgumentParser(description="Race SUMO on some scenarios or towns, or else on a grid.")
    add_real_options(parser)
    parser.add_argument("--whole", action="store_true", help="give the grid every feature")
    for option, default, meaning in (
        ("--blocks", 10, "along each side of the grid"),
        ("--lanes", 1, "in each direction"),
        ("--vehicles", 1000, "to hold"),
        ("--pedestrians", 1000, "to hold"),
        ("--warm-up", 60, "simulated seconds left out on the grid"),
        ("--seconds", 120, "simulated seconds timed on the grid"),
        ("--seed", 1, "for sim3d and for an export"),
    ):
        parser.add_argument(option, type=int, default=default, help=f"{meaning}; {default}")
    options = parser.parse_args()
    races = list(real_races(options.scenario, options.town))
    if not races:
        grid = Grid(options.blocks, options.lanes, options.vehicles, options.pedestrians)
        level = whole_grid(grid) if options.whole else grid.level()
        settings = dict.fromkeys((SAME_STEP, DEFAULT_STEP, LAZY))
        races = [Race(str(grid), level, options.seconds, settings, options.warm_up)]
    seeded = (race._replace(seed=options.seed) for race in races)
    print_table(each for race in seeded for each in in_fresh_process(run_race, race))


if __name__ == "__main__":
    main()
