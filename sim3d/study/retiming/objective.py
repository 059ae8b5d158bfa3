"""Whose delay counts, and for how much."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sim3d.errors import suggestion
from sim3d.simulation.measures.losses import Losses, Worth
from sim3d.simulation.measures.metering import OCCUPANCY
from sim3d.simulation.measures.modes import BY_BUS, CYCLING, DRIVING, MODES, WALKING

MAX_WEIGHT = 1000
UNITS = ("person", "vehicle")


@dataclass(frozen=True)
class Objective:
    """Delay `per` person or vehicle, with each mode's multiplied by its weight."""

    per: str = "person"
    weights: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.per not in UNITS:
            raise ValueError(f"delay is per person or per vehicle, not per {self.per!r}")
        for mode, weight in self.weights.items():
            if mode not in MODES:
                raise ValueError(f"there is no mode {mode!r} to weight; {suggestion(mode, MODES)}")
            if not 0 <= weight <= MAX_WEIGHT:
                raise ValueError(f"the weight of {mode} is from 0 to {MAX_WEIGHT}, not {weight}")
        if not any(self.worth):
            raise ValueError("every weight is 0, so there is no delay to lessen")

    @property
    def title(self) -> str:
        return f"{'Weighted delay' if self.weights else 'Delay'} per {self.per}"

    @property
    def worth(self) -> Worth:
        has_people = self.per == "person"
        weights = dict.fromkeys(MODES, 1.0) | {WALKING: float(has_people), **self.weights}
        aboard = OCCUPANCY if has_people else 1.0
        return Worth(
            car=aboard * weights[DRIVING],
            bicycle=weights[CYCLING],
            bus=aboard * weights[BY_BUS],
            passenger=has_people * weights[BY_BUS],
            pedestrian=weights[WALKING],
        )

    def delay_s(self, losses: Losses) -> float:
        travellers = losses.motor_vehicles + losses.cyclists
        if self.per == "person":
            travellers += (OCCUPANCY - 1) * losses.motor_vehicles + losses.pedestrians
        return float(losses.total_s / max(travellers, 1))
