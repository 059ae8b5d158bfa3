"""Snapshots made by hand, so that a test can pose exactly what it wants drawn."""

import numpy as np

from sim3d.network.vehicle_kinds import PERSON_LENGTH_M, PERSON_WIDTH_M, VEHICLE_KINDS
from sim3d.simulation import Snapshot
from sim3d.view.playback.frames import still
from sim3d.view.playback.source import Source

SIZES = {kind.name: (kind.length_m, kind.width_m) for kind in VEHICLE_KINDS}
SIZES["pedestrian"] = PERSON_LENGTH_M, PERSON_WIDTH_M


def agent(kind="car", x=0.0, y=0.0, **columns):
    length, width = SIZES[kind]
    row = {"id": 1, "kind": kind, "x": x, "y": y, "length": length, "width": width}
    row |= dict.fromkeys(("z", "pitch", "heading", "acceleration", "distance", "in_driveway"), 0.0)
    row |= {"hazard_lights": False, "line": -1, "doors": 0.0, "passengers": 0}
    row |= {
        "is_slow": False,
        "companion": -1,
        "role": "pedestrian" if kind == "pedestrian" else "vehicle",
    }
    row |= dict.fromkeys(("beacon", "emergency_stop", "is_sitting"), False)
    return row | {"speed": 1.3, "state": "driving", "indicator": 0, "blocked_by": -1} | columns


def snapshot(
    *agents, time=0.0, signals=None, obstacles=(), is_raining=False, road_quality=(), closed=()
):
    columns = {
        name: np.array([each[name] for each in agents], type(value))
        for name, value in agent().items()
    }
    columns |= {"is_raining": is_raining, "road_quality": np.array(road_quality, float)}
    return Snapshot(
        time=time, signals=signals or {}, obstacles=obstacles, closed_roads=closed, **columns
    )


class Posed(Source):
    """A source with no simulation, which shows whatever it was last given."""

    def __init__(self, layout):
        super().__init__("Posed", layout)
        self.pose()

    def pose(self, *agents, signals="red", quality=1.0, left_s=None, rays=None, **others):
        """`signals` is one state for them all, or those that are not red."""
        names = self.layout.signals
        signals = dict.fromkeys(names, signals) if isinstance(signals, str) else signals
        signals = dict.fromkeys(names, "red") | signals
        qualities = np.broadcast_to(quality, len(self.layout.streets))
        self._frame = still(snapshot(*agents, signals=signals, road_quality=qualities, **others))
        self._rays = rays
        self._countdowns = {} if left_s is None else dict.fromkeys(names, left_s)

    def frame(self):
        return self._frame

    def advance(self, wall_s):
        pass

    def countdowns(self):
        return self._countdowns

    def rays(self):
        return self._rays
