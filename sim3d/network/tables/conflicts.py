"""Packs where turns meet, who gives way there, where they wait, and the gaps that they need."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from sim3d.jit import Table, new_table
from sim3d.level.drivers import Drivers
from sim3d.network.junctions.conflicts import Conflict, Conflicts
from sim3d.network.junctions.gaps import Gaps, gaps_for
from sim3d.network.junctions.priority import Rules
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.turns import Turn
from sim3d.network.junctions.waiting_points import WaitingPoint
from sim3d.network.tables.rows import CONFLICT, KINDS, MARGIN, Precedence, Side
from sim3d.network.tables.runs import joined


class _Ruling(NamedTuple):
    """What holds for a turn, and for the same turn of any junction of that shape and signs."""

    wait_at_m: list[float]
    waits_from_m: list[float]
    keeps_clear: bool
    zips: bool
    conflicts: bytes  # rows, in which turns are numbered within the junction, and margins from 0
    margins: bytes


def pack_conflicts(
    junctions: list[BuiltJunction],
    conflicts: Conflicts,
    turn_index: dict[Turn, int],
    turns: Table,
    drivers: Drivers,
) -> tuple[Table, Table]:
    """The conflicts and their margins. What follows from them in `turns` is filled in too."""
    known: dict[Hashable, list[tuple[_Ruling, Gaps]]] = {}
    found: list[tuple[_Ruling, Gaps]] = []  # junction by junction
    firsts: list[int] = []  # for each of those, where its junction's start
    for junction in junctions:
        spec = junction.spec
        signs = *junction.controls.values(), junction.is_mini_roundabout, spec.turn_on_red
        key = junction.model, *signs, junction.drivers
        if key not in known:
            rules, own = Rules(junction), junction.drivers.over(drivers)
            gaps = [gaps_for(turn, rules, own) for turn in junction.turns]
            known[key] = list(zip(_rulings(rules, conflicts), gaps, strict=True))
        firsts += [len(found)] * len(junction.turns)
        found += known[key]
    rows = np.array([turn_index[turn] for each in junctions for turn in each.turns], int)
    order = np.argsort(rows)
    rulings, gaps = ([found[index][part] for index in order.tolist()] for part in (0, 1))
    counts = np.array([len(each.conflicts) for each in rulings], int) // CONFLICT.itemsize
    turns["critical_gap"], turns["follow_up"] = np.reshape(gaps, (-1, 2)).T
    turns["wait_at"] = np.reshape([each.wait_at_m for each in rulings], (-1, KINDS))
    turns["waits_from"] = np.reshape([each.waits_from_m for each in rulings], (-1, KINDS))
    turns["crosses_median"] = turns["waits_from"].any(axis=1)
    turns["keeps_clear"] = [each.keeps_clear for each in rulings]
    turns["zips"] = [each.zips for each in rulings]
    turns["conflict_count"], turns["first_conflict"] = counts, counts.cumsum() - counts
    table = joined((each.conflicts for each in rulings), CONFLICT)
    table["turn"] = rows[table["turn"] + np.array(firsts, int)[order].repeat(counts)]
    margins, first_margins = _pack_margins(rulings)
    table["first_margin"] += first_margins.repeat(counts)
    return table, margins


def _pack_margins(rulings: list[_Ruling]) -> tuple[Table, Table]:
    """Each run of them once, and the row at which each ruling's begins."""
    runs = dict.fromkeys(each.margins for each in rulings)
    counts = np.array([len(run) for run in runs], np.int32) // MARGIN.itemsize
    firsts = dict(zip(runs, counts.cumsum() - counts, strict=True))
    return joined(runs, MARGIN), np.array([firsts[each.margins] for each in rulings], np.int32)


def set_giving_way(conflicts: Table, turns: Table, pairs: list[tuple[int, int]]) -> None:
    """Where the turns of a pair meet, the first gives way, whatever the rules of the road say."""
    for first, second in pairs:
        for own, other, precedence in (
            (first, second, Precedence.GIVES_WAY),
            (second, first, Precedence.GOES_FIRST),
        ):
            rows = conflicts[turns["first_conflict"][own] :][: turns["conflict_count"][own]]
            rows["precedence"][rows["turn"] == other] = precedence


def _rulings(rules: Rules, conflicts: Conflicts) -> list[_Ruling]:
    junction = rules.junction
    if (
        key := ("rulings", junction.legs[0].hand, *junction.controls.values())
    ) not in junction.cache:
        points = [WaitingPoint(turn, conflicts[turn], rules) for turn in junction.turns]
        places = range(len(points))
        junction.cache[key] = [_ruling(place, rules, conflicts, points) for place in places]
    return list(junction.cache[key])


def _ruling(place: int, rules: Rules, conflicts: Conflicts, points: list[WaitingPoint]) -> _Ruling:
    turns = rules.junction.turns
    rows = [
        (
            each.other,
            rules.precedence(turns[place], each),
            rules.crosses(turns[place], turns[each.other]),
            (each.lead + each.lag)[turns[each.other].usual_kind, turns[place].usual_kind] / 2,
            number * KINDS**2,
            KINDS**2,
        )
        for number, each in enumerate(conflicts[turns[place]])
    ]
    packed = np.array(rows, CONFLICT)
    junction = rules.junction
    passes_driveway = not junction.is_measured and turns[place].side == Side.STRAIGHT
    runs_on = rules.is_on_ramp or ((junction.is_plain or passes_driveway) and not junction.is_ring)
    is_free = runs_on and (packed["precedence"] >= Precedence.SAME_LANE).all()
    zips = bool(is_free and Precedence.MERGES in packed["precedence"])
    point = points[place]
    waits_from_m = (point.clear_m * (point.at_m > 0)).tolist()
    margins = _margins(place, conflicts[turns[place]], points).tobytes()
    return _Ruling(point.at_m.tolist(), waits_from_m, not is_free, zips, packed.tobytes(), margins)


def _margins(place: int, conflicts: list[Conflict], points: list[WaitingPoint]) -> Table:
    columns = {
        "is_early": [points[place].is_before(each) for each in conflicts],
        "is_early_for_them": [
            points[each.other].is_before(each.mirrored(place)).T for each in conflicts
        ],
    }
    columns |= {name: [getattr(each, name) for each in conflicts] for name in Conflict._fields[1:]}
    rows = len(conflicts) * KINDS**2
    return new_table(rows, MARGIN, **{name: np.ravel(each) for name, each in columns.items()})
