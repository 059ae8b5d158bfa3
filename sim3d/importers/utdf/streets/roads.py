"""Drafts a street as a level's roads, with the driveways and plain junctions between them."""

from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.utdf.notes import Notes
from sim3d.importers.utdf.source.model import Link, Model
from sim3d.importers.utdf.streets.approaches import (
    BEFORE_BAY_M,
    Approach,
    Bay,
    fitted_approach,
    plain_approach,
    reach_m,
    wished_approach,
)
from sim3d.importers.utdf.streets.cuts import NODE_M, RAMP_M, Cut, cuts_of
from sim3d.importers.utdf.streets.parts import Arm, Street, eased
from sim3d.level.fields import MAX_LANES
from sim3d.level.junction import MAX_OFFSET_M
from sim3d.level.road import WIDTHS_M
from sim3d.network.junctions.lane_use import U_TURN_WIDTH_M
from sim3d.network.roads.legs import centre_radii_m
from sim3d.network.roads.make_sections import SLIP_ISLAND_M
from sim3d.network.roads.outlines import HEADROOM_M
from sim3d.network.vehicle_kinds import ALL_KINDS

VIA_STEP_M = 15.0
BRIDGE_M, DECK_M = HEADROOM_M + 0.5, 28.0  # its height, and half its level length
DRIVEWAY_M, SHORT_DRIVEWAY_M = 45.0, 30.0  # from the kerb to its gate
DRIVEWAY_KMH, DRIVEWAY_WIDTH_M = 40.0, 4.5
DRIVEWAY_FOLLOW_UP_S = 2.0
SLOWING_BAY_M, SLOWING_BAY_FROM = 40.0, 150.0  # for as many an hour who turn into a driveway

Keys = dict[str, Any]


@dataclass
class Draft:
    """The junctions, gates and roads of a level, and what each stands for."""

    notes: Notes = field(default_factory=Notes)  # that hold for this draft alone
    junctions: dict[str, Keys] = field(default_factory=dict)
    gates: dict[str, Keys] = field(default_factory=dict)
    roads: dict[str, Keys] = field(default_factory=dict)
    streets: dict[str, Street] = field(default_factory=dict)  # by road, and by the node at a cut
    driveways: dict[str, float] = field(default_factory=dict)  # the flow of each, by its road
    road_of: dict[Arm, str] = field(default_factory=dict)
    approaches: dict[Arm, Approach] = field(default_factory=dict)


class _Piece(NamedTuple):
    name: str
    places: tuple[str, str]
    ends_m: tuple[float, float]
    approaches: list[Approach]  # to its start, and to its end
    links: tuple[Link, ...]


def point(at: Points) -> list[float]:
    return [round(each, 2) + 0.0 for each in at.tolist()]


def add_street(draft: Draft, street: Street, model: Model) -> None:
    """Its junctions must be in the draft already."""
    wished = [wished_approach(arm) for arm in street.arms]
    cuts = cuts_of(street, wished)
    names = [
        f"{street.name}_{'drive' if any(c.flows) else 'mid'}{n}" for n, c in enumerate(cuts, 1)
    ]
    for name, cut in zip(names, cuts, strict=True):
        draft.junctions[name] = {"at": point(polyline.points_at(street.line, cut.at_m))}
        draft.streets[name] = street
    places = [street.arms[0].place.name, *names, street.arms[1].place.name]
    stops = [Cut(0), *cuts, Cut(street.length_m)]
    pieces = [_piece(draft, street, wished, index, places, stops) for index in range(len(cuts) + 1)]
    half_widths_m = [_add_road(draft, street, piece, model) for piece in pieces]
    for arm, piece in zip(street.arms, (pieces[0], pieces[-1]), strict=True):
        draft.road_of[arm], draft.approaches[arm] = piece.name, piece.approaches[arm.end]
        if arm.surplus and not any(cut.flows[arm.end] for cut in cuts):
            draft.notes.changed.add(
                "volumes that do not balance where no driveway fits, met halfway",
                f"{arm.far.place.name} to {arm.place.name} ({arm.surplus:+,.0f})",
            )
    for cut, pair, widths_m in zip(cuts, pairwise(pieces), pairwise(half_widths_m), strict=True):
        if any(cut.flows):
            _add_driveways(draft, street, cut, pair, max(widths_m), model)


def _piece(
    draft: Draft,
    street: Street,
    wished: list[Approach],
    index: int,
    places: list[str],
    stops: list[Cut],
) -> _Piece:
    cuts, is_outer = stops[index : index + 2], (index == 0, index == len(stops) - 2)
    ends_m = cuts[0].at_m, cuts[1].at_m
    taken_m = (reach_m(arm) if is_outer[arm.end] else NODE_M for arm in street.arms)
    lane_m, span = ends_m[1] - ends_m[0] - sum(taken_m), street.span_at(sum(ends_m) / 2)
    approaches, links = [], []
    for arm, wish, cut in zip(street.arms, wished, cuts, strict=True):
        is_last = is_outer[arm.end] and arm.place.node is not None
        links.append(link := arm.link if is_last else span.links[arm.end])
        if is_last:
            approaches.append(fitted_approach(arm, wish, lane_m, draft.notes))
            continue
        lanes = wish.whole_lanes if link is arm.link and arm.place.node else link.lanes
        is_busy = cut.flows[arm.end] <= -SLOWING_BAY_FROM
        fits = lane_m - arm.less_bay_m > SLOWING_BAY_M + BEFORE_BAY_M
        bay = Bay(1, SLOWING_BAY_M) if is_busy and fits else None
        approaches.append(plain_approach(lanes * arm.has_traffic_in, bay))
    letter = ascii_lowercase[index % 26] * (1 + index // 26) * (len(stops) > 2)
    return _Piece(
        street.name + letter, (places[index], places[index + 1]), ends_m, approaches, tuple(links)
    )


def _add_road(draft: Draft, street: Street, piece: _Piece, model: Model) -> float:
    """Returns how far its farther kerb is from the street's line."""
    back, forward = piece.approaches
    width_m = round(_lane_width_m(street, model), 2)
    is_two_way = bool(back.lanes and forward.lanes)
    median_m = _median_m(draft, piece, width_m) if is_two_way else 0.0
    shift_m = _shift_m(back, forward, width_m)
    total_m = (len(back.lanes) + len(forward.lanes)) * width_m + median_m + 2 * SLIP_ISLAND_M
    radius_m = centre_radii_m([(ALL_KINDS, width_m)], False, total_m / 2)[0] + 1
    course = _course(draft, street, piece, shift_m, radius_m)
    way = 1 if forward.lanes else -1
    (start, end), (behind, ahead) = piece.places[::way], piece.approaches[::way]
    back_kmh, kmh = (round(link.speed_kmh, 1) for link in piece.links[::way])
    lanes, back_lanes = (min(each.whole_lanes, MAX_LANES) for each in (ahead, behind))
    draft.streets[piece.name] = street
    draft.roads[piece.name] = {
        "name": piece.links[1].name or piece.links[0].name or None,
        "from": start,
        "to": end,
        "lanes": lanes,
        "back_lanes": back_lanes if is_two_way and back_lanes != lanes else None,
        "one_way": None if is_two_way else True,
        "lane_width_m": width_m,
        "median_m": median_m or None,
        "speed_limit_kmh": kmh,
        "back_speed_limit_kmh": back_kmh if is_two_way and back_kmh != kmh else None,
        "design_vehicle": None if all(arm.place.fits_buses for arm in street.arms) else "car",
        "via": _via(street, piece, course)[::way] or None,
    }
    for place, approach, at in zip(piece.places, piece.approaches, course[[0, -1]], strict=True):
        _end_road(draft, piece.name, place, approach, at)
    return total_m / 2 + abs(shift_m)


def _median_m(draft: Draft, piece: _Piece, width_m: float) -> float:
    """What the lanes for turning left leave of the file's; or more, if a U-turn needs it."""
    least_m, _, most_m = WIDTHS_M["median"]
    median_m = max(link.median_m for link in piece.links)
    median_m -= sum(approach.left_lanes for approach in piece.approaches) * width_m
    for own, other in (piece.approaches, piece.approaches[::-1]):
        needs_m = U_TURN_WIDTH_M + least_m - (len(other.lanes) - other.right.lanes) * width_m
        for movement in own.lanes[0].movements:
            if movement.turn == "U" and needs_m > max(median_m, 0):
                median_m = max(needs_m, least_m)
                draft.notes.changed.add("medians widened for U-turns", movement.place)
    return round(min(median_m, most_m), 1) * (median_m >= least_m)


def _lane_width_m(street: Street, model: Model) -> float:
    movements = [each for arm in street.arms for each in arm.movements if each.lanes]
    if not movements:
        return model.lane_width_m
    return float(np.average([m.width_m for m in movements], weights=[m.lanes for m in movements]))


def _shift_m(back: Approach, forward: Approach, width_m: float) -> float:
    """How far to the left of its street's line a road's middle lies, so through lanes line up."""
    if back.lanes and forward.lanes:
        sides = [len(each.lanes) - each.left_lanes for each in (back, forward)]
    else:
        sides = [each.right.lanes - each.left.lanes for each in (back, forward)]
    islands = bool(back.slip) - bool(forward.slip)
    shift_m = ((sides[0] - sides[1]) * width_m + islands * SLIP_ISLAND_M) / 2
    return min(max(shift_m, 1 - MAX_OFFSET_M), MAX_OFFSET_M - 1)


def _course(draft: Draft, street: Street, piece: _Piece, left_m: float, radius_m: float) -> Points:
    line = polyline.resample(polyline.cut(street.line, *piece.ends_m), VIA_STEP_M)
    ends = [draft.junctions.get(place, {}).get("control") != "roundabout" for place in piece.places]
    along_m = polyline.stations(line)
    shifts_m = np.interp(along_m, along_m[[0, -1]], np.multiply(ends, left_m))
    return eased(line + polyline.left_of(polyline.directions(line)) * shifts_m[:, None], radius_m)


def _via(street: Street, piece: _Piece, course: Points) -> list[list[float]]:
    bridges_m = [at_m - piece.ends_m[0] for at_m in street.bridges_m]
    along_m = polyline.stations(course)
    bridges_m = [at_m for at_m in bridges_m if 0 < at_m < along_m[-1]]
    waypoints = {at_m: point(at) for at_m, at in zip(along_m[1:-1], course[1:-1], strict=True)}
    for at_m in (middle_m + side * reach for middle_m in bridges_m for side, reach in _PROFILE):
        nearest_m = min(abs(at_m - middle_m) for middle_m in bridges_m)
        is_deck = nearest_m <= DECK_M + 1e-6
        if (is_deck or nearest_m >= RAMP_M - 1e-6) and RAMP_M / 3 < at_m < along_m[-1] - RAMP_M / 3:
            at_m = next((own for own in waypoints if abs(own - at_m) < VIA_STEP_M), at_m)
            at = waypoints.get(at_m) or point(polyline.points_at(course, at_m))
            waypoints[at_m] = [*at[:2], BRIDGE_M * is_deck]
    return [waypoints[at_m] for at_m in sorted(waypoints)]


_PROFILE = [(side, reach_m) for side in (-1, 1) for reach_m in (DECK_M, RAMP_M)]


def _end_road(draft: Draft, road: str, place: str, approach: Approach, at: Points) -> None:
    if (junction := draft.junctions.get(place)) is None:
        draft.gates[place] = {"at": point(at)}
        return
    if np.hypot(*(offset := at - junction["at"])) > 0.1:
        junction.setdefault("offsets_m", {})[road] = point(offset)
    pockets: Keys = {}
    for side, bay in (("left", approach.left), ("right", approach.right)):
        pockets |= {f"{side}_m": round(bay.length_m, 1)} if bay.lanes else {}
        pockets |= {f"{side}_lanes": bay.lanes} if bay.lanes > 1 else {}
    if pockets:
        junction.setdefault("pockets", {})[road] = pockets
    if approach.slip:
        junction.setdefault("slip_lanes", []).append(road)


def _add_driveways(
    draft: Draft,
    street: Street,
    cut: Cut,
    pieces: tuple[_Piece, _Piece],
    half_width_m: float,
    model: Model,
) -> None:
    """Each is one-way, on its traffic's own side, so that nobody crosses the street."""
    place, pose = pieces[0].places[1], polyline.pose_at(street.line, cut.at_m)
    junction = draft.junctions[place]
    turns, driveways, signs = {}, [], []
    length_m = SHORT_DRIVEWAY_M if street.moved_cuts > 1 else DRIVEWAY_M
    for arm, flow in zip(street.arms, cut.flows, strict=True):
        coming, going = pieces[1 - arm.end].name, pieces[arm.end].name
        if arm.has_traffic_in:
            turns[coming] = [going]
        if not flow:
            continue
        gate = f"{place}_{'in' if flow > 0 else 'out'}{arm.end + 1}"
        road, left_m = f"{gate}_road", (half_width_m + length_m) * (1 - 2 * arm.end)
        draft.gates[gate] = {"at": point(pose.beside(left_m).at)}
        start, end = (gate, place) if flow > 0 else (place, gate)
        draft.roads[road] = {"name": "Driveway", "from": start, "to": end, "one_way": True}
        draft.roads[road] |= {"lane_width_m": DRIVEWAY_WIDTH_M, "speed_limit_kmh": DRIVEWAY_KMH}
        draft.streets[road], draft.driveways[road] = street, flow
        turns |= {road: [going]} if flow > 0 else {coming: [going, road]}
        driveways.append(road)
        signs += [road] * (flow > 0)
    junction |= {"driveway": True, "turns": turns, "crosswalks": driveways}
    if signs:
        junction |= {"control": "yield", "signs_on": signs}
        junction["drivers"] = {
            "critical_gap_s": {"sign_kerb": model.merging_gap_s},
            "follow_up_s": {"sign_kerb": DRIVEWAY_FOLLOW_UP_S},
        }
