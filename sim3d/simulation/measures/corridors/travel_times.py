"""How long it takes to drive along each corridor: the sum of the means from signal to signal.

Few vehicles go the whole way, and on a long corridor none may.
"""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.network import Network
from sim3d.network.vehicle_kinds import BICYCLE
from sim3d.simulation.agents import is_parked, present_vehicles
from sim3d.simulation.measures.corridors.finding import Corridor, Direction, Stop
from sim3d.simulation.measures.sampling import Batch
from sim3d.simulation.measures.unfinished import mean_with_overdue

# A vehicle at a signal's stop line. Its clock leaves out any time for which it was parked.
PASSING = np.dtype([("id", int), ("movement", int), ("clock_s", float)])
UNFINISHED = np.dtype([("link", int), ("keeps_to_street", bool), ("so_far_s", float)])


class _Means:
    """By link: of those who keep to the street, or failing any, of all who drive the link."""

    def __init__(self, links: int) -> None:
        self._counts, self._sums = np.zeros((2, 2, links))

    def add(self, links: Table, keeps_to_street: Table, values: Table) -> None:
        np.add.at(self._counts, (keeps_to_street.astype(int), links), 1)
        np.add.at(self._sums, (keeps_to_street.astype(int), links), values)

    def of(self, link: int, unfinished: Table, span_s: float) -> float | None:
        own = unfinished[unfinished["link"] == link]
        for keeps in (1, 0):
            so_far_s = own["so_far_s"][own["keeps_to_street"] == keeps]
            sums = self._sums[keeps, link], self._counts[keeps, link]
            if (seconds := mean_with_overdue(*sums, so_far_s, span_s)) is not None:
                return seconds
        return None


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
        self._latest, self._began_s = np.empty(0, PASSING), self._now_s()

    def _now_s(self) -> float:
        return float(self._world.run["tick"][0] * self._world.run["dt"][0])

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
        vehicles = present_vehicles(self._world)
        counts = (vehicles["kind"] != BICYCLE) & (vehicles["line"] == NONE) & ~is_parked(vehicles)
        return [
            [self._travel_s(direction, vehicles[counts]) for direction in corridor.directions]
            for corridor in self._corridors
        ]

    def _travel_s(self, direction: Direction, vehicles: Table) -> float | None:
        first, span_s = self._firsts[direction.stops[0]], self._now_s() - self._began_s
        driving = self._on_links(direction, vehicles)
        parts = [self._delays.of(first, self._before_first_signal(first, vehicles), span_s)]
        parts += [
            self._times.of(first + n, driving, span_s) for n in range(len(direction.stops) - 1)
        ]
        return None if None in parts else sum(filter(None, parts))

    def _before_first_signal(self, link: int, vehicles: Table) -> Table:
        """Those who wait to join a link, with their delay so far."""
        vehicles = vehicles[np.append(self._begins, NONE)[vehicles["movement"]] == link]
        found = np.empty(len(vehicles), UNFINISHED)
        found["link"], found["so_far_s"] = link, vehicles["delay"]
        found["keeps_to_street"] = self._is_along[vehicles["movement"]]
        return found

    def _on_links(self, direction: Direction, vehicles: Table) -> Table:
        """Those between two signals. Of one who joined before the stretch, the delay is known."""
        stops_m = [stop.at_m for stop in direction.stops]
        first, found = self._firsts[direction.stops[0]], []
        passings = {agent: rest for agent, *rest in self._latest.tolist()}
        clocks_s = self._now_s() - vehicles["trip"]["entered_at"] * self._world.run["dt"][0]
        ways = self._world.lanes["way"][vehicles["lane"]]
        for row in np.flatnonzero(np.isin(ways, list(direction.ends_m))):
            vehicle, end_m = vehicles[row], direction.ends_m[ways[row]]
            if not stops_m[0] < end_m <= stops_m[-1]:
                continue
            link, ahead = first + bisect_left(stops_m, end_m) - 1, vehicle["movement"]
            turns_off = ahead != NONE and self._ends[ahead] == link and not self._is_along[ahead]
            if vehicle["id"] not in passings:
                found.append((link, not turns_off, vehicle["delay"]))
            elif self._begins[(passing := passings[vehicle["id"]])[0]] == link:
                keeps = self._is_along[passing[0]] and not turns_off
                found.append((link, keeps, clocks_s[row] - passing[1]))
        return np.array(found, UNFINISHED)


def movements_along(world: World, stop: Stop) -> Table:
    """The one that keeps to the street; or where that begins or ends, all onto or off it."""
    ways = (stop.way_in, world.movements["from_way"]), (stop.way_out, world.movements["to_way"])
    return np.flatnonzero(np.all([(column == way) | (way == NONE) for way, column in ways], axis=0))
