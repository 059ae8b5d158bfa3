"""Each junction's signals, signs and crosswalks: as mapped, or else as the roads suggest."""

from itertools import combinations
from typing import NamedTuple

from sim3d.importers.osm.fitting.spacing import SPARE_M, least_apart_m
from sim3d.importers.osm.graph.marks import CROSSINGS, Marked
from sim3d.importers.osm.graph.parts import End, Node
from sim3d.importers.osm.source.tags import TERTIARY


class Control(NamedTuple):
    kind: str
    signs_on: list[End] | None = None
    is_guessed: bool = False


def control_of(node: Node, marked: Marked, drive: str) -> Control:
    entries = [end for end in node.ends if end.lanes_in]
    if node.ring_m:
        return Control("roundabout")
    is_lit = marked.has("signal")
    if len(node.ends) < 3 or len(entries) < 2:
        is_crossed = len(node.ends) > 1 and any(all(end.edge.sidewalks) for end in node.ends)
        return Control("signal" if is_lit and is_crossed else "none")
    if is_lit:
        return Control("signal")
    if "all_stop" in marked.here:
        return Control("stop")
    if node.is_mini_roundabout:
        return Control("yield")
    minor = [end for end in entries if end not in _main_road(node)]
    for kind, sign in (("stop", "stop"), ("yield", "give_way")):
        if signed := [end for end in entries if end in marked.ends_with(sign, "stop", "give_way")]:
            if marked.ends_with(sign):
                return Control(kind, signed)
        elif sign in marked.here:
            are_equal = len({end.edge.importance for end in node.ends}) == 1
            return Control(kind, None if are_equal and len(node.ends) > 3 else minor or None)
    are_quiet = all(end.edge.street.rank < TERTIARY for end in node.ends)
    if not minor or (are_quiet and drive == "right"):
        return Control("none", None, True)
    return Control("yield", minor, True)


def _main_road(node: Node) -> tuple[End, End]:
    """The ends of the greatest road through; of equals, the one that keeps its name and line."""

    def standing(pair: tuple[End, End]) -> float:
        first, second = (end.edge for end in pair)
        leads_through = any(a.lanes_in and b.lanes_out for a, b in (pair, pair[::-1]))
        return (
            100 * leads_through
            + 10 * (first.street.is_roundabout and second.street.is_roundabout)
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
    roomy = [end for end in possible if end.edge.length_m > least_apart_m(end.edge) - SPARE_M]
    if len(node.ends) == 2 and not node.ring_m:
        return roomy[:1] or None if marked.has("zebra") else None
    if not mapped or set(possible) <= set(mapped):
        return None
    return [end for end in roomy if end in mapped] or None
