"""What the graph of streets is made of: nodes, edges, and the ends at which they meet."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.graph.lines import AHEAD, BACK, LEFT, RIGHT, turned_round
from sim3d.importers.osm.source.tags import Street
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.network.roads.legs import half_width_of

SIDEWALK_M = 2.0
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

    def make_gate(self) -> None:
        self.is_gate, self.ring_m = True, 0.0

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
    def sketch(self) -> shapely.LineString:
        """Its shape with far fewer points, for quick tests."""
        return shapely.LineString(self.shape.simplify(0.1, preserve_topology=False).coords)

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
    def settled(self) -> Points:
        """Its line, with each direction open or closed all the way along."""
        line = self.line.copy()
        for column, lanes in zip((AHEAD, BACK), self.lanes, strict=True):
            line[(line[:, column] == 0) | (lanes == 0), column] = lanes
        return line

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


def least_of(edges: Iterable[Edge]) -> Edge:
    """The one that would be missed least."""
    return min(edges, key=lambda edge: edge.length_m * (1 + edge.importance))
