"""Bus stops where they fit, and a line for the buses that share a route and its stops."""

from collections import Counter, defaultdict
from typing import NamedTuple

from sim3d.errors import LevelError
from sim3d.importers.sumo.demand.model import Demand, Place, Trip
from sim3d.importers.sumo.demand.writing.kerbs import FARTHEST_M, MOVED_M, Kerbs, Stretch
from sim3d.importers.sumo.streets.places import Document, Drive
from sim3d.importers.text import one_line
from sim3d.importers.writing import MAX_TITLE
from sim3d.level.transit import MAX_CALLS, MAX_LINES, MAX_STOPS, MOST_PLACES, USUAL_PLACES, BusStop
from sim3d.network.kerbside.stops import PLACE_M, PLAIN_ROOM_M, Stop, place_stops
from sim3d.network.roads.legs import Leg

SHARING_M = 25.0  # a stop that is there already is worth going so much farther to
GATHERING_S = 900.0
WANT_M = 2.0  # for each person that a stop has no place for
BOARDING_S = 0.2, 30.0  # the least and the most
MOST_PASSENGERS = 200
DAY_S = 86_400.0


class Line(NamedTuple):
    key: str
    trips: list[Trip]
    calls: list[tuple[Place, str]]  # each of SUMO's stops that it serves, and the level's for that


class Buses:
    def __init__(self, demand: Demand, kerbs: Kerbs) -> None:
        self._kerbs, self._tally, self._crowds = kerbs, demand.tally, _crowds_of(demand)
        self._placed: dict[Leg, list[Stop]] = defaultdict(list)
        self.stop_entries: Document = {}
        self.line_entries: Document = {}
        self.lines: list[Line] = []

    def add_line(self, trips: list[Trip], drive: Drive, kind: str) -> bool:
        """With the stops of the first trip. Returns whether any of their stops has a place."""
        first, key = trips[0], f"line_{len(self.lines) + 1}"
        calls, times = list[tuple[Place, str]](), list[list[float]]()
        stretches, reached = self._kerbs.along(drive), (0, 0.0)
        for index, (place, duration_s, until_s) in enumerate(first.stops):
            has_room = index < MAX_CALLS and len(self.lines) < MAX_LINES
            found = self._stop_near(place, stretches, reached) if has_room else None
            if found is None or (
                calls and calls[-1][1] == found[1].name and found[0] != reached[0]
            ):
                cause = "Calls left out, as their stop fits nowhere near on the route"
                self._tally.add(cause, place.bus_stop or place.edge, len(trips))
                continue
            if not calls or calls[-1][1] != found[1].name:
                times.append([0.0, 0.0])
            times[-1] = [times[-1][0] + duration_s, max(times[-1][1], until_s)]
            calls.append((place, found[1].name))
            reached = found[0], found[1].along_m
        if not calls:
            return False
        names = [name for _, name in calls]
        dwells_s, leaves_s = ([min(round(each[at], 2), DAY_S) for each in times] for at in (0, 1))
        self.lines.append(Line(key, trips, calls))
        self.line_entries[key] = {
            "name": one_line(first.line or first.name)[:MAX_TITLE],
            "from": drive.gate,
            "route": list(drive.route),
            "to": drive.to,
            "kind": kind,
            "capacity": min(max(first.vehicle_type.capacity, 1), MOST_PASSENGERS),
            "boarding_s": min(max(first.vehicle_type.boarding_s, BOARDING_S[0]), BOARDING_S[1]),
            "at_s": [round(trip.depart_s, 2) for trip in trips],
            "stops": [name for at, name in enumerate(names) if not at or name != names[at - 1]],
        } | {key: each for key, each in (("dwell_s", dwells_s), ("leave_s", leaves_s)) if any(each)}
        return True

    def _stop_near(
        self, place: Place, stretches: list[Stretch], reached: tuple[int, float]
    ) -> tuple[int, Stop] | None:
        """The nearest that the bus has yet to pass, with its step of the route."""
        choices: list[tuple[float, Stretch, Stop | None]] = []
        crowd = self._crowds[place.bus_stop or place.edge]
        roomy = [_with_room_for(crowd, stretch) for stretch in stretches[reached[0] :]]
        for stretch in self._kerbs.near(roomy, place.edge, place.along_m):
            choices.append((stretch.apart_m + SHARING_M, stretch, None))
            for other in self._placed[stretch.leg]:
                choices.append(
                    (stretch.apart_m + abs(other.along_m - stretch.wanted_m), stretch, other)
                )
        for _, stretch, shared in sorted(
            choices, key=lambda each: each[0] + _want_m(crowd, each[1])
        ):
            entry = _entry_of(place, stretch)
            stop = shared or self._fit(stretch.leg, entry)
            if stop is None or not stretch.first_m - 1 <= stop.along_m <= stretch.last_m + 1:
                continue
            moved_m = stretch.apart_m + abs(stop.along_m - stretch.wanted_m)
            if (stretch.step, stop.along_m) >= reached and moved_m < FARTHEST_M:
                if not shared:
                    self.stop_entries[stop.name] = entry
                    self._placed[stretch.leg].append(stop)
                    if moved_m > MOVED_M:
                        cause = f"Bus stops moved over {MOVED_M:g} m, to where they fit"
                        self._tally.add(cause, place.bus_stop or place.edge)
                own = self.stop_entries[stop.name]
                if crowd > own.get("capacity", USUAL_PLACES):
                    own["capacity"] = MOST_PLACES
                return stretch.step, stop
        return None

    def _fit(self, leg: Leg, entry: Document) -> Stop | None:
        """A new stop, unless the road refuses it, or one that is there is too close."""
        entries = {stop.name: self.stop_entries[stop.name] for stop in self._placed[leg]}
        entries[f"stop_{len(self.stop_entries) + 1}"] = entry
        specs = {name: BusStop.model_validate(each) for name, each in entries.items()}
        try:
            stops = place_stops(self._kerbs.level.model_copy(update={"bus_stops": specs}), [leg])
        except LevelError:
            return None
        return stops[-1] if len(self.stop_entries) < MAX_STOPS else None


def _crowds_of(demand: Demand) -> Counter[str]:
    """About the most people who wait at each stop at once. SUMO's never give up at a full one."""
    coming = Counter(
        (ride.start.bus_stop or ride.start.edge, person.depart_s // GATHERING_S)
        for person in demand.people
        for ride in person.rides
    )
    crowds = Counter[str]()
    for (stop, _), people in coming.items():
        crowds[stop] = max(crowds[stop], min(people, MOST_PLACES))
    return crowds


def _with_room_for(crowd: int, stretch: Stretch) -> Stretch:
    """People wait in a row from the bus's nose on, so a busy stop lies early on its road."""
    earliest_m = max(stretch.first_m, PLAIN_ROOM_M[0])
    last_m = max(stretch.line.length - crowd * PLACE_M, earliest_m)
    return stretch._replace(last_m=min(stretch.last_m, last_m))


def _want_m(crowd: int, stretch: Stretch) -> float:
    """How much farther it is worth going, for a stop that would hold them all."""
    return WANT_M * max(crowd - (stretch.line.length - stretch.wanted_m) / PLACE_M, 0)


def _entry_of(place: Place, stretch: Stretch) -> Document:
    entry = {
        "name": one_line(place.title or place.bus_stop)[:MAX_TITLE],
        "road": stretch.leg.road,
        "towards": stretch.leg.far.place,
        "at": stretch.point_at(stretch.wanted_m),
    }
    return entry | ({"bay": False} if stretch.leg.far.section.parking_m(1) else {})
