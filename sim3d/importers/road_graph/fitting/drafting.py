"""Describes the graph as the junctions, gates and roads of a level."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sim3d.importers.road_graph.fitting.courses import place_of, via_points
from sim3d.importers.road_graph.fitting.heights import Heights
from sim3d.importers.road_graph.fitting.roads import road_keys, way_of
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.parts import SIDEWALK_M, Edge, End, Node
from sim3d.importers.road_graph.tidying.ways_out import HAIRPIN, Exits
from sim3d.level.schema import VERSION, Settings
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.junctions.lane_use import U_TURN_WIDTH_M
from sim3d.network.problems import Problem
from sim3d.network.vehicle_kinds import names_of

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


class Source(ABC):
    """What only the file that a graph came from can say."""

    @abstractmethod
    def mend(self) -> None:
        """Choose the gates, and whatever else a change to the graph may have undone."""

    def finish(self) -> None:  # noqa: B027
        """Make any last change, now that the roads have their courses."""

    @abstractmethod
    def keys(self) -> tuple[dict[Edge, str], dict[Node, str]]:
        """A different one for each road and place."""

    @abstractmethod
    def junctions(self, roads: dict[Edge, str], draft: Draft) -> dict[Node, Document]:
        """The control, crosswalks, turns and lanes of each node that is no gate."""

    def objections(self, diagnosis: Diagnosis) -> list[Problem]:
        """To what the compiler would build. They are given up if a few repairs do not help."""
        return []


def draft_level(graph: Graph, source: Source, heights: Heights, courses: Courses) -> Draft:
    roads, places = source.keys()
    document: Document = {"version": VERSION, "junctions": {}, "gates": {}, "roads": {}}
    document["settings"] = {"drive": graph.legend.drive, "sidewalk_width_m": SIDEWALK_M}
    draft = Draft(
        document, {v: k for k, v in places.items()}, {v: k.ends for k, v in roads.items()}
    )
    settings = Settings(**document["settings"])
    junctions = source.junctions(roads, draft)
    for node, name in places.items():
        entry: Document = {"at": place_of(node.at)}
        if heights.nodes[node]:
            entry["height_m"] = heights.nodes[node]
        if not node.is_gate:
            entry |= junctions[node] | _shape(node, roads)
        document["gates" if node.is_gate else "junctions"][name] = entry
    for edge, name in roads.items():
        profile = heights.edges.get(edge)
        key = edge, edge.radii_m, b"" if profile is None else profile.tobytes()
        if key not in courses:
            courses[key] = via_points(edge, profile)
        document["roads"][name] = _road(edge, places, courses[key], settings)
    return draft


def _shape(node: Node, roads: dict[Edge, str]) -> Document:
    entry: Document = {}
    if node.ring_m:
        entry |= {} if node.has_least_ring else {"radius_m": round(node.ring_m)}
        entry |= {"ring_lanes": 2} if node.ring_lanes == 2 else {}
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


def ways_out(entry: End, exits: Exits) -> dict[End, int]:
    """The kinds that may take each, other than a U-turn."""
    return {end: kinds for end, kinds in exits[entry].items() if kinds and end is not entry}


def may_fit_u_turn(entry: End) -> bool:
    return not entry.edge.is_one_way and 2 * entry.edge.half_width_m > U_TURN_WIDTH_M


def turn_keys(node: Node, exits: Exits, roads: dict[Edge, str]) -> Document:
    """Its `turns` and `banned_turns`."""
    keys: Document = {"turns": {}, "banned_turns": {}}
    for entry in (end for end in node.ends if end.kinds_in and len(node.ends) > 2):
        road, ways = roads[entry.edge], ways_out(entry, exits)
        others = sum(bool(end.kinds_out) for end in node.ends if end is not entry)
        bars_u_turn = may_fit_u_turn(entry) and entry not in exits[entry]
        if not node.ring_m and (len(ways) < others or bars_u_turn):
            keys["turns"][road] = [roads[end.edge] for end in ways]
        barred = {end: entry.kinds_in & end.kinds_out & ~kinds for end, kinds in ways.items()}
        if bans := {roads[end.edge]: names_of(kinds) for end, kinds in barred.items() if kinds}:
            keys["banned_turns"][road] = bans
    return {key: value for key, value in keys.items() if value}


def _road(
    edge: Edge, places: dict[Node, str], via: list[list[float]], settings: Settings
) -> Document:
    start, end = edge.nodes[:: way_of(edge)]
    keys: Document = {"name": edge.street.name, "from": places[start], "to": places[end]}
    keys |= road_keys(edge, settings) | {"via": via[:: way_of(edge)]}
    return {key: value for key, value in keys.items() if value}
