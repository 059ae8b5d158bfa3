"""How long a scenario with no end must run, for its last trip to finish."""

import math
from functools import cache
from typing import Any

from sim3d.importers.sumo.demand.model import Demand, Edges, Person, Trip, VehicleType
from sim3d.importers.sumo.streets.fitted import FittedStreets

IN_TRAFFIC = 3.0  # times as long as on empty streets
AS_THE_CROW_FLIES_MPS = 0.6  # of a slow walker, with corners and kerbs
RIDE_S = 600.0
BACKLOG = 0.25  # of the time over which trips set out, for queues at the gates to clear
LEAST_S = 120.0


def run_length_s(demand: Demand, streets: FittedStreets) -> float:
    scenario = demand.scenario
    if scenario.end_s is not None:
        return scenario.end_s - scenario.begin_s
    free_s = cache(lambda edges, own: free_time_s(scenario.net, edges, own))

    def drive_s(trip: Trip) -> float:
        stays_s = sum(stop.duration_s for stop in trip.stops)
        stays_s += max((stop.until_s for stop in trip.stops), default=0)
        return IN_TRAFFIC * free_s(trip.edges, trip.vehicle_type) + stays_s

    def walk_s(person: Person) -> float:
        ends = (streets.point_of(end.edge, end.along_m) for end in (person.start, person.end))
        return math.dist(*ends) / AS_THE_CROW_FLIES_MPS + RIDE_S * len(person.rides)

    starts_s = [each.depart_s for each in demand.trips] + [each.depart_s for each in demand.people]
    ends_s = [trip.depart_s + drive_s(trip) for trip in demand.trips]
    ends_s += [person.depart_s + walk_s(person) for person in demand.people]
    backlog_s = BACKLOG * (max(starts_s, default=0) - min(starts_s, default=0))
    return 60 * math.ceil((max(ends_s, default=0) + max(backlog_s, LEAST_S)) / 60)


def free_time_s(net: Any, edges: Edges, own: VehicleType) -> float:
    return sum(
        edge.getLength() / max(min(edge.getSpeed(), own.top_speed_mps), 1.0)
        for edge in map(net.getEdge, edges)
    )
