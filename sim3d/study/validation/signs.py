"""Experiments at give-way and stop signs."""

import math
from statistics import fmean

from sim3d.level import Level
from sim3d.simulation import Simulation
from sim3d.study.validation.common import (
    ARMS,
    HOUR_S,
    SATURATING_PER_HOUR,
    SEEDS,
    Result,
    cars,
    crossroads,
    within,
)

WARM_UP_S = 120
HEADWAYS_S = {"right": (6.2, 3.3), "straight": (6.5, 4.0)}  # critical and follow-up


def gap_acceptance_capacity(major_per_hour: float, critical_s: float, follow_up_s: float) -> float:
    rate = major_per_hour / HOUR_S
    return major_per_hour * math.exp(-rate * critical_s) / (1 - math.exp(-rate * follow_up_s))


def minor_road_capacity() -> list[Result]:
    give_way, results = {"control": "yield", "signs_on": ["north", "south"]}, []
    for turn, headways_s in HEADWAYS_S.items():
        for major in (300, 600):
            arrivals = [cars("west", major), cars("south", SATURATING_PER_HOUR, turn)]
            measured = _hourly_volume(crossroads(give_way, arrivals=arrivals), ["south"])
            name = f"Give-way capacity, {turn}, against {major} veh/h"
            results.append(
                within(0.2, name, measured, gap_acceptance_capacity(major, *headways_s), "veh/h")
            )
    return results


def all_way_stop() -> list[Result]:
    arrivals = [cars(arm, SATURATING_PER_HOUR) for arm in ARMS]
    level = crossroads({"control": "stop"}, {"stop_time_s": 1}, arrivals=arrivals)
    measured = _hourly_volume(level, list(ARMS)) / len(ARMS)
    return [Result("All-way stop capacity of each approach", measured, 300, 550, 375, "veh/h")]


def _hourly_volume(level: Level, roads: list[str]) -> float:
    def volume(simulation: Simulation, seconds: float) -> int:
        simulation.run(seconds)
        movements = simulation.summary()["junctions"]["centre"]["movements"]
        return sum(movement["volume"] for movement in movements if movement["from"] in roads)

    runs = (Simulation(level, seed) for seed in SEEDS)
    return fmean(-volume(run, WARM_UP_S) + volume(run, HOUR_S) for run in runs)
