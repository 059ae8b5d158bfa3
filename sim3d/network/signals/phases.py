"""Who may go together at a signal under a named plan, and what each signal is called."""

import math
from dataclasses import dataclass, field
from itertools import combinations

from sim3d.geometry.polyline import angle_between
from sim3d.level import phase as level
from sim3d.network.junctions.lane_use import word_for
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Side
from sim3d.network.walkways.crosswalks import Crosswalk

ARROW_S = 10.0
AXIS_WITHIN = math.radians(35)
NOTHING_WRITTEN = level.Phase()


@dataclass(frozen=True)
class Step:
    """Who may go during part of a change, and who has a yellow or a flashing DON'T WALK."""

    going: list[Turn | Crosswalk] = field(default_factory=list)
    clearing: list[Turn | Crosswalk] = field(default_factory=list)


@dataclass(frozen=True)
class Phase:
    turns: list[Turn]
    crosswalks: list[Crosswalk]
    green_s: float | None = None  # where it is fixed
    has_head_start: bool = False
    permitted: list[Turn] = field(default_factory=list)  # those of `turns` that only may go
    sheet: level.Phase = NOTHING_WRITTEN
    steps: list[Step] = field(default_factory=list)


def signal_id(junction: BuiltJunction, turn: Turn) -> str:
    """A turn that the plan can single out has an arrow of its own."""
    leg = turn.entry
    if _is_protected(junction, turn):
        return f"{leg.place}:{leg.road}:{word_for(Side.ACROSS, leg.hand)}"
    if not junction.spec.phases:
        return f"{leg.place}:{leg.road}"
    items = (item.split() for each in junction.spec.phases for item in each.movements)
    named = {word for words in items if words[:1] == [leg.road] for word in words[1:]}
    if not named:
        return f"{leg.place}:{leg.road}"
    exits = {
        each.exit.road for each in junction.turns if (each.entry, each.word) == (leg, turn.word)
    }
    is_told_apart = len(exits) > 1 and not named.isdisjoint(exits)
    return f"{leg.place}:{leg.road}:{turn.word}" + f":{turn.exit.road}" * is_told_apart


def walk_signal_id(crosswalk: Crosswalk) -> str:
    return f"{crosswalk.junction_leg.place}:{crosswalk.name}:walk"


def named_phases(junction: BuiltJunction, plan: str) -> list[Phase]:
    """One phase for each axis, after its arrows if it has any."""
    spec = junction.spec
    axes = _axes([leg for leg in junction.legs if leg.lanes_in], len(junction.legs) == 2)
    axes.sort(key=lambda axis: all(leg.road != spec.first_green for leg in axis))
    beside = {walk: _parallel_axis(junction, walk, axes) for walk in junction.signalled_walks}
    if plan == "scramble":
        beside = dict.fromkeys(beside)
    phases = []
    for axis in axes:
        turns = [turn for turn in junction.usual_turns if turn.entry in axis]
        if arrows := [turn for turn in turns if _is_protected(junction, turn)]:
            phases.append(Phase(arrows, [], spec.arrow_s or ARROW_S))
        walks = [walk for walk, own in beside.items() if own is axis and not walk.is_diagonal]
        fixed = [spec.greens_s[leg.road] for leg in axis if leg.road in spec.greens_s]
        rest = [turn for turn in turns if turn not in arrows]
        if rest or walks:
            phases.append(Phase(rest, walks, max(fixed, default=None), plan == "lpi"))
    alone = [
        w for w, own in beside.items() if own is None and (plan == "scramble" or not w.is_diagonal)
    ]
    return [*phases, Phase([], alone)] if alone else phases


def _is_protected(junction: BuiltJunction, turn: Turn) -> bool:
    """An `arrow_s` with no list of roads is for every road that has a turn across traffic."""
    if junction.spec.arrow_s and all(each.protected is None for each in junction.specs.values()):
        has_turn = any(t.entry is turn.entry and t.side == Side.ACROSS for t in junction.turns)
        return has_turn and turn.side >= Side.ACROSS
    spec = turn.entry.spec
    return bool(spec and turn.entry.road in (spec.protected or ())) and turn.side >= Side.ACROSS


def _axes(legs: list[Leg], is_mid_block: bool) -> list[list[Leg]]:
    """Pairs of legs that face each other, straightest first; any other leg stands alone."""

    def kink(pair: tuple[Leg, Leg]) -> float:
        return abs(angle_between(-pair[0].direction, pair[1].direction))

    axes, free = [], list(legs)
    for pair in sorted(combinations(legs, 2), key=kink):
        if (is_mid_block or kink(pair) < AXIS_WITHIN) and all(leg in free for leg in pair):
            axes.append(list(pair))
            free = [leg for leg in free if leg not in pair]
    return axes + [[leg] for leg in free]


def _parallel_axis(
    junction: BuiltJunction, walk: Crosswalk, axes: list[list[Leg]]
) -> list[Leg] | None:
    """The axis that runs most nearly beside a crosswalk, of those that only turn across it."""
    barred = [turn.entry for turn in junction.usual_turns if drives_through(turn, walk)]
    free = [axis for axis in axes if not any(leg in barred for leg in axis)]
    return max(free, key=lambda axis: abs(axis[0].direction @ walk.direction), default=None)


def drives_through(turn: Turn, walk: Crosswalk) -> bool:
    """Whether a turn meets a crosswalk other than by turning, when drivers look for people."""
    leg = walk.junction_leg
    return turn.entry is leg or (turn.exit is leg and turn.side == Side.STRAIGHT)
