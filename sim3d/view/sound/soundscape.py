"""What is to be heard from a viewpoint: which clips, how loud, how fast and from where."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sim3d.view.playback.frames import Frame
from sim3d.view.render.mesh import Floats
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.sound.synthesis import DOORS_S

if TYPE_CHECKING:
    from sim3d.network.layout.shapes import Layout
    from sim3d.simulation import Snapshot

MOST_VEHICLES, MOST_CROSSINGS = 8, 2
NEAR_M, EARSHOT_M = 9.0, 260.0  # a sound is no louder for being nearer than the first
ENGINE, TYRES, BEEP, DOORS, RAIN, HUM = 0.35, 0.3, 0.16, 0.55, 0.4, 0.1  # gains, from close by
HEAVY_FROM_M, HEAVY = 6.0, 1.5
GEARS_MPS = np.array([0, 4.5, 8.5, 13, 19, 45])  # where each begins, and the last one ends
IN_FULL_SWING_MPS = 14.0
HUM_RADIUS_M, BUSY = 400.0, 25  # so many vehicles within it give the whole hum
LONGEST_STEP_S = 1.0  # a door that moves over a longer one was skipped past, not watched


class Voice(NamedTuple):
    clip: str
    owner: int  # which vehicle or crossing: a clip goes on unbroken while this stays the same
    gain: float
    rate: float = 1.0
    bearing: tuple[float, ...] = (0.0, 1.0, 0.0)  # a unit vector: right, ahead and up


class Soundscape:
    def __init__(self, layout: Layout) -> None:
        walks = [each for each in layout.crosswalks if each.signal and not each.is_diagonal]
        self._signals = [each.signal for each in walks]
        ends = [[(*each.start, each.z + 2.5), (*each.end, each.z + 2.5)] for each in walks]
        self._beepers = np.reshape(ends, (-1, 2, 3))
        self._last: Snapshot | None = None
        self._doors: dict[int, tuple[str, float]] = {}  # by bus: the clip, and its seconds left

    def hear(self, frame: Frame, ears: Viewpoint, wetness: float, seconds: float) -> list[Voice]:
        """`seconds` have passed since the last call. The gains sum to 1 at most, so never clip."""
        now = frame.snapshot
        # Width tells apart those with no engine, more quickly than their kinds do.
        vehicles = np.flatnonzero(now.width > 1)
        range_m = np.hypot(now.x[vehicles] - ears.x, now.y[vehicles] - ears.y)
        is_on = range_m < HUM_RADIUS_M + ears.height_m
        is_on[is_on] = now.state[vehicles[is_on]] != "parked"
        vehicles, range_m = vehicles[is_on], range_m[is_on]
        bustle = min(len(vehicles) / BUSY, 1.0)
        self._watch_doors(now, seconds)
        voices = [
            Voice("hum", 0, HUM * (0.25 + 0.75 * bustle**0.5) / (1 + ears.height_m / 1000)),
            Voice("rain", 0, RAIN * wetness),
            *_vehicles(frame, vehicles[range_m < EARSHOT_M], ears, wetness),
            *self._crossings(now, ears),
            *self._bus_doors(frame, ears),
        ]
        room = 1 / max(sum(each.gain for each in voices), 1.0)
        return [each._replace(gain=each.gain * room) for each in voices if each.gain > 0]

    def _crossings(self, now: Snapshot, ears: Viewpoint) -> Iterator[Voice]:
        """Each beeps during WALK, from the nearer of its two ends."""
        gains, bearings = _carried(self._beepers.reshape(-1, 3), ears)
        nearer = 2 * np.arange(len(self._beepers)) + gains.reshape(-1, 2).argmax(axis=1)
        heard = np.flatnonzero(gains[nearer] > 0).tolist()
        walking = [at for at in heard if now.signals[self._signals[at]] == "walk"]
        for at in sorted(walking, key=lambda at: -gains[nearer[at]])[:MOST_CROSSINGS]:
            yield Voice("beep", at, BEEP * gains[nearer[at]], 1.0, tuple(bearings[nearer[at]]))

    def _watch_doors(self, now: Snapshot, seconds: float) -> None:
        last, self._last = self._last, now
        self._doors = {
            bus: (clip, left_s - seconds)
            for bus, (clip, left_s) in self._doors.items()
            if left_s > seconds
        }
        if last is None or not 0 < now.time - last.time <= LONGEST_STEP_S:
            return
        were, are = (
            dict(zip(each.id[each.line >= 0].tolist(), each.doors[each.line >= 0], strict=True))
            for each in (last, now)
        )
        for bus in were.keys() & are.keys():
            if were[bus] == 0 < are[bus]:
                self._doors[bus] = "doors_opening", DOORS_S
            elif were[bus] == 1 > are[bus]:
                self._doors[bus] = "doors_closing", DOORS_S

    def _bus_doors(self, frame: Frame, ears: Viewpoint) -> Iterator[Voice]:
        for bus, (clip, _) in self._doors.items():
            if (row := frame.row_of(bus)) is not None:
                (gain,), (bearing,) = _carried(frame.poses([row]).places, ears)
                yield Voice(clip, bus, DOORS * gain, 1.0, tuple(bearing))


def _vehicles(frame: Frame, rows: np.ndarray, ears: Viewpoint, wetness: float) -> Iterator[Voice]:
    """The loudest few. One that stands with its hazard lights on has its engine off."""
    now = frame.snapshot
    carried, bearings = _carried(frame.poses(rows).places, ears)
    speed, is_heavy = now.speed[rows], now.length[rows] > HEAVY_FROM_M
    swing = np.minimum(speed / IN_FULL_SWING_MPS, 1)
    pull = np.clip(now.acceleration[rows] / 2, 0, 1)
    carried *= np.where(is_heavy, HEAVY, 1.0)
    is_running = ~now.hazard_lights[rows] | (speed > 0.1)
    engines = ENGINE * carried * (0.4 + 0.25 * swing + 0.35 * pull) * is_running
    tyres = TYRES * carried * swing**1.5
    # No two engines are quite in tune, or they would beat against each other.
    rates = _revs(speed) * (0.92 + 0.16 * (now.id[rows] * 0.618 % 1))
    for at in np.argsort(-(engines + tyres))[:MOST_VEHICLES].tolist():
        owner, bearing = int(now.id[rows[at]]), tuple(bearings[at])
        yield Voice("diesel" if is_heavy[at] else "engine", owner, engines[at], rates[at], bearing)
        clip = "wet_tyres" if wetness > 0.5 else "tyres"
        yield Voice(clip, owner, tyres[at], 0.6 + 0.4 * rates[at], bearing)


def _revs(speed: Floats) -> Floats:
    """A factor on an engine's pitch, which climbs through each gear and drops at the next."""
    gear, through = np.divmod(np.interp(speed, GEARS_MPS, range(len(GEARS_MPS))) * 0.9999, 1)
    lowest = np.where(gear, 1.15, 0.7)
    return lowest + through * (1.75 - lowest)


def _carried(places: Floats, ears: Viewpoint) -> tuple[Floats, Floats]:
    """The share of each sound that arrives, half at twice the distance, and its bearing."""
    offsets = (places - ears.at) @ ears.axes[[0, 2, 1]].T
    range_m = np.linalg.norm(offsets, axis=1)
    fading = np.clip(4 * (1 - range_m / EARSHOT_M), 0, 1)
    bearings = offsets / np.maximum(range_m, 1e-6)[:, None]
    return fading * NEAR_M / np.maximum(range_m, NEAR_M), bearings
