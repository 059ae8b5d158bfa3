"""A map for each variant: delay at each junction, and where the conflicts were."""

import math
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.study.jobs import Outcome, Spots
from sim3d.study.report import labels
from sim3d.study.report.ground import Box, Ground
from sim3d.study.report.labels import Label
from sim3d.study.results import Design, Results
from sim3d.study.sheets.junctions import Sheet

SQUARES_ACROSS = 40  # conflicts nearer to each other than one of these share a dot
MOST_LABELS = 12
CLEAR_M = 12.0  # round a junction, where no street is named
MOST_CALLOUTS, ROW_ASPECT = 20, 4  # junctions that lie so much farther one way than the other

Rates = dict[tuple[float, float], float]
Dot = tuple[float, float, float, float]  # x, y, radius, and its figure an hour


class Junction(NamedTuple):
    name: str
    x: float
    y: float
    delay_s: float | None
    grade: str


class Callout(NamedTuple):
    """Where a junction's mark and name stand, beside a row of junctions."""

    junction: Junction
    x: float
    y: float
    text: str
    size: float
    degrees: int


class Map(NamedTuple):
    """In metres, with y running down the page."""

    name: str
    box: Box
    ground: int  # which of the page's drawings of streets it uses
    junctions: list[Junction]  # the longest delay first
    aside_m: float  # how far their marks stand from them
    callouts: list[Callout]  # where its junctions lie in a row, in place of their marks
    names: list[Label]  # of its streets, otherwise
    dots: list[Dot]  # weighted conflicts with people
    cycling_dots: list[Dot]  # conflicts with cyclists


def maps(study: Results, sheets: list[dict[str, Sheet]]) -> tuple[list[Map], list[Ground]]:
    """The maps, and the drawings of streets that they use."""
    layouts = [design.network.layout for design in study.designs]
    marks = [_junctions(design, own) for design, own in zip(study.designs, sheets, strict=True)]
    rows = [_as_a_row(design, own) for design, own in zip(study.designs, marks, strict=True)]
    boxes = [
        box or Box.round([each.at for each in layout.junctions or layout.gates])
        for (box, _), layout in zip(rows, layouts, strict=True)
    ]
    dots = _dots(study, boxes, attrgetter("spots"))
    cycling_dots = _dots(study, boxes, attrgetter("cycling_spots"))
    grounds: dict[Ground, int] = {}
    made = []
    for row, design in enumerate(study.designs):
        ground = grounds.setdefault(Ground.of(layouts[row]), len(grounds))
        box, callouts = boxes[row], rows[row][1]
        told = (
            marks[row],
            _aside_m(box, marks[row]),
            callouts,
            [] if callouts else _street_names(design, box, marks[row]),
        )
        made.append(Map(design.name, box, ground, *told, dots[row], cycling_dots[row]))
    return made, list(grounds)


def _as_a_row(design: Design, junctions: list[Junction]) -> tuple[Box | None, list[Callout]]:
    """Along one street, marks would hide each other. They stand to the right, or underneath."""
    shown = [each for each in junctions if each.delay_s is not None]
    if not 3 <= len(shown) <= MOST_CALLOUTS:
        return None, []
    points = np.array([(each.x, each.y) for each in shown])
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    across, length = sorted([right - left, bottom - top])
    if length < ROW_ASPECT * across:
        return None, []
    is_upright, size = bottom - top > right - left, length / 46
    if is_upright:
        size *= 1.6 if len(shown) <= MOST_LABELS else 1
        places = [(right + 5 * size, y) for y in labels.spread(points[:, 1], 2.2 * size)]
    else:
        places = [(x, bottom + 4 * size) for x in labels.spread(points[:, 0], 2.6 * size)]
    streets = [corridor.street for corridor in design.corridors[:1]]
    titles = [labels.shortened(labels.cross_street(each.name, streets)) for each in shown]
    callouts = [
        Callout(each, x, y, f"{each.delay_s:,.0f} s, {title}", size, 0 if is_upright else 45)
        for each, (x, y), title in zip(shown, places, titles, strict=True)
    ]
    reach = labels.LETTER_WIDTH * size * np.c_[[len(each.text) + 1 for each in callouts]]
    step = np.array((1, 0) if is_upright else (0.71, 0.71)) * reach
    return Box.tight(np.vstack([points, places, places + step]), 3 * size), callouts


def _aside_m(box: Box, junctions: list[Junction]) -> float:
    """Among several junctions, a grade stands aside so that the conflicts there can be seen."""
    return box.width * (0.0425 if box.is_long else 0.085) * (1 < len(junctions) <= MOST_LABELS)


def _street_names(design: Design, box: Box, junctions: list[Junction]) -> list[Label]:
    aside_m = _aside_m(box, junctions)
    marks = shapely.MultiPoint([box.beside(each.x, each.y, aside_m) for each in junctions])
    between = box.area.difference(shapely.MultiPoint([j[1:3] for j in junctions]).buffer(CLEAR_M))
    between = shapely.transform(between, lambda points: points * (1, -1))  # roads have y running up
    lines = {
        road: max(shapely.get_parts(part), key=shapely.length)
        for road, line in labels.road_lines(design).items()
        if (part := line.intersection(between)).length > 0
    }
    titles = {road: design.level.roads[road].name for road in lines}
    size = box.width * (0.038 if len(junctions) == 1 else 0.014 if box.is_long else 0.02)
    return labels.street_names(
        lines, titles, size, box.area.difference(marks.buffer(0.8 * aside_m))
    )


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
