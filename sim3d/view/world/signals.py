"""Lights the lamps of signals and of crossings' beacons, and counts down the time to cross."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from panda3d.core import NodePath

from sim3d.scenery import Light, Scenery
from sim3d.scenery.crossings import Crossing, crossings_of
from sim3d.view.playback.frames import Frame
from sim3d.view.render.instances import FIRST_SWITCH, Instances, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.world.ground import KERB_HEIGHT_M
from sim3d.view.world.lamplight import INDICATOR, dimmed, glows

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

# Bits, as the lamps' materials are numbered in models.py. The hand is the red lamp.
LAMPS = {"red": 1, "yellow": 2, "green": 4, "dont_walk": 1, "flashing": 1, "walk": 4}
# The bars of each digit: a bit for each, clockwise from the top, then the middle.
DIGITS = (0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F)
# By those bits: the height and the colour of each lamp's halo.
HEAD_HALOS = {1: (0.39, 0xFF2B20), 2: (0.0, 0xFFC21A), 4: (-0.39, 0x1FFF8A)}
WALK_HALOS = {1: (3.09, 0x803008), 4: (2.53, 0x607070)}
FIGURE_HALOS = {1: (3.08, 0x801510), 4: (2.53, 0x108045)}
FLASH_S, BEACON_S = 1.0, 0.8
WAITS_WITHIN_M = 2.5  # of the kerb
RANGE_M = 450.0


def state_to_show(signal: str, states: Mapping[str, str], oncoming: Mapping[str, str]) -> str:
    """A green arrow would promise a clear way, so one that must give way flashes yellow."""
    is_opposed = signal in oncoming and states[oncoming[signal]] != "red"
    return "permitted" if is_opposed and states[signal] == "green" else states[signal]


def lit_lamps(state: str, time_s: float, left_s: float | None = None) -> int:
    if state == "permitted":
        return LAMPS["yellow"] * (time_s % FLASH_S < FLASH_S / 2)
    if state != "flashing":
        return LAMPS.get(state, 0)
    hand = LAMPS[state] * (time_s % FLASH_S < FLASH_S / 2)
    if left_s is None:
        return hand
    tens, ones = divmod(min(math.ceil(left_s - 1e-6), 99), 10)
    return hand + FIRST_SWITCH * (DIGITS[ones] + (DIGITS[tens] << 7 if tens > 0 else 0))


def lit_figures(state: str, time_s: float, left_s: float | None = None) -> int:
    """Of a red and a green man. The green one flashes, and there is no countdown."""
    if state == "flashing":
        return LAMPS["walk"] * (time_s % FLASH_S < FLASH_S / 2)
    return LAMPS.get(state, 0)


class SignalHeads:
    """All the heads of one model."""

    def __init__(
        self,
        parent: NodePath,
        model: str,
        lights: list[Light],
        kit: Kit,
        oncoming: Mapping[str, str],
    ) -> None:
        own = [light for light in lights if light.model == model]
        places = [(light.x, light.y, light.z + KERB_HEIGHT_M, light.heading) for light in own]
        self._rows = rows_at(*np.reshape(places, (-1, 4)).T)
        self._rows["place"][:, 2] += [light.hung_m for light in own]
        self._shown = self._rows[:0]
        self._signals = [light.signal for light in own]
        self._oncoming = oncoming
        self._halos = WALK_HALOS if model == "pedestrian_signal" else HEAD_HALOS
        self._lit = lit_lamps
        if model.endswith("/pedestrian_signal"):
            self._halos, self._lit = FIGURE_HALOS, lit_figures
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
            self._lit(state_to_show(signal, states, self._oncoming), time_s, countdowns.get(signal))
            for signal in map(self._signals.__getitem__, chosen.tolist())
        ]
        self._instances.draw(self._shown)

    def halos(self, dark: float) -> list[Rows]:
        lamps = self._shown["lamps"].astype(int)
        return [
            dimmed(glows(self._shown[lamps & bit > 0], (0.3, 0, up_m), 0.9, colour), dark)
            for bit, (up_m, colour) in self._halos.items()
        ]


class CrossingBeacons:
    """They flash while someone waits at their crossing or is on it."""

    def __init__(self, parent: NodePath, scenery: Scenery, kit: Kit) -> None:
        lights = scenery.beacons
        places = [(light.x, light.y, light.z + KERB_HEIGHT_M, light.heading) for light in lights]
        self._rows = rows_at(*np.reshape(places, (-1, 4)).T)
        indices, self._own = np.unique([int(each.signal) for each in lights], return_inverse=True)
        every = crossings_of(scenery.layout) if lights else []
        self._crossings = [every[index] for index in indices]
        self._instances = Instances(parent, "crossing_beacon", kit, reflection=False)
        self._snapshot: Snapshot | None = None
        self._is_lit = np.zeros(len(lights), bool)
        self.halos: list[Rows] = []

    def draw(self, frame: Frame) -> None:
        if not self._crossings:
            return
        if frame.snapshot is not self._snapshot:
            self._snapshot = now = frame.snapshot
            self._is_lit = np.array([_is_in_use(each, now) for each in self._crossings])[self._own]
        is_left = frame.time % BEACON_S < BEACON_S / 2
        self._rows["lamps"] = self._is_lit * (1 if is_left else 2)
        self._instances.draw(self._rows)
        halos = glows(self._rows[self._is_lit], (0, 0.2 if is_left else -0.2, 2.23), 0.7, INDICATOR)
        halos["facing"] = 0
        self.halos = [halos] if len(halos) else []


def _is_in_use(crossing: Crossing, now: Snapshot) -> bool:
    """Those who walk past its ends do not count."""
    (x, y), (cos, sin) = crossing.middle
    east, north = now.x - x, now.y - y
    beyond_m = np.abs(east * cos + north * sin) - crossing.span_m / 2
    is_there = np.abs(north * cos - east * sin) < crossing.width_m / 2 + 0.3
    is_there &= beyond_m < np.where(now.speed < 0.3, WAITS_WITHIN_M, 0.6)
    is_there &= np.abs(now.z - crossing.z) < 2
    return bool((now.kind[is_there] == "pedestrian").any())
