"""Where each of SUMO's edges and nodes has got to in the graph, as that now stands."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.importers.road_graph.graph.marks import owners_of
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.sumo.streets.tracing import Traced, is_turning_round

MIDDLE_M = 4.0  # how far beyond the nearest a sample still counts as half-way along a road
SCRAP_M = 7.0  # so little of an edge may lie on a road that it only touches
UNUSED_M = 50.0  # of two ways through a junction, the one that trips take counts
NOT_FOR_CARS_M = 300.0
TURNING_ROUND_M = 500.0  # so it is the last resort

Links = tuple[tuple[Any, ...], ...]  # for each pair of edges on the way, all their connections


class Stretch(NamedTuple):
    """A part of one of SUMO's edges that runs along one direction of a road."""

    way: End  # by which its traffic comes to the next node
    start_m: float  # along SUMO's edge
    end_m: float
    left_m: float  # of the road, beyond the stretch's start


class Passages:
    def __init__(self, traced: Traced) -> None:
        self.traced, self.owners = traced, owners_of(traced.graph)
        self._ways: dict[int, tuple[End, float]] = {}  # of a sample; and how far it has to go
        self._middles = defaultdict[End, list[Any]](list)
        for edge in traced.graph.edges:
            self._place_samples(edge)
        self.stretches, self.links_from = cache(self._stretches), cache(self._links_from)

    def owner_of(self, node: Any) -> Node | Edge | None:
        samples = self.traced.samples_of.get(node)
        return self.owners.get(samples[0]) if samples else None

    def _place_samples(self, edge: Edge) -> None:
        graph = self.traced.graph
        own = np.array([s for s in edge.samples if s not in graph.folded and graph.samples[s, 2]])
        if not len(own):
            return
        spots = shapely.points(graph.samples[own, :2])
        along_m = np.asarray(shapely.line_locate_point(edge.shape, spots))
        before, after = (
            polyline.points_at(edge.points, along_m + step_m, edge.stations) for step_m in (-2, 2)
        )
        is_ahead = ((after - before) * self.traced.headings[own]).sum(axis=1) > 0
        for way, rows in zip(edge.ends, (~is_ahead, is_ahead), strict=True):
            left_m = along_m[rows] if way.is_first else edge.length_m - along_m[rows]
            pairs = zip(own[rows].tolist(), left_m.tolist(), strict=True)
            self._ways.update((sample, (way, each_m)) for sample, each_m in pairs)
            if way.kinds_in and rows.any():
                off_m = np.abs(left_m - edge.length_m / 2)
                streets = graph.samples[own[rows][off_m < off_m.min() + MIDDLE_M], 3]
                self._middles[way] = [self.traced.ways[int(at)].edge for at in np.unique(streets)]

    def _stretches(self, edge: Any) -> list[Stretch]:
        samples, found = self.traced.samples_of.get(edge, range(0)), []
        for way, run in groupby(samples, lambda sample: self._ways.get(sample, (None,))[0]):
            rows, each_m = list(run), edge.getLength() / len(samples)
            if way:
                start_m, end_m = ((row - samples[0]) * each_m for row in (rows[0], rows[-1] + 1))
                found.append(Stretch(way, start_m, end_m, self._ways[rows[0]][1]))
        return found

    def ways_along(self, edges: Iterable[Any]) -> list[End]:
        ways = (stretch.way for edge in edges for stretch in self.stretches(edge))
        return [way for way, _ in groupby(way for way in ways if way.kinds_in)]

    def kinds_driven(self) -> dict[End, int]:
        """Those that trips take along each way, whether or not it admits them."""
        found = defaultdict[End, int](int)
        for way in self.traced.ways:
            kinds = self.traced.usage.kinds.get(way.edge.getID(), 0)
            for stretch in self.stretches(way.edge) if kinds else ():
                found[stretch.way] |= kinds * (stretch.end_m - stretch.start_m > SCRAP_M)
        return found

    def _links_from(self, entry: End) -> dict[End, Links]:
        """For each way out, from half-way along the road before to half-way along that."""
        came_from = self._search(entry)
        found = {}
        for way_out in entry.node.ends:
            if goals := [edge for edge in came_from if edge in self._middles[way_out.far]]:
                chain = goals[:1]
                while before := came_from[chain[0]]:
                    chain.insert(0, before)
                found[way_out] = tuple(self._own_links(entry.node, chain))
        return found

    def _own_links(self, node: Node, chain: list[Any]) -> Iterator[tuple[Any, ...]]:
        for edge, onward in pairwise(chain):
            owner = self.owner_of(edge.getToNode())
            if owner is node or not isinstance(owner, Node):
                lanes = self.traced.way_of(edge).lanes
                connections = edge.getConnections(onward)
                yield tuple([c for c in connections if c.getFromLane() in lanes] or connections)

    def _search(self, entry: End) -> dict[Any, Any]:
        """The edge before each that can be reached round a node, nearest first."""
        parts = {entry.node, *(end.edge for end in entry.node.ends)}
        beyond = {edge for end in entry.node.ends for edge in self._middles[end.far]}
        came_from: dict[Any, Any] = {}
        order, used = count(), self.traced.usage.turns
        heap = [(self._shunning_m(edge), next(order), edge, None) for edge in self._middles[entry]]
        heapq.heapify(heap)
        while heap:
            cost_m, _, edge, before = heapq.heappop(heap)
            if edge in came_from:
                continue
            came_from[edge] = before
            for onward, connections in (
                () if before and edge in beyond else edge.getOutgoing().items()
            ):
                samples = self.traced.samples_of.get(onward, ())
                if any(self.owners.get(sample) in parts for sample in samples):
                    more_m = onward.getLength() + TURNING_ROUND_M * is_turning_round(connections[0])
                    more_m += self._shunning_m(onward)
                    more_m += UNUSED_M * ((edge.getID(), onward.getID()) not in used)
                    heapq.heappush(heap, (cost_m + more_m, next(order), onward, edge))
        return came_from

    def _shunning_m(self, edge: Any) -> float:
        """A cycle track or a busway beside a road stands for it only if nothing else does."""
        return 0.0 if self.traced.way_of(edge).general_lanes else NOT_FOR_CARS_M


def is_signalled(connection: Any) -> bool:
    """A level crossing has a controller too, but it answers only to trains."""
    return bool(connection.getTLSID()) and "traffic_light" in connection.getJunction().getType()


def has_foes(connection: Any) -> bool:
    """A minor link may be so only for the sake of people or trams, or for no reason."""
    node = connection.getJunction()
    roads = (edge for edge in node.getIncoming() if not edge.getFunction())
    others = (each for edge in roads for own in edge.getOutgoing().values() for each in own)
    try:
        return any(_is_driven(other) and node.forbids(other, connection) for other in others)
    except LookupError:  # the node lists no right of way
        return True


def _is_driven(connection: Any) -> bool:
    return any(map(connection.getFromLane().allows, ("passenger", "bus", "bicycle")))
