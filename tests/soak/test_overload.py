"""More traffic than the streets can carry, and streets of any shape."""

import pytest

from sim3d import Simulation
from sim3d.level import grid_text, parse_level
from sim3d.level.grid import CONTROLS
from tests.random_levels import try_level
from tests.watching import Standstills, assert_apart

pytestmark = pytest.mark.soak


@pytest.mark.parametrize("control", CONTROLS)
def test_overloaded_blocks_carry_as_much_in_the_fourth_hour_as_in_the_first(control):
    level = parse_level(grid_text(2, control=control))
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
    assert km[3] - km[2] == pytest.approx(km[0], rel=0.2)


def test_most_random_networks_are_built_and_all_that_are_run_clean_and_drain():
    refusals = [try_level(seed) for seed in range(100)]
    assert refusals.count(None) > 50
