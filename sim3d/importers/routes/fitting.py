"""From counts to streams of arrivals."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sim3d.importers.routes.flows import balanced_flows, is_mostly_counted
from sim3d.importers.routes.following import followed_routes
from sim3d.importers.routes.lane_graph import Route
from sim3d.importers.routes.mixes import motor_mix, truck_shares_along
from sim3d.importers.routes.quickest import Quickest
from sim3d.importers.routes.streets import CountKey, Counts, Streets, counted_volumes
from sim3d.importers.routes.trips import Trips
from sim3d.importers.routes.weighing import weigh
from sim3d.level import Level
from sim3d.level.demand import MAX_ROUTE_ROADS
from sim3d.network import Network, build_network
from sim3d.network.vehicle_kinds import CAR

MOST_ROUTES = 7000
TRIPS_PER_COUNT, TRIPS_PER_SHORTFALL = 24, 6
SHORT_GEH = 0.5  # a count that the followed routes miss by more gets trips too

Document = dict[str, Any]


class Fit(NamedTuple):
    arrivals: list[Document]  # for a level's document
    fitted: dict[CountKey, float]  # an hour, for each of the level's counts


def fit_routes(
    level: Level,
    network: Network | None = None,
    *,
    truck_shares: Mapping[CountKey, float] | None = None,
) -> Fit:
    """Streams whose routes add up to the level's counts, as nearly as those allow.

    The level's own traffic plays no part. Give its `network` if that is built already. With
    `truck_shares`, from 0 to 1, each stream has a mix that is fitted to those; without, it has the
    population's.
    """
    streets = Streets(level, network or build_network(level))
    counts = Counts(streets, counted_volumes(level))
    volumes = route_volumes(streets, counts, CAR, MOST_ROUTES)
    arrivals = [stream_along(streets, route, per_hour) for route, per_hour in volumes.items()]
    if truck_shares is not None:
        shares = truck_shares_along(streets, counts, volumes, truck_shares)
        for stream, (route, share) in zip(arrivals, shares.items(), strict=True):
            stream["mix"] = motor_mix(streets, route, share)
    return Fit(arrivals, fitted_volumes(counts, volumes))


def route_volumes(streets: Streets, counts: Counts, kind: int, most: int) -> dict[Route, float]:
    """Vehicles an hour on each of up to `most` routes."""
    if not counts.per_hour.any():
        return {}
    guess = _proposed(streets, counts, kind)
    routes = sorted(route for route in guess if len(streets.roads_of(route)) <= MAX_ROUTE_ROADS)
    if not routes:
        return {}
    first = np.array([guess[route] for route in routes])
    volumes = weigh(counts.of_routes(routes), counts.per_hour, first, most).round(1).tolist()
    return {route: volume for route, volume in zip(routes, volumes, strict=True) if volume}


def _proposed(streets: Streets, counts: Counts, kind: int) -> dict[Route, float]:
    """With a first guess at their volumes."""
    quickest, guess = Quickest(streets, kind, counts.is_unused), defaultdict[Route, float](float)
    if is_mostly_counted(streets, counts):
        guess |= followed_routes(streets, quickest, balanced_flows(streets, counts, kind))
    lacking = counts.per_hour - counts.of_routes([*guess]) @ np.array([*guess.values()])
    trips, most = Trips(streets, quickest), TRIPS_PER_SHORTFALL if guess else TRIPS_PER_COUNT
    for row in np.flatnonzero(lacking > SHORT_GEH * np.sqrt(counts.per_hour)).tolist():
        for route, share in trips.by_way_of(counts.movements_in(row), most).items():
            guess[route] += lacking[row] * share / counts.is_counted[list(route)].sum()
    return guess


def fitted_volumes(counts: Counts, volumes: dict[Route, float]) -> dict[CountKey, float]:
    fitted = counts.of_routes(list(volumes)) @ np.array([*volumes.values()])
    return dict(zip(counts.keys, fitted.round(1).tolist(), strict=True))


def stream_along(streets: Streets, route: Route, per_hour: float) -> Document:
    gate = streets.entries[streets.from_way[route[0]]]
    return {"gate": gate, "per_hour": per_hour, "route": streets.roads_of(route)}
