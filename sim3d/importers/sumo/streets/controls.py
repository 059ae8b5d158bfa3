"""Each junction's signals or signs, from the right of way of SUMO's connections through it."""

from typing import Any

from sim3d.importers.road_graph.fitting.drafting import Document, ways_out
from sim3d.importers.road_graph.fitting.turn_lanes import side_of
from sim3d.importers.road_graph.graph.parts import Edge, End, Node
from sim3d.importers.road_graph.tidying.ways_out import Exits
from sim3d.importers.sumo.streets.passages import Links, Passages, has_foes, is_signalled

# SUMO's link states.
MINOR, EQUAL, STOP, ALL_WAY_STOP = "m", "=", "s", "w"


def control_keys(passages: Passages, node: Node, exits: Exits, roads: dict[Edge, str]) -> Document:
    if node.ring_m:
        return {"control": "roundabout"}
    links = {
        entry: {
            way: own
            for way, own in passages.links_from(entry).items()
            if way in ways_out(entry, exits)
        }
        for entry in node.ends
        if entry in exits and len(node.ends) > 1
    }
    passed = [c for ways in links.values() for own in ways.values() for link in own for c in link]
    if any(map(is_signalled, passed)):
        return {"control": "signal", "actuated": True}
    if node.is_mini_roundabout and len(node.ends) > 2:
        return {"control": "mini_roundabout"}
    states = {connection.getState() for connection in passed}
    if ALL_WAY_STOP in states:
        return {"control": "stop"}
    minor = [entry for entry, ways in links.items() if _is_minor(entry, ways)]
    if len(links) < 2 or len(node.ends) < 3 or not minor or len(minor) == len(links):
        return {}
    signs_on = [roads[entry.edge] for entry in minor]
    return {"control": "stop" if STOP in states else "yield", "signs_on": signs_on}


def _is_minor(entry: End, ways: dict[End, Links]) -> bool:
    """On the main road only turns across give way. From a side road, one to the kerb may not."""
    free = [way for way, links in ways.items() if not _gives_way(links)]
    sides = {side_of(entry, way, list(ways)) for way in free}
    others = {side_of(entry, way, list(ways)) for way in ways if way not in free}
    kerb = entry.edge.legend.drive
    if sides - {kerb}:
        return False
    return not ways or bool(others & {kerb, "through"}) or (bool(others) and not sides)


def _gives_way(links: Links) -> bool:
    return any(all(_is_minor_link(c) for c in link) for link in links)


def _is_minor_link(connection: Any) -> bool:
    state = connection.getState()
    return state == STOP or (state in (MINOR, EQUAL) and has_foes(connection))
