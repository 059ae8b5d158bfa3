"""How long a vehicle stands at each of its stops."""

from typing import Any

from sim3d.importers.sumo.demand.model import Stop, Trip
from sim3d.importers.sumo.demand.writing.run_length import free_time_s

LONGEST_STAY_S = 240.0  # SUMO moves on those who are held up for 300 s, and here nothing does


def stays_of(trip: Trip, net: Any) -> tuple[tuple[Stop, ...], bool]:
    """Its stops with none too long, and whether any was cut. Later times come forward with it.

    Only a bus waits for a time. Any other stands for as long as it would after an open road.
    """
    stops, left_s, cut_s, reached = [], 0.0, 0.0, 0
    for place, duration_s, until_s in trip.stops:
        at = (
            trip.edges.index(place.edge, reached) if place.edge in trip.edges[reached:] else reached
        )
        came_s = left_s + free_time_s(net, trip.edges[reached:at], trip.vehicle_type)
        wanted_s = max(duration_s, until_s - cut_s - came_s)
        stay_s = min(wanted_s, LONGEST_STAY_S)
        left_s, cut_s, reached = came_s + stay_s, cut_s + wanted_s - stay_s, at
        if trip.runs_a_line:
            stops.append(Stop(place, min(duration_s, stay_s), max(until_s - cut_s, 0.0)))
        else:
            stops.append(Stop(place, stay_s, 0.0))
    return tuple(stops), cut_s > 0
