"""A standing queue and its start on green, against recordings of real ones."""

from statistics import fmean, median, stdev

import numpy as np

from sim3d.simulation import Simulation
from sim3d.study.validation.common import (
    SEEDS,
    WARM_UP_S,
    Result,
    cars,
    crossroads,
    signal_for_west,
    within,
)

CYCLE_S, GREEN_S, CYCLES = 90, 40, 10
PLACES, SETTLED_FROM = 12, 4
MOVING_MPS, LAUNCH_M, PAST_LINE_M = 0.3, 20, 3


def queue_start() -> list[Result]:
    """The first twelve cars of a queue over ten greens, against recordings of real queues."""
    level = crossroads(signal_for_west(CYCLE_S, GREEN_S), arrivals=[cars("west", 1500)])
    spacings_m, launches_s, headways_s = list[float](), list[float](), list[float]()
    for seed in SEEDS:
        simulation = Simulation(level, seed)
        simulation.run(WARM_UP_S - 1)
        for _ in range(CYCLES):
            xs, speeds = _watch_queue(simulation)
            spacings_m += list(-np.diff(xs[0]))
            ticks = np.argmax(xs[:, 0] > xs[0, 0] + LAUNCH_M) - np.argmax(speeds[:, 0] > MOVING_MPS)
            launches_s.append(float(ticks * simulation.tick))
            passed_s = np.argmax(xs > xs[0, 0] + PAST_LINE_M, axis=0) * simulation.tick
            headways_s += list(np.diff(passed_s[SETTLED_FROM - 1 :]))
            simulation.run(CYCLE_S - GREEN_S)
    return [
        within(0.1, "Standing cars, centre to centre", median(spacings_m), 6.8, "m"),
        within(0.15, "First car's time to 20 m", fmean(launches_s), 5.15, "s"),
        Result("Spread of headways from the fifth car", stdev(headways_s), 0.3, 0.8, 0.66, "s"),
    ]


def _watch_queue(simulation: Simulation) -> tuple[np.ndarray, np.ndarray]:
    """The places and speeds of the first in the queue through a green: a row for each tick."""
    now = simulation.snapshot()
    standing = np.flatnonzero(now.speed < 0.1)
    ids = now.id[standing[np.argsort(-now.x[standing])][:PLACES]]
    xs, speeds = np.full((2, simulation.ticks_in(GREEN_S), len(ids)), np.inf)
    for tick in range(len(xs)):
        now = simulation.snapshot()
        _, rows, columns = np.intersect1d(now.id, ids, return_indices=True)
        xs[tick, columns], speeds[tick, columns] = now.x[rows], now.speed[rows]
        simulation.step()
    return xs, speeds
