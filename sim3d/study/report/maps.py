"""A map for each variant: delay at each junction, and where the conflicts were."""

import math
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sim3d.study.jobs import Outcome, Spots
from sim3d.study.report.ground import Box, Ground
from sim3d.study.results import Design, Results
from sim3d.study.sheets.junctions import Sheet

SQUARES_ACROSS = 40  # conflicts nearer to each other than one of these share a dot
MOST_LABELS = 12

Rates = dict[tuple[float, float], float]
Dot = tuple[float, float, float, float]  # x, y, radius, and its figure an hour


class Junction(NamedTuple):
    name: str
    x: float
    y: float
    delay_s: float | None
    grade: str


class Map(NamedTuple):
    """In metres, with y running down the page."""

    name: str
    box: Box
    ground: int  # which of the page's drawings of streets it uses
    junctions: list[Junction]  # the longest delay first
    dots: list[Dot]  # weighted conflicts with people
    cycling_dots: list[Dot]  # conflicts with cyclists


def maps(study: Results, sheets: list[dict[str, Sheet]]) -> tuple[list[Map], list[Ground]]:
    """The maps, and the drawings of streets that they use."""
    layouts = [design.network.layout for design in study.designs]
    boxes = [Box.round([each.at for each in one.junctions or one.gates]) for one in layouts]
    dots = _dots(study, boxes, attrgetter("spots"))
    cycling_dots = _dots(study, boxes, attrgetter("cycling_spots"))
    grounds: dict[Ground, int] = {}
    made = []
    for row, design in enumerate(study.designs):
        ground = grounds.setdefault(Ground.of(layouts[row]), len(grounds))
        junctions = _junctions(design, sheets[row])
        made.append(Map(design.name, boxes[row], ground, junctions, dots[row], cycling_dots[row]))
    return made, list(grounds)


def _dots(study: Results, boxes: list[Box], spots: Callable[[Outcome], Spots]) -> list[list[Dot]]:
    """For each design, all to one scale."""
    hours = len(study.seeds) * study.seconds / 3600
    squares_m = [box.width / SQUARES_ACROSS for box in boxes]
    rates = [
        _rates([spot for run in design.outcomes for spot in spots(run)], square_m, hours)
        for design, square_m in zip(study.designs, squares_m, strict=True)
    ]
    most = max((rate for each in rates for rate in each.values()), default=1.0)
    return [
        [(*at, square_m * math.sqrt(rate / most), rate) for at, rate in each.items()]
        for each, square_m in zip(rates, squares_m, strict=True)
    ]


def _rates(spots: Spots, square_m: float, hours: float) -> Rates:
    squares = defaultdict[tuple[int, int], Spots](list)
    for x, y, weight in spots:
        squares[round(x / square_m), round(y / square_m)].append((x, -y, weight))
    rates = {}
    for rows in map(np.array, squares.values()):
        x, y = np.average(rows[:, :2], axis=0, weights=rows[:, 2]).tolist()
        rates[x, y] = float(rows[:, 2].sum() / hours)
    return rates


def _junctions(design: Design, sheets: dict[str, Sheet]) -> list[Junction]:
    places = {each.name: each.at for each in design.network.layout.junctions}
    found = []
    for key, sheet in sheets.items():
        (x, y), service = places[key], sheet.total.whole
        found.append(Junction(sheet.title, x, -y, service.delay_s, service.grade or "-"))
    return sorted(found, key=lambda each: -(each.delay_s or 0))
