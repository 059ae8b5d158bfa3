"""Mirrors vehicles, people and obstacles into instanced models."""

import numpy as np
import shapely
from numpy.typing import NDArray
from panda3d.core import NodePath
from shapely.geometry.base import BaseGeometry

from sim3d.network.kinds import VEHICLE_KINDS
from sim3d.network.layout import Layout
from sim3d.view import looks
from sim3d.view.cameras import Viewpoint
from sim3d.view.ground import KERB_HEIGHT_M
from sim3d.view.instances import Instances, Rows, rows_at
from sim3d.view.mesh import Floats
from sim3d.view.playback import Frame

Indices = NDArray[np.intp]

BRAKE, LEFT_INDICATOR, RIGHT_INDICATOR = 1, 2, 4
BLINK_S = 0.8
STRIDE_M = 1.45  # two steps
GATE_FADE_M = 5.0
OBSTACLE_HEIGHT_M = 1.0
# Further off than this, they would be a few pixels. Without `fine`, both are cut by a third.
PERSON_RANGE_M, VEHICLE_RANGE_M = 450.0, 1200.0


class Agents:
    def __init__(
        self, parent: NodePath, layout: Layout, roadway: BaseGeometry, *, fine: bool
    ) -> None:
        self._reach = 1.0 if fine else 2 / 3
        self._vehicles = {kind: Instances(parent, kind.name, fine=fine) for kind in VEHICLE_KINDS}
        self._people = [Instances(parent, model, fine=fine) for model in looks.PERSON_MODELS]
        self._obstacles = Instances(parent, "obstacle", fine=fine)
        self._gates = np.array([gate.at for gate in layout.gates]).reshape(-1, 2)
        self._roadway = roadway
        shapely.prepare(roadway)

    def draw(self, frame: Frame, viewpoint: Viewpoint, aspect: float) -> None:
        now = frame.snapshot
        points = np.stack([frame.x, frame.y, now.z], axis=1)
        seen = viewpoint.sees(points, aspect, radius_m=9.0)
        range_m = np.linalg.norm(points - viewpoint.at, axis=1) / self._reach
        for kind, instances in self._vehicles.items():
            chosen = np.flatnonzero(seen & (range_m < VEHICLE_RANGE_M) & (now.kind == kind.name))
            rows = self._vehicle_rows(frame, chosen, kind.name)
            rows["scale"][:, 0] = now.length[chosen] / kind.length_m
            rows["scale"][:, 1] = now.width[chosen] / kind.width_m
            instances.draw(rows)
        chosen = np.flatnonzero(seen & (range_m < PERSON_RANGE_M) & (now.kind == "pedestrian"))
        rows, models = self._person_rows(frame, chosen), looks.person_models(now.id[chosen])
        for model, instances in enumerate(self._people):
            instances.draw(rows[models == model])
        self._obstacles.draw(self._obstacle_rows(frame))

    def _vehicle_rows(self, frame: Frame, chosen: Indices, kind: str) -> Rows:
        now = frame.snapshot
        rows = rows_at(frame.x[chosen], frame.y[chosen], now.z[chosen], frame.heading[chosen])
        rows["colours"][:, 0] = looks.paint(now.id[chosen], kind)
        rows["distance"] = frame.distance[chosen]
        braking = (now.acceleration[chosen] < -0.4) | (now.speed[chosen] < 0.1)
        blink = (frame.time / BLINK_S + looks.chance(now.id[chosen], "blink")) % 1 < 0.55
        side = now.indicator[chosen] * blink
        rows["lamps"] = BRAKE * braking + LEFT_INDICATOR * (side > 0) + RIGHT_INDICATOR * (side < 0)
        if len(self._gates) and len(chosen):
            rows["opacity"] = self._opacity(
                rows["place"][:, :2], now.length[chosen], now.speed[chosen]
            )
        return rows

    def _opacity(self, places: Floats, length_m: Floats, speed: Floats) -> Floats:
        """Vehicles fade as they pass a gate, instead of popping. One at rest is solid."""
        gate_m = np.linalg.norm(places[:, None] - self._gates, axis=2).min(axis=1)
        return np.maximum((gate_m - length_m / 2 - 1.0) / GATE_FADE_M, 1 - speed / 2)

    def _person_rows(self, frame: Frame, chosen: Indices) -> Rows:
        now, ids = frame.snapshot, frame.snapshot.id[chosen]
        rows = rows_at(frame.x[chosen], frame.y[chosen], now.z[chosen], frame.heading[chosen])
        rows["colours"], rows["scale"] = looks.outfits(ids), looks.builds(ids)
        phase = 2 * np.pi * (frame.distance[chosen] / STRIDE_M + looks.chance(ids, "step"))
        vigour = np.minimum(now.speed[chosen] / 1.3, 1.25)
        rows["swing"] = 0.42 * vigour * np.sin(phase)
        # A knee bends while its leg comes forward, most just after the foot has left the ground.
        lift = np.outer(np.cos(phase + 0.5), (1, -1))
        rows["knees"] = 0.8 * np.minimum(vigour, 1)[:, None] * np.maximum(lift, 0)
        # The body dips as the legs part, which keeps the feet on the ground.
        rows["place"][:, 2] += self._ground_m(rows) - 0.6 * (1 - np.cos(rows["swing"]))
        return rows

    def _obstacle_rows(self, frame: Frame) -> Rows:
        boxes = np.array(frame.snapshot.obstacles, np.float64).reshape(-1, 6)
        _, x, y, heading, length_m, width_m = boxes.T
        rows = rows_at(x, y, 0.0, heading)
        rows["place"][:, 2] = self._ground_m(rows)
        rows["scale"] = np.stack([length_m, width_m, np.full(len(x), OBSTACLE_HEIGHT_M)], axis=1)
        return rows

    def _ground_m(self, rows: Rows) -> Floats:
        """The height underfoot, averaged over a short step so that nobody jumps at a kerb."""
        steps_m = np.array([-0.15, 0.0, 0.15])[:, None, None]
        feet = rows["place"][:, :2] + rows["facing"] * steps_m
        on_road = shapely.contains_xy(self._roadway, feet[..., 0], feet[..., 1])
        return KERB_HEIGHT_M * (1 - on_road.mean(axis=0))
