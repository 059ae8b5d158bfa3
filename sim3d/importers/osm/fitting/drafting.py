"""Describes the graph as the junctions, gates and roads of a level."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sim3d.importers.osm.fitting.controls import (
    control_of,
    crosswalks_of,
    is_crossed_in_stages,
    refuges_of,
)
from sim3d.importers.osm.fitting.courses import place_of, via_points
from sim3d.importers.osm.fitting.heights import Heights
from sim3d.importers.osm.fitting.roads import road_keys, way_of
from sim3d.importers.osm.fitting.turn_lanes import lane_use, pocket_m, side_of
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.marks import Mark, Marked, marks_by_node
from sim3d.importers.osm.graph.parts import SIDEWALK_M, Edge, End, Node
from sim3d.importers.osm.tidying.ways_out import HAIRPIN, Exits, legal_exits
from sim3d.level.schema import VERSION, Settings
from sim3d.network.junctions.lane_use import U_TURN_WIDTH_M
from sim3d.network.vehicle_kinds import CARS, names_of

NAME_PART = 22  # characters of a street's name that go into a key
Document = dict[str, Any]
Courses = dict[
    tuple[Edge, tuple[float, float], bytes], list[list[float]]
]  # kept from one draft to the next


@dataclass
class Draft:
    document: Document
    nodes: dict[str, Node]
    ends: dict[str, tuple[End, End]]  # of each road, which outlive edits to its edge
    counts: Counter[str] = field(default_factory=Counter)


def draft_level(graph: Graph, marks: list[Mark], heights: Heights, courses: Courses) -> Draft:
    used = Counter[str]()
    roads = {edge: _unique(key_of(edge.street.name) or "road", used) for edge in graph.edges}
    places = {node: _unique(_place_key(node), used) for node in graph.nodes}
    document: Document = {"version": VERSION, "junctions": {}, "gates": {}, "roads": {}}
    document["settings"] = {"drive": graph.legend.drive, "sidewalk_width_m": SIDEWALK_M}
    draft = Draft(
        document, {v: k for k, v in places.items()}, {v: k.ends for k, v in roads.items()}
    )
    settings = Settings(**document["settings"])
    marked, exits = marks_by_node(graph, marks), legal_exits(graph)
    for node, name in places.items():
        entry: Document = {"at": place_of(node.at)}
        if heights.nodes[node]:
            entry["height_m"] = heights.nodes[node]
        if not node.is_gate:
            entry |= _control(node, marked[node], roads, draft) | _lanes(
                node, exits, roads, settings.drive
            )
        document["gates" if node.is_gate else "junctions"][name] = entry
    for edge, name in roads.items():
        profile = heights.edges.get(edge)
        key = edge, edge.radii_m, b"" if profile is None else profile.tobytes()
        if key not in courses:
            courses[key] = via_points(edge, profile)
        document["roads"][name] = _road(edge, places, courses[key], settings)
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
    if node.ring_m:
        entry |= {} if node.has_least_ring else {"radius_m": round(node.ring_m)}
        entry |= {"ring_lanes": 2} if node.ring_lanes == 2 else {}
    if (crossed := crosswalks_of(node, marked)) is not None:
        entry["crosswalks"] = [roads[end.edge] for end in crossed]
    if control.kind == "signal" and is_crossed_in_stages(node, crossed):
        entry["two_stage"] = True
    if refuges := refuges_of(node, marked, crossed):
        entry["refuges"] = [roads[end.edge] for end in refuges]
    radii_m = {roads[end.edge]: end.corner_m for end in node.ends if end.corner_m}
    if radii_m and len(node.ends) > 2 and not (node.ring_m or node.has_usual_lanes):
        entry["corner_radii_m"] = radii_m
    if offsets := {roads[end.edge]: place_of(end.offset) for end in node.ends if end.offset.any()}:
        entry["offsets_m"] = offsets
    directions = [end.direction(6) for end in node.ends]
    if not node.ring_m and any(
        a is not b and a @ b > HAIRPIN for a in directions for b in directions
    ):
        entry["sharp_corners"] = True
    return entry


def _lanes(node: Node, exits: Exits, roads: dict[Edge, str], drive: str) -> Document:
    keys: Document = {
        "turns": {},
        "banned_turns": {},
        "pockets": {},
        "lane_use": {},
        "slip_lanes": [],
    }
    for entry in (end for end in node.ends if end.kinds_in and len(node.ends) > 2):
        road, ways = (
            roads[entry.edge],
            {e: k for e, k in exits[entry].items() if k and e is not entry},
        )
        others = sum(bool(end.kinds_out) for end in node.ends if end is not entry)
        may_fit_u_turn = not entry.edge.is_one_way and 2 * entry.edge.half_width_m > U_TURN_WIDTH_M
        if not node.ring_m and (
            len(ways) < others or (may_fit_u_turn and entry not in exits[entry])
        ):
            keys["turns"][road] = [roads[end.edge] for end in ways]
        barred = {end: entry.kinds_in & end.kinds_out & ~kinds for end, kinds in ways.items()}
        if bans := {roads[end.edge]: names_of(kinds) for end, kinds in barred.items() if kinds}:
            keys["banned_turns"][road] = bans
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


def _road(
    edge: Edge, places: dict[Node, str], via: list[list[float]], settings: Settings
) -> Document:
    start, end = edge.nodes[:: way_of(edge)]
    keys: Document = {"name": edge.street.name, "from": places[start], "to": places[end]}
    keys |= road_keys(edge, settings) | {"via": via[:: way_of(edge)]}
    return {key: value for key, value in keys.items() if value}
