"""A map for each variant: delay at each junction, and where the conflicts were."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.network import Layout
from sim3d.study.results import Design, Results, grade_of, mean_of

MARGIN_M = 32.0
SQUARES_ACROSS = 40  # conflicts nearer to each other than one of these share a dot
MOST_LABELS = 12

Spots = dict[tuple[float, float], float]


class Junction(NamedTuple):
    name: str
    x: float
    y: float
    delay_s: float | None
    wait_s: float | None
    conflicts: float | None
    queue_m: float | None
    grade: str


class Map(NamedTuple):
    """In metres, with y running down the page."""

    name: str
    box: tuple[float, float, float]  # left, top and side
    ground: int  # which of the page's drawings of streets it uses
    junctions: list[Junction]  # the longest delay first
    dots: list[tuple[float, float, float, float]]  # x, y, radius, and weighted conflicts an hour


def maps(study: Results) -> tuple[list[Map], list[tuple[str, str]]]:
    """The maps, all with one scale of dots; and the paths of roadways and crosswalks."""
    boxes = [_box(design.network.layout) for design in study.designs]
    hours = len(study.seeds) * study.seconds / 3600
    spots = [
        _spots(design, box[2], hours) for design, box in zip(study.designs, boxes, strict=True)
    ]
    most = max((rate for each in spots for rate in each.values()), default=1.0)
    grounds: dict[tuple[str, str], int] = {}
    made = []
    for design, box, rates in zip(study.designs, boxes, spots, strict=True):
        layout, widest = design.network.layout, box[2] / SQUARES_ACROSS
        paths = _path(list(layout.roadways)), _path([each.area for each in layout.crosswalks])
        dots = [(*at, widest * math.sqrt(rate / most), rate) for at, rate in rates.items()]
        ground = grounds.setdefault(paths, len(grounds))
        made.append(Map(design.name, box, ground, _junctions(design), dots))
    return made, list(grounds)


def _box(layout: Layout) -> tuple[float, float, float]:
    points = np.array([each.at for each in layout.junctions or layout.gates]) * (1, -1)
    side = np.ptp(points, axis=0).max() * 1.1 + 2 * MARGIN_M
    left, top = (points.min(axis=0) + points.max(axis=0) - side) / 2
    return float(left), float(top), float(side)


def _path(polygons: list[shapely.Polygon]) -> str:
    rings = shapely.get_rings(shapely.simplify(np.array(polygons, object), 0.1))
    return "".join(
        "M" + " ".join(f"{x:.1f},{-y:.1f}" for x, y in shapely.get_coordinates(ring)) + "Z"
        for ring in rings
    )


def _spots(design: Design, side_m: float, hours: float) -> Spots:
    squares = defaultdict[tuple[int, int], list[tuple[float, float, float]]](list)
    square_m = side_m / SQUARES_ACROSS
    for outcome in design.outcomes:
        for x, y, weight in outcome.spots:
            squares[round(x / square_m), round(y / square_m)].append((x, -y, weight))
    spots = {}
    for rows in map(np.array, squares.values()):
        x, y = np.average(rows[:, :2], axis=0, weights=rows[:, 2]).tolist()
        spots[x, y] = float(rows[:, 2].sum() / hours)
    return spots


def _junctions(design: Design) -> list[Junction]:
    places = {each.name: each.at for each in design.network.layout.junctions}
    found = []
    for name in design.outcomes[0].junctions:
        runs = [outcome.junctions[name] for outcome in design.outcomes]
        delay_s, wait_s, conflicts, queue_m = (
            mean_of(each[key] for each in runs)
            for key in ("vehicle_delay", "pedestrian_wait", "weighted_conflicts", "queue_95_m")
        )
        x, y = places[name]
        grade = grade_of(each["level_of_service"] for each in runs) or "-"
        found.append(Junction(name, x, -y, delay_s, wait_s, conflicts, queue_m, grade))
    return sorted(found, key=lambda each: -(each.delay_s or 0))
