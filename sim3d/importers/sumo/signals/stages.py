"""Divides a cycle into phases, and the steps of the changes between them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim3d.importers.sumo.signals.heads import Shown
from sim3d.importers.sumo.signals.programs import TENTHS
from sim3d.importers.sumo.signals.timeline import FLASHING, Row, Span, Timeline
from sim3d.level.phase import MAX_PHASES

LONG_ENOUGH = 5 * TENTHS  # to be a phase; what is shorter belongs to a change
SHORTEST_GREEN = 1 * TENTHS
SHORTEST_CHANGE = 3 * TENTHS  # for a yellow, when a command changes the order


class Part(NamedTuple):
    shown: Row  # by head
    length: int


class Stage(NamedTuple):
    """A phase and its steps."""

    start: int
    green: Part
    slack: int
    steps: list[Part]


def stages_of(timeline: Timeline) -> list[Stage]:
    _serve_other_crosswalks(timeline)
    greens, cycle = _greens(timeline), timeline.cycle
    slacks = _share_slack(timeline, greens)
    stages, following = [], [*(green.start for green in greens[1:]), greens[0].start + cycle]
    for green, then in zip(greens, following, strict=True):
        end = max(min(green.end, then - SHORTEST_CHANGE), green.start + SHORTEST_GREEN)
        part = Part(_usual(timeline, green), end - green.start)
        slack = min(slacks[green], part.length - SHORTEST_GREEN)
        stages.append(Stage(green.start, part, slack, _steps(timeline, Span(end, then))))
    return stages


def _share_slack(timeline: Timeline, greens: list[Span]) -> dict[Span, int]:
    """Another program may cut an actuated step into several phases."""
    slacks = dict.fromkeys(greens, 0)
    for step, slack in timeline.slacks.items():
        overlaps = {green: _overlap(step, green, timeline.cycle) for green in greens}
        for green in (green for green in greens if overlaps[green]):
            slacks[green] += round(slack * overlaps[green] / sum(overlaps.values()))
    return slacks


def _greens(timeline: Timeline) -> list[Span]:
    """The long spells in which nothing changes or clears; and a short one for whoever has none."""
    steady = [span for span in _spells(timeline) if _can_be_a_phase(timeline, span)]
    chosen, served = list[Span](), np.zeros(len(timeline.heads), bool)
    for span in sorted(steady, key=lambda span: -span.length):
        goes = _usual(timeline, span) >= Shown.PERMITTED
        has_slack = any(_overlap(step, span, timeline.cycle) for step in timeline.slacks)
        is_worth_it = span.length >= LONG_ENOUGH or has_slack or (goes & ~served).any()
        is_apart = all(_apart(span, other, timeline.cycle) for other in chosen)
        if is_worth_it and is_apart and len(chosen) < MAX_PHASES:
            chosen.append(span)
            served |= goes
    if not chosen:
        raise ValueError("it never shows a green for 1 s with no yellow")
    return sorted(chosen)


def _can_be_a_phase(timeline: Timeline, span: Span) -> bool:
    """An actuated red counts, since the level may lack those whom it serves."""
    shown = timeline.shown[:, span.start]
    is_lit = (shown >= Shown.PERMITTED).any() or any(
        _overlap(step, span, timeline.cycle) for step in timeline.slacks
    )
    return bool(is_lit and span.length >= SHORTEST_GREEN and (shown != Shown.CLEAR).all())


def _apart(one: Span, other: Span, cycle: int) -> bool:
    """Whether each leaves the other a green, and a change of at least 1 s."""
    gap = (one.start - other.start) % cycle
    return min(gap, cycle - gap) >= SHORTEST_GREEN + TENTHS


def _spells(timeline: Timeline) -> list[Span]:
    """The parts of the cycle in which no signal changes."""
    lit = np.minimum(timeline.shown, Shown.PERMITTED)
    changes = np.flatnonzero((lit != np.roll(lit, 1, axis=1)).any(axis=0)).tolist() or [0]
    return [Span(*pair) for pair in pairwise([*changes, changes[0] + timeline.cycle])]


def _steps(timeline: Timeline, change: Span) -> list[Part]:
    lit = np.minimum(timeline.shown.take(range(*change), axis=1, mode="wrap"), Shown.PERMITTED)
    cuts = (np.flatnonzero(np.diff(lit, axis=1).any(axis=0)) + 1).tolist()
    return [Part(lit[:, start], end - start) for start, end in pairwise([0, *cuts, change.length])]


def _usual(timeline: Timeline, span: Span) -> Row:
    """Within a spell, a movement may pass between giving way and its own green."""
    shown = timeline.shown.take(range(*span), axis=1, mode="wrap")
    return np.sort(shown, axis=1)[:, span.length // 2]


def _overlap(one: Span, other: Span, cycle: int) -> int:
    shifts = (-cycle, 0, cycle)
    return sum(
        max(min(one.end + by, other.end) - max(one.start + by, other.start), 0) for by in shifts
    )


def _serve_other_crosswalks(timeline: Timeline) -> None:
    """One that has no WALK in SUMO goes in the phases with the least traffic through it."""
    heads, shown = timeline.heads, timeline.shown
    unserved = [at for at, row in enumerate(shown) if (row < Shown.PERMITTED).all()]
    greens = _greens(timeline) if unserved else []
    for at in unserved:
        through = shown[[heads.index(head) for head in heads[at].crossed_by]]
        traffic = [int((through[:, green.start] >= Shown.PERMITTED).sum()) for green in greens]
        for green in (g for g, count in zip(greens, traffic, strict=True) if count == min(traffic)):
            times = np.arange(*green) % timeline.cycle
            shown[at, times] = Shown.GREEN
            shown[at, times[-min(FLASHING, green.length // 2) :]] = Shown.CLEAR
