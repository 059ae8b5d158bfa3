"""Lights the lamps of vehicle and pedestrian signals."""

import numpy as np
from panda3d.core import NodePath

from sim3d.network.scenery import Light
from sim3d.view.cameras import Viewpoint
from sim3d.view.ground import KERB_HEIGHT_M
from sim3d.view.instances import Instances, rows_at
from sim3d.view.playback import Frame

# Bits, as the lamps' materials are numbered in models.py. The hand is the red lamp.
LAMPS = {"red": 1, "yellow": 2, "green": 4, "dont_walk": 1, "flashing": 1, "walk": 4}
FLASH_S = 1.0
RANGE_M = 300.0


def lit_lamps(state: str, time_s: float) -> int:
    if state == "flashing" and time_s % FLASH_S >= FLASH_S / 2:
        return 0
    return LAMPS.get(state, 0)


class SignalHeads:
    """All the heads of one model."""

    def __init__(self, parent: NodePath, model: str, lights: list[Light], *, fine: bool) -> None:
        own = [light for light in lights if light.model == model]
        places = [(light.x, light.y, light.z + KERB_HEIGHT_M, light.heading) for light in own]
        self._rows = rows_at(*np.reshape(places, (-1, 4)).T)
        self._rows["place"][:, 2] += [light.hung_m for light in own]
        self._signals = [light.signal for light in own]
        self._instances = Instances(parent, model, fine=fine)

    def draw(self, frame: Frame, viewpoint: Viewpoint, aspect: float) -> None:
        places, states = self._rows["place"], frame.snapshot.signals
        near = np.linalg.norm(places - viewpoint.at, axis=1) < RANGE_M + viewpoint.height_m / 2
        chosen = np.flatnonzero(near & viewpoint.sees(places, aspect, radius_m=7.0))
        rows = self._rows[chosen]
        rows["lamps"] = [lit_lamps(states[self._signals[index]], frame.time) for index in chosen]
        self._instances.draw(rows)
