"""Keeps fixed routes and turning counts true when the roads that they name change."""

import math
from collections.abc import Callable, Collection, Iterator

from sim3d.editor import plan
from sim3d.editor.plan import Document


def split_road(document: Document, name: str, rest: str) -> None:
    """Call it before the split. The piece at the road's end is to be named `rest`."""
    end = document["roads"][name]["to"]
    for stream in _using(document, [name]):
        route: list[str] = []
        for road, place in zip(stream["route"], _places_along(document, stream), strict=True):
            pieces = [name, rest] if place == end else [rest, name]
            route += pieces if road == name else [road]
        stream["route"] = route
    _rename_in_counts(document, name, rest)


def end_at_driveways(document: Document) -> None:
    """After a split, drop any piece that lies before a route's driveway, or beyond its last."""
    driveways = plan.driveways(document)
    for stream in _using(document, ()):
        for gate, end in ((_first_gate(stream), 0), (_named_gate(stream), -1)):
            is_spare = gate in driveways and driveways[gate]["road"] != stream["route"][end]
            if is_spare and len(stream["route"]) > 1:
                del stream["route"][end]


def join_roads(document: Document, first: str, second: str) -> None:
    """Call it before the second becomes part of the first."""
    for stream in _using(document, [second]):
        route = stream["route"]
        for end, beside in ((0, route[1:2]), (-1, route[-2:-1])):
            if route[end] == second and beside != [first]:  # it has a driveway there
                route[end] = first
        stream["route"] = [road for road in route if road != second]
        for delivery in (each for each in stream.get("deliveries", ()) if each["road"] == second):
            delivery["road"] = first
    _rename_in_counts(document, second, first)


def forget_road(document: Document, name: str) -> None:
    """Call it before the road goes."""
    release(document, lambda steps: name in dict(steps))
    for junction in document.get("junctions", {}).values():
        kept = [
            each for each in junction.get("counts", ()) if name not in (each["from"], each["to"])
        ]
        plan.assign(junction, {"counts": kept or None})


def forget_gate(document: Document, gate: str) -> None:
    """As with `to`, those who were bound for it turn at random."""
    for stream in _using(document, ()):
        last = _named_gate(stream) or _places_along(document, stream)[-1]
        if gate in (last, stream.get("from")):
            _drop_route(document, stream)


def release(document: Document, has_fault: Callable[[list[tuple[str, str]]], bool]) -> bool:
    """Let streams find their own way to their last gate. Returns whether there were any.

    `has_fault` is given each road of a route, with the place that it leads to.
    """
    is_any = False
    for stream in _using(document, ()):
        places = _places_along(document, stream)
        if has_fault(list(zip(stream["route"], places, strict=True))):
            stream["to"], is_any = _named_gate(stream) or places[-1], True
            _drop_route(document, stream)
    return is_any


def _drop_route(document: Document, stream: Document) -> None:
    """Its deliveries go with it, and so does a bus line that has only one stop to steer by."""
    del stream["route"]
    stream.pop("deliveries", None)
    if len(stream.get("stops", ())) == 1:
        lines = document["bus_lines"]
        del lines[next(name for name, line in lines.items() if line is stream)]


def _first_gate(stream: Document) -> str:
    return str(stream.get("gate") or stream["from"])


def _using(document: Document, roads: Collection[str]) -> Iterator[Document]:
    """Streams of arrivals, departures and bus lines."""
    streams = [*document.get("arrivals", ()), *document.get("departures", ())]
    streams += document.get("bus_lines", {}).values()
    return (each for each in streams if each.get("route") and {*roads} <= {*each["route"]})


def _named_gate(stream: Document) -> str | None:
    """At which its route ends, if it says."""
    to = stream.get("to")
    return next(iter(to), None) if isinstance(to, dict) else to


def _places_along(document: Document, stream: Document) -> list[str]:
    places = [_first_gate(stream)]
    if towards := document.get("gates", {}).get(places[0], {}).get("towards"):
        first = document["roads"][stream["route"][0]]
        places = [first["from"] if first["to"] == towards else first["to"]]
    for road in (document["roads"][name] for name in stream["route"]):
        places.append(road["to"] if road["from"] == places[-1] else road["from"])
    return places[1:]


def _rename_in_counts(document: Document, old: str, new: str) -> None:
    """At the road's end, and at the junctions that act as one with that."""
    places = plan.places(document)
    start, end = (places[document["roads"][old][key]]["at"] for key in ("from", "to"))
    for junction in document.get("junctions", {}).values():
        if math.dist(junction["at"], end) < math.dist(junction["at"], start):
            for count in junction.get("counts", ()):
                count.update({key: new for key in ("from", "to") if count[key] == old})
