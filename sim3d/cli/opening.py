"""Finds the moment at which the view opens, when none is asked for."""

import numpy as np

from sim3d.cli.progress import run_with_bar
from sim3d.simulation import Simulation
from sim3d.view.camera.framing import watched_place

EARLIEST_S, LATEST_S = 120, 220
GLANCE_S = 2
MOST_AGENTS = 500  # with more, finding the best moment would delay the start by seconds
NEAR_M = 40.0
WORTH_OF_A_PERSON = 0.25  # in vehicles


def run_until_busy(simulation: Simulation) -> None:
    """Run a new simulation to when the junction that the camera opens on is at its busiest."""
    run_with_bar(simulation, EARLIEST_S)
    if len(simulation.snapshot()) <= MOST_AGENTS:
        simulation.run(_seconds_to_busiest(simulation))


def _seconds_to_busiest(simulation: Simulation) -> float:
    """A seed always gives the same run, so a twin goes ahead to find that moment."""
    x, y = watched_place(simulation.network.layout)
    twin = Simulation(
        simulation.level, simulation.seed, machines=simulation.machines, network=simulation.network
    )
    twin.run(simulation.time)
    glances = []
    while twin.time <= LATEST_S:
        now = twin.snapshot()
        is_person = now.kind[np.hypot(now.x - x, now.y - y) < NEAR_M] == "pedestrian"
        glances.append((twin.time, (~is_person).sum(), is_person.sum()))
        twin.run(GLANCE_S)
    times, vehicles, people = np.array(glances).T
    bustle = vehicles + WORTH_OF_A_PERSON * people
    has_traffic = vehicles > vehicles.mean()  # a crowd alone will not do
    return float(times[np.lexsort((-times, bustle, has_traffic))[-1]]) - simulation.time
