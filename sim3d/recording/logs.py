"""Tells from the files of changes how things stood at any time, with few rows in memory."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from sim3d.recording.pieces import SAME_TIME_S, Columns, Pieces, rows_until
from sim3d.simulation import StateChange

HISTORY_KEPT = 10


class Standing:
    """For a file whose rows each give one of some named things a new value."""

    def __init__(self, pieces: Pieces, key: str, value: str, names: Sequence[str]) -> None:
        self._pieces, self._key, self._value, self._names = pieces, key, value, names
        self._before = lru_cache(2)(self._before_group)
        # Playing forwards, only the rows since the last call need to be read.
        self._place, self._values = (-1, 0), dict[str, Any]()

    def at(self, time_s: float) -> dict[str, Any]:
        """By name, in the order of the names."""
        group = self._pieces.last_begun(time_s)
        if group >= 0:
            columns = self._pieces.group(group)
            place = group, rows_until(columns["time"], time_s)
            if not (group, 0) <= self._place <= place:
                self._place, self._values = (group, 0), dict(self._before(group))
            self._values.update(self._pairs(columns, slice(self._place[1], place[1])))
            self._place = place
        try:
            return {name: self._values[name] for name in self._names}
        except KeyError as name:
            raise self._pieces.refusal(f"it has no row for {name} by {time_s:g} s") from None

    def next_changes_s(self, names: set[str], time_s: float, within_s: float) -> dict[str, float]:
        """When each of them next changes, if it does."""
        found: dict[str, float] = {}
        for rows in self._pieces.between(time_s + 3 * SAME_TIME_S, time_s + within_s):
            for name, changes_s in zip(rows[self._key], rows["time"].tolist(), strict=True):
                if name in names:
                    found.setdefault(name, changes_s)
                if len(found) == len(names):
                    return found
        return found

    def _pairs(self, columns: Columns, rows: slice = slice(None)) -> dict[str, Any]:
        keys, values = (columns[name][rows].tolist() for name in (self._key, self._value))
        return dict(zip(keys, values, strict=True))

    def _before_group(self, group: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        while group > 0 and len(values) < len(self._names):
            group -= 1
            values = self._pairs(self._pieces.group(group)) | values
        return values


class Histories:
    """Each agent's latest changes of state."""

    def __init__(self, events: Pieces) -> None:
        self._events, self._ids = events, events.bounds("id")
        self._until_end_of = lru_cache(4)(self._read)

    def until(self, agent: int, time_s: float) -> list[StateChange]:
        """The oldest first."""
        changes = self._until_end_of(agent, self._events.last_begun(time_s))
        return [each for each in changes if each.time < time_s + SAME_TIME_S][-HISTORY_KEPT:]

    def _read(self, agent: int, last_group: int) -> list[StateChange]:
        """All in that group, and enough from those before it."""
        least, greatest = self._ids[:, : last_group + 1]
        changes: list[StateChange] = []
        earlier = 0
        for group in np.flatnonzero((least <= agent) & (agent <= greatest))[::-1].tolist():
            columns = self._events.group(group)
            own = (columns[name][columns["id"] == agent].tolist() for name in StateChange._fields)
            changes[:0] = found = list(map(StateChange, *own))
            earlier += len(found) * (group != last_group)
            if earlier >= HISTORY_KEPT:
                break
        return changes
