"""Parking bays and bus bays in the world's terms: by where they lie."""

import numpy as np

from sim3d.engine.core.codes import Driver
from sim3d.engine.core.world import World
from sim3d.engine.demand import set_down
from sim3d.jit import NONE, Table
from sim3d.simulation.agents import is_parked
from sim3d.simulation.live_edit.matching import pair
from sim3d.simulation.live_edit.run_state import Columns, names_at

SAME_BERTH_M = 0.05
CLAIMS = ("claim_tail", "claim_nose", "crossed_claim_tail", "crossed_claim_nose")
_DRIVERS = [each.name.lower() for each in Driver]


def describe_berths(world: World, vehicles: Table) -> Columns:
    """Claims count from the vehicle's nose."""
    berths = vehicles["berth"]
    terms = {f"berth_{k}": np.append(world.berths[k], np.nan)[berths] for k in "xy"}
    first = 2 * world.rows_in("vehicle_slots") + 2 * berths
    for which, (tail, nose) in enumerate((CLAIMS[:2], CLAIMS[2:])):
        claims = world.vehicles[["id", "along", "length"]][first + which]
        ahead = claims["along"] - vehicles["along"]
        ahead -= which * np.append(world.berths["crossed_by"], 0.0)[berths]
        terms[nose] = np.where((berths != NONE) & (claims["id"] != NONE), ahead, np.nan)
        terms[tail] = terms[nose] - claims["length"]
    return terms | {
        "driver": names_at(_DRIVERS, vehicles["driver"]),
        "has_delivery": vehicles["delivery"] != NONE,
    }


def find_berths(world: World, terms: Columns, reach_m: float) -> None:
    """Give each vehicle the berth that it had. A parked car whose own has moved takes the nearest,
    and stands right in it."""
    if "berth_x" not in terms:  # an early checkpoint
        return
    vehicles = world.vehicles[: len(terms["id"])]
    is_free = np.ones(len(world.berths), bool)
    vehicles["driver"] = np.maximum(pair(terms["driver"].tolist(), _DRIVERS)[:-1], Driver.INSIDE)
    for is_second_try in (False, True):
        for slot in np.flatnonzero(
            ~np.isnan(terms["berth_x"]) & (vehicles["berth"] == NONE)
        ).tolist():
            vehicle = vehicles[slot]
            within_m = reach_m if is_second_try and is_parked(vehicle) else SAME_BERTH_M
            apart_m = np.hypot(*(world.berths[k] - terms[f"berth_{k}"][slot] for k in "xy"))
            fits = is_free & ((world.berths["use"] == NONE) == (vehicle["line"] != NONE))
            fits &= world.lanes["kinds"][world.berths["lane"]] >> vehicle["kind"] & 1 == 1
            if len(near := np.flatnonzero(fits & (apart_m <= within_m))):
                vehicle["berth"] = near[apart_m[near].argmin()]
                is_free[vehicle["berth"]] = False
                if is_second_try:
                    _stand_in_bay(vehicle, terms, slot)
    has_lost = ~np.isnan(terms["berth_x"]) & (vehicles["berth"] == NONE)
    vehicles["pull_in"]["aside"][has_lost] = 0.0


def _stand_in_bay(vehicle: Table, terms: Columns, slot: int) -> None:
    vehicle["out_of_bay"] = vehicle["speed"] = vehicle["acceleration"] = 0.0
    vehicle["is_reversing"] = False
    for term in CLAIMS:
        terms[term][slot] = np.nan


def resume_berths(world: World, terms: Columns, slots: Table) -> None:
    """Once everyone is in their lane's queue."""
    for slot in slots.tolist():
        vehicle = world.vehicles[slot]
        if vehicle["berth"] != NONE and world.berths["lane"][vehicle["berth"]] != vehicle["lane"]:
            vehicle["berth"] = NONE
        if vehicle["berth"] != NONE:
            tail, nose, crossed_tail, crossed_nose = (float(terms[k][slot]) for k in CLAIMS)
            set_down.resume_berth(world, slot, (tail, nose, crossed_tail, crossed_nose))
        if "has_delivery" in terms and terms["has_delivery"][slot]:
            uses, ways = world.kerb_uses, world.lanes["way"]
            is_here = (uses["berth_count"] == 0) & (ways[uses["lane"]] == ways[vehicle["lane"]])
            planned = np.append(world.route_steps["delivery"], NONE)[vehicle["route_step"]]
            by_chance = [*np.flatnonzero(is_here & (uses["rate"] > 0)), NONE][0]
            vehicle["delivery"] = by_chance if planned == NONE else planned
