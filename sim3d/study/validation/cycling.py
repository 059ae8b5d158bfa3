"""Experiments with cyclists."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from sim3d.simulation import Simulation
from sim3d.study.validation import turns
from sim3d.study.validation.common import (
    HOUR_S,
    SATURATING_PER_HOUR,
    Result,
    cars,
    count_an_hour,
    crossroads,
    cyclists,
    signal_for_west,
    within,
)

CYCLE_S, GREEN_S = 120, 48
SIGNAL = signal_for_west(CYCLE_S, GREEN_S)
PAINTED = {arm: {"bike_lanes": "both"} for arm in ("west", "east")}
STARTS = 24
FROM_REST_S = {5: 3.1, 10: 4.9, 20: 8.0}  # by metres


def cycle_lane() -> list[Result]:
    """A saturated lane, and one with 120 cyclists an hour, at 48 s of green in 120, against HCM's
    rate and its worked delay.
    """

    def hour(per_hour: float) -> tuple[float, float]:
        counted = count_an_hour(
            crossroads(SIGNAL, roads=PAINTED, arrivals=[cyclists("west", per_hour)])
        )
        return counted.flow_from("west"), counted.delays_s["west", "east"]

    saturation = hour(SATURATING_PER_HOUR)[0] * CYCLE_S / GREEN_S
    return [
        within(0.2, "Cycle lane, in an hour of green", saturation, 2000, "bikes/h"),
        within(0.3, "Worked cycle lane at a signal, delay", hour(120)[1], 23.0, "s"),
    ]


def right_through_cyclists() -> list[Result]:
    """Saturated right turns across a painted cycle lane, against HCM's occupancy of the lane."""
    results = []
    for per_hour in (150, 400):
        arrivals = cars("west", 1200, "right"), cyclists("west", per_hour)
        hour = count_an_hour(turns.four_lanes(*arrivals, roads=PAINTED))
        occupancy = 0.02 + per_hour * turns.CYCLE_S / turns.GREEN_S / 2700
        theory = turns.LANE_CAPACITY / turns.RIGHT_CARS * (1 - occupancy)
        name = f"Right turn through {per_hour} cyclists/h"
        results.append(within(0.2, name, hour.flows["west", "south"], theory, "veh/h"))
    return results


def speeds() -> list[Result]:
    """Those who pass one place in two hours, against recordings of real cyclists, and HCM for
    paths.
    """
    track = {"section": [{"type": "cycle_lane", "width_m": 2.5}] * 2}
    return [
        within(0.2, "Cycling speed on a street", _speed_mps(PAINTED["west"]), 4.3, "m/s"),
        within(0.2, "Cycling speed on a path", _speed_mps(track), 5.7, "m/s"),
    ]


def _speed_mps(keys: Mapping[str, object]) -> float:
    """The mean of those who pass one place, who have nothing to stop for."""
    arms = {"north": 0, "south": 0}
    level = crossroads(
        {}, lanes=arms, roads=dict.fromkeys(PAINTED, keys), arrivals=[cyclists("west", 100)]
    )
    simulation, seen = Simulation(level), dict[int, float]()
    while simulation.time < 2 * HOUR_S:
        simulation.run(10)
        now = simulation.snapshot()
        is_past = now.x > -250
        seen = dict(zip(now.id[is_past].tolist(), now.speed[is_past].tolist(), strict=True)) | seen
    return fmean(seen.values())


def from_rest() -> list[Result]:
    """The mean of 24 starts, against recordings of real cyclists."""
    level = crossroads({}, lanes={"north": 0, "south": 0})
    times_s = np.mean([_starts_s(Simulation(level, seed)) for seed in range(STARTS)], axis=0)
    return [
        within(0.2, f"Cyclist from rest to {metres} m", float(measured), reference, "s")
        for measured, (metres, reference) in zip(times_s, FROM_REST_S.items(), strict=True)
    ]


def _starts_s(simulation: Simulation) -> list[float]:
    simulation.add_vehicle("west", "centre", 200, kind="bicycle", speed=0)
    distances_m = [0.0]
    while distances_m[-1] < max(FROM_REST_S):
        simulation.step()
        distances_m.append(float(simulation.snapshot().distance[0]))
    times_s = np.arange(len(distances_m)) * simulation.tick
    return np.interp(list(FROM_REST_S), distances_m, times_s).tolist()
