"""People who are near enough for their models, and obstacles, which share their kerbs."""

import math

import numpy as np
from panda3d.core import NodePath

from sim3d.network.layout.shapes import Layout
from sim3d.network.tables.walkways import SEATS_M
from sim3d.view.agents.fading import people_gates
from sim3d.view.agents.footing import Footing
from sim3d.view.agents.looks import GREY_HAIR, LOOKS, OBSTACLE_HEIGHT_M, PERSON_MODELS, WARDROBE
from sim3d.view.agents.roles import RoleLooks, own_models
from sim3d.view.playback.frames import Frame, Poses
from sim3d.view.render.instances import Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Floats, Indices
from sim3d.view.render.models import SITTING_DOWN_M
from sim3d.view.world.ground import KERB_HEIGHT_M

STRIDE_M, SLOW_STRIDE_M = 1.45, 0.95  # two steps
USUAL_PACE_MPS = 1.3
HURRYING_LEAN, STOOP = -0.12, -0.07
CHATTING_M = 1.6  # companions this near turn towards each other
LOOK_ROUND_S, LOOK_ASIDE = 9.0, 1.0  # both ways and back; and how far, in radians
SEAT_WITHIN_M, SEAT_BACK_M, STOOL = 0.45, 0.06, 1  # the last is a bit of an instance's lamps
KERB_SEEN_M = 140.0  # as `Crowd` reckons range; further off, a step down is less than a pixel
FAR_OFF_M = 260.0  # likewise, at the best quality
SITTING = PERSON_MODELS.index("person_sitting")
WITH_CANE, FAR_OFF = (PERSON_MODELS.index(each) for each in ("person_with_cane", "person_far_off"))


class People:
    def __init__(
        self, parent: NodePath, layout: Layout, footing: Footing, kit: Kit, looks: RoleLooks
    ) -> None:
        # A user's model of "person" stands for every kind of person that they have not replaced.
        models = [
            "person" if kit.is_own("person") and not kit.is_own(model) else model
            for model in PERSON_MODELS
        ]
        node = parent.attach_new_node("people")
        node.set_shader_inputs(is_upright=1.0)
        self._instances = [Instances(node, model, kit) for model in models]
        self._of_roles = own_models(node, looks, kit, is_person=True)
        self._umbrellas = Instances(node, "umbrella", kit)
        self._obstacles = Instances(parent.get_parent(), "obstacle", kit)
        self._gates, self._kit = people_gates(layout), kit
        self._footing, self._seats = footing, _seats(layout)

    def draw(
        self, frame: Frame, chosen: Indices, tops: np.ndarray, range_m: Floats, wetness: float
    ) -> None:
        now, poses = frame.snapshot, frame.poses(chosen)
        ids, is_slow, speed = now.id[chosen], now.is_slow[chosen], now.speed[chosen]
        looks = ids % WARDROBE
        sits, glances = now.is_sitting[chosen], _glances(frame, chosen, poses)
        rows = rows_at(poses.x, poses.y, poses.z, poses.heading + glances * ~sits)
        rows["distance"] = _looking_about(frame.time, looks, speed) * (1 - np.abs(glances))
        rows["colours"][:, 0], rows["colours"][:, 1:] = tops, LOOKS.outfit[looks]
        rows["colours"][is_slow, 3], rows["scale"] = GREY_HAIR, LOOKS.build[looks]
        rows["opacity"] = self._gates.opacity(rows, now.length[chosen], speed)
        is_close = range_m < KERB_SEEN_M
        rows["ground"][~is_close] += KERB_HEIGHT_M
        rows["ground"][is_close] += self._footing.under_feet(rows[is_close])
        strides = poses.distance / np.where(is_slow, SLOW_STRIDE_M, STRIDE_M) + LOOKS.phase[looks]
        hurries = now.state[chosen] == "hurrying"
        _walk(
            rows, 2 * np.pi * strides, np.minimum(speed / USUAL_PACE_MPS, 1.2) * (1 + hurries / 10)
        )
        rows["pitch"] = STOOP * is_slow + HURRYING_LEAN * hurries * np.minimum(speed, 1)
        if sits.any():
            rows[sits] = self._seated(rows[sits])

        models = np.where(is_slow, WITH_CANE, LOOKS.model[looks])
        models[range_m > FAR_OFF_M * self._kit.quality.reach] = FAR_OFF
        for role, instances in self._of_roles.items():
            plays = (now.role[chosen] == role) & ~sits
            instances.draw(rows[plays], ids[plays])
            models[plays] = -1
        models[sits] = SITTING
        for model, instances in enumerate(self._instances):
            has_it = models == model
            instances.draw(rows[has_it], ids[has_it])
        rows["place"][sits, 2] -= SITTING_DOWN_M
        self._draw_umbrellas(rows, ids, wetness)
        self._draw_obstacles(frame)

    def _seated(self, rows: Rows) -> Rows:
        """Squarely on a bench's seat; or, where there is none, on a stool."""
        rows["pitch"], rows["lamps"] = 0, STOOL
        rows["place"][:, 2] = rows["ground"]
        if len(self._seats):
            apart_m = np.linalg.norm(rows["place"][:, None, :2] - self._seats[:, :2], axis=2)
            has_seat = apart_m.min(axis=1) < SEAT_WITHIN_M
            seats = self._seats[apart_m.argmin(axis=1)[has_seat]]
            rows["place"][has_seat, :2] = seats[:, :2] - SEAT_BACK_M * seats[:, 2:]
            rows["facing"][has_seat], rows["lamps"][has_seat] = seats[:, 2:], 0
        return rows

    def _draw_umbrellas(self, rows: Rows, ids: np.ndarray, wetness: float) -> None:
        """They go up one by one as the rain sets in."""
        looks = ids % WARDROBE
        colours = LOOKS.umbrella[looks]
        is_up = (colours > 0) & (LOOKS.phase[looks] < wetness)
        rows = rows[is_up]
        rows["colours"][:, 1] = colours[is_up]
        self._umbrellas.draw(rows, ids[is_up])

    def _draw_obstacles(self, frame: Frame) -> None:
        if frame.snapshot.obstacles or self._obstacles.count:
            boxes = np.array(frame.snapshot.obstacles, np.float64).reshape(-1, 7)
            _, x, y, heading, length_m, width_m, z = boxes.T
            rows = rows_at(x, y, z, heading)
            rows["ground"] += self._footing.under_feet(rows)
            rows["place"][:, 2] = rows["ground"]
            rows["scale"] = np.c_[length_m, width_m, np.full(len(x), OBSTACLE_HEIGHT_M)]
            self._obstacles.draw(rows)


def _seats(layout: Layout) -> Floats:
    """Rows of x, y and the direction faced."""
    seats = []
    for bench in layout.benches:
        (x, y), cos, sin = bench.at, math.cos(bench.heading), math.sin(bench.heading)
        seats += [(x - sin * aside_m, y + cos * aside_m, cos, sin) for aside_m in SEATS_M]
    return np.reshape(seats, (-1, 4))


def _looking_about(time_s: float, looks: np.ndarray, speed: Floats) -> Floats:
    """How far the head of each is turned. Those who stand look left, ahead and right by turns."""
    phase = LOOKS.phase[looks]
    wave = np.sin(2 * np.pi * (time_s / LOOK_ROUND_S * (0.8 + 0.4 * (7 * phase % 1)) + phase))
    aside = np.sign(wave) * np.clip(2.5 * np.abs(wave) - 0.9, 0, 1)
    return LOOK_ASIDE * np.sin(aside * np.pi / 2) * np.clip(1 - speed / 0.4, 0, 1)


def _walk(rows: Rows, phase: Floats, vigour: Floats) -> None:
    rows["swing"] = swing = 0.42 * vigour * np.sin(phase)
    # A knee bends while its leg comes forward, most just after the foot has left the ground.
    lift = 0.8 * vigour * np.cos(phase + 0.5)
    rows["knees"][:, 0], rows["knees"][:, 1] = np.maximum(lift, 0), np.maximum(-lift, 0)
    # The body dips as the legs part, which keeps the feet on the ground.
    rows["place"][:, 2] = rows["ground"] - 0.6 * (1 - np.cos(swing))


def _glances(frame: Frame, chosen: Indices, poses: Poses) -> Floats:
    """How far each turns to a companion: a little while walking, and more while they stand."""
    now, turns = frame.snapshot, np.zeros(len(chosen))
    paired = np.flatnonzero(now.companion[chosen] >= 0)
    if len(paired):
        own = chosen[paired]
        other = np.minimum(np.searchsorted(now.id, now.companion[own]), len(now) - 1)
        east, north = now.x[other] - now.x[own], now.y[other] - now.y[own]
        aside = np.sin(np.arctan2(north, east) - poses.heading[paired])
        closeness = np.clip(2 * (CHATTING_M - np.hypot(east, north)), 0, 1)
        closeness *= now.id[other] == now.companion[own]
        turns[paired] = aside * closeness * np.maximum(0.2, 0.8 - now.speed[own])
    return turns
