"""Gives a junction its shape: kerbs and stop lines move back until every vehicle fits."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import compress

from sim3d.errors import LevelError
from sim3d.level.junction import Junction
from sim3d.network.crosswalks import Crosswalk, choose_crosswalks, crosswalks_at
from sim3d.network.fitting import Fit
from sim3d.network.kinds import LONGEST_M
from sim3d.network.lane_use import Link, links_at
from sim3d.network.nodes import WIDENING_M, Node
from sim3d.network.problems import Fault, Problems
from sim3d.network.rings import Ring
from sim3d.network.roads import CROSSWALK_WIDTH_M, Leg, Memo
from sim3d.network.turns import Turn, turns_through

STOP_LINE_GAP_M = 1.5  # before the crosswalk, or the kerb's curve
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
        self.ends = [leg for node in self.nodes for leg in node.legs]
        self.legs = [leg for leg in self.ends if not leg.is_internal]
        self.specs = {leg.place: leg.spec for leg in self.ends if leg.spec}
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


def shape_all(junctions: list[BuiltJunction], problems: Problems, memo: Memo) -> None:
    shaped: dict[Hashable, BuiltJunction] = {}
    for junction in junctions:
        links = None
        with problems.about(Fault.LANES, junction.specs):
            links = [link for node in junction.nodes for link in links_at(node)]
        if links is None:
            continue
        likeness = _likeness(junction, links)
        if likeness in shaped:
            _copy_shape(junction, links, shaped[likeness])
            continue
        with problems.about(Fault.TURNS, junction.specs):
            _shape(junction, links, memo)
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


def _shape(junction: BuiltJunction, links: list[Link], memo: Memo) -> None:
    """Lay the turns, widening until they fit. Stops early if that leaves a road too short."""
    ends, setbacks_m = junction.ends, dict.fromkeys(junction.legs, 0.0)
    fixed = (
        junction.spec.plan,
        *(tuple(leg.likeness for leg in node.legs) for node in junction.nodes),
        *(_link_key(link, ends) for link in links),
    )
    for _ in range(MAX_WIDENINGS):
        set_lines(junction, setbacks_m)
        if any(map(is_too_short, ends)):
            return
        radii_m = [node.radius_m for node in junction.nodes if isinstance(node, Ring)]
        key, turns = (fixed, *radii_m, *((leg.mouth_m, leg.line_m) for leg in ends)), None
        if key not in memo:
            _lay_crosswalks(junction)
            turns = turns_through(links)
            memo[key] = Fit(junction.nodes, junction.crosswalks).judge(turns, ends)
        too_tight, too_near, kept = memo[key]
        if not too_tight and not too_near:
            _lay_crosswalks(junction)
            junction.turns = list(compress(turns or turns_through(links), kept))
            return _check_every_lane_leads_on(junction)
        for node in junction.nodes:
            if cramped := [leg for leg in node.legs if ends.index(leg) in too_tight]:
                node.widen(cramped)
        for index in too_near:
            setbacks_m[ends[index]] += WIDENING_M
    roads = " and ".join(sorted({ends[index].road for index in too_tight or too_near}))
    raise LevelError(f"junctions.{junction.name}: a bus cannot turn at {roads}; ease the approach")


def _check_every_lane_leads_on(junction: BuiltJunction) -> None:
    served = {(turn.entry, turn.entry_lane) for turn in junction.turns}
    for leg in junction.legs:
        if any((leg, lane) not in served for lane in range(leg.lanes_in)):
            raise LevelError(f"junctions.{leg.place}: a lane of {leg.road} has no way through")
