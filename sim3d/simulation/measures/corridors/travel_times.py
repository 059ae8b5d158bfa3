"""How long it takes to drive along each corridor: the sum of the means from signal to signal.

Few vehicles go the whole way, and on a long corridor none may.
"""

from itertools import pairwise

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network import Network
from sim3d.network.vehicle_kinds import BICYCLE
from sim3d.simulation.measures.corridors.finding import Corridor, Direction, Stop
from sim3d.simulation.measures.sampling import Batch

# A vehicle at a signal's stop line. Its clock leaves out any time for which it was parked.
PASSING = np.dtype([("id", int), ("movement", int), ("clock_s", float)])


class _Means:
    """By link: of those who keep to the street, or failing any, of all who drive the link."""

    def __init__(self, links: int) -> None:
        self._counts, self._sums = np.zeros((2, 2, links))

    def add(self, links: Table, keeps_to_street: Table, values: Table) -> None:
        np.add.at(self._counts, (keeps_to_street.astype(int), links), 1)
        np.add.at(self._sums, (keeps_to_street.astype(int), links), values)

    def of(self, links: range) -> Table:
        """NaN where there was nobody."""
        rows = (self._counts[1, links] > 0).astype(int)
        with np.errstate(invalid="ignore"):
            return self._sums[rows, links] / self._counts[rows, links]


class TravelTimer:
    def __init__(self, world: World, network: Network, corridors: list[Corridor]) -> None:
        self._world, self._corridors, movements = world, corridors, world.movements
        stops = [each.stops for corridor in corridors for each in corridor.directions]
        links = [link for own in stops for link in pairwise(own)]
        self._firsts = {link[0]: row for row, link in enumerate(links)}
        by_way = np.full((2, len(world.ways)), NONE)
        for row, (start, end) in enumerate(links):
            by_way[0, start.way_out], by_way[1, end.way_in] = row, row
        self._begins, self._ends = by_way[0, movements["to_way"]], by_way[1, movements["from_way"]]
        self._is_along = np.zeros(len(movements), bool)
        for stop in (stop for own in stops for stop in own):
            self._is_along[movements_along(world, stop)] = True
        self._is_at_signal = np.array(
            [m.junction in network.controllers for m in network.movements]
        )
        self._times, self._delays = _Means(len(links)), _Means(len(links))
        self._latest = np.empty(0, PASSING)

    def add(self, batch: Batch) -> None:
        before, _, turns, times = batch.crossings
        movements = self._world.turns["movement"][turns]
        counts = self._is_at_signal[movements] & (before["kind"] != BICYCLE)
        counts &= before["line"] == NONE
        before, movements, new = before[counts], movements[counts], np.empty(counts.sum(), PASSING)
        new["id"], new["movement"] = before["id"], movements
        new["clock_s"] = times[counts] - before["entered_at"] * self._world.run["dt"][0]
        joins = self._begins[movements] != NONE
        self._delays.add(
            self._begins[movements[joins]], self._is_along[movements[joins]], before["delay"][joins]
        )
        self._add_links(new, batch.vehicles["id"])

    def _add_links(self, new: Table, on_street: Table) -> None:
        passings = np.concatenate([self._latest, new])
        passings = passings[np.argsort(passings["id"], kind="stable")]
        is_last = np.diff(passings["id"], append=NONE) != 0
        self._latest = passings[is_last & np.isin(passings["id"], on_street)]
        start, end = passings["movement"][:-1], passings["movement"][1:]
        links = self._begins[start]
        drove = ~is_last[:-1] & (links != NONE) & (links == self._ends[end])
        is_along = self._is_along[start] & self._is_along[end]
        self._times.add(links[drove], is_along[drove], np.diff(passings["clock_s"])[drove])

    def travel_times(self) -> list[list[float | None]]:
        """By corridor and direction, with the delay at the first signal."""
        return [list(map(self._travel_s, corridor.directions)) for corridor in self._corridors]

    def _travel_s(self, direction: Direction) -> float | None:
        first = self._firsts[direction.stops[0]]
        links = range(first, first + len(direction.stops) - 1)
        seconds = float(self._delays.of(links)[0] + self._times.of(links).sum())
        return None if np.isnan(seconds) else seconds


def movements_along(world: World, stop: Stop) -> Table:
    """The one that keeps to the street; or where that begins or ends, all onto or off it."""
    ways = (stop.way_in, world.movements["from_way"]), (stop.way_out, world.movements["to_way"])
    return np.flatnonzero(np.all([(column == way) | (way == NONE) for way, column in ways], axis=0))
