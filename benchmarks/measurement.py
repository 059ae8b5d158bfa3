"""What the throughput benchmark records of a simulator."""

from statistics import fmean
from typing import NamedTuple

SAMPLE_EVERY_S = 2


class Sample(NamedTuple):
    """The speed of everyone on the street at one moment."""

    vehicles: list[float]
    people: list[float]


class Measurement(NamedTuple):
    name: str
    agent_steps_per_cpu_s: float
    mean_vehicles: float
    mean_people: float
    vehicle_speed_mps: float
    walking_speed_mps: float


def measurement(name: str, samples: list[Sample], ticks: int, cpu_s: float) -> Measurement:
    """Agent-steps count only those on the street, not those waiting to enter."""
    vehicles = [speed for sample in samples for speed in sample.vehicles]
    people = [speed for sample in samples for speed in sample.people]
    counts = len(vehicles) / len(samples), len(people) / len(samples)
    speeds = fmean(vehicles or [0]), fmean(people or [0])
    return Measurement(name, sum(counts) * ticks / cpu_s, *counts, *speeds)
