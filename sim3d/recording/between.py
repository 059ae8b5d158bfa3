"""Works out what a recording left out: the ticks that it skipped, and what early formats lack."""

import numpy as np

from sim3d.recording.formats import DETAILS, FLAGS
from sim3d.recording.pieces import Columns

EVEN = ("z", "pitch", "speed", "doors", "in_driveway")  # taken to change at a steady rate


def in_between(first: Columns, second: Columns, share: float, gap_s: float) -> Columns:
    """Those who are in both, so far of the way from one to the other."""
    _, old, new = np.intersect1d(first["id"], second["id"], True, return_indices=True)
    start = {name: column[old] for name, column in first.items()}
    end = {name: column[new] for name, column in second.items()}
    gone_m = end["distance"] - start["distance"]
    along = _share_of_way(share, start["speed"] * gap_s, end["speed"] * gap_s, gone_m)
    turn = (end["heading"] - start["heading"] + np.pi) % (2 * np.pi) - np.pi
    here, there = (each["x"] + 1j * each["y"] for each in (start, end))
    # A vehicle goes along its own length; a person also steps aside, and turns on the spot.
    drives, chord = start["kind"] != "pedestrian", there - here
    length_m = np.abs(chord) / np.cos(turn / 4) ** 2  # so that a steady turn is a circle's arc
    is_reversing = (chord * np.exp(-1j * (start["heading"] + turn / 2))).real < 0
    length_m[is_reversing] *= -1
    ways = [
        np.where(drives, length_m * np.exp(1j * each["heading"]), chord) for each in (start, end)
    ]
    place = here + _hermite(along, chord, *ways)
    heading = start["heading"] + turn * np.where(drives, along, share)
    return start | {
        **{name: start[name] + share * (end[name] - start[name]) for name in EVEN},
        "x": place.real,
        "y": place.imag,
        "heading": (heading + np.pi) % (2 * np.pi) - np.pi,
        "distance": start["distance"] + along * gone_m,
    }


def with_details(agents: Columns, beside: Columns | None, later_s: float) -> Columns:
    """Adds format 2's columns. Those that follow from motion come from another instant's.

    `later_s` is how long after that instant these agents are, and is negative if before it.
    """
    count = len(agents["id"])
    details = {name: np.full(count, missing) for name, (_, missing) in DETAILS.items()}
    if beside is not None:
        _, own, other = np.intersect1d(agents["id"], beside["id"], True, return_indices=True)
        east, north, rise, gain = (
            agents[name][own] - beside[name][other] for name in ("x", "y", "z", "speed")
        )
        gone_m, drives = np.hypot(east, north), agents["kind"][own] != "pedestrian"
        slope = np.arctan2(rise * np.sign(later_s), gone_m)
        details["distance"][own] = beside["distance"][other] + np.copysign(gone_m, later_s)
        details["acceleration"][own] = drives * gain / later_s
        details["pitch"][own] = drives * np.where(gone_m > 0.01, slope, beside["pitch"][other])
    return agents | details


def with_roles(agents: Columns) -> Columns:
    """Adds format 4's columns."""
    roles = np.where(agents["line"] >= 0, "bus", "vehicle")
    roles = np.where(agents["kind"] == "pedestrian", "pedestrian", roles)
    return agents | {"role": roles} | dict.fromkeys(FLAGS, np.zeros(len(roles), bool))


def _share_of_way(
    share: float, first_m: np.ndarray, last_m: np.ndarray, gone_m: np.ndarray
) -> np.ndarray:
    """By how far each would have gone at its first speed and at its last."""
    # Any steeper, and the curve would overshoot and come back.
    paces = (np.clip(each / np.maximum(gone_m, 1e-6), 0, 3) for each in (first_m, last_m))
    return _hermite(np.full(len(gone_m), share), np.ones(len(gone_m)), *paces)


def _hermite(t: np.ndarray, end: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The cubic from 0 to `end` with those slopes at its two ends."""
    return t * (t * (3 - 2 * t) * end + (1 - t) * ((1 - t) * first - t * last))
