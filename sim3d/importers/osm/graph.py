"""The streets as a graph, and the few edits that every pass is made of.

Each edit keeps two records true: which ways through a node are legal, and which part of the graph
stands for each sample of the file's roads.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.tags import Street
from sim3d.network.roads import VERGE_M, half_width_of

SIDEWALK_M = 2.0
# A line has a row every few metres: x, y, and then these.
LAYER, AHEAD, BACK, LEFT, RIGHT, STREET = range(2, 8)
_REVERSED = [0, 1, LAYER, BACK, AHEAD, RIGHT, LEFT, STREET]
_LEAST_BLEND_M = 25.0
_BLEND = 5.0  # metres along a road for each metre that its end moves aside
_BRIEF_M = 40.0  # a direction that is closed for no longer than this stays open


@dataclass(eq=False)
class Node:
    at: Points
    ends: list["End"] = field(default_factory=list)
    moves: set[tuple["End", "End"]] = field(default_factory=set)  # in by one, out by the other
    samples: list[int] = field(default_factory=list)
    weight: int = 1  # how many nodes were fused into it
    is_cut: bool = False  # a road goes on from here, beyond the map
    is_gate: bool = False
    is_pinned: bool = False  # it stays, though it joins only two roads
    is_mini_roundabout: bool = False
    ring_m: float = 0.0  # the radius, if it is a roundabout
    # What repairs have asked for.
    fan_degrees: float = 0.0
    margin_m: float = 0.0
    is_straightened: bool = False
    has_usual_lanes: bool = False  # and size, whatever the map says
    has_usual_crosswalks: bool = False

    @property
    def is_dead_end(self) -> bool:
        return len(self.ends) == 1 and not self.is_gate

    def allow_all(self) -> None:
        pairs = product(self.ends, self.ends)
        self.moves |= {(a, b) for a, b in pairs if a.lanes_in and b.lanes_out}


@dataclass(eq=False)
class End:
    """Where an edge meets a node. It outlives the edits to its edge."""

    node: Node
    turn_lanes: str = ""  # of the traffic that comes in
    edge: "Edge" = field(init=False, repr=False)
    merged_into: "End | None" = None
    pockets: tuple[str, ...] = ()  # the sides that have one
    forced: list["End"] = field(default_factory=list)  # ways out that it needs, legal or not
    least_m: float = 0.0  # how long its road is known to need to be
    level_m: float = 0.0  # how far the junction is known to reach

    @property
    def is_first(self) -> bool:
        return self.edge.ends[0] is self

    @property
    def far(self) -> "End":
        return self.edge.ends[self.is_first]

    @property
    def line(self) -> Points:
        """Looking outward."""
        return self.edge.line if self.is_first else turned_round(self.edge.line)

    @property
    def lanes_in(self) -> int:
        return self.edge.lanes[self.is_first]

    @property
    def lanes_out(self) -> int:
        return self.edge.lanes[not self.is_first]

    def direction(self, over_m: float = 15.0) -> Points:
        known, key = self.edge.directions, (self.is_first, over_m)
        if key not in known:
            points = self.edge.points[:: 1 if self.is_first else -1][:12]
            chord = polyline.points_at(points, over_m) - points[0]
            known[key] = chord / max(np.hypot(*chord), 1e-9)
        return known[key]


@dataclass(eq=False)
class Edge:
    """Its line never changes: an edit makes a new edge. The line may stop short of the nodes."""

    ends: tuple[End, End]
    line: Points
    samples: list[int]
    street: Street  # the one that most of it belongs to
    margin_m: float = 0.0
    clear_of: set["Edge"] = field(default_factory=set)  # those known not to cross it
    directions: dict[tuple[bool, float], Points] = field(default_factory=dict)  # worked out so far

    @property
    def nodes(self) -> tuple[Node, Node]:
        return self.ends[0].node, self.ends[1].node

    @property
    def points(self) -> Points:
        return self.line[:, :2]

    @cached_property
    def stations(self) -> Points:
        return polyline.stations(self.points)

    @cached_property
    def shape(self) -> shapely.LineString:
        return shapely.LineString(self.points)

    @cached_property
    def sketch(self) -> shapely.Geometry:
        """Its shape with far fewer points, for quick tests."""
        return self.shape.simplify(0.1, preserve_topology=False)

    @property
    def length_m(self) -> float:
        return float(self.stations[-1])

    @cached_property
    def lanes(self) -> tuple[int, int]:
        """Ahead and back, as over most of its length."""
        columns = self.line[:, AHEAD], self.line[:, BACK]
        closed = [float((column == 0).mean()) for column in columns]
        # Towards a loose end, a one-way stretch is likely all that the map has of a pair.
        brief_m = np.inf if any(len(node.ends) == 1 for node in self.nodes) else _BRIEF_M
        is_open = [share < 0.5 and share * self.length_m <= brief_m for share in closed]
        if not any(is_open):  # one-way roads that meet head on
            is_open = [share < 1 for share in closed]
        ahead, back = (
            int(np.median(column[column > 0])) if opens else 0
            for column, opens in zip(columns, is_open, strict=True)
        )
        return ahead, back

    @property
    def is_one_way(self) -> bool:
        return not all(self.lanes)

    @cached_property
    def sidewalks(self) -> tuple[bool, bool]:
        left, right = self.line[:, [LEFT, RIGHT]].mean(axis=0) >= 0.4
        return bool(left), bool(right)

    @property
    def lane_count(self) -> int:
        return sum(self.lanes) + sum(len(end.pockets) for end in self.ends)

    @property
    def half_width_m(self) -> float:
        return half_width_of(self.lane_count)

    @property
    def reach_m(self) -> float:
        """From its centre line to the back of the sidewalk."""
        return (
            self.half_width_m
            + (VERGE_M + SIDEWALK_M if any(self.sidewalks) else 0.7)
            + self.margin_m
        )

    @property
    def importance(self) -> float:
        return self.street.rank - 1.5 * self.street.is_link * (self.street.rank > 1)


@dataclass
class Graph:
    streets: list[Street]
    samples: Points  # rows of x, y, metres of road, and index in `streets`
    nodes: dict[Node, None] = field(default_factory=dict)  # dictionaries keep their order
    edges: dict[Edge, None] = field(default_factory=dict)
    restrictions: int = 0  # how many of the map's were read
    bans: list[tuple[End, End]] = field(default_factory=list)  # hold once both share a node

    def add_node(self, at: Points) -> Node:
        node = Node(np.array(at[:2]))
        self.nodes[node] = None
        return node

    def add_end(self, node: Node, turn_lanes: str = "") -> End:
        node.ends.append(End(node, turn_lanes))
        return node.ends[-1]

    def connect(self, first: End, last: End, line: Points, samples: list[int]) -> Edge:
        street = self.streets[np.bincount(line[:, STREET].astype(int)).argmax()]
        first.edge = last.edge = edge = Edge((first, last), line, samples, street)
        self.edges[edge] = None
        return edge

    def rebuild(self, edge: Edge, line: Points) -> Edge:
        """Give an edge a new line, from which it takes its lanes and sidewalks afresh."""
        del self.edges[edge]
        return self.connect(*edge.ends, line, edge.samples)

    def redraw(self, edge: Edge, line: Points) -> Edge:
        """Give an edge a new course, with the lanes and sidewalks that it had."""
        new = self.rebuild(edge, line)
        new.margin_m, new.street = edge.margin_m, edge.street
        new.__dict__.update(lanes=edge.lanes, sidewalks=edge.sidewalks)
        return new

    def split(self, edge: Edge, row: int) -> tuple[Edge, Edge]:
        del self.edges[edge]
        node = self.add_node(edge.points[row])
        before, after = self.add_end(node), self.add_end(node)
        along = shapely.line_locate_point(
            edge.shape, shapely.points(self.samples[edge.samples, :2])
        )
        samples, is_before = np.array(edge.samples, int), along < edge.stations[row]
        line = settled(edge)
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
        overlap = int(max(gap @ before.direction(), 0) / 3)
        line = np.vstack([turned_round(first), second[min(overlap + 1, len(second) - 1) :]])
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
        node.is_cut, node.is_gate = node.is_cut or other.is_cut, False
        return node

    def contract(self, edge: Edge) -> Node:
        """Make one node of an edge and its two, with every way through that they had."""
        node, other = sorted(edge.nodes, key=lambda node: -node.ring_m)
        centre = node.at
        self.fuse(node, other)
        if node.ring_m:
            node.at = centre
        for start in (end for end in edge.ends if end.lanes_out):
            before = [a for a, b in node.moves if b is start and a not in edge.ends]
            after = [b for a, b in node.moves if a is start.far and b not in edge.ends]
            node.moves |= set(product(before, after))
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
            end.node.moves = {
                (end if a is twin else a, end if b is twin else b) for a, b in end.node.moves
            }
        self.remove(other.edge)
        del self.edges[kept.edge]
        return self.connect(kept, kept.far, line, samples)

    def remove(self, edge: Edge) -> None:
        del self.edges[edge]
        for end in edge.ends:
            node = end.node
            node.ends.remove(end)
            node.moves = {move for move in node.moves if end not in move}
            if not node.ends:
                del self.nodes[node]

    def check(self, after: str) -> None:
        """Raise an `AssertionError` if a pass has left the graph unsound."""
        ends = [end for edge in self.edges for end in edge.ends]
        held = [sample for part in (*self.nodes, *self.edges) for sample in part.samples]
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


def turned_round(line: Points) -> Points:
    return line[::-1, _REVERSED]


def settled(edge: Edge) -> Points:
    """An edge's line, with each direction open or closed all the way along."""
    line = edge.line.copy()
    for column, lanes in zip((AHEAD, BACK), edge.lanes, strict=True):
        line[(line[:, column] == 0) | (lanes == 0), column] = lanes
    return line


def slanted(line: Points, shift: Points) -> Points:
    """A line whose start has moved aside, by less and less farther along."""
    along, line = polyline.stations(line[:, :2]), line.copy()
    blend_m = min(max(_LEAST_BLEND_M, _BLEND * np.hypot(*shift)), max(along[-1], 1e-9))
    line[:, :2] += np.outer(np.clip(1 - along / blend_m, 0, 1), shift)
    return line


def rows_at(line: Points, distances: Points) -> Points:
    """New rows along a line. Each takes its other columns from the nearest old one."""
    along = polyline.stations(line[:, :2])
    rows = line[np.rint(np.interp(distances, along, np.arange(len(line)))).astype(int)]
    rows[:, :2] = polyline.points_at(line[:, :2], distances, along)
    return rows


def densified(line: Points, step_m: float = 3.0) -> Points:
    length_m = polyline.length(line[:, :2])
    return rows_at(line, np.linspace(0, length_m, max(round(length_m / step_m), 2) + 1))
