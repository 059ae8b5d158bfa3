"""The streams of motor vehicles and cyclists on a map with counts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sim3d.importers.map_counts.background import Background
from sim3d.importers.map_counts.quarters import QUARTERS, by_period
from sim3d.importers.map_counts.tallies import Document, Rates, Tallies
from sim3d.importers.routes import geh
from sim3d.importers.routes.fitting import fitted_volumes, route_volumes, stream_along
from sim3d.importers.routes.mixes import motor_mix, truck_shares_along
from sim3d.importers.routes.streets import CountKey, Counts, Streets
from sim3d.level.schema import MAX_STREAMS
from sim3d.network.vehicle_kinds import BICYCLE, CAR

STREAMS_PER_ROUTE = QUARTERS + 1  # after the hour, its mean goes on
CYCLING_SHARE = 0.2  # of the streams that a level may have


class Traffic(NamedTuple):
    fitted: dict[CountKey, float]
    notes: list[str]


def fit_vehicles(streets: Streets, tallies: Tallies, document: Document, trucks: float) -> Traffic:
    """Rewrites the document's arrivals and population. `trucks` is the share if uncounted."""
    background = Background(streets, _counts(streets, tallies.bicycles | tallies.vehicles))
    guessed = background.streams(document.get("arrivals", []))
    is_steady = not any(
        np.ptp(each) for each in (*tallies.vehicles.values(), *tallies.bicycles.values())
    )
    room = (MAX_STREAMS - len(guessed)) // (1 if is_steady else STREAMS_PER_ROUTE)
    cycling = _Fit(streets, tallies.bicycles, BICYCLE, int(room * CYCLING_SHARE))
    motor = _Fit(streets, tallies.vehicles, CAR, room - len(cycling.volumes))
    known = {
        k: each.sum() / max(tallies.vehicles[k].sum(), 1e-9) for k, each in tallies.trucks.items()
    }
    shares = truck_shares_along(streets, motor.counts, motor.volumes, known, trucks)
    mixes = [motor_mix(streets, route, share) for route, share in shares.items()]
    document["arrivals"] = [
        *motor.streams(mixes),
        *cycling.streams([{"bicycle": 1}] * len(cycling.volumes)),
        *guessed,
    ]
    document.get("population", {}).pop("vehicles", None)

    notes = [f"Fitted {motor.described('vehicles')}."]
    if tallies.bicycles:
        ridden = fitted_volumes(cycling.counts, cycling.volumes).values()
        highest = max(map(geh, cycling.counts.per_hour, ridden))
        notes.append(f"Fitted {cycling.described('cyclists')}; their highest GEH is {highest:.1f}.")
    if tallies.vehicles.keys() - known:
        notes.append(f"Assumed {trucks * 100:g}% trucks where none were counted (--trucks).")
    if per_hour := sum(stream["per_hour"] for stream in guessed):
        notes.append(
            f"Of the traffic that it had, kept the {per_hour:,.0f} vehicles and cyclists an hour "
            "who pass no count."
        )
    return Traffic(fitted_volumes(motor.counts, motor.volumes), notes)


def _counts(streets: Streets, rates: Rates) -> Counts:
    return Counts(streets, {key: float(each.mean()) for key, each in rates.items()})


class _Fit:
    """Routes are fitted to the hour, and their volumes then to each quarter of it."""

    def __init__(self, streets: Streets, rates: Rates, kind: int, most_routes: int) -> None:
        self._streets, self._rates, self.counts = streets, rates, _counts(streets, rates)
        self.volumes = route_volumes(streets, self.counts, kind, most_routes)

    def streams(self, mixes: list[dict[str, float]]) -> Iterator[Document]:
        passes, hourly = self.counts.of_routes([*self.volumes]), np.array([*self.volumes.values()])
        periods = by_period(passes, np.array([*self._rates.values()]), hourly)
        for route, own, mix in zip(self.volumes, periods, mixes, strict=True):
            stream = stream_along(self._streets, route, self.volumes[route]) | {"mix": mix}
            yield from (stream | period for period in own)

    def described(self, what: str) -> str:
        return (
            f"{len(self.volumes):,} routes, with {sum(self.volumes.values()):,.0f} {what} an hour"
        )
