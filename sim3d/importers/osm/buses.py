"""The map's bus stops, and its routes as lines that call at them."""

from collections import Counter
from contextlib import suppress
from typing import Any

import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.describing import key_of
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import number, title
from sim3d.importers.road_graph.fitting.courses import place_of
from sim3d.importers.road_graph.passes import Fitted
from sim3d.importers.road_graph.street import BUSES
from sim3d.level.transit import MAX_STOPS, BusLine, BusStop
from sim3d.network.kerbside.stops import PULL_IN_ROOM_M, Stop, place_stops
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.transit import with_transit

BESIDE_M = 20.0  # from a stop to the nearest kerb
MOVED_M = 40.0  # to a kerb that has room for it
MOST_LINES = 12
MOST_LINES_AT_A_STOP = 3
MOST_CALLS = 200
HEADWAY_S = 600
FIRST_BUSES_APART_S = 45

Entries = dict[str, dict[str, Any]]


class Buses:
    def __init__(self, survey: Survey, fitted: Fitted) -> None:
        self._survey, self._level, self._streets = survey, fitted.level, fitted.streets
        self._legs = [
            leg
            for leg in fitted.diagnosis.legs
            if any(lane.kinds & BUSES for lane in leg.far.lanes)
        ]
        self._placed: dict[str, Stop] = {}
        self._stop_of: dict[int, str] = {}  # by the map's node
        self.stops: Entries = {}
        self.lines: Entries = {}
        self.stops_dropped = self.lines_dropped = 0
        self._add_stops()
        self._add_lines()

    def _add_stops(self) -> None:
        tagged = sorted(self._survey.file.node_tags.items())
        mapped = [(node, tags) for node, tags in tagged if _is_stop(tags)][:MAX_STOPS]
        if not mapped:
            return
        kerbs = [
            leg.parallel(-leg.half_width_m, 0, leg.length_m) * (1, leg.hand) for leg in self._legs
        ]
        tree = shapely.STRtree([shapely.LineString(kerb) for kerb in kerbs])
        for node, tags in mapped:
            (at,) = self._survey.points_of([node])
            spot = shapely.Point(at)
            near = sorted(
                (tree.geometries[i].distance(spot), i) for i in tree.query(spot, "dwithin", MOVED_M)
            )
            if near and near[0][0] < BESIDE_M:
                ways = [
                    polyline.pose_at(kerbs[i], tree.geometries[i].project(spot)).direction
                    for _, i in near
                ]
                legs = [
                    self._legs[i]
                    for (_, i), way in zip(near, ways, strict=True)
                    if way @ ways[0] > 0.7
                ]
                self.stops_dropped += not any(self._add_stop(node, tags, at, leg) for leg in legs)

    def _add_stop(self, node: int, tags: Tags, at: Points, leg: Leg) -> bool:
        name = title(tags.get("name", ""))
        key = f"{key_of(name) or 'stop'}-{len(self.stops) + 1}"
        entry = {
            "name": name or None,
            "road": leg.road,
            "towards": leg.far.place,
            "at": place_of(at),
            "bay": False if leg.far.section.parking_m(1) else None,  # a bay would move the kerb
        }
        spec = BusStop.model_validate(entry | {"name": name})
        try:
            (stop,) = place_stops(self._level.model_copy(update={"bus_stops": {key: spec}}), [leg])
        except LevelError:
            return False
        for other in self._placed.values():  # stops that are this close become one
            if other.leg is leg and abs(other.along_m - stop.along_m) < sum(PULL_IN_ROOM_M) + 1:
                self._stop_of[node] = other.name
                return True
        self._stop_of[node], self._placed[key], self.stops[key] = key, stop, entry
        return True

    def _add_lines(self) -> None:
        routes: dict[tuple[str, ...], Tags] = {}
        for _, relation in sorted(self._survey.file.relations.items()):
            if relation.tags.get("route") in ("bus", "trolleybus"):
                calls = [self._stop_of[node] for node in relation.ids("n") if node in self._stop_of]
                if len(stops := tuple(dict.fromkeys(calls))[:MOST_CALLS]) > 1:
                    routes.setdefault(stops, relation.tags)
        if not routes:
            return
        served = Counter[str]()
        for stops in sorted(routes, key=len, reverse=True):
            has_room = len(self.lines) < MOST_LINES and all(
                served[s] < MOST_LINES_AT_A_STOP for s in stops
            )
            if has_room and (calls := self._drivable(stops)):
                served.update(calls)
                self._add_line(calls, routes[stops])
        self.lines_dropped = len(routes) - len(self.lines)

    def _add_line(self, calls: list[str], tags: Tags) -> None:
        key = f"line_{key_of(tags.get('ref', '')) or 'bus'}-{len(self.lines) + 1}"
        self.lines[key] = {
            "name": title(tags.get("name") or tags.get("ref", "")) or None,
            "headway_s": _headway_s(tags.get("interval", "")),
            "first_s": FIRST_BUSES_APART_S * len(self.lines),
            "stops": calls,
        }

    def _drivable(self, stops: tuple[str, ...]) -> list[str]:
        """The stops that a bus can call at in turn, leaving out any that it cannot get to."""
        if self._can_drive(list(stops)):
            return list(stops)
        calls: list[str] = []
        for index, stop in enumerate(stops[1:]):
            longer = [*(calls or [stops[index]]), stop]
            calls = longer if self._can_drive(longer) else calls
        return calls

    def _can_drive(self, calls: list[str]) -> bool:
        keys = {"bus_stops": dict.fromkeys(calls), "bus_lines": {"trial": BusLine(stops=calls)}}  # type: ignore[call-arg]
        tables, roads, _, walks = self._streets
        with suppress(LevelError):
            stops = [self._placed[name] for name in calls]
            with_transit(self._level.model_copy(update=keys), tables, stops, roads.way_index, walks)
            return True
        return False


def _is_stop(tags: Tags) -> bool:
    is_platform = tags.get("public_transport") == "platform" and tags.get("bus") == "yes"
    return is_platform or tags.get("highway") == "bus_stop"


def _headway_s(interval: str) -> int:
    """The tag is in minutes, or hours:minutes, or hours:minutes:seconds."""
    parts = [number(part) or 0 for part in interval.split(":")]
    seconds = parts[0] * 60 if len(parts) == 1 else parts[0] * 3600 + parts[1] * 60
    return int(min(max(seconds, 120), 3600)) if seconds > 0 else HEADWAY_S
