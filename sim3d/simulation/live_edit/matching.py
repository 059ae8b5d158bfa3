"""Finds which rows of one network's tables are the same things in another's."""

import math
from collections.abc import Hashable, Iterable, Iterator

import numpy as np
import shapely

from sim3d.jit import NONE, Table
from sim3d.level import Level
from sim3d.network import Network

Point = tuple[float, float, float]


class Matches:
    """For each old row, the new one or NONE. Each array ends in NONE, so NONE maps to itself."""

    def __init__(self, levels: tuple[Level, Level], networks: tuple[Network, Network]) -> None:
        old, new = (network.tables for network in networks)
        self.lanes, self.turns, self.sidewalks = (
            pair(*(_shapes(tables, getattr(tables, name)) for tables in (old, new)))
            for name in ("lanes", "turns", "sidewalks")
        )
        self.kerbs = pair(*map(_kerbs, networks))
        self.doors = pair(
            *(np.c_[t.doors["x"], t.doors["y"]].round(3).tolist() for t in (old, new))
        )
        self.gates = pair(*([[name] for name in level.gates] for level in levels))
        self.lines = pair(*([[name] for name in level.bus_lines] for level in levels))
        self.stops = pair(
            *([[*stop.at, stop.heading] for stop in n.layout.bus_stops] for n in networks)
        )
        self.bus_goals = pair(*map(_bus_goals, networks))
        self.calls = pair(*map(_calls, networks))
        self.streams = pair(*map(_streams, levels))
        self.roads = pair(*([[street.name] for street in n.layout.streets] for n in networks))
        self.movements = _through(old.turns["movement"], self.turns, new.turns["movement"])
        self.crosswalks = _through(old.kerbs["crosswalk"], self.kerbs, new.kerbs["crosswalk"])


def pair(old: Iterable[Iterable[Hashable]], new: Iterable[Iterable[Hashable]]) -> Table:
    rows = {tuple(key): row for row, key in enumerate(new)}
    return np.array([*(rows.get(tuple(key), NONE) for key in old), NONE])


def _shapes(tables: Table, rows: Table) -> list[list[float]]:
    """Paths are the same if they have the same ends, middle and length."""
    paths = rows["path"]
    places = [paths["first_sample"] + (paths["sample_count"] - 1) * half // 2 for half in (0, 1, 2)]
    columns = [tables.samples[axis][place] for place in places for axis in "xyz"]
    more = [rows[name] for name in ("opens_at", "half_width") if name in rows.dtype.names]
    return np.column_stack([*columns, paths["length"], *more]).round(3).tolist()


def _kerbs(network: Network) -> list[list[float]]:
    kerbs = network.tables.kerbs
    length = network.tables.crosswalks["length"][kerbs["crosswalk"]]
    return np.c_[kerbs["x"], kerbs["y"], kerbs["dx"], kerbs["dy"], length].round(3).tolist()


def _bus_goals(network: Network) -> list[tuple[Hashable, ...]]:
    """Numbered as a vehicle's `goal` is: the gates, then the stops, then each line's end."""
    layout = network.layout
    return [
        *(("gate", gate.name) for gate in layout.gates),
        *(("stop", stop.at) for stop in layout.bus_stops),
        *(("line", line.name) for line in layout.bus_lines),
    ]


def _calls(network: Network) -> list[tuple[Hashable, ...]]:
    stops = {stop.name: stop.at for stop in network.layout.bus_stops}
    return [
        (line.name, stops[stop], line.stops[:place].count(stop))
        for line in network.layout.bus_lines
        for place, stop in enumerate(line.stops)
    ]


def _streams(level: Level) -> list[tuple[int, str]]:
    """A stream's arrivals depend on its place in the list, so that must be the same too."""
    timetables = [(name, each.headway_s, each.first_s) for name, each in level.bus_lines.items()]
    return list(enumerate(map(repr, [*level.arrivals, *level.pedestrian_arrivals, *timetables])))


def _through(old_owners: Table, matched: Table, new_owners: Table) -> Table:
    """Match things by their parts: movements by their turns, and crosswalks by their kerbs."""
    owners, kept = np.full(old_owners.max(initial=NONE) + 2, NONE), matched[:-1] != NONE
    owners[old_owners[kept]] = new_owners[matched[:-1][kept]]
    return owners


class Ground:
    """Finds points on a network's lanes or sidewalks."""

    def __init__(self, samples: Table, paths: Table) -> None:
        runs = (
            samples[first : first + count]
            for first, count in paths[["first_sample", "sample_count"]]
        )
        self._lines = [shapely.LineString(np.c_[run["x"], run["y"], run["z"]]) for run in runs]
        self._lengths, self._tree = paths["length"], shapely.STRtree(self._lines)

    def near(self, at: Point, within_m: float) -> Iterator[tuple[int, float, float]]:
        """The paths at a point's height, nearest first: row, distance along, offset to the left."""
        point = shapely.Point(at[:2])
        rows = self._tree.query(point, "dwithin", within_m).tolist()
        for row in sorted(rows, key=lambda row: self._lines[row].distance(point)):
            along = self._lines[row].project(point, normalized=True) * self._lengths[row]
            (x, y, z), (x2, y2, _) = (self.point(row, along + step) for step in (-0.1, 0.1))
            if abs(z - at[2]) < 0.1:
                left = (at[1] - y) * (x2 - x) - (at[0] - x) * (y2 - y)
                yield row, along, left / math.hypot(x2 - x, y2 - y)

    def point(self, row: int, along: float) -> Point:
        share = max(along / self._lengths[row], 0.0)
        x, y, z = self._lines[row].interpolate(share, normalized=True).coords[0]
        return x, y, z
