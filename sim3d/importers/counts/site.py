"""All that is settled of a counted junction before its lanes are chosen."""

from dataclasses import dataclass

from sim3d.importers.counts.lanes import Flows
from sim3d.importers.counts.streams import Demand

CYCLE_LANES_FROM_FLOW = 100  # cyclists an hour, in all


@dataclass(frozen=True)
class Site:
    name: str
    streets: dict[str, str]  # their names, by side
    drive: str
    speed_limit_kmh: float
    flows: Flows  # of motor vehicles, for every movement that it has
    demand: Demand

    @property
    def has_cycle_lanes(self) -> bool:
        return sum(map(sum, self.demand.bicycles.values())) >= CYCLE_LANES_FROM_FLOW
