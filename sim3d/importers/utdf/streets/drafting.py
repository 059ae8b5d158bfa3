"""Drafts the streets of a level: its roads, and each junction's control, lanes and crosswalks."""

from typing import Any

from sim3d.importers.utdf.choosing import street_names
from sim3d.importers.utdf.source.model import Kind, Model, Movement, Node
from sim3d.importers.utdf.streets.crosswalks import crosswalks_of
from sim3d.importers.utdf.streets.parts import Arm, Place, Plan
from sim3d.importers.utdf.streets.roads import Draft, Keys, add_street, point
from sim3d.importers.writing import MAX_TITLE
from sim3d.level.schema import VERSION
from sim3d.network.junctions.roundabouts import LARGEST_M, LEAST_INNER_M, TO_KERB_M

SIDEWALK_M = 2.0


def draft_streets(plan: Plan, model: Model) -> Draft:
    draft = Draft()
    for place in plan.junctions:
        draft.junctions[place.name] = _junction(place)
    for street in plan.streets:
        add_street(draft, street, model)
    for place in plan.junctions:
        keys = draft.junctions[place.name]
        keys |= _signs(draft, place) | _lanes(draft, place)
        keys["crosswalks"] = [draft.road_of[arm] for arm in crosswalks_of(place, model, draft)]
    return draft


def document_of(draft: Draft) -> dict[str, Any]:
    parts = {"junctions": draft.junctions, "gates": draft.gates, "roads": draft.roads}
    return {"version": VERSION, "settings": {"sidewalk_width_m": SIDEWALK_M}} | {
        key: {name: _given(keys) for name, keys in part.items()} for key, part in parts.items()
    }


def _given(keys: Keys) -> Keys:
    phases = {"phases": [_given(phase) for phase in keys["phases"]]} if "phases" in keys else {}
    return {key: value for key, value in keys.items() if value is not None} | phases


def _junction(place: Place) -> Keys:
    node = place.node
    assert node
    keys: Keys = {"name": " & ".join(street_names(node))[:MAX_TITLE] or None}
    keys["at"] = point(place.arms[0].at)
    if node.kind is Kind.SIGNAL:
        keys["control"] = "signal"
    elif place.is_ring:
        keys |= {"control": "roundabout", "ring_lanes": 2 if node.ring_lanes > 1 else None}
        if node.ring_m and place.has_own_radius:
            keys["radius_m"] = round(min(max(node.ring_m - TO_KERB_M, LEAST_INNER_M), LARGEST_M), 1)
    return keys


def _signs(draft: Draft, place: Place) -> Keys:
    assert place.node
    if place.node.kind in (Kind.SIGNAL, Kind.ROUNDABOUT):
        return {}
    signs = {arm: _sign(place.node, arm) for arm in place.arms if arm.has_traffic_in}
    if not (kinds := set(signs.values()) - {""}):
        return {}
    if len(kinds) > 1:
        draft.notes.changed.add("yield signs beside stop signs, made stop signs", place.name)
    signed = [draft.road_of[arm] for arm, sign in signs.items() if sign]
    return {"control": min(kinds), "signs_on": signed if len(signed) < len(signs) else None}


def _sign(node: Node, arm: Arm) -> str:
    return next((each.sign for each in node.coming_from(arm.neighbour) if each.sign), "")


def exit_of(place: Place, movement: Movement) -> Arm:
    arm = place.arm_to(movement.end)
    assert arm
    return arm


def _driven(arm: Arm) -> list[Movement]:
    """The movements that have a lane, from left to right."""
    used = {each for lane in arm.lanes for each in lane.movements}
    movements = [each for each in arm.movements if each in used or each.volume]
    return movements or [each for each in arm.movements if each.turn != "U"]


def _lanes(draft: Draft, place: Place) -> Keys:
    """A way out that the file gives no lane and no traffic is closed."""

    def exits(movements: list[Movement]) -> list[str]:
        return list(dict.fromkeys(draft.road_of[exit_of(place, each)] for each in movements))

    lane_use, turns = {}, {}
    for arm in place.arms if place.has_own_turns else ():
        road, lanes = draft.road_of[arm], draft.approaches[arm].lanes
        if lanes and all(lane.movements for lane in lanes):
            lane_use[road] = [" ".join(exits(lane.movements)) for lane in lanes]
        elif movements := _driven(arm):
            turns[road] = exits(movements)
    return {"lane_use": lane_use or None, "turns": turns or None}
