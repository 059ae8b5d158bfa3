"""Has netconvert build the streets, and reads back what the routes must know of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from sim3d.exporters.sumo.documents import add
from sim3d.exporters.sumo.footpaths import Footpaths
from sim3d.exporters.sumo.junctions import Junctions
from sim3d.exporters.sumo.programs import build_net
from sim3d.exporters.sumo.signals import signal_programs
from sim3d.exporters.sumo.streets import Edge, Streets, station_m
from sim3d.geometry.polyline import Points
from sim3d.level import Level
from sim3d.level.origin import to_degrees
from sim3d.network import Network


class Place(NamedTuple):
    edge: Edge
    along_m: float


class Net:
    def __init__(self, level: Level, network: Network, path: Path) -> None:
        self.level, self.network, self.tables = level, network, network.tables
        self.streets = streets = Streets(level, network)
        _add_location(streets)
        junctions, footpaths = Junctions(streets), Footpaths(streets)
        junctions.add_nodes()
        for leg in streets.legs[::2]:
            streets.add_road(leg, footpaths.joins_m[leg.road], junctions.minor)
        footpaths.add_edges()
        junctions.add_connections()
        if level.population.vehicles:
            junctions.add_turning_places()
        streets.close_the_rest()
        junctions.add_crossings()
        self.passages = junctions.passages
        programs = signal_programs(network, junctions)
        plain = [streets.nodes, streets.edges, streets.connections, programs]
        build_net(plain, path, keeps_left=network.hand < 0)
        self.lengths_m: dict[str, float] = {}
        self.walkways: dict[str, Points] = {}  # the line of each edge that people may use
        self.walkable: DisjointSet = DisjointSet()  # edges that lead to each other on foot
        self._read(path)

    def _read(self, path: Path) -> None:
        for _, each in ElementTree.iterparse(path):
            if each.tag == "edge":
                name, lane = each.attrib["id"], each[0].attrib
                if lane.get("allow") == "pedestrian":
                    self.walkable.add(name)
                if "function" not in each.attrib:
                    self.lengths_m[name] = float(lane["length"])
                    if name in self.walkable:
                        points = [point.split(",")[:2] for point in lane["shape"].split()]
                        self.walkways[name] = np.array(points, float)
            elif each.tag == "connection" and each.get("fromLane") == each.get("toLane") == "0":
                ends = each.attrib["from"], each.attrib["to"]
                if all(end in self.walkable for end in ends):
                    self.walkable.merge(*ends)
            if each.tag in ("edge", "connection", "junction"):
                each.clear()

    def place_at(self, way: int, at: Iterable[float]) -> Place:
        """Abreast of a point of the level."""
        mirrored = np.multiply(tuple(at), (1, self.network.hand))
        return self._place(way, station_m(self.streets.legs[way], mirrored))

    def place_on(self, lane: int, along_m: float) -> Place:
        row = self.tables.lanes[lane]
        edges = self.streets.edges_of[row["way"]]
        share = along_m / row["path"]["length"]
        return self._place(row["way"], edges[0].start_m * (1 - share) + edges[-1].end_m * share)

    def _place(self, way: int, at_m: float) -> Place:
        edges = self.streets.edges_of[way]
        edge = next((each for each in edges if at_m <= each.end_m), edges[-1])
        share = min(max((at_m - edge.start_m) / (edge.end_m - edge.start_m), 0.0), 1.0)
        length_m = self.lengths_m[edge.name]
        return Place(edge, round(float(min(max(share * length_m, 1.0), length_m)), 2))


def _add_location(streets: Streets) -> None:
    """Near its origin, a level's metres are those of a transverse Mercator projection."""
    if origin := streets.level.origin:
        places = [each.at for each in (streets.level.junctions | streets.level.gates).values()]
        corners = np.array([np.min(places, axis=0), np.max(places, axis=0)], float)
        add(
            *(streets.nodes, "location"),
            netOffset="0,0",
            convBoundary=",".join(f"{each:.2f}" for each in corners.flat),
            origBoundary=",".join(f"{each:.7f}" for each in to_degrees(origin, corners).flat),
            projParameter=f"+proj=tmerc +lon_0={origin[0]} +lat_0={origin[1]} +ellps=WGS84",
        )
