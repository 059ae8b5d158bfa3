"""The turns that each road may make, and the least changes that let all traffic reach a gate."""

import math

from sim3d.importers.road_graph.graph.graph import Graph
from sim3d.importers.road_graph.graph.lines import opened
from sim3d.importers.road_graph.graph.parts import End, Moves
from sim3d.importers.road_graph.tidying.ends import drop_island, islands_of
from sim3d.network.reachability import reached
from sim3d.network.vehicle_kinds import ALL_KINDS

HAIRPIN = math.cos(math.radians(42))  # nobody turns between roads that are closer than this

# For each end by which traffic comes in to a junction, the kinds that may take each way out.
Exits = dict[End, dict[End, int]]


def legal_exits(graph: Graph) -> Exits:
    bans = _bans(graph)
    return {
        end: _exits(end, bans)
        for node in graph.nodes
        for end in node.ends
        if (end.lanes_in or end.kinds_in) and not node.is_gate
    }


def count_lost_bans(graph: Graph) -> int:
    """The restrictions that run through two junctions, which a level cannot express."""
    live = [ban for ban in _bans(graph) if all(end.edge in graph.edges for end in ban)]
    return len({entry for entry, way_out in live if entry.node is not way_out.node})


def count_lifted_bans(graph: Graph) -> int:
    """The roads that are given a way out that the map does not allow."""
    bans = _bans(graph)
    return sum(
        any(kinds and not _allowed(entry, end, bans) for end, kinds in ways.items())
        for entry, ways in legal_exits(graph).items()
        if len(entry.node.ends) > 2 and not entry.node.ring_m
    )


def _bans(graph: Graph) -> Moves:
    found: Moves = {}
    for entry, way_out, kinds in graph.bans:
        move = _latest(entry), _latest(way_out)
        found[move] = found.get(move, 0) | kinds
    return found


def _latest(end: End) -> End:
    return _latest(end.merged_into) if end.merged_into else end


def _allowed(entry: End, way_out: End, bans: Moves) -> int:
    return entry.node.moves.get((entry, way_out), 0) & ~bans.get((entry, way_out), 0)


def _exits(entry: End, bans: Moves) -> dict[End, int]:
    node = entry.node
    fitting = {
        end: entry.kinds_in & end.kinds_out for end in node.ends if end.lanes_out or end.kinds_out
    }
    if node.ring_m or len(node.ends) == 1:
        return fitting
    possible = [end for end in fitting if end is not entry]
    if len(node.ends) == 2:
        return {end: fitting[end] for end in possible}
    gentle = [end for end in possible if end.direction() @ entry.direction() < HAIRPIN]
    legal = {end: kinds for end in gentle if (kinds := _allowed(entry, end, bans))}
    # A road that ends where no lane leads on is given what ways out there are.
    if entry.lanes_in and not any(
        end.lanes_out and (end in legal or not fitting[end]) for end in gentle
    ):
        onward = [end for end in gentle if end.lanes_out] or [
            end for end in possible if end.lanes_out
        ]
        legal |= dict.fromkeys(onward, ALL_KINDS)
    legal |= dict.fromkeys(entry.forced, ALL_KINDS)
    chosen = {
        end: fitting[end] & legal.get(end, 0)
        for end in possible
        if end in legal or not fitting[end]
    }
    if _allowed(entry, entry, bans) and len(chosen) == len(possible) > 0:
        chosen[entry] = fitting.get(entry, 0)
    return chosen


def draining(graph: Graph, exits: Exits, kinds: int | None = None) -> set[End]:
    """The ends by which some kinds can come in and get to a gate; or with no gates, go on for ever.

    With no kinds, it is enough that there are lanes.
    """

    def is_open(entry: End, way_out: End) -> bool:
        is_u_turn = way_out is entry and not (entry.node.ring_m or entry.node.is_dead_end)
        fits = (
            entry.lanes_in and way_out.lanes_out if kinds is None else exits[entry][way_out] & kinds
        )
        return bool(fits) and not is_u_turn

    links = [
        (entry, end.far) for entry, ways in exits.items() for end in ways if is_open(entry, end)
    ]
    if gates := [node.ends[0] for node in graph.nodes if node.is_gate]:
        return reached(gates, [(onward, entry) for entry, onward in links])
    while True:
        live = {entry for entry, _ in links}
        if all(onward in live for _, onward in links):
            return live
        links = [link for link in links if link[1] in live]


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
    """The ends whose lanes lead only to where the map, or a dropped road, leaves no way out."""
    free = draining(graph, exits)
    return [entry for entry in exits if entry.lanes_in and entry not in free]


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
    way = int(bool(edge.lanes[0]))
    graph.rebuild(edge, opened(edge.settled, way, 1, edge.kinds[1 - way] | edge.kinds[way]))
    graph.made_two_way += 1
    start, end = edge.ends[way], edge.ends[1 - way]
    for other in start.node.ends:
        start.node.allow(other, start, ALL_KINDS)
    for other in end.node.ends:
        end.node.allow(end, other, ALL_KINDS)
    return True


def _add_a_way_out(graph: Graph, trapped: list[End]) -> None:
    """Traffic that could leave only by turning round gets a gate, or else loses its road."""
    tips = [entry.node for entry in trapped if entry.node.is_dead_end]
    if tips:
        tips[0].make_gate()
    else:
        graph.remove(min((entry.edge for entry in trapped), key=lambda edge: edge.length_m))
