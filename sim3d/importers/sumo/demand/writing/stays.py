"""How long a vehicle stands at each of its stops."""

from typing import Any

from sim3d.importers.sumo.demand.model import Stop, Trip
from sim3d.importers.sumo.demand.writing.run_length import free_time_s

LONGEST_STAY_S = 86_400.0


def stays_of(trip: Trip, net: Any) -> tuple[Stop, ...]:
    """Only a bus waits for a time. Any other stands for as long as it would after an open road."""
    stops, left_s, reached = [], 0.0, 0
    for place, duration_s, until_s in trip.stops:
        at = (
            trip.edges.index(place.edge, reached) if place.edge in trip.edges[reached:] else reached
        )
        came_s = left_s + free_time_s(net, trip.edges[reached:at], trip.vehicle_type)
        stay_s = min(max(duration_s, until_s - came_s), LONGEST_STAY_S)
        left_s, reached = came_s + stay_s, at
        if trip.runs_a_line:
            stops.append(Stop(place, min(duration_s, stay_s), min(until_s, LONGEST_STAY_S)))
        else:
            stops.append(Stop(place, stay_s, 0.0))
    return tuple(stops)
