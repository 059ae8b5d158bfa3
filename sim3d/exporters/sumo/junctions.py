"""Junctions and gates as SUMO's nodes, with their connections and crossings."""

from collections import defaultdict
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sim3d.exporters.sumo.documents import add, permissions, sumo_id
from sim3d.exporters.sumo.roundabouts import Roundabout
from sim3d.exporters.sumo.streets import Streets
from sim3d.network.junctions.priority import Rules
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg
from sim3d.network.vehicle_kinds import CARS
from sim3d.network.walkways.crosswalks import Crosswalk


class Passage(NamedTuple):
    """From one way to the next."""

    kinds: int
    ring_edges: list[str]


class Junctions:
    def __init__(self, streets: Streets) -> None:
        self._streets, self._tables = streets, streets.tables
        self._all = streets.network.survey.junctions
        rings = (each for each in self._all if each.is_ring and len(each.legs) > 1)
        self._rings = {junction: Roundabout(streets, junction) for junction in rings}
        self._junction_at = {leg: junction for junction in self._all for leg in junction.legs}
        self.minor = {leg for each in self._all for leg in Rules(each).minor}
        self.passages: dict[tuple[int, int], Passage] = {}
        # By controller: each connection with its turn, and each crossing with its stages.
        self.signalled_turns = defaultdict[int, list[tuple[Element, int]]](list)
        self.signalled_walks = defaultdict[int, list[tuple[Element, list[int]]]](list)

    def add_nodes(self) -> None:
        streets = self._streets
        for leg in (leg for leg in streets.legs if not leg.spec):
            streets.add_node(leg.place, leg.centre[0], leg.height_m, fringe="outer", radius=0)
        for junction in self._all:
            if junction in self._rings:
                self._rings[junction].add_nodes()
                continue
            middle = np.mean([leg.centre[0] for leg in junction.legs], axis=0)
            z = junction.legs[0].height_m
            streets.add_node(junction.name, middle, z, **self._control(junction))
            streets.node_at |= dict.fromkeys(junction.legs, junction.name)

    def _control(self, junction: BuiltJunction) -> dict[str, Any]:
        """SUMO mirrors its rules where traffic keeps left, but we still give way to the right."""
        network = self._streets.network
        signs = [sign for leg, sign in junction.controls.items() if leg.lanes_in]
        if junction.name in network.controllers:
            return {"type": "traffic_light", "tl": junction.spec.controller or junction.name}
        merges = len(junction.legs) == 2 and any(turn.is_merge for turn in junction.turns)
        if (merges and junction.is_plain) or Rules(junction).is_on_ramp:
            return {"type": "zipper"}
        if junction.is_mini_roundabout:
            return {"type": "left_before_right"}
        if set(signs) == {"stop"}:
            return {"type": "allway_stop"}
        if len(set(signs)) == 1 and len(junction.legs) > 2:
            return {"type": "right_before_left" if network.hand > 0 else "left_before_right"}
        if "stop" in signs:  # with `edgePriority`, netconvert would put up no stop sign
            return {"type": "priority_stop"}
        return {"type": "priority", "rightOfWay": "edgePriority"}

    def add_connections(self) -> None:
        streets = self._streets
        for (start, end), (turn, kinds) in self._links().items():
            ways = self._ways_of(start, end)
            entry, leg = streets.legs[ways[0]].far, streets.legs[ways[1]]
            junction, ring_edges = self._junction_at[entry], []
            if junction in self._rings:
                ring_edges = self._rings[junction].edges_between(entry, leg)
            else:
                is_for_all = kinds == streets.kinds_on(start) & streets.kinds_on(end)
                made = self._connect(start, end, **({} if is_for_all else permissions(kinds)))
                if (controller := streets.network.controllers.get(junction.name)) is not None:
                    self.signalled_turns[controller].append((made, turn))
            served = self.passages[ways].kinds if ways in self.passages else 0
            self.passages[ways] = Passage(served | kinds, ring_edges)
        for ring in self._rings.values():
            ring.add_edges()

    def _links(self) -> dict[tuple[int, int], tuple[int, int]]:
        """From lane to lane: a turn, and the kinds that may make any between the two.

        Drivers in SUMO change lane on the spot, so they need few of the spare turns.
        """
        turns, kinds_on = self._tables.turns, self._streets.kinds_on
        links: dict[tuple[int, int], tuple[int, int]] = {}
        entered, served = set[int](), defaultdict[tuple[int, int], int](int)
        ends = turns[["from_lane", "to_lane", "is_spare"]].tolist()
        for turn in np.argsort(turns["is_spare"], kind="stable").tolist():
            start, end, is_spare = ends[turn]
            kinds = int(self._tables.turn_access[turn]) & kinds_on(start) & kinds_on(end)
            ways = self._ways_of(start, end)
            if kinds and not (is_spare and end in entered and not kinds & ~served[ways]):
                first, earlier = links.get((start, end), (turn, 0))
                links[start, end] = turn if kinds & ~earlier & CARS else first, kinds | earlier
                served[ways] |= kinds
                entered.add(end)
        return links

    def _ways_of(self, start: int, end: int) -> tuple[int, int]:
        ways = self._tables.lanes["way"]
        return int(ways[start]), int(ways[end])

    def add_turning_places(self) -> None:
        """At the gates, so that a vehicle can stand for the one that would replace it."""
        streets = self._streets
        for leg in (leg for leg in streets.legs if leg.lanes_in and not leg.spec):
            ways, served = (streets.way_of[leg.far], streets.way_of[leg]), 0
            starts = streets.edges_of[ways[0]][-1].lanes
            ends = [lane for edge in streets.edges_of[ways[1]][:1] for lane in edge.lanes]
            for start, end in ((start, end) for start in starts[::-1] for end in ends[::-1]):
                if (kinds := streets.kinds_on(start) & streets.kinds_on(end)) & ~served:
                    self._connect(start, end)
                    served |= kinds
            self.passages[ways] = Passage(served, [])

    def _connect(self, start: int, end: int, **values: Any) -> Element:
        edges_of, ways = self._streets.edges_of, self._tables.lanes["way"]
        before, after = edges_of[ways[start]][-1], edges_of[ways[end]][0]
        lanes = (before.name, before.index_of(start)), (after.name, after.index_of(end))
        return self._streets.connect(*lanes, **values)

    def add_crossings(self) -> None:
        """Each runs from kerb to kerb, whatever islands it passes."""
        streets, stages = self._streets, defaultdict[Leg, list[int]](list)
        walks: list[Crosswalk] = [walk for junction in self._all for walk in junction.crosswalks]
        for row, walk in enumerate(walks):
            if not walk.is_diagonal:
                stages[walk.junction_leg].append(row)
        for leg, rows in stages.items():
            out, back = (streets.edges_of[streets.way_of[each]] for each in (leg, leg.far))
            crossed = [edge.name for edge in (out[0], back[-1]) if edge.lanes]
            place = {
                "node": sumo_id(streets.node_at[leg]),
                "edges": crossed,
                "width": CROSSWALK_WIDTH_M,
            }
            made = add(streets.connections, "crossing", **place, priority=True)
            if (controller := streets.network.controllers.get(leg.place)) is not None:
                self.signalled_walks[controller].append((made, rows))
