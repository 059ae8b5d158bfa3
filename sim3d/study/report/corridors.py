"""The table of corridors, and their time-space diagrams as SVG."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sim3d.simulation.measures.corridors.trajectories import MARGIN_M, TimeSpace
from sim3d.simulation.measures.units import Units
from sim3d.study.report import labels, vocabulary, wording
from sim3d.study.sheets.corridors import Drive

MOST_LISTED = 120  # rows, each of a direction in a design
MOST_DRAWN = 12  # corridors in designs
LEFT, RIGHT, TOP = 215, 925, 34  # of the plot, in a picture that is 1000 wide
FRAME = {"LEFT": LEFT, "RIGHT": RIGHT, "TOP": TOP}
SIGNALS, HEIGHTS = (4, 8, 13, 36), (260, 430, 430, 1150)  # two of 430 fit a page, or one of 1150
LABEL_HEIGHT = 14
BAND_WIDTHS = 3, 6
TIME_STEPS_S = (10, 30, 60)
TRAVEL = vocabulary.MEASURES["travel_time"]


class Row(NamedTuple):
    drive: Drive
    change: wording.Verdict


class Signal(NamedTuple):
    title: str
    distance: str
    y: float
    label_y: float
    paths: dict[str, str]  # by aspect


class Diagram(NamedTuple):
    drive: Drive
    time_space: TimeSpace
    bottom: int
    band_width: float
    signals: list[Signal]
    trajectories: str
    ticks: list[tuple[float, int]]  # x, and the run's seconds


def table(drives: list[list[list[Drive]]]) -> tuple[list[list[Row]], int]:
    """Each direction in every design that has it, and how many directions are left out."""
    rows = defaultdict[tuple[str, str], list[Row]](list)
    for drive in (drive for corridors in drives for both in corridors for drive in both):
        rows[drive.ends].append(Row(drive, wording.verdict_on(drive.change, TRAVEL)))
    listed = list(rows.values())[: MOST_LISTED // len(drives)]
    return listed, len(rows) - len(listed)


def diagrams(drives: list[list[list[Drive]]], units: Units) -> list[list[Diagram]]:
    """Both directions of each design's longest corridor, and of the next while there is room."""
    return [
        made
        for row in range(MOST_DRAWN // len(drives))
        for corridors in drives
        if row < len(corridors)
        and (
            made := [
                _diagram(drive, drive.time_space, units, runs_down=way > 0)
                for way, drive in enumerate(corridors[row])
                if drive.time_space and drive.time_space.end_s > drive.time_space.start_s
            ]
        )
    ]


def _diagram(drive: Drive, shown: TimeSpace, units: Units, *, runs_down: bool) -> Diagram:
    stops, length_m = drive.direction.stops, drive.direction.length_m
    bottom = TOP + int(np.interp(len(stops), SIGNALS, HEIGHTS))

    def x(seconds: float) -> float:
        return round(float(np.interp(seconds, (shown.start_s, shown.end_s), (LEFT, RIGHT))), 1)

    def y(at_m: float) -> float:
        share = (at_m + MARGIN_M) / (length_m + 2 * MARGIN_M)
        return round(TOP + (bottom - TOP) * (share if runs_down else 1 - share), 1)

    signals, ys = [], [y(stop.at_m) for stop in stops]
    for title, stop, bands, own_y, label_y in zip(
        drive.titles, stops, shown.bands, ys, labels.spread(ys, LABEL_HEIGHT), strict=True
    ):
        paths = defaultdict[str, str](str)
        for aspect, start_s, end_s in bands:
            paths[aspect] += f"M{x(start_s):g},{own_y:g}H{x(end_s):g}"
        distance = f"{units.length.of(stop.at_m):,.0f}"
        name = labels.shortened(labels.cross_street(title, drive.street.split(" / ")))
        signals.append(Signal(name, distance, own_y, label_y, paths))
    band_width = float(np.clip(np.abs(np.diff(ys)).min() - 1, *BAND_WIDTHS).round(1))
    lines = (" ".join(f"{x(s):g},{y(m):g}" for s, m in line) for line in shown.trajectories)
    step_s = next((s for s in TIME_STEPS_S if shown.end_s - shown.start_s <= 10 * s), 60)
    seconds = range(math.ceil(shown.start_s / step_s) * step_s, int(shown.end_s) + 1, step_s)
    ticks = [(x(each), each) for each in seconds]
    return Diagram(
        drive, shown, bottom, band_width, signals, "".join(f"M{each}" for each in lines), ticks
    )
