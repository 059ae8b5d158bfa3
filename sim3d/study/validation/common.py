"""What the experiments share: their result, their seeds, their crossroads and its counts."""

import math
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple

from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.schema import VERSION
from sim3d.simulation import Simulation

SEEDS = (1, 2, 3, 4)
HOUR_S = 3600
WARM_UP_S = 270
SATURATING_PER_HOUR = 3000
ARMS = {"north": (0, 300), "east": (300, 0), "south": (0, -300), "west": (-300, 0)}

Move = tuple[str, str]  # from one arm to another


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


class Hour(NamedTuple):
    """Means over the seeds. Flows leave out the warm-up."""

    flows: dict[Move, float]
    delays_s: dict[Move, float]
    crossings: dict[str, float]  # by the arm crossed
    delay_s: float
    pedestrian_wait_s: float

    def flow_from(self, arm: str) -> float:
        return sum(flow for (start, _), flow in self.flows.items() if start == arm)

    def delay_from(self, arm: str) -> float:
        own = [move for move in self.flows if move[0] == arm]
        return sum(self.flows[move] * self.delays_s[move] for move in own) / self.flow_from(arm)


def within(share: float, name: str, measured: float, reference: float, unit: str) -> Result:
    return Result(name, measured, reference * (1 - share), reference * (1 + share), reference, unit)


def gap_acceptance_capacity(major_per_hour: float, critical_s: float, follow_up_s: float) -> float:
    rate = major_per_hour / HOUR_S
    return major_per_hour * math.exp(-rate * critical_s) / (1 - math.exp(-rate * follow_up_s))


def cars(gate: str, per_hour: float, turn: str = "straight", trucks: float = 0) -> dict[str, Any]:
    mix = {"car": 1 - trucks, "truck": trucks}
    return {"gate": gate, "per_hour": per_hour, "mix": mix, "turns": {turn: 1}}


def cyclists(gate: str, per_hour: float) -> dict[str, Any]:
    return {"gate": gate, "per_hour": per_hour, "mix": {"bicycle": 1}, "turns": {"straight": 1}}


def walkers(one: str, other: str, per_hour: float) -> list[dict[str, Any]]:
    """Half of them each way."""
    return [{"gate": a, "to": b, "per_hour": per_hour / 2} for a, b in ((one, other), (other, one))]


def signal_for_west(cycle_s: float, green_s: float) -> dict[str, Any]:
    return {
        "control": "signal",
        "cycle_s": cycle_s,
        "first_green": "west",
        "greens_s": {"west": green_s},
    }


def crossroads(
    junction: dict[str, Any],
    settings: dict[str, Any] | None = None,
    lanes: dict[str, int] | None = None,
    roads: Mapping[str, Mapping[str, Any]] | None = None,
    **demand: Any,
) -> Level:
    """Four arms of 300 m, one lane each way, at 50 km/h. Roads and gates are named by compass.

    An arm with 0 `lanes` is left out. `roads` has further keys for some.
    """
    arms = {arm: count for arm, count in (dict.fromkeys(ARMS, 1) | (lanes or {})).items() if count}
    document = {
        "version": VERSION,
        "settings": {"speed_limit_kmh": 50, **(settings or {})},
        "junctions": {"centre": {"at": (0, 0), **junction}},
        "gates": {arm: {"at": ARMS[arm]} for arm in arms},
        "roads": {
            arm: {"from": arm, "to": "centre", "lanes": arms[arm], **(roads or {}).get(arm, {})}
            for arm in arms
        },
        **demand,
    }
    return level_from_document(document, "validation")


def count_an_hour(level: Level) -> Hour:
    runs = []
    for seed in SEEDS:
        simulation = Simulation(level, seed)
        simulation.run(WARM_UP_S)
        before = simulation.summary()["junctions"]["centre"]
        simulation.run(HOUR_S)
        runs.append((before, simulation.summary()["junctions"]["centre"]))

    def gain(table: str, row: int, key: str) -> float:
        return fmean(after[table][row][key] - before[table][row][key] for before, after in runs)

    first, ends = runs[0][0], [after for _, after in runs]
    moves = [(each["from"], each["to"]) for each in first["movements"]]
    return Hour(
        {move: gain("movements", row, "volume") for row, move in enumerate(moves)},
        {
            move: fmean(end["movements"][row]["control_delay"] or 0 for end in ends)
            for row, move in enumerate(moves)
        },
        {
            each["over"]: gain("crosswalks", row, "pedestrian_volume")
            for row, each in enumerate(first["crosswalks"])
        },
        fmean(end["control_delay"] or 0 for end in ends),
        fmean(end["pedestrian_wait"] or 0 for end in ends),
    )
