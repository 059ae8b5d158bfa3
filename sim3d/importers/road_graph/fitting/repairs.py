"""Answers each problem that the compiler finds with the mildest change that has not been tried."""

import math
from collections import Counter

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.fitting.drafting import Draft
from sim3d.importers.road_graph.fitting.mesh import RING_DEGREES
from sim3d.importers.road_graph.fitting.objections import CROWDING
from sim3d.importers.road_graph.fitting.spacing import (
    MOST_STRETCH_M,
    ask_for_more,
    drop,
    part_or_shrink,
    tighten_corners,
)
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.parts import Edge, End, Node, least_of
from sim3d.importers.road_graph.graph.reach import FAN_DEGREES, least_apart_m
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.junctions.roundabouts import ROUNDABOUT_M, TWO_LANE_ROUNDABOUT_M, Ring
from sim3d.network.junctions.shaping import MIN_LANE_M, STOP_LINE_GAP_M
from sim3d.network.problems import Fault, Problem
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg

MOST_TRIES = 4  # for one problem in one place, before a road is dropped
WIDER_DEGREES = 14.0
WIDER_RING_M = 5.0
MORE_MARGIN_M = 2.0
_HARMLESS = (Fault.GRADE, Fault.POCKET, Fault.CROSSWALKS)  # their repairs move no road
_APRON_M = CROSSWALK_WIDTH_M + STOP_LINE_GAP_M


def _lacks_m(leg: Leg) -> float:
    """How much longer a road must be to hold a bus between its junctions."""
    taken_m = leg.line_m + leg.far.line_m + 2 * _APRON_M * leg.is_internal
    return taken_m + MIN_LANE_M - leg.length_m


class Repairer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._tries = Counter[tuple[Fault, object]]()
        self._legs: dict[End, Leg] = {}
        self._radii_m: dict[Node, float] = {}  # that the roundabouts need
        self.touched: list[Points] = []  # the places that the last repairs changed
        self._cures = {
            Fault.KERBS: self._kerbs,
            Fault.GROUP: self._group,
            Fault.SIGNAL: self._group,
            Fault.SHORT: self._short,
            Fault.CROSSWALKS: self._crosswalks,
            Fault.LANES: self._lanes,
            Fault.POCKET: self._lanes,
            Fault.TURNS: self._turns,
            Fault.TRAP: self._turns,
            Fault.GRADE: self._grade,
            Fault.OVERLAP: self._overlap,
        }

    def repair(
        self, draft: Draft, diagnosis: Diagnosis, problems: list[Problem], is_late: bool
    ) -> None:
        """When it is late, a road is dropped rather than moved again."""
        self.touched = []
        self._legs = {
            end: leg
            for leg in diagnosis.legs
            for end in draft.ends[leg.road]
            if end.node is draft.nodes[leg.place]
        }
        rings = (each.nodes[0] for each in diagnosis.junctions)
        self._radii_m = {
            draft.nodes[r.legs[0].place]: r.radius_m for r in rings if isinstance(r, Ring)
        }
        done = self._clear_crowding(
            [draft.nodes[p.places[0]] for p in problems if p.message == CROWDING]
        )
        for problem in sorted(problems, key=lambda problem: problem.fault.value):
            nodes = [draft.nodes[name] for name in problem.places]
            ends = [draft.ends[name][0] for name in problem.roads]
            near = {*nodes, *(node for end in ends for node in end.edge.nodes)}
            if near & done or any(node not in self._graph.nodes for node in near):
                continue  # an earlier repair may have cured it
            if problem.fault not in _HARMLESS:
                done |= near
            keys = [(problem.fault, part) for part in (*nodes, *ends)]
            tries = min(self._tries[key] for key in keys)
            self._tries.update(keys)
            edges = [end.edge for end in ends]
            if (is_late and problem.fault not in _HARMLESS) or tries >= MOST_TRIES:
                near_edges = edges or [end.edge for node in nodes for end in node.ends]
                self.touched += drop(self._graph, least_of(near_edges))
            else:
                self._cures[problem.fault](nodes, edges, tries)

    def _clear_crowding(self, nodes: list[Node]) -> set[Node]:
        """A crossing moves along its road if there is room, and any other such node goes."""
        for node in nodes:
            near, far = sorted(node.ends, key=lambda end: not self._is_inside(end.edge))
            lacks_m, key = self._lacks_m(near.edge), (Fault.CROSSWALKS, node)
            spare_m = far.edge.length_m - least_apart_m(far.edge)
            if node.crossing and lacks_m < min(spare_m, MOST_STRETCH_M) and self._tries[key] < 2:
                ask_for_more(near.edge, lacks_m)
            else:
                node.is_pinned = False
            self._tries[key] += 1
            self.touched.append(node.at)
        return {end.far.node for node in nodes for end in node.ends} | {*nodes}

    def _kerbs(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        (node,) = nodes
        if not node.ring_m:
            node.is_centred = True
            self._open_out(nodes)
        elif tries < MOST_TRIES - 1:
            self._grow_ring(node, WIDER_RING_M * (1 + 2 * tries))
        else:
            node.ring_m = 0.0

    def _grow_ring(self, node: Node, most_m: float) -> None:
        """Beyond that, its roads fan out, since a large ring would lie off the mapped one."""
        lacks_m = self._radii_m.get(node, math.inf) - node.ring_m
        if not 0 < lacks_m <= most_m:
            self._open_out([node])
        node.ring_m += min(max(lacks_m, 0) + 1, most_m)
        usual_m = ROUNDABOUT_M if node.ring_lanes == 1 else TWO_LANE_ROUNDABOUT_M
        node.has_least_ring = 0 < lacks_m <= most_m and node.ring_m >= usual_m - 1
        self.touched.append(node.at)

    def _group(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        self._shrink(nodes, MOST_STRETCH_M * (tries < 2))

    def _short(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        (edge,) = edges
        closes = [node for node in edge.nodes if node.is_dead_end]
        rings = [node for node in edge.nodes if node.ring_m]
        if closes and (tries or self._lacks_m(edge) > MOST_STRETCH_M):
            closes[0].make_gate()
        elif rings and tries > 1:
            min(rings, key=lambda node: node.ring_m).ring_m = 0.0
        elif any(end.corner_m for node in edge.nodes for end in node.ends):
            tighten_corners(list(edge.nodes))
        elif closes or rings or any(node.is_gate for node in edge.nodes):
            ask_for_more(edge, self._lacks_m(edge))
        else:  # it must be level
            self._grade(nodes, edges, tries)

    def _crosswalks(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        for node in nodes:
            node.has_usual_crosswalks = True

    def _lanes(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        if turning := [edge for edge in edges if edge.section.has_turn_lane]:
            turning[0].section = turning[0].section.without_turn_lane()
            return
        if all(node.has_usual_lanes for node in nodes):
            self._turns(nodes, edges, tries + 1)
        for node in nodes:
            node.has_usual_lanes = True

    def _turns(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        self._shrink(nodes, MOST_STRETCH_M / 2 * (not tries))

    def _grade(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        for end in edges[0].ends:
            line_m = self._legs[end].line_m if end in self._legs else 0.0
            end.level_m = max(end.level_m, line_m) + 3 + MIN_LANE_M * tries

    def _overlap(self, nodes: list[Node], edges: list[Edge], tries: int) -> None:
        if len(nodes) + len(edges) == 1 and nodes:
            group = [
                nodes[0],
                *(end.far.node for end in nodes[0].ends if self._is_inside(end.edge)),
            ]
            return self._turns(group, edges, tries)
        parts = [set(edge.nodes) for edge in edges] + [{node} for node in nodes]
        if len(parts) > 1:
            shared = parts[0] & parts[1]
            self._open_out([node for node in self._graph.nodes if node in shared])
        for node in nodes:
            node.margin_m += 2 * MORE_MARGIN_M
            self.touched.append(node.at)
        for edge in edges:
            edge.margin_m += MORE_MARGIN_M / len(edges)
            self.touched += list(edge.points[::8]) if len(edges) == len(parts) else []

    def _shrink(self, nodes: list[Node], most_stretch_m: float) -> None:
        """Make a group of junctions smaller; or of a lone one, widen the angles."""
        lacks_m = {edge: self._lacks_m(edge) for edge in self._links(nodes)}
        if lacks_m:
            self.touched += part_or_shrink(self._graph, lacks_m, most_stretch_m)
        elif not tighten_corners(nodes):
            self._open_out(nodes)

    def _open_out(self, nodes: list[Node]) -> None:
        for node in nodes:
            usual = RING_DEGREES if node.ring_m else FAN_DEGREES
            node.is_centred |= bool(node.fan_degrees)
            node.is_straightened = bool(node.fan_degrees)
            node.fan_degrees = (node.fan_degrees or usual) + WIDER_DEGREES
            self.touched.append(node.at)

    def _links(self, nodes: list[Node]) -> list[Edge]:
        edges = dict.fromkeys(end.edge for node in nodes for end in node.ends)
        return [edge for edge in edges if set(edge.nodes) <= set(nodes) and self._is_inside(edge)]

    def _is_inside(self, edge: Edge) -> bool:
        leg = self._legs.get(edge.ends[0])
        return leg is None or leg.is_internal

    def _lacks_m(self, edge: Edge) -> float:
        leg = self._legs.get(edge.ends[0])
        return max(_lacks_m(leg), 0) if leg else 2 * _APRON_M + MIN_LANE_M
