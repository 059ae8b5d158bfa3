"""The level's vehicle types: drivers who get away from a queue as SUMO's would."""

import math
from functools import cache

from sim3d.importers.sumo.demand.model import Tally, VehicleType
from sim3d.importers.sumo.streets.places import Document
from sim3d.level.timetable import MAX_VEHICLE_TYPES
from sim3d.network.vehicle_kinds import VEHICLE_KINDS

# These were measured on one lane with a queue at a signal, in both programs at a step of 0.1 s.
DISCHARGE_MPS = 8.0
QUEUE_GAP_M = 2.3
DAWDLING_S = 0.2  # that SUMO's drivers add to their time gap, at a sigma of 1
LAG_S = 0.45  # that ours add
KEPT_SHARE = 0.6  # of their headway, by ours in a queue that pulls away
SHORTEST_HEADWAY_S = 0.8  # with a shorter one, ours get away no sooner
SAME_MPS2 = 3.6  # at which the two accelerations have the same effect

_LENGTHS_M = {kind.name: kind.length_m for kind in VEHICLE_KINDS}


def level_type(own: VehicleType, kind: str) -> Document:
    """SUMO's drivers accelerate in full until they close up. Ours ease off, so need more."""
    keys = {
        "top_speed_kmh": _within(3.6 * own.top_speed_mps, 5, 300),
        "speed_factor": _within(own.speed_factor, 0.3, 1.5),
        "speed_spread": _within(own.speed_spread, 0, 0.25),
    }
    if kind != "bicycle":
        keys["headway_s"] = _within(_headway_s(own, kind), SHORTEST_HEADWAY_S, 4)
        keys["acceleration_mps2"] = _within(math.sqrt(SAME_MPS2 * own.acceleration_mps2), 0.5, 3.2)
    return {"kind": kind} | keys


def _headway_s(own: VehicleType, kind: str) -> float:
    """Our headway that leaves SUMO's time from nose to nose."""
    longer_m = own.length_m + own.min_gap_m - _LENGTHS_M[kind] - QUEUE_GAP_M
    gap_s = own.tau_s + DAWDLING_S * min(own.sigma, 1) ** 2 + longer_m / DISCHARGE_MPS
    return (gap_s - LAG_S) / KEPT_SHARE


def _within(value: float, least: float, most: float) -> float:
    return round(min(max(value, least), most), 2)


class Types:
    """Those that come out alike share one. Names are short, as each departure repeats one."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._names: dict[tuple[tuple[str, object], ...], str] = {}
        self.name_of = cache(self._name_of)

    def entries(self) -> Document:
        return {name: dict(keys) for keys, name in self._names.items()}

    def _name_of(self, own: VehicleType, kind: str) -> str:
        keys = tuple(level_type(own, kind).items())
        if keys not in self._names and len(self._names) == MAX_VEHICLE_TYPES:
            self._tally.add("Vehicle types beyond the limit, with the usual drivers", own.name)
            return kind
        return self._names.setdefault(keys, f"{kind}{len(self._names) + 1}")
