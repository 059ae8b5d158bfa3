"""The streams of vehicles, cyclists and people that make up a counted hour."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from sim3d.importers.compass import SIDES, Keys, entry_of, exit_of
from sim3d.importers.counts.clock import HOUR
from sim3d.importers.counts.junctions import Profile

SUV_SHARE = 0.3  # of what trucks leave over
RUN_S = 3600
SHORTEST_BIN_MINUTES = 15  # shorter ones show chance more than demand

Stream = tuple[Keys, str]  # with a remark


@dataclass(frozen=True)
class Demand:
    """Counts in each bin of the hour."""

    vehicles: dict[str, Profile]  # by movement
    trucks: dict[str, Profile]  # of those; empty where `trucks_percent` holds for all
    trucks_percent: float
    bicycles: dict[str, Profile]
    crossings: dict[str, Profile]  # by the arm crossed
    strollers_per_hour: float  # people who are bound for any gate


def mix_of(trucks_percent: float) -> dict[str, float]:
    others = 100 - trucks_percent
    shares = {"car": others * (1 - SUV_SHARE), "suv": others * SUV_SHARE, "truck": trucks_percent}
    return {kind: round(share, 2) for kind, share in shares.items()}


def vehicle_streams(demand: Demand) -> Iterator[Stream]:
    for movement, profile in demand.vehicles.items():
        trucks = demand.trucks.get(movement, (0.0,) * len(profile))
        for period, (per_hour, trucks_per_hour) in periods_of(profile, trucks):
            keys = {"gate": entry_of(movement), "per_hour": per_hour, **period, **_way(movement)}
            if movement[2] == "U":  # too tight for a truck
                keys["mix"] = mix_of(0)
            elif demand.trucks:
                keys["mix"] = mix_of(100 * trucks_per_hour / per_hour)
            yield keys, movement
    for movement, profile in demand.bicycles.items():
        for period, (per_hour,) in periods_of(profile):
            keys = {"gate": entry_of(movement), "per_hour": per_hour, **period, **_way(movement)}
            yield keys | {"mix": {"bicycle": 1}}, f"{movement}, cyclists"


def people_streams(demand: Demand, sides: list[str]) -> Iterator[Stream]:
    """Someone who sets out on the far sidewalk for the next arm crosses just the arm that they
    came along."""
    for arm, profile in demand.crossings.items():
        ways = _ways_over(arm, sides)
        for sidewalk, goal in ways.items():
            for period, (per_hour,) in periods_of(tuple(count / len(ways) for count in profile)):
                keys = {"gate": arm, "per_hour": per_hour, **period, "to": goal}
                yield keys | {"sidewalk": sidewalk}, f"over the {arm} arm"
    if demand.strollers_per_hour:
        per_hour = round(demand.strollers_per_hour / len(sides), 3)
        yield from (({"gate": side, "per_hour": per_hour}, "") for side in sides)


def _ways_over(arm: str, sides: list[str]) -> dict[str, str]:
    """By the sidewalk of someone walking in, the arm round the corner across the road."""
    compass = list(SIDES)
    right, left = (compass[(compass.index(arm) + step) % len(compass)] for step in (1, -1))
    return {walk: goal for walk, goal in (("left", right), ("right", left)) if goal in sides}


def _way(movement: str) -> Keys:
    return {"turns": {"back": 1}} if movement[2] == "U" else {"to": exit_of(movement)}


def periods_of(*profiles: Profile) -> Iterator[tuple[Keys, tuple[float, ...]]]:
    """Each stretch of steady rates in which someone comes. After the hour, its means go on."""
    rates = [_rates(profile) for profile in profiles]
    bin_s = RUN_S // len(rates[0])
    steps = [tuple(round(rate, 3) for rate in each) for each in zip(*rates, strict=True)]
    steps.append(tuple(round(fmean(each), 3) for each in rates))
    start_s = 0
    for step, run in groupby(steps):
        end_s = start_s + bin_s * len(list(run))
        if step[0]:
            yield {"from_s": start_s or None, "until_s": end_s if end_s <= RUN_S else None}, step
        start_s = end_s


def _rates(profile: Profile) -> list[float]:
    most = HOUR // SHORTEST_BIN_MINUTES
    size = len(profile) // most if len(profile) % most == 0 else 1
    counts = [sum(profile[at : at + size]) for at in range(0, len(profile), size)]
    return [count * len(counts) for count in counts]
