"""People's trips from door to door, with the line for each ride."""

from collections import defaultdict
from functools import cache

import numpy as np

from sim3d.importers.sumo.demand.model import Person, Place, Ride, Tally
from sim3d.importers.sumo.demand.writing.buses import Buses, Line
from sim3d.importers.sumo.demand.writing.kerbs import Kerbs
from sim3d.importers.sumo.streets.places import Document
from sim3d.jit import NONE
from sim3d.level.timetable import MAX_RIDES, MAX_TIMETABLES
from sim3d.network import build_network
from sim3d.network.timetables.walks import districts_of, doors_for

Leg = tuple[str, str, str]  # a line, and two of its stops


def walks_of(people: list[Person], kerbs: Kerbs, buses: Buses, tally: Tally) -> list[Document]:
    """The level's `pedestrian_departures`."""
    plans: dict[tuple[Place, Place, tuple[Ride, ...]], list[Person]] = defaultdict(list)
    for person in people:
        plans[person.start, person.end, person.rides].append(person)
    with_doors = kerbs.level_with({"population": {"errands": 1}, "bus_stops": buses.stop_entries})
    network = build_network(with_doors, kerbs.shapes)
    tables, districts = network.tables, districts_of(network.tables)
    of_stops = dict(zip(buses.stop_entries, districts[tables.stops["sidewalk"]], strict=True))
    point_of = cache(lambda place: np.round(kerbs.streets.point_of(place.edge, place.along_m), 1))
    ends = np.array([(point_of(start), point_of(end)) for start, end, _ in plans])
    leg_for = cache(lambda ride: _leg_for(ride, buses.lines))
    legs = [[*filter(None, map(leg_for, rides[:MAX_RIDES]))] for *_, rides in plans]
    visited = [{of_stops[stop] for leg in each for stop in leg[1:]} for each in legs]
    bound_to = np.array([each.pop() if len(each) == 1 else NONE for each in visited])
    can_ride, can_walk = (
        doors_for(tables, districts, ends * (1, network.hand), each)[:, 0] != NONE
        for each in (bound_to, np.full(len(plans), NONE))
    )
    entries: list[Document] = []
    for at, (first, *others) in enumerate(plans.values()):
        taken = legs[at] if can_ride[at] and bound_to[at] != NONE else []
        if not can_walk[at] or len(entries) == MAX_TIMETABLES:
            cause = "no sidewalks join their ends" if not can_walk[at] else "a level holds no more"
            tally.add(f"People left out, as {cause}", first.name, 1 + len(others))
            continue
        if lost := len(first.rides) - len(taken):
            cause = "Rides that are walked, as no bus here makes them"
            tally.add(cause, first.name, lost * (1 + len(others)))
        entry = {"from": ends[at, 0].tolist(), "to": ends[at, 1].tolist()}
        entry["at_s"] = [round(each.depart_s, 2) for each in (first, *others)]
        rides = [dict(zip(("line", "from", "to"), leg, strict=True)) for leg in taken]
        entries.append(entry | ({"rides": rides} if rides else {}))
    return entries


def _leg_for(ride: Ride, lines: list[Line]) -> Leg | None:
    """By the line of the bus that is intended; or else by the most frequent that will do."""
    best, most = None, (False, 0)
    for line in lines:
        names = {name for trip in line.trips for name in (trip.name, trip.line)}
        appeal = ride.intended in names - {""}, len(line.trips)
        if appeal > most and (not ride.lines or ride.lines & names):
            ahead = iter(line.calls)
            start, end = (
                next((stop for place, stop in ahead if _serves(place, wanted)), None)
                for wanted in (ride.start, ride.end)
            )
            if start and end and start != end:
                best, most = (line.key, start, end), appeal
    return best


def _serves(call: Place, wanted: Place) -> bool:
    return call.bus_stop == wanted.bus_stop if wanted.bus_stop else call.edge == wanted.edge
