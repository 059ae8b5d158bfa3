"""Snapshots made by hand, so that a test can pose exactly what it wants drawn."""

import numpy as np

from sim3d.network.kinds import PERSON_LENGTH_M, PERSON_WIDTH_M, VEHICLE_KINDS
from sim3d.simulation import Snapshot

SIZES = {kind.name: (kind.length_m, kind.width_m) for kind in VEHICLE_KINDS}
SIZES["pedestrian"] = PERSON_LENGTH_M, PERSON_WIDTH_M


def agent(kind="car", x=0.0, y=0.0, **columns):
    length, width = SIZES[kind]
    row = {"id": 1, "kind": kind, "x": x, "y": y, "length": length, "width": width}
    row |= dict.fromkeys(("z", "pitch", "heading", "acceleration", "distance"), 0.0)
    return row | {"speed": 1.3, "state": "driving", "indicator": 0, "blocked_by": -1} | columns


def snapshot(*agents, time=0.0, signals=None, obstacles=()):
    columns = {
        name: np.array([each[name] for each in agents], type(value))
        for name, value in agent().items()
    }
    return Snapshot(time=time, signals=signals or {}, obstacles=obstacles, **columns)
