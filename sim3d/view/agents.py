"""Mirrors vehicles, people and obstacles into instanced models."""

import numpy as np
import shapely
from numpy.typing import NDArray
from panda3d.core import NodePath

from sim3d.network.kinds import VEHICLE_KINDS
from sim3d.network.layout import Layout
from sim3d.network.scenery import Scenery
from sim3d.view import looks
from sim3d.view.cameras import Viewpoint
from sim3d.view.gates import people_gates, vehicle_gates
from sim3d.view.ground import KERB_HEIGHT_M
from sim3d.view.instances import Instances, Rows, rows_at
from sim3d.view.mesh import Floats
from sim3d.view.playback import Frame

Indices = NDArray[np.intp]

BRAKE, LEFT_INDICATOR, RIGHT_INDICATOR = 1, 2, 4
BLINK_S = 0.8
STRIDE_M = 1.45  # two steps
OBSTACLE_HEIGHT_M = 1.0
# Further off than this, they would be a few pixels. Without `fine`, both are cut by a third.
PERSON_RANGE_M, VEHICLE_RANGE_M = 450.0, 1200.0


class Agents:
    def __init__(self, parent: NodePath, layout: Layout, scenery: Scenery, *, fine: bool) -> None:
        self._reach = 1.0 if fine else 2 / 3
        self._vehicles = {kind: Instances(parent, kind.name, fine=fine) for kind in VEHICLE_KINDS}
        self._people = [Instances(parent, model, fine=fine) for model in looks.PERSON_MODELS]
        self._obstacles = Instances(parent, "obstacle", fine=fine)
        self._vehicle_gates = vehicle_gates(layout)
        self._people_gates = people_gates(layout)
        self._roadways = scenery.roadway, scenery.other_roadway
        shapely.prepare(self._roadways)

    def draw(self, frame: Frame, viewpoint: Viewpoint, aspect: float) -> None:
        now = frame.snapshot
        points = np.stack([frame.x, frame.y, frame.z], axis=1)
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
        rows = rows_at(frame.x[chosen], frame.y[chosen], frame.z[chosen], frame.heading[chosen])
        rows["colours"][:, 0] = looks.paint(now.id[chosen], kind)
        rows["distance"], rows["pitch"] = frame.distance[chosen], now.pitch[chosen]
        braking = (now.acceleration[chosen] < -0.4) | (now.speed[chosen] < 0.1)
        blink = (frame.time / BLINK_S + looks.chance(now.id[chosen], "blink")) % 1 < 0.55
        side = now.indicator[chosen] * blink
        rows["lamps"] = BRAKE * braking + LEFT_INDICATOR * (side > 0) + RIGHT_INDICATOR * (side < 0)
        rows["opacity"] = self._vehicle_gates.opacity(rows, now.length[chosen], now.speed[chosen])
        return rows

    def _person_rows(self, frame: Frame, chosen: Indices) -> Rows:
        now, ids = frame.snapshot, frame.snapshot.id[chosen]
        rows = rows_at(frame.x[chosen], frame.y[chosen], frame.z[chosen], frame.heading[chosen])
        rows["colours"], rows["scale"] = looks.outfits(ids), looks.builds(ids)
        phase = 2 * np.pi * (frame.distance[chosen] / STRIDE_M + looks.chance(ids, "step"))
        vigour = np.minimum(now.speed[chosen] / 1.3, 1.25)
        rows["swing"] = 0.42 * vigour * np.sin(phase)
        # A knee bends while its leg comes forward, most just after the foot has left the ground.
        lift = np.outer(np.cos(phase + 0.5), (1, -1))
        rows["knees"] = 0.8 * np.minimum(vigour, 1)[:, None] * np.maximum(lift, 0)
        rows["opacity"] = self._people_gates.opacity(rows, now.length[chosen], now.speed[chosen])
        rows["ground"] += self._kerb_m(rows)
        # The body dips as the legs part, which keeps the feet on the ground.
        rows["place"][:, 2] = rows["ground"] - 0.6 * (1 - np.cos(rows["swing"]))
        return rows

    def _obstacle_rows(self, frame: Frame) -> Rows:
        boxes = np.array(frame.snapshot.obstacles, np.float64).reshape(-1, 7)
        _, x, y, heading, length_m, width_m, z = boxes.T
        rows = rows_at(x, y, z, heading)
        rows["place"][:, 2] = rows["ground"] = z + self._kerb_m(rows)
        rows["scale"] = np.stack([length_m, width_m, np.full(len(x), OBSTACLE_HEIGHT_M)], axis=1)
        return rows

    def _kerb_m(self, rows: Rows) -> Floats:
        """The height above the road, averaged over a short step so that nobody jumps at a kerb."""
        steps_m = np.array([-0.15, 0.0, 0.15])[:, None, None]
        feet = rows["place"][:, :2] + rows["facing"] * steps_m
        level, other = (shapely.contains_xy(each, *feet.T).T for each in self._roadways)
        on_road = np.where(np.abs(rows["place"][:, 2]) < 0.01, level, other)
        return KERB_HEIGHT_M * (1 - on_road.mean(axis=0))
