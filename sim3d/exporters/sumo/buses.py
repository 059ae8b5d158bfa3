"""Bus stops, and the buses of each line."""

from typing import Any
from xml.etree.ElementTree import Element

from sim3d.exporters.sumo.demand import Demand
from sim3d.exporters.sumo.documents import add
from sim3d.exporters.sumo.driving import Route
from sim3d.exporters.sumo.net import Net
from sim3d.level.transit import BusLine
from sim3d.network.vehicle_kinds import BUS, LONGEST_M

LEAST_DWELL_S = 7.0  # for the doors, and to signal


def bus_stops(net: Net) -> Element:
    document = Element("additional")
    for (name, own), stop in zip(net.level.bus_stops.items(), net.tables.stops, strict=True):
        edge, along_m = net.place_on(stop["lane"], stop["along"])
        lane = next(
            (each for each in edge.lanes if net.streets.kinds_on(each) >> BUS & 1), stop["lane"]
        )
        add(
            *(document, "busStop"),
            id=name,
            name=own.name or None,
            lane=f"{edge.name}_{edge.index_of(lane)}",
            startPos=max(along_m - LONGEST_M, 0.0),
            endPos=along_m,
            friendlyPos=True,
            personCapacity=int(stop["places"]),
        )
    return document


def add_buses(demand: Demand) -> None:
    gates, streams = list(demand.level.gates), demand.tables.streams
    stops = dict(zip(demand.level.bus_stops, demand.tables.stops, strict=True))
    for index, (name, line) in enumerate(demand.level.bus_lines.items()):
        start = line.start or gates[streams["gate"][streams["line"] == index][0]]
        calls = [stops[stop] for stop in line.stops]
        route, due_s = _route_by(demand, line, start, calls)
        edges = demand.edges(BUS, route, start, line.end)
        add(demand.document, "route", id=f"line.{name}", edges=edges)
        values: dict[str, Any] = {"type": line.kind, "route": f"line.{name}", "line": name}
        values |= demand.ends(start, line.end)
        for number, at_s in enumerate(line.at_s or ()):
            bus = demand.depart(at_s, "vehicle", id=f"line.{name}.{number}", **values)
            _add_calls(bus, line, calls, [at_s + each for each in line.leave_s or due_s])
        if not line.at_s and line.first_s < demand.seconds:
            values |= {"period": float(line.headway_s), "end": float(demand.seconds)}
            flow = demand.depart(line.first_s, "flow", id=f"line.{name}", **values)
            _add_calls(flow, line, calls, [line.first_s + each for each in line.leave_s or due_s])


def _add_calls(bus: Element, line: BusLine, calls: list[Any], leave_s: list[float]) -> None:
    for name, stop, dwell_s, at_s in zip(line.stops, calls, line.dwells_s(), leave_s, strict=True):
        times = {"duration": float(dwell_s or LEAST_DWELL_S), "until": round(float(at_s), 1)}
        add(bus, "stop", busStop=name, **times, parking=bool(stop["is_bay"]) or None)


def _route_by(
    demand: Demand, line: BusLine, start: str, calls: list[Any]
) -> tuple[Route, list[float]]:
    """With the earliest time at each stop, by which SUMO's passengers plan."""
    driving, lanes = demand.driving[BUS], demand.tables.lanes
    route, along_m, due_s = [demand.way_in(start)], 0.0, []
    for stop in calls:
        way = int(lanes["way"][stop["lane"]])
        if way != route[-1] or stop["along"] <= along_m:
            route += driving.round_to(route[-1], way)[1:]
        along_m = stop["along"]
        due_s.append(driving.time_s(route[:-1]) + along_m / lanes["speed_limit"][stop["lane"]])
    if line.route and driving.can_follow(own := demand.ways_of(line.as_departures())):
        return own, due_s
    goals = [demand.way_out(line.end)] if line.end else driving.exits
    return route + driving.quickest(route[-1], goals)[1:], due_s
