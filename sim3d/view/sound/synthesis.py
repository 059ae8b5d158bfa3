"""Makes every sound from sines and noise. Each peaks at 1, and is the same every time.

A loop is built from frequencies that fit it a whole number of times, so it has no seam.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]  # one column for a sound with a place, and two for one all round

RATE_HZ = 32_000
BEEP_HZ, BEEPS_PER_S = 880, 4
DOORS_S, AT_REST_S = 1.8, 1.4  # how long their clips last, and when in them the doors stop


def clip(name: str) -> Samples:
    samples = CLIPS[name](np.random.default_rng(list(name.encode())))
    return (samples / np.abs(samples).max()).reshape(len(samples), -1)


def _times(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE_HZ)) / RATE_HZ


def _noise(random: np.random.Generator, seconds: float, low_hz: float, high_hz: float) -> Samples:
    """Of unit power, and falling away softly on each side of a band."""
    noise = _banded(random.standard_normal(len(_times(seconds))), low_hz, high_hz)
    return noise / noise.std()


def _banded(samples: Samples, low_hz: float, high_hz: float) -> Samples:
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    gains = hz**2 / (hz**2 + low_hz**2) * high_hz**2 / (hz**2 + high_hz**2)
    return np.fft.irfft(np.fft.rfft(samples) * gains, len(samples))


def _swell(t: Samples, start_s: float, rise_s: float, fall_s: float) -> Samples:
    """Nothing, then a smooth rise, then a decay."""
    since_s = np.maximum(t - start_s, 0)
    return np.sin(np.pi / 2 * np.minimum(since_s / rise_s, 1)) ** 2 * np.exp(-since_s / fall_s)


def _tone(t: Samples, hz: float) -> Samples:
    return np.sin(2 * np.pi * hz * t)


def _ending_in_silence(samples: Samples) -> Samples:
    left_s = np.arange(len(samples))[::-1] / RATE_HZ
    return samples * np.minimum(left_s / 0.05, 1)


def _engine(firing_hz: int, knock: float, random: np.random.Generator) -> Samples:
    """Harmonics of the firing rate, weaker ones between them from uneven cylinders, and a rasp."""
    t = _times(2)
    orders = np.arange(1, 33)[:, None] / 2
    # They are strongest well above the firing rate, which small loudspeakers cannot make.
    strengths = np.where(orders % 1, 0.3, 1.0) * orders**0.5 / (1 + (orders / 4) ** 2)
    turns = orders * firing_hz * t + random.random(orders.shape)
    tones = (strengths * np.sin(2 * np.pi * turns)).sum(axis=0)
    strokes = (0.5 + 0.5 * _tone(t, firing_hz)) ** 3
    flutter, rasp = _noise(random, 2, 2, 9), _noise(random, 2, 250, 1400)
    return tones * (1 + 0.08 * flutter) + knock * strokes * rasp


def _tyres(low_hz: float, high_hz: float, random: np.random.Generator) -> Samples:
    return _noise(random, 3, low_hz, high_hz)


def _beep(random: np.random.Generator) -> Samples:
    t = _times(2)
    within_s = t % (1 / BEEPS_PER_S)
    gate = np.clip(np.minimum(within_s, 0.11 - within_s) / 0.012, 0, 1)
    return np.sin(np.pi / 2 * gate) ** 2 * (_tone(t, BEEP_HZ) + 0.15 * _tone(t, 3 * BEEP_HZ))


def _doors_opening(random: np.random.Generator) -> Samples:
    """Air escapes, and the leaves roll back to their stops."""
    t = _times(DOORS_S)
    hiss = _noise(random, DOORS_S, 2200, 5500) * _swell(t, 0, 0.03, 0.25)
    roll = _noise(random, DOORS_S, 150, 500) * _swell(t, 0.15, 0.3, 0.6)
    return _ending_in_silence(
        hiss + 0.5 * roll + 1.5 * _tone(t, 120) * _swell(t, AT_REST_S, 0.006, 0.05)
    )


def _doors_closing(random: np.random.Generator) -> Samples:
    """A chime of two notes, a puff of air, and a thud."""
    t = _times(DOORS_S)
    chime = _tone(t, 1319) * _swell(t, 0, 0.01, 0.16) + _tone(t, 1047) * _swell(t, 0.25, 0.01, 0.2)
    hiss = _noise(random, DOORS_S, 2000, 5000) * _swell(t, 0.45, 0.1, 0.2)
    thud = (_tone(t, 95) + 0.4 * _noise(random, DOORS_S, 100, 600)) * _swell(
        t, AT_REST_S, 0.005, 0.06
    )
    return _ending_in_silence(0.6 * chime + 0.3 * hiss + thud)


def _rain(random: np.random.Generator) -> Samples:
    """A steady wash, and the patter of drops close by."""
    count = len(_times(7))
    drops = (random.random(count) < 220 / RATE_HZ) * random.uniform(-1, 1, count) ** 3
    patter = _banded(drops, 1500, 3500)
    return _noise(random, 7, 700, 5000) + 0.45 * patter / patter.std()


def _hum(random: np.random.Generator) -> Samples:
    """Traffic too far off to tell apart, which comes and goes."""
    far = _noise(random, 11, 250, 700) * (1 + 0.25 * _noise(random, 11, 0.1, 0.4))
    return _noise(random, 11, 50, 190) + 0.35 * far


def _all_round(
    make: Callable[[np.random.Generator], Samples], random: np.random.Generator
) -> Samples:
    return np.c_[make(random), make(random)]


CLIPS: dict[str, Callable[[np.random.Generator], Samples]] = {
    "engine": partial(_engine, 60, 0.8),
    "diesel": partial(_engine, 42, 2.2),
    "tyres": partial(_tyres, 350, 1300),
    "wet_tyres": partial(_tyres, 900, 4500),
    "beep": _beep,
    "doors_opening": _doors_opening,
    "doors_closing": _doors_closing,
    "rain": partial(_all_round, _rain),
    "hum": partial(_all_round, _hum),
}
PLAYED_ONCE = ("doors_opening", "doors_closing")
