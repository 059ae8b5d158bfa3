"""Each junction's signals, signs and crosswalks: as mapped, or else as the roads suggest."""

from itertools import combinations
from typing import NamedTuple

from sim3d.importers.road_graph.fitting.spacing import SPARE_M
from sim3d.importers.road_graph.graph.marks import CROSSINGS, LIGHTS, Marked
from sim3d.importers.road_graph.graph.parts import End, Node
from sim3d.importers.road_graph.graph.reach import least_apart_m
from sim3d.importers.road_graph.street import TERTIARY
from sim3d.importers.road_graph.tidying.crossings import crossed_end
from sim3d.network.vehicle_kinds import MOTOR

TWO_STAGE_M = 3.0  # of median


class Control(NamedTuple):
    kind: str
    signs_on: list[End] | None = None
    is_guessed: bool = False


def control_of(node: Node, marked: Marked, drive: str) -> Control:
    entries = [end for end in node.ends if end.kinds_in]
    if node.ring_m:
        return Control("roundabout")
    if len(node.ends) < 3 or len(entries) < 2:
        is_crossed = len(node.ends) > 1 and any(all(end.edge.sidewalks) for end in node.ends)
        if is_crossed and marked.has(*LIGHTS):
            return Control("signal")
        stops = [end for end in entries if end in node.stops]
        return Control("stop", stops) if stops else Control("none")
    if marked.is_signalised:
        return Control("signal")
    if node.is_mini_roundabout:
        return Control("mini_roundabout")
    minor = [end for end in entries if end not in _main_road(node)]
    if signed := _as_signed(node, marked, entries, minor):
        return signed
    are_quiet = all(_is_quiet(end) for end in node.ends)
    if not minor or (are_quiet and drive == "right"):
        return Control("none", None, True)
    return Control("yield", minor, True)


def _as_signed(node: Node, marked: Marked, entries: list[End], minor: list[End]) -> Control | None:
    """A junction has one sort of sign, so where it has both, all are stop signs."""
    if "all_stop" in marked.here:
        return Control("stop")
    kind = "stop" if marked.has("stop", "minor_stop") else "yield"
    if signed := [
        end for end in entries if end in marked.ends_with("stop", "minor_stop", "give_way")
    ]:
        return Control(kind, signed)
    if marked.here.isdisjoint(("stop", "minor_stop", "give_way")):
        return None
    are_equal = len({end.edge.importance for end in node.ends}) == 1
    is_for_all = are_equal and len(node.ends) > 3 and "minor_stop" not in marked.here
    return Control(kind, None if is_for_all else minor or None)


def _is_quiet(end: End) -> bool:
    street = end.edge.street
    return street.rank < TERTIARY and not (
        street.has_priority or street.is_shared or street.is_roundabout
    )


def _main_road(node: Node) -> tuple[End, End]:
    """The ends of the greatest road through; of equals, the one that keeps its name and line."""

    def standing(pair: tuple[End, End]) -> float:
        first, second = (end.edge for end in pair)
        leads_through = any(a.kinds_in & b.kinds_out & MOTOR for a, b in (pair, pair[::-1]))
        return (
            100 * leads_through
            + 40 * (first.street.is_roundabout and second.street.is_roundabout)
            + 10 * (first.street.has_priority + second.street.has_priority)
            + 2 * (first.importance + second.importance)
            + (first.street.name == second.street.name)
            - float(pair[0].direction() @ pair[1].direction())
        )

    return max(combinations(node.ends, 2), key=standing)


def crosswalks_of(node: Node, marked: Marked) -> list[End] | None:
    """None for the usual ones, where the map shows none."""
    possible = [end for end in node.ends if all(end.edge.sidewalks)]
    mapped = marked.ends_with(*CROSSINGS)
    if node.has_usual_crosswalks or len(node.ends) == 1:
        return None
    if len(node.ends) == 2 and not node.ring_m:
        if possible and marked.has("zebra", *LIGHTS):
            return [crossed_end(node)]
        return [] if node.stops else None
    if not mapped or set(possible) <= set(mapped):
        return None
    return [end for end in possible if end in mapped and _is_roomy(end)] or None


def refuges_of(node: Node, marked: Marked, crossed: list[End] | None) -> list[End]:
    """Those in a centre turn lane. A median is one anyway."""
    return [
        end
        for end in ([] if node.has_usual_crosswalks or node.ring_m else crossed or node.ends)
        if end.edge.section.has_turn_lane and all(end.edge.sidewalks)
        if "island" in (marked.by_end.get(end, set()) | node.crossing)
    ]


def is_crossed_in_stages(node: Node, crossed: list[End] | None) -> bool:
    """Over a wide median, one go would hold the traffic for half a minute."""
    return not node.has_usual_crosswalks and any(
        end.edge.section.median_m >= TWO_STAGE_M and all(end.edge.sidewalks) and _is_roomy(end)
        for end in crossed or node.ends
    )


def _is_roomy(end: End) -> bool:
    return end.edge.length_m > least_apart_m(end.edge) - SPARE_M
