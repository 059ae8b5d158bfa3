"""What each signal of one controller shows in every tenth of a second of its cycle."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim3d.importers.sumo.signals.heads import Head, Link, Shown
from sim3d.importers.sumo.signals.programs import TENTHS, Program, unchanging
from sim3d.network.signals.timing import MIN_YELLOW_S, YELLOW_BRAKING_MPS2

Row = NDArray[np.int64]

FLASHING, LONGEST_FLASHING = 5 * TENTHS, 8 * TENTHS
SHORTEST_WALK = 3 * TENTHS
LONGEST_COMMON_CYCLE = 400 * TENTHS


class Span(NamedTuple):
    """It may run on past the end of the cycle."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


class Timeline:
    """It starts with the cycle of `leader`, the program that most of its signals obey."""

    def __init__(self, heads: list[Head]) -> None:
        programs = Counter(link.program for head in heads for link in head.links)
        programs = programs or Counter([unchanging()])
        self.heads, self.leader = heads, max(programs, key=programs.__getitem__)
        self.cycle = _common_cycle(self.leader, list(programs))
        self.stretches = {each: self.cycle / _repeats(each, self.cycle) for each in programs}
        self._steps = {each: self._steps_of(each) for each in programs}
        self.shown = np.array([self._row(head) for head in heads])
        self._let_the_rest_go()
        changes = np.flatnonzero((self.shown != np.roll(self.shown, 1, axis=1)).any(axis=0))
        for head, row in zip(heads, self.shown, strict=True):
            _add_clearances(head, row, changes)

    @property
    def slacks(self) -> dict[Span, int]:
        """The leader's steps that may end sooner, and by how much."""
        ends = np.cumsum([step.length for step in self.leader.steps]).tolist()
        timed = zip(self.leader.steps, ends, strict=True)
        return {Span(end - step.length, end): step.slack for step, end in timed if step.slack}

    def difference_s(self, head: Head) -> float:
        """For how long in a cycle its green differs from SUMO's, in the lane where that is most."""
        goes, most = self.shown[self.heads.index(head)] >= Shown.PERMITTED, 0.0
        for link in (each for each in head.links + head.unheeded if each.program in self._steps):
            theirs = self._link_row(head, link) >= Shown.PERMITTED
            stretch = abs(1 - link.program.cycle / self.stretches[link.program])
            if theirs.any():
                most = max(most, (goes != theirs).sum() + theirs.sum() * stretch)
        return round(float(most) / TENTHS, 1)

    def _steps_of(self, program: Program) -> Row:
        """At each time, the step that it is in. Its cycle is stretched to fit, if it must be."""
        lag = round((program.offset_s - self.leader.offset_s) * TENTHS)
        places = (np.arange(self.cycle) - lag) * program.cycle // self.stretches[program]
        ends = np.cumsum([step.length for step in program.steps])
        return np.searchsorted(ends, places % program.cycle, side="right")

    def _link_row(self, head: Head, link: Link) -> Row:
        by_step = np.array([head.shown(link, step.state) for step in link.program.steps], np.int64)
        return by_step[self._steps[link.program]]

    def _row(self, head: Head) -> Row:
        """The first signal on the way governs. Where a later one is not green, it gives way."""
        rows = [self._link_row(head, link) for link in head.links]
        if not head.way_out:
            return _walk_row(rows, self.cycle)
        row = np.max(rows, axis=0) if rows else np.full(self.cycle, Shown.GREEN)
        has_priority = np.full(self.cycle, not head.gives_way)
        for links in head.later:
            known = [self._link_row(head, link) for link in links if link.program in self._steps]
            has_priority &= np.max(known, axis=0) == Shown.GREEN if known else False
        return np.where(has_priority, row, np.minimum(row, Shown.PERMITTED))

    def _let_the_rest_go(self) -> None:
        """A movement that SUMO lacks, or never lets go, is permitted with others from its road."""
        roads = [(head.junction, head.road) if head.way_out else None for head in self.heads]
        is_in_sumo = np.array([head.is_in_sumo for head in self.heads])
        is_served = is_in_sumo & (self.shown.max(axis=1) >= Shown.PERMITTED)
        for at in (at for at, road in enumerate(roads) if road and not is_served[at]):
            beside = self.shown[is_served & [road == roads[at] for road in roads]]
            most = beside.max(axis=0) if len(beside) else Shown.PERMITTED
            self.shown[at] = np.minimum(most, Shown.PERMITTED)


def spans_of(is_on: NDArray[np.bool_]) -> list[Span]:
    """The runs of True, round the cycle; none if it never changes."""
    starts = np.flatnonzero(is_on & ~np.roll(is_on, 1)).tolist()
    ends = np.flatnonzero(~is_on & np.roll(is_on, 1)).tolist()
    if ends and ends[0] < starts[0]:
        ends = [*ends[1:], ends[0] + len(is_on)]
    return list(map(Span, starts, ends))


def _common_cycle(leader: Program, programs: list[Program]) -> int:
    cycle = math.lcm(*(program.cycle for program in programs))
    return leader.cycle if leader.is_actuated or cycle > LONGEST_COMMON_CYCLE else cycle


def _repeats(program: Program, cycle: int) -> int:
    return max(round(cycle / program.cycle), 1)


def _walk_row(rows: list[Row], cycle: int) -> Row:
    """Over several of SUMO's crossings: while all have WALK, or else while any has."""
    if not rows:
        return np.full(cycle, Shown.RED)
    walks = np.array(rows) >= Shown.PERMITTED
    is_shared = walks.all(axis=0).sum() >= SHORTEST_WALK
    return np.where(walks.all(axis=0) if is_shared else walks.any(axis=0), Shown.GREEN, Shown.RED)


def _add_clearances(head: Head, row: Row, changes: Row) -> None:
    """Clearances are taken out of the red, as SUMO has no flashing and may have no yellow."""
    stopping_s = head.speed_mps / (2 * YELLOW_BRAKING_MPS2)
    for start, end in spans_of(row < Shown.PERMITTED):
        length = math.ceil(max(stopping_s, MIN_YELLOW_S)) * TENTHS
        if not head.way_out:  # up to the next change, where that is a step for clearing
            to_next = int(((changes - start - 1) % len(row)).min()) + 1
            length = to_next if TENTHS <= to_next <= LONGEST_FLASHING else FLASHING
        row[np.arange(start, min(start + length, end)) % len(row)] = Shown.CLEAR
