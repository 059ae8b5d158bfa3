"""Vehicles, trips and flows, as single trips along lists of edges."""

from functools import cache
from itertools import pairwise
from random import Random
from xml.etree.ElementTree import Element

from sim3d.importers.sumo.demand.model import Demand, Edges, Stop, Trip, VehicleType
from sim3d.importers.sumo.demand.reading.attributes import (
    LeftOutError,
    is_true,
    number,
    required,
    text_of,
    time_of,
)
from sim3d.importers.sumo.demand.reading.definitions import Choices, Definitions, Route
from sim3d.importers.sumo.demand.reading.flows import Clock
from sim3d.importers.sumo.demand.reading.routing import Router
from sim3d.importers.sumo.demand.reading.vehicle_types import BUSES, ROAD_CLASSES, kind_of

FASTEST_ROAD_MPS = 30.0  # types that can all go faster share their routes


class Vehicles:
    TAGS = ("vehicle", "trip", "flow")

    def __init__(self, demand: Demand, known: Definitions, clock: Clock, random: Random) -> None:
        self._demand, self._known, self._clock, self._random = demand, known, clock, random
        self._routers, self._gap_in = cache(self._router), cache(self._find_gap)

    def add(self, element: Element) -> None:
        name = required(element, "id")
        types = self._known.types(text_of(element, "type") or "DEFAULT_VEHTYPE")
        routes, made = self._routes_of(element), dict[tuple[VehicleType, Route | None], Trip]()
        for index, time_s in enumerate(self._clock.times_of(element, types.members[0].scale)):
            drawn = types.draw(self._random), routes.draw(self._random) if routes else None
            try:
                trip = made[drawn] = made.get(drawn) or self._trip(element, *drawn)
            except LeftOutError as cause:
                self._demand.tally.add(str(cause), name)
                continue
            own_name = f"{name}.{index}" if element.tag == "flow" else name
            depart_s = time_s - self._demand.scenario.begin_s
            self._demand.trips.append(trip._replace(name=own_name, depart_s=depart_s))

    def route_between(self, stages: list[Edges], own: VehicleType) -> Edges:
        top_mps = round(min(own.top_speed_mps, FASTEST_ROAD_MPS))
        if edges := self._routers(own.vehicle_class, top_mps).through(stages):
            return edges
        raise LeftOutError("Left out, as SUMO's network has no route for them")

    def _router(self, vehicle_class: str, top_mps: float) -> Router:
        return Router(self._demand.scenario.net, vehicle_class, top_mps)

    def _routes_of(self, element: Element) -> Choices[Route] | None:
        if "route" in element.attrib:
            return self._known.routes(text_of(element, "route"))
        for own in (each for each in element if each.tag in ("route", "routeDistribution")):
            return self._known.routes_in(own, is_shared=False)
        return None

    def _trip(self, element: Element, own: VehicleType, route: Route | None) -> Trip:
        if own.vehicle_class not in ROAD_CLASSES:
            raise LeftOutError(f"Not modelled: trips of the class {own.vehicle_class:.30}")
        began_s = self._clock.start_of(element, "begin" if element.tag == "flow" else "depart")
        stops = [self._stop(each, began_s) for each in element.findall("stop")]
        if route:
            stops[:0] = [
                self._stop(each, 0 if route.is_shared else began_s) for each in route.stops
            ]
        edges = route.edges if route else self.route_between(self._stages(element, stops), own)
        first = int(number(element, "departEdge", 0)) if _is_count(element, "departEdge") else 0
        last = int(number(element, "arrivalEdge", 0)) if _is_count(element, "arrivalEdge") else None
        edges = edges[min(first, len(edges) - 1) :][
            : last if last is None else max(last - first, 0) + 1
        ]
        if gap := self._gap_in(edges):
            raise LeftOutError(f"Left out, as SUMO's network has no connection from {gap}")
        line, calls = text_of(element, "line"), any(stop.place.bus_stop for stop in stops)
        kind = kind_of(own, calls and (bool(line) or own.vehicle_class in BUSES))
        start, end = text_of(element, "departPos") or "base", text_of(element, "arrivalPos")
        start_m = self._known.along(edges[0], start, "departPos")
        end_m = -1.0 if end in ("", "max") else self._known.along(edges[-1], end, "arrivalPos")
        made = tuple(
            stop for stop in stops if stop.duration_s or stop.until_s or stop.place.bus_stop
        )
        return Trip("", 0.0, own, kind, edges, start_m, end_m, made, line)

    def _stop(self, element: Element, began_s: float) -> Stop:
        """One that is not made here lasts no time, but still guides the route."""
        place = self._known.place_of(element)
        if place is None:
            raise ValueError("a stop needs a lane, an edge or a stopping place")
        if "speed" in element.attrib:  # a waypoint
            return Stop(place._replace(bus_stop=""), 0.0, 0.0)
        is_parked = is_true(element, "parking") or "parkingArea" in element.attrib
        if is_parked and not place.bus_stop:
            self._demand.tally.add("Not modelled: stops off the road, which drivers pass by")
            return Stop(place, 0.0, 0.0)
        if text_of(element, "triggered") not in ("", "false", "0"):
            self._demand.tally.add("Not modelled: waits at a stop for a trigger")
        until_s = time_of(element, "until", began_s) - began_s
        return Stop(place, max(time_of(element, "duration", 0.0), 0.0), max(until_s, 0.0))

    def _stages(self, element: Element, stops: list[Stop]) -> list[Edges]:
        if any(key.endswith(("XY", "LonLat")) for key in element.attrib):
            raise LeftOutError("Left out, as they give their ends by coordinates")
        via = self._known.edges(text_of(element, "via")) or [stop.place.edge for stop in stops]
        start, end = (self._known.ends_of(element, key) for key in ("from", "to"))
        if not via and (start is None or end is None):
            raise ValueError("it needs a route, or `from` and `to`")
        return [each for each in (start, *((edge,) for edge in via), end) if each is not None]

    def _find_gap(self, edges: Edges) -> str:
        for before, after in pairwise(map(self._known.edge, edges)):
            if after not in before.getOutgoing():
                return f"{before.getID()} to {after.getID()}"
        return ""


def _is_count(element: Element, key: str) -> bool:
    return text_of(element, key).isdecimal()
