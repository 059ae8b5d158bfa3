"""Experiments on a sidewalk."""

import math
from contextlib import suppress
from statistics import fmean

import numpy as np
import shapely

from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.schema import VERSION
from sim3d.simulation import Simulation
from sim3d.study.validation.common import SEEDS, Result, crossroads, within

CORRIDOR_M = 1.8  # as wide as in the measurements
BLOCK_M = 45
CROWD_SPEEDS_MPS = {0.5: 1.34, 1.14: 1.20, 1.68: 0.96}  # by people to the square metre
SETTLING_S = 30
MEASURING_S = 30


def free_speed() -> list[Result]:
    """Everyone on a quiet street, each counted once, against Weidmann's mean."""
    level = crossroads({}, pedestrian_arrivals=[{"gate": "north", "to": "south", "per_hour": 120}])
    speeds: dict[tuple[int, int], float] = {}
    for seed in SEEDS:
        simulation = Simulation(level, seed)
        for _ in range(120):
            simulation.run(30)
            now = simulation.snapshot()
            for row in np.flatnonzero(now.distance > 30):
                speeds.setdefault((seed, now.id[row]), now.speed[row])
    return [Result("Free walking speed", fmean(speeds.values()), 1.25, 1.45, 1.34, "m/s")]


def crowd_speed() -> list[Result]:
    """A crowd going one way round a block on a 1.8 m sidewalk, against the Jülich corridor
    experiments.
    """
    return [
        within(
            0.2,
            f"Walking speed at {density} people/m2",
            fmean(_crowd_speed(density, s) for s in SEEDS),
            speed,
            "m/s",
        )
        for density, speed in CROWD_SPEEDS_MPS.items()
    ]


def _crowd_speed(density: float, seed: int) -> float:
    """The speed round a block, of a crowd spread evenly over its sidewalk and going one way."""
    simulation = Simulation(_one_block(), seed)
    sidewalk = simulation.network.layout.sidewalks[0]
    middle = shapely.Polygon(sidewalk.kerb).buffer(-sidewalk.verge_m - CORRIDOR_M / 2).exterior
    wanted = round(density * CORRIDOR_M * middle.length)
    _fill(simulation, middle, wanted, np.random.default_rng(seed))

    def places() -> np.ndarray:
        now = simulation.snapshot()
        return np.asarray(shapely.line_locate_point(middle, shapely.points(now.x, now.y)))

    simulation.run(SETTLING_S)
    before = places()
    simulation.run(MEASURING_S)
    return float(((places() - before) % middle.length).mean() / MEASURING_S)


def _fill(
    simulation: Simulation, middle: shapely.LinearRing, wanted: int, random: np.random.Generator
) -> None:
    placed = 0
    while placed < wanted:
        along = random.uniform(0, middle.length - 0.1)
        here, ahead = shapely.get_coordinates(middle.interpolate([along, along + 0.1]))
        heading, aside = math.atan2(*(ahead - here)[::-1]), random.uniform(-0.5, 0.5) * CORRIDOR_M
        with suppress(ValueError):  # someone stands there already
            x, y = here[0] - aside * math.sin(heading), here[1] + aside * math.cos(heading)
            simulation.add_pedestrian(x, y, heading)
            placed += 1


def _one_block() -> Level:
    corners = [(0, 0), (BLOCK_M, 0), (BLOCK_M, BLOCK_M), (0, BLOCK_M)]
    document = {
        "version": VERSION,
        "settings": {"sidewalk_width_m": CORRIDOR_M},
        "junctions": {f"corner{index}": {"at": at} for index, at in enumerate(corners)},
        "roads": {
            f"side{index}": {
                "from": f"corner{index}",
                "to": f"corner{(index + 1) % 4}",
                "sidewalks": "left",
            }
            for index in range(4)
        },
    }
    return level_from_document(document, "validation")
