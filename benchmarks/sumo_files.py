"""Writes a level's streets and population as SUMO's input."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sim3d.level import Level
from sim3d.network.roads.cross_section import LANE_WIDTH_M
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

Onward = dict[str, list[str]]  # the edges that may follow each

DRIVING_MPS, WALKING_MPS = 20, 2  # nobody keeps this up, so no route runs out
NODE_TYPES = {"signal": "traffic_light", "stop": "allway_stop", "none": "right_before_left"}


def write_streets(level: Level, folder: Path) -> None:
    """As `nodes.xml` and `edges.xml`, for netconvert. Names become numbers, which it accepts."""
    nodes, edges = ElementTree.Element("nodes"), ElementTree.Element("edges")
    places = level.junctions | level.gates
    ids = {name: f"n{number}" for number, name in enumerate(places)}
    for name, place in places.items():
        node = _add(nodes, "node", id=ids[name], x=place.at[0], y=place.at[1])
        if name in level.junctions:
            junction = level.junctions[name]
            kind = NODE_TYPES.get(junction.control, "priority")
            node.set("type", "priority" if kind == "allway_stop" and junction.signs_on else kind)
    minor = {road for each in level.junctions.values() for road in each.signs_on or ()}
    for name, road in level.roads.items():
        points = [places[road.start].at, *(point[:2] for point in road.via), places[road.end].at]
        strips = level.strips(name)
        driven = [each.direction for each in strips if each.type in ("lane", "bus_lane")]
        ways = [
            (road.start, road.end, driven.count(1), points),
            (road.end, road.start, driven.count(-1), points[::-1]),
        ]
        for start, end, lanes, shape in (way for way in ways if way[2]):
            keys: dict[str, Any] = {"from": ids[start], "to": ids[end], "numLanes": lanes}
            keys["speed"] = (road.speed_limit_kmh or level.settings.speed_limit_kmh) / 3.6
            keys["priority"] = 1 if name in minor else 2
            if road.via:
                keys["shape"] = " ".join(f"{x},{y}" for x, y in shape)
            if any(each.type == "sidewalk" for each in strips):
                keys["sidewalkWidth"] = level.settings.sidewalk_width_m
            _add(
                edges,
                "edge",
                id=f"e{len(edges)}",
                width=LANE_WIDTH_M,
                disallow="pedestrian",
                **keys,
            )
    _write(nodes, folder)
    _write(edges, folder)


def write_routes(level: Level, network: Path, seconds: int, chance: random.Random) -> None:
    """Everyone starts at time 0 and wanders. Turning round at a gate stands for a new arrival.

    That holds the population steady, and spares SUMO the cost of inserting vehicles.
    """
    population, routes = level.population, ElementTree.Element("routes")
    driving, walking, lengths = _read_edges(network)
    drives = _wanderings(_without_traps(driving), lengths, DRIVING_MPS * seconds, chance)
    walks = _wanderings(_without_traps(walking), lengths, WALKING_MPS * seconds, chance)
    mix, shares = _add(routes, "vTypeDistribution", id="mix"), population.mix.model_dump()
    for kind in VEHICLE_KINDS:
        build = {"length": kind.length_m, "width": kind.width_m, "accel": kind.acceleration_mps2}
        _add(mix, "vType", id=kind.name, probability=shares.get(kind.name, 0), **build)
    for number in range(population.vehicles):
        start = {"depart": 0, "departPos": "random_free", "departLane": "best"}
        vehicle = _add(routes, "vehicle", id=f"vehicle{number}", type="mix", **start)
        _add(vehicle, "route", edges=next(drives))
    for number in range(population.pedestrians):
        person = _add(routes, "person", id=f"person{number}", depart=0, departPos="random")
        _add(person, "walk", edges=next(walks))
    _write(routes, network.parent)


def _read_edges(network: Path) -> tuple[Onward, Onward, dict[str, float]]:
    """Where each edge leads for drivers, and for walkers; and the edges' lengths."""
    root = ElementTree.parse(network).getroot()
    edges = {each.attrib["id"]: each for each in root.iter("edge") if "function" not in each.attrib}
    lengths = {name: float(edge[0].attrib["length"]) for name, edge in edges.items()}
    turns = {(each.attrib["from"], each.attrib["to"]) for each in root.iter("connection")}
    paved = {name: e.attrib for name, e in edges.items() if e[0].get("allow") == "pedestrian"}
    leaving = defaultdict(list)
    for name, edge in paved.items():
        leaving[edge["from"]].append(name)
    driving, walking = defaultdict(list), {}
    for start, end in sorted(turns):
        if start in edges and end in edges:
            driving[start].append(end)
    for name, edge in paved.items():
        ahead = [each for each in leaving[edge["to"]] if paved[each]["to"] != edge["from"]]
        walking[name] = ahead or leaving[edge["to"]]
    return driving, walking, lengths


def _wanderings(
    onward: Onward, lengths: dict[str, float], length_m: float, chance: random.Random
) -> Iterator[str]:
    names = list(onward)
    starts = np.cumsum([lengths[name] for name in names]).tolist()
    while True:
        route = chance.choices(names, cum_weights=starts)
        metres = 0.0
        while metres < length_m:
            route.append(chance.choice(onward[route[-1]]))
            metres += lengths[route[-1]]
        yield " ".join(route)


def _without_traps(onward: Onward) -> Onward:
    """The largest set of edges that all lead to each other."""
    rows = {name: row for row, name in enumerate(onward)}
    links = [(rows[name], rows[each]) for name in onward for each in onward[name] if each in rows]
    graph = coo_array((np.ones(len(links)), np.array(links).T), (len(rows), len(rows)))
    labels = connected_components(graph, connection="strong")[1]
    largest = np.bincount(labels).argmax()
    kept = {name for name, label in zip(rows, labels, strict=True) if label == largest}
    return {name: [each for each in onward[name] if each in kept] for name in rows if name in kept}


def _add(parent: ElementTree.Element, tag: str, **values: Any) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {key: str(value) for key, value in values.items()})


def _write(document: ElementTree.Element, folder: Path) -> None:
    ElementTree.ElementTree(document).write(folder / f"{document.tag}.xml")
