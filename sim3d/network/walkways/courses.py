"""Turns a footpath's corners into lines that people can follow, however sharply it bends."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.level.footways import MAX_FOOTPATHS
from sim3d.network.walkways.site import paving

SHORTEST_M = 2.0
LEAST_SPAN_M = 0.5  # nearer corners are one
INNER_RADIUS_M = 1.0  # of the inside edge of a bend; on a tighter one, people would lose their way
TANGENT_M = 4.0  # how far from a corner its rounding starts, given room
ARC_STEP_RAD = 0.15


class Course(NamedTuple):
    pieces: list[LineString]  # which meet at the corners that have no room to be rounded
    whole: LineString
    ground: shapely.Geometry


def course_of(points: Points, width_m: float) -> Course | None:
    """None for a path that is too short."""
    return _course(points.tobytes(), width_m)


@lru_cache(maxsize=MAX_FOOTPATHS)  # an edit or an import plans the same paths again and again
def _course(packed: bytes, width_m: float) -> Course | None:
    corners = _apart(np.frombuffer(packed).reshape(-1, 2))
    if polyline.length(corners) < SHORTEST_M:
        return None
    lines = _rounded(corners, width_m / 2 + INNER_RADIUS_M)
    pieces = [LineString(line) for line in lines]
    if len(pieces) == 1:
        return Course(pieces, pieces[0], paving(pieces[0], width_m))
    ground = shapely.GeometryCollection([paving(piece, width_m) for piece in pieces])
    return Course(pieces, LineString(polyline.join(*lines)), ground)


def _apart(points: Points) -> Points:
    """Without corners that are too near the one before. Both ends are kept."""
    (first, *between, last), kept = points.tolist(), list[list[float]]()
    for at in [first, *between]:
        if not kept or math.dist(at, kept[-1]) >= LEAST_SPAN_M:
            kept.append(at)
    while len(kept) > 1 and math.dist(last, kept[-1]) < LEAST_SPAN_M:
        kept.pop()
    return np.array([*kept, last])


def _rounded(corners: Points, least_radius_m: float) -> list[Points]:
    if len(corners) == 2:
        return [corners]
    steps = np.diff(corners, axis=0)
    headings = np.arctan2(steps[:, 1], steps[:, 0])
    turns = np.r_[0.0, (np.diff(headings) + np.pi) % math.tau - np.pi, 0.0]
    tangents_m = _tangents_m(np.hypot(*steps.T), least_radius_m * np.tan(abs(turns) / 2))
    breaks = np.flatnonzero(tangents_m == 0).tolist()
    if len(breaks) == 2 and polyline.is_loop(corners):  # a ring is two paths that join twice
        breaks.insert(1, len(corners) // 2)
    return [
        polyline.join(
            corners[start][None],
            *(
                _arc(corners[at], headings[at - 1], turns[at], tangents_m[at])
                for at in range(start + 1, end)
            ),
            corners[end][None],
        )
        for start, end in pairwise(breaks)
    ]


def _tangents_m(spans_m: Points, least_m: Points) -> Points:
    """How far from each corner its arc starts; 0 at the ends, and where there is no room."""
    least_m, is_rounded = least_m.copy(), np.r_[False, np.ones(len(spans_m) - 1, bool), False]
    for span, span_m in enumerate(spans_m.tolist()):
        while least_m[span] + least_m[span + 1] > span_m:
            sharper = span + int(least_m[span + 1] > least_m[span])
            least_m[sharper], is_rounded[sharper] = 0.0, False
    spare_m = np.r_[0.0, spans_m - least_m[:-1] - least_m[1:], 0.0]
    room_m = least_m + np.minimum(spare_m[:-1], spare_m[1:]) / 2
    return np.maximum(least_m, np.minimum(room_m, TANGENT_M)) * is_rounded


def _arc(corner: Points, heading: float, turn: float, tangent_m: float) -> Points:
    if abs(turn) < ARC_STEP_RAD / 4:
        return corner[None]
    angles = heading + polyline.evenly(turn, math.ceil(abs(turn) / ARC_STEP_RAD) + 1)
    rights = np.c_[np.sin(angles), -np.cos(angles)]
    entry = corner - polyline.left_of(rights[0]) * tangent_m
    return entry + (rights - rights[0]) * tangent_m / math.tan(turn / 2)
