"""The trips of vehicles, gathered by route into departures and bus lines."""

from collections import defaultdict
from functools import cache

from sim3d.importers.sumo.demand.model import Demand, Place, Trip
from sim3d.importers.sumo.demand.writing.buses import Buses
from sim3d.importers.sumo.demand.writing.drivers import Types
from sim3d.importers.sumo.demand.writing.kerbs import MOVED_M, Kerbs, Stretch
from sim3d.importers.sumo.demand.writing.stays import LONGEST_STAY_S, stays_of
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.places import Document, Drive
from sim3d.level.demand import MAX_ROUTE_ROADS

PASSING_ROOM_M = 30.0, 50.0  # before and beyond its nose, so that a truck can get round too

Groups = dict[tuple[object, ...], list[Trip]]


def drives_of(demand: Demand, streets: FittedStreets) -> dict[Drive, list[Trip]]:
    drive_of, found = cache(streets.drive), defaultdict(list)
    for trip in demand.trips:
        drive = drive_of(trip.edges, trip.kind, trip.start_m, trip.end_m)
        if drive and len(drive.route) <= MAX_ROUTE_ROADS:
            found[drive].append(trip)
        else:
            demand.tally.add("Left out, as these streets have no way along their route", trip.name)
    return found


class Timetable:
    def __init__(self, demand: Demand, kerbs: Kerbs) -> None:
        self._demand, self._kerbs = demand, kerbs
        self.types, self.buses = Types(demand.tally), Buses(demand, kerbs)
        self.departures: list[Document] = []

    def add(self, drive: Drive, trips: list[Trip]) -> None:
        """Cyclists are kept apart, as they have a queue of their own at a gate."""
        groups: Groups = defaultdict(list)
        for trip in trips:
            service = (trip.vehicle_type, trip.line) if trip.runs_a_line else None
            groups[trip.kind == "bicycle", trip.stops, service].append(trip)
        for group in groups.values():
            group[0] = group[0]._replace(stops=stays_of(group[0], self._demand.scenario.net))
            kinds = [self.types.name_of(trip.vehicle_type, trip.kind) for trip in group]
            if group[0].runs_a_line and self.buses.add_line(group, drive, kinds[0]):
                continue
            entry = {
                "gate": drive.gate,
                "route": list(drive.route),
                "to": drive.to,
                "kind": kinds if len(set(kinds)) > 1 else kinds[0],
                "at_s": [round(trip.depart_s, 2) for trip in group],
            }
            stops = group[0].stops and not group[0].runs_a_line and self._deliveries(drive, group)
            self.departures.append(entry | ({"deliveries": stops} if stops else {}))

    def _deliveries(self, drive: Drive, trips: list[Trip]) -> list[Document]:
        """One on each road at most, so two on the same road become one."""
        trip, tally = trips[0], self._demand.tally
        whole, made = self._kerbs.along(drive), dict[int, Document]()
        for place, stay_s, _ in trip.stops:
            stretch = self._kerb_for(place, whole[max(made, default=0) :])
            if stretch is None or trip.kind == "bicycle":
                cause = "cyclists make none" if stretch else "no kerb of their route is near"
                tally.add(f"Stops on a lane left out, as {cause}", trip.name, len(trips))
                continue
            if stretch.apart_m > MOVED_M:
                moved = f"Stops on a lane moved over {MOVED_M:g} m, to where they fit"
                tally.add(moved, trip.name, len(trips))
            at = stretch.point_at(stretch.wanted_m)
            own = made.setdefault(stretch.step, {"road": stretch.leg.road, "at": at, "stay_s": 0})
            own["stay_s"] = min(round(own["stay_s"] + stay_s, 2), LONGEST_STAY_S)
        return list(made.values())

    def _kerb_for(self, place: Place, ahead: list[Stretch]) -> Stretch | None:
        """On a road too short for others to get round, they wait behind it, as in SUMO."""
        near = self._kerbs.near(ahead, place.edge, place.along_m)
        if nearest := min(near, key=lambda each: each.apart_m, default=None):
            return next(self._kerbs.near([_passable(nearest)], place.edge, place.along_m), nearest)
        return None


def _passable(stretch: Stretch) -> Stretch:
    """The part of it where others have road to pull out, and to get back in before the junction."""
    return stretch._replace(
        first_m=max(stretch.first_m, PASSING_ROOM_M[0]),
        last_m=min(stretch.last_m, stretch.line.length - PASSING_ROOM_M[1]),
    )
