"""Who may go together at a signal: the named plans, and a level's own phases."""

import math
from dataclasses import dataclass
from itertools import combinations

from sim3d.errors import LevelError, suggestion
from sim3d.geometry.polyline import angle_between
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.lane_use import word_for
from sim3d.network.junctions.priority import are_opposite
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.rows import Side
from sim3d.network.walkways.crosswalks import Crosswalk

ARROW_S = 10.0
AXIS_WITHIN = math.radians(35)


@dataclass(frozen=True)
class Phase:
    turns: list[Turn]
    crosswalks: list[Crosswalk]
    green_s: float | None = None  # where it is fixed
    has_head_start: bool = False


def signal_id(junction: BuiltJunction, turn: Turn) -> str:
    """A turn that the plan can single out has an arrow of its own."""
    leg = turn.entry
    if _is_protected(junction, turn):
        return f"{leg.place}:{leg.road}:{word_for(Side.ACROSS, leg.hand)}"
    if not junction.spec.phases:
        return f"{leg.place}:{leg.road}"
    greens = [item.split() for phase in junction.spec.phases for item in phase.green]
    is_split = any(words[0] == leg.road and words[1:] for words in greens if words)
    return f"{leg.place}:{leg.road}" + f":{turn.word}" * is_split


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


def listed_phases(junction: BuiltJunction, conflicts: Conflicts) -> list[Phase]:
    """The level's own phases, refused if one is unsafe or anyone is never served."""
    phases = []
    for index, listed in enumerate(junction.spec.phases):
        place = f"junctions.{junction.name}.phases[{index}]"
        turns = [turn for item in listed.green for turn in _turns_named(junction, item, place)]
        walks = dict.fromkeys(walk.name for walk in junction.signalled_walks)
        for road in listed.walk:
            if road not in walks:
                raise LevelError(
                    f"{place}.walk: {road!r} has no crosswalk; {suggestion(road, walks)}"
                )
        if not turns and not listed.walk:
            raise LevelError(f"{place}: lets nobody go")
        own = [walk for walk in junction.signalled_walks if walk.name in listed.walk]
        phases.append(Phase(turns, own, listed.green_s, junction.spec.head_start_s is not None))
        _check_safe(junction, phases[-1], conflicts, place)
    unserved = [_name(t) for t in junction.usual_turns if not any(t in p.turns for p in phases)] + [
        f"the crosswalk over {walk.name}"
        for walk in junction.signalled_walks
        if not any(walk in phase.crosswalks for phase in phases)
    ]
    if unserved:
        raise LevelError(f"junctions.{junction.name}.phases: none serves {unserved[0]}")
    return phases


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
    barred = [turn.entry for turn in junction.usual_turns if _drives_through(turn, walk)]
    free = [axis for axis in axes if not any(leg in barred for leg in axis)]
    return max(free, key=lambda axis: abs(axis[0].direction @ walk.direction), default=None)


def _drives_through(turn: Turn, walk: Crosswalk) -> bool:
    """Whether a turn meets a crosswalk other than by turning, when drivers look for people."""
    leg = walk.junction_leg
    return turn.entry is leg or (turn.exit is leg and turn.side == Side.STRAIGHT)


def _turns_named(junction: BuiltJunction, item: str, place: str) -> list[Turn]:
    road, *words = item.split() or [""]
    turns = [turn for turn in junction.usual_turns if turn.entry.road == road]
    if not turns:
        roads = dict.fromkeys(turn.entry.road for turn in junction.turns)
        raise LevelError(
            f"{place}.green: no traffic comes from {road!r}; {suggestion(road, roads)}"
        )
    known, words = dict.fromkeys(turn.word for turn in turns), [word.lower() for word in words]
    for word in words:
        if word not in known:
            raise LevelError(
                f"{place}.green: {road} has no turn {word!r}; {suggestion(word, known)}"
            )
    return [turn for turn in turns if not words or turn.word in words]


def _check_safe(junction: BuiltJunction, phase: Phase, conflicts: Conflicts, place: str) -> None:
    for turn in sorted(phase.turns, key=lambda turn: turn.side != Side.STRAIGHT):
        met = ((junction.turns[each.other], each.clear_at) for each in conflicts[turn])
        rivals = [
            other for other, clear_at in met if clear_at[other.usual_kind, turn.usual_kind] > 0
        ]
        for other in sorted(rivals, key=lambda other: other.side != Side.STRAIGHT):
            may_filter = other.entry is turn.entry or are_opposite(turn, other)
            if other in phase.turns and not may_filter and Side.BACK not in (turn.side, other.side):
                cause = f"gives green to {_name(turn)} and {_name(other)}, which cross"
                raise LevelError(f"{place}: {cause}")
        for walk in phase.crosswalks:
            if _drives_through(turn, walk):
                cause = f"gives green to {_name(turn)} and WALK over {walk.name}, which cross"
                raise LevelError(f"{place}: {cause}")


def _name(turn: Turn) -> str:
    return f"{turn.entry.road} {turn.word}"
