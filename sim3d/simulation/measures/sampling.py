"""Copies out where everyone is, once a second. Sums are done on batches, which costs little."""

from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table

BATCH_ROWS = 100_000
BATCH_SAMPLES = 300
_OF_VEHICLES = (
    *("id", "kind", "line", "lane", "turn", "along", "speed", "distance", "delay"),
    *("has_queued", "is_off_lane", "trip.last_movement", "trip.entered_at"),
)
_OF_PEOPLE = ("id", "on_road", "kerb", "out")


class Crossings(NamedTuple):
    """Each time that a nose passed a stop line, in order of vehicle and then of time."""

    before: Table  # the vehicle's row in the last sample short of the line
    sample: Table  # the index of that
    turn: Table
    time: Table


class Batch(NamedTuple):
    """Its first sample was the last of the batch before, and its last is there only to compare."""

    times: Table
    aspects: Table  # by sample and signal
    vehicles: Table  # in order of id, and then of time
    vehicle_samples: Table  # the sample of each of those rows
    to_line_m: Table  # negative in a junction
    people: Table  # those on a crosswalk
    person_samples: Table
    crossings: Crossings


class _Log:
    """Some columns of a table of agents, sample after sample."""

    def __init__(self, table: Table, names: tuple[str, ...]) -> None:
        self._source = _narrowed(table, names)
        packed = [(name, self._source.dtype[name]) for name in self._source.dtype.names]
        self._rows, self._ends = np.empty(BATCH_ROWS + 2 * len(table), packed), [0]

    @property
    def is_full(self) -> bool:
        return self._ends[-1] + len(self._source) > len(self._rows)

    def add(self, slots: int) -> None:
        start = self._ends[-1]
        self._rows[start : start + slots] = self._source[:slots]
        self._ends.append(start + slots)

    def emptied(self) -> tuple[Table, Table]:
        """The rows, which the next sample overwrites, and the sample of each."""
        ends, self._ends = self._ends, [0]
        return self._rows[: ends[-1]], np.repeat(np.arange(len(ends) - 1), np.diff(ends))


class Sampler:
    def __init__(self, world: World) -> None:
        self._world, self._run = world, world.run[0]
        self.ticks_apart = max(round(1 / self._run["dt"]), 1)
        self._vehicles = _Log(world.vehicles, _OF_VEHICLES)
        self._people = _Log(world.people, _OF_PEOPLE)
        self._ticks: list[int] = []
        self._aspects = np.empty((BATCH_SAMPLES + 1, len(world.aspects)), np.int8)

    @property
    def is_full(self) -> bool:
        return self._vehicles.is_full or self._people.is_full or len(self._ticks) > BATCH_SAMPLES

    def sample(self) -> None:
        self._aspects[len(self._ticks)] = self._world.aspects
        self._ticks.append(self._run["tick"])
        self._vehicles.add(self._run["vehicle_slots"])
        self._people.add(self._run["person_slots"])

    def batch(self) -> Batch:
        """All since the last one. Call it straight after a sample."""
        world, times = self._world, np.array(self._ticks) * self._run["dt"]
        vehicles, samples = self._vehicles.emptied()
        rows = np.flatnonzero((vehicles["id"] != NONE) & ~vehicles["is_off_lane"])
        rows = rows[np.argsort(vehicles["id"][rows], kind="stable")]
        vehicles, samples = vehicles.take(rows), samples[rows]
        to_line_m = world.lanes["path"]["length"][vehicles["lane"]] - vehicles["along"]
        people, person_samples = self._people.emptied()
        rows = np.flatnonzero((people["id"] != NONE) & people["on_road"] & (people["kerb"] != NONE))
        batch = Batch(
            *(times, self._aspects[: len(times)].copy(), vehicles, samples, to_line_m),
            *(people.take(rows), person_samples[rows]),
            _crossings(world, times, vehicles, samples, to_line_m),
        )
        self._ticks = []
        self.sample()
        return batch


def _crossings(
    world: World, times: Table, vehicles: Table, samples: Table, to_line_m: Table
) -> Crossings:
    made, movements = vehicles["last_movement"], np.append(world.turns["movement"], NONE)
    is_next = (np.diff(vehicles["id"]) == 0) & (np.diff(samples) == 1)
    rows = np.flatnonzero(is_next & (np.diff(made) != 0) & (made[1:] != NONE))
    before, after, sample = vehicles.take(rows), vehicles.take(rows + 1), samples[rows]
    turn = np.where(movements[after["turn"]] == made[rows + 1], after["turn"], before["turn"])
    moved_m = np.maximum(after["distance"] - before["distance"], 1e-6)
    time = times[sample] + np.diff(times)[sample] * np.clip(to_line_m[rows] / moved_m, 0, 1)
    is_known = movements[turn] == made[rows + 1]
    return Crossings(before[is_known], sample[is_known], turn[is_known], time[is_known])


def _narrowed(table: Table, names: tuple[str, ...]) -> Table:
    """A view of some columns. One of a nested row, such as `trip.delay`, goes by its last word."""
    fields = {}
    for name in names:
        row_type, offset = table.dtype, 0
        for word in name.split("."):
            row_type, within = row_type.fields[word][:2]
            offset += within
        fields[word] = row_type, offset
    formats, offsets = zip(*fields.values(), strict=True)
    layout = {"names": list(fields), "formats": formats, "offsets": offsets}
    return table.view(np.dtype({**layout, "itemsize": table.dtype.itemsize}))  # type: ignore[call-overload]
