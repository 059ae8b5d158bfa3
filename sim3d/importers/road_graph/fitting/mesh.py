"""The roads as chains of points, and the pairs of points that come near each other."""

from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.lines import Indices, densified
from sim3d.importers.road_graph.graph.parts import Edge, Node
from sim3d.importers.road_graph.graph.reach import FAN_DEGREES, FORK_DEGREES
from sim3d.importers.road_graph.tidying.ends import CIRCLE_M
from sim3d.importers.road_graph.tidying.flyovers import Flyover

STEP_M = 6.0
GAP_M = 1.6  # between two roads' sidewalks
FLYOVER_M = 45.0  # this near to a flyover, its two roads and their neighbours may overlap
RING_DEGREES = 58.0
RING_EDGE_M = 6.5  # from the line that vehicles follow to the back of the sidewalk


class Pairs(NamedTuple):
    first: Indices  # indices of points; of a stacked pair, the upper one
    second: Indices
    apart_m: Points  # what they need

    def where(self, mask: Indices) -> "Pairs":
        return Pairs(*(column[mask] for column in self))


class Mesh:
    """The nodes come first among the points, and then the inner points of each edge."""

    def __init__(self, edges: list[Edge]) -> None:
        self.edges, self.lines = edges, [_evenly_spaced(edge) for edge in edges]
        self.nodes = list(dict.fromkeys(node for edge in edges for node in edge.nodes))
        self.index = {node: index for index, node in enumerate(self.nodes)}
        self.ends = np.array([[self.index[node] for node in edge.nodes] for edge in edges])
        counts = [len(line) - 2 for line in self.lines]
        firsts = len(self.nodes) + np.cumsum([0, *counts])
        self.chains = [
            np.concatenate([ends[:1], np.arange(first, first + count), ends[1:]])
            for ends, first, count in zip(self.ends, firsts, counts, strict=False)
        ]
        self.points = np.vstack(
            [[n.at for n in self.nodes], *(each[1:-1, :2] for each in self.lines)]
        )
        self.owner = np.r_[np.full(len(self.nodes), -1), np.repeat(np.arange(len(edges)), counts)]
        self.stations = [polyline.stations(line[:, :2]) for line in self.lines]
        # For each point, the distance to each end of its edge.
        inner = np.vstack([np.c_[along, along[-1] - along][1:-1] for along in self.stations])
        self.to_ends_m = np.vstack([np.zeros((len(self.nodes), 2)), inner])
        for index, (ends, along) in enumerate(zip(self.ends, self.stations, strict=True)):
            for end, to_ends_m in zip(ends, ((0, along[-1]), (along[-1], 0)), strict=True):
                if self.nodes[end].is_gate:  # it is only the last point of its road
                    self.owner[end], self.to_ends_m[end] = index, to_ends_m

    def per_point(self, of_nodes: list[float], of_edges: list[float]) -> Points:
        return np.r_[of_nodes, np.array(of_edges)[self.owner[len(self.nodes) :]]]

    def neighbours(self, flyovers: list[Flyover], slack_m: float) -> tuple[Pairs, Pairs]:
        """The pairs within `slack_m` of being too close: those side by side, and those stacked."""
        reach = self.per_point([*map(_reach_m, self.nodes)], [edge.reach_m for edge in self.edges])
        dots = np.asarray(shapely.points(self.points))
        first, second = shapely.STRtree(dots).query(dots, "dwithin", 2 * reach + GAP_M + slack_m)
        once = (reach[first] > reach[second]) | ((reach[first] == reach[second]) & (first < second))
        first, second = np.sort([first[once], second[once]], axis=0)
        is_swapped = (self.owner[first] >= 0) & (self.owner[second] < 0)  # junctions come first
        first, second = np.where(is_swapped, [second, first], [first, second])
        pairs = Pairs(
            first, second, self._needs(first, second, reach[first] + reach[second] + GAP_M)
        )
        now_m = np.hypot(*(self.points[first] - self.points[second]).T)
        pairs = pairs.where((pairs.apart_m > 0) & (now_m < pairs.apart_m + slack_m))
        order = np.zeros(len(pairs.first))
        for flyover in flyovers:
            height = self._roles(flyover)
            opposed = (height[pairs.first] * height[pairs.second] < 0) & (order == 0)
            order[opposed] = height[pairs.first[opposed]]
        upper, lower = np.where(order > 0, pairs[:2], pairs[1::-1])
        return pairs.where(order == 0), Pairs(upper, lower, pairs.apart_m).where(order != 0)

    def _needs(self, first: Indices, second: Indices, full_m: Points) -> Points:
        """Roads that share a node need only fan out from it."""
        mine, theirs = self.owner[first], self.owner[second]
        is_walked = np.array([any(edge.sidewalks) for edge in self.edges])
        usual = np.where(is_walked[mine] | is_walked[theirs], FAN_DEGREES, FORK_DEGREES)
        fans = np.array(
            [node.fan_degrees or RING_DEGREES * bool(node.ring_m) for node in self.nodes]
        )
        widest = np.array([300 / len(node.ends) for node in self.nodes])
        needs = full_m.copy()
        for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)):
            node = self.ends[theirs, b]
            fan = np.radians(np.minimum(np.maximum(usual, fans[node]), widest[node]))
            fanned = (self.to_ends_m[first, a] + self.to_ends_m[second, b]) * np.sin(fan / 2)
            shared = (mine >= 0) & (self.ends[mine, a] == node)
            # A wide fan holds for as far as the junction reaches, however narrow the roads.
            wide = np.where(fanned < 2 * full_m, fanned * (fans[node] > 0), 0)
            needs = np.where(
                shared, np.minimum(np.maximum(needs, np.minimum(wide, full_m + 8)), fanned), needs
            )
            needs[(theirs >= 0) & (first == node)] = 0
        along_m = np.abs(self.to_ends_m[first, 0] - self.to_ends_m[second, 0])
        needs = np.where((mine == theirs) & (mine >= 0), full_m * (along_m > 2 * full_m), needs)
        linked = np.vstack([self.ends, self.ends[:, ::-1]]) @ (len(self.points), 1)
        return needs * ~np.isin(first * len(self.points) + second, linked)

    def _roles(self, flyover: Flyover) -> Points:
        """1 for the points of a flyover's upper road and its neighbours; -1 for the lower."""
        roles = np.zeros(len(self.points))
        for weight in (1, 4):  # the roads themselves outvote their neighbours
            for sign, edge in ((1, flyover.upper), (-1, flyover.lower)):
                family = {edge} if weight > 1 else {e.edge for n in edge.nodes for e in n.ends}
                chains = [
                    c for c, each in zip(self.chains, self.edges, strict=True) if each in family
                ]
                roles[np.concatenate([[], *chains]).astype(int)] += sign * weight
        rows = np.flatnonzero(roles)
        apart_m = np.hypot(*(self.points[rows, None] - flyover.points).T).min(axis=0)
        roles[rows[apart_m > FLYOVER_M]] = 0
        return np.sign(roles)


def _evenly_spaced(edge: Edge) -> Points:
    steps = np.diff(edge.stations)
    is_even = len(steps) > 1 and steps.min() > 0.7 * STEP_M and steps.max() < 1.3 * STEP_M
    return edge.line if is_even else densified(edge.line, STEP_M)


def _reach_m(node: Node) -> float:
    if node.ring_m:
        return node.ring_m + RING_EDGE_M + node.margin_m
    least_m = min(end.edge.reach_m for end in node.ends)
    return (CIRCLE_M if node.is_dead_end else least_m) + node.margin_m
