"""Turns a road's corners into a smooth centre line."""

import math

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose

BEND_TANGENT_M = 30.0  # how far from a corner its rounding starts, given room
LEAST_SPAN_M = 0.01


def rounded(
    place: str, corners: Points, least_radius_m: float, tangent_m: float = BEND_TANGENT_M
) -> Points:
    """The line through the corners, with an arc in place of each."""
    if len(corners) == 2 and math.dist(*corners.tolist()) >= LEAST_SPAN_M:
        return corners
    spans = np.diff(polyline.stations(corners))
    if spans.min() < LEAST_SPAN_M:
        raise LevelError(f"{place}: has two points at {point_text(corners[spans.argmin()])}")
    headings = polyline.unit(np.diff(corners, axis=0))
    turns = [0.0, *map(polyline.angle_between, headings[:-1], headings[1:]), 0.0]
    tangent_per_radius = np.tan(np.abs(turns) / 2)
    least = least_radius_m * tangent_per_radius
    spare = spans - least[:-1] - least[1:]
    if spare.min() < 0:
        corner = spare.argmin() + int(least[spare.argmin() + 1] > least[spare.argmin()])
        raise LevelError(
            f"{place}: the bend at {point_text(corners[corner])} has no room for a radius of "
            f"{least_radius_m:.0f} m; ease it"
            + ", or make it a junction of two roads"
            * place.startswith("roads")
        )
    pieces = [corners[:1]]
    for corner in np.flatnonzero(tangent_per_radius > 1e-6):
        room = least[corner] + min(spare[corner - 1], spare[corner]) / 2
        tangent = max(least[corner], min(room, tangent_m))
        entry = Pose(corners[corner] - headings[corner - 1] * tangent, headings[corner - 1])
        pieces.append(polyline.arc(entry, tangent / tangent_per_radius[corner], turns[corner]))
    return polyline.join(*pieces, corners[-1:])


def point_text(point: Points) -> str:
    return f"({point[0]:z.0f}, {point[1]:z.0f})"
