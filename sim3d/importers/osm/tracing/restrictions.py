"""The map's turn restrictions, each for the kinds that it binds."""

from sim3d.importers.osm.source.access import kinds_called
from sim3d.importers.osm.source.reading import Relation, Tags
from sim3d.importers.osm.source.survey import Survey
from sim3d.importers.osm.source.tags import Reading, holds_at_noon
from sim3d.importers.road_graph.graph.graph import Ban, Graph
from sim3d.importers.road_graph.graph.parts import End, Node
from sim3d.network.vehicle_kinds import ALL_KINDS

Nodes = dict[int | None, Node]


def read_restrictions(graph: Graph, survey: Survey, nodes: Nodes) -> None:
    by_way: dict[int, list[End]] = {}
    for edge in graph.edges:
        by_way.setdefault(edge.street.way, []).extend(edge.ends)
    for _, relation in sorted(survey.file.relations.items()):
        if relation.tags.get("type", "").startswith("restriction"):
            _restrict(graph, relation, nodes, by_way)


def _restrict(graph: Graph, relation: Relation, nodes: Nodes, by_way: dict[int, list[End]]) -> None:
    def ends_of(role: str) -> list[End]:
        return [end for way in relation.ids("w", role) for end in by_way.get(way, [])]

    links = ends_of("via")
    via = [nodes[key] for key in relation.ids("n", "via") if key in nodes]
    via += [end.node for end in links]
    entries = [end for end in ends_of("from") if end.node in via and end.kinds_in]
    exits = [end for end in ends_of("to") if end.node in via and end.kinds_out]
    if not entries:  # it is for a road that was left out
        return
    rules, unheeded = _rules(relation.tags)
    graph.unheeded.update(unheeded)
    graph.restrictions += bool(exits and rules)
    for rule, kinds in rules.items():
        if rule.startswith("only_") and not exits:
            graph.unheeded["restriction"] += 1
        for entry in entries if exits else ():
            if rule.startswith("no_"):
                barred = [entry] if entry in exits else exits
            else:
                barred = [end for node in via for end in node.ends if end not in (*links, *exits)]
                barred += [end for end in exits if links and end.node is entry.node]
            _ban(graph, entry, barred, kinds)


def _ban(graph: Graph, entry: End, barred: list[End], kinds: int) -> None:
    for way_out in barred:
        if way_out.node is entry.node:
            entry.node.bar(entry, way_out, kinds)
        else:
            graph.bans.append(Ban(entry, way_out, kinds))


def _rules(tags: Tags) -> tuple[dict[str, int], list[str]]:
    """The kinds that each rule binds, and the keys that bind none."""
    reading, rules, unheeded = Reading(tags), dict[str, int](), list[str]()
    named = tags["type"].partition(":")[2]
    bound = kinds_called(named) if named else ALL_KINDS
    for mode in reading.take("except").replace(",", ";").split(";"):
        bound &= ~kinds_called(mode.strip())
    if not _is_in_force(reading):
        return {}, ["restriction:conditional"]
    keys = [key for key in sorted(reading.tags) if key.partition(":")[0] == "restriction"]
    for key in (key for key in keys if not key.endswith(":conditional")):
        rule, mode = reading.take(key), key.partition(":")[2]
        kinds = bound & (kinds_called(mode) if mode else ALL_KINDS)
        if not rule.startswith(("no_", "only_")) or rule.endswith("_on_red"):
            continue  # nobody here turns on red
        if kinds:
            rules[rule] = rules.get(rule, 0) | kinds
        else:
            unheeded.append(f"restriction:{mode or named}".rstrip(":"))
    return rules, [*unheeded, *(key for key in keys if key in reading.unheeded())]


def _is_in_force(reading: Reading) -> bool:
    """By the keys that were in use before `restriction:conditional`."""
    start, end = (
        hour if ":" in hour else f"{hour}:00" * bool(hour)
        for hour in (reading.take("hour_on"), reading.take("hour_off"))
    )
    days = "-".join(reading.take(key)[:2].title() for key in ("day_on", "day_off")).strip("-")
    hours = reading.take("time").replace(";", ",") or f"{start}-{end}" * bool(start and end)
    return not (days or hours) or holds_at_noon(f"{days} {hours}")
