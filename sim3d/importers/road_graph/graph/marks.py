"""The signals, signs, crossings and humps that the map puts on its roads."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.parts import Edge, End, Node

APPROACH_M = 32.0  # from a junction's kerbs, a mark belongs to it
FACED_M = 50.0  # likewise, if it is known to face the traffic that is bound there
AT_NODE_M = 10.0
STOPS = ("stop", "all_stop", "minor_stop")
SIGNS = (*STOPS, "give_way")
CROSSINGS = ("zebra", "crossing", "lit_crossing")
LIGHTS = ("signal", "lit_crossing")
FOR_TRAFFIC = (*SIGNS, "signal", "cycle_box")


class Mark(NamedTuple):
    kind: str  # such as "signal", "zebra" or "give_way"
    at: Points
    sample: int
    heading: Points | None  # of the traffic that it is for
    is_central: bool  # on the node of a junction, and so on no one road


@dataclass
class Marked:
    """The kinds of mark at one junction."""

    here: set[str] = field(default_factory=set)  # on no one road
    by_end: dict[End, set[str]] = field(default_factory=dict)

    def has(self, *kinds: str) -> bool:
        return bool(self.here.intersection(kinds) or self.ends_with(*kinds))

    def ends_with(self, *kinds: str) -> list[End]:
        return [end for end, own in self.by_end.items() if own.intersection(kinds)]

    @property
    def is_signalised(self) -> bool:
        """Lights that only guard a crossing near a junction do not control that junction."""
        lit = self.ends_with(*LIGHTS)
        unguarded = [
            end for end in self.ends_with("signal") if end not in self.ends_with(*CROSSINGS)
        ]
        is_signed = bool(self.here.intersection(SIGNS) or set(self.ends_with(*SIGNS)) - set(lit))
        if "signal" in self.here or len(self.ends_with("signal")) > 1 + is_signed:
            return True
        return len(unguarded) > is_signed or (len(lit) > 1 and not is_signed)


def owners_of(graph: Graph) -> dict[int, Node | Edge]:
    """The part of the graph that stands for each sample."""
    return {sample: part for part in graph.parts for sample in part.samples}


def ends_of_marks(graph: Graph, marks: list[Mark]) -> list[End | None]:
    """The end that each belongs to, if any."""
    owners = owners_of(graph)
    for mark in marks:  # a slip lane's own sign and zebra are not its junction's
        if mark.sample in graph.folded and mark.kind != "signal":
            owners.pop(mark.sample, None)
    return [_end_of(owners[mark.sample], mark) if mark.sample in owners else None for mark in marks]


def marks_by_node(graph: Graph, marks: list[Mark]) -> dict[Node, Marked]:
    found = {node: Marked(set(node.crossing)) for node in graph.nodes}
    for mark, end in zip(marks, ends_of_marks(graph, marks), strict=True):
        if end and (mark.is_central or mark.kind == "all_stop") and mark.kind not in CROSSINGS:
            found[end.node].here.add(mark.kind)
        elif end:
            found[end.node].by_end.setdefault(end, set()).add(mark.kind)
    return found


def _end_of(owner: Node | Edge, mark: Mark) -> End | None:
    heading = None if mark.is_central else mark.heading
    if isinstance(owner, Node):
        outward = mark.at - owner.at if heading is None else -heading
        return max(owner.ends, key=lambda end: end.direction() @ outward)
    along_m = owner.shape.project(shapely.Point(mark.at))
    near = []
    for end, distance_m in zip(owner.ends, (along_m, owner.length_m - along_m), strict=True):
        is_faced = heading is not None and _inward(end, along_m) @ heading > 0
        reach_m = FACED_M if is_faced and mark.kind in SIGNS else APPROACH_M
        reach_m += max(each.edge.half_width_m for each in end.node.ends)
        is_junction = len(end.node.ends) > 2 or (end.node.ring_m and len(end.node.ends) > 1)
        is_in_reach = distance_m < (reach_m + end.node.ring_m if is_junction else AT_NODE_M)
        is_for_it = (
            mark.kind not in FOR_TRAFFIC
            or mark.is_central
            or (end.kinds_in and (is_faced or heading is None))
        )
        if is_in_reach and is_for_it:
            near.append((distance_m, end))
    return min(near, key=lambda each: each[0])[1] if near else None


def _inward(end: End, along_m: float) -> Points:
    """The direction of the traffic that is bound for an end, at a place on its edge."""
    edge = end.edge
    row = int(np.clip(np.searchsorted(edge.stations, along_m), 1, len(edge.line) - 1))
    return (edge.points[row] - edge.points[row - 1]) * (-1 if end.is_first else 1)
