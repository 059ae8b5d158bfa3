"""The first graph: a node for each of SUMO's, and one road for each edge or opposite pair."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import turned_round
from sim3d.importers.road_graph.graph.parts import End, Node
from sim3d.importers.road_graph.graph.sections import Legend
from sim3d.importers.road_graph.tidying.carriageways import middle_line
from sim3d.importers.road_graph.tidying.ways_out import HAIRPIN
from sim3d.importers.road_graph.tidying.zipping import DUAL_M
from sim3d.importers.sumo.scenario import Scenario
from sim3d.importers.sumo.streets.edges import (
    Carriageway,
    Usage,
    carriageway_of,
    kinds_on,
    street_of,
)
from sim3d.importers.sumo.streets.plane import Plane

MAX_EDGES_KM = 600
MAX_REACH_M = 100_000
SAMPLE_M = 3.0
POINTED_M = 2.0  # a shorter edge has no direction to speak of


@dataclass
class Traced:
    graph: Graph
    plane: Plane
    usage: Usage
    ways: list[Carriageway]  # in the order of the graph's streets
    samples_of: dict[Any, range]  # of each edge, from its start; and the one of each node
    headings: Points  # at each sample

    def way_of(self, edge: Any) -> Carriageway:
        return self.ways[int(self.graph.samples[self.samples_of[edge][0], 3])]


def trace(scenario: Scenario, usage: Usage) -> Traced:
    return _Tracer(scenario, usage).traced


def is_turning_round(connection: Any) -> bool:
    return connection.getDirection() in "tT"


class _Tracer:
    def __init__(self, scenario: Scenario, usage: Usage) -> None:
        net, self._usage = scenario.net, usage
        ways = [way for edge in net.getEdges(False) if (way := carriageway_of(edge, usage))]
        _check_size(ways)
        lines = [way.middle_line() for way in ways]
        plane = Plane(net, np.vstack(lines))
        lines = [plane.of(line) for line in lines]
        rings = {edge for ring in net.getRoundabouts() for edge in ring.getEdges()}
        streets = [
            street_of(index, way, usage, way.edge.getID() in rings, layer)
            for index, (way, layer) in enumerate(zip(ways, _layers(ways, lines), strict=True))
        ]
        self._graph = Graph(Legend(streets, "left" if scenario.is_left_hand else "right"))
        self._rows: list[Points] = []
        self._count = 0
        self._samples_of: dict[Any, range] = {}
        self._ends: dict[Any, tuple[End, End]] = {}  # of each edge: its first and its last
        nodes = self._add_nodes(ways, lines)
        for index, (way, line) in enumerate(zip(ways, lines, strict=True)):
            self._add_edge(index, way, line, nodes)
        rows = np.vstack(self._rows)
        self._graph.samples = rows[:, :4]
        self._allow_turns(ways)
        self._pair_opposites(ways)
        self._part_loose_ends(nodes)
        self.traced = Traced(self._graph, plane, usage, ways, self._samples_of, rows[:, 4:])

    def _add_nodes(self, ways: list[Carriageway], lines: list[Points]) -> dict[Any, Node]:
        """Each stands among the ends of its lanes, which its own position need not."""
        tips = defaultdict[Any, list[tuple[Points, int]]](list)
        for index, (way, line) in enumerate(zip(ways, lines, strict=True)):
            tips[way.edge.getFromNode()].append((line[0], index))
            tips[way.edge.getToNode()].append((line[-1], index))
        nodes = {}
        for key, own in tips.items():
            nodes[key] = node = self._graph.add_node(np.mean([at for at, _ in own], axis=0))
            node.samples = self._add_samples(key, np.array([[*node.at, 0, own[0][1], 0, 0]]))
        return nodes

    def _add_samples(self, key: Any, rows: Points) -> list[int]:
        self._samples_of[key] = range(self._count, self._count + len(rows))
        self._rows.append(rows)
        self._count += len(rows)
        return list(self._samples_of[key])

    def _add_edge(self, index: int, way: Carriageway, line: Points, nodes: dict[Any, Node]) -> None:
        graph, street = self._graph, self._graph.streets[index]
        start, end = nodes[way.edge.getFromNode()], nodes[way.edge.getToNode()]
        course, length_m = _led_to_nodes(line, start.at, end.at), polyline.length(line)
        count = int(length_m // SAMPLE_M) + 1
        middles = polyline.points_at(line, (np.arange(count) + 0.5) * length_m / count)
        headings = np.diff(middles, axis=0) if count > 1 else course[-1:] - course[:1]
        headings = np.vstack([headings, headings[-1:]])[:count]
        about = np.tile([way.edge.getLength() / count, index], (count, 1))
        samples = self._add_samples(way.edge, np.c_[middles, about, headings])
        self._ends[way.edge] = ends = graph.add_end(start), graph.add_end(end)
        graph.connect(*ends, graph.line_along(course, index, street.halves, street.kinds), samples)

    def _allow_turns(self, ways: list[Carriageway]) -> None:
        kinds_of = {lane: kinds for way in ways for lane, kinds in way.lanes.items()}
        for edge, (_, entry) in self._ends.items():
            for onward, connections in edge.getOutgoing().items():
                kinds = self._usage.turns.get((edge.getID(), onward.getID()), 0)
                for each in (each for each in connections if not is_turning_round(each)):
                    lanes = each.getFromLane(), each.getToLane()
                    kinds |= kinds_of.get(lanes[0], 0) & kinds_of.get(lanes[1], 0) & kinds_on(each)
                if onward in self._ends:
                    entry.node.allow(entry, self._ends[onward][0], kinds)

    def _pair_opposites(self, ways: list[Carriageway]) -> None:
        """An edge and the nearest that runs back between the same nodes become one road."""
        waiting = defaultdict[tuple[Node, Node], list[End]](list)
        for first, last in (self._ends[way.edge] for way in ways):
            edge, twins = first.edge, waiting[last.node, first.node]
            apart_m = [edge.shape.hausdorff_distance(twin.edge.shape) for twin in twins]
            if twins and min(apart_m) < DUAL_M and first.node is not last.node:
                other = twins.pop(int(np.argmin(apart_m))).edge
                line = middle_line(edge, other, turned_round(other.settled))
                self._graph.merge(first, other.ends[1], line)
            else:
                waiting[first.node, last.node].append(first)

    def _part_loose_ends(self, nodes: dict[Any, Node]) -> None:
        """Where nobody can do more than turn round, each road has an end of its own."""
        for key, node in nodes.items():
            onward = (each for each in key.getConnections() if not is_turning_round(each))
            is_passed = any(c.getFrom() in self._ends and c.getTo() in self._ends for c in onward)
            if not is_passed or _is_hairpin(node):
                node.moves = {}
                while len(node.ends) > 1:
                    end = node.ends.pop()
                    end.node = self._graph.add_node(end.line[0])
                    end.node.ends.append(end)
                node.at = node.ends[0].line[0, :2].copy()


def _is_hairpin(node: Node) -> bool:
    if len(node.ends) != 2 or not all(end.edge.is_one_way for end in node.ends):
        return False
    return bool(node.ends[0].direction() @ node.ends[1].direction() > HAIRPIN)


def _check_size(ways: list[Carriageway]) -> None:
    if not ways:
        raise LevelError("holds no edge that is open to cars or buses")
    for way in ways:
        shapes = [np.array(lane.getShape(), float).reshape(-1, 2) for lane in way.lanes]
        if not all(len(shape) > 1 and np.isfinite(shape).all() for shape in shapes):
            raise LevelError(f"the edge {way.edge.getID()!r} has a lane with no shape")
    points = np.array([at for way in ways for lane in way.lanes for at in lane.getShape()])
    if np.ptp(points, axis=0).max() > MAX_REACH_M:
        raise LevelError(f"its edges span over {MAX_REACH_M // 1000} km")
    km = sum(polyline.length(np.array(next(iter(way.lanes)).getShape())) for way in ways) / 1000
    if km > MAX_EDGES_KM:
        cause = f"holds {km:,.0f} km of edges, and the limit is {MAX_EDGES_KM}"
        raise LevelError(f"{cause}; crop it with netconvert --keep-edges.in-boundary")


def _led_to_nodes(line: Points, start: Points, end: Points) -> Points:
    """Lanes stop at a junction's rim. This carries them on until they are abreast of its middle."""
    length_m = polyline.length(line)
    if length_m < POINTED_M and np.hypot(*(end - start)) > length_m:
        return np.array([start, end]) + (line.mean(axis=0) - (start + end) / 2) / 2
    for at in (start, end):
        outward = line[0] - polyline.points_at(line, min(5.0, length_m))
        outward /= max(np.hypot(*outward), 1e-9)
        line = np.vstack([line[0] + outward * max((at - line[0]) @ outward, 0.01), line])[::-1]
    return line


def _layers(ways: list[Carriageway], lines: list[Points]) -> list[float]:
    """Of two edges that cross with no junction, the higher, or else the shorter, is a bridge."""
    shapes = np.array([shapely.LineString(line) for line in lines], object)
    # An edge and its opposite rise together.
    roads = [frozenset((way.edge.getFromNode(), way.edge.getToNode())) for way in ways]
    layers = dict.fromkeys(roads, 0.0)

    def standing(index: int) -> tuple[float, float]:
        heights_m = [at[2] for at in next(iter(ways[index].lanes)).getShape3D()]
        return round(float(np.mean(heights_m))), -shapes[index].length

    for one, other in shapely.STRtree(shapes).query(shapes, "crosses").T.tolist():
        if roads[one].isdisjoint(roads[other]) and layers[roads[one]] == layers[roads[other]]:
            layers[roads[max(one, other, key=standing)]] += 1.0
    return [layers[road] for road in roads]
