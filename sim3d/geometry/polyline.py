"""Polylines as arrays of x, y rows: measuring, cutting, offsetting and joining them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]

CURVE_STEP_M = 0.25
TOLERANCE_M = 1e-6
_TO_THE_LEFT = np.array([-1.0, 1.0])


class Pose(NamedTuple):
    """A place and a unit direction."""

    at: Points
    direction: Points

    def beside(self, left_m: float) -> "Pose":
        return Pose(self.at + left_of(self.direction) * left_m, self.direction)

    def reversed(self) -> "Pose":
        return Pose(self.at, -self.direction)

    @property
    def heading(self) -> float:
        return math.atan2(self.direction[1], self.direction[0])


def left_of(direction: Points) -> Points:
    return direction[..., ::-1] * _TO_THE_LEFT


def unit(vectors: Points) -> Points:
    return vectors / np.hypot(vectors[..., :1], vectors[..., 1:])


def angle_between(first: Points, second: Points) -> float:
    """The turn from one direction to another, in (-pi, pi]; positive is to the left."""
    return math.atan2(left_of(first) @ second, first @ second)


def evenly(end: float, count: int) -> Points:
    """The same numbers as `np.linspace(0, end, count)`, in a fifth of the time."""
    values = np.arange(count, dtype=np.float64) * (end / max(count - 1, 1))
    values[-1] = end * (count > 1)
    return values


def stations(line: Points) -> Points:
    """Each point's distance along the line."""
    steps, along = line[1:] - line[:-1], np.zeros(len(line))
    np.hypot(steps[:, 0], steps[:, 1]).cumsum(out=along[1:])
    return along


def length(line: Points) -> float:
    return float(stations(line)[-1])


def points_at(line: Points, distances: ArrayLike, along: Points | None = None) -> Points:
    """`along` is the line's stations, if they are known already."""
    along, wanted = stations(line) if along is None else along, np.asarray(distances, float)
    points = np.empty((*wanted.shape, 2))
    points[..., 0] = np.interp(wanted, along, line[:, 0])
    points[..., 1] = np.interp(wanted, along, line[:, 1])
    return points


def pose_at(line: Points, distance: float, along: Points | None = None) -> Pose:
    behind, here, ahead = points_at(line, [distance - 0.01, distance, distance + 0.01], along)
    return Pose(here, unit(ahead - behind))


def join(*lines: Points) -> Points:
    """Lines end to end, without repeated points. Their rows may carry a height too."""
    line = np.concatenate(lines)
    along, is_kept = stations(line), np.ones(len(line), bool)
    is_kept[1:] = along[1:] - along[:-1] > 1e-4
    return line.compress(is_kept, axis=0)


def at_height(line: Points, height_m: float) -> Points:
    """The line, with a third column."""
    raised = np.empty((len(line), 3))
    raised[:, :2], raised[:, 2] = line, height_m
    return raised


def cut(line: Points, start: float, end: float, along: Points | None = None) -> Points:
    along = stations(line) if along is None else along
    ends = points_at(line, [start, end], along)
    first, last = along.searchsorted(start + 0.01, "right"), along.searchsorted(end - 0.01)
    return np.concatenate([ends[:1], line[first:last], ends[1:]])


def directions(line: Points) -> Points:
    """The unit direction at each point. A line that ends on its first point is a loop."""
    steps = unit(line[1:] - line[:-1])
    before, after = (steps[-1:], steps[:1]) if is_loop(line) else (steps[:1], steps[-1:])
    return unit(np.concatenate([before, steps]) + np.concatenate([steps, after]))


def is_loop(line: Points) -> bool:
    return _chord(line) < TOLERANCE_M


def is_straight(line: Points, length_m: float) -> bool:
    return length_m - _chord(line) < TOLERANCE_M


def _chord(line: Points) -> float:
    return math.dist(line[0].tolist(), line[-1].tolist())


def offset(line: Points, left_m: float) -> Points:
    """A parallel to a smooth line, with a point for each of the line's."""
    return line + left_of(directions(line)) * left_m


def resample(line: Points, step_m: float) -> Points:
    """Evenly spaced points, at most `step_m` apart. A straight line needs only its ends."""
    along = stations(line)
    if is_straight(line, along[-1]):
        return line[[0, -1]]
    return points_at(line, evenly(along[-1], math.ceil(along[-1] / step_m) + 1), along)


def curvature(line: Points) -> Points:
    """One over the radius, at each point of an evenly spaced line."""
    steps = line[1:] - line[:-1]
    headings = np.arctan2(steps[:, 1], steps[:, 0])
    turns = np.abs(headings[1:] - headings[:-1])
    if turns.max(initial=0) >= math.pi:  # unwrapping is slow, and only needed across due west
        turns = np.abs(np.diff(np.unwrap(headings)))
    return np.concatenate(([0.0], turns / np.hypot(*steps[0]), [0.0]))


def arc(start: Pose, radius_m: float, turn: float) -> Points:
    """Part of a circle, turning by an angle that is positive to the left."""
    angles = evenly(abs(turn), max(2, math.ceil(abs(turn) * radius_m / CURVE_STEP_M)) + 1)[:, None]
    ahead, aside = np.sin(angles), math.copysign(1, turn) * (1 - np.cos(angles))
    shape = ahead * start.direction + aside * left_of(start.direction)
    return start.at + radius_m * shape


def connect(start: Pose, end: Pose) -> Points:
    """A smooth line between poses: the widest arc that fits, or else a cubic curve."""
    turn, chord = angle_between(start.direction, end.direction), end.at - start.at
    if abs(math.sin(turn)) > 0.01:
        # The distances from each end to where their directions meet.
        before = -(left_of(end.direction) @ chord) / math.sin(turn)
        after = (left_of(start.direction) @ chord) / math.sin(turn)
        tangent = float(min(before, after))
        if tangent > 0.2 * max(before, after):
            entry = Pose(start.at + start.direction * (before - tangent), start.direction)
            bend = arc(entry, tangent / math.tan(abs(turn) / 2), turn)
            return join(start.at[None], bend, end.at[None])
    reach = math.hypot(*chord) / (3 * math.cos(turn / 4) ** 2)  # as near to an arc as a cubic gets
    t = evenly(1, math.ceil(3 * reach / CURVE_STEP_M) + 2)[:, None]
    near, far = start.at + start.direction * reach, end.at - end.direction * reach
    return (1 - t) ** 3 * start.at + 3 * t * (1 - t) * ((1 - t) * near + t * far) + t**3 * end.at
