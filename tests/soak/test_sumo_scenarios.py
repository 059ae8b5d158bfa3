"""SUMO's scenarios run whole, and about as they do in SUMO."""

import random

import pytest
import sumolib

from sim3d import Simulation
from tests.auditor import Run, audit
from tests.importers.sumo.streets.nets import configuration, imported, run_tool
from tests.paths import DATA
from tests.seeds import first_of

pytestmark = pytest.mark.soak

# The trips that SUMO 1.29 finishes at a step of 0.1 s, and their mean time in seconds.
IN_SUMO = {
    "ingolstadt1": (1699, 40.9),
    "ingolstadt7": (2937, 97.5),
    "wildau": (2366, 293.4),
    "doerpfeldstr": (2644, 144.6),
    "bologna_acosta": (8779, 223.9),
    "bologna_acosta_persontrips": (8770, 345.6),
}


def scenario(name):
    return next((DATA / "sumo" / name).glob("*.sumocfg"))


@pytest.mark.real_data
@pytest.mark.parametrize("name", IN_SUMO)
def test_a_scenario_finishes_about_as_many_trips_as_in_sumo_and_about_as_fast(name):
    level, _ = imported(scenario(name))
    simulation = Simulation(level)
    simulation.run(level.settings.run_s)

    summary, (trips, mean_s) = simulation.summary(), IN_SUMO[name]
    assert summary["trips_failed"] == summary["collisions"] == 0
    assert summary["trips_completed"] >= 0.93 * trips
    assert 0.7 < summary["vehicle_travel_time"] / mean_s < 1.5


@pytest.mark.real_data
@pytest.mark.parametrize("name", first_of(list(IN_SUMO), few=5))
def test_a_scenario_passes_the_auditor(name, command, tmp_path):
    assert command("run", scenario(name), "--seconds", "400", "--out", "run").returncode == 0
    assert audit(Run(tmp_path / "run"), max_wait=300)["faults"] == {}


@pytest.mark.parametrize("seed", first_of(range(30), few=4))
def test_trips_between_any_edges_of_a_random_network_all_arrive(seed, tmp_path):
    more = ["--rand.random-lanenumber", "-L", "3", "--tls.guess", "--turn-lanes", "1"] * (seed % 2)
    options = "--rand", "--rand.iterations", 25, "--seed", seed, *more
    run_tool("netgenerate", tmp_path, *options, "-o", "town.net.xml")
    net, chance = sumolib.net.readNet(tmp_path / "town.net.xml"), random.Random(seed)
    paths = (net.getShortestPath(*chance.sample(net.getEdges(), 2))[0] for _ in range(150))
    trips = [" ".join(edge.getID() for edge in path) for path in paths if path]
    level, _ = imported(configuration(tmp_path, trips))

    simulation = Simulation(level)
    simulation.run(level.settings.run_s)

    assert simulation.summary()["trips_completed"] == len(trips) > 100
