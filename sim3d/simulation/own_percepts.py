"""Runs the percepts that a user has added to a chart, and hands the engine their bits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sim3d.machines import Chart
from sim3d.machines.compiler import CompiledCharts
from sim3d.simulation.observer import Observer
from sim3d.simulation.snapshot import Snapshot


class OwnPercept(NamedTuple):
    chart: str
    name: str
    bit: int
    function: Callable[[Snapshot], Any]


def own_percepts_of(charts: dict[str, Chart]) -> list[OwnPercept]:
    return [
        OwnPercept(name, percept, chart.percepts.index(percept), function)
        for name, chart in charts.items()
        for percept, function in chart.own_percepts.items()
    ]


def sense(percepts: list[OwnPercept], observer: Observer, charts: CompiledCharts) -> None:
    now, vehicles, people = observer.snapshot(), observer.vehicles(), observer.people()
    for table in (vehicles, people):
        table["machine"]["own_percepts"] = 0
    for chart, name, bit, function in percepts:
        holds = np.asarray(function(now), bool)
        if holds.shape not in ((), now.id.shape):
            raise ValueError(f"percept {name!r} must give one value, or one for each row")
        ids = now.id[np.broadcast_to(holds, now.id.shape)]
        for table in (vehicles, people):
            has_chart = np.isin(table["machine"]["state"], charts.states_of[chart])
            senses_it = has_chart & np.isin(table["id"], ids)
            table["machine"]["own_percepts"] |= senses_it.astype(np.int64) << bit
