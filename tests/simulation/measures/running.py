"""Runs the cases and small levels that tests of the measures share."""

from sim3d import Simulation
from sim3d.level import load_level
from tests.paths import ROOT


def case(name, **overrides):
    return load_level(ROOT / "tests" / "cases" / "traffic" / f"{name}.toml", overrides)


def summary_of(level, seconds, seed=1):
    simulation = Simulation(level, seed)
    simulation.run(seconds)
    return simulation.summary()


def lose_the_way(simulation, gate):
    """Give every driver a goal that their road does not lead to, as a missed turn would."""
    vehicles = simulation._world.vehicles
    vehicles["goal"][vehicles["id"] >= 0] = list(simulation.level.gates).index(gate)
