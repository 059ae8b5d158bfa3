"""Where rows of boxes meet: the bodies that sweep a turn, or the ground that they must keep off.

Neighbouring boxes are enclosed in spans, so that most pairs are ruled out a span at a time.
"""

from typing import NamedTuple, Self

import numpy as np

from sim3d.geometry.footprints import BOX, extent, overlap
from sim3d.jit import Record, Table, entry_point, kernel

SPAN = 6  # boxes
SLACK_M = 1e-6  # so that rounding never leaves a box outside its span


class Sweep(NamedTuple):
    """Two tables of rows. A box or a span of no size ends its row."""

    boxes: Table
    spans: Table

    @classmethod
    def of(cls, boxes: Table) -> Self:
        spans = np.zeros((len(boxes), -(-boxes.shape[1] // SPAN)), BOX)
        _enclose(boxes, spans)
        return cls(boxes, spans)

    def touches(self, ground: "Sweep") -> Table:
        """For each box in the one row of some ground, whether any of these overlaps it."""
        touched = np.zeros(ground.boxes.shape[1], bool)
        _mark_touched(*self, *ground, touched)
        return touched

    def meets(self, other: "Sweep") -> Table:
        """For row `b` of the other and `a` of this, `[b, a, j - i + the length of a row here]` is
        the greatest `j` for which its box `j` overlaps box `i` here; or else -1."""
        (rows, steps), (other_rows, other_steps) = self.boxes.shape, other.boxes.shape
        farthest = np.full((other_rows, rows, steps + other_steps), -1)
        _mark_meetings(*self, *other, farthest)
        return farthest

    def first_meets(self, other: "Sweep") -> Table:
        """`[b, a]` is the first box of row `a` here that overlaps the other's row `b`, or -1."""
        firsts = np.full((len(other.boxes), len(self.boxes)), -1)
        _mark_firsts(self.boxes, *other, firsts)
        return firsts

    def rows(self, indices: list[int]) -> "Sweep":
        return Sweep(self.boxes.take(indices, axis=0), self.spans.take(indices, axis=0))

    def row(self, index: int) -> "Sweep":
        return Sweep(self.boxes[index : index + 1], self.spans[index : index + 1])


@entry_point
def _enclose(boxes: Table, spans: Table) -> None:
    for row in range(len(boxes)):
        for index in range(spans.shape[1]):
            first, end = index * SPAN, min((index + 1) * SPAN, boxes.shape[1])
            while end > first and boxes[row, end - 1].half_length == 0:
                end -= 1
            middle, span = boxes[row, (first + end) // 2], spans[row, index]
            span.x, span.y, span.dx, span.dy = middle.x, middle.y, middle.dx, middle.dy
            for step in range(first, end):
                box = boxes[row, step]
                span.half_length = max(span.half_length, _reach(span, box, span.dx, span.dy))
                span.half_width = max(span.half_width, _reach(span, box, -span.dy, span.dx))


@kernel
def _reach(span: Record, box: Record, dx: float, dy: float) -> float:
    """How far a box reaches from a span's centre, either way along a unit direction."""
    return abs((box.x - span.x) * dx + (box.y - span.y) * dy) + extent(box, dx, dy) + SLACK_M


@kernel
def _meet(first: Record, second: Record) -> bool:
    reach = first.half_length + first.half_width + second.half_length + second.half_width
    if abs(first.x - second.x) > reach or abs(first.y - second.y) > reach:
        return False
    return first.half_length > 0 and second.half_length > 0 and overlap(first, second)


@entry_point
def _mark_touched(boxes: Table, spans: Table, ground: Table, areas: Table, touched: Table) -> None:
    for row in range(len(boxes)):
        for span in range(spans.shape[1]):
            for area in range(areas.shape[1]):
                if not _meet(spans[row, span], areas[0, area]):
                    continue
                for place in range(area * SPAN, min((area + 1) * SPAN, len(touched))):
                    if not touched[place] and _meet(spans[row, span], ground[0, place]):
                        for step in range(span * SPAN, min((span + 1) * SPAN, boxes.shape[1])):
                            touched[place] |= _meet(boxes[row, step], ground[0, place])


@entry_point
def _mark_meetings(
    boxes: Table, spans: Table, others: Table, other_spans: Table, farthest: Table
) -> None:
    for a in range(len(boxes)):
        for b in range(len(others)):
            for mine in range(spans.shape[1] - 1, -1, -1):  # so the greatest is found first
                for theirs in range(other_spans.shape[1] - 1, -1, -1):
                    if _meet(spans[a, mine], other_spans[b, theirs]):
                        _mark_span(boxes[a], mine * SPAN, others[b], theirs * SPAN, farthest[b, a])


@kernel
def _mark_span(boxes: Table, first: int, others: Table, other_first: int, farthest: Table) -> None:
    for i in range(min(first + SPAN, len(boxes)) - 1, first - 1, -1):
        for j in range(other_first, min(other_first + SPAN, len(others))):
            if farthest[j - i + len(boxes)] < 0 and _meet(boxes[i], others[j]):
                farthest[j - i + len(boxes)] = j


@entry_point
def _mark_firsts(boxes: Table, others: Table, other_spans: Table, firsts: Table) -> None:
    for a in range(len(boxes)):
        for b in range(len(others)):
            for step in range(boxes.shape[1]):
                if _meets_row(boxes[a, step], others[b], other_spans[b]):
                    firsts[b, a] = step
                    break


@kernel
def _meets_row(box: Record, boxes: Table, spans: Table) -> bool:
    for span in range(len(spans)):
        if _meet(box, spans[span]):
            for step in range(span * SPAN, min((span + 1) * SPAN, len(boxes))):
                if _meet(box, boxes[step]):
                    return True
    return False
