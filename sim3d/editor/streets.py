"""Edits to the shape of the streets. Each changes a document in place."""

import math
from copy import deepcopy
from itertools import pairwise

import numpy as np
import shapely

from sim3d.editor import plan, references, road_keys, routes
from sim3d.editor.plan import Document, Point
from sim3d.errors import suggestion
from sim3d.network.roads.outlines import HEADROOM_M

THROUGH_PLACE_M = 6.0  # a new road that passes this near to a place goes through it
SHORTEST_M = 1.0
CORNER_REACH_M = 15.0
LEFT_BEHIND_M = 20.0


def draw_road(document: Document, start: Point, end: Point, keys: Document) -> list[str]:
    """Returns the names of its pieces: it is cut wherever it meets a road or a place."""
    start, end = (plan.locate(document, point).at for point in (start, end))
    if math.dist(start, end) < SHORTEST_M:
        raise ValueError("a road must end somewhere other than where it starts")
    course = [_place_at(document, start), _place_at(document, end)]
    course[1:1] = _places_between(document, *course)
    names = []
    for first, second in pairwise(course):
        names.append(plan.fresh_name(document, "road"))
        document.setdefault("roads", {})[names[-1]] = {"from": first, "to": second} | deepcopy(keys)
    for place in course:
        references.forget_shape(plan.places(document)[place])
        references.settle_place(document, place)
    return names


def _place_at(document: Document, at: Point) -> str:
    found = plan.locate(document, at)
    if found.on == "place":
        return found.name
    if found.on == "road":
        return split_road(document, found.name, found.at)
    name = plan.fresh_name(document, "place")
    document.setdefault("gates", {})[name] = {"at": list(at)}
    return name


def _places_between(document: Document, first: str, last: str) -> list[str]:
    places = plan.places(document)
    line = shapely.LineString([places[first]["at"], places[last]["at"]])
    met = [
        name
        for name, place in places.items()
        if line.distance(shapely.Point(place["at"])) < THROUGH_PLACE_M
        and abs(place.get("height_m", 0)) < HEADROOM_M
    ]
    for road, crossed in plan.lines(document).items():
        points = shapely.get_coordinates(line.intersection(crossed))
        # From the far end, so that the piece which keeps the road's name holds the rest.
        for at in sorted(points.tolist(), key=lambda at: -crossed.project(shapely.Point(at))):
            is_at_place = any(
                math.dist(plan.places(document)[name]["at"], at) < plan.PLACE_REACH_M
                for name in met
            )
            if not is_at_place and abs(_height_m(document, road, at)) < HEADROOM_M:
                met.append(split_road(document, road, plan.point_of(at)))
    between = [name for name in met if name not in (first, last)]
    places = plan.places(document)
    return sorted(between, key=lambda name: line.project(shapely.Point(places[name]["at"])))


def _height_m(document: Document, name: str, at: Point) -> float:
    road, line, places = document["roads"][name], plan.line(document, name), plan.places(document)
    start_m, end_m = (places[road[end]].get("height_m", 0) for end in ("from", "to"))
    crests = [(line.project(shapely.Point(p[:2])), p[2]) for p in road.get("via", ()) if p[2:]]
    along, heights = zip((0, start_m), *crests, (line.length, end_m), strict=True)
    return round(float(np.interp(line.project(shapely.Point(at)), along, heights)), 2)


def split_road(document: Document, name: str, at: Point) -> str:
    """Put a junction on a road, and return its name. The piece before it keeps the road's."""
    road, line = document["roads"][name], plan.line(document, name)
    junction: Document = {"at": list(at)}
    if height_m := _height_m(document, name, at):
        junction["height_m"] = height_m
    place, rest_name = plan.fresh_name(document, "place"), plan.fresh_name(document, "road")
    rest = deepcopy(road) | {"from": place}
    _share_humps(road, rest, line.project(shapely.Point(at), normalized=True))

    def is_before(point: Point) -> bool:
        return line.project(shapely.Point(point[:2])) < line.project(shapely.Point(at))

    corners = [p for p in road.get("via", ()) if math.dist(p[:2], at) > SHORTEST_M]
    for piece, side in ((road, True), (rest, False)):
        _set_corners(piece, [corner for corner in corners if is_before(corner) == side])
    routes.split_road(document, name, rest_name)
    for stop in references.at_kerbs_of(document, name):
        middle = line.interpolate(0.5, normalized=True).coords[0]
        inner_end = road["to"] if is_before(stop.get("at", middle)) else road["from"]
        stop["road"] = name if inner_end == road["to"] else rest_name
        stop["towards"] = place if stop["towards"] == inner_end else stop["towards"]
    routes.end_at_driveways(document)
    references.rename_road_at(plan.places(document)[road["to"]], name, rest_name)
    road["to"], document["roads"][rest_name] = place, rest
    document.setdefault("junctions", {})[place] = junction
    return place


def _share_humps(first: Document, second: Document, share: float) -> None:
    if humps := first.get("humps"):
        before = round(humps * share)
        plan.assign(first, {"humps": before or None})
        plan.assign(second, {"humps": humps - before or None})


def _set_corners(road: Document, corners: list[list[float]]) -> None:
    plan.assign(road, {"via": corners or None})


def delete_road(document: Document, name: str) -> None:
    road = plan.part(document, "roads", name)
    routes.forget_road(document, name)
    for driveway in references.driveways_on(document, name):
        references.remove_driveway(document, driveway)
    del document["roads"][name]
    for stop in references.stops_on(document, name):
        references.remove_stop(document, stop)
    for place in (road["from"], road["to"]):
        references.forget_road_at(plan.places(document)[place], name)
        references.settle_place(document, place)
    for place in (road["from"], road["to"]):
        _heal(document, place)


def _heal(document: Document, place: str) -> None:
    """Undo a split that nothing needs any more: two like roads that run on through a bare place."""
    roads, names = document["roads"], plan.roads_at(document, place)
    if len(names) != 2 or document["junctions"][place].keys() != {"at"}:
        return
    first_name, second_name = sorted(names, key=lambda name: roads[name]["to"] != place)
    first, second, lines = roads[first_name], roads[second_name], plan.lines(document)
    shape = ("from", "to", "via", "humps")
    is_alike = all(first.get(key) == second.get(key) for key in {*first, *second} - {*shape})
    across = shapely.LineString([lines[first_name].coords[-2], lines[second_name].coords[1]])
    is_straight = across.distance(shapely.Point(document["junctions"][place]["at"])) < 0.05
    runs_on = first["to"] == second["from"] == place and first["from"] != second["to"]
    if not (is_alike and is_straight and runs_on):
        return
    for name, far_end in ((first_name, second["to"]), (second_name, first["from"])):
        middle = lines[name].interpolate(0.5, normalized=True).coords[0]
        for stop in references.at_kerbs_of(document, name):
            stop.setdefault("at", list(plan.point_of(middle)))
            stop["towards"] = far_end if stop["towards"] == place else stop["towards"]
    for stop in references.at_kerbs_of(document, second_name):
        stop["road"] = first_name
    routes.join_roads(document, first_name, second_name)
    references.rename_road_at(plan.places(document)[second["to"]], second_name, first_name)
    first["to"] = second["to"]
    if "humps" in second:
        first["humps"] = first.get("humps", 0) + second["humps"]
    _set_corners(first, [*first.get("via", ()), *second.get("via", ())])
    del roads[second_name], document["junctions"][place]


def bend_road(document: Document, name: str, grip: Point, to: Point) -> None:
    """Move the corner nearest to `grip`, or make one there. One put back in line goes."""
    road, line = plan.part(document, "roads", name), plan.line(document, name)
    corners, along_m = list(road.get("via", ())), line.project(shapely.Point(grip))
    held = [index for index, p in enumerate(corners) if math.dist(p[:2], grip) < CORNER_REACH_M]
    if held:
        index = min(held, key=lambda index: math.dist(corners[index][:2], grip))
        corners[index] = [*to, *corners[index][2:]]
    else:
        index = sum(line.project(shapely.Point(p[:2])) < along_m for p in corners)
        corners.insert(index, list(to))
    course = [line.coords[0], *(corner[:2] for corner in corners), line.coords[-1]]
    straight = shapely.LineString([course[index], course[index + 2]])
    if len(corners[index]) == 2 and straight.distance(shapely.Point(to)) < plan.ROAD_REACH_M:
        del corners[index]
    _set_corners(road, corners)
    bring_driveways(document, name)


def move_place(document: Document, name: str, to: Point) -> None:
    """A junction, a gate, or a driveway along its road."""
    places = plan.places(document) | plan.driveways(document)
    if name not in places:
        raise ValueError(f"no place is named {name!r}; {suggestion(str(name), places)}")
    places[name]["at"] = list(to)
    for road in plan.roads_at(document, name):
        bring_driveways(document, road)


def bring_driveways(document: Document, road: str) -> None:
    """Those that a road has left behind go to the nearest point of it."""
    line = plan.line(document, road)
    for driveway in references.driveways_on(document, road).values():
        if line.distance(point := shapely.Point(driveway["at"])) > LEFT_BEHIND_M:
            driveway["at"] = list(plan.point_of(line.interpolate(line.project(point)).coords[0]))


def reverse_road(document: Document, name: str) -> None:
    """A one-way road then runs the other way. What lies beside it stays on its side."""
    road = plan.part(document, "roads", name)
    road["from"], road["to"] = road["to"], road["from"]
    _set_corners(road, road.get("via", [])[::-1])
    road_keys.reverse(document, name)
    references.forget_lanes(document, name)
