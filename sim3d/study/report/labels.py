"""Where names stand in maps and diagrams."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.affinity import rotate, translate
from shapely.geometry.base import BaseGeometry

from sim3d.study.results import Design

MOST_NAMES = 16
LETTER_WIDTH = 0.62  # of its height
LONGEST_TITLE = 26


class Label(NamedTuple):
    text: str
    x: float
    y: float
    degrees: float  # along the street, and never upside down
    size: float


def road_lines(design: Design) -> dict[str, shapely.LineString]:
    """Each road, run on to the middles of its junctions so that the map has no gaps."""
    level, lines = design.level, {}
    for street in design.network.layout.streets:
        road = level.roads[street.name]
        first, last = (
            (level.junctions.get(p) or level.gates[p]).at for p in (road.start, road.end)
        )
        lines[street.name] = shapely.LineString([first, *street.centre, last])
    return lines


def street_names(
    lines: dict[str, shapely.LineString], titles: dict[str, str], size: float, room: BaseGeometry
) -> list[Label]:
    """The longest streets' names, each once, on the longest road where it has room."""
    roads = defaultdict[str, list[shapely.LineString]](list)
    for road in sorted(filter(titles.get, lines), key=lambda road: -lines[road].length):
        roads[titles[road]].append(lines[road])
    found = []
    for title in sorted(roads, key=lambda title: -sum(shapely.length(roads[title])))[:MOST_NAMES]:
        choices = (along(title, line, size) for line in roads[title])
        if label := next((each for each in choices if room.contains(_area(each))), None):
            found.append(label)
            room = room.difference(_area(label))
    return found


def _area(label: Label) -> BaseGeometry:
    half_width = LETTER_WIDTH * label.size * len(label.text) / 2
    box = shapely.box(-half_width, -label.size / 2, half_width, label.size / 2)
    return translate(rotate(box, label.degrees), label.x, label.y)


def along(text: str, line: shapely.LineString, size: float) -> Label:
    before, middle, after = shapely.line_interpolate_point(line, [0.45, 0.5, 0.55], normalized=True)
    degrees = math.degrees(math.atan2(before.y - after.y, after.x - before.x))
    return Label(text, middle.x, -middle.y, (degrees + 95) % 180 - 95, size)


def spread(places: Sequence[float] | np.ndarray, gap: float) -> list[float]:
    """As near to each place as can be, in the same order, with at least a gap between any two."""
    from scipy.optimize import isotonic_regression

    order, steps = np.argsort(places), gap * np.arange(len(places))
    found = np.empty(len(places))
    found[order] = isotonic_regression(np.take(places, order) - steps).x + steps
    return found.round(1).tolist()


def cross_street(title: str, streets: Collection[str]) -> str:
    """Along a street, a junction goes by the one that crosses it."""
    return " & ".join(part for part in title.split(" & ") if part not in streets) or title


def shortened(title: str) -> str:
    return title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1]}…"
