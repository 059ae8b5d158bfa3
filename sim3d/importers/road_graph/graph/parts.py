"""What the graph of streets is made of: nodes, edges, and the ends at which they meet."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.lines import (
    AHEAD,
    APART,
    BACK,
    KINDS_AHEAD,
    LEFT,
    RIGHT,
    turned_round,
)
from sim3d.importers.road_graph.graph.sections import Legend, Section, section_of, suited_to
from sim3d.importers.road_graph.street import Half, Street
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.network.roads.legs import centre_radii_m
from sim3d.network.roads.make_sections import SLIP_ISLAND_M, SLIP_LANE_M
from sim3d.network.vehicle_kinds import ALL_KINDS, BICYCLES, CARS

SIDEWALK_M = 2.0
SLIP_M = SLIP_LANE_M + SLIP_ISLAND_M
_BRIEF_M = 40.0  # where carriageways part, a direction that is closed for no longer stays open
_BEND_SPAN_M = 18.0
_STRAIGHT_M = 200
_LEAST_TURN_LANE_M = 85.0


@dataclass(eq=False)
class Node:
    at: Points
    ends: list["End"] = field(default_factory=list)
    moves: "Moves" = field(default_factory=dict)
    samples: list[int] = field(default_factory=list)
    weight: int = 1  # how many nodes were fused into it
    is_cut: bool = False  # a road goes on from here, beyond the map
    is_gate: bool = False
    is_pinned: bool = False  # it stays, though it joins only two roads
    is_optional: bool = False  # pinned, but not worth crowding a junction for
    is_mini_roundabout: bool = False
    ring_m: float = 0.0  # the radius, if it is a roundabout
    ring_lanes: int = 1
    crossing: frozenset[str] = frozenset()  # the marks of a mid-block crossing that it was made for
    stops: list["End"] = field(default_factory=list)  # likewise, the ends with a stop sign
    # What repairs have asked for.
    fan_degrees: float = 0.0
    is_centred: bool = False  # its roads meet at one point
    margin_m: float = 0.0
    is_straightened: bool = False
    has_least_ring: bool = False  # the compiler sizes it
    has_usual_lanes: bool = False
    has_usual_crosswalks: bool = False

    @property
    def is_dead_end(self) -> bool:
        return len(self.ends) == 1 and not self.is_gate

    def make_gate(self) -> None:
        self.is_gate, self.ring_m = True, 0.0

    def allow_all(self, kinds: int = ALL_KINDS) -> None:
        for entry, way_out in product(self.ends, self.ends):
            self.allow(entry, way_out, entry.kinds_in & way_out.kinds_out & kinds)

    def allow(self, entry: "End", way_out: "End", kinds: int) -> None:
        if kinds:
            self.moves[entry, way_out] = self.moves.get((entry, way_out), 0) | kinds

    def bar(self, entry: "End", way_out: "End", kinds: int) -> None:
        self.allow(entry, way_out, self.moves.pop((entry, way_out), 0) & ~kinds)


@dataclass(eq=False)
class End:
    """Where an edge meets a node. It outlives the edits to its edge."""

    node: Node
    turn_lanes: str = ""  # of the traffic that comes in
    edge: "Edge" = field(init=False, repr=False)
    offset: Points = field(default_factory=lambda: np.zeros(2))  # from its node to its line
    merged_into: "End | None" = None
    corner_m: float = 0.0  # the radius of the corner on its kerb side, if that is wide
    is_tight: bool = False  # its junction has room only for cars to turn
    has_buses: bool = False  # they are known to drive its road, so they must fit
    has_slip: bool = False
    slip_samples: list[int] = field(default_factory=list)
    pockets: tuple[str, ...] = ()  # a side for each of their lanes
    pocket_m: float = 0.0  # their length, if the file gives it
    forced: list["End"] = field(default_factory=list)  # ways out that it needs, legal or not
    least_m: float = 0.0  # how long its road is known to need to be
    level_m: float = 0.0  # how far the junction is known to reach

    @property
    def at(self) -> Points:
        return self.node.at + self.offset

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

    @property
    def kinds_in(self) -> int:
        return self.edge.kinds[self.is_first]

    @property
    def kinds_out(self) -> int:
        return self.edge.kinds[not self.is_first]

    @property
    def half(self) -> Half:
        """Of the traffic that comes in."""
        return self.edge.section.halves[self.is_first]

    @property
    def general_lanes(self) -> int:
        """Those that come in, and admit cars."""
        return sum(bool(lane & CARS) for lane in self.half.lanes)

    def direction(self, over_m: float = 15.0) -> Points:
        known, key = self.edge.directions, (self.is_first, over_m)
        if key not in known:
            points = self.edge.points[:: 1 if self.is_first else -1][:12]
            chord = polyline.points_at(points, over_m) - points[0]
            known[key] = chord / max(np.hypot(*chord), 1e-9)
        return known[key]


Moves = dict[tuple[End, End], int]  # the kinds that may come in by one, and go out by the other


@dataclass(eq=False)
class Edge:
    """Its line never changes: an edit makes a new edge. The line may stop short of the nodes."""

    ends: tuple[End, End]
    line: Points
    samples: list[int]
    street: Street  # the one that most of it belongs to
    legend: Legend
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
        if not self.line[:, APART].any():  # it was never a pair, so the map means it
            brief_m = 0.0
        is_open = [share < 0.5 and share * self.length_m <= brief_m for share in closed]
        if not any(is_open):  # one-way roads that meet head on
            is_open = [share < 1 for share in closed]
        ahead, back = (
            int(np.median(column[column > 0])) if opens else 0
            for column, opens in zip(columns, is_open, strict=True)
        )
        return ahead, back

    @cached_property
    def kinds(self) -> tuple[int, int]:
        """Those that can pass from end to end. With no lanes, only cyclists can."""

        def passing(way: int) -> int:
            rows = self.line[:, AHEAD + way] > 0 if self.lanes[way] else slice(None)
            kinds = int(np.bitwise_and.reduce(self.line[rows, KINDS_AHEAD + way].astype(int)))
            return kinds if self.lanes[way] else kinds & BICYCLES

        return passing(0), passing(1)

    @property
    def settled(self) -> Points:
        """Its line, with each direction open or closed all the way along."""
        line = self.line.copy()
        for way, lanes in enumerate(self.lanes):
            rows = (line[:, AHEAD + way] == 0) | (lanes == 0)
            line[rows, AHEAD + way], line[rows, KINDS_AHEAD + way] = lanes, self.kinds[way]
        return line

    @cached_property
    def section(self) -> Section:
        kinds = [own or ALL_KINDS * bool(n) for own, n in zip(self.kinds, self.lanes, strict=True)]
        has_buses = any(end.has_buses for end in self.ends)
        usual = section_of(self.line, self.legend, self.lanes, (kinds[0], kinds[1]), has_buses)
        if self.length_m < _LEAST_TURN_LANE_M:
            usual = usual.without_turn_lane()
        if any(end.is_tight for end in self.ends):
            usual = usual.for_cars()
        sharpest = self.bends(_BEND_SPAN_M).max()
        return suited_to(usual, int(_BEND_SPAN_M / max(sharpest, _BEND_SPAN_M / _STRAIGHT_M)))

    def bends(self, span_m: float) -> Points:
        """At each row, the angle between the road just before it and the road just after."""
        before, after = (
            polyline.points_at(self.points, self.stations + way * span_m, self.stations)
            - self.points
            for way in (-1, 1)
        )
        turns = np.arctan2((polyline.left_of(-before) * after).sum(1), (-before * after).sum(1))
        return np.r_[0.0, np.abs(turns[1:-1]), 0.0]

    @property
    def is_one_way(self) -> bool:
        return not all(self.lanes)

    @cached_property
    def sidewalks(self) -> tuple[bool, bool]:
        left, right = self.line[:, [LEFT, RIGHT]].mean(axis=0) >= 0.4
        return bool(left), bool(right)

    @property
    def half_width_m(self) -> float:
        pockets = len(self.ends[0].pockets) + len(self.ends[1].pockets)
        slips_m = SLIP_M * (self.ends[0].has_slip + self.ends[1].has_slip)
        return self.section.half_width_m + (pockets * self.section.lane_m + slips_m) / 2

    @property
    def radii_m(self) -> tuple[float, float]:
        """Of its bends, as the compiler will have them: the usual, and the least."""
        section = self.section
        is_alone = len(section.roadway) == 1 and self.half_width_m == section.half_width_m
        return centre_radii_m(section.lanes, is_alone, self.half_width_m)

    @property
    def reach_m(self) -> float:
        """From its centre line to the back of the sidewalk."""
        sidewalk_m = max(half.sidewalk_m or SIDEWALK_M for half in self.section.halves)
        behind_m = VERGE_M + sidewalk_m if any(self.sidewalks) else 0.7
        return self.half_width_m + behind_m + self.margin_m

    @property
    def importance(self) -> float:
        return self.street.rank - 1.5 * self.street.is_link * (self.street.rank > 1)


def least_of(edges: Iterable[Edge]) -> Edge:
    """The one that would be missed least."""
    return min(edges, key=lambda edge: edge.length_m * (1 + edge.importance))
