"""The signals, signs and crossings that the map puts on its roads."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.parts import Edge, End, Node
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.survey import Piece, Survey

APPROACH_M = 32.0  # from a junction's kerbs, a mark belongs to it
CROSSINGS = ("zebra", "crossing")


class Mark(NamedTuple):
    kind: str  # signal, stop, give_way, zebra, or crossing if it is not painted
    at: Points
    sample: int
    is_for_all: bool  # an all-way stop


@dataclass
class Marked:
    """The kinds of mark at one junction."""

    here: set[str] = field(default_factory=set)  # on no one road
    by_end: dict[End, set[str]] = field(default_factory=dict)

    def has(self, kind: str) -> bool:
        return kind in self.here or bool(self.ends_with(kind))

    def ends_with(self, *kinds: str) -> list[End]:
        return [end for end, own in self.by_end.items() if own.intersection(kinds)]


def read_marks(survey: Survey, pieces: list[Piece], graph: Graph) -> list[Mark]:
    marks, seen = [], set[int | None]()
    firsts = np.searchsorted(graph.samples[:, 3], np.arange(len(pieces) + 1))
    for index, piece in enumerate(pieces):
        own = graph.samples[firsts[index] : firsts[index + 1], :2]
        for node, at in zip(piece.nodes, piece.points, strict=True):
            if node not in seen and (tags := survey.file.node_tags.get(node or 0)):
                seen.add(node)
                sample = int(firsts[index] + np.hypot(*(own - at).T).argmin())
                marks += [
                    Mark(kind, at, sample, tags.get("stop") == "all") for kind in _kinds(tags)
                ]
    return marks


def _kinds(tags: Tags) -> list[str]:
    highway, crossing = tags.get("highway"), tags.get("crossing", "")
    kinds = [highway] if highway in ("stop", "give_way") else []
    is_lit = crossing == "traffic_signals" or tags.get("crossing:signals") == "yes"
    if is_lit or (highway == "traffic_signals" and tags.get("traffic_signals") != "emergency"):
        kinds.append("signal")
    if (highway == "crossing" or crossing) and crossing != "no":
        is_plain = crossing in ("unmarked", "informal") or tags.get("crossing:markings") == "no"
        kinds.append("crossing" if is_plain else "zebra")
    return kinds


def owners_of(graph: Graph) -> dict[int, Node | Edge]:
    """The part of the graph that stands for each sample."""
    return {sample: part for part in graph.parts for sample in part.samples}


def marks_by_node(graph: Graph, marks: list[Mark]) -> dict[Node, Marked]:
    owners, found = owners_of(graph), {node: Marked() for node in graph.nodes}
    for mark in marks:
        owner = owners.get(mark.sample)
        end = _nearest_end(owner, mark) if owner else None
        if end and (mark.is_for_all or math.dist(mark.at, end.node.at) < 2):
            found[end.node].here.add("all_stop" if mark.is_for_all else mark.kind)
        elif end:
            found[end.node].by_end.setdefault(end, set()).add(mark.kind)
    return found


def _nearest_end(owner: Node | Edge, mark: Mark) -> End | None:
    if isinstance(owner, Node):
        return max(owner.ends, key=lambda end: end.direction() @ (mark.at - owner.at))
    along_m = owner.shape.project(shapely.Point(mark.at))
    is_sign = mark.kind in ("stop", "give_way")
    near = []
    for end, distance_m in zip(owner.ends, (along_m, owner.length_m - along_m), strict=True):
        reach_m = APPROACH_M + max(each.edge.half_width_m for each in end.node.ends)
        is_junction = len(end.node.ends) > 2
        if distance_m < (reach_m if is_junction else 10) and (end.lanes_in or not is_sign):
            near.append((distance_m, end))
    return min(near, key=lambda each: each[0])[1] if near else None
