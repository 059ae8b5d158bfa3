"""Packs single trips: their times, their vehicle types, and the deliveries on their routes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.level.timetable import Delivery, VehicleType
from sim3d.network.kerbside.stops import NEAR_ROAD_M
from sim3d.network.tables.routes import Way, first_steps, steps_at
from sim3d.network.tables.rows import DEPARTURE, KERB_USE, KINDS, VEHICLE_TYPE, Rows, Tables
from sim3d.network.vehicle_kinds import HEADWAY_S, VEHICLE_KINDS

_KIND_INDEX = {kind.name: index for index, kind in enumerate(VEHICLE_KINDS)}
ROUNDING_S = 1e-7  # so that one who is due at a tick comes in that tick


class Timetables:
    """Adds to the table of departures."""

    def __init__(self, level: Level, before: Table) -> None:
        self._before, self._first_tick_s = before, level.settings.tick_s
        self._rows: list[tuple[float, int, int]] = []
        self._types = {name: (kind, NONE) for name, kind in _KIND_INDEX.items()}
        for row, (name, spec) in enumerate(level.vehicle_types.items()):
            self._types[name] = _KIND_INDEX[spec.kind], row

    def add(self, times_s: Sequence[float], kinds: Sequence[str] = ()) -> dict[str, Any]:
        """Returns the columns of their stream. People have no kinds."""
        first = len(self._before) + len(self._rows)
        due_s = [max(time_s, self._first_tick_s) - ROUNDING_S for time_s in times_s]
        types = [self._types[kind] for kind in kinds] or [(NONE, NONE)] * len(due_s)
        self._rows += [(time_s, *each) for time_s, each in zip(due_s, types, strict=True)]
        return {
            "first_departure": first,
            "departure_count": len(due_s),
            "start": due_s[0],
            "end": due_s[-1],
        }

    def shares_of(self, kinds: Sequence[str]) -> list[float]:
        counts = [0] * KINDS
        for kind in kinds:
            counts[self._types[kind][0]] += 1
        return [count / len(kinds) for count in counts]

    def table(self) -> Table:
        return np.concatenate([self._before, np.array(self._rows, DEPARTURE)], dtype=DEPARTURE)


def pack_vehicle_types(level: Level) -> Table:
    return np.array([_type_row(spec) for spec in level.vehicle_types.values()], VEHICLE_TYPE)


def _type_row(spec: VehicleType) -> tuple[float, ...]:
    usual_mps2 = VEHICLE_KINDS[_KIND_INDEX[spec.kind]].acceleration_mps2
    return (
        (spec.top_speed_kmh or math.inf) / 3.6,
        spec.speed_factor or (1.0 if spec.kind == "bicycle" else math.nan),
        spec.speed_spread,
        (spec.headway_s or HEADWAY_S) / HEADWAY_S,
        (spec.acceleration_mps2 or usual_mps2) / usual_mps2,
    )


def with_deliveries(level: Level, tables: Tables, ways: tuple[Way, ...], hand: int) -> Tables:
    """Mark the steps of routes on which their drivers stop."""
    if not any(stream.deliveries for stream in level.departures):
        return tables
    steps, uses, firsts = tables.route_steps.copy(), Rows(KERB_USE), first_steps(level, tables)
    for index, stream in enumerate(level.departures):
        key = f"departures[{index}]"
        ahead = iter(steps_at(steps, firsts[key]) if stream.deliveries else ())
        for delivery in stream.deliveries:
            step = next((at for at in ahead if ways[steps["way"][at]][0] == delivery.road), NONE)
            if step == NONE:
                cause = "is so short that it is part of a junction"
                raise LevelError(f"{key}.deliveries: {delivery.road} {cause}")
            steps["delivery"][step] = len(tables.kerb_uses) + len(uses)
            lane, along = _place_of(tables, steps["way"][step], delivery, hand, key)
            uses.add(
                lane=lane, first_berth=0, berth_count=0, rate=0, stay=delivery.stay_s, along=along
            )
    both = np.concatenate([tables.kerb_uses, uses.table()], dtype=KERB_USE)
    return tables._replace(route_steps=steps, kerb_uses=both)


def _place_of(
    tables: Tables, way: int, delivery: Delivery, hand: int, key: str
) -> tuple[int, float]:
    lane = int(tables.ways["first_lane"][way])
    path = tables.lanes["path"][lane]
    samples = tables.samples[path["first_sample"] :][: path["sample_count"]]
    line = shapely.LineString(np.c_[samples["x"], samples["y"]])
    point = shapely.Point(delivery.at[0], delivery.at[1] * hand)
    if line.distance(point) > NEAR_ROAD_M:
        cause = f"is more than {NEAR_ROAD_M:g} m from `at`"
        raise LevelError(f"{key}.deliveries: {delivery.road} {cause}")
    return lane, float(path["length"] * line.project(point, normalized=True))
