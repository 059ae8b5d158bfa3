"""Counts the traffic tags that were seen, and that the level does not follow."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import shapely

from sim3d.importers.road_graph.fitting.drafting import Draft
from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import AHEAD, HALF_AHEAD, STREET
from sim3d.importers.road_graph.graph.marks import CROSSINGS, LIGHTS, SIGNS, Mark, ends_of_marks
from sim3d.importers.road_graph.graph.parts import Edge, End
from sim3d.importers.road_graph.street import Half
from sim3d.importers.road_graph.tidying.ways_out import count_lost_bans
from sim3d.network.diagnosis import Diagnosis
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.roads.legs import Leg
from sim3d.network.walkways.crosswalks import has_refuge

SIGNAL_REACH_M = 60.0  # from the middle of a junction with signals, within which one is its own
_TRAFFIC_KEY = re.compile(
    "(access|vehicle|motor_vehicle|motorcar|motorcycle|moped|mofa|hgv|goods|bus|psv|taxi|hov|coach"
    "|tourist_bus|bicycle|foot|horse|emergency|agricultural|trailer|hazmat|tram|embedded_rails"
    "|oneway|lanes|turn|change|overtaking|busway|bus_bay|cycleway|cyclestreet|bicycle_road|parking"
    "|halting|maxspeed|minspeed|maxweight|maxweightrating|maxaxleload|maxheight|maxwidth|maxlength"
    "|traffic_calming|toll|priority|ford|width|est_width|shoulder|narrow)(:|$)"
)
# These describe a thing, and make no rule.
_DESCRIPTIVE = re.compile(
    r":(surface|marking|markings|traffic_sign|type|lane|reason|capacity|placement|segregated|note|operator)\b"
)
_TRAITS: dict[str, Callable[[Half], Any]] = {
    "maxspeed": lambda half: half.speed_kmh * bool(half.lanes),
    "lanes": lambda half: len(half.lanes),
    "busway": lambda half: half.has_bus_lane,
    "cycleway": lambda half: bool(half.cycle_lane),
    "parking": lambda half: half.has_parking,
}
_TAGS = {
    **dict.fromkeys(("stop", "all_stop", "minor_stop"), "highway=stop"),
    **dict.fromkeys(("zebra", "crossing"), "highway=crossing"),
    **dict.fromkeys(("hump", "table"), "traffic_calming"),
    "give_way": "highway=give_way",
    "signal": "highway=traffic_signals",
    "lit_crossing": "crossing=traffic_signals",
    "island": "crossing:island",
    "beacon": "flashing_lights",
    "cycle_box": "cycleway=asl",
}


def count_unheeded(
    graph: Graph, marks: list[Mark], draft: Draft, diagnosis: Diagnosis
) -> Counter[str]:
    """For each tag, the ways, nodes or relations that have it."""
    by_way: dict[int, set[str]] = {}
    for street in graph.streets:
        keys = (
            key
            for key in street.unheeded
            if _TRAFFIC_KEY.match(key) and not _DESCRIPTIVE.search(key)
        )
        by_way[street.way] = set(map(_family, keys))
    for way, key in _outvoted(graph):
        by_way[way].add(key)
    counts = Counter(key for keys in by_way.values() for key in keys) + graph.unheeded
    counts.update(_TAGS[kind] for kind in _unbuilt(graph, marks, draft, diagnosis))
    counts["restriction"] += count_lost_bans(graph)
    return +counts


def _family(key: str) -> str:
    """Without its side or direction, and without the details of parking rules."""
    parts = [
        part
        for part in key.split(":")
        if part not in ("left", "right", "both", "forward", "backward")
    ]
    return ":".join(parts[: 2 if parts[0] == "parking" else 3])[:40]


def _outvoted(graph: Graph) -> Iterator[tuple[int, str]]:
    """The ways whose trait is not on the level, since the rest of their road differs."""
    rows, lost = Counter[int](), Counter[tuple[int, str]]()
    for edge in graph.edges:
        columns = edge.line[:, [STREET, HALF_AHEAD, HALF_AHEAD + 1, AHEAD, AHEAD + 1]].astype(int)
        for (index, *numbers), count in zip(
            *np.unique(columns, axis=0, return_counts=True), strict=True
        ):
            street = graph.streets[index]
            rows[street.way] += count
            for key in _lost_traits(edge, [graph.legend.halves[each] for each in numbers[:2]]):
                is_guess = {"maxspeed": "speed limits"}.get(key, key) in street.guessed
                lost[street.way, key] += count * (not is_guess)
    yield from (each for each, count in lost.items() if 2 * count > rows[each[0]])


def _lost_traits(edge: Edge, halves: list[Half]) -> set[str]:
    return {
        key
        for mapped, built, end in zip(halves, edge.section.halves, edge.ends[::-1], strict=True)
        for key, trait in _TRAITS.items()
        if trait(mapped) and trait(mapped) not in (trait(built), trait(built) + len(end.pockets))
    }


def _unbuilt(graph: Graph, marks: list[Mark], draft: Draft, diagnosis: Diagnosis) -> Iterator[str]:
    """The kind of each mark that has nothing to show for it."""
    built = {
        end: (junction, leg)
        for junction in diagnosis.junctions
        for leg in junction.ends
        for end in draft.ends[leg.road]
        if end.node is draft.nodes[leg.place]
    }
    fittings, specs = draft.counts.copy(), draft.document["junctions"].values()
    signals = shapely.MultiPoint([spec["at"] for spec in specs if spec.get("control") == "signal"])
    for mark, end in zip(marks, ends_of_marks(graph, marks), strict=True):
        if mark.kind in ("hump", "table", "beacon", "cycle_box"):
            fittings[mark.kind] -= 1
            if fittings[mark.kind] < 0:
                yield mark.kind
        elif mark.kind == "signal" and signals.dwithin(shapely.Point(mark.at), SIGNAL_REACH_M):
            continue
        elif not ((end in built and _is_built(mark, *built[end])) or _is_on_slip_lane(mark, built)):
            yield mark.kind
    for node in (node for node in graph.mid_block if node not in graph.nodes):
        yield from node.crossing or ["stop"]


def _is_on_slip_lane(mark: Mark, built: dict[End, Any]) -> bool:
    return any(end.has_slip and mark.sample in end.slip_samples for end in built)


def _is_built(mark: Mark, junction: BuiltJunction, leg: Leg) -> bool:
    is_signal = junction.spec.control == "signal"
    is_anywhere = mark.is_central or leg.is_internal or len(junction.legs) == 2
    legs = junction.legs if is_anywhere else [leg]
    if mark.kind in SIGNS:
        return any(
            junction.controls[each] == ("yield" if mark.kind == "give_way" else "stop")
            for each in legs
        )
    if mark.kind == "island":
        return any(map(has_refuge, legs))
    is_crossed = mark.kind not in CROSSINGS or any(each.has_crosswalk for each in legs)
    return is_crossed and (is_signal or mark.kind not in LIGHTS)
