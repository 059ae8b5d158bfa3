"""The volume on each street, and its change from the baseline. Streets are matched by name."""

from collections.abc import Iterator
from typing import NamedTuple

from sim3d.simulation.measures.modes import BY_BUS, CYCLING, DRIVING, VEHICLE_MODES
from sim3d.study.intervals import Estimate, paired
from sim3d.study.results import Design, Results

MOTOR = "motor"
# What is counted, and the modes that make it up.
TRAFFIC = {MOTOR: (DRIVING, BY_BUS)} | {mode: (mode,) for mode in (DRIVING, BY_BUS, CYCLING)}
STREET_COLUMNS = (
    *("variant", "road", "name", "mode", "per_hour"),
    *("change", "change_low", "change_high"),
)


class Volume(NamedTuple):
    """Vehicles an hour, in both directions together."""

    per_hour: float
    change: Estimate | None  # none for the baseline, or for a design of another place


def traffic_of(study: Results) -> list[str]:
    """The keys of `TRAFFIC` that the study has."""
    present = {mode for mode in VEHICLE_MODES if f"{mode}_trips" in study.measures}
    return [name for name, modes in TRAFFIC.items() if present.intersection(modes)]


def is_compared(study: Results, design: Design) -> bool:
    baseline = study.designs[0]
    return design is not baseline and bool({*design.network.roads} & {*baseline.network.roads})


def titles(study: Results, design: Design) -> dict[str, str]:
    """What each of its roads is called, and each that it has taken out of the baseline."""
    designs = [study.designs[0], design] if is_compared(study, design) else [design]
    return {street.name: street.title for one in designs for street in one.network.layout.streets}


def volumes(study: Results, design: Design, traffic: str) -> dict[str, Volume]:
    """By road. Where one of two designs lacks a road, that has no traffic there."""
    found, has_change = {}, is_compared(study, design)
    for road in titles(study, design):
        own = _by_seed(design, road, traffic)
        change = paired(own, _by_seed(study.designs[0], road, traffic)) if has_change else None
        found[road] = Volume(sum(own) / len(own), change)
    return found


def street_rows(study: Results) -> Iterator[tuple[str | float | None, ...]]:
    for design in study.designs:
        by_traffic = {traffic: volumes(study, design, traffic) for traffic in traffic_of(study)}
        for road, title in titles(study, design).items():
            for traffic, by_road in by_traffic.items():
                per_hour, change = by_road[road]
                yield design.name, road, title, traffic, per_hour, *(change or (None, None, None))


def _by_seed(design: Design, road: str, traffic: str) -> list[float]:
    return [
        sum(outcome.streets.get(road, {}).get(mode) or 0.0 for mode in TRAFFIC[traffic])
        for outcome in design.outcomes
    ]
