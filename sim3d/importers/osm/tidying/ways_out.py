"""The turns that each road may make, and the least changes that let all traffic reach a gate."""

import math

from sim3d.importers.osm.graph.graph import Graph
from sim3d.importers.osm.graph.lines import AHEAD, BACK
from sim3d.importers.osm.graph.parts import End
from sim3d.importers.osm.tidying.ends import drop_island, islands_of
from sim3d.network.reachability import reached

HAIRPIN = math.cos(math.radians(42))  # no bus turns between roads that are closer than this

Exits = dict[End, list[End]]  # for each end by which traffic comes in to a junction


def legal_exits(graph: Graph) -> Exits:
    bans = _bans(graph)
    return {
        end: _exits(end, bans)
        for node in graph.nodes
        for end in node.ends
        if end.lanes_in and not node.is_gate
    }


def count_lost_bans(graph: Graph) -> int:
    """The restrictions that run through two junctions, which a level cannot express."""
    live = [ban for ban in _bans(graph) if all(end.edge in graph.edges for end in ban)]
    return len({entry for entry, way_out in live if entry.node is not way_out.node})


def count_lifted_bans(graph: Graph) -> int:
    """The roads that are given a way out that the map does not allow."""
    bans = _bans(graph)
    return sum(
        any((entry, end) not in entry.node.moves or (entry, end) in bans for end in ways)
        for entry, ways in legal_exits(graph).items()
        if len(entry.node.ends) > 2 and not entry.node.ring_m
    )


def _bans(graph: Graph) -> set[tuple[End, End]]:
    return {(_latest(entry), _latest(way_out)) for entry, way_out in graph.bans}


def _latest(end: End) -> End:
    return _latest(end.merged_into) if end.merged_into else end


def _exits(entry: End, bans: set[tuple[End, End]]) -> list[End]:
    node = entry.node
    if node.ring_m or len(node.ends) == 1:
        return [end for end in node.ends if end.lanes_out]
    possible = [end for end in node.ends if end.lanes_out and end is not entry]
    gentle = [end for end in possible if end.direction() @ entry.direction() < HAIRPIN]
    legal = [end for end in gentle if (entry, end) in node.moves and (entry, end) not in bans]
    chosen = [
        end for end in possible if end in (legal or gentle or possible) or end in entry.forced
    ]
    may_turn_back = (entry, entry) in node.moves and (entry, entry) not in bans
    return chosen + [entry] * (may_turn_back and len(chosen) == len(possible) > 0)


def open_traps(graph: Graph) -> bool:
    """Says whether there were any."""
    _give_every_island_a_gate(graph)
    has_opened = False
    while trapped := _trapped(graph, legal_exits(graph)):
        if not _allow_a_turn(trapped) and not _open_a_road(graph, trapped):
            _add_a_way_out(graph, trapped)
        has_opened = True
    return has_opened


def _give_every_island_a_gate(graph: Graph) -> None:
    closed = []
    for island in (islands := islands_of(graph)):
        tips = sorted((node for node in island if len(node.ends) == 1), key=lambda n: not n.is_gate)
        if tips:
            tips[0].make_gate()
        else:
            closed.append(island)
    for island in closed if len(closed) < len(islands) else ():
        drop_island(graph, island)


def _trapped(graph: Graph, exits: Exits) -> list[End]:
    """The ends by which traffic comes in and can never reach a gate, or with no gates, go on."""
    onward = {
        entry: [
            e.far for e in ways if e is not entry or entry.node.ring_m or entry.node.is_dead_end
        ]
        for entry, ways in exits.items()
    }
    gates = [node.ends[0] for node in graph.nodes if node.is_gate]
    if not gates:
        return [entry for entry, ways in onward.items() if not ways]
    free = reached(gates, [(way, entry) for entry, ways in onward.items() for way in ways])
    return [entry for entry in exits if entry not in free]


def _allow_a_turn(trapped: list[End]) -> bool:
    turns = [
        (entry, end)
        for entry in trapped
        for end in entry.node.ends
        if end.lanes_out and end is not entry and end.far not in trapped and end not in entry.forced
    ]
    if turns:
        entry, end = min(turns, key=lambda turn: turn[0].direction() @ turn[1].direction())
        entry.forced.append(end)
    return bool(turns)


def _open_a_road(graph: Graph, trapped: list[End]) -> bool:
    """Make two-way the least of the one-way roads that lead into a trap."""
    nodes = dict.fromkeys(entry.node for entry in trapped)
    edges = [end.edge for node in nodes for end in node.ends if not end.lanes_out]
    if not edges:
        return False
    edge = min(edges, key=lambda e: (all(n in nodes for n in e.nodes), e.importance, e.length_m))
    line = edge.settled
    line[:, BACK if edge.lanes[0] else AHEAD] = 1
    graph.rebuild(edge, line)
    graph.made_two_way += 1
    for node in edge.nodes:
        node.allow_all()
    return True


def _add_a_way_out(graph: Graph, trapped: list[End]) -> None:
    """Traffic that could leave only by turning round gets a gate, or else loses its road."""
    tips = [entry.node for entry in trapped if entry.node.is_dead_end]
    if tips:
        tips[0].make_gate()
    else:
        graph.remove(min((entry.edge for entry in trapped), key=lambda edge: edge.length_m))
