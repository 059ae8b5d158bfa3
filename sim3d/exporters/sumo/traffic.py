"""Vehicles that come in at gates: streams as flows, and timetables one by one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

from sim3d.exporters.sumo.demand import KINDS, Demand
from sim3d.exporters.sumo.documents import add
from sim3d.exporters.sumo.driving import Driving
from sim3d.level.demand import Arrivals, VehicleArrivals
from sim3d.level.schema import Driven
from sim3d.level.timetable import Departures

FEWEST_DRAWN, MOST_DRAWN = (
    100,
    1000,
)  # drivers, whose routes stand for a stream that turns by chance


def add_traffic(demand: Demand) -> None:
    for index, stream in enumerate(demand.level.arrivals):
        if has_flow(demand, stream):
            _add_stream(demand, stream, index)
    for index, timetable in enumerate(demand.level.departures):
        _add_timetable(demand, timetable, f"departures.{index}")


def has_flow(demand: Demand, stream: Arrivals) -> bool:
    return stream.per_hour > 0 and (stream.until_s or demand.seconds) > stream.from_s


def flow_times(demand: Demand, stream: Arrivals, share: float) -> dict[str, Any]:
    rate = f"{stream.per_hour / 3600 * share:.6g}"
    spacing = {"probability": rate} if stream.each_second else {"period": f"exp({rate})"}
    return {"end": float(stream.until_s or demand.seconds), **spacing}


def _add_stream(demand: Demand, stream: VehicleArrivals, index: int) -> None:
    """One flow for each goal, and for each group of kinds that go the same ways."""
    row = demand.tables.streams[index]
    groups = defaultdict[tuple[Driving, tuple[float, ...]], dict[int, float]](dict)
    for kind, share in enumerate(row["mix"].tolist()):
        if share:
            groups[demand.driving[kind], tuple(row["shares"][kind].tolist())][kind] = share
    flows = [(key[1], mix, *goal) for key, mix in groups.items() for goal in _goals(demand, stream)]
    for number, (turn_shares, mix, goal, share) in enumerate(flows):
        name, kind = f"arrivals.{index}.{number}", next(iter(mix))
        if goal is None:
            course = {"route": _add_spread(demand, stream, kind, turn_shares, name)}
        else:
            course = _course(demand, stream, kind, goal, name)
        values = flow_times(demand, stream, share * sum(mix.values())) | course
        values |= demand.ends(stream.gate, goal)
        demand.depart(stream.from_s, "flow", id=name, type=demand.type_of(mix), **values)


def _goals(demand: Demand, stream: Driven) -> list[tuple[str | None, float]]:
    if stream.route:
        return [(demand.level.last_gate(stream), 1.0)]
    total = sum(stream.to.values())
    return [(gate, share / total) for gate, share in stream.to.items() if share] or [(None, 1.0)]


def _course(demand: Demand, stream: Driven, kind: int, goal: str, name: str) -> dict[str, str]:
    """A fixed route, unless it is closed. Otherwise SUMO finds the way."""
    if stream.route and demand.driving[kind].can_follow(route := demand.ways_of(stream)):
        add(demand.document, "route", id=name, edges=demand.edges(kind, route, stream.gate, goal))
        return {"route": name}
    first = demand.edges(kind, [demand.way_in(stream.gate)], stream.gate, None)[0]
    last = demand.driveway(goal) or demand.net.streets.edges_of[demand.way_out(goal)][-1:]
    return {"from": first, "to": last[0].name}


def _add_spread(
    demand: Demand, stream: VehicleArrivals, kind: int, shares: Sequence[float], name: str
) -> str:
    expected = stream.per_hour / 3600 * ((stream.until_s or demand.seconds) - stream.from_s)
    drivers = min(max(math.ceil(expected), FEWEST_DRAWN), MOST_DRAWN)
    routes = add(demand.document, "routeDistribution", id=name)
    spread = demand.driving[kind].spread(demand.way_in(stream.gate), shares, drivers)
    for number, (route, count) in enumerate(spread):
        edges = demand.edges(kind, route, stream.gate, None)
        add(routes, "route", id=f"{name}.{number}", edges=edges, probability=count)
    return name


def _add_timetable(demand: Demand, timetable: Departures, name: str) -> None:
    goals, shares = zip(*_goals(demand, timetable), strict=True)
    courses: dict[tuple[Driving, str], dict[str, Any]] = {}
    for number, (at_s, own) in enumerate(zip(timetable.at_s, timetable.kinds(), strict=True)):
        kind, (goal,) = KINDS[demand.level.kind_of(own)], demand.chance.choices(goals, shares)
        driving, values = demand.driving[kind], {"id": f"{name}.{number}", "type": own}
        if goal is None:
            ((route, _),) = driving.spread(demand.way_in(timetable.gate), (), 1)
            made = demand.depart(at_s, "vehicle", **values, **demand.ends(timetable.gate, None))
            add(made, "route", edges=demand.edges(kind, route, timetable.gate, None))
            continue
        if (driving, goal) not in courses:
            course = _course(demand, timetable, kind, goal, f"{name}.route{len(courses)}")
            courses[driving, goal] = course | demand.ends(timetable.gate, goal)
        course = courses[driving, goal]
        made = demand.depart(at_s, "vehicle" if "route" in course else "trip", **values, **course)
        if "route" in course:
            _add_deliveries(demand, timetable, made)


def _add_deliveries(demand: Demand, timetable: Departures, vehicle: Element) -> None:
    ahead = iter(demand.ways_of(timetable) if timetable.deliveries else ())
    for each in timetable.deliveries:
        way = next(way for way in ahead if demand.net.network.ways[way][0] == each.road)
        edge, along_m = demand.net.place_at(way, each.at)
        add(vehicle, "stop", edge=edge.name, endPos=along_m, duration=float(each.stay_s))
