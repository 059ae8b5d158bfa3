"""Which kinds can use each lane and turn, and still get somewhere from there."""

from collections.abc import Iterator

import numpy as np

from sim3d.jit import NONE, Table
from sim3d.network.reachability import Links
from sim3d.network.tables.rows import KINDS, Control, Tables
from sim3d.network.tables.runs import rows_of_runs
from sim3d.network.vehicle_kinds import ALL_KINDS, BICYCLE, BICYCLES, BUS


def drop_dead_ends(lanes: Table, turns: Table) -> None:
    """A kind is kept out of any lane that has no turn for it, so every driver has one."""
    is_last = lanes["control"] == Control.GATE
    while True:
        turns["kinds"] &= lanes["kinds"][turns["from_lane"]] & lanes["kinds"][turns["to_lane"]]
        onward = np.where(is_last, ALL_KINDS, 0)
        np.bitwise_or.at(onward, turns["from_lane"], turns["kinds"])
        if not (lanes["kinds"] & ~onward).any():
            return
        lanes["kinds"] &= onward


def set_open_ranges(lanes: Table, opens_inward: Table) -> None:
    """The run of lanes that each kind can change among. A barrier or a reserved lane ends it."""
    rows = np.arange(len(lanes))
    for kind in range(KINDS):
        is_open = lanes["kinds"] >> kind & 1 == 1
        is_joined = np.append(False, (opens_inward & is_open)[:-1] & is_open[1:])
        runs = np.cumsum(~is_joined) - 1
        lanes["open_from"][:, kind] = rows[~is_joined][runs]
        lanes["open_to"][:, kind] = rows[~np.append(is_joined[1:], False)][runs]


def routed_kinds(tables: Tables) -> Table:
    """By turn. No route counts on a U-turn that only a car can make."""
    return tables.turns["kinds"] * ~tables.movements["is_for_cars"][tables.turns["movement"]]


def lane_links(tables: Tables, kind: int, turn_kinds: Table, *, needs_room: bool) -> Table:
    """Pairs of the start of a lane and a turn that a kind can get to from there."""
    lanes, usable = tables.lanes, np.flatnonzero(turn_kinds >> kind & 1)
    own = tables.turns["from_lane"][usable]
    first, last = lanes["open_from"][own, kind], lanes["open_to"][own, kind]
    turn, start = rows_of_runs(first, last - first + 1)
    has_room = (abs(start - own[turn]) <= lanes["most_changes"][start]) | (not needs_room)
    return np.c_[start, usable[turn]][has_room]


def with_access(tables: Tables, is_closed: Table) -> Tables:
    """`is_closed` says of each road whether it bars motor traffic."""
    lanes, turns = _access(tables, is_closed)
    return tables._replace(closed_roads=is_closed, lane_access=lanes, turn_access=turns)


def _access(tables: Tables, is_closed: Table) -> tuple[Table, Table]:
    lanes, turns = tables.lanes, tables.turns
    if not is_closed.any() and _is_open_to_all(tables):
        return lanes["kinds"].copy(), turns["kinds"].copy()
    open_to = lanes["kinds"] & np.where(is_closed[tables.ways["road"][lanes["way"]]], BICYCLES, -1)
    routed, found = routed_kinds(tables) & open_to[turns["to_lane"]], np.zeros(len(lanes), int)
    for kind in range(KINDS):
        pairs = lane_links(tables, kind, routed, needs_room=is_closed.any() and kind != BICYCLE)
        links = np.c_[pairs[:, 0], turns["to_lane"][pairs[:, 1]]]
        found[_leading_on(tables, links, open_to >> kind & 1 == 1)] |= 1 << kind
    return found & open_to, turns["kinds"] & (found & open_to)[turns["to_lane"]]


def _is_open_to_all(tables: Tables) -> bool:
    usual = tables.movements["kinds"][~tables.movements["is_for_cars"]]
    return bool((tables.lanes["kinds"] == ALL_KINDS).all() and (usual == ALL_KINDS).all())


def _leading_on(tables: Tables, links: Table, is_open: Table) -> Table:
    """The lanes that lead to a road's gate. Where not all need one, those that never run out."""
    exits = np.flatnonzero((tables.lanes["control"] == Control.GATE) & is_open)
    if (tables.gates["entry_way"] != NONE).any() and not tables.gates["is_driveway"].any():
        return np.array([*Links(links[:, ::-1].tolist()).reached(exits.tolist())], int)
    while True:
        kept = np.union1d(exits, links[:, 0])
        if (leads_on := np.isin(links[:, 1], kept)).all():
            return kept
        links = links[leads_on]


def route_classes(tables: Tables) -> Iterator[int]:
    """For each kind, the first that has the same routes. Cyclists weigh theirs differently."""
    turns = tables.turns
    kinds = np.where(turns["is_spare"], turns["kinds"] | 1 << BUS, routed_kinds(tables))
    known: dict[bytes, int] = {}
    for kind in range(KINDS):
        access = np.r_[kinds >> kind & 1, tables.lanes["kinds"] >> kind & 1, kind == BICYCLE]
        yield known.setdefault(access.tobytes(), kind)
