"""Describes the graph as the junctions, gates and roads of a level."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sim3d.importers.osm.fitting.controls import control_of, crosswalks_of
from sim3d.importers.osm.fitting.courses import place_of, via_points
from sim3d.importers.osm.fitting.heights import Heights
from sim3d.importers.osm.fitting.spacing import widening_m
from sim3d.importers.osm.fitting.turn_lanes import lane_use, pocket_m, side_of
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.lines import STREET
from sim3d.importers.osm.graph.marks import Mark, Marked, marks_by_node
from sim3d.importers.osm.graph.parts import SIDEWALK_M, Edge, End, Node
from sim3d.importers.osm.tidying.ways_out import HAIRPIN, Exits, legal_exits
from sim3d.level.schema import VERSION
from sim3d.network.junctions.lane_use import U_TURN_WIDTH_M
from sim3d.network.junctions.roundabouts import ROUNDABOUT_M
from sim3d.network.roads.cross_section import LANE_WIDTH_M

NAME_PART = 22  # characters of a street's name that go into a key
_SIDEWALKS: dict[tuple[bool, ...], str] = {
    (True, False): "left",
    (False, True): "right",
    (False, False): "none",
}
Document = dict[str, Any]
Courses = dict[tuple[Edge, int, bytes], list[list[float]]]  # kept from one draft to the next


@dataclass
class Draft:
    document: Document
    nodes: dict[str, Node]
    ends: dict[str, tuple[End, End]]  # of each road, which outlive edits to its edge
    counts: Counter[str] = field(default_factory=Counter)


def draft_level(
    graph: Graph, marks: list[Mark], heights: Heights, drive: str, courses: Courses
) -> Draft:
    used = Counter[str]()
    roads = {edge: _unique(key_of(edge.street.name) or "road", used) for edge in graph.edges}
    places = {node: _unique(_place_key(node), used) for node in graph.nodes}
    document: Document = {"version": VERSION, "junctions": {}, "gates": {}, "roads": {}}
    document["settings"] = {"drive": drive, "sidewalk_width_m": SIDEWALK_M}
    draft = Draft(
        document, {v: k for k, v in places.items()}, {v: k.ends for k, v in roads.items()}
    )
    marked, exits = marks_by_node(graph, marks), legal_exits(graph)
    for node, name in places.items():
        entry: Document = {"at": place_of(node.at)}
        if heights.nodes[node]:
            entry["height_m"] = heights.nodes[node]
        if not node.is_gate:
            entry |= _control(node, marked[node], roads, draft) | _lanes(node, exits, roads)
        document["gates" if node.is_gate else "junctions"][name] = entry
    for edge, name in roads.items():
        profile = heights.edges.get(edge)
        key = edge, edge.lane_count, b"" if profile is None else profile.tobytes()
        if key not in courses:
            courses[key] = via_points(edge, profile)
        document["roads"][name] = _road(graph, edge, places, courses[key])
    return draft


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
    if node.ring_m > ROUNDABOUT_M + 1 and not node.has_usual_lanes:
        entry["radius_m"] = round(node.ring_m)
    if (crossed := crosswalks_of(node, marked)) is not None:
        entry["crosswalks"] = [roads[end.edge] for end in crossed]
    if not node.ring_m and (widen_m := widening_m(node)):
        entry["widen_m"] = widen_m
    directions = [end.direction(6) for end in node.ends]
    if not node.ring_m and any(
        a is not b and a @ b > HAIRPIN for a in directions for b in directions
    ):
        entry["sharp_corners"] = True
    return entry


def _lanes(node: Node, exits: Exits, roads: dict[Edge, str]) -> Document:
    keys: Document = {"turns": {}, "pockets": {}, "lane_use": {}}
    for entry in (end for end in node.ends if end.lanes_in and len(node.ends) > 2):
        road, ways = roads[entry.edge], [end for end in exits[entry] if end is not entry]
        is_wide = (
            entry.lanes_out
            and (entry.edge.lane_count - entry.lanes_in) * LANE_WIDTH_M > U_TURN_WIDTH_M
        )
        others = sum(bool(end.lanes_out) for end in node.ends if end is not entry)
        if len(ways) < others or (is_wide and entry not in exits[entry]):
            keys["turns"][road] = [roads[end.edge] for end in ways]
        sides = {side_of(entry, end, ways) for end in ways}
        has_use = entry.pockets and not node.has_usual_lanes and pocket_m(entry)
        entry.pockets = tuple(side for side in entry.pockets if has_use and side in sides)
        if entry.pockets:
            keys["pockets"][road] = {f"{side}_m": pocket_m(entry) for side in entry.pockets}
        if not node.has_usual_lanes and (uses := lane_use(entry, ways)):
            keys["lane_use"][road] = [" ".join(roads[end.edge] for end in use) for use in uses]
    for end in node.ends:
        end.pockets *= roads[end.edge] in keys["pockets"]
    return {key: value for key, value in keys.items() if value}


def _road(graph: Graph, edge: Edge, places: dict[Node, str], via: list[list[float]]) -> Document:
    way = 1 if edge.lanes[0] else -1
    start, end = edge.nodes[::way]
    ahead, back = edge.lanes[::way]
    streets = [graph.streets[int(index)] for index in edge.line[:, STREET]]
    speeds = sorted(street.speed_kmh for street in streets)
    keys = {
        "name": edge.street.name,
        "from": places[start],
        "to": places[end],
        "lanes": ahead > 1 and ahead,
        "back_lanes": back != ahead and back,
        "one_way": not back,
        "sidewalks": _SIDEWALKS.get(edge.sidewalks[::way]),
        "speed_limit_kmh": speeds[len(speeds) // 2],
        "sheltered": 2 * sum(street.is_tunnel for street in streets) > len(streets),
        "via": via[::way],
    }
    return {key: value for key, value in keys.items() if value}
