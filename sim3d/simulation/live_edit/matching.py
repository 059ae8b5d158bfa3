"""Finds the rows of a network that are the things which a run names or places."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from sim3d.jit import NONE, Table
from sim3d.simulation.live_edit.run_state import Columns, RunState

KERB_REACH_M = 20.0
FACING_WEIGHT_M = 20.0  # so that a kerb which faces another way is out of reach
_STREAM_TERMS = ("gate", "line", "is_people", "rate", "start", "end", "headway")


class Matches:
    """For each of the run's rows, the network's or NONE. A last NONE makes NONE map to itself."""

    def __init__(self, old: RunState, new: RunState) -> None:
        self.ways = pair(*(_rows(each["ways"], "road", "towards") for each in (old, new)))
        ends = (self.ways[old["movements"][end]].tolist() for end in ("from_way", "to_way"))
        self.movements = pair(
            zip(*ends, strict=True), _rows(new["movements"], "from_way", "to_way")
        )
        self.route_steps = _route_steps(old.get("route_steps"), new["route_steps"], self.ways)
        self.roads = pair(old["roads"]["name"].tolist(), new["roads"]["name"].tolist())
        self.calls = pair(*(_numbered(_rows(each["calls"], "line", "stop")) for each in (old, new)))
        self.streams = pair(_streams(old["streams"]), _streams(new["streams"]))
        self.doors = _nearest(
            *(np.c_[each["doors"]["x"], each["doors"]["y"]] for each in (old, new))
        )
        self.kerbs = _kerbs(old["kerbs"], new["kerbs"])
        self.crosswalks = np.full(len(old["crosswalks"]["length"]) + 1, NONE)
        kept = np.flatnonzero(self.kerbs != NONE)
        kept = kept[old["kerbs"]["crosswalk"][kept] != NONE]
        self.crosswalks[old["kerbs"]["crosswalk"][kept]] = new["kerbs"]["crosswalk"][
            self.kerbs[kept]
        ]


def pair(old: Iterable[Hashable], new: Iterable[Hashable]) -> Table:
    rows = {key: row for row, key in enumerate(new)}
    return np.array([*(rows.get(key, NONE) for key in old), NONE])


def _rows(terms: Columns, *names: str) -> list[tuple[Hashable, ...]]:
    return list(zip(*(terms[name].tolist() for name in names), strict=True))


def _streams(terms: Columns) -> Iterable[Hashable]:
    """Without a timetable, arrivals depend on a stream's place in the list, so that must hold."""
    rows = _rows(terms, *_STREAM_TERMS)
    counts = terms.get("departure_count", np.zeros(len(rows), int))
    places = np.where(counts > 0, -counts, np.arange(len(rows))).tolist()
    return _numbered(list(zip(places, rows, strict=True)))


def _numbered(keys: list[tuple[Hashable, ...]]) -> Iterable[Hashable]:
    """A line may call at one stop twice, and two timetables may be alike."""
    seen = Counter[Hashable]()
    for key in keys:
        seen[key] += 1
        yield key, seen[key]


def _route_steps(old: Columns | None, new: Columns, ways: Table) -> Table:
    """Two are the same if the rest of their routes are."""
    rests: dict[tuple[int, int], int] = {}

    def rests_of(way: Table, is_last: Table) -> list[int]:
        found = [NONE]
        for each, ends in zip(way[::-1].tolist(), is_last[::-1].tolist(), strict=True):
            found.append(rests.setdefault((each, NONE if ends else found[-1]), len(rests)))
        return found[:0:-1]

    before = rests_of(ways[old["way"]], old["is_last"]) if old else []
    return pair(before, rests_of(new["way"], new["is_last"]))


def _nearest(old: Table, new: Table, within: float = np.inf) -> Table:
    from scipy.spatial import KDTree  # slow to import

    if not len(new):
        return np.full(len(old) + 1, NONE)
    rows = KDTree(new).query(old, distance_upper_bound=within)[1]
    return np.append(np.where(rows < len(new), rows, NONE), NONE)


def _kerbs(old: Columns, new: Columns) -> Table:
    """Two are the same if each is the other's nearest."""
    before, after = (
        np.c_[
            each["x"],
            each["y"],
            FACING_WEIGHT_M
            * np.c_[each["facing_x"], each["facing_y"], 2 * (each["crosswalk"] == NONE)],
        ]
        for each in (old, new)
    )
    onward, back = _nearest(before, after, KERB_REACH_M), _nearest(after, before, KERB_REACH_M)
    return np.where(back[onward] == np.arange(len(onward)), onward, NONE)


def slots_of(ids: Table, ids_by_slot: Table) -> Table:
    return np.where(ids == NONE, NONE, pair(ids.tolist(), ids_by_slot.tolist())[:-1])
