"""What SUMO's network says of the graph's parts: their names, gates, controls and lanes."""

import re
from collections import Counter
from itertools import pairwise
from math import ceil
from typing import Any

from sim3d.importers.road_graph.fitting.drafting import Document, Draft, Source, turn_keys, ways_out
from sim3d.importers.road_graph.fitting.turn_lanes import pocket_m, side_of
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.tidying.ends import choose_gates
from sim3d.importers.road_graph.tidying.ways_out import Exits, legal_exits
from sim3d.importers.sumo.streets.admitting import admit_trips
from sim3d.importers.sumo.streets.controls import control_keys
from sim3d.importers.sumo.streets.crossings import (
    crossings_of,
    has_priority,
    place_crossings,
    signalled_nodes,
)
from sim3d.importers.sumo.streets.edges import Trips
from sim3d.importers.sumo.streets.lanes import (
    Uses,
    lacks_for_u_turn_m,
    lane_use,
    turns_into,
    widen_for_lost_pockets,
)
from sim3d.importers.sumo.streets.passages import Passages
from sim3d.importers.sumo.streets.tracing import Traced
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.problems import Fault, Problem
from sim3d.network.vehicle_kinds import CARS

ID_PART = 44  # characters of one of SUMO's ids that go into a key


class NetSource(Source):
    def __init__(self, traced: Traced, net: Any, trips: Trips, has_people: bool) -> None:
        self._traced, self._crossings = traced, crossings_of(net)
        self._signalled = set(signalled_nodes(net))
        self._routes = [([*map(net.getEdge, edges)], n) for (edges, _), n in trips.items()]
        # In a network with no crossings, SUMO's people cross wherever they need to.
        self._has_usual_crosswalks = has_people and not self._crossings
        self._trips = Counter[tuple[End, End]]()  # by the ends that they come and go by
        self.passages: Passages  # as of the last draft
        self.crossed: dict[End, list[Any]] = {}

    @property
    def turning_round(self) -> Counter[End]:
        """The trips that do, by the end that they come in by."""
        return Counter(
            {entry: n for (entry, way_out), n in self._trips.items() if way_out is entry}
        )

    def mend(self) -> None:
        """Every road and turn that a trip takes stays open. Where one turns round is no gate."""
        passages, self._trips = Passages(self._traced), Counter()
        admit_trips(self._traced.graph, passages.kinds_driven())
        for route, trips in self._routes:
            for entry, onward in pairwise(passages.ways_along(route)):
                self._trips[entry, onward.far] += ceil(trips)
        for entry, way_out in self._trips:
            if way_out is not entry and way_out.node is entry.node and way_out not in entry.forced:
                entry.forced.append(way_out)
        choose_gates(self._traced.graph, lambda end, _: (end, end) not in self._trips)

    def finish(self) -> None:
        widen_for_lost_pockets(self._traced.graph)

    def keys(self) -> tuple[dict[Edge, str], dict[Node, str]]:
        traced, used = self._traced, Counter[str]()
        nodes = {own[0]: key for key, own in traced.samples_of.items() if hasattr(key, "getCoord")}

        def place_id(node: Node) -> str:
            own = [nodes[sample] for sample in node.samples if sample in nodes]
            if own:
                return max(
                    own, key=lambda key: (key in self._signalled, len(key.getIncoming()))
                ).getID()
            return "on-" + road_id(node.ends[0].edge)

        def road_id(edge: Edge) -> str:
            return traced.ways[edge.street.way].edge.getID().lstrip("-")

        roads = {edge: _key("edge", road_id(edge), used) for edge in traced.graph.edges}
        return roads, {
            node: _key("gate" if node.is_gate else "node", place_id(node), used)
            for node in traced.graph.nodes
        }

    def junctions(self, roads: dict[Edge, str], draft: Draft) -> dict[Node, Document]:
        self.passages, exits = Passages(self._traced), legal_exits(self._traced.graph)
        self.crossed = place_crossings(self.passages, self._crossings)
        for entry, ways in exits.items():
            if len(entry.node.ends) > 2 and not entry.node.ring_m:
                ways.pop(entry, None)
        return {
            node: self._control_and_crosswalks(node, exits, roads)
            | self._turns_and_lanes(node, exits, roads)
            for node in self._traced.graph.nodes
            if not node.is_gate
        }

    def objections(self, diagnosis: Diagnosis) -> list[Problem]:
        """In junctions that act as one, a signal stops everyone, and nobody can change lane."""
        return [
            Problem(Fault.GROUP, tuple(each.specs), (), "joined")
            for each in diagnosis.junctions
            if len(each.specs) > 1
            if each.spec.control == "signal"
            or any(leg.is_internal and len(leg.general_lanes) > 1 for leg in each.ends)
        ]

    def _control_and_crosswalks(self, node: Node, exits: Exits, roads: dict[Edge, str]) -> Document:
        keys = control_keys(self.passages, node, exits, roads)
        if self._has_usual_crosswalks or len(node.ends) == 1:
            return keys
        ends = [end for end in node.ends if end in self.crossed and all(end.edge.sidewalks)]
        keys["crosswalks"] = [roads[end.edge] for end in ends if not node.has_usual_crosswalks]
        is_zebra = any(has_priority(each) for end in ends for each in self.crossed[end])
        if keys["crosswalks"] and keys.get("control") != "signal" and not is_zebra:
            keys["drivers"] = {"yield_share": 0}
        return keys

    def _turns_and_lanes(self, node: Node, exits: Exits, roads: dict[Edge, str]) -> Document:
        keys: Document = {"turns": {}, "pockets": {}, "lane_use": {}, "turns_into": {}} | turn_keys(
            node, exits, roads
        )
        for entry in node.ends:
            road, ways = roads[entry.edge], ways_out(entry, exits) if entry in exits else {}
            for_cars = _for_cars(ways)
            if (
                len(node.ends) == 2
                and len(for_cars) == 1
                and not (node.ring_m or node.has_usual_lanes)
            ):
                keys["turns_into"] |= self._into_busiest(entry, for_cars[0], exits, roads)
            if len(node.ends) < 3 or node.ring_m or node.has_usual_lanes or not for_cars:
                entry.pockets = ()
                continue
            if pockets := _pockets(entry, {side_of(entry, end, list(ways)) for end in for_cars}):
                keys["pockets"][road] = pockets
            uses = lane_use(self.passages, entry, for_cars)
            if into := self._turns_into(entry, for_cars, uses, len(ways) == 1):
                keys["turns_into"][road] = {roads[end.edge]: own for end, own in into.items()}
            if (entry, entry) in self._trips and lacks_for_u_turn_m(entry) <= 0:
                keys["turns"][road] = [roads[end.edge] for end in (*ways, entry)]
                if uses:
                    uses[0 if entry.edge.legend.drive == "right" else -1].append(entry)
            if uses:
                keys["lane_use"][road] = [" ".join(roads[end.edge] for end in use) for use in uses]
        return {key: value for key, value in keys.items() if value}

    def _into_busiest(
        self, entry: End, way_out: End, exits: Exits, roads: dict[Edge, str]
    ) -> Document:
        """Where a road widens before a junction, its lanes run on into those with most trips."""
        far, count = way_out.far, entry.general_lanes
        if not 1 < count < far.general_lanes or far.pockets or far not in exits:
            return {}
        uses = lane_use(self.passages, far, _for_cars(ways_out(far, exits))) or []
        sharing = Counter(end for use in uses for end in use)
        trips = [sum(self._trips[far, end] / sharing[end] for end in use) for use in uses]
        if not any(trips):
            return {}
        first = max(range(len(trips) - count + 1), key=lambda at: sum(trips[at : at + count]))
        return {roads[entry.edge]: {roads[way_out.edge]: [*range(first + 1, first + count + 1)]}}

    def _turns_into(
        self, entry: End, exits: list[End], uses: Uses | None, is_only_way: bool
    ) -> dict[End, list[int]]:
        """For the turns whose lanes are known."""
        count = entry.general_lanes + len(entry.pockets)
        if not uses and (is_only_way or count == 1):
            uses = [exits] * count
        counts = Counter(end for use in uses or () for end in use)
        found = {end: turns_into(self.passages, entry, end, n) for end, n in counts.items()}
        return {end: lanes for end, lanes in found.items() if lanes}


def _for_cars(ways: dict[End, int]) -> list[End]:
    return [end for end, kinds in ways.items() if kinds & CARS and end.far.general_lanes]


def _pockets(entry: End, sides: set[str]) -> Document:
    """Those that still have room and a turn."""
    length_m = pocket_m(entry, entry.pocket_m) if entry.pockets else 0
    entry.pockets = tuple(side for side in entry.pockets if length_m and side in sides)
    counts = Counter(entry.pockets)
    lanes = {f"{side}_lanes": count for side, count in counts.items() if count > 1}
    return {f"{side}_m": length_m for side in counts} | lanes


def _key(sort: str, name: str, used: Counter[str]) -> str:
    key = f"{sort}-{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:ID_PART]}"
    while used[key]:
        used[key] += 1
        key = f"{key}-{used[key]}"
    used[key] += 1
    return key
