"""A roundabout as SUMO has them: a ring of edges, with a node for each road."""

import math

import numpy as np

from sim3d.exporters.sumo.documents import add, sumo_id
from sim3d.exporters.sumo.streets import RING, Streets
from sim3d.network.junctions.roundabouts import RING_LANE_M, Ring
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import SIDEWAYS_MPS2
from sim3d.network.vehicle_kinds import BICYCLES

ARC_POINTS = 12


class Roundabout:
    """Edge `i` leads from the node of leg `i` to the next."""

    def __init__(self, streets: Streets, junction: BuiltJunction) -> None:
        assert isinstance(junction.nodes[0], Ring)
        self._streets, self._ring, self._legs = streets, junction.nodes[0], junction.legs
        self._nodes = [f"{junction.name}@{leg.road}" for leg in self._legs]
        self._edges = [f"{sumo_id(junction.name)}.ring#{at}" for at in range(len(self._legs))]
        self._middle = self._legs[0].centre[0]
        self._angles = [math.atan2(*leg.direction[::-1]) for leg in self._legs]

    def add_nodes(self) -> None:
        for leg, name in zip(self._legs, self._nodes, strict=True):
            at = self._middle + leg.direction * self._ring.radius_m
            self._streets.add_node(name, at, leg.height_m, type="priority")
            self._streets.node_at[leg] = name

    def edges_between(self, entry: Leg, leg: Leg) -> list[str]:
        first, count = self._legs.index(entry), len(self._legs)
        steps = (self._legs.index(leg) - first) % count or count
        return [self._edges[(first + step) % count] for step in range(steps)]

    def add_edges(self) -> None:
        for at in range(len(self._legs)):
            self._add_edge(at)
            self._connect(at)
        add(
            self._streets.edges,
            "roundabout",
            nodes=list(map(sumo_id, self._nodes)),
            edges=self._edges,
        )

    def _has_sidewalk(self, at: int) -> bool:
        following = self._legs[(at + 1) % len(self._legs)]
        return self._legs[at].sidewalk_on_left and following.sidewalk_on_right

    def _add_edge(self, at: int) -> None:
        ring, leg, following = self._ring, self._legs[at], (at + 1) % len(self._legs)
        sweep = (self._angles[following] - self._angles[at]) % math.tau
        angles = self._angles[at] + np.linspace(0, sweep, ARC_POINTS)
        inner_m = ring.radius_m - RING_LANE_M * (ring.lanes - 0.5)
        line = self._middle + inner_m * np.c_[np.cos(angles), np.sin(angles)]
        made = self._streets.add_edge(
            *(self._edges[at], self._nodes[at], self._nodes[following]),
            np.c_[line, np.full(ARC_POINTS, leg.height_m)],
            numLanes=ring.lanes + self._has_sidewalk(at),
            speed=math.sqrt(SIDEWAYS_MPS2 * ring.radius_m),
            width=RING_LANE_M,
            priority=RING,
            disallow="pedestrian",
        )
        if self._has_sidewalk(at):
            add(made, "lane", index=0, width=float(leg.section.left.sidewalk_m), allow="pedestrian")

    def _connect(self, at: int) -> None:
        """Round, on and off at one node. A road's first lane for drivers has the outer lane."""
        streets, leg = self._streets, self._legs[at]
        before, after = (
            [
                (self._edges[each], self._has_sidewalk(each) + lane)
                for lane in range(self._ring.lanes)
            ]
            for each in (at - 1, at)
        )
        for start, end in zip(before, after, strict=True):
            streets.connect(start, end)
        entries = streets.edges_of[streets.way_of[leg.far]][-1:]
        exits = streets.edges_of[streets.way_of[leg]][:1]
        for edge in entries + exits:
            drivers = 0
            for lane in filter(streets.kinds_on, edge.lanes):
                own, ring_lane = (edge.name, edge.index_of(lane)), min(drivers, len(after) - 1)
                ends = (own, after[ring_lane]) if edge in entries else (before[ring_lane], own)
                streets.connect(*ends)
                drivers += streets.kinds_on(lane) != BICYCLES
