"""Finds the way for each arrow: in straight runs, and never across a state."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from sim3d.machines.diagram import Diagram
from sim3d.machines.drawing.boxes import PAD_PX, TITLE_PX, Box, links, place

Point = tuple[float, float]
Wire = list[Point]

CELL_PX = 2
CLEAR_PX = 6  # nearer to a box than this, a run costs more
LETTER_PX, STUB_PX = 6.5, 8
BEND, CRAMPED, ON_TITLE = 14.0, 3.0, 40.0  # in cells of open run
MOST_WIRED = 80  # states; in a larger chart, arrows are drawn straight


class Drawing:
    """A chart's boxes, and its wires as they are asked for."""

    def __init__(self, chart: Diagram, width: float) -> None:
        self.chart, self.boxes, self.width = chart, place(chart, width), width
        self.height = max((box.south for box in self.boxes.values()), default=0.0)
        self._shape = 2, int(self.height / CELL_PX) + 1, int(width / CELL_PX) + 1
        self._is_wired = 0 < len(chart.states) <= MOST_WIRED
        self._graph = self._make_graph() if self._is_wired else None
        self._wires: dict[tuple[str, str], Wire] = {}
        self._searched: tuple[str, np.ndarray, np.ndarray] | None = None
        self.links = links(chart) if self._is_wired else []

    def wire(self, origin: str, aim: str) -> Wire:
        """From the edge of one box to the edge of another. Its reverse takes the same way."""
        if (aim, origin) in self._wires:
            return self._wires[aim, origin][::-1]
        if (origin, aim) not in self._wires:
            straight = [self.boxes[origin].middle, self.boxes[aim].middle]
            self._wires[origin, aim] = (self._is_wired and self._route(origin, aim)) or straight
        return self._wires[origin, aim]

    def stubs(self) -> list[Wire]:
        """For each transition from a group to a state within it, a short arrow from above."""
        chart = self.chart
        aims = (
            aim
            for origin, aim in (way.ends for way in chart.transitions)
            if origin in chart.around(aim)[1:]
        )
        boxes = (self.boxes[aim] for aim in dict.fromkeys(aims))
        return [[(box.east - 12, box.north - STUB_PX), (box.east - 12, box.north)] for box in boxes]

    def _make_graph(self) -> coo_array:
        """A node for each cell and each of the two ways of running through it."""
        y, x = np.indices(self._shape[1:]) * CELL_PX
        costs = np.ones(self._shape)
        for name, (west, north, east, south) in self.boxes.items():
            outside_x, outside_y = np.maximum(west - x, x - east), np.maximum(north - y, y - south)
            beyond = np.maximum(outside_x, outside_y)
            if name in self.chart.states:
                costs += CRAMPED * np.clip(1 - beyond / CLEAR_PX, 0, 1)
                costs[:, beyond <= 0] = np.inf
            else:
                costs[0] += CRAMPED * ((abs(outside_y) < PAD_PX) & (outside_x < 0))
                costs[1] += CRAMPED * ((abs(outside_x) < PAD_PX) & (outside_y < 0))
                is_title = (y < north + TITLE_PX) & (x < west + PAD_PX + LETTER_PX * len(name))
                costs += ON_TITLE * (is_title & (beyond < 0))
        nodes = np.arange(costs.size).reshape(self._shape)
        pairs = (nodes[0, :, :-1], nodes[0, :, 1:]), (nodes[1, :-1], nodes[1, 1:]), tuple(nodes)
        first, second = (np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1))
        weights = (costs.flat[first] + costs.flat[second]) / 2 + BEND * (
            second - first == nodes[0].size
        )
        is_open = np.isfinite(weights)
        edges = weights[is_open], (first[is_open], second[is_open])
        return coo_array(edges, shape=(costs.size, costs.size)).tocsr()

    def _ports(self, name: str) -> dict[int, Point]:
        """The nodes just outside a box, each with the point on its edge."""
        box, ports = self.boxes[name], {}
        for way, x, y, edge in _beside(box, is_state=name in self.chart.states):
            if 0 <= y < self._shape[1] and 0 <= x < self._shape[2]:
                ports[int(np.ravel_multi_index((way, y, x), self._shape))] = edge
        return ports

    def _route(self, origin: str, aim: str) -> Wire:
        starts, ends = self._ports(origin), self._ports(aim)
        if not (starts and ends):
            return []
        if not self._searched or self._searched[0] != origin:
            found = dijkstra(self._graph, False, list(starts), True, min_only=True)
            self._searched = origin, found[0], found[1]
        _, costs, before = self._searched
        middle = self.boxes[aim].middle
        # Of ways that are as short, the one that ends nearest the middle of a side.
        path = [min(ends, key=lambda n: costs[n] + sum(abs(np.subtract(ends[n], middle))) / 100)]
        while before[path[-1]] >= 0:
            path.append(int(before[path[-1]]))
        if path[-1] not in starts:
            return []
        ways, ys, xs = np.unravel_index(path[::-1], self._shape)
        bends = np.flatnonzero(np.diff(ways))
        corners = zip((xs[bends] * CELL_PX).tolist(), (ys[bends] * CELL_PX).tolist(), strict=True)
        return [starts[path[-1]], *corners, ends[path[0]]]


def _beside(box: Box, is_state: bool) -> Iterator[tuple[int, int, int, Point]]:
    """A state is met at the middle of its ends; anything else, away from its corners."""
    west, north = (int(np.ceil(side / CELL_PX)) - 1 for side in box[:2])
    east, south = (int(side // CELL_PX) + 1 for side in box[2:])
    middle_x, middle_y = (west + east) // 2, (north + south) // 2
    for y in [middle_y] if is_state else range(north + 5, south - 4):
        yield 0, west, y, (box.west, y * CELL_PX)
        yield 0, east, y, (box.east, y * CELL_PX)
    for x in range(middle_x, east - 4) if not is_state else [middle_x]:
        yield 1, x, north, (x * CELL_PX, box.north)
        yield 1, x, south, (x * CELL_PX, box.south)


def arrowhead(wire: Wire, size: float) -> list[Point]:
    (x, y), tip = wire[-2], wire[-1]
    length = max(float(np.hypot(tip[0] - x, tip[1] - y)), 1e-9)
    dx, dy = size * (tip[0] - x) / length, size * (tip[1] - y) / length
    return [tip, *((tip[0] - dx + s * dy, tip[1] - dy - s * dx) for s in (-0.65, 0.65))]
