"""A scenario's trips, on SUMO's edges. Times count from its beginning."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sim3d.importers.sumo.scenario import Scenario

Edges = tuple[str, ...]
MOST_NAMED = 3


class VehicleType(NamedTuple):
    name: str
    vehicle_class: str
    length_m: float
    min_gap_m: float
    acceleration_mps2: float
    top_speed_mps: float
    speed_factor: float
    speed_spread: float
    tau_s: float
    sigma: float
    capacity: int
    boarding_s: float
    scale: float


class Place(NamedTuple):
    edge: str
    along_m: float
    bus_stop: str = ""
    title: str = ""


class Stop(NamedTuple):
    place: Place
    duration_s: float
    until_s: float  # after the vehicle's departure; 0 for none


class Trip(NamedTuple):
    name: str
    depart_s: float
    vehicle_type: VehicleType
    kind: str
    edges: Edges
    start_m: float
    end_m: float  # back from the edge's end, if it is negative
    stops: tuple[Stop, ...]
    line: str

    @property
    def runs_a_line(self) -> bool:
        return self.kind == "bus" and any(stop.place.bus_stop for stop in self.stops)


class Ride(NamedTuple):
    start: Place
    end: Place
    lines: frozenset[str]  # or vehicles; empty for any
    intended: str  # a vehicle


class Person(NamedTuple):
    name: str
    depart_s: float
    start: Place
    end: Place
    rides: tuple[Ride, ...]


class Tally:
    """What was left out or changed, with the names of a few."""

    def __init__(self) -> None:
        self._counts, self._names = Counter[str](), dict[str, list[str]]()

    def add(self, what: str, name: str = "", count: int = 1) -> None:
        self._counts[what] += count
        names = self._names.setdefault(what, [])
        if name and name not in names and len(names) <= MOST_NAMED:
            names.append(name)

    def lines(self) -> list[str]:
        return [f"{what}: {n:,}{self._some_of(what)}." for what, n in self._counts.items() if n]

    def _some_of(self, what: str) -> str:
        names = [f"{name:.60}" for name in self._names[what]]
        names[MOST_NAMED:] = ["and more"] * (len(names) > MOST_NAMED)
        return f" ({', '.join(names)})" if names else ""


@dataclass
class Demand:
    scenario: Scenario
    trips: list[Trip] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)

    @property
    def usage(self) -> Counter[tuple[Edges, str]]:
        """How many of each kind drive each route."""
        return Counter((trip.edges, trip.kind) for trip in self.trips)

    @property
    def bus_stops(self) -> set[Place]:
        """Where buses call. Each needs a sidewalk."""
        return {stop.place for trip in self.trips if trip.runs_a_line for stop in trip.stops}
