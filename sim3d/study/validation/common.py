"""What the experiments share: their result, their seeds and their crossroads."""

from typing import Any, NamedTuple

from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.schema import VERSION

SEEDS = (1, 2, 3, 4)
HOUR_S = 3600
SATURATING_PER_HOUR = 3000
ARMS = {"north": (0, 300), "east": (300, 0), "south": (0, -300), "west": (-300, 0)}


class Result(NamedTuple):
    name: str
    measured: float
    low: float
    high: float
    reference: float
    unit: str

    @property
    def passes(self) -> bool:
        return self.low <= self.measured <= self.high


def within(share: float, name: str, measured: float, reference: float, unit: str) -> Result:
    return Result(name, measured, reference * (1 - share), reference * (1 + share), reference, unit)


def cars(gate: str, per_hour: float, turn: str = "straight") -> dict[str, Any]:
    return {"gate": gate, "per_hour": per_hour, "mix": {"car": 1}, "turns": {turn: 1}}


def crossroads(
    junction: dict[str, Any], settings: dict[str, Any] | None = None, **demand: Any
) -> Level:
    """Four arms of 300 m, one lane each way, at 50 km/h. Roads and gates are named by compass."""
    document = {
        "version": VERSION,
        "settings": {"speed_limit_kmh": 50, **(settings or {})},
        "junctions": {"centre": {"at": (0, 0), **junction}},
        "gates": {arm: {"at": at} for arm, at in ARMS.items()},
        "roads": {arm: {"from": arm, "to": "centre"} for arm in ARMS},
        **demand,
    }
    return level_from_document(document, "validation")
