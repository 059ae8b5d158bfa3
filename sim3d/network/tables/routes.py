"""Packs fixed routes: their steps, and what each lane of a step costs in changes yet to make."""

from itertools import pairwise

import numpy as np

from sim3d.errors import LevelError
from sim3d.jit import NONE, Table, new_table
from sim3d.level import Level
from sim3d.level.demand import MAX_ROUTE_ROADS
from sim3d.network.tables.lane_graph import route_links
from sim3d.network.tables.rows import (
    ACROSS_LANE_S,
    CHANGE_S,
    KINDS,
    ROUTE_STEP,
    STEP_LANE,
    TIGHT_M,
    Tables,
)
from sim3d.network.tables.runs import rows_of_runs

FORESIGHT_M = 1500.0  # a change so far ahead weighs about a third, so nobody gets into lane for it
# A shorter lane is mostly queue, as is the last piece of a street of twice that length. So a change
# that is put off until then weighs more than one made now.
POSITIONING_M, PUT_OFF = 400.0, 4.0
PAST_JUNCTION = 0.4  # or on a run of short streets, all would crowd into one lane long before

Way = tuple[str, str]  # a road, and the place that it leads to


def with_routes(level: Level, tables: Tables, ways: tuple[Way, ...]) -> Tables:
    """Add the steps of every stream's route, in the order of the streams."""
    way_index = {way: row for row, way in enumerate(ways)}
    ends = tables.movements[["from_way", "to_way"]].tolist()
    movement_index = {pair: row for row, pair in enumerate(ends)}
    lane_counts = tables.ways["lane_count"].tolist()
    steps: list[tuple[int, int]] = []
    for key, stream in level.routed().items():
        # A road inside junctions that act as one is no way: a single turn runs through it.
        driven = zip(stream.route, level.places_along(stream), strict=True)
        rows = [way_index[way] for way in driven if way in way_index]
        for road, place in (ways[row] for row in rows if not lane_counts[row]):
            raise LevelError(f"{key}.route: no lane of {road} leads towards {place}")
        for before, after in pairwise(rows):
            if (before, after) not in movement_index or before == after:
                (start, place), end = ways[before], ways[after][0]
                cause = f"no turn leads from {start} to {end} at {place}"
                raise LevelError(f"{key}.route: {cause}; check its turns")
            steps.append((before, movement_index[before, after]))
        steps += [(row, NONE) for row in rows[-1:]]
    way, movement = np.array(steps, int).reshape(-1, 2).T
    counts = tables.ways["lane_count"][way]
    table = new_table(len(way), ROUTE_STEP, way=way, movement=movement, lane_count=counts)
    table["first_lane"] = counts.cumsum() - counts
    table["has_driveway"][movement == NONE] = [
        level.gates[level.last_gate(stream)].road is not None for stream in level.routed().values()
    ]
    tables = with_lane_costs(tables._replace(route_steps=table))
    _check_lanes_lead_on(level, tables, ways)
    return tables


def with_lane_costs(tables: Tables) -> Tables:
    """For streets that are closed or open as the tables say."""
    return tables._replace(step_lanes=_lane_costs(tables, tables.turn_access))


def first_steps(level: Level, tables: Tables) -> dict[str, int]:
    """For each stream or bus line that has a route, by its place in the file."""
    firsts = [0, *(np.flatnonzero(tables.route_steps["movement"] == NONE) + 1).tolist()]
    return dict(zip(level.routed(), firsts, strict=False))


def steps_at(steps: Table, first: int) -> range:
    """The rows of the route that begins there."""
    ahead = steps["movement"][first : first + MAX_ROUTE_ROADS]
    return range(first, first + int((ahead == NONE).argmax()) + 1)


def kinds_that_follow(tables: Tables, step_lanes: Table) -> Table:
    """For each step, those that can drive the rest of the route from the start of its way."""
    steps, ways = tables.route_steps, tables.ways[tables.route_steps["way"]]
    step, lane = rows_of_runs(ways["first_lane"], steps["lane_count"])
    able = np.isfinite(step_lanes["costs"]) @ (1 << np.arange(KINDS))
    able &= tables.lanes["kinds"][lane] * (tables.lanes["opens_at"][lane] == 0)
    kinds = np.zeros(len(steps), int)
    np.bitwise_or.at(kinds, step, able)
    return kinds


def kinds_on_open_streets(tables: Tables) -> Table:
    """The same, as if no road were closed."""
    if not tables.closed_roads.any():
        return kinds_that_follow(tables, tables.step_lanes)
    return kinds_that_follow(tables, _lane_costs(tables, tables.turns["kinds"]))


def _check_lanes_lead_on(level: Level, tables: Tables, ways: tuple[Way, ...]) -> None:
    steps, kinds = tables.route_steps, kinds_on_open_streets(tables)
    for key, first in first_steps(level, tables).items():
        if not kinds[first]:
            goes_on = (kinds[first:] != 0) | (steps["movement"][first:] == NONE)
            step = first + max(int(goes_on.argmax()) - 1, 0)
            cause = f"no lane of {ways[steps['way'][step]][0]} leads on along it"
            raise LevelError(f"{key}.route: {cause}; check lane_use and lengths")


def _lane_costs(tables: Tables, turn_kinds: Table) -> Table:
    """Backwards from the gates, a step of every route at a time."""
    steps = tables.route_steps
    found = new_table(int(steps["lane_count"].sum()), STEP_LANE)
    lasts = np.flatnonzero(steps["movement"] == NONE)
    to_go = lasts[np.searchsorted(lasts, np.arange(len(steps)))] - np.arange(len(steps))
    found["costs"][np.repeat(to_go > 0, steps["lane_count"])] = np.inf
    found["costs"] += _costs_of_turning_in(tables)
    rounds = [np.flatnonzero(to_go == count) for count in range(1, to_go.max(initial=0) + 1)]
    for kind in range(KINDS if len(steps) else 0):
        _spread_costs(tables, turn_kinds, kind, rounds, found["costs"][:, kind])
    return found


def _costs_of_turning_in(tables: Tables) -> Table:
    """For each lane of each step, and each kind."""
    steps = tables.route_steps
    step, lane = rows_of_runs(tables.ways["first_lane"][steps["way"]], steps["lane_count"])
    between = lane[:, None] - tables.lanes["open_from"][lane]
    return (ACROSS_LANE_S * between * steps["has_driveway"][step, None]).astype(np.float32)


def _spread_costs(
    tables: Tables, turn_kinds: Table, kind: int, rounds: list[Table], costs: Table
) -> None:
    steps, lengths_m = tables.route_steps, tables.lanes["path"]["length"]
    links = route_links(tables, kind, turn_kinds)
    start, turn = links[np.argsort(tables.turns["movement"][links[:, 1]], kind="stable")].T
    counts = np.bincount(tables.turns["movement"][turn], minlength=len(tables.movements))
    firsts, end = counts.cumsum() - counts, tables.turns["to_lane"][turn]
    changes = abs(tables.turns["from_lane"][turn] - start)
    changes_s = changes * CHANGE_S * (1 + (TIGHT_M / lengths_m[start]) ** 2)
    runs_on = np.isin(tables.lanes["way"], tables.movements["to_way"][tables.movements["is_plain"]])
    changes_s *= np.where(lengths_m < POSITIONING_M * (1 + runs_on), PUT_OFF, 1.0)[start]
    fading = np.exp(-np.minimum(lengths_m[start] / FORESIGHT_M, 1.0))
    is_crossed = ~tables.movements["is_plain"][tables.turns["movement"][turn]]
    fading *= np.where(is_crossed & (lengths_m[start] < POSITIONING_M), PAST_JUNCTION, 1.0)
    changes_s += CHANGE_S * tables.turns["is_spare"][turn]
    offsets = steps["first_lane"] - tables.ways["first_lane"][steps["way"]]
    for rows in rounds:
        movements = steps["movement"][rows]
        run, link = rows_of_runs(firsts[movements], counts[movements])
        onward = costs[offsets[rows[run] + 1] + end[link]] * fading[link]
        own = (changes_s[link] + onward).astype(costs.dtype)
        np.minimum.at(costs, offsets[rows[run]] + start[link], own)
