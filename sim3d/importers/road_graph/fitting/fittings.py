"""Adds what changes no kerb, once the streets are known to fit: humps, beacons and cycle boxes."""

from collections import Counter

from sim3d.importers.road_graph.fitting.drafting import Draft
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.marks import Mark, marks_by_node, owners_of
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.roads.calming import LEAST_SPACING_M
from sim3d.network.roads.legs import CYCLE_BOX_M
from sim3d.network.tables.lanes import LEAST_BEFORE_BOX_M, lane_length_m
from sim3d.network.vehicle_kinds import BICYCLES

MOST_HUMPS = 100


def add_fittings(graph: Graph, marks: list[Mark], draft: Draft, diagnosis: Diagnosis) -> None:
    _add_humps(graph, marks, draft, diagnosis)
    marked = marks_by_node(graph, marks)
    for junction in diagnosis.junctions:
        for leg in junction.legs:
            node, entry = draft.nodes[leg.place], draft.document["junctions"][leg.place]
            (end,) = (end for end in draft.ends[leg.road] if end.node is node)
            own = marked[node].by_end.get(end, set()) | node.crossing
            is_signal = entry.get("control") == "signal"
            is_ridden = any(lane.kinds & BICYCLES for lane in leg.lanes) and bool(leg.general_lanes)
            has_room = lane_length_m(leg) > CYCLE_BOX_M + LEAST_BEFORE_BOX_M
            fits = {
                ("table", "raised_crossings"): leg.has_crosswalk,
                ("beacon", "beacons"): leg.has_crosswalk and junction.spec.control != "signal",
                ("cycle_box", "cycle_boxes"): is_signal and is_ridden and has_room,
            }
            for (kind, key), does_fit in fits.items():
                if kind in own and does_fit:
                    entry.setdefault(key, []).append(leg.road)
                    draft.counts[kind] += 1


def _add_humps(graph: Graph, marks: list[Mark], draft: Draft, diagnosis: Diagnosis) -> None:
    """As many as are mapped on each road, and it has room for."""
    owners = owners_of(graph)
    mapped = Counter(owners.get(mark.sample) for mark in marks if mark.kind == "hump")
    for leg in (leg for leg in diagnosis.legs[::2] if not leg.is_internal):
        most = min(int(lane_length_m(leg) // LEAST_SPACING_M), MOST_HUMPS)
        if count := min(mapped[draft.ends[leg.road][0].edge], most):
            draft.document["roads"][leg.road]["humps"] = count
            draft.counts["hump"] += count
