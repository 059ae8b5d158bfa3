"""Each movement's figures over a stretch of a run, and over the peak 15 minutes of that."""

from typing import NamedTuple

import numpy as np

from sim3d.simulation.measures import grades
from sim3d.simulation.measures.counts import Counts
from sim3d.simulation.measures.movements.capacity import CapacityCounter, Use
from sim3d.simulation.measures.movements.storage import storage_of
from sim3d.simulation.measures.percentiles import Backs
from sim3d.simulation.measures.places import SOMEONE
from sim3d.simulation.measures.totals import Figures, mean
from sim3d.simulation.simulation import Simulation


class MovementMeasures(NamedTuple):
    junction: str
    start: str  # roads
    end: str
    turn: str
    vehicles_per_hour: float | None
    vehicle_delay: float | None
    level_of_service: int | None
    queue_95_m: float
    max_queue_m: float
    queue_50_m: float
    spillback: float  # the share of cycles, or with no signal of the time
    bicycles_per_hour: float | None
    demand_per_hour: float | None  # with those who have not got through
    v_c: float | None
    peak_vehicles_per_hour: float | None
    peak_demand_per_hour: float | None
    peak_vehicle_delay: float | None
    peak_v_c: float | None


class Stretch(NamedTuple):
    """The sums up to a moment, or between two."""

    counts: Counts
    use: Use
    arrived: int  # vehicles, at the level's edge

    def since(self, earlier: "Stretch") -> "Stretch":
        counts, use = self.counts.since(earlier.counts), self.use.since(earlier.use)
        return Stretch(counts, use, self.arrived - earlier.arrived)


def movement_measures(
    simulation: Simulation,
    junctions: Figures,
    capacity: CapacityCounter,
    stretches: tuple[Stretch, Stretch],
    backs: Backs,
) -> list[MovementMeasures]:
    """`junctions` are as in the summary, and `stretches` are the whole and its peak."""
    whole, peak = (_service(each, capacity) for each in stretches)
    medians_m = backs.percentile_m(0.5).tolist()
    spilt = backs.share_beyond(storage_of(simulation.network.tables).spills_beyond_m).tolist()
    cycled = capacity.by_movement(stretches[0].use.bicycles).tolist()
    rows = simulation._places.movement_rows
    own = ((name, each) for name in junctions for each in junctions[name]["movements"])
    return [
        MovementMeasures(
            *(name, each["from"], each["to"], each["turn"], whole[row].per_hour),
            *(each["control_delay"], grades.rank_of(each["level_of_service"])),
            queue_95_m=each["queue_95_m"],
            max_queue_m=each["max_queue_m"],
            queue_50_m=min(medians_m[row], each["queue_95_m"]),
            spillback=spilt[row] * (each["max_queue_m"] > 0),
            bicycles_per_hour=mean(3600 * cycled[row], stretches[0].counts.seconds, None),
            demand_per_hour=whole[row].demand_per_hour,
            v_c=whole[row].v_c,
            peak_vehicles_per_hour=peak[row].per_hour,
            peak_demand_per_hour=peak[row].demand_per_hour,
            peak_vehicle_delay=peak[row].delay_s,
            peak_v_c=peak[row].v_c,
        )
        for row, (name, each) in zip(rows, own, strict=True)
    ]


class _Service(NamedTuple):
    per_hour: float | None
    demand_per_hour: float | None
    delay_s: float | None
    v_c: float | None


def _service(stretch: Stretch, capacity: CapacityCounter) -> list[_Service]:
    (volumes, vehicles, delays_s, _), seconds = stretch.counts.traffic, stretch.counts.seconds
    ratios = capacity.ratios(stretch.use, stretch.counts.backlog)
    rows = np.c_[volumes, vehicles, delays_s, ratios].tolist()
    return [
        _Service(
            mean(3600 * volume, seconds, None),
            mean(3600 * max(count, 0), seconds, None),
            delay_s / count if count >= SOMEONE else None,
            None if np.isnan(ratio) else ratio,
        )
        for volume, count, delay_s, ratio in rows
    ]
