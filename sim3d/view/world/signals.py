"""Lights the lamps of vehicle and pedestrian signals, and counts down the time to cross."""

import math
from collections.abc import Mapping

import numpy as np
from panda3d.core import NodePath

from sim3d.scenery import Light
from sim3d.view.playback.frames import Frame
from sim3d.view.render.instances import FIRST_SWITCH, Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.world.ground import KERB_HEIGHT_M
from sim3d.view.world.lamplight import dimmed, glows

# Bits, as the lamps' materials are numbered in models.py. The hand is the red lamp.
LAMPS = {"red": 1, "yellow": 2, "green": 4, "dont_walk": 1, "flashing": 1, "walk": 4}
# The bars of each digit: a bit for each, clockwise from the top, then the middle.
DIGITS = (0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F)
# By those bits: the height and the colour of each lamp's halo.
HEAD_HALOS = {1: (0.39, 0xFF2B20), 2: (0.0, 0xFFC21A), 4: (-0.39, 0x1FFF8A)}
WALK_HALOS = {1: (3.09, 0x803008), 4: (2.53, 0x607070)}
FLASH_S = 1.0
RANGE_M = 450.0


def lit_lamps(state: str, time_s: float, left_s: float | None = None) -> int:
    if state != "flashing":
        return LAMPS.get(state, 0)
    hand = LAMPS[state] * (time_s % FLASH_S < FLASH_S / 2)
    if left_s is None:
        return hand
    tens, ones = divmod(min(math.ceil(left_s - 1e-6), 99), 10)
    return hand + FIRST_SWITCH * (DIGITS[ones] + (DIGITS[tens] << 7 if tens > 0 else 0))


class SignalHeads:
    """All the heads of one model."""

    def __init__(self, parent: NodePath, model: str, lights: list[Light], kit: Kit) -> None:
        own = [light for light in lights if light.model == model]
        places = [(light.x, light.y, light.z + KERB_HEIGHT_M, light.heading) for light in own]
        self._rows = rows_at(*np.reshape(places, (-1, 4)).T)
        self._rows["place"][:, 2] += [light.hung_m for light in own]
        self._shown = self._rows[:0]
        self._signals = [light.signal for light in own]
        self._halos = WALK_HALOS if model == "pedestrian_signal" else HEAD_HALOS
        self._instances, self._kit = Instances(parent, model, kit, reflection=False), kit

    def draw(
        self, frame: Frame, viewpoint: Viewpoint, aspect: float, countdowns: Mapping[str, float]
    ) -> None:
        states, time_s = frame.snapshot.signals, frame.time
        is_seen, depth_m = viewpoint.sift(self._rows["place"].T, aspect, radius_m=7.0)
        range_m = RANGE_M * self._kit.quality.reach * viewpoint.magnification
        chosen = np.flatnonzero(is_seen & (depth_m < range_m + viewpoint.height_m / 2))
        self._shown = self._rows[chosen]
        self._shown["lamps"] = [
            lit_lamps(states[signal], time_s, countdowns.get(signal))
            for signal in map(self._signals.__getitem__, chosen.tolist())
        ]
        self._instances.draw(self._shown)

    def halos(self, dark: float) -> list[Rows]:
        lamps = self._shown["lamps"].astype(int)
        return [
            dimmed(glows(self._shown[lamps & bit > 0], (0.3, 0, up_m), 0.9, colour), dark)
            for bit, (up_m, colour) in self._halos.items()
        ]
