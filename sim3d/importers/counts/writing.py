"""Writes the level for an hour's flows."""

from dataclasses import dataclass

from sim3d.importers import compass
from sim3d.importers.compass import COMES_FROM, SIDES, Arm, Keys, entry_of, exit_of, road_on
from sim3d.importers.counts.greens import Greens
from sim3d.importers.counts.lanes import Approach, Flows, exit_lanes
from sim3d.importers.writing import array, table

ARM_M = 250
SUV_SHARE = 0.3  # of what trucks leave over
RUN_S = 3600


@dataclass(frozen=True)
class Assumptions:
    drive: str
    speed_limit_kmh: float
    pedestrians_per_hour: float
    trucks_percent: float


def level_body(
    flows: Flows, approaches: dict[str, Approach], assumed: Assumptions, greens: Greens | None
) -> list[str]:
    lanes_in = {COMES_FROM[bound]: each.full_lanes for bound, each in approaches.items()}
    lanes_out = exit_lanes(approaches)
    arms = {
        side: Arm(ARM_M, lanes_in.get(side, 0), lanes_out.get(side, 0))
        for side in SIDES
        if side in lanes_in or side in lanes_out
    }
    people = round(assumed.pedestrians_per_hour / len(arms), 3)
    walkers: list[tuple[Keys, str]] = [({"gate": side, "per_hour": people}, "") for side in arms]
    settings = {"drive": assumed.drive, "speed_limit_kmh": assumed.speed_limit_kmh, "run_s": RUN_S}
    return [
        *array("arrivals", [(_stream(m, flow), m) for m, flow in flows.items() if flow]),
        *array("pedestrian_arrivals", walkers if people else []),
        *table("settings", settings),
        *table("population", {"mix": _mix(assumed.trucks_percent)}),
        *compass.crossroads(arms, _junction(approaches, greens)),
    ]


def _mix(trucks_percent: float) -> dict[str, float]:
    others = 100 - trucks_percent
    return {"car": others * (1 - SUV_SHARE), "suv": others * SUV_SHARE, "truck": trucks_percent}


def _stream(movement: str, flow: float) -> Keys:
    keys: Keys = {"gate": entry_of(movement), "per_hour": round(flow, 3)}
    if movement[2] == "U":  # too tight for a truck
        return keys | {"turns": {"back": 1}, "mix": _mix(0)}
    return keys | {"to": exit_of(movement)}


def _junction(approaches: dict[str, Approach], greens: Greens | None) -> Keys:
    roads = {bound: road_on(COMES_FROM[bound]) for bound in approaches}
    keys: Keys = {
        "plan": "concurrent",
        "protected": [roads[bound] for bound, each in approaches.items() if each.has_arrow] or None,
    }
    if greens:
        keys["arrow_s"] = greens.arrow_s
        keys["greens_s"] = {roads[bound]: green for bound, green in greens.by_bound.items()}
    for bound, approach in approaches.items():
        pockets = {f"{compass.TURNS[turn]}_m": m for turn, m in approach.pockets_m.items()}
        keys[f"pockets.{roads[bound]}"] = pockets or None
    for bound, approach in approaches.items():
        uses = [
            " ".join(_way_out(bound + turn, approaches) for turn in use) for use in approach.uses
        ]
        keys[f"lane_use.{roads[bound]}"] = uses
    return keys


def _way_out(movement: str, approaches: dict[str, Approach]) -> str:
    """Where only two roads meet, the way on is `straight` however it bends."""
    sides = {*map(COMES_FROM.__getitem__, approaches), *exit_lanes(approaches)}
    return compass.TURNS[movement[2]] if len(sides) > 2 else road_on(exit_of(movement))
