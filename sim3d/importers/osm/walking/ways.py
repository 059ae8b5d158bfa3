"""The map's ways for people as a graph: which of them are open, and how they chain into paths."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, count, groupby, pairwise
from typing import NamedTuple

import numpy as np

from sim3d.geometry.polyline import Points
from sim3d.importers.osm.source.reading import Tags
from sim3d.importers.osm.source.streets import is_public_road
from sim3d.importers.osm.source.survey import Survey, inside_crop
from sim3d.importers.osm.walking import tags as walking
from sim3d.importers.osm.walking.tags import Use
from sim3d.importers.road_graph.walking.clipping import Chain, Style
from sim3d.network.reachability import reached

MAX_WAYS_KM = 1000
DETOURS = {Use.PATH: 1.0, Use.LINK: 1.5, Use.PASSAGE: 10.0}  # how much longer each is reckoned
LONGEST_PASSAGE_M = 60.0
STRAIGHT_ON = math.cos(math.radians(40))
LONGEST_M, MOST_SEGMENTS = 800.0, 500  # of a chain

Place = tuple[float, float]


class Segment(NamedTuple):
    nodes: tuple[Hashable, Hashable]  # the map's; but where the crop cuts it, that place
    ends: tuple[Place, Place]
    tags: Tags
    use: Use
    style: Style

    @property
    def length_m(self) -> float:
        return math.dist(*self.ends)

    def reversed(self) -> "Segment":
        return self._replace(nodes=self.nodes[::-1], ends=self.ends[::-1])


class Ways:
    def __init__(self, survey: Survey) -> None:
        file = survey.file
        self._barriers = {key for key, tags in file.node_tags.items() if walking.stops_people(tags)}
        segments = [
            segment
            for _, (nodes, tags) in sorted(file.ways.items())
            if walking.is_walkable_type(tags)
            for segment in _segments(survey, nodes, tags)
        ]
        self.segments, self.beyond_limit = _within_limit(segments)
        walked = {node for each in self.segments for node in each.nodes}
        self._street_nodes = {
            node
            for nodes, tags in file.ways.values()
            if "highway" in tags and not walked.isdisjoint(nodes)
            if walking.is_part_of_street(tags) or is_public_road(tags)
            for node in nodes
        } - self._barriers

    def chains(self) -> list[Chain]:
        """The paths that are open to people, with the links that lead to them."""
        shut_in = self._shut_in()
        is_open = [
            each
            for each in self.segments
            if each.use != Use.SHUT and shut_in.isdisjoint(each.nodes)
        ]
        taken = [each for each in is_open if each.use == Use.PATH] + self._links(is_open)
        return list(_Chainer(taken, self._barriers).chains())

    def _shut_in(self) -> set[Hashable]:
        """The nodes that can be reached from the streets, but only through a barrier."""
        links = [each.nodes for each in self.segments if each.use != Use.SHUT]
        links += [link[::-1] for link in links]
        free = reached(
            self._street_nodes, (each for each in links if each[0] not in self._barriers)
        )
        return reached(self._street_nodes, links) - free

    def _links(self, segments: list[Segment]) -> list[Segment]:
        """Those that lie on the shortest way from the streets to some node of a path."""
        came_by, links = self._shortest_ways(segments), []
        for node in [node for each in segments if each.use == Use.PATH for node in each.nodes]:
            while last := came_by.pop(node, None):
                links += [last] * (last.use != Use.PATH)
                node = last.nodes[0]
        return links

    def _shortest_ways(self, segments: list[Segment]) -> dict[Hashable, Segment | None]:
        """The last segment of the way to each node."""
        leaving, order = defaultdict[Hashable, list[Segment]](list), count()
        for segment in segments:
            for each in (segment, segment.reversed()):
                leaving[each.nodes[0]].append(each)
        came_by: dict[Hashable, Segment | None] = {}
        heap: list[tuple[float, int, Hashable, Segment | None]] = [
            (0.0, next(order), node, None) for node in leaving if node in self._street_nodes
        ]
        while heap:
            cost, _, node, last = heapq.heappop(heap)
            if node not in came_by:
                came_by[node] = last
                for each in () if node in self._barriers else leaving[node]:
                    farther = cost + each.length_m * DETOURS[each.use]
                    heapq.heappush(heap, (farther, next(order), each.nodes[1], each))
        return came_by


def _segments(survey: Survey, nodes: list[int], tags: Tags) -> list[Segment]:
    known = [node for node in nodes if node in survey.file.places]
    at = dict(zip(known, survey.points_of(known), strict=True))
    use, style, found = walking.use_of(tags), _style(tags), []
    for one, other in pairwise(node for node, _ in groupby(nodes)):
        ends = inside_crop(survey, at[one], at[other]) if one in at and other in at else []
        if ends and (start := _place(ends[0])) != (end := _place(ends[1])):
            first = one if start == _place(at[one]) else start
            last = other if end == _place(at[other]) else end
            found.append(Segment((first, last), (start, end), tags, use, style))
    if use == Use.PASSAGE and sum(each.length_m for each in found) > LONGEST_PASSAGE_M:
        return [each._replace(use=Use.SHUT) for each in found]
    return found


def _place(point: Points) -> Place:
    x, y = point.tolist()
    return x, y


def _within_limit(segments: list[Segment]) -> tuple[list[Segment], list[Segment]]:
    """Those nearest to the middle of the map, and any that are too many."""
    if sum(each.length_m for each in segments) <= 1000 * MAX_WAYS_KM:
        return segments, []
    segments = sorted(segments, key=lambda each: math.hypot(*each.ends[0]))
    count = int(np.cumsum([each.length_m for each in segments]).searchsorted(1000 * MAX_WAYS_KM))
    return segments[:count], segments[count:]


def _style(tags: Tags) -> Style:
    fills_street = tags["highway"] == "pedestrian" and "width" not in tags
    is_archway = walking.use_of(tags) == Use.PASSAGE and walking.layer(tags) >= 0
    is_steps = tags["highway"] == "steps"
    return Style(walking.width_m(tags), is_steps, is_archway, fills_street, is_public_road(tags))


class _Chainer:
    """Segments of one style run on through a node if nothing else meets there, or if straight."""

    def __init__(self, segments: list[Segment], barriers: set[int]) -> None:
        self._barriers = barriers
        # Each is listed both ways, so `index ^ 1` is the same segment the other way.
        self._segments = [way for each in segments for way in (each, each.reversed())]
        self._next: dict[int, int] = {}
        self._taken = set[int]()
        leaving = defaultdict[Hashable, list[int]](list)
        for index, each in enumerate(self._segments):
            leaving[each.nodes[0]].append(index)
        for node, indices in leaving.items():
            if node not in barriers:
                self._pair_off(indices)

    def _pair_off(self, leaving: list[int]) -> None:
        pairs = sorted((self._cosine(*pair), *pair) for pair in combinations(leaving, 2))
        for cosine, one, other in pairs:
            is_free = one ^ 1 not in self._next and other ^ 1 not in self._next
            runs_on = len(leaving) == 2 or cosine < -STRAIGHT_ON
            if is_free and runs_on and self._segments[one].style == self._segments[other].style:
                self._next[one ^ 1], self._next[other ^ 1] = other, one

    def _cosine(self, one: int, other: int) -> float:
        ((x, y), (x1, y1)), (_, (x2, y2)) = self._segments[one].ends, self._segments[other].ends
        return math.cos(math.atan2(y1 - y, x1 - x) - math.atan2(y2 - y, x2 - x))

    def chains(self) -> Iterator[Chain]:
        """Open ones are traced from their beginnings; what is left forms loops."""
        for first in sorted(range(len(self._segments)), key=lambda each: each ^ 1 in self._next):
            index: int | None = first
            while index is not None and index not in self._taken:
                run = list(self._run_from(index))
                yield self._chain(run)
                index = self._next.get(run[-1])

    def _run_from(self, first: int) -> Iterable[int]:
        """It stops before it meets itself, since a path joins only others."""
        index: int | None = first
        passed, length_m = {self._segments[first].nodes[0]}, 0.0
        while index is not None and index not in self._taken:
            segment = self._segments[index]
            is_long = length_m > LONGEST_M or len(passed) > MOST_SEGMENTS
            if is_long or segment.nodes[1] in passed:
                return
            self._taken |= {index, index ^ 1}
            passed.add(segment.nodes[1])
            length_m += segment.length_m
            yield index
            index = self._next.get(index)

    def _chain(self, run: list[int]) -> Chain:
        segments = [self._segments[index] for index in run]
        points = np.array([segments[0].ends[0], *(each.ends[1] for each in segments)])
        is_barred = segments[0].nodes[0] in self._barriers, segments[-1].nodes[1] in self._barriers
        return Chain(points, segments[0].style, is_barred)
