"""Finds the moment at which the view opens, when none is asked for."""

import math

import numpy as np

from sim3d.cli import options
from sim3d.network.layout import Layout
from sim3d.simulation import Simulation
from sim3d.view.framing import starting_viewpoint

EARLIEST_S, LATEST_S = 120, 300
GLANCE_S = 2
NEAR_M = 40.0
WORTH_OF_A_PERSON = 0.25  # in vehicles
NEARLY, BUSIER = 0.9, 1.25  # of the peak, and of the mean


def run_until_busy(simulation: Simulation) -> None:
    """Run until the junction that the camera opens on is about as busy as it has ever been.

    What counts as busy is learnt from the first two minutes, so it suits any level. The bar then
    sinks, which bounds the wait.
    """
    x, y = _watched_place(simulation.network.layout)
    peak, vehicles = 0.0, []
    with options.progress_bar(LATEST_S) as progress:
        while simulation.time < LATEST_S:
            simulation.run(GLANCE_S)
            progress(simulation.time)
            now = simulation.snapshot()
            kinds = now.kind[np.hypot(now.x - x, now.y - y) < NEAR_M]
            bustle = float(np.where(kinds == "pedestrian", WORTH_OF_A_PERSON, 1.0).sum())
            peak = max(peak, bustle)
            vehicles.append(int((kinds != "pedestrian").sum()))
            has_traffic = vehicles[-1] >= BUSIER * np.mean(vehicles)  # a crowd alone will not do
            lateness = (simulation.time - EARLIEST_S) / (LATEST_S - EARLIEST_S)
            if (
                lateness >= 0
                and has_traffic
                and bustle > 0
                and bustle >= NEARLY * peak * (1 - lateness**2)
            ):
                return


def _watched_place(layout: Layout) -> tuple[float, float]:
    """The junction nearest to where the aerial camera looks; a gate, in a level with none."""
    camera = starting_viewpoint("aerial", layout)
    aim = camera.at - camera.forward * camera.z / camera.forward[2]
    return min(layout.junctions or layout.gates, key=lambda place: math.dist(place.at, aim[:2])).at
