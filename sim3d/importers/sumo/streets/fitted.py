"""The finished streets, and the place in them of each of SUMO's routes, stops and signals."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from sim3d.geometry import polyline
from sim3d.importers.road_graph.fitting.courses import place_of
from sim3d.importers.road_graph.graph.parts import End
from sim3d.importers.road_graph.passes import Fitted
from sim3d.importers.routes.lane_graph import LaneGraph
from sim3d.importers.sumo.streets.describing import NetSource
from sim3d.importers.sumo.streets.matching import Match, Matcher
from sim3d.importers.sumo.streets.passages import SCRAP_M
from sim3d.importers.sumo.streets.places import Drive, Kerbside, Movement
from sim3d.network.vehicle_kinds import kinds_named, members_of

AT_GATE_M = 30.0  # a trip that starts or ends so near the end of a road uses its gate
DRIVEWAY_SPACING_M = 40.0  # trips that start or end closer together share one


class Step(NamedTuple):
    """A trip's part of one direction of a road."""

    way: End
    length_m: float
    first: tuple[Any, float]  # the edge and the place on it, where the part starts
    last: tuple[Any, float]
    before_m: float  # of the road
    beyond_m: float


class FittedStreets:
    """`document` is a level whose signals have the default actuated plan. `movements` are by
    junction, and SUMO's `crossings` by junction and then by the road crossed.
    """

    def __init__(self, net: Any, source: NetSource, fitted: Fitted) -> None:
        self._net, self._passages, draft = net, source.passages, fitted.draft
        self.document, self.notes = draft.document, list[str]()
        self._places = {node: name for name, node in draft.nodes.items()}
        self._roads = {end: name for name, ends in draft.ends.items() for end in ends}
        ways = tuple((leg.road, leg.far.place) for leg in fitted.streets.roads.legs)
        self._lanes = LaneGraph(fitted.level, fitted.streets.tables, ways)
        self._matcher, self._driveways = Matcher(self._lanes), dict[End, list[str]]()
        self._steps = cache(self._steps_of)
        self.signalised = [j for j in fitted.diagnosis.junctions if j.spec.control == "signal"]
        self.movements = {
            name: self._movements_at(name, draft) for name in draft.document["junctions"]
        }
        self.crossings: dict[str, dict[str, list[Any]]] = {name: {} for name in self.movements}
        for end, crossings in source.crossed.items():
            self.crossings[self._places[end.node]][self._roads[end]] = crossings

    def _movements_at(self, name: str, draft: Any) -> list[Movement]:
        return [
            Movement(self._roads[entry], self._roads[way_out], links)
            for entry in draft.nodes[name].ends
            for way_out, links in self._passages.links_from(entry).items()
        ]

    def drive(
        self, edges: Sequence[str], kind: str, start_m: float = 0.0, end_m: float = -1.0
    ) -> Drive | None:
        """Adds the driveways that it needs. A negative place counts back from the edge's end."""
        steps = self._steps(tuple(edges), start_m, end_m)
        if not (match := self._match(steps, kind)):
            return None
        first, last = _from_origin(steps, match.first), _to_destination(steps, match.last)
        roads = (
            self._lanes.roads_of(match.movements) if match.movements else [self._roads[first.way]]
        )
        start, end = first.way.far.node, last.way.node
        is_from_gate = start.is_gate and first.before_m < AT_GATE_M
        is_to_gate = end.is_gate and last.beyond_m < AT_GATE_M
        return Drive(
            self._places[start] if is_from_gate else self._driveway(first.way, *first.first),
            tuple(roads),
            self._places[end] if is_to_gate else self._driveway(last.way, *last.last),
        )

    def strays_m(self, edges: Sequence[str], kind: str) -> float:
        """How much of a route is left out or added here; infinite if none of it can be driven."""
        match = self._match(self._steps(tuple(edges), 0.0, -1.0), kind)
        return match.off_m if match else np.inf

    def beside(self, edge: str, along_m: float) -> Kerbside | None:
        own = [
            each
            for each in self._passages.stretches(self._net.getEdge(edge))
            if self._row(each.way) is not None
        ]
        if not own:
            return None
        stretch = min(own, key=lambda each: max(each.start_m - along_m, along_m - each.end_m))
        return self._kerbside(stretch.way, self._net.getEdge(edge), along_m)

    def point_of(self, edge: str, along_m: float) -> tuple[float, float]:
        """In the level's coordinates, on the edge's kerbside lane. Any edge will do."""
        lane = self._net.getEdge(edge).getLanes()[0]
        shape, length_m = (
            self._passages.traced.plane.of(lane.getShape()),
            max(lane.getLength(), 0.01),
        )
        share = np.clip(along_m / length_m + (along_m < 0), 0, 1)
        x, y = place_of(polyline.points_at(shape, share * polyline.length(shape)))
        return x, y

    def _row(self, way: End) -> int | None:
        """None inside junctions that act as one."""
        return self._lanes.way_index.get((self._roads[way], self._places[way.node]))

    def _match(self, steps: list[Step], kind: str) -> Match | None:
        rows = tuple((self._row(step.way), round(step.length_m)) for step in steps)
        return self._matcher.match(rows, members_of(kinds_named([kind]))[0]) if steps else None

    def _steps_of(self, names: tuple[str, ...], start_m: float, end_m: float) -> list[Step]:
        edges, parts = [self._net.getEdge(name) for name in names], []
        start_m += edges[0].getLength() * (start_m < 0)
        end_m += edges[-1].getLength() * (end_m < 0)
        for at, edge in enumerate(edges):
            low_m, high_m = start_m * (at == 0), end_m if at == len(edges) - 1 else np.inf
            for way, from_m, to_m, left_m in self._passages.stretches(edge):
                first_m, last_m = max(from_m, low_m), min(to_m, high_m)
                if first_m <= last_m and self._row(way) is not None:
                    before_m = way.edge.length_m - left_m + first_m - from_m
                    places = (edge, first_m), (edge, last_m)
                    parts.append(
                        Step(way, last_m - first_m, *places, before_m, left_m - last_m + from_m)
                    )
        steps = [_joined(list(run)) for _, run in groupby(parts, lambda part: part.way)]
        for end in (0, -1):  # the last metres of an edge may lie just beyond a junction
            if len(steps) > 1 and steps[end].length_m < min(SCRAP_M, edges[end].getLength() / 4):
                del steps[end]
        return steps

    def _kerbside(self, way: End, edge: Any, along_m: float) -> Kerbside:
        at = self.point_of(edge.getID(), along_m)
        return Kerbside(self._roads[way], self._places[way.node], at)

    def _driveway(self, way: End, edge: Any, along_m: float) -> str:
        place, gates = self._kerbside(way, edge, along_m), self.document["gates"]
        own = self._driveways.setdefault(way, [])
        reach_m = min(DRIVEWAY_SPACING_M, way.edge.length_m / 4)
        for name in own:
            if np.hypot(*np.subtract(gates[name]["at"], place.at)) < reach_m:
                return name
        own.append(f"driveway-{sum(map(len, self._driveways.values())) + 1}")
        gates[own[-1]] = place._asdict()
        return own[-1]


def _from_origin(steps: list[Step], first: int) -> Step:
    """A trip with no room for its opening U-turn sets out the other way, from the same place."""
    step, skipped = steps[first], steps[0]
    if first != 1 or skipped.way is not step.way.far:
        return step
    return step._replace(first=skipped.first, before_m=skipped.length_m + skipped.beyond_m)


def _to_destination(steps: list[Step], last: int) -> Step:
    """One with no room for its closing U-turn ends across the street from where it would have."""
    step, skipped = steps[last], steps[-1]
    if last != len(steps) - 2 or skipped.way is not step.way.far:
        return step
    return step._replace(last=skipped.last, beyond_m=skipped.length_m + skipped.before_m)


def _joined(parts: list[Step]) -> Step:
    length_m = sum(part.length_m for part in parts)
    return parts[0]._replace(length_m=length_m, last=parts[-1].last, beyond_m=parts[-1].beyond_m)
