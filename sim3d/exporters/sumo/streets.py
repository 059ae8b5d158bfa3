"""Roads as SUMO's edges: one each way, cut where a pocket opens or a footpath joins."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from sim3d.exporters.sumo.documents import add, permissions, shape_of, sumo_id
from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.network import Network
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.lanes import POCKET_TAPER_M
from sim3d.network.vehicle_kinds import BICYCLES

SHORTEST_EDGE_M = 7.5
SHAPE_WITHIN_M, CUT_M = 0.05, 1.0
MINOR, MAJOR, RING = 1, 2, 3  # priorities of edges


class Edge(NamedTuple):
    """A stretch of a way. Distances run along the road's centre, from the leg that it leaves."""

    name: str
    start_m: float
    end_m: float
    lanes: list[int]  # rows of the network's lanes, from the kerb
    has_sidewalk: bool

    def index_of(self, lane: int) -> int:
        return self.has_sidewalk + self.lanes.index(lane)


class Streets:
    """The plain files under construction. Way `i` leaves `legs[i]`, as in the network."""

    def __init__(self, level: Level, network: Network) -> None:
        self.level, self.network, self.tables = level, network, network.tables
        self.nodes, self.edges = Element("nodes"), Element("edges")
        self.connections = Element("connections")
        self.legs = [leg for leg in network.survey.legs if not leg.is_internal]
        self.way_of = {leg: way for way, leg in enumerate(self.legs)}
        self.node_at = {leg: leg.place for leg in self.legs}
        self.edges_of: list[list[Edge]] = [[] for _ in self.legs]
        self.cuts: dict[str, dict[float, str]] = {}  # by road: the node at each distance
        self._connected: set[str] = set()

    def add_node(self, name: str, at: Iterable[float], z: float = 0.0, **values: Any) -> None:
        x, y = map(float, at)
        add(
            self.nodes,
            "node",
            id=sumo_id(name),
            x=x,
            y=y * self.network.hand,
            z=z or None,
            **values,
        )

    def add_edge(self, name: str, start: str, end: str, line: Points, **values: Any) -> Element:
        if not line[:, 2:].any():  # simplifying takes no heed of heights
            line = shapely.get_coordinates(shapely.LineString(line).simplify(SHAPE_WITHIN_M))
        shape = shape_of(line, self.network.hand)
        return add(
            self.edges,
            "edge",
            id=name,
            from_=sumo_id(start),
            to=sumo_id(end),
            shape=shape,
            **values,
        )

    def connect(self, start: tuple[str, int], end: tuple[str, int], **values: Any) -> Element:
        """From an edge's lane to another's."""
        self._connected.add(start[0])
        ends = {"from": start[0], "to": end[0], "fromLane": start[1], "toLane": end[1]}
        return add(self.connections, "connection", **ends, **values)

    def close_the_rest(self) -> None:
        """netconvert would guess connections for an edge that has none."""
        for edge in (edge for edges in self.edges_of for edge in edges):
            if edge.lanes and edge.name not in self._connected:
                add(self.connections, "connection", from_=edge.name)

    def kinds_on(self, lane: int) -> int:
        return int(self.tables.lane_access[lane])

    def add_road(self, leg: Leg, joins_m: list[float], minor: set[Leg]) -> None:
        """`minor` has the legs whose traffic comes in to a sign."""
        openings_m = [
            at_m if own is leg else leg.length_m - at_m
            for own in (leg, leg.far)
            for at_m in self._openings_m(own).values()
        ]
        ends_m = leg.line_m, leg.length_m - leg.far.line_m
        is_loop = self.node_at[leg] == self.node_at[leg.far]  # which no edge may be
        cuts_m = _spaced([*openings_m, *joins_m, *[sum(ends_m) / 2] * is_loop], *ends_m)
        cuts = {at_m: f"{leg.road}.{number}" for number, at_m in enumerate(cuts_m, 1)}
        for at_m, name in cuts.items():
            self._add_cut(name, leg, at_m)
        nodes = {ends_m[0]: self.node_at[leg]} | cuts | {ends_m[1]: self.node_at[leg.far]}
        self.cuts[leg.road] = cuts or nodes
        back = {leg.length_m - at_m: name for at_m, name in reversed(nodes.items())}
        for own, name, along in ((leg, leg.road, nodes), (leg.far, f"-{leg.road}", back)):
            self._add_way(own, sumo_id(name), along, MINOR if own.far in minor else MAJOR)

    def _add_cut(self, name: str, leg: Leg, at_m: float) -> None:
        """A thin strip over the road. netconvert would stretch it along a footpath."""
        left_m, right_m = (
            leg.half_width_m + side.sidewalk_m * side.is_walked
            for side in (leg.section.left, leg.section.right)
        )
        corners = ((-1, left_m), (1, left_m), (1, -right_m), (-1, -right_m))
        strip = np.array([leg.point(at_m + side * CUT_M / 2, aside_m) for side, aside_m in corners])
        outline = leg.with_heights(strip)
        shape = shape_of(outline, self.network.hand)
        z = float(outline[:, 2].mean())
        self.add_node(name, leg.pose(at_m).at, z, type="priority", shape=shape, keepClear=False)

    def _lanes_of(self, leg: Leg) -> range:
        first, count = self.tables.ways[["first_lane", "lane_count"]][self.way_of[leg]].tolist()
        return range(first, first + count)

    def _openings_m(self, leg: Leg) -> dict[int, float]:
        """Of the pockets on the way that leaves a leg: halfway along each one's taper."""
        opens_m = self.tables.lanes["opens_at"]
        pockets = (lane for lane in self._lanes_of(leg) if opens_m[lane])
        return {lane: leg.line_m + float(opens_m[lane]) + POCKET_TAPER_M / 2 for lane in pockets}

    def _add_way(self, leg: Leg, name: str, nodes: dict[float, str], priority: int) -> None:
        if not (leg.far.lanes_in or leg.sidewalk_on_right):
            return
        starts_m, edges = list(nodes)[:-1], self.edges_of[self.way_of[leg]]
        opens_m = {
            lane: min(starts_m, key=lambda start_m: abs(start_m - at_m))
            for lane, at_m in self._openings_m(leg).items()
        }
        for number, (start_m, end_m) in enumerate(pairwise(nodes)):
            lanes = [lane for lane in self._lanes_of(leg) if opens_m.get(lane, 0) <= start_m]
            own_name = f"{name}#{number}" if len(starts_m) > 1 else name
            edges.append(Edge(own_name, start_m, end_m, lanes, leg.sidewalk_on_right))
            self._add_stretch(leg, edges[-1], nodes, priority)
        for before, after in pairwise(edges):
            self._run_on(before, after)

    def _add_stretch(self, leg: Leg, edge: Edge, nodes: dict[float, str], priority: int) -> None:
        """SUMO lays the lanes side by side, towards the kerb from the edge's line."""
        lanes, side = self.tables.lanes[edge.lanes], leg.section.right
        left_m = -leg.half_width_m - side.verge_m
        if edge.lanes:
            left_m = float(lanes["left"][-1] + lanes["width"][-1] / 2)
        line = leg.with_heights(leg.parallel(round(left_m, 6), edge.start_m, edge.end_m))
        made = self.add_edge(
            *(edge.name, nodes[edge.start_m], nodes[edge.end_m], line),
            name_=self.level.roads[leg.road].name or None,
            numLanes=len(lanes) + edge.has_sidewalk,
            speed=leg.far.speed_limit_mps,
            priority=priority if edge.lanes else 0,
        )
        if edge.has_sidewalk:
            add(made, "lane", index=0, width=float(side.sidewalk_m), allow="pedestrian")
        for lane, row in zip(edge.lanes, lanes, strict=True):
            size = {"width": float(row["width"]), "speed": float(row["speed_limit"])}
            add(made, "lane", index=edge.index_of(lane), **size, **permissions(self.kinds_on(lane)))

    def _run_on(self, before: Edge, after: Edge) -> None:
        """A pocket is entered from the nearest lane that its traffic may be in."""
        for lane in after.lanes:
            kinds = self.kinds_on(lane)
            wanted = kinds & ~BICYCLES or kinds
            feeders = [each for each in before.lanes if self.kinds_on(each) & wanted]
            if feeders:
                feeder = min(feeders, key=lambda each: abs(each - lane))
                start = before.name, before.index_of(feeder)
                self.connect(start, (after.name, after.index_of(lane)))


def station_m(leg: Leg, at: Iterable[float]) -> float:
    """How far along its centre line a point is."""
    return shapely.LineString(leg.centre).project(shapely.Point(at))


def _spaced(wanted_m: list[float], first_m: float, last_m: float) -> list[float]:
    """As many as leave no edge too short. Those listed first come first."""
    kept_m: list[float] = []
    for at_m in wanted_m if last_m - first_m >= 2 * SHORTEST_EDGE_M else ():
        at_m = min(max(at_m, first_m + SHORTEST_EDGE_M), last_m - SHORTEST_EDGE_M)
        if all(abs(at_m - other_m) >= SHORTEST_EDGE_M for other_m in kept_m):
            kept_m.append(at_m)
    return sorted(kept_m)
