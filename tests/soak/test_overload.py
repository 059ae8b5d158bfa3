"""More traffic than the streets can carry, and streets of any shape."""

import pytest

from sim3d import Simulation
from sim3d.level import grid_text, parse_level
from sim3d.level.grid import CONTROLS
from tests.random_levels import try_level, try_lively_level
from tests.random_streets import half_shared_streets, random_streets
from tests.seeds import first_of
from tests.watching import Standstills, assert_apart

pytestmark = pytest.mark.soak

ERRANDS = {"population.errands": 0.8, "population.pairs": 0.15, "population.slow": 0.1}
BUSES = """
[bus_stops]
a = { road = "ew0_1", towards = "j1_0" }
b = { road = "ew0_2", towards = "j2_0" }
c = { road = "ns2_2", towards = "j2_2" }
d = { road = "ew2_1", towards = "j0_2" }
[bus_lines]
one = { stops = ["a", "b", "c", "d"], headway_s = 120 }
"""


@pytest.mark.parametrize("control", first_of(CONTROLS, few=2))
def test_overloaded_blocks_carry_as_much_in_the_fourth_hour_as_in_the_first(control):
    level = parse_level(grid_text(2, control=control) + BUSES, overrides=ERRANDS)
    simulation = Simulation(level, vehicles=150, pedestrians=300)
    standing, km = Standstills(simulation), []
    for _ in range(4):
        for _ in range(360):
            simulation.run(10)
            standing.check(simulation.snapshot(), limit_s=600)
        assert_apart(simulation.snapshot())
        km.append(simulation.summary()["vehicle_km"])

    summary = simulation.summary()
    assert (summary["collisions"], summary["mean_vehicles"] >= 90) == (0, True)
    assert summary["bus_stops_served"] > 200
    assert km[3] - km[2] == pytest.approx(km[0], rel=0.2)


@pytest.mark.parametrize("seeds", first_of([range(25), range(25, 100)]))
def test_most_random_networks_are_built_and_all_that_are_run_clean_and_drain(seeds):
    refusals = [try_level(seed) for seed in seeds]
    assert refusals.count(None) > len(seeds) / 2


def test_random_cross_sections_are_built_or_refused_and_all_that_are_built_run_clean():
    refusals = [try_level(seed, random_streets) for seed in range(16)]
    assert refusals.count(None) > len(refusals) / 3


def test_random_networks_run_clean_with_buses_errands_rain_and_incidents():
    summaries = list(filter(None, map(try_lively_level, range(45))))
    assert len(summaries) > 15
    assert min(sum(each[key] for each in summaries) for key in ("bus_boardings", "passes")) > 20


@pytest.mark.parametrize("seed", [9819, 9847])
def test_a_crowd_on_a_shared_street_works_itself_loose_from_a_standing_vehicle(seed):
    assert try_level(seed, half_shared_streets) is None
