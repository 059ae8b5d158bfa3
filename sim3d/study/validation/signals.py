"""Experiments at a signal."""

from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sim3d.level import Level
from sim3d.simulation import SignalChange, Simulation, StateChange
from sim3d.study.validation.common import (
    HOUR_S,
    SATURATING_PER_HOUR,
    SEEDS,
    Result,
    cars,
    crossroads,
    within,
)

CYCLE_S = 90
SIGNAL = {"control": "signal", "cycle_s": CYCLE_S, "first_green": "north"}
FIRST_PLACE, LAST_PLACE = 5, 15  # in the queue, between which headways have settled
CYCLES = 20
DEFAULT_TICK_S = 0.1


class Discharge(NamedTuple):
    saturation_flow: float  # an hour of green
    lost_time_s: float
    capacity: float  # an hour


@cache
def _discharge(tick_s: float) -> Discharge:
    greens = np.concatenate([_crossing_times(tick_s, seed) for seed in SEEDS])
    before, last, count = greens.mean(axis=0)
    headway_s = (last - before) / (LAST_PLACE - FIRST_PLACE + 1)
    lost_s = before - (FIRST_PLACE - 1) * headway_s
    return Discharge(HOUR_S / headway_s, lost_s, count * HOUR_S / CYCLE_S)


def _crossing_times(tick_s: float, seed: int) -> list[tuple[float, float, int]]:
    """For each green: when two places in the queue passed the line, and how many did."""
    level = crossroads(SIGNAL, {"tick_s": tick_s}, arrivals=[cars("west", SATURATING_PER_HOUR)])
    simulation, starts, crossings = Simulation(level, seed), [], []

    def note_green(change: SignalChange) -> None:
        if change[1:] == ("centre:west", "green"):
            starts.append(change.time)

    def note_crossing(change: StateChange) -> None:
        if change.dest == "crossing_junction":
            crossings.append(change.time - tick_s)  # it crossed in the tick before it noticed

    simulation.run(2 * CYCLE_S)
    simulation.on_signal(note_green)
    simulation.on_change(note_crossing)
    simulation.run((CYCLES + 1) * CYCLE_S)
    times = np.array(crossings)
    greens = [
        times[(times >= start) & (times < start + CYCLE_S)] - start for start in starts[:CYCLES]
    ]
    return [(green[FIRST_PLACE - 2], green[LAST_PLACE - 1], len(green)) for green in greens]


def queue_discharge() -> list[Result]:
    """Headways of queue places 5 to 15 over 20 cycles, and what the first four take beyond that,
    against HCM's base values.
    """
    found = _discharge(DEFAULT_TICK_S)
    return [
        Result("Saturation flow", found.saturation_flow, 1750, 2000, 1900, "veh/h"),
        Result("Start-up lost time", found.lost_time_s, 1, 3, 2, "s"),
    ]


def tick_independence() -> list[Result]:
    """Saturation flow at other ticks, against sim3d's own at 0.1 s."""
    usual = _discharge(DEFAULT_TICK_S).saturation_flow
    return [
        within(
            0.03,
            f"Saturation flow at a {tick} s tick",
            _discharge(tick).saturation_flow,
            usual,
            "veh/h",
        )
        for tick in (0.05, 0.2)
    ]


def webster_delay_s(
    cycle_s: float, green_share: float, saturation: float, per_second: float
) -> float:
    uniform = cycle_s * (1 - green_share) ** 2 / (2 * (1 - green_share * saturation))
    random = saturation**2 / (2 * per_second * (1 - saturation))
    correction = 0.65 * (cycle_s / per_second**2) ** (1 / 3) * saturation ** (2 + 5 * green_share)
    return float(uniform + random - correction)


def signal_delay() -> list[Result]:
    """Control delay over 3 hours of Poisson arrivals, against Webster's formula with the measured
    capacity and saturation flow.
    """
    found, results = _discharge(DEFAULT_TICK_S), []
    for saturation in (0.5, 0.7, 0.85):
        per_hour = saturation * found.capacity
        level = crossroads(SIGNAL, arrivals=[cars("west", per_hour)])
        delay_s = _mean_over_seeds(level, "control_delay")
        share = found.capacity / found.saturation_flow
        theory_s = webster_delay_s(CYCLE_S, share, saturation, per_hour / HOUR_S)
        results.append(within(0.2, f"Signal delay at v/c {saturation}", delay_s, theory_s, "s"))
    return results


def pedestrian_wait() -> list[Result]:
    """200 people an hour for 3 hours, each crossing once, against (C - g)² / 2C for cycle C and
    WALK g.
    """
    walkers, results = [{"gate": "north", "to": "south", "per_hour": 200}], []
    for walk_s in (7, 15, 25):
        level = crossroads(SIGNAL | {"walk_s": walk_s}, pedestrian_arrivals=walkers)
        wait_s = _mean_over_seeds(level, "pedestrian_wait")
        theory_s = (CYCLE_S - walk_s) ** 2 / (2 * CYCLE_S)
        results.append(
            within(0.1, f"Pedestrian wait with {walk_s} s of WALK", wait_s, theory_s, "s")
        )
    return results


def _mean_over_seeds(level: Level, measure: str) -> float:
    values = []
    for seed in SEEDS:
        simulation = Simulation(level, seed)
        simulation.run(3 * HOUR_S)
        values.append(simulation.summary()[measure])
    return fmean(values)
