"""The streets as a graph, and the few edits that every pass is made of.

Each edit keeps two records true: which ways through a node are legal, and which part of the graph
stands for each sample of the file's roads.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.lines import (
    KINDS_AHEAD,
    ROW_M,
    STREET,
    densified,
    slanted,
    turned_round,
)
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.graph.sections import Legend
from sim3d.importers.road_graph.street import Half, Street
from sim3d.network.vehicle_kinds import ALL_KINDS


class Ban(NamedTuple):
    """A restriction by way of a link, which holds once both of its ends share a node."""

    entry: End
    way_out: End
    kinds: int


class Link(NamedTuple):
    """A lane that cut a junction's corner, and has become one of its turns."""

    points: Points  # as it is driven
    samples: list[int]


@dataclass
class Graph:
    legend: Legend
    # Rows of x, y, metres of road, and index in `streets`.
    samples: Points = field(default_factory=lambda: np.zeros((0, 4)))
    nodes: dict[Node, None] = field(default_factory=dict)  # dictionaries keep their order
    edges: dict[Edge, None] = field(default_factory=dict)
    restrictions: int = 0  # how many of the map's were read
    made_two_way: int = 0
    barriers: int = 0
    mid_block: list[Node] = field(
        default_factory=list
    )  # made for crossings and signs; some may be gone
    links: list[Link] = field(default_factory=list)
    folded: set[int] = field(default_factory=set)  # their samples
    bans: list[Ban] = field(default_factory=list)
    unheeded: Counter[str] = field(default_factory=Counter)  # of the tags of nodes and relations

    @property
    def streets(self) -> list[Street]:
        return self.legend.streets

    @property
    def parts(self) -> list[Node | Edge]:
        return [*self.nodes, *self.edges]

    def add_node(self, at: Points) -> Node:
        node = Node(np.array(at[:2]))
        self.nodes[node] = None
        return node

    def add_end(self, node: Node, turn_lanes: str = "") -> End:
        node.ends.append(End(node, turn_lanes))
        return node.ends[-1]

    def line_along(
        self, points: Points, index: int, halves: Sequence[Half], kinds: Sequence[int]
    ) -> Points:
        """The rows of a new edge on one of the streets."""
        street = self.streets[index]
        traits = [street.layer, *(len(half.lanes) for half in halves), *street.sidewalks, index]
        traits += [*kinds, *map(self.legend.number_of, halves), 0.0]
        return densified(np.c_[points, np.tile(traits, (len(points), 1))])

    def connect(self, first: End, last: End, line: Points, samples: list[int]) -> Edge:
        street = self.streets[np.bincount(line[:, STREET].astype(int)).argmax()]
        first.edge = last.edge = edge = Edge((first, last), line, samples, street, self.legend)
        self.edges[edge] = None
        return edge

    def rebuild(self, edge: Edge, line: Points) -> Edge:
        """Give an edge a new line, from which it takes its lanes and sidewalks afresh."""
        del self.edges[edge]
        return self.connect(*edge.ends, line, edge.samples)

    def redraw(self, edge: Edge, line: Points) -> Edge:
        """Give an edge a new course, with the lanes and sidewalks that it had."""
        new = self.rebuild(edge, line)
        if new.kinds != edge.kinds:  # the rows with its barrier were trimmed off
            _bar_along(line, edge.kinds)
        new.margin_m, new.street = edge.margin_m, edge.street
        new.__dict__.update(
            {key: getattr(edge, key) for key in ("lanes", "kinds", "sidewalks", "section")}
        )
        return new

    def split(self, edge: Edge, row: int) -> tuple[Edge, Edge]:
        del self.edges[edge]
        node = self.add_node(edge.points[row])
        before, after = self.add_end(node), self.add_end(node)
        along = shapely.line_locate_point(
            edge.shape, shapely.points(self.samples[edge.samples, :2])
        )
        samples, is_before = np.array(edge.samples, int), along < edge.stations[row]
        line = edge.settled
        first = self.connect(edge.ends[0], before, line[: row + 1], samples[is_before].tolist())
        second = self.connect(after, edge.ends[1], line[row:], samples[~is_before].tolist())
        node.allow_all()
        return first, second

    def dissolve(self, node: Node) -> Edge:
        """Join the two edges of a node into one."""
        before, after = node.ends
        del self.nodes[node], self.edges[before.edge], self.edges[after.edge]
        first, second = before.line, after.line
        gap = second[0, :2] - first[0, :2]
        share = after.edge.length_m / max(before.edge.length_m + after.edge.length_m, 1e-9)
        aside = gap - before.direction() * (gap @ before.direction())
        first, second = slanted(first, aside * (1 - share)), slanted(second, -aside * share)
        overlap = int(max(float(gap @ before.direction()), 0) / ROW_M)
        line = np.vstack([turned_round(first), second[min(overlap + 1, len(second) - 1) :]])
        _bar_along(line, (_let_through(before, after), _let_through(after, before)))
        samples = before.edge.samples + node.samples + after.edge.samples
        return self.connect(before.far, after.far, densified(line), samples)

    def fuse(self, node: Node, other: Node) -> Node:
        if other is node:
            return node
        del self.nodes[other]
        node.at = (node.at * node.weight + other.at * other.weight) / (node.weight + other.weight)
        for end in other.ends:
            end.node = node
        node.ends += other.ends
        node.moves |= other.moves
        node.samples += other.samples
        node.weight += other.weight
        node.is_mini_roundabout |= other.is_mini_roundabout
        node.crossing |= other.crossing
        node.is_cut, node.is_gate = node.is_cut or other.is_cut, False
        return node

    def fuse_keeping_ring(self, *pair: Node) -> Node:
        """If either is a roundabout, the larger ring stays, and where it was."""
        node, other = sorted(pair, key=lambda node: -node.ring_m)
        centre = node.at
        self.fuse(node, other)
        if node.ring_m:
            node.at = centre
        return node

    def contract(self, edge: Edge) -> Node:
        """Make one node of an edge and its two, with every way through that they had."""
        node = self.fuse_keeping_ring(*edge.nodes)
        for start in edge.ends:
            moves = [(a, b, kinds & start.kinds_out) for (a, b), kinds in node.moves.items()]
            before = [(a, kinds) for a, b, kinds in moves if b is start and a not in edge.ends]
            after = [(b, kinds) for a, b, kinds in moves if a is start.far and b not in edge.ends]
            for (entry, first), (way_out, second) in product(before, after):
                node.allow(entry, way_out, first & second)
        node.samples += edge.samples
        self.remove(edge)
        return node

    def merge(self, kept: End, other: End, line: Points) -> Edge:
        """Make one edge of two that leave a node by these ends and meet again."""
        samples = kept.edge.samples + other.edge.samples
        for end, twin in ((kept, other), (kept.far, other.far)):
            if twin.lanes_in > end.lanes_in:
                end.turn_lanes = twin.turn_lanes
            twin.merged_into = end
            for (a, b), kinds in list(end.node.moves.items()):
                end.node.allow(end if a is twin else a, end if b is twin else b, kinds)
        self.remove(other.edge)
        del self.edges[kept.edge]
        return self.connect(kept, kept.far, line, samples)

    def remove(self, edge: Edge) -> None:
        del self.edges[edge]
        for end in edge.ends:
            node = end.node
            node.ends.remove(end)
            node.moves = {move: kinds for move, kinds in node.moves.items() if end not in move}
            if not node.ends:
                del self.nodes[node]

    def check(self, after: str) -> None:
        """Raise an `AssertionError` if a pass has left the graph unsound."""
        ends = [end for edge in self.edges for end in edge.ends]
        held = [sample for part in self.parts for sample in part.samples]
        rules = {
            "ends and edges agree": all(
                end.edge in self.edges and end.far.far is end for end in ends
            ),
            "ends and nodes agree": all(e.node in self.nodes and e in e.node.ends for e in ends),
            "nodes hold no other ends": sum(len(node.ends) for node in self.nodes) == len(ends),
            "moves stay in their nodes": all(
                a in node.ends and b in node.ends for node in self.nodes for a, b in node.moves
            ),
            "every edge has a line and a lane": all(
                len(e.line) > 1 and np.isfinite(e.line).all() and any(e.lanes) for e in self.edges
            ),
            "no road is counted twice": len(held) == len(set(held)),
        }
        for rule, holds in rules.items():
            if not holds:
                raise AssertionError(f"after {after}, it is no longer true that {rule}")


def _let_through(entry: End, way_out: End) -> int:
    """All but the kinds that both roads admit, and that their node bars."""
    kinds = entry.node.moves.get((entry, way_out), ALL_KINDS)
    return ALL_KINDS & (kinds | ~(entry.kinds_in & way_out.kinds_out))


def _bar_along(line: Points, through: tuple[int, int]) -> None:
    """Let only some kinds pass, in each direction, for a barrier or a ban whose place is gone."""
    for way, kinds in enumerate(through):
        column = line[:, KINDS_AHEAD + way]
        column[len(line) // 2] = int(column[len(line) // 2]) & kinds
