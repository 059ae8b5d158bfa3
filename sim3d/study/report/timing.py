"""Timing diagrams: what each signal shows through one cycle."""

import math
from collections import defaultdict
from typing import NamedTuple

from sim3d.network import Layout
from sim3d.simulation import Phase
from sim3d.simulation.measures.titles import junction_titles
from sim3d.study.results import Design

COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")


class Span(NamedTuple):
    aspect: str
    start_s: float
    length_s: float


class Diagram(NamedTuple):
    variant: str
    title: str  # of the junction
    cycle_s: float
    is_responsive: bool
    rows: list[tuple[str, tuple[Span, ...]]]


def diagram(design: Design, junction: str) -> Diagram:
    spans, start_s = defaultdict[str, list[Span]](list), 0.0
    phases = design.phases[junction]
    for phase, following in zip(phases, phases[1:] + phases[:1], strict=True):
        for signal in phase.signals:
            stays = design.plans[junction] == "phases" and signal in following.signals
            spans[signal] += _spans(phase, start_s, signal.endswith(":walk"), stays)
        start_s += phase.green_s + phase.yellow_s + phase.all_red_s
    alike = defaultdict[tuple[str, tuple[Span, ...]], list[str]](list)
    for signal, own in spans.items():
        sort, where = _label(design.network.layout, signal)
        alike[sort, tuple(own)].append(where)
    rows = [(f"{sort} {', '.join(sorted(set(at)))}", own) for (sort, own), at in alike.items()]
    title = junction_titles(design.level, design.network)[junction]
    return Diagram(design.name, title, start_s, junction in design.responsive, rows)


def _spans(phase: Phase, start_s: float, is_for_people: bool, stays_green: bool) -> list[Span]:
    if is_for_people:
        return [
            Span("walk", start_s, phase.walk_s),
            Span("flashing", start_s + phase.walk_s, phase.flashing_s),
        ]
    green = Span("green", start_s + phase.head_start_s, phase.green_s - phase.head_start_s)
    if stays_green:
        return [green._replace(length_s=green.length_s + phase.yellow_s + phase.all_red_s)]
    return [green, Span("yellow", start_s + phase.green_s, phase.yellow_s)]


def _label(layout: Layout, signal: str) -> tuple[str, str]:
    """The sort of signal, and the side of the junction that it is on."""
    junction, road, *rest = signal.split(":")
    sort = {"": "Traffic from the", "walk": "Crosswalks:"}.get(word := "".join(rest))
    street = next((each for each in layout.streets if each.name == road), None)
    if street is None:
        return sort or "", "diagonal"
    at = next(each.at for each in layout.junctions if each.name == junction)
    x, y = min(street.centre[[0, -1]] - at, key=lambda step: math.hypot(*step))
    side = COMPASS[round(math.atan2(y, x) / (math.pi / 4)) % 8]
    return sort or f"{word.capitalize()} arrow from the", side
