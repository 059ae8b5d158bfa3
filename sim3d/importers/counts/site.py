"""All that is settled of a counted junction before its lanes are chosen."""

from dataclasses import dataclass

from sim3d.importers.counts.lanes import Flows
from sim3d.importers.counts.streams import Demand


@dataclass(frozen=True)
class Site:
    name: str
    streets: dict[str, str]  # their names, by side
    drive: str
    speed_limit_kmh: float
    flows: Flows  # of motor vehicles, for every movement that it has
    demand: Demand

    @property
    def cycle_sides(self) -> dict[str, str]:
        return {}
