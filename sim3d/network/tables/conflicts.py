"""Packs where turns meet, who gives way there, and the gaps that they need."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from sim3d.jit import Table
from sim3d.network.junctions.conflicts import Conflicts
from sim3d.network.junctions.priority import Rules
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.tables.rows import CONFLICT
from sim3d.network.tables.runs import joined


class _Ruling(NamedTuple):
    """What holds for a turn, and for the same turn of any junction of that shape and signs."""

    critical_gap_s: float
    follow_up_s: float
    conflicts: bytes  # rows, in which turns are numbered within the junction


def pack_conflicts(
    junctions: list[BuiltJunction], conflicts: Conflicts, turn_index: dict[Turn, int], turns: Table
) -> Table:
    """The conflicts. The gaps and runs of conflicts in `turns` are filled in too."""
    known: dict[Hashable, list[_Ruling]] = {}
    rulings: list[_Ruling] = []  # junction by junction
    firsts: list[int] = []  # for each of those, where its junction's start
    for junction in junctions:
        if (key := (junction.model, *junction.controls.values())) not in known:
            rules = Rules(junction)
            known[key] = [_ruling(turn, rules, conflicts) for turn in junction.turns]
        firsts += [len(rulings)] * len(junction.turns)
        rulings += known[key]
    rows = np.array([turn_index[turn] for each in junctions for turn in each.turns], int)
    order = np.argsort(rows)
    rulings = [rulings[index] for index in order.tolist()]
    counts = np.array([len(each.conflicts) for each in rulings], int) // CONFLICT.itemsize
    turns["critical_gap"] = [each.critical_gap_s for each in rulings]
    turns["follow_up"] = [each.follow_up_s for each in rulings]
    turns["conflict_count"], turns["first_conflict"] = counts, counts.cumsum() - counts
    table = joined((each.conflicts for each in rulings), CONFLICT)
    table["turn"] = rows[table["turn"] + np.array(firsts, int)[order].repeat(counts)]
    return table


def _ruling(turn: Turn, rules: Rules, conflicts: Conflicts) -> _Ruling:
    rows = [(each.other, rules.precedence(turn, each), *each[1:]) for each in conflicts[turn]]
    packed = np.array(rows, CONFLICT).tobytes()
    return _Ruling(rules.critical_gap_s(turn), rules.follow_up_s(turn), packed)
