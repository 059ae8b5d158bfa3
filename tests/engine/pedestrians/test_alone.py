"""The short way through a tick, for someone with nobody in reach."""

import numpy as np
import pytest

from sim3d import Simulation
from sim3d.engine.pedestrians.alone import OPEN_WAY_M


def step_the_long_way(simulation):
    """A wait that is still to be noted bars the short way. One below 0 changes nothing else."""
    people = simulation._world.people
    people["walk"]["kerb_wait"][people["kerb_wait"] == 0] = 1e-300
    simulation.step()


@pytest.mark.parametrize("level", ["four_blocks", "left_town"])
def test_people_who_are_alone_walk_just_as_they_would_by_the_full_rules(level):
    short, long = Simulation(level), Simulation(level)

    short.run(40)
    for _ in range(long.ticks_in(40)):
        step_the_long_way(long)

    ours, theirs = short.snapshot(), long.snapshot()
    assert (short._world.people["distance"] > 4 * OPEN_WAY_M).sum() > 10
    assert ours.state.tolist() == theirs.state.tolist()
    for column in ("x", "y", "z", "heading", "speed"):
        np.testing.assert_allclose(getattr(ours, column), getattr(theirs, column), atol=1e-9)
