"""Places a chart's states and groups. Sizes are in pixels, for letters about 12 high."""

import math
from itertools import combinations
from typing import NamedTuple

from sim3d.machines.diagram import Diagram

STATE_PX, GAP_PX, GUTTER_PX = 17, 10, 18
PAD_PX, TITLE_PX = 4, 13
COLUMNS = 3
MOST_IN_A_COLUMN = 7  # a group of more states is as wide as the chart
MOST_REARRANGED = 24
WORTH_OF_HEIGHT = 12.0  # against the length of the arrows


class Box(NamedTuple):
    west: float
    north: float
    east: float
    south: float

    @property
    def middle(self) -> tuple[float, float]:
        return (self.west + self.east) / 2, (self.north + self.south) / 2


Boxes = dict[str, Box]  # a group comes before what it holds


def place(chart: Diagram, width: float) -> Boxes:
    boxes: Boxes = {}
    _Placer(chart, boxes).fill("", 0, width, 0)
    return boxes


def links(chart: Diagram) -> list[tuple[str, str]]:
    """Each transition, lifted to join two boxes that lie side by side in one group."""
    pairs: dict[tuple[str, str], None] = {}
    for way in chart.transitions:
        outwards = (chart.around(name)[::-1] for name in (way.source, way.dest))
        apart = (pair for pair in zip(*outwards, strict=False) if pair[0] != pair[1])
        origin, aim = way.ends
        if origin not in chart.around(aim) and (pair := next(apart, None)):
            pairs[pair] = None
    return list(pairs)


class _Placer:
    def __init__(self, chart: Diagram, boxes: Boxes) -> None:
        self._boxes, self._links = boxes, links(chart)
        names = {"", *chart.groups.values()}
        self._inside = {name: chart.inside(name) for name in names}

    def fill(self, group: str, west: float, east: float, north: float) -> float:
        """Lay out what a wide group holds. Returns where that ends."""
        names, south = self._inside[group], north - GAP_PX
        wide = [n for n in names if self._size(n) > (MOST_IN_A_COLUMN if group else 1)]
        for name in wide:
            self._boxes[name] = Box(west, 0, east, 0)  # so that it is listed before what it holds
            top, inset = south + GAP_PX + PAD_PX * (south > north), PAD_PX + 2
            south = self.fill(name, west + inset, east - inset, top + TITLE_PX + 3) + inset
            self._boxes[name] = Box(west, top, east, south)
        width = (east - west - (COLUMNS - 1) * GUTTER_PX) / COLUMNS
        top = south + GAP_PX + PAD_PX * bool(wide)
        for number, column in enumerate(self._columns([n for n in names if n not in wide], width)):
            left = west + number * (width + GUTTER_PX)
            south = max(south, self._stack(column, left, left + width, top))
        return south

    def _stack(self, names: list[str], west: float, east: float, north: float) -> float:
        for name in names:
            self._boxes[name] = Box(west, north, east, north + self._height(name))
            self._stack(self._inside.get(name, []), west + PAD_PX, east - PAD_PX, north + TITLE_PX)
            north += self._height(name) + GAP_PX
        return north - GAP_PX

    def _size(self, name: str) -> int:
        return sum(map(self._size, self._inside[name])) if name in self._inside else 1

    def _height(self, name: str) -> float:
        if name not in self._inside:
            return STATE_PX
        return (
            TITLE_PX + sum(self._height(n) + GAP_PX for n in self._inside[name]) - GAP_PX + PAD_PX
        )

    def _columns(self, names: list[str], width: float) -> list[list[str]]:
        """Dealt out in turn; then swapped and moved, while that shortens the arrows."""
        heights = {name: self._height(name) + GAP_PX for name in names}
        joined = [pair for pair in self._links if set(pair) <= set(names)]

        def split(order: list[str]) -> list[list[str]]:
            columns: list[list[str]] = [[]]
            for name in order:
                columns[-1].append(name) if name else columns.append([])
            return columns

        def cost(order: list[str]) -> float:
            middles, tallest = {}, 0.0
            for number, column in enumerate(split(order)):
                south = 0.0
                for name in column:
                    middles[name] = number * width, south + heights[name] / 2
                    south += heights[name]
                tallest = max(tallest, south)
            wire = sum(math.dist(middles[first], middles[second]) for first, second in joined)
            return wire + WORTH_OF_HEIGHT * tallest

        order = [name for start in range(COLUMNS) for name in (*names[start::COLUMNS], "")][:-1]
        while len(names) <= MOST_REARRANGED:
            best = min(_rearranged(order), key=cost)
            if cost(best) >= cost(order):
                break
            order = best
        return split(order)


def _rearranged(order: list[str]) -> list[list[str]]:
    orders = []
    for a, b in combinations(range(len(order)), 2):
        first, second = order[a], order[b]
        before, between, after = order[:a], order[a + 1 : b], order[b + 1 :]
        middles = [second, *between, first], [*between, second, first], [second, first, *between]
        orders += [[*before, *middle, *after] for middle in middles]
    return orders
