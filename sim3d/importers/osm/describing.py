"""What the map says of the graph's parts: their names, gates, controls and lanes."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import shapely

from sim3d.importers.osm.controls import control_of, crosswalks_of, is_crossed_in_stages, refuges_of
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.road_graph.fitting.drafting import Document, Draft, Source, turn_keys, ways_out
from sim3d.importers.road_graph.fitting.turn_lanes import lane_use, pocket_m, side_of
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.marks import Mark, Marked, marks_by_node
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.street import TERTIARY
from sim3d.importers.road_graph.tidying.ends import OthersWithin, choose_gates
from sim3d.importers.road_graph.tidying.ways_out import Exits, legal_exits
from sim3d.network.vehicle_kinds import CARS

NAME_PART = 22  # characters of a street's name that go into a key
EDGE_OF_MAP_M = 20.0
OPEN_LAND_M = 3000.0


@dataclass
class MapSource(Source):
    graph: Graph
    survey: Survey
    marks: list[Mark]

    def mend(self) -> None:
        survey, tags = self.survey, self.survey.file.node_tags
        closed = [
            k
            for k in tags
            if tags[k].get("noexit") == "yes" or "turning_" in tags[k].get("highway", "")
        ]
        known_closes = shapely.MultiPoint(survey.points_of(closed))

        def leads_on(end: End, others_within: OthersWithin) -> bool:
            here = shapely.Point(end.node.at)
            if known_closes.dwithin(here, 5):
                return False
            if end.edge.street.rank > TERTIARY:
                return True
            if survey.bounds:
                return not survey.bounds.buffer(-EDGE_OF_MAP_M).contains(here)
            far = end.node.at - end.direction(25) * OPEN_LAND_M
            return not others_within(end, shapely.LineString([end.node.at, far]), 0.0)

        choose_gates(self.graph, leads_on)

    def keys(self) -> tuple[dict[Edge, str], dict[Node, str]]:
        used, graph = Counter[str](), self.graph
        roads = {edge: _unique(key_of(edge.street.name) or "road", used) for edge in graph.edges}
        return roads, {node: _unique(_place_key(node), used) for node in graph.nodes}

    def junctions(self, roads: dict[Edge, str], draft: Draft) -> dict[Node, Document]:
        marked, exits = marks_by_node(self.graph, self.marks), legal_exits(self.graph)
        return {
            node: _control(node, marked[node], roads, draft)
            | turn_keys(node, exits, roads)
            | _lanes(node, exits, roads, self.survey.drive)
            for node in self.graph.nodes
            if not node.is_gate
        }


def key_of(title: str) -> str:
    """The letters and digits of a name, in any script."""
    kept = [
        c if unicodedata.category(c)[0] in "LM" or c.isdecimal() else " "
        for c in unicodedata.normalize("NFC", title.lower())
    ]
    return "_".join("".join(kept).split())[:NAME_PART].strip("_")


def _unique(key: str, used: Counter[str]) -> str:
    used[key] += 1
    return f"{key}-{used[key]}"


def _place_key(node: Node) -> str:
    ends = sorted(node.ends, key=lambda end: -end.edge.importance)
    streets = [*filter(None, dict.fromkeys(key_of(end.edge.street.name) for end in ends))]
    return "-".join(["gate", *streets] if node.is_gate else ["at", *streets[:2]])


def _control(node: Node, marked: Marked, roads: dict[Edge, str], draft: Draft) -> Document:
    control = control_of(node, marked, draft.document["settings"]["drive"])
    draft.counts["guessed" if control.is_guessed else control.kind] += 1
    entry: Document = {} if control.kind == "none" else {"control": control.kind}
    if control.kind == "signal":
        entry["actuated"] = True
    if control.signs_on:
        entry["signs_on"] = [roads[end.edge] for end in control.signs_on]
    if (crossed := crosswalks_of(node, marked)) is not None:
        entry["crosswalks"] = [roads[end.edge] for end in crossed]
    if control.kind == "signal" and is_crossed_in_stages(node, crossed):
        entry["two_stage"] = True
    if refuges := refuges_of(node, marked, crossed):
        entry["refuges"] = [roads[end.edge] for end in refuges]
    return entry


def _lanes(node: Node, exits: Exits, roads: dict[Edge, str], drive: str) -> Document:
    keys: Document = {"pockets": {}, "lane_use": {}, "slip_lanes": []}
    for entry in (end for end in node.ends if end.kinds_in and len(node.ends) > 2):
        road, ways = roads[entry.edge], ways_out(entry, exits)
        for_cars = [end for end, kinds in ways.items() if kinds & CARS]
        sides = {side_of(entry, end, list(ways)) for end in for_cars}
        has_use = entry.pockets and not node.has_usual_lanes and pocket_m(entry)
        entry.pockets = tuple(side for side in entry.pockets if has_use and side in sides)
        entry.has_slip &= drive in sides and not node.has_usual_lanes and bool(pocket_m(entry))
        keys["slip_lanes"] += [road] * entry.has_slip
        if pockets := [*entry.pockets, *[drive] * entry.has_slip]:
            keys["pockets"][road] = {f"{side}_m": pocket_m(entry) for side in pockets}
        if not node.has_usual_lanes and (uses := lane_use(entry, for_cars)):
            keys["lane_use"][road] = [" ".join(roads[end.edge] for end in use) for use in uses]
    for end in node.ends:
        end.pockets *= roads[end.edge] in keys["pockets"]
        end.has_slip = roads[end.edge] in keys["slip_lanes"]
    return {key: value for key, value in keys.items() if value}
