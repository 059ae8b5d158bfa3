"""Puts the file's volumes on the level: as counts at junctions, and streams that fit them."""

from typing import Any

from sim3d.importers.routes import CountKey, Fit, fit_routes
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Movement
from sim3d.importers.utdf.streets.parts import Plan
from sim3d.importers.utdf.streets.roads import Draft
from sim3d.level import Level
from sim3d.level.junction import MovementCount
from sim3d.network import Network

MOST_PER_HOUR = 50_000  # that a count may say

Counted = dict[CountKey, list[Movement]]  # two columns may name one movement


def counted_movements(plan: Plan, draft: Draft, network: Network, notes: Notes) -> Counted:
    """At each junction that has any volume, all the movements that can be driven."""
    built, found = {movement[:3] for movement in network.movements}, Counted()
    for place in plan.junctions:
        assert place.node
        if not place.node.is_counted:
            notes.changed.add("junctions with no volumes, given what passes through", place.name)
        for movement in place.node.movements if place.node.is_counted else ():
            arms = place.arm_to(movement.start), place.arm_to(movement.end)
            start, end = (draft.road_of[arm] if arm else "" for arm in arms)
            if (place.name, start, end) in built:
                found.setdefault((place.name, start, end), []).append(movement)
            elif movement.volume:
                notes.unused.add("volumes of movements that cannot be driven", movement.place)
    return found


def counts_by_junction(counted: Counted, figure: str) -> dict[str, list[dict[str, Any]]]:
    """`figure` is "volume" for what the file says, or "demand" for what is to be run."""
    counts: dict[str, list[dict[str, Any]]] = {}
    for (junction, start, end), movements in counted.items():
        per_hour = min(round(sum(getattr(each, figure) for each in movements), 1), MOST_PER_HOUR)
        label = max(movements, key=lambda movement: movement.volume).label
        count = {"label": label, "from": start, "to": end, "per_hour": per_hour}
        counts.setdefault(junction, []).append(count)
    return counts


def fit_traffic(level: Level, network: Network, counted: Counted) -> Fit:
    junctions = level.junctions | {
        name: level.junctions[name].model_copy(update={"counts": [MovementCount(**c) for c in own]})
        for name, own in counts_by_junction(counted, "demand").items()
    }
    heavy = {key: movements[0].heavy for key, movements in counted.items()}
    return fit_routes(
        level.model_copy(update={"junctions": junctions}), network, truck_shares=heavy
    )
