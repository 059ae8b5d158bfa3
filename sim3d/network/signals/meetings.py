"""Which movements may have green together on a sheet, and which of two then gives way."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

from sim3d.level import phase as level
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.priority import are_opposite
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg
from sim3d.network.signals.phases import Phase, drives_through
from sim3d.network.tables.rows import Side

Movement = tuple[Leg, Leg]


def can_run_together(one: level.Phase, other: level.Phase) -> bool:
    return one.barrier == other.barrier and one.ring != other.ring


def clashes(junction: BuiltJunction, phases: list[Phase], conflicts: Conflicts) -> Iterator[str]:
    """What may not be shown at once, with traffic that goes straight on first."""
    turns = dict.fromkeys(turn for phase in phases for turn in phase.turns)
    merging = {turn for phase in phases for turn in phase.permitted if turn.side == Side.KERB}
    for turn in sorted(turns, key=lambda turn: turn.side != Side.STRAIGHT):
        rivals = barred_beside(junction, turn, conflicts)
        for other in sorted(rivals, key=lambda other: other.side != Side.STRAIGHT):
            if other in turns and not merging & {turn, other}:
                yield f"green to {name_of(turn)} and {name_of(other)}"
        for walk in (walk for phase in phases for walk in phase.crosswalks):
            if drives_through(turn, walk):
                yield f"green to {name_of(turn)} and WALK over {walk.name}"


def barred_beside(junction: BuiltJunction, turn: Turn, conflicts: Conflicts) -> list[Turn]:
    """The turns that may not go with it, unless one of the two gives way at the kerb side."""
    met = ((junction.turns[each.other], each.clear_at) for each in conflicts[turn])
    rivals = [other for other, at in met if at[other.usual_kind, turn.usual_kind] > 0]
    return [other for other in rivals if not _may_filter(turn, other)]


def name_of(turn: Turn) -> str:
    return f"{turn.entry.road} {turn.word}"


def giving_way(
    junctions: list[BuiltJunction], phases: list[Phase], conflicts: Conflicts
) -> Iterator[tuple[Turn, Turn]]:
    """Pairs of which the first gives way by the sheet, whatever the rules of the road say."""
    yield from _merging_at_the_kerb([phase for phase in phases if not phase.sheet.may_meet])
    yields_s = _time_permitted_against([phase for phase in phases if phase.sheet.may_meet])
    for junction in junctions if yields_s else ():
        for turn in (turn for turn in junction.turns if not turn.is_slip):
            for rival in (junction.turns[each.other] for each in conflicts[turn]):
                own, theirs = _movement(turn), _movement(rival)
                is_rival = turn.entry is not rival.entry and not rival.is_slip
                if is_rival and yields_s[own, theirs] > yields_s[theirs, own]:
                    yield turn, rival


def _merging_at_the_kerb(phases: list[Phase]) -> list[tuple[Turn, Turn]]:
    """Each turn permitted to the kerb side, with each that can have its own green meanwhile."""
    green, permitted = dict[tuple[Turn, Turn], None](), set[tuple[Turn, Turn]]()
    for phase, other in _side_by_side(phases):
        merging = [turn for turn in phase.permitted if turn.side == Side.KERB]
        green.update(dict.fromkeys(product(merging, other.turns)))
        permitted.update(product(merging, other.permitted))
    return [
        (turn, rival)
        for turn, rival in green
        if (turn, rival) not in permitted
        and turn.entry is not rival.entry
        and rival.side != Side.BACK
    ]


def _time_permitted_against(phases: list[Phase]) -> Counter[tuple[Movement, Movement]]:
    """For how long a cycle one movement is permitted while another has its own green."""
    seconds = Counter[tuple[Movement, Movement]]()
    for phase, other in _side_by_side(phases):
        sheet, permitted = phase.sheet, set(map(_movement, phase.permitted))
        green = set(map(_movement, other.turns)) - set(map(_movement, other.permitted))
        lasts_s = round(sheet.green_s or sheet.split_s or sheet.max_green_s or 1)
        seconds.update(dict.fromkeys(product(permitted, green), lasts_s))
    return seconds


def _side_by_side(phases: list[Phase]) -> Iterator[tuple[Phase, Phase]]:
    """Pairs of phases: each with itself, and with each that can run meanwhile."""
    for phase, other in product(phases, repeat=2):
        if phase is other or can_run_together(phase.sheet, other.sheet):
            yield phase, other


def _movement(turn: Turn) -> Movement:
    return turn.entry, turn.exit


def _may_filter(turn: Turn, other: Turn) -> bool:
    is_one_street = other.entry is turn.entry or are_opposite(turn, other)
    return is_one_street or Side.BACK in (turn.side, other.side)
