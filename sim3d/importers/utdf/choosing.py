"""Finds the junctions that `--junction` asks for."""

import math
import re

from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from sim3d.errors import listed, suggestion
from sim3d.importers.text import folded, one_line
from sim3d.importers.utdf.source.model import Kind, Model, Node

_RANGE = re.compile(r"([0-9]+) ?(?:-|–|\.\.|to) ?([0-9]+)")  # noqa: RUF001
_NUMBERS = re.compile(r"[0-9]+( [0-9]+)*")


def is_junction(node: Node) -> bool:
    """A bend at which streets branch is one too, and a signal at the end of a street is not."""
    least = {Kind.EXTERNAL: math.inf, Kind.BEND: 3}.get(node.kind, 2)
    return len(node.links) >= least


def street_names(node: Node) -> list[str]:
    """The widest first."""
    links = sorted(node.links.values(), key=lambda link: -link.lanes)
    return list({folded(link.name): link.name for link in links if link.name}.values())


def choose(model: Model, wanted: str | None) -> list[str]:
    """In the file's order, with any others that their controllers run."""
    junctions = [node for node in model.nodes.values() if is_junction(node)]
    if not junctions:
        raise ValueError("has no junction at which links meet")
    if wanted is None:
        return [node.id for node in junctions]
    items = [one_line(item) for item in re.split("[,;]", wanted) if item.strip()] or [""]
    chosen = {name for item in items for name in _named(model, junctions, item)}
    chosen.update(*(model.controllers[name].nodes for name in chosen & {*model.controllers}))
    return [node.id for node in junctions if node.id in chosen]


def _named(model: Model, junctions: list[Node], item: str) -> list[str]:
    if _NUMBERS.fullmatch(item) and all(name in model.nodes for name in item.split()):
        return [_junction(model, junctions, name) for name in item.split()]
    if (ends := _RANGE.fullmatch(item)) and item not in _streets(junctions).values():
        return _between(model, *(_junction(model, junctions, name) for name in ends.groups()))
    if item.isdigit() and item not in _streets(junctions).values():
        return [_junction(model, junctions, item)]
    if folded(item) in _streets(junctions):
        return _on_street(junctions, item)
    on_each = [set(_on_street(junctions, part)) for part in item.split("&")]
    if not (found := set.intersection(*on_each)):
        raise ValueError(f"--junction {item}: these streets do not meet")
    return list(found)


def _junction(model: Model, junctions: list[Node], name: str) -> str:
    if name not in (known := [node.id for node in junctions]):
        cause = "is an end or a bend, not a junction" if name in model.nodes else "does not exist"
        raise ValueError(f"--junction: node {name} {cause}; {suggestion('', known)}")
    return name


def _streets(junctions: list[Node]) -> dict[str, str]:
    return {folded(name): name for node in junctions for name in street_names(node)}


def _on_street(junctions: list[Node], name: str) -> list[str]:
    """A part of a name will do, if only one street's has it."""
    streets, key = _streets(junctions), folded(name)
    keys = [key] if key in streets else [each for each in streets if key and key in each]
    if not keys:
        hint = suggestion(name.strip(), streets.values())
        raise ValueError(f"--junction: no street is named {name.strip()!r}; {hint}")
    if len(keys) > 1:
        names = listed((streets[each] for each in keys), "or", most=8)
        raise ValueError(f"--junction: {name.strip()!r} could be {names}")
    return [node.id for node in junctions if keys[0] in map(folded, street_names(node))]


def _between(model: Model, first: str, last: str) -> list[str]:
    """Along the shortest way, whatever the directions of its links."""
    rows = {name: row for row, name in enumerate(model.nodes)}
    links = [link for node in model.nodes.values() for link in node.links.values()]
    ends = [[rows[link.start] for link in links], [rows[link.end] for link in links]]
    lengths_m = [1 + math.dist(model.nodes[k.start].at, model.nodes[k.end].at) for k in links]
    graph = coo_array((lengths_m, ends), shape=(len(rows), len(rows))).tocsr()
    before, names = dijkstra(graph, indices=rows[first], return_predecessors=True)[1], list(rows)
    way = [last]
    while way[-1] != first:
        if (row := before[rows[way[-1]]]) < 0:
            raise ValueError(f"--junction: no links lead from {first} to {last}")
        way.append(names[row])
    return way
