"""Writes the level for a counted hour."""

from sim3d.importers import compass
from sim3d.importers.compass import COMES_FROM, SIDES, Arm, Keys, entry_of, exit_of, road_on
from sim3d.importers.counts.greens import Greens
from sim3d.importers.counts.lanes import Approach, exit_lanes
from sim3d.importers.counts.site import Site
from sim3d.importers.counts.streams import RUN_S, mix_of, people_streams, vehicle_streams
from sim3d.importers.writing import MAX_TITLE, array, table

ARM_M = 250


def level_body(
    site: Site, approaches: dict[str, Approach], widen_m: float, greens: Greens | None
) -> list[str]:
    lanes_in = {COMES_FROM[bound]: each.full_lanes for bound, each in approaches.items()}
    lanes_out = exit_lanes(approaches)
    names = {side: name[:MAX_TITLE] for side, name in site.streets.items()}
    cycling = site.drive if site.has_cycle_lanes else None
    arms = {
        side: Arm(ARM_M, lanes_in.get(side, 0), lanes_out.get(side, 0), names.get(side), cycling)
        for side in SIDES
        if side in lanes_in or side in lanes_out
    }
    settings = {"drive": site.drive, "speed_limit_kmh": site.speed_limit_kmh, "run_s": RUN_S}
    junction = {
        "name": site.name[:MAX_TITLE] or None,
        "widen_m": widen_m or None,
        **_junction(approaches, greens),
    }
    return [
        *array("arrivals", vehicle_streams(site.demand)),
        *array("pedestrian_arrivals", people_streams(site.demand, list(arms))),
        *table("settings", settings),
        *table("population", {"mix": mix_of(site.demand.trucks_percent)}),
        *compass.crossroads(arms, junction, array("counts", _counts(site))[1:]),
    ]


def _counts(site: Site) -> list[tuple[Keys, str]]:
    roads = {m: {"from": road_on(entry_of(m)), "to": road_on(exit_of(m))} for m in site.flows}
    return [({**roads[m], "per_hour": round(n, 3), "label": m}, "") for m, n in site.flows.items()]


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
