"""Maps of the change in volume by street, and the table of the same figures."""

from typing import NamedTuple

import shapely

from sim3d.simulation.measures.modes import CYCLING
from sim3d.study import streets
from sim3d.study.report import labels, stretches, vocabulary, wording
from sim3d.study.report.ground import Box, path_along
from sim3d.study.report.labels import Label
from sim3d.study.results import Design, Results
from sim3d.study.streets import MOTOR, Volume

SHOWN = {MOTOR: "Motor traffic", CYCLING: "Cycling"}
VOLUME = vocabulary.Measure("Volume", "an hour", "", 0, None)
LEAST_CHANGE = 1.0  # an hour
THINNEST, WIDEST = 0.004, 0.024  # of a map's width
LABEL_SIZE = 0.026
MOST_LABELS = 24
MOST_ROWS = 200


class Stroke(NamedTuple):
    path: str
    tone: str  # more, fewer or same
    width: float
    tip: str


class Shift(NamedTuple):
    """One design's map for one sort of traffic. It has no strokes if nothing changed."""

    design: str
    traffic: str
    box: Box
    strokes: list[Stroke]
    changes: list[Label]
    names: list[Label]


class Row(NamedTuple):
    title: str
    ends: str  # where along its street it lies
    cells: list[tuple[str, str]]  # for each design, the volume and its change


def shifts(study: Results) -> list[Shift]:
    """Each sort of traffic has one scale of widths, in all designs."""
    designs = [design for design in study.designs if streets.is_compared(study, design)]
    found = {
        traffic: [streets.volumes(study, design, traffic) for design in designs]
        for traffic in _shown(study)
    }
    most = {
        traffic: max((abs(_shift(v)) for each in sheets for v in each.values()), default=0.0)
        for traffic, sheets in found.items()
    }
    return [
        _map(study, design, traffic, sheets[row], most[traffic])
        for row, design in enumerate(designs)
        for traffic, sheets in found.items()
    ]


def table(study: Results) -> dict[str, list[Row]]:
    """For each sort of traffic. Of many streets, those that changed most, and then the busiest."""
    titles = {r: title for d in study.designs for r, title in streets.titles(study, d).items()}
    ends = {
        road: words for d in study.designs[::-1] for road, words in stretches.of_roads(d).items()
    }
    tables = {}
    for traffic in _shown(study):
        sheets = [streets.volumes(study, design, traffic) for design in study.designs]
        by_road = {road: [each.get(road) for each in sheets] for road in titles if road in ends}
        kept = set(sorted(by_road, key=lambda road: _interest(by_road[road]))[-MOST_ROWS:])
        tables[SHOWN[traffic]] = [
            Row(titles[road] or road, ends[road], list(map(_cell, volumes)))
            for road, volumes in by_road.items()
            if road in kept
        ]
    return tables


def _shown(study: Results) -> list[str]:
    return [traffic for traffic in streets.traffic_of(study) if traffic in SHOWN]


def _interest(volumes: list[Volume | None]) -> tuple[float, float]:
    return max((abs(_shift(each)), each.per_hour) for each in volumes if each)


def _cell(volume: Volume | None) -> tuple[str, str]:
    if volume is None:
        return "-", ""
    return f"{volume.per_hour:,.0f}", wording.verdict_on(volume.change, VOLUME).text


def _shift(volume: Volume) -> float:
    """Its change, or 0 if that is slight or may be chance. One seed's is taken as it is."""
    change = volume.change
    if change is None or not (change.is_clear or change.low is None):
        return 0.0
    is_slight = abs(change.mean) < max(LEAST_CHANGE, wording.SLIGHT * volume.per_hour)
    return 0.0 if is_slight else change.mean


def _map(
    study: Results, design: Design, traffic: str, volumes: dict[str, Volume], most: float
) -> Shift:
    lines, titles = (
        labels.road_lines(study.designs[0]) | labels.road_lines(design),
        streets.titles(study, design),
    )
    box = Box.round(shapely.get_coordinates(list(lines.values())), margin_m=0)
    changes = {road: _shift(volume) for road, volume in volumes.items()}
    if not any(changes.values()):
        return Shift(design.name, SHOWN[traffic], box, [], [], [])
    roads = sorted(changes, key=lambda road: abs(changes[road]))  # so the largest are on top
    strokes = [
        Stroke(
            path_along(lines[road]),
            "more" if changes[road] > 0 else "fewer" if changes[road] else "same",
            box.width * (THINNEST + (WIDEST - THINNEST) * abs(changes[road]) / most),
            "{}: {} an hour, {}".format(titles[road] or road, *_cell(volumes[road])),
        )
        for road in roads
    ]
    size = LABEL_SIZE * box.width
    told = [
        labels.along(f"{changes[r]:+,.0f}", lines[r], size)
        for r in roads[-MOST_LABELS:]
        if changes[r]
    ]
    return Shift(
        design.name,
        SHOWN[traffic],
        box,
        strokes,
        told,
        labels.street_names(lines, titles, 0.8 * size, box.area),
    )
