"""Which lane may make which turn at a node, and the lane that it turns into."""

import math
from itertools import chain, pairwise

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry.polyline import angle_between, left_of
from sim3d.network.junctions.links import Exit, Link
from sim3d.network.junctions.nodes import SHARP_UNDER, Node, gap_between_m
from sim3d.network.junctions.reserved_lanes import with_reserved
from sim3d.network.junctions.roundabouts import Ring
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Side
from sim3d.network.vehicle_kinds import CARS, kinds_named

STRAIGHT_WITHIN = math.radians(35)
HAIRPIN_FROM = math.radians(160)
U_TURN_WIDTH_M = 10.4  # between the lanes' centres
_WORDS = {1: ("right", "straight", "left", "back"), -1: ("left", "straight", "right", "back")}


def word_for(side: Side, hand: int) -> str:
    """What a driver calls a turn."""
    return _WORDS[hand][side]


def sides_of(entry: Leg, exits: list[Leg], is_bend: bool) -> list[Exit]:
    angles = {leg: angle_between(-entry.direction, leg.direction) for leg in exits}
    straightest = min(angles.values(), key=abs, default=0.0)

    def side(leg: Leg) -> Side:
        is_other_carriageway = leg.place != entry.place and abs(angles[leg]) > HAIRPIN_FROM
        if leg is entry or (is_other_carriageway and len(exits) > 1):
            return Side.BACK
        if is_bend or (angles[leg] == straightest and abs(straightest) < STRAIGHT_WITHIN):
            return Side.STRAIGHT
        return Side.ACROSS if angles[leg] > 0 else Side.KERB

    return [Exit(leg, side(leg)) for leg in exits]


def links_at(node: Node) -> list[Link]:
    return [link for entry in node.legs if entry.lanes_in for link in _links_from(node, entry)]


def _links_from(node: Node, entry: Leg) -> list[Link]:
    exits = _legal_exits(node, entry)
    general = _general_links(node, entry, exits) if entry.general_lanes else []
    return _without_banned(entry, exits, with_reserved(node, entry, exits, general))


def _without_banned(entry: Leg, exits: list[Exit], links: list[Link]) -> list[Link]:
    assert entry.spec
    for word, names in entry.spec.banned_turns.get(entry.road, {}).items():
        legs = [way.leg for way in _named(entry, exits, [word], "banned_turns")]
        kinds = kinds_named(names)
        links = [link._replace(kinds=link.kinds & ~(kinds * (link.exit in legs))) for link in links]
    return links


def _general_links(node: Node, entry: Leg, exits: list[Exit]) -> list[Link]:
    assert entry.spec
    exits, general = [way for way in exits if way.leg.exit_lanes], entry.general_lanes
    if not exits:
        raise LevelError(f"junctions.{entry.place}: cars from {entry.road} have no way out")
    listed = entry.spec.lane_use.get(entry.road)
    uses = _listed_use(entry, exits, listed) if listed is not None else _usual_use(entry, exits)
    for outer, inner in pairwise(uses if listed and not isinstance(node, Ring) else ()):
        if max(way.side for way in outer) > min(way.side for way in inner):
            cause = "traffic from neighbouring lanes would cross; list them from left to right"
            raise LevelError(f"junctions.{entry.place}.lane_use.{entry.road}: {cause}")
    links = []
    for way in exits:
        lanes, targets = [lane for lane, use in enumerate(uses) if way in use], way.leg.exit_lanes
        is_u_turn = way.side == Side.BACK and not isinstance(node, Ring)
        keeps_to_kerb = entry.spec.ring_lanes == 2 or _is_slip_road(node, entry)
        widens_to_stop = len(targets) > len(lanes) and way.leg.has_near_stop
        joins_at_kerb = way.side == Side.STRAIGHT and (keeps_to_kerb or widens_to_stop)
        if way.side != Side.KERB and not joins_at_kerb:  # count from the inner side
            lanes, targets = lanes[::-1], targets[:1] if is_u_turn else targets[::-1]
            if way.side == Side.STRAIGHT and lanes:
                targets = _from_in_line(entry, general[lanes[0]], way.leg, targets, len(lanes))
            elif way.side == Side.ACROSS and way.leg.is_too_short_to_weave:
                targets = targets[min(_turning_lanes(way.leg), max(len(targets) - len(lanes), 0)) :]
        if listed_lanes := _listed_targets(entry, exits, way, len(lanes)):
            lanes, targets = sorted(lanes), listed_lanes
        for rank, lane in enumerate(lanes):
            target, is_merge = targets[min(rank, len(targets) - 1)], rank >= len(targets)
            is_merge |= target in targets[:rank]
            is_for_cars = is_u_turn and len(uses[lane]) > 1
            is_optional = is_for_cars and listed is None and entry.road not in entry.spec.turns
            kinds = entry.lanes[general[lane]].kinds & way.leg.far.lanes[target].kinds
            sort = way.side, is_merge, kinds & CARS if is_for_cars else kinds, is_optional
            links.append(
                Link(node, entry, general[lane], way.leg, target, *sort, False, is_for_cars)
            )
    return links


def _listed_targets(entry: Leg, exits: list[Exit], way: Exit, count: int) -> list[int]:
    """From the kerb inward, the lane that each of a turn's lanes leads into, if the level says."""
    assert entry.spec
    for word, numbers in entry.spec.turns_into.get(entry.road, {}).items():
        if way in _named(entry, exits, [word], "turns_into"):
            lanes, cause = way.leg.exit_lanes[:: -entry.hand], ""
            if len(numbers) != count:
                cause = f"lists {len(numbers)} lanes, but {count} make that turn"
            elif max(numbers, default=0) > len(lanes):
                cause = f"{way.leg.road} has no lane {max(numbers)}; {len(lanes)} lead out"
            elif numbers != sorted(numbers):
                cause = "traffic from neighbouring lanes would cross; list them from left to right"
            if cause:
                raise LevelError(f"junctions.{entry.place}.turns_into.{entry.road}.{word}: {cause}")
            return [lanes[number - 1] for number in numbers][:: -entry.hand]
    return []


def _from_in_line(entry: Leg, lane: int, leg: Leg, targets: list[int], count: int) -> list[int]:
    """Leaves out inner lanes that lie out of line, where the next junction gives them a use.

    They are for turning there, and through traffic that took them would have to change back.
    """
    if not far_lane_use(leg) or entry.direction @ leg.direction > math.cos(HAIRPIN_FROM):
        return targets
    start, across = entry.point(0, entry.inbound_m(lane)), left_of(leg.direction)
    spare = targets[: max(len(targets) - count, 0) + 1]
    aside_m = [abs(np.subtract(leg.point(0, leg.outbound_m(to)), start) @ across) for to in spare]
    return targets[int(np.argmin(np.round(aside_m))) :]


def _turning_lanes(leg: Leg) -> int:
    """How many inner lanes that go out by a leg do not lead where most do, at its far end."""
    listed = far_lane_use(leg)[:: -leg.hand]
    uses = [listed[leg.far.general_lanes.index(at)].split() for at in leg.exit_lanes if listed]
    most = [way for way in chain(*uses) if 2 * sum(way in use for use in uses) > len(uses)]
    return next((at for at, use in enumerate(uses[::-1]) if most[:1] and most[0] in use), 0)


def far_lane_use(leg: Leg) -> list[str]:
    """As the junction at its far end lists it, if that is for the right number of lanes."""
    listed = leg.far.spec.lane_use.get(leg.road, []) if leg.far.spec else []
    return listed if len(listed) == len(leg.far.general_lanes) else []


def _is_slip_road(node: Node, entry: Leg) -> bool:
    """Whether traffic comes in at a sharp corner, on the kerb side of other traffic."""
    angles = [angle_between(entry.direction, leg.direction) for leg in node.legs if leg.lanes_in]
    if any(leg.lanes_in and gap_between_m(entry, leg) for leg in node.legs):
        return True
    is_sharp = not entry.far.lanes_in or (entry.spec is not None and entry.spec.sharp_corners)
    return is_sharp and any(-SHARP_UNDER < angle < -1e-6 for angle in angles)


def _legal_exits(node: Node, entry: Leg) -> list[Exit]:
    assert entry.spec
    can_turn_back = isinstance(node, Ring) or (
        len(node.legs) > 2
        and not entry.is_internal
        and bool(entry.general_lanes and entry.exit_lanes)
        and _u_turn_width_m(entry) > U_TURN_WIDTH_M
    )
    legs = [leg for leg in node.legs if leg.far.lanes_in and (leg is not entry or can_turn_back)]
    if not legs:
        raise LevelError(f"junctions.{entry.place}: traffic from {entry.road} has no way out")
    exits = sides_of(entry, legs, is_bend=len(node.legs) == 2 and not isinstance(node, Ring))
    allowed = entry.spec.turns.get(entry.road)
    return _named(entry, exits, allowed, "turns") if allowed else exits


def _u_turn_width_m(leg: Leg) -> float:
    return leg.inbound_m(leg.general_lanes[-1]) - leg.outbound_m(leg.far.general_lanes[0])


def _named(entry: Leg, exits: list[Exit], words: list[str], key: str) -> list[Exit]:
    def is_named(way: Exit, word: str) -> bool:
        return word == way.leg.road or word.lower() == word_for(way.side, entry.hand)

    for word in words or ["nothing"]:
        if not any(is_named(way, word) for way in exits):
            ways = ", ".join(f"{way.leg.road} ({word_for(way.side, entry.hand)})" for way in exits)
            place = f"junctions.{entry.place}.{key}.{entry.road}"
            raise LevelError(f"{place}: no way out is {word!r}; the ways out are {ways}")
    return [way for way in exits if any(is_named(way, word) for word in words)]


def _listed_use(entry: Leg, exits: list[Exit], listed: list[str]) -> list[list[Exit]]:
    if len(listed) != (count := len(entry.general_lanes)):
        cause = f"lists {len(listed)} lanes, but {count} come in, counting pockets"
        raise LevelError(f"junctions.{entry.place}.lane_use.{entry.road}: {cause}")
    return [_named(entry, exits, words.split(), "lane_use") for words in listed[:: -entry.hand]]


def _usual_use(entry: Leg, exits: list[Exit]) -> list[list[Exit]]:
    """Outer lanes turn to their own side, and every lane but a pocket goes straight on."""
    kerbside, straight, across, back = ([way for way in exits if way.side == s] for s in Side)
    lanes = [lane for lane in entry.lanes if lane.is_general]
    for band, ways in ((lanes[0], kerbside), (lanes[-1], across)):
        if band.pocket_m and not ways and band.type != "turn_lane":
            key = "slip_lanes" if band.is_slip else "pockets"
            cause = "there is no turn to that side"
            raise LevelError(f"junctions.{entry.place}.{key}.{entry.road}: {cause}")
    uses = [[] if band.pocket_m else list(straight) for band in lanes]
    uses[0] += kerbside
    uses[-1] += across
    for lane in range(1, len(lanes) - 1):  # of a pocket that has several
        if lanes[lane].pocket_m:
            uses[lane] += kerbside if all(band.pocket_m for band in lanes[:lane]) else across
    for lane, use in enumerate(uses):  # with no way straight on, the lanes share out the turns
        if not use:
            use += (kerbside if 2 * lane < len(uses) else across) or across or kerbside or back
    uses[-1] += back
    return uses
