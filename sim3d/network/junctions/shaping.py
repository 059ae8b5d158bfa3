"""Gives a junction its shape: kerbs and stop lines move back until every vehicle fits."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import get_args

from sim3d.errors import LevelError
from sim3d.level.drivers import Drivers
from sim3d.level.junction import Control, Junction
from sim3d.network.junctions.links import Link
from sim3d.network.junctions.nodes import WIDENING_M, Node
from sim3d.network.junctions.roundabouts import Ring
from sim3d.network.junctions.turn_fit import Fit
from sim3d.network.junctions.turns import Turn, turns_through
from sim3d.network.layout.shapes import Sign
from sim3d.network.roads.legs import CROSSWALK_WIDTH_M, Leg, ShapeCache
from sim3d.network.vehicle_kinds import CARS, LONGEST_M, VEHICLE_KINDS, longest_of
from sim3d.network.walkways.crosswalks import (
    Crosswalk,
    choose_crosswalks,
    crosswalks_at,
    has_refuge,
    islands_of,
)

STOP_LINE_GAP_M = 1.5  # before the crosswalk, or the kerb's curve
MIN_LANE_M = LONGEST_M + 4  # a lane stores any vehicle, with a gap
MIN_LINK_M = 0.5
MAX_WIDENINGS = 40
# What each control shows to the drivers on a road that comes in.
SIGNS: dict[Control, Sign] = {
    "none": "none",
    "yield": "yield",
    "stop": "stop",
    "signal": "signal",
    "roundabout": "yield",
    "mini_roundabout": "yield",
}


@dataclass(eq=False)
class BuiltJunction:
    """Nodes that act as one: a vehicle enters only when it can pass through all that it needs."""

    nodes: list[Node]
    turns: list[Turn] = field(default_factory=list)
    crosswalks: list[Crosswalk] = field(default_factory=list)
    cache: ShapeCache = field(default_factory=ShapeCache)  # shared by all of this shape
    model: "BuiltJunction" = field(init=False, repr=False)  # the first of this shape

    def __post_init__(self) -> None:
        self.ends = [leg for node in self.nodes for leg in node.legs]
        self.legs = [leg for leg in self.ends if not leg.is_internal]
        self.specs = {leg.place: leg.spec for leg in self.ends if leg.spec}
        # It takes its name and plan from its signal, if it has one.
        self.name, self.model = _leader(self.specs), self
        self.spec = self.specs[self.name]
        self.is_ring = isinstance(self.nodes[0], Ring)
        self.drivers = reduce(Drivers.over, (spec.drivers for spec in self.specs.values()))

    @property
    def usual_turns(self) -> list[Turn]:
        """Signals are planned and timed for these. A spare turn shares its movement's signal."""
        return [turn for turn in self.turns if not (turn.is_spare or turn.is_slip)]

    @property
    def signalled_walks(self) -> list[Crosswalk]:
        """Its crosswalks that have signals. The stage over a slip lane is a zebra."""
        return [walk for walk in self.crosswalks if not walk.is_over_slip]

    @property
    def is_plain(self) -> bool:
        """Whether one road only runs on into another, with no control and no crosswalk."""
        is_bare = all(each.control == "none" for each in self.specs.values())
        return is_bare and len(self.legs) == 2 and not any(leg.has_crosswalk for leg in self.legs)

    @property
    def is_measured(self) -> bool:
        """Whether it has figures of its own. If not, they count towards the next junction."""
        return not (self.is_plain or all(each.driveway for each in self.specs.values()))

    @property
    def is_mini_roundabout(self) -> bool:
        controls = {each.control for each in self.specs.values()}
        return "mini_roundabout" in controls and "signal" not in controls

    @cached_property
    def controls(self) -> dict[Leg, Sign]:
        """The strictest sign that each leg's traffic meets on its way through, once shaped."""
        if self.spec.control == "signal":
            return dict.fromkeys(self.legs, "signal")
        controls = {leg: sign_on(leg) for leg in self.legs}
        for turn in self.turns:
            for link in turn.links[1:]:
                met = controls[turn.entry], sign_on(link.entry)
                controls[turn.entry] = max(met, key=get_args(Sign).index)
        return controls

    def control_of(self, leg: Leg, lane: int) -> Sign:
        return "yield" if leg.lanes[lane].is_slip else self.controls[leg]


def _leader(specs: dict[str, Junction]) -> str:
    """The member whose name and plan a junction takes: its signal, if it has one."""
    if len(specs) == 1:
        return next(iter(specs))
    leader = max(specs, key=lambda name: (specs[name].control == "signal", len(specs[name].timing)))
    plan = specs[leader].timing
    for name, spec in specs.items():
        if spec.controller in specs:
            cause = f"acts as one with {spec.controller}, so list the phases of both there"
            raise LevelError(f"junctions.{name}.controller: {cause}")
        if plan | spec.timing != plan:
            cause = f"acts as one with {leader}, so only one of them can set the signal plan"
            raise LevelError(f"junctions.{name}: {cause}")
    return leader


def sign_on(leg: Leg) -> Sign:
    assert leg.spec
    is_signed = leg.spec.signs_on is None or leg.road in leg.spec.signs_on
    return SIGNS[leg.spec.control] if is_signed else "none"


def is_too_short(leg: Leg) -> bool:
    least_m = MIN_LINK_M if leg.is_internal else MIN_LANE_M
    return leg.length_m < leg.line_m + leg.far.line_m + least_m


def set_lines(junction: BuiltJunction, setbacks_m: dict[Leg, float]) -> None:
    for node in junction.nodes:
        for leg in node.legs:
            setback_m = setbacks_m.get(leg, 0)
            gap_m = CROSSWALK_WIDTH_M * leg.has_crosswalk + STOP_LINE_GAP_M + setback_m
            leg.line_m = max(leg.mouth_m + gap_m * (not leg.is_internal), *leg.walks_m)
            leg.crosswalk_m = leg.mouth_m + setback_m * bool(islands_of(leg))


def prepare(junction: BuiltJunction) -> None:
    """Set the least that each leg needs, before any turn is tried."""
    for node in junction.nodes:
        choose_crosswalks(node)
    if junction.spec.two_stage and not any(map(has_refuge, junction.legs)):
        raise LevelError(f"junctions.{junction.name}.two_stage: no crosswalk here has a refuge")
    set_lines(junction, {})


def lay_crosswalks(junction: BuiltJunction) -> None:
    with_diagonals = junction.spec.plan == "scramble" and len(junction.nodes) == 1
    junction.crosswalks = [
        walk for node in junction.nodes for walk in crosswalks_at(node, with_diagonals)
    ]


def _link_key(link: Link, legs: list[Leg]) -> Hashable:
    ends = legs.index(link.entry), link.entry_lane, legs.index(link.exit), link.exit_lane
    return (
        *ends,
        link.kinds,
        link.is_optional,
        link.ring_lane,
        link.exit.is_too_short_to_weave or bool(link.exit.spec and link.exit.spec.turns_into),
    )


def shape(junction: BuiltJunction, links: list[Link], cache: ShapeCache) -> None:
    """Lay the turns, widening until they fit. Stops early if that leaves a road too short."""
    ends, setbacks_m = junction.ends, dict.fromkeys(junction.legs, 0.0)
    fixed = (
        junction.spec.plan,
        *((spec.control == "signal", spec.two_stage) for spec in junction.specs.values()),
        *(tuple(islands_of(leg)) for leg in ends),
        *(spec.corner_radius_m for spec in junction.specs.values()),
        *(tuple(leg.shape_key for leg in node.legs) for node in junction.nodes),
        *(_link_key(link, ends) for link in links),
    )
    unfit: tuple[int, ...] = ()
    for _ in range(MAX_WIDENINGS):
        set_lines(junction, setbacks_m)
        if any(map(is_too_short, ends)):
            return
        radii_m = [node.radius_m for node in junction.nodes if isinstance(node, Ring)]
        key, turns = (fixed, *radii_m, *((leg.mouth_m, leg.line_m) for leg in ends)), None
        if key not in cache:
            lay_crosswalks(junction)
            turns = turns_through(links)
            cache[key] = Fit(junction.nodes, junction.crosswalks).judge(turns, ends, unfit)
        too_tight, too_near, unfit, kept = cache[key]
        if not too_tight and not too_near:
            lay_crosswalks(junction)
            tried = zip(turns or turns_through(links), kept, strict=True)
            junction.turns = [turn.keep_for(kinds) for turn, kinds in tried if kinds]
            junction.cache = cache.setdefault(("junction", key), ShapeCache())
            return _check_every_lane_leads_on(junction)
        _check_may_widen([ends[index] for index in sorted(too_tight)])
        for node in junction.nodes:
            if cramped := [leg for leg in node.legs if ends.index(leg) in too_tight]:
                node.widen(cramped)
        for index in too_near:
            setbacks_m[ends[index]] += WIDENING_M
    roads = " and ".join(sorted({ends[index].road for index in too_tight or too_near}))
    raise LevelError(f"junctions.{junction.name}: a bus cannot turn at {roads}; ease the approach")


def _check_may_widen(cramped: list[Leg]) -> None:
    for leg in cramped:
        if leg.spec and leg.spec.corner_radius_m:
            kinds = reduce(or_, (each.design_kinds for each in cramped)) or CARS
            roads = " and ".join(dict.fromkeys(each.road for each in cramped))
            raise LevelError(
                f"junctions.{leg.place}.corner_radius_m: a {VEHICLE_KINDS[longest_of(kinds)].name} "
                f"cannot turn between {roads} round {leg.spec.corner_radius_m:g} m"
            )


def _check_every_lane_leads_on(junction: BuiltJunction) -> None:
    served = {(turn.entry, turn.entry_lane) for turn in junction.turns}
    for leg in junction.legs:
        if any((leg, lane) not in served for lane in range(leg.lanes_in)):
            raise LevelError(f"junctions.{leg.place}: a lane of {leg.road} has no way through")
