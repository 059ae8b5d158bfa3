"""Draws in the scene what agents sense and intend: rays, and the ring and route of a chosen one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from panda3d.core import NodePath

from sim3d.geometry import polyline
from sim3d.view.playback.frames import Frame
from sim3d.view.render.instances import Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Viewpoint

if TYPE_CHECKING:
    from sim3d.simulation.snapshot import Rays

CLEAR, HIT, CHOSEN = 0x35E0FF, 0xFF3B6B, 0xFFD166
RAY_HEIGHT_M, LIFT_M = 0.55, 0.16
RANGE_M = 170.0
MOST_CHEVRONS = 400


class Marks:
    def __init__(self, parent: NodePath, kit: Kit) -> None:
        self._rays, self._ring, self._route = (
            Instances(parent, model, kit, shadow=False, reflection=False)
            for model in ("ray", "ring", "chevron")
        )
        self._nothing = rows_at([], [], [], [])

    def draw_rays(self, frame: Frame, rays: Rays | None, viewpoint: Viewpoint) -> None:
        if rays is None or not len(rays.id):
            self._rays.draw(self._nothing)
            return
        range_m = np.linalg.norm(np.c_[rays.start, rays.z] - viewpoint.at, axis=1)
        near = range_m < RANGE_M + viewpoint.height_m
        ids, start, end, z, hit = (column[near] for column in rays)
        # Rays belong to the latest tick, so they are moved back to where their agents are drawn.
        now = frame.snapshot
        casters = np.minimum(np.searchsorted(now.id, ids), len(now) - 1)
        poses, step = frame.poses(casters), end - start
        x, y = start[:, 0] + poses.x - now.x[casters], start[:, 1] + poses.y - now.y[casters]
        rows = rows_at(x, y, z + RAY_HEIGHT_M, np.arctan2(step[:, 1], step[:, 0]))
        thickness_m = np.maximum(0.025, range_m[near] * 0.0015 / viewpoint.focal_length)
        thickness_m *= np.where(hit, 1.5, 1.0)
        rows["scale"] = np.stack([np.hypot(*step.T), thickness_m, thickness_m], axis=1)
        rows["colours"][:, 0] = np.where(hit, HIT, CLEAR)
        self._rays.draw(rows)

    def draw_ring(self, place: Floats | None, heading: float, size_m: tuple[float, float]) -> None:
        if place is None:
            self._ring.draw(self._nothing)
            return
        rows = _marked(rows_at(*np.append(place, heading)))
        rows["scale"][:, :2] = np.multiply(size_m, 0.7) + 0.45
        self._ring.draw(rows)

    def draw_route(self, route: Floats | None, width_m: float) -> None:
        """Chevrons along rows of x, y and z. They are spaced from its end, so they lie still."""
        if route is None or len(route) < 2:
            self._route.draw(self._nothing)
            return
        along_m = polyline.stations(route[:, :2])
        marks_m = np.arange(along_m[-1] - 0.2, width_m, -1.5 * width_m)[-MOST_CHEVRONS:]
        here, ahead = (
            np.array([np.interp(marks_m + by_m, along_m, column) for column in route.T])
            for by_m in (0.0, 0.2)
        )
        east, north, rise = ahead - here
        rows = _marked(rows_at(here[0], here[1], here[2], np.arctan2(north, east)))
        rows["scale"], rows["pitch"] = width_m, np.arctan2(rise, 0.2)
        self._route.draw(rows)


def _marked(rows: Rows) -> Rows:
    rows["place"][:, 2] += LIFT_M
    rows["colours"][:, 0] = CHOSEN
    return rows
