"""The line of one road that stands for two, with the gap between its carriageways."""

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.lines import (
    AHEAD,
    APART,
    BACK,
    HALF_AHEAD,
    KINDS_AHEAD,
    LAYER,
    LEFT,
    RIGHT,
    rows_at,
)
from sim3d.importers.road_graph.graph.parts import Edge
from sim3d.importers.road_graph.graph.sections import Legend, beside_lanes_m
from sim3d.importers.road_graph.street import MAX_LANES, TRUNK, Half

TOUCHING_M = 0.01  # marks the rows of a pair that has no gap


def middle_line(edge: Edge, other: Edge, other_line: Points) -> Points:
    """A slip road gives way to the main road's course; equals keep their own lanes' places."""
    shares = np.linspace(0, 1, max(len(edge.line), len(other_line)))
    mine = rows_at(edge.settled, shares * edge.length_m)
    theirs = rows_at(other_line, shares * other.length_m)
    if other.importance > edge.importance:
        edge, other, mine, theirs = other, edge, theirs, mine
    is_one_street = edge.street.name == other.street.name and not other.street.is_link
    has_carriageway = any(each.is_one_way or each.line[:, APART].any() for each in (edge, other))
    is_auxiliary = edge.street.rank >= TRUNK and other.street.is_link and not edge.street.is_link
    are_added = bool(edge.street.name and is_one_street and has_carriageway) or is_auxiliary
    are_added |= edge.street.is_exact
    line, hand = mine.copy(), 1 if edge.legend.drive == "right" else -1
    with np.errstate(invalid="ignore"):
        kerbward = -hand * polyline.left_of(np.nan_to_num(polyline.directions(mine[:, :2])))
    aside_m = ((theirs - mine)[:, :2] * kerbward).sum(axis=1)
    for way, sign in enumerate((1, -1)):
        _join_direction(line, theirs, way, are_added, sign * np.median(aside_m) > 0, edge.legend)
    if are_added or edge.importance - other.importance <= 1 or not mine[0, [AHEAD, BACK]].all():
        ahead_m, back_m = (_lanes_lie_m(mine, theirs, aside_m, way, edge) for way in (0, 1))
        shifts_m = (ahead_m + back_m) / 2 + _lopsided_m(line, edge.legend)
        line[:, :2] += kerbward * shifts_m[:, None]
        line[:, APART] = np.maximum(ahead_m - back_m, TOUCHING_M)
    line[:, LAYER] = np.where(mine[:, LAYER] != 0, mine[:, LAYER], theirs[:, LAYER])
    line[:, [LEFT, RIGHT]] = np.maximum(mine, theirs)[:, [LEFT, RIGHT]]
    if edge.is_one_way and other.is_one_way:  # a carriageway's one sidewalk is its outer one
        line[:, [LEFT, RIGHT]] = line[:, [LEFT, RIGHT]].max(axis=1, keepdims=True)
    return line


def _lopsided_m(line: Points, legend: Legend) -> float:
    """From midway between two carriageways to midway between the kerbs, as one is the wider."""
    if not line[0, [AHEAD, BACK]].all():
        return 0.0
    halves = (
        legend.halves[np.bincount(line[:, HALF_AHEAD + way].astype(int)).argmax()] for way in (0, 1)
    )
    ahead_m, back_m = (len(half.lanes) * half.lane_m / 2 + beside_lanes_m(half) for half in halves)
    return (ahead_m - back_m) / 2


def _lanes_lie_m(mine: Points, theirs: Points, aside_m: Points, way: int, edge: Edge) -> Points:
    """The middle of one direction's lanes, towards the kerb of the traffic that runs ahead."""
    if not (mine[:, AHEAD + way] + theirs[:, AHEAD + way]).all():
        way = 1 - way

    def own_m(rows: Points) -> Points:
        touching_m = (rows[:, AHEAD] + rows[:, BACK]) * edge.section.lane_m / 2
        is_two_way = rows[:, AHEAD] * rows[:, BACK] > 0
        from_middle_m = (1 - 2 * way) * np.maximum(rows[:, APART], touching_m) * is_two_way / 2
        return from_middle_m - _lopsided_m(rows, edge.legend)

    first, second = mine[:, AHEAD + way], theirs[:, AHEAD + way]
    return (first * own_m(mine) + second * (own_m(theirs) + aside_m)) / (first + second)


def _join_direction(
    line: Points, theirs: Points, way: int, are_added: bool, is_outer: bool, legend: Legend
) -> None:
    """`is_outer` if the other road is the nearer to this direction's kerb."""
    count, kinds, half = (column + way for column in (AHEAD, KINDS_AHEAD, HALF_AHEAD))
    has_mine, has_theirs = bool(line[0, count]), bool(theirs[0, count])
    if has_mine != has_theirs:
        if has_theirs:
            line[:, [count, kinds, half]] = theirs[:, [count, kinds, half]]
        return
    line[:, kinds] = line[:, kinds].astype(int) | theirs[:, kinds].astype(int)
    numbers = np.c_[line[:, half], theirs[:, half]].astype(int)
    for pair in np.unique(numbers, axis=0):
        first, second = (legend.halves[number] for number in pair)
        joined, rows = _joined(first, second, are_added, is_outer), (numbers == pair).all(axis=1)
        line[rows, half] = legend.number_of(joined)
        line[rows, count] = max(len(joined.lanes), 1) * has_mine


def _joined(main: Half, other: Half, are_added: bool, is_other_outer: bool) -> Half:
    inner, outer = (main, other) if is_other_outer else (other, main)
    if are_added and len(lanes := inner.lanes + outer.lanes) <= MAX_LANES:
        return outer._replace(lanes=lanes, speed_kmh=main.speed_kmh)
    return main._replace(lanes=max(main.lanes, other.lanes, key=len))
