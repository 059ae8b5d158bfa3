"""The traffic that a level had, as far as it passes no count.

It is given fixed routes, or it would wander through the counted junctions and add to them.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from sim3d.importers.map_counts.tallies import Document
from sim3d.importers.routes.fitting import stream_along
from sim3d.importers.routes.lane_graph import Route
from sim3d.importers.routes.mixes import motor_mix
from sim3d.importers.routes.quickest import Quickest
from sim3d.importers.routes.streets import Counts, Streets
from sim3d.importers.routes.trips import Trips
from sim3d.level.demand import Mix, VehicleArrivals
from sim3d.network.vehicle_kinds import BICYCLE, CAR

LOCAL_TRIPS = 150  # that stand for a population
SPEED_SHARE = 0.65  # of the limit, junctions included
LEAST_PER_HOUR = 0.5


class Background:
    def __init__(self, streets: Streets, counts: Counts) -> None:
        self._streets, self._gates = streets, list(streets.level.gates)
        self._is_counted = np.isin(streets.from_way, np.array(streets.from_way)[counts.is_counted])
        self._quickest = cache(
            lambda kind: Quickest(streets, kind, np.zeros_like(counts.is_counted))
        )

    def streams(self, arrivals: list[Document]) -> list[Document]:
        """`arrivals` are the level's, as its document has them. Those who turn at random go."""
        found, level = [], self._streets.level
        for given, stream in zip(arrivals, level.arrivals, strict=True):
            if stream.route and not self._passes_count(self._streets.movements_along(stream)):
                found.append(given)
            times = {key: given[key] for key in ("from_s", "until_s") if key in given}
            found += [each | times for each in self._bound_for_gates(stream)]
        for kind, share, trucks in _by_mode(level.population.mix):
            volumes = self._local_trips(kind, share * level.population.vehicles)
            found += self._streams_along(volumes, kind, trucks)
        return found

    def _passes_count(self, route: Route) -> bool:
        return bool(self._is_counted[list(route)].any())

    def _bound_for_gates(self, stream: VehicleArrivals) -> Iterator[Document]:
        gates = self._streets.tables.gates
        entry = int(gates["entry_way"][self._gates.index(stream.gate)])
        for kind, share, trucks in _by_mode(stream.mix or self._streets.level.population.mix):
            volumes = {}
            for goal, part in stream.to.items():
                way_out = int(gates["exit_way"][self._gates.index(goal)])
                route = self._quickest(kind).between(entry, way_out)
                volumes[route] = stream.per_hour * share * part / sum(stream.to.values())
            yield from self._streams_along(volumes, kind, trucks)

    def _local_trips(self, kind: int, vehicles: float) -> dict[Route, float]:
        """By way of roads chosen by their popularity, and enough to keep so many on the street."""
        streets, volumes = self._streets, defaultdict[Route, float](float)
        movements = np.unique(streets.links(kind)[:, 1])
        if not (vehicles and len(movements)):
            return {}
        ways, trips = streets.tables.ways[streets.from_way], Trips(streets, self._quickest(kind))
        weights = (ways["popularity"] * ways["length"] / ways["movement_count"])[movements].cumsum()
        picks = np.searchsorted(weights, (np.arange(LOCAL_TRIPS) + 0.5) / LOCAL_TRIPS * weights[-1])
        for movement, times in zip(*np.unique(movements[picks], return_counts=True), strict=True):
            for route in trips.by_way_of([int(movement)], 1):
                driven = [streets.from_way[route[0]], *(streets.to_way[each] for each in route)]
                hours = streets.tables.ways["free_time"][driven].sum() / SPEED_SHARE / 3600
                volumes[route] += float(vehicles * times / LOCAL_TRIPS / hours)
        return volumes

    def _streams_along(
        self, volumes: dict[Route, float], kind: int, trucks: float
    ) -> Iterator[Document]:
        for route, per_hour in volumes.items():
            if route and per_hour >= LEAST_PER_HOUR and not self._passes_count(route):
                mix = {"bicycle": 1} if kind == BICYCLE else motor_mix(self._streets, route, trucks)
                yield stream_along(self._streets, route, round(per_hour, 1)) | {"mix": mix}


def _by_mode(mix: Mix) -> Iterator[tuple[int, float, float]]:
    """The kind that finds the way, the share of the mix that follows it, and of that, trucks."""
    motor = mix.car + mix.suv + mix.truck
    if motor:
        yield CAR, motor / (motor + mix.bicycle), mix.truck / motor
    if mix.bicycle:
        yield BICYCLE, mix.bicycle / (motor + mix.bicycle), 0.0
