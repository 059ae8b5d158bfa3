"""The kinds of vehicle on each route."""

from collections.abc import Mapping

import numpy as np

from sim3d.importers.routes.lane_graph import Route
from sim3d.importers.routes.streets import CountKey, Counts, Streets
from sim3d.importers.routes.weighing import matched
from sim3d.level.demand import Population
from sim3d.network.vehicle_kinds import SUV, TRUCK

_USUAL = Population().mix


def truck_shares_along(
    streets: Streets,
    counts: Counts,
    volumes: dict[Route, float],
    shares: Mapping[CountKey, float],
    otherwise: float = _USUAL.truck,
) -> dict[Route, float]:
    """Such that each count in `shares` gets its own. A route that passes none has `otherwise`."""
    rows = [row for row, key in enumerate(counts.keys) if key in shares]
    if not (rows and volumes):
        return dict.fromkeys(volumes, otherwise)
    passes, all_kinds = counts.of_routes([*volumes])[rows], np.array([*volumes.values()])
    wanted, known = np.array([shares[counts.keys[row]] for row in rows]), passes.sum(axis=0)
    means = np.where(known, wanted @ passes / np.maximum(known, 1), otherwise)
    guess = means * all_kinds * [streets.can_drive(route, TRUCK) for route in volumes]
    trucks = matched(passes, wanted * (passes @ all_kinds), guess)
    return dict(zip(volumes, np.minimum(trucks / all_kinds, 1).tolist(), strict=True))


def motor_mix(streets: Streets, route: Route, truck_share: float) -> dict[str, float]:
    """Of the kinds that can drive a route. Cars and SUVs keep their usual proportion."""
    trucks = truck_share * streets.can_drive(route, TRUCK)
    suvs = (1 - trucks) * _USUAL.suv / (_USUAL.car + _USUAL.suv) * streets.can_drive(route, SUV)
    mix = {"car": 1 - trucks - suvs, "suv": suvs, "truck": trucks}
    return {kind: rounded for kind, share in mix.items() if (rounded := round(share, 3))}
