"""Footpaths, and the lines over squares, as edges for people alone."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet

from sim3d.exporters.sumo.streets import Streets, station_m
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Walkway
from sim3d.network.walkways.footpaths import Join

ONE_NODE_WITHIN_M = 3.0  # along a footpath
SHORTEST_LINK_M = 2.0
WALKING_LIMIT_MPS = 2.78

Mark = tuple[int, float]  # a walk, and a distance along it


class Footpaths:
    """A footpath can meet a sidewalk only at a node, so its road is cut there."""

    def __init__(self, streets: Streets) -> None:
        self._streets, survey = streets, streets.network.survey
        self._walks = survey.footways.walks
        self._same: DisjointSet = DisjointSet()
        self._on_sidewalks: list[tuple[Mark, Leg, Points]] = []
        self.joins_m = defaultdict[str, list[float]](list)  # by road, from its start
        for index, walk in enumerate(self._walks):
            if walk.sort != Walkway.SIDEWALK:
                thirds = (1 / 3, 2 / 3) if walk.line.is_closed else ()  # no edge may be a loop
                for share in (0.0, *thirds, 1.0):
                    self._same.add((index, share * walk.line.length))
        for join in survey.footways.joins:
            self._add_join(join)

    def _add_join(self, join: Join) -> None:
        first, second = sorted(join[:2])  # the sidewalks come first
        marks = [(each, self._walks[each].line.project(join.at)) for each in (first, second)]
        if self._walks[second].sort == Walkway.SIDEWALK:
            return
        self._same.add(marks[1])
        if self._walks[first].sort != Walkway.SIDEWALK:
            self._same.add(marks[0])
            self._same.merge(*marks)
            return
        legs = self._streets.network.survey.kerb_lines[first].legs
        if legs := [leg for leg in legs if not leg.is_internal]:
            leg = min(legs, key=lambda leg: shapely.LineString(leg.centre).distance(join.at))
            at = shapely.get_coordinates(join.at)[0]
            self._on_sidewalks.append((marks[1], leg, at))
            self.joins_m[leg.road].append(station_m(self._forward(leg), at))

    def _forward(self, leg: Leg) -> Leg:
        return leg if self._streets.level.roads[leg.road].start == leg.place else leg.far

    def add_edges(self) -> None:
        """Call it once the roads have been added."""
        marks = sorted(self._same)
        stretches = [pair for pair in pairwise(marks) if pair[0][0] == pair[1][0]]
        for start, end in stretches:
            if end[1] - start[1] < ONE_NODE_WITHIN_M:
                self._same.merge(start, end)
            if not start[1] and self._walks[start[0]].line.is_closed:
                self._same.merge(start, (start[0], self._walks[start[0]].line.length))
        nodes: dict[Mark, str] = {}
        for mark in marks:
            if self._same[mark] not in nodes:
                nodes[self._same[mark]] = name = f"footpath.node{len(nodes)}"
                self._streets.add_node(name, self._place_of(self._same[mark]), radius=1)
        for number, (start, end) in enumerate(stretches):
            if not self._same.connected(start, end):
                line = shapely.get_coordinates(self._walks[start[0]].line)
                ends = nodes[self._same[start]], nodes[self._same[end]]
                line = polyline.cut(line, start[1], end[1])
                self._add_edge(f"footpath.{number}", ends, line, start[0])
        for number, (mark, leg, at) in enumerate(self._on_sidewalks):
            node, line = self._link(leg, at)
            self._add_edge(f"footpath.link{number}", (node, nodes[self._same[mark]]), line, mark[0])

    def _link(self, leg: Leg, at: Points) -> tuple[str, Points]:
        """The nearest node of a road, and the line from its left kerb there to a point."""
        forward, cuts = self._forward(leg), self._streets.cuts[leg.road]
        wanted_m = station_m(forward, at)
        cut_m = min(cuts, key=lambda each: abs(each - wanted_m))
        along_m = cut_m if leg is forward else leg.length_m - cut_m
        kerb_m = leg.half_width_m
        line = np.array([leg.point(along_m, kerb_m + each) for each in (0, SHORTEST_LINK_M)])
        is_beyond = np.hypot(*(at - line[-1])) > SHORTEST_LINK_M
        return cuts[cut_m], np.vstack([line, at]) if is_beyond else line

    def _place_of(self, mark: Mark) -> Points:
        return shapely.get_coordinates(self._walks[mark[0]].line.interpolate(mark[1]))[0]

    def _add_edge(self, name: str, ends: tuple[str, str], line: Points, walk: int) -> None:
        start, end = ends
        size = {"width": float(self._walks[walk].width_m), "speed": WALKING_LIMIT_MPS}
        self._streets.add_edge(
            name, start, end, line, **size, priority=0, spreadType="center", allow="pedestrian"
        )
