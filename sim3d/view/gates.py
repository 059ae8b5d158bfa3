"""Agents fade as they pass a gate, instead of popping in and out."""

from dataclasses import dataclass

import numpy as np

from sim3d.geometry import polyline
from sim3d.network.layout import Layout
from sim3d.view.instances import Rows
from sim3d.view.mesh import Floats


@dataclass(frozen=True)
class Thresholds:
    """Level lines that agents appear on and vanish at."""

    middles: Floats  # rows of x, y and z
    halves: Floats  # the step from each middle to an end
    clear_m: float  # one is invisible with its nose or tail this near
    fade_m: float
    solid_below_mps: float  # its speed makes one fade, so one that waits there is seen

    def opacity(self, rows: Rows, length_m: Floats, speed: Floats) -> Floats:
        offsets = rows["place"][:, None] - self.middles
        shares = (offsets * self.halves).sum(axis=2) / (self.halves**2).sum(axis=1)
        offsets -= np.clip(shares, -1, 1)[..., None] * self.halves
        gap_m = np.linalg.norm(offsets, axis=2).min(axis=1, initial=1000.0) - length_m / 2
        return np.maximum((gap_m - self.clear_m) / self.fade_m, 1 - speed / self.solid_below_mps)


def vehicle_gates(layout: Layout) -> Thresholds:
    lines = [
        _across(street.centre, street.heights, end, 0.0, street.half_width_m)
        for street in layout.streets
        for end in (0, 1)
        if street.ends[end] is None
    ]
    return _thresholds(lines, clear_m=1.0, fade_m=5.0, solid_below_mps=2.0)


def people_gates(layout: Layout) -> Thresholds:
    """Where a sidewalk ends at a gate. At any other end, people turn round."""
    mouths = vehicle_gates(layout)
    corners = np.concatenate([mouths.middles + mouths.halves, mouths.middles - mouths.halves])
    lines = [
        _across(each.kerb, each.heights, end, each.verge_m + each.width_m / 2, each.width_m / 2)
        for each in layout.sidewalks
        for end in (0, 1)
        if (np.hypot(*(corners[:, :2] - each.kerb[-end]).T) < 0.3).any()
    ]
    return _thresholds(lines, clear_m=0.0, fade_m=1.5, solid_below_mps=0.5)


def _across(line: Floats, heights: Floats, end: int, left_m: float, half_m: float) -> Floats:
    left = np.append(polyline.left_of(polyline.directions(line)[-end]), 0.0)
    return np.array([np.append(line[-end], heights[-end]) + left * left_m, left * half_m])


def _thresholds(lines: list[Floats], **fading: float) -> Thresholds:
    middles, halves = np.reshape(lines, (-1, 2, 3)).swapaxes(0, 1)
    return Thresholds(middles, halves, **fading)
