"""Colours the roads by the density of their traffic, or by their quality."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely
from panda3d.core import NodePath, TransparencyAttrib

from sim3d.network.layout.shapes import Layout
from sim3d.scenery.approaches import hand_of
from sim3d.view.playback.frames import in_traffic
from sim3d.view.render.instances import Floats32
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Floats, faces, join, rgb
from sim3d.view.render.nodes import Order, attach
from sim3d.view.world.markings.paint import LIFT_M, lanes_towards, track_towards

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

STRETCH_M = 45.0
MEMORY_S = 8.0  # density is averaged over about so long, or each passing car would be a flash
COUNT_EVERY_S = 0.5
MATCHED_WITHIN_M = 6.0  # a vehicle is matched to a stretch this near, that runs its way


class Scale(NamedTuple):
    title: str
    values: tuple[float, ...]  # evenly spaced, as the legend shows them
    colours: tuple[int, ...]
    unit: str = ""

    def paint(self, values: Floats) -> Floats:
        channels = np.array([rgb(colour) for colour in self.colours]).T * 255
        return (65536, 256, 1) @ np.array(
            [np.interp(values, self.values, c) for c in channels]
        ).round()


GREEN, YELLOW, RED, DARK_RED = 0x35C46A, 0xFFD83A, 0xF0402F, 0x7A0C14
SCALES = {
    "density": Scale("Vehicles per km of lane", (0, 40, 80, 120), (GREEN, YELLOW, RED, DARK_RED)),
    "quality": Scale("Road quality", (0, 50, 100), (0x5E2A84, 0xF08A4B, 0x5FD3E8), "%"),
}


class RoadPaints:
    """Each direction of each street is cut into stretches."""

    def __init__(self, parent: NodePath, layout: Layout, kit: Kit) -> None:
        meshes, lines, rows = [], [], list[tuple[int, float]]()
        for index, street in enumerate(layout.streets):
            for end in (0, 1):
                own = lanes_towards(street, end, hand_of(layout))
                lanes = [pair for pair in own if pair[1].type != "cycle_lane"] or own
                if not lanes:
                    continue
                track = track_towards(street, end, hand_of(layout))
                count = max(1, round(track.length_m / STRETCH_M))
                edges_m = [at + side * lane.width_m / 2 for at, lane in lanes for side in (-1, 1)]
                middle_m, width_m = (min(edges_m) + max(edges_m)) / 2, np.ptp(edges_m) - 0.4
                cuts_m = np.linspace(0, track.length_m, count + 1)
                for start_m, end_m in pairwise(cuts_m):
                    quads = track.line([(start_m, middle_m), (end_m, middle_m)], width_m)
                    quads[..., 2] += 2 * LIFT_M * (quads[..., 2] != 0)
                    meshes.append(faces(quads, (1, 1, 1), len(rows)))
                    points = track.place(np.linspace(start_m, end_m, 6), middle_m)
                    lines.append(points)
                    # One car on a very short street is no jam.
                    rows.append((index, max(end_m - start_m, 20) * len(lanes) / 1000))
        self._lines = np.reshape(lines, (-1, 6, 3))
        self._index = shapely.STRtree(np.asarray(shapely.linestrings(self._lines)))
        self._streets, self._lane_km = np.array([row[0] for row in rows]), np.array(rows)[:, 1]
        self._density, self._counted_s = np.zeros(len(rows)), -math.inf
        self.node = attach(parent, join(meshes), "road paints")
        self._colours = Floats32(self.node, "values", in_fours=False)
        kit.shade(self.node, "tint")
        self.node.set_transparency(TransparencyAttrib.M_alpha)
        self.node.set_bin("fixed", Order.TINTS)
        self.node.set_depth_write(False)
        self.node.set_two_sided(True)

    def draw(self, overlay: str, now: Snapshot) -> None:
        values = (
            self.density(now) if overlay == "density" else 100 * now.road_quality[self._streets]
        )
        self._colours.fill(SCALES[overlay].paint(values).astype(np.float32))
        self.node.show()

    def density(self, now: Snapshot) -> Floats:
        """Vehicles per km of lane, for each stretch."""
        if (elapsed_s := abs(now.time - self._counted_s)) >= COUNT_EVERY_S:
            self._counted_s, kept = now.time, math.exp(-elapsed_s / MEMORY_S)
            self._density += (1 - kept) * (self._count(now) / self._lane_km - self._density)
        return self._density

    def _count(self, now: Snapshot) -> Floats:
        rows = np.flatnonzero(in_traffic(now) & (now.kind != "bicycle"))
        points = np.asarray(shapely.points(now.x[rows], now.y[rows]))
        vehicle, stretch = self._index.query(points, "dwithin", distance=MATCHED_WITHIN_M)
        lines, row = self._lines[stretch], rows[vehicle]
        places = np.c_[now.x[row], now.y[row], now.z[row]]
        middles, steps = (lines[:, 1:] + lines[:, :-1]) / 2, np.diff(lines, axis=1)
        part = np.arange(len(row)), np.linalg.norm(middles - places[:, None], axis=2).argmin(axis=1)
        turn = np.arctan2(steps[part][:, 1], steps[part][:, 0]) - now.heading[row]
        fits = (np.cos(turn) > 0.7) & (np.abs(middles[part][:, 2] - now.z[row]) < 2.5)
        gap_m = shapely.distance(points[vehicle], self._index.geometries[stretch])
        nearest_first = np.flatnonzero(fits)[np.argsort(gap_m[fits])]
        best = nearest_first[np.unique(vehicle[nearest_first], return_index=True)[1]]
        return np.bincount(stretch[best], minlength=len(self._lines)).astype(float)
