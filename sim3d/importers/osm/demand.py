"""A light daytime demand: through traffic by class of road, local traffic and people by length."""

import math
from collections.abc import Iterator
from typing import Any

import shapely

from sim3d.importers.osm.fitting.drafting import Draft
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.parts import Edge
from sim3d.importers.osm.land import Land
from sim3d.importers.osm.source.streets import MOTORWAY
from sim3d.network.diagnosis import Diagnosis, links_of
from sim3d.network.reachability import reached
from sim3d.network.roads.legs import Leg
from sim3d.network.vehicle_kinds import CARS
from sim3d.network.walkways.doors import DEPTH_M

# Vehicles an hour in each lane that comes in at a gate, by the rank of its class.
PER_LANE_HOUR = (0, 15, 50, 70, 80, 120, 600)
BUSY_LANES = 2  # more than these add little at such an hour
SLIP_ROAD_PER_HOUR = 150
MOST_PER_KM_HOUR = 220  # from all the gates, for each kilometre of street
MOST_GOALS = 6
VEHICLES_PER_KM, PEOPLE_PER_KM = 6.0, 30.0
ERRANDS, PEOPLE_PER_FRONT = 0.7, 2
TOWN_KM = 5.0  # beyond this much road, numbers grow only as the square root of its length


def choose_demand(graph: Graph, draft: Draft, diagnosis: Diagnosis, land: Land) -> dict[str, Any]:
    walked = [edge for edge in graph.edges if any(edge.sidewalks)]
    people = _number(walked, PEOPLE_PER_KM)
    population = {
        "vehicles": _number(list(graph.edges), VEHICLES_PER_KM),
        "pedestrians": people,
        "errands": _errand_share(walked, land, people),
        "pairs": 0.15,
        "slow": 0.1,
    }
    return {"population": population, "arrivals": _arrivals(graph, draft, diagnosis)}


def _errand_share(walked: list[Edge], land: Land, people: int) -> float:
    """With few doors, a usual share of errands would draw crowds to each."""
    if not land.buildings or not people:
        return ERRANDS
    walls = shapely.STRtree([shapely.Polygon(each["outline"]) for each in land.buildings])
    reaches_m = [edge.reach_m + DEPTH_M for edge in walked]
    fronts = set(walls.query([edge.sketch for edge in walked], "dwithin", reaches_m)[1])
    return round(min(ERRANDS, PEOPLE_PER_FRONT * len(fronts) / people), 2)


def _number(edges: list[Edge], per_km: float) -> int:
    km = sum(edge.length_m for edge in edges) / 1000
    return math.ceil(per_km * min(km, math.sqrt(km * TOWN_KM)))


def _arrivals(graph: Graph, draft: Draft, diagnosis: Diagnosis) -> list[dict[str, Any]]:
    """A small map is mostly junctions, so it takes less through traffic."""
    streets_km = sum(edge.length_m for edge in graph.edges if edge.street.rank < MOTORWAY) / 1000
    streams = list(_streams(draft, diagnosis))
    local = [stream for stream, rank in streams if rank < MOTORWAY]
    total = sum(stream["per_hour"] for stream in local)
    for stream in local:
        stream["per_hour"] = math.ceil(
            stream["per_hour"] * min(MOST_PER_KM_HOUR * streets_km / total, 1)
        )
    return [stream for stream, _ in streams]


def _streams(draft: Draft, diagnosis: Diagnosis) -> Iterator[tuple[dict[str, Any], int]]:
    """Each with the rank of its road."""

    def flow(gate: Leg, lanes: int) -> int:
        street = draft.ends[gate.road][0].edge.street
        per_hour = PER_LANE_HOUR[street.rank] * min(lanes, BUSY_LANES)
        return min(per_hour, SLIP_ROAD_PER_HOUR) if street.is_link else per_hour

    gates, links = (
        [leg for leg in diagnosis.legs if not leg.spec],
        links_of(diagnosis.junctions, CARS),
    )
    draws = {gate: flow(gate, gate.lanes_in) for gate in gates}
    for gate in (gate for gate in gates if flow(gate, gate.far.lanes_in)):
        onward = reached([gate.far], links)
        goals = [goal for goal in gates if goal in onward and goal is not gate and draws[goal]]
        goals = sorted(goals, key=lambda goal: -draws[goal])[:MOST_GOALS]
        # No more come in than the roads out would usually carry.
        if per_hour := min(flow(gate, gate.far.lanes_in), sum(draws[goal] for goal in goals)):
            shares = {goal.place: draws[goal] for goal in goals}
            stream = {"gate": gate.place, "per_hour": per_hour, "to": shares}
            yield stream, draft.ends[gate.road][0].edge.street.rank
