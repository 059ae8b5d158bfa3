"""Gives a junction its shape: kerbs and stop lines move back until every vehicle fits."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from sim3d.compiling import Table
from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.footprints import boxes
from sim3d.level.junction import Junction
from sim3d.network.crosswalks import Crosswalk, choose_crosswalks, crosswalks_at
from sim3d.network.kinds import LONGEST_M, PERSON_WIDTH_M, VEHICLE_KINDS
from sim3d.network.lane_use import Link, links_at
from sim3d.network.nodes import WIDENING_M, Node
from sim3d.network.rings import Ring
from sim3d.network.roads import CROSSWALK_WIDTH_M, VERGE_M, Leg
from sim3d.network.turns import Turn, bodies, storage_line, turns_through

STOP_LINE_GAP_M = 1.5  # before the crosswalk, or the kerb's curve
MIN_TURN_RADIUS_M = 5.0
MIN_LANE_M = LONGEST_M + 4  # a lane stores any vehicle, with a gap
MIN_LINK_M = 0.5
MAX_WIDENINGS = 40
STRICTNESS = ("none", "yield", "stop", "signal")


@dataclass(eq=False)
class BuiltJunction:
    """Nodes that act as one: a vehicle enters only when it can pass through all that it needs."""

    nodes: list[Node]
    turns: list[Turn] = field(default_factory=list)
    crosswalks: list[Crosswalk] = field(default_factory=list)
    twin: "BuiltJunction | None" = None  # an earlier one of the same shape, whose sums serve again

    def __post_init__(self) -> None:
        ends = [leg for node in self.nodes for leg in node.legs]
        self.legs = [leg for leg in ends if not leg.is_internal]
        self.specs = {leg.place: leg.spec for leg in ends if leg.spec}
        # It takes its name and plan from its signal, if it has one.
        self.name = max(
            self.specs,
            key=lambda name: (self.specs[name].control == "signal", len(self.specs[name].timing)),
        )
        self.spec: Junction = self.specs[self.name]
        for name, spec in self.specs.items():
            if spec.timing and spec.timing != self.spec.timing:
                cause = f"acts as one with {self.name}, so only one of them can set the signal plan"
                raise LevelError(f"junctions.{name}: {cause}")
        self.is_ring = isinstance(self.nodes[0], Ring)

    def control_of(self, leg: Leg) -> str:
        """The strictest control that traffic from a leg would meet on its way through."""
        if self.spec.control == "signal":
            return "signal"
        met = [link.entry for turn in self.turns if turn.entry is leg for link in turn.links]
        return max(map(_sign_on, [leg, *met]), key=STRICTNESS.index)


def _sign_on(leg: Leg) -> str:
    assert leg.spec
    if leg.spec.control == "roundabout":
        return "yield"
    return leg.spec.control if leg.road in (leg.spec.signs_on or [leg.road]) else "none"


def is_too_short(leg: Leg) -> bool:
    least_m = MIN_LINK_M if leg.is_internal else MIN_LANE_M
    return leg.length_m < leg.line_m + leg.far.line_m + least_m


def set_lines(junction: BuiltJunction, setbacks_m: dict[Leg, float]) -> None:
    for node in junction.nodes:
        for leg in node.legs:
            gap_m = CROSSWALK_WIDTH_M * leg.has_crosswalk + STOP_LINE_GAP_M + setbacks_m.get(leg, 0)
            leg.line_m = leg.mouth_m + gap_m * (not leg.is_internal)


def prepare(junction: BuiltJunction) -> None:
    """Set the least that each leg needs, before any turn is tried."""
    for node in junction.nodes:
        choose_crosswalks(node)
    set_lines(junction, {})


def shape_all(junctions: list[BuiltJunction]) -> None:
    shaped: dict[Hashable, BuiltJunction] = {}
    for junction in junctions:
        links = [link for node in junction.nodes for link in links_at(node)]
        likeness = _likeness(junction, links)
        if likeness in shaped:
            _copy_shape(junction, links, shaped[likeness])
        else:
            _shape(junction, links)
            if junction.turns:
                shaped[likeness] = junction


def _likeness(junction: BuiltJunction, links: list[Link]) -> Hashable:
    """Equal for junctions of straight roads that differ only in where they stand."""
    legs = junction.legs
    if junction.is_ring or len(junction.specs) > 1 or any(len(leg.centre) > 2 for leg in legs):
        return junction
    return (
        junction.spec.plan,
        *((*leg.direction.round(9), round(leg.line_m, 6)) for leg in legs),
        *((leg.lanes_in, leg.far.lanes_in, leg.has_crosswalk) for leg in legs),
        *(_link_key(link, legs) for link in links),
    )


def _link_key(link: Link, legs: list[Leg]) -> Hashable:
    ends = legs.index(link.entry), link.entry_lane, legs.index(link.exit), link.exit_lane
    return *ends, link.is_for_cars, link.is_optional


def _copy_shape(junction: BuiltJunction, links: list[Link], twin: BuiltJunction) -> None:
    for leg, model in zip(junction.legs, twin.legs, strict=True):
        leg.mouth_m, leg.line_m = model.mouth_m, model.line_m
    kept = {_link_key(turn.links[0], twin.legs) for turn in twin.turns}
    junction.turns = turns_through(
        [link for link in links if _link_key(link, junction.legs) in kept]
    )
    junction.twin = twin
    _lay_crosswalks(junction)


def _lay_crosswalks(junction: BuiltJunction) -> None:
    with_diagonals = junction.spec.plan == "scramble" and len(junction.nodes) == 1
    junction.crosswalks = [
        c for node in junction.nodes for c in crosswalks_at(node, with_diagonals)
    ]


def _shape(junction: BuiltJunction, links: list[Link]) -> None:
    """Lay the turns, widening until they fit. Stops early if that leaves a road too short."""
    ends = [leg for node in junction.nodes for leg in node.legs]
    setbacks_m = dict.fromkeys(junction.legs, 0.0)
    for _ in range(MAX_WIDENINGS):
        set_lines(junction, setbacks_m)
        if any(map(is_too_short, ends)):
            return
        _lay_crosswalks(junction)
        fit = _Fit(junction)
        turns = turns_through(links)
        needed = [turn for turn in turns if not turn.links[0].is_optional]
        too_tight = {leg for turn in needed for leg in fit.cramped_legs(turn)}
        too_near = {leg for turn in needed for leg in fit.swept_legs(turn)}
        if not too_tight and not too_near:
            junction.turns = [turn for turn in turns if turn in needed or fit.allows(turn)]
            return _check_every_lane_leads_on(junction)
        for node in junction.nodes:
            if cramped := [leg for leg in node.legs if leg in too_tight]:
                node.widen(cramped)
        for leg in too_near:
            setbacks_m[leg] += WIDENING_M
    roads = " and ".join(sorted({leg.road for leg in too_tight or too_near}))
    raise LevelError(f"junctions.{junction.name}: a bus cannot turn at {roads}; ease the approach")


def _check_every_lane_leads_on(junction: BuiltJunction) -> None:
    served = {(turn.entry, turn.entry_lane) for turn in junction.turns}
    for leg in junction.legs:
        if any((leg, lane) not in served for lane in range(leg.lanes_in)):
            raise LevelError(f"junctions.{leg.place}: a lane of {leg.road} has no way through")


class _Fit:
    """The ground that turning vehicles must keep off, as the junction now stands."""

    def __init__(self, junction: BuiltJunction) -> None:
        self._for_people: list[tuple[tuple[Leg, ...], Table]] = [
            ((before, after), _sidewalk_edge(node, before, after))
            for node in junction.nodes
            for before, after in node.corners
        ]
        for walk in junction.crosswalks:
            legs = junction.legs if walk.is_diagonal else [walk.junction_leg]
            self._for_people.append((tuple(legs), walk.front_rows))
        self._stored = {
            (leg, left_m): _stored_body(leg, left_m)
            for leg in junction.legs
            for left_m in map(leg.inbound_m, range(leg.lanes_in + leg.far.lanes_in))
        }

    def allows(self, turn: Turn) -> bool:
        return not self.cramped_legs(turn) and not self.swept_legs(turn)

    def cramped_legs(self, turn: Turn) -> list[Leg]:
        """Legs on which a turn is too sharp, or takes a body over ground where people may stand."""
        if turn.sharpest > 1 / MIN_TURN_RADIUS_M:
            return [leg for link in turn.links for leg in (link.entry, link.exit)]
        return [leg for legs, ground in self._for_people if turn.touches(ground) for leg in legs]

    def swept_legs(self, turn: Turn) -> list[Leg]:
        """Legs on which a turn would touch a vehicle in a lane other than its own two."""
        own = [
            (turn.entry, turn.entry.inbound_m(turn.entry_lane)),
            (turn.exit, turn.exit.outbound_m(turn.exit_lane)),
        ]
        return [
            leg
            for (leg, left_m), body in self._stored.items()
            if not any(leg is mine and abs(left_m - at) < 0.1 for mine, at in own)
            and turn.touches(body)
        ]


def _sidewalk_edge(node: Node, before: Leg, after: Leg) -> Table:
    def side(leg: Leg, sign: int) -> polyline.Points:
        end_m = leg.length_m - leg.far.mouth_m if leg.is_internal else leg.line_m
        return leg.parallel(sign * leg.half_width_m, leg.mouth_m, end_m)

    kerb = polyline.join(side(before, -1)[::-1], node.kerb(before, after), side(after, 1))
    kerb = polyline.points_at(kerb, np.arange(0, polyline.length(kerb), 0.5))
    centres = polyline.offset(kerb, VERGE_M + PERSON_WIDTH_M / 2)
    return boxes(centres, polyline.directions(kerb), 0.5, PERSON_WIDTH_M)


def _stored_body(leg: Leg, left_m: float) -> Table:
    longest = max(VEHICLE_KINDS, key=lambda kind: kind.length_m)
    return bodies(storage_line(leg, left_m), np.array([LONGEST_M]), longest, 0.0)
