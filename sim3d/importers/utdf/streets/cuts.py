"""Where a street is cut into roads: for a change of lanes, for driveways, and between its bays."""

import math
from dataclasses import dataclass
from itertools import pairwise

from sim3d.importers.utdf.streets.approaches import Approach, reach_m
from sim3d.importers.utdf.streets.parts import Street

NODE_M = 20.0  # that a cut takes from the road on each side
LEAST_ROAD_M, EASY_ROAD_M = 35.0, 70.0  # between two stop lines
APART_M = 110.0  # so that drivers can change lane between two cuts
DRIVEWAY_FLOW = 350.0  # an hour: beyond it, more driveways share the traffic
WORTH_SQUEEZING_GEH = 5.0  # for a smaller imbalance, a short street is better with no driveway
RAMP_M = 100.0  # from the middle of a bridge to the ground
SHIFTS_M = (0.0, 0.0, 0.0, 45.0, -45.0, 120.0, -120.0)  # tried in turn where the cuts do not fit


@dataclass
class Cut:
    at_m: float
    flows: tuple[float, float] = (0.0, 0.0)  # that join each arm's traffic; negative if they leave


def cuts_of(street: Street, approaches: list[Approach]) -> list[Cut]:
    if street.moved_cuts >= len(SHIFTS_M):
        return []
    least_m = [reach_m(arm) + LEAST_ROAD_M + NODE_M for arm in street.arms]
    needs_m = [
        least - LEAST_ROAD_M + max(approach.needs_m, EASY_ROAD_M)
        for least, approach in zip(least_m, approaches, strict=True)
    ]
    first_m, last_m = needs_m[0], street.length_m - needs_m[1]
    if first_m > last_m:
        cuts = _among_bays(street, least_m, needs_m)
    else:
        cuts = _changes(street, first_m, last_m)
        cuts = _with_driveways(street, cuts, first_m, last_m)
        # A road is as wide from end to end as the bays at both its ends make it.
        if not cuts and all(approach.left.lanes for approach in approaches):
            cuts = [Cut((first_m + last_m) / 2)]
    return [c for c in cuts if all(abs(c.at_m - at_m) > RAMP_M for at_m in street.bridges_m)]


def _changes(street: Street, first_m: float, last_m: float) -> list[Cut]:
    """At the bends where lanes or speeds change, or as near to them as there is room for."""
    cuts: list[Cut] = []
    for before, after in pairwise(street.spans):
        at_m = min(max(after.from_m, first_m), last_m)
        pairs = zip(before.links, after.links, strict=True)
        is_change = any((a.lanes, a.speed_kmh) != (b.lanes, b.speed_kmh) for a, b in pairs)
        if is_change and (not cuts or at_m - cuts[-1].at_m > APART_M):
            cuts.append(Cut(at_m))
    return cuts


def _with_driveways(street: Street, cuts: list[Cut], first_m: float, last_m: float) -> list[Cut]:
    """They go in the longest free stretch, or else at a cut that is there already."""
    surpluses = [arm.surplus for arm in street.arms]
    if not any(surpluses):
        return cuts
    taken_m = sorted([*(cut.at_m for cut in cuts), *street.bridges_m])
    starts_m = [first_m, *(at_m + APART_M for at_m in taken_m)]
    ends_m = [*(at_m - APART_M for at_m in taken_m), last_m]
    start_m, end_m = max(zip(starts_m, ends_m, strict=True), key=lambda ends: ends[1] - ends[0])
    wanted = [math.ceil(abs(surplus) / DRIVEWAY_FLOW) for surplus in surpluses]
    if start_m <= end_m:
        count = min(max(wanted), 1 + int((end_m - start_m) / (APART_M + 2 * NODE_M)))
        step_m = min((end_m - start_m) / max(count - 1, 1), APART_M + 2 * NODE_M)
        spare_m = (end_m - start_m - step_m * (count - 1)) / 2
        start_m += spare_m + min(max(SHIFTS_M[street.moved_cuts], -spare_m), spare_m)
        own = [Cut(start_m + step_m * n) for n in range(count)]
        cuts = sorted([*cuts, *own], key=lambda cut: cut.at_m)
    else:
        own = sorted(cuts, key=lambda cut: abs(cut.at_m - street.length_m / 2))[:1]
    # Each direction has those that lie farthest from its junction, so drivers have room to weave.
    for end, (surplus, count) in enumerate(zip(surpluses, wanted, strict=True)):
        used = own[:: 2 * end - 1][:count]
        for cut in used:
            flow = surplus / len(used)
            cut.flows = (cut.flows[0], flow) if end else (flow, cut.flows[1])
    return cuts


def _among_bays(street: Street, least_m: list[float], needs_m: list[float]) -> list[Cut]:
    """On a short street, the bays give way to a driveway that has much to carry."""
    first, second = (arm.surplus * (arm.imbalance_geh > WORTH_SQUEEZING_GEH) for arm in street.arms)
    spare_m = street.length_m - sum(least_m)
    if not (first or second) or spare_m < 0:
        return []
    share = (needs_m[0] - least_m[0]) / (sum(needs_m) - sum(least_m))
    return [Cut(least_m[0] + share * spare_m, (first, second))]
