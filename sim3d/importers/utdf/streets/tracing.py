"""Follows the links from each chosen junction, through bends, to make streets."""

import math
from itertools import pairwise

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.utdf.choosing import is_junction
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Kind, Model, Node
from sim3d.importers.utdf.streets.parts import Arm, Place, Plan, Span, Street
from sim3d.level.fields import MAX_COORDINATE_M
from sim3d.level.junction import MAX_LEGS

CURVE_STEP_M = 20.0
LONGEST_STUB_M = 300.0  # towards a junction that is not chosen
STUB_SHORT_BY_M = 40.0
SAME_PLACE_M = 1.0
EDGE_M = 2000.0  # that repairs may add to the map


def trace(model: Model, chosen: list[str], notes: Notes) -> Plan:
    places = {name: Place(name, model.nodes[name]) for name in chosen}
    corners = np.array([model.nodes[name].at for name in chosen])
    middle = (corners.min(axis=0) + corners.max(axis=0)).round() / 2
    plan, done, names = Plan([]), set[tuple[str, str]](), set(places)
    for place, neighbour in ((p, n) for p in places.values() for n in model.nodes[p.name].links):
        if (place.name, neighbour) in done:
            continue
        chain = _chain(model, model.nodes[place.name], neighbour)
        done.add((chain[-1].id, chain[-2].id))
        if chain[-1] is chain[0] or math.dist(chain[0].at, chain[-1].at) < SAME_PLACE_M:
            notes.changed.add("streets left out that end where they start", place.name)
        elif any(all(b.links[a.id].lanes for a, b in pairwise(chain[::way])) for way in (1, -1)):
            plan.streets.append(_street(chain, places, names, middle))
    if any(abs(street.points).max() > MAX_COORDINATE_M - EDGE_M for street in plan.streets):
        raise ValueError("its nodes are more than 190 km apart; choose some with --junction")
    tidy(plan, notes)
    return plan


def _chain(model: Model, first: Node, neighbour: str) -> list[Node]:
    chain = [first, model.nodes[neighbour]]
    while chain[-1].kind is Kind.BEND and len(chain[-1].links) == 2:
        chain += [model.nodes[name] for name in chain[-1].links if name != chain[-2].id]
    return chain


def _street(chain: list[Node], places: dict[str, Place], names: set[str], middle: Points) -> Street:
    first, last = chain[0], chain[-1]
    pieces = [_course(start, end) for start, end in pairwise(chain)]
    starts_m = np.cumsum([0, *map(polyline.length, pieces)]).tolist()
    spans = [
        Span(from_m, (start.links[end.id], end.links[start.id]))
        for from_m, (start, end) in zip(starts_m, pairwise(chain), strict=False)
    ]
    points, far = polyline.join(*pieces) - middle, places.get(last.id)
    if far is None:
        is_shared = len(last.links) > 1
        far = Place(_unique(f"{last.id}_from_{first.id}" if is_shared else last.id, names), None)
        if is_shared or is_junction(last):
            stub_m = min(max(starts_m[-1] - STUB_SHORT_BY_M, starts_m[-1] / 2), LONGEST_STUB_M)
            points = polyline.cut(points, 0, stub_m)
            spans = [span for span in spans if span.from_m < stub_m]
    arms = Arm(places[first.id], chain[1].id), Arm(far, chain[-2].id)
    return Street(_unique(f"{first.id}-{last.id}", names), arms, points, spans)


def _course(start: Node, end: Node) -> Points:
    """Synchro draws a link as a cubic Bézier curve."""
    near, far = start.links[end.id].curve, end.links[start.id].curve
    if near is None and far is None:
        return np.array([start.at, end.at])
    inner = start.at if near is None else near, end.at if far is None else far
    controls = np.array([start.at, *inner, end.at])
    steps = min(math.ceil(polyline.length(controls) / CURVE_STEP_M) + 2, 500)
    along = np.linspace(0, 1, steps)[:, None]
    weights = np.array([1, 3, 3, 1]) * along ** np.arange(4) * (1 - along) ** np.arange(4)[::-1]
    return np.asarray(weights @ controls)


def _unique(name: str, names: set[str]) -> str:
    while name in names:
        name += "x"
    names.add(name)
    return name


def tidy(plan: Plan, notes: Notes) -> None:
    """Until every junction has from two to six streets, and a way out for all who come."""
    while place := next(filter(_is_unsound, plan.junctions), None):
        if len(place.arms) > MAX_LEGS:
            least = min((arm.street for arm in place.arms), key=lambda street: street.importance)
            notes.changed.add(f"streets left out beyond a junction's {MAX_LEGS}", least.name)
            plan.remove(least)
        else:
            notes.changed.add("junctions that traffic cannot pass through, made ends", place.name)
            end_streets_at(plan, place)
    if not plan.streets:
        raise ValueError("has no junction that traffic can pass through")


def _is_unsound(place: Place) -> bool:
    exits = {arm for arm in place.arms if arm.far.has_traffic_in}
    is_trap = any(arm.has_traffic_in and not exits - {arm} for arm in place.arms)
    is_idle = not any(arm.has_traffic_in for arm in place.arms)
    return is_trap or is_idle or not 2 <= len(place.arms) <= MAX_LEGS


def end_streets_at(plan: Plan, place: Place) -> None:
    """A junction gives way to a gate on each street that leads to another."""
    for arm in list(place.arms):
        if arm.street.ends_at_gate:
            plan.remove(arm.street)
        else:
            end_at_gate(arm)


def end_at_gate(arm: Arm) -> None:
    street, length_m = arm.street, polyline.length(arm.street.points)
    if arm.end == 0:  # a street's gate is its second end
        ends_m = [*(span.from_m for span in street.spans[1:]), length_m]
        street.spans = [
            Span(length_m - end_m, span.links[::-1])
            for span, end_m in zip(street.spans[::-1], ends_m[::-1], strict=True)
        ]
        street.arms, street.points = street.arms[::-1], street.points[::-1]
    arm.place.arms.remove(arm)
    arm.place = Place(f"{arm.place.name}_on_{street.name}", None, [arm])
    street.bridges_m = []
    street.redraw(polyline.cut(street.points, 0, max(length_m - STUB_SHORT_BY_M, length_m / 2)))
