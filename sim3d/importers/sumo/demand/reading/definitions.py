"""What trips refer to by name: types, routes, stopping places and zones."""

import math
from functools import cache
from itertools import accumulate, product
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.demand.model import Edges, Place, Tally, VehicleType
from sim3d.importers.sumo.demand.reading.attributes import (
    as_number,
    number,
    required,
    text_of,
    time_of,
)
from sim3d.importers.sumo.demand.reading.vehicle_types import default_types, read_type
from sim3d.level.demand import MAX_ROUTE_ROADS

T = TypeVar("T")
BUS_STOPS = ("busStop", "trainStop")
STOPPING_PLACES = (*BUS_STOPS, "containerStop", "parkingArea", "chargingStation")


class Route(NamedTuple):
    edges: Edges
    stops: tuple[Element, ...] = ()
    is_shared: bool = False  # so the times of its stops count from each departure


class Choices(Generic[T]):
    """A distribution; or a single thing, as one with no other."""

    def __init__(self, members: list[T], weights: list[float] | None = None) -> None:
        self.members, self._sums = members, list(accumulate(weights or [1.0] * len(members)))
        if not members or not self._sums[-1] > 0:
            raise ValueError("it has no member with a probability above 0")

    def draw(self, random: Random) -> T:
        if len(self.members) == 1:
            return self.members[0]
        return random.choices(self.members, cum_weights=self._sums)[0]


class Definitions:
    TAGS = ("vType", "vTypeDistribution", "route", "routeDistribution", "taz", *STOPPING_PLACES)

    def __init__(self, net: Any, options: Element, tally: Tally) -> None:
        self._net, self._options, self._tally = net, options, tally
        self._types = {name: Choices([own]) for name, own in default_types(options).items()}
        self._routes: dict[str, Choices[Route]] = {}
        self._weights: dict[tuple[str, str], float] = {}
        self._places: dict[tuple[bool, str], Place] = {}
        self._zones: dict[str, tuple[Edges, Edges]] = {}
        self.edges = cache(self._edges)

    def add(self, element: Element) -> None:
        name, tag = required(element, "id"), element.tag
        self._weights[tag, name] = number(element, "probability", 1.0)
        if tag == "vType":
            self._types[name] = Choices([read_type(element, self._options)])
        elif tag == "vTypeDistribution":
            self._types[name] = self._type_distribution(element)
        elif tag == "taz":
            self._zones[name] = self._zone(element, "tazSource"), self._zone(element, "tazSink")
        elif tag in STOPPING_PLACES:
            is_for_buses = tag in BUS_STOPS
            self._places[is_for_buses, name] = self._on_lane(element)._replace(
                bus_stop=name * is_for_buses, title=text_of(element, "name")
            )
        else:
            self._routes[name] = self.routes_in(element, is_shared=True)

    def types(self, name: str) -> Choices[VehicleType]:
        return _find(self._types, name, "vehicle type")

    def routes(self, name: str) -> Choices[Route]:
        return _find(self._routes, name, "route")

    def routes_in(self, element: Element, *, is_shared: bool) -> Choices[Route]:
        """Of a route, or of a distribution."""
        if element.tag == "route":
            if "refId" in element.attrib:
                return self.routes(text_of(element, "refId"))
            edges = self.edges(required(element, "edges"))
            rounds = 1 + int(number(element, "repeat", 0))
            most = max(MAX_ROUTE_ROADS // len(edges), 1)
            if rounds > most:
                cause = f"Routes that repeat, cut short at {MAX_ROUTE_ROADS} edges"
                self._tally.add(cause, text_of(element, "id"))
            return Choices([_repeated(element, Route(edges, (), is_shared), min(rounds, most))])
        names, weights = self._members_of(element, "route")
        members = [self.routes(name).members[0] for name in names]
        for route in element.findall("route"):
            members.append(self.routes_in(route, is_shared=is_shared).members[0])
            weights.append(number(route, "probability", 1.0))
        return Choices(members, weights)

    def edge(self, name: str) -> Any:
        if not self._net.hasEdge(name) or self._net.getEdge(name).getFunction():
            raise ValueError(f"the network has no edge {name!r:.60}")
        return self._net.getEdge(name)

    def place_of(self, element: Element) -> Place | None:
        """The stopping place that a stop or a stage names, or else its place on a lane."""
        for key in (key for key in STOPPING_PLACES if key in element.attrib):
            name = text_of(element, key)
            if (key in BUS_STOPS, name) not in self._places:
                raise ValueError(f"no {key} is named {name!r:.60}")
            return self._places[key in BUS_STOPS, name]
        return self._on_lane(element) if element.attrib.keys() & {"lane", "edge"} else None

    def ends_of(self, element: Element, key: str) -> Edges | None:
        """The edges among which a trip may begin or end; `key` is "from" or "to"."""
        if key in element.attrib:
            return self.edges(required(element, key))
        if name := text_of(element, f"{key}Junction") or text_of(element, f"{key}Taz"):
            if name in self._zones or not self._net.hasNode(name):
                return _find(self._zones, name, "junction or zone")[key == "to"]
            node = self._net.getNode(name)
            edges = node.getIncoming() if key == "to" else node.getOutgoing()
            return tuple(edge.getID() for edge in edges if not edge.getFunction())
        return None

    def along(self, edge: str, text: str, key: str) -> float:
        """A position on an edge, as a distance from its start."""
        length_m = self.edge(edge).getLength()
        words = {"base": 0.0, "max": length_m, "last": 0.0, "free": 0.0, "stop": 0.0}
        if text in words or text in ("random", "random_free", "center", "splitFront"):
            return words.get(text, length_m / 2)
        along_m = as_number(text, key, -math.inf)
        return min(max(along_m + length_m * (along_m < 0), 0.0), length_m)

    def _edges(self, names: str) -> Edges:
        return tuple(self.edge(name).getID() for name in names.split())

    def _on_lane(self, element: Element) -> Place:
        edge = text_of(element, "edge") or required(element, "lane").rpartition("_")[0]
        if "edge" not in element.attrib and not self._net.hasEdge(edge):
            raise ValueError(f"the network has no lane {text_of(element, 'lane')!r:.60}")
        return Place(edge, self.along(edge, text_of(element, "endPos") or "max", "endPos"))

    def _type_distribution(self, element: Element) -> Choices[VehicleType]:
        names, weights = self._members_of(element, "vType")
        for own in element.findall("vType"):
            if "refId" not in own.attrib:
                self.add(own)
            names.append(text_of(own, "refId") or text_of(own, "id"))
            weights.append(number(own, "probability", 1.0))
        return Choices([self.types(name).members[0] for name in names], weights)

    def _members_of(self, element: Element, tag: str) -> tuple[list[str], list[float]]:
        """Those that a distribution names in an attribute, with their probabilities."""
        names = text_of(element, f"{tag}s").split()
        given = text_of(element, "probabilities").split()
        weights = [as_number(each, "probabilities") for each in given[: len(names)]]
        return names, weights + [
            self._weights.get((tag, name), 1.0) for name in names[len(given) :]
        ]

    def _zone(self, element: Element, tag: str) -> Edges:
        own = (required(each, "id") for each in element.findall(tag))
        return self.edges(" ".join([text_of(element, "edges"), *own]))


def _repeated(element: Element, route: Route, rounds: int) -> Route:
    """With its stops."""
    cycle_s, stops = time_of(element, "cycleTime", 0.0), []
    for later_s, stop in product((cycle_s * at for at in range(rounds)), element.findall("stop")):
        stops.append(Element(stop.tag, stop.attrib))
        if "until" in stop.attrib:
            stops[-1].set("until", str(time_of(stop, "until", 0.0) + later_s))
    is_ring = rounds > 1 and route.edges[0] == route.edges[-1]
    edges = route.edges + route.edges[is_ring:] * (rounds - 1)
    return route._replace(edges=edges, stops=tuple(stops))


def _find(known: dict[str, T], name: str, what: str) -> T:
    if name not in known:
        raise ValueError(f"no {what} is named {name!r:.60}")
    return known[name]
