"""Shows what agents sense and decide: their rays, and the states that they are in."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from panda3d.core import NodePath

from sim3d.view.cameras import Viewpoint
from sim3d.view.instances import Instances, rows_at
from sim3d.view.mesh import Colour, rgb
from sim3d.view.overlay import add_panel, add_text, put
from sim3d.view.playback import Frame
from sim3d.view.sight import Skyline

if TYPE_CHECKING:
    from sim3d.simulation.snapshot import Rays

CLEAR, HIT = 0x35E0FF, 0xFF3B6B
RAY_HEIGHT_M = 0.55
RANGE_M = 170.0
MOST_LABELS = 45
LABEL_PX, LABEL_HEIGHT_PX = 13, 19
TOP_M, TALLEST_M = {"pedestrian": 2.1, "car": 2.0, "suv": 2.3}, 3.7

GOING, SLOWING, WAITING = rgb(0x1E7D4F), rgb(0xB26A00), rgb(0xB93232)
STATE_COLOURS = {
    **dict.fromkeys(("driving", "walking"), GOING),
    **dict.fromkeys(("crossing", "crossing_junction", "hurrying", "changing_lane"), rgb(0x1F68B8)),
    **dict.fromkeys(("stopping_for_signal", "stopping_at_sign", "approaching_kerb"), SLOWING),
    **dict.fromkeys(("queuing", "yielding", "checking_traffic", "detouring"), SLOWING),
    **dict.fromkeys(("waiting_for_green", "waiting_at_sign", "waiting_for_walk"), WAITING),
    **dict.fromkeys(("waiting_for_lane", "queuing_for_kerb"), SLOWING),
    "blocked": rgb(0x2B2F36),
}
OTHER_COLOURS = (rgb(0x7446B0), rgb(0xA83A86), rgb(0x15808A))  # for states that users add


def state_colour(state: str) -> Colour:
    return (
        STATE_COLOURS.get(state) or OTHER_COLOURS[zlib.crc32(state.encode()) % len(OTHER_COLOURS)]
    )


class Minds:
    def __init__(self, world: NodePath, overlay: NodePath, skyline: Skyline) -> None:
        self._skyline = skyline
        self._rays = Instances(world, "ray", fine=False, casts_shadow=False)
        self._labels = overlay.attach_new_node("labels")
        self._designs: dict[str, tuple[NodePath, int]] = {}

    def hide(self) -> None:
        self._rays.node.hide()
        self._labels.node().remove_all_children()

    def draw(
        self, frame: Frame, rays: Rays, viewpoint: Viewpoint, size_px: tuple[int, int]
    ) -> None:
        self._draw_rays(frame, rays, viewpoint)
        self._draw_labels(frame, viewpoint, size_px)

    def _draw_rays(self, frame: Frame, rays: Rays, viewpoint: Viewpoint) -> None:
        # Rays belong to the latest tick, so they are moved back to where their agents are drawn.
        now = frame.snapshot
        lag = np.stack([frame.x - now.x, frame.y - now.y], axis=1)
        (x, y), step = (rays.start + lag[np.searchsorted(now.id, rays.id)]).T, rays.end - rays.start
        rows = rows_at(x, y, rays.z + RAY_HEIGHT_M, np.arctan2(step[:, 1], step[:, 0]))
        range_m = np.linalg.norm(rows["place"] - viewpoint.at, axis=1)
        thickness_m = np.maximum(0.025, range_m * 0.0012) * np.where(rays.hit, 1.5, 1.0)
        rows["scale"] = np.stack([np.hypot(*step.T), thickness_m, thickness_m], axis=1)
        rows["colours"][:, 0] = np.where(rays.hit, HIT, CLEAR)
        self._rays.draw(rows[range_m < RANGE_M + viewpoint.height_m])

    def _draw_labels(self, frame: Frame, viewpoint: Viewpoint, size_px: tuple[int, int]) -> None:
        """Nearest first, leaving out any that would cover another or be cut by the edge."""
        self._labels.node().remove_all_children()
        placed: list[tuple[float, float, float]] = []
        for state, x, y in self._in_sight(frame, viewpoint, size_px):
            design, width_px = self._design(state)
            half = width_px / 2 + 1
            covers = any(
                abs(x - a) < half + w and abs(y - b) <= LABEL_HEIGHT_PX for a, b, w in placed
            )
            if half < x < size_px[0] - half and not covers and len(placed) < MOST_LABELS:
                placed.append((x, y, half))
                put(design.instance_under_node(self._labels, "label"), x - half, y)

    def _in_sight(
        self, frame: Frame, viewpoint: Viewpoint, size_px: tuple[int, int]
    ) -> Iterator[tuple[str, float, float]]:
        """The state of each agent in sight, and the pixel for the top middle of its label."""
        now, (width, height) = frame.snapshot, size_px
        tops_m = np.select([now.kind == kind for kind in TOP_M], list(TOP_M.values()), TALLEST_M)
        tops = np.stack([frame.x, frame.y, frame.z + tops_m], axis=1)
        right, up, depth_m = viewpoint.project(tops).T
        x_px, y_px = width / 2 + right * height, (0.5 - up) * height - LABEL_HEIGHT_PX
        framed = (x_px > 0) & (x_px < width) & (y_px > 0) & (y_px < height - LABEL_HEIGHT_PX)
        rows = np.flatnonzero(framed & (depth_m > 1) & (depth_m < RANGE_M + viewpoint.height_m))
        rows = rows[np.argsort(depth_m[rows])][: 3 * MOST_LABELS]
        rows = rows[
            ~self._skyline.hides(tops[rows] - np.outer(tops_m[rows], (0, 0, 0.5)), viewpoint.at)
        ]
        return zip(now.state[rows].tolist(), x_px[rows].tolist(), y_px[rows].tolist(), strict=True)

    def _design(self, state: str) -> tuple[NodePath, int]:
        if state not in self._designs:
            design = NodePath(state)
            text, width_px = add_text(design, state.replace("_", " "), LABEL_PX)
            put(text, 6, 14)
            add_panel(design, (width_px + 12, LABEL_HEIGHT_PX), state_colour(state), opacity=0.92)
            self._designs[state] = design, width_px + 12
        return self._designs[state]
