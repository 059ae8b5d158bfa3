"""Those who are on the streets from the start: local traffic, and people on foot."""

import math
from typing import Any

from sim3d.importers.osm.demand.activity import Activity
from sim3d.importers.road_graph.passes import Fitted
from sim3d.level.demand import Population
from sim3d.network.kerbside.parking import place_bays
from sim3d.network.tables.demand import kinds_let_in
from sim3d.network.vehicle_kinds import BICYCLES, MOTOR, names_of

# By the rank of a road's class. A side street's goes from a half to one, with its buildings.
POPULARITY = (0.5, 0.5, 2.5, 4.0, 5.0, 4.0, 8.0)
CYCLEWAY_POPULARITY = 2.0
LOCAL_PER_HOUR = 40.0  # on a road whose popularity is 1
LOCAL_SPEED_SHARE = 0.65  # of the limit, junctions included
CYCLING_SHARES = 0.04, 0.35  # of local traffic: in open country, and in a town centre
M2_PER_PERSON = 1500.0
PEOPLE_PER_KM = 10.0, 160.0  # the least, and the most
TOWN_KM = 5.0  # beyond this much road, the least grows only as the square root of its length
MOST_PEOPLE, MOST_PARKED = 1000, 200  # so that a recording of a large map can still be handled
ERRANDS, PEOPLE_PER_FRONT = 0.7, 4

Document = dict[str, Any]


def cycling_share(activity: Activity) -> float:
    least, most = CYCLING_SHARES
    return least + (most - least) * activity.bustle()


def motor_mix(kinds: int) -> dict[str, float]:
    usual = Population().mix.model_dump()
    return {name: usual[name] for name in names_of(kinds & MOTOR) if name in usual}


def local_traffic(fitted: Fitted, activity: Activity) -> tuple[dict[str, float], Document]:
    """Each road's popularity, and as many vehicles as give each the flow that goes with that."""
    popularities, count = {}, 0.0
    for road, edge in activity.edges.items():
        popularity = POPULARITY[edge.street.rank]
        if not any(kinds & MOTOR for kinds in edge.kinds):
            popularity = CYCLEWAY_POPULARITY
        elif edge.street.rank == 1:
            popularity = round(popularity * (1 + math.sqrt(activity.bustle(road))), 1)
        popularities[road] = popularity
        speed_m_per_hour = 1000 * LOCAL_SPEED_SHARE * edge.street.speed_kmh
        directions = sum(map(bool, edge.lanes)) / 2
        count += LOCAL_PER_HOUR * popularity * directions * edge.length_m / speed_m_per_hour
    kinds, share = kinds_let_in(fitted.streets.tables), cycling_share(activity)
    mix = motor_mix(kinds) | (
        {"bicycle": round(share / (1 - share), 2)} if kinds & BICYCLES else {}
    )
    return popularities, {"vehicles": math.ceil(count), "mix": mix} if mix else {}


def parked_share(fitted: Fitted) -> Document:
    bays = sum(map(len, place_bays(fitted.diagnosis.legs, [])))
    return (
        {"parked": round(MOST_PARKED / bays, 2)} if bays * Population().parked > MOST_PARKED else {}
    )


def people(activity: Activity) -> Document:
    km = activity.walked_m / 1000
    least, most = PEOPLE_PER_KM[0] * min(km, math.sqrt(km * TOWN_KM)), PEOPLE_PER_KM[1] * km
    count = math.ceil(
        min(least + sum(activity.floors_m2.values()) / M2_PER_PERSON, most, MOST_PEOPLE)
    )
    errands = ERRANDS
    if count and (fronts := activity.count_fronts()) is not None:
        errands = round(
            min(ERRANDS, PEOPLE_PER_FRONT * fronts / count), 2
        )  # or crowds would form at each
    return {"pedestrians": count, "errands": errands, "pairs": 0.15, "slow": 0.1}
