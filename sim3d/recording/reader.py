"""A recorded run, opened to be looked at."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from sim3d.level import Level
from sim3d.recording import formats
from sim3d.recording.between import in_between, with_details, with_roles
from sim3d.recording.early_layouts import find_layout
from sim3d.recording.logs import Histories, Standing
from sim3d.recording.opening import read_charts, read_layout, read_looks, read_summary
from sim3d.recording.pieces import SAME_TIME_S, Columns, Pieces, rows_until
from sim3d.simulation import Obstacle, Snapshot, StateChange
from sim3d.simulation.observer import ASPECT_NAMES, KIND_NAMES

LONGEST_GAP_S = 5.0  # over more, a guessed path would cut corners, so none is guessed
LONGEST_COUNTDOWN_S = 300.0

_TYPES = {"f": np.float64, "i": np.int64, "b": np.bool_, "O": np.str_}  # as a live snapshot has
_COLUMNS = [each.name for each in fields(Snapshot) if each.name in formats.TRAJECTORIES.names[1:]]


class Recording:
    """A folder that `record` wrote. `level` is for format 1, which does not hold its own."""

    def __init__(self, folder: str | Path, level: str | Path | Level | None = None) -> None:
        self.folder = Path(folder)
        summary = read_summary(self.folder)
        self.name = summary.level  # the level's
        self.format_version = summary.format_version  # of its files
        self.tick = summary.tick  # the length of the run's step
        self.every = summary.every  # the ticks from one kept position to the next
        if summary.format_version >= 3 and level is None:
            self.layout, self.is_traced = read_layout(self.folder), False
        else:
            self.layout, self.is_traced = find_layout(
                self.folder, summary, level, self._road_names()
            )
        self.charts = read_charts(self.folder, summary)  # those that were run
        self.looks = read_looks(self.folder, summary)  # each role's colour, model and beacon
        self._open_files()
        self._find_span(summary.seconds)
        self._snapshot = lru_cache(4)(self._make_snapshot)
        self._recent: dict[int, Columns] = {}
        self.time = self.start  # where it stands
        self.snapshot()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Close its files, as the end of a `with` block does."""
        for pieces in self._files.values():
            pieces.close()

    def seek(self, time: float) -> None:
        """Go to a simulated second, from `start` to `end`."""
        if not self.start - SAME_TIME_S <= time <= self.end + SAME_TIME_S:
            span = f"from {self.start:g} to {self.end:g} s"
            raise ValueError(
                f"{self.folder}: the recording runs {span}, and has no second {time:g}"
            )
        self.time = min(max(time, self.start), self.end)

    def snapshot(self, time: float | None = None) -> Snapshot:
        """The snapshot of the `step` nearest to a time; by default, to its own `time`."""
        time = min(max(self.time if time is None else time, self.start), self.end)
        return self._snapshot(round((time - self.start) / self.step) * self._ticks_per_step)

    def history(self, agent: int, time: float | None = None) -> list[StateChange]:
        """An agent's last ten changes of state until then, the oldest first."""
        return self._histories.until(agent, self.time if time is None else time)

    def changes(self, first: float, last: float) -> Iterator[StateChange]:
        """Everyone's changes of state from one time to another, both included."""
        for rows in self._files["events"].between(first, last):
            yield from map(StateChange, *(rows[name].tolist() for name in StateChange._fields))

    def countdowns(self, now: Snapshot) -> dict[str, float]:
        """The seconds left, for each signal that is flashing and stops before the end."""
        if flashing := {name for name, state in now.signals.items() if state == "flashing"}:
            ends_s = self._signals.next_changes_s(flashing, now.time, LONGEST_COUNTDOWN_S)
            return {name: end_s - now.time for name, end_s in ends_s.items()}
        return {}

    def _road_names(self) -> list[str]:
        """The first rows of the roads' file list them all, in order."""
        if self.format_version == 1:
            return []
        with closing(Pieces(self.folder / "roads.parquet", formats.ROADS_2)) as roads:
            first_s = roads.firsts_s[0] if len(roads) else 0.0
            return [name for rows in roads.between(first_s, first_s) for name in rows["road"]]

    def _open_files(self) -> None:
        signals, roads = self.layout.signals, [each.name for each in self.layout.streets]
        known = {
            "trajectories": {"kind": {*KIND_NAMES}},
            "events": {"kind": {*KIND_NAMES}},
            "signals": {"state": {*ASPECT_NAMES}}
            | ({} if self.is_traced else {"signal": {*signals}}),
            "roads": {"road": {*roads}},
        }
        self._files = files = {
            name: Pieces(self.folder / f"{name}.parquet", schema, known.get(name))
            for name, schema in formats.TABLES[self.format_version].items()
        }
        self._histories = Histories(files["events"])
        self._signals = Standing(files["signals"], "signal", "state", signals)
        self._qualities, self._closures = (
            Standing(files["roads"], "road", column, roads)
            if self.format_version >= since
            else None
            for column, since in (("quality", 2), ("is_closed", 5))
        )

    def _find_span(self, seconds: float) -> None:
        """While the streets are empty there are no trajectories, so they alone cannot tell it."""
        begun = [each for name, each in self._files.items() if len(each) and name != "events"]
        #: the first kept time
        self.start = min((abs(float(each.firsts_s[0])) for each in begun), default=0.0)
        latest_s = seconds + SAME_TIME_S
        for pieces in self._files.values():
            if len(pieces) and not 0 <= pieces.firsts_s[0] <= pieces.lasts_s[-1] <= latest_s:
                raise pieces.refusal(
                    f"it is from another run than {formats.SUMMARY}'s {seconds:g} s"
                )
        ticks = round((seconds - self.start) / self.tick)
        self.end = self._time_of(ticks - ticks % self.every)  # the last kept time
        is_filled_in = self.every * self.tick < LONGEST_GAP_S + SAME_TIME_S
        self._ticks_per_step = 1 if is_filled_in else self.every
        #: the seconds between the snapshots that it can give
        self.step = self._ticks_per_step * self.tick

    def _time_of(self, tick: int) -> float:
        return round(self.start + tick * self.tick, 9)

    def _make_snapshot(self, tick: int) -> Snapshot:
        time, (index, beyond) = self._time_of(tick), divmod(tick, self.every)
        agents = self._kept(index)
        if beyond:
            gap_s = self.every * self.tick
            agents = in_between(agents, self._kept(index + 1), beyond / self.every, gap_s)
            agents["state"] = self._states(agents, self._time_of(tick - beyond + 1), time)
        as_new = [1] * len(self.layout.streets)
        qualities = self._qualities.at(time).values() if self._qualities else as_new
        closures = self._closures.at(time) if self._closures else {}
        columns: dict[str, Any] = {name: agents[name] for name in _COLUMNS}
        is_raining, obstacles = self._conditions(time)
        return Snapshot(
            time=time,
            is_raining=is_raining,
            road_quality=np.fromiter(qualities, float),
            signals=self._signals.at(time),
            obstacles=obstacles,
            closed_roads=tuple(road for road, is_closed in closures.items() if is_closed),
            **columns,
        )

    def _kept(self, index: int) -> Columns:
        """The agents at one of the ticks that were recorded."""
        if index not in self._recent:
            agents = self._rows_at(index)
            if self.format_version == 1:
                agents = self._with_details(agents, index)
            if self.format_version < 4:
                agents = with_roles(agents)
            if self.format_version < 6:
                agents["in_driveway"] = np.zeros(len(agents["id"]))
            near = {at: each for at, each in self._recent.items() if abs(at - index) <= 2}
            self._recent = near | {index: agents}
        return self._recent[index]

    def _with_details(self, agents: Columns, index: int) -> Columns:
        """Distances are counted on from a tick just read, so legs and wheels move either way."""
        other = index + 1 if index + 1 in self._recent else index - 1
        beside = self._recent.get(other) or with_details(self._rows_at(other), None, 0)
        return with_details(agents, beside, (index - other) * self.every * self.tick)

    def _rows_at(self, index: int) -> Columns:
        pieces, time = self._files["trajectories"], self._time_of(index * self.every)
        parts = list(pieces.between(time, time))
        agents: Columns = {}
        for column in formats.TABLES[self.format_version]["trajectories"]:
            none = np.zeros(0, column.type.to_pandas_dtype())
            values = np.concatenate([none, *(part[column.name] for part in parts)])
            agents[column.name] = values.astype(_TYPES[values.dtype.kind])
        if (np.diff(agents["id"]) <= 0).any():
            raise pieces.refusal(f"at {time:g} s its rows are not in order of id")
        if "line" in agents and (agents["line"] >= len(self.layout.bus_lines)).any():
            raise pieces.refusal(f"at {time:g} s it has a bus line that the level has not")
        return agents

    def _states(self, agents: Columns, first_s: float, last_s: float) -> np.ndarray:
        """Events are never thinned, so a state is exact even where the place is guessed."""
        states = dict(zip(agents["id"].tolist(), agents["state"].tolist(), strict=True))
        changes = self.changes(first_s, last_s)
        states.update((each.id, each.dest) for each in changes if each.id in states)
        return np.array([*states.values()], np.str_)

    def _conditions(self, time: float) -> tuple[bool, tuple[Obstacle, ...]]:
        if (pieces := self._files.get("conditions")) is None:
            return False, ()
        if (group := pieces.last_begun(time)) < 0:
            raise pieces.refusal(f"it has no row by {time:g} s")
        columns = pieces.group(group)
        row = rows_until(columns["time"], time) - 1
        obstacles = tuple(Obstacle(**each) for each in columns["obstacles"][row])
        return bool(columns["is_raining"][row]), obstacles
