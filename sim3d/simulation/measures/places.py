"""Volumes, delays, queues and waits, by place. `docs/reference/measures.md` defines each figure."""

from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import Table
from sim3d.level import Level
from sim3d.network import Network
from sim3d.simulation.measures import grades
from sim3d.simulation.measures.counts import Counter, Counts
from sim3d.simulation.measures.movements.counted import counts_of
from sim3d.simulation.measures.percentiles import Backs
from sim3d.simulation.measures.titles import junction_titles
from sim3d.simulation.measures.totals import Figures, mean

SOMEONE = 0.5  # of a vehicle; less is only a share of some who have not chosen their movement


class Mark(NamedTuple):
    """A moment to measure from."""

    counts: Counts
    backs: Table


class Places:
    """The junctions that measures go by, and which of them each movement and crosswalk is at."""

    def __init__(self, world: World, level: Level, network: Network) -> None:
        self._world, self._level, self._network = world, level, network

    @cached_property
    def names(self) -> list[str]:
        """A plain node is no junction."""
        plain = compress(self._network.movements, self._world.movements["is_plain"])
        left_out = {movement.junction for movement in plain}
        return [
            name for name in dict.fromkeys(self._network.joined.values()) if name not in left_out
        ]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def of_movements(self) -> Table:
        """Those of plain nodes have the place after the last junction's."""
        index, movements = self.index, self._network.movements
        return np.array([index.get(each.junction, len(index)) for each in movements], int)

    @cached_property
    def movement_rows(self) -> list[int]:
        """The network's row for each movement that is measured, junction by junction."""
        rows = np.flatnonzero(~self._world.movements["is_plain"])
        return rows[np.argsort(self.of_movements[rows], kind="stable")].tolist()

    @cached_property
    def minor_rows(self) -> set[int]:
        return set(np.flatnonzero(grades.minor_movements(self._world, self.of_movements)).tolist())

    @cached_property
    def of_crosswalks(self) -> Table:
        """Those over driveways have the place after the last junction's."""
        index, joined = self.index, self._network.joined
        places = [index.get(joined[at], len(index)) for _, at in self._network.crosswalks]
        return np.array(places, int)

    @cached_property
    def _counter(self) -> Counter:
        return Counter(self._world)

    @cached_property
    def _labels(self) -> list[str | None]:
        return [
            count.label or None if count else None
            for count in counts_of(self._level, self._network)
        ]

    @cached_property
    def _titles(self) -> dict[str, str]:
        return junction_titles(self._level, self._network)

    def counts(self) -> Counts:
        return self._counter.counts()

    def mark(self) -> Mark:
        return Mark(self._counter.counts(), self._world.movement_tallies["backs"].copy())

    def accounts(self) -> Table:
        """Rows of vehicles, their delay, crossings and their wait, all so far.

        There is a column for each junction, and a last for the whole level with its gates.
        """
        counts, count = self._counter.counts(), len(self.names) + 1
        accounts = np.r_[
            _combined(np.add, counts.traffic[1:3], self.of_movements, count),
            _combined(np.add, counts.walks[1:], self.of_crosswalks, count),
        ]
        accounts[:, -1] = accounts.sum(axis=1) + counts.elsewhere
        return accounts

    def figures(self, since: Mark | None = None) -> Figures:
        """For the whole level, and in `junctions` for each junction, movement and crosswalk."""
        counts = self._counter.counts()
        counts = counts.since(since.counts) if since else counts
        sums = counts.traffic / np.c_[[1, 1, 1, max(counts.seconds, 1e-9)]]
        maxima = self._maxima(counts, since)
        junctions = self._junctions(sums, maxima, counts.walks)
        deciding = self._add_movements(junctions, np.r_[sums, maxima], counts)
        self._add_crosswalks(junctions, counts.walks)

        vehicles, delay_s, people, wait_s = counts.elsewhere
        totals = np.add(sums.sum(axis=1), (0, vehicles, delay_s, 0))
        whole = _traffic(
            np.r_[totals, maxima.max(axis=1, initial=0)], bool(self._network.controllers)
        )
        for name, grade in deciding.items():
            junctions[name]["level_of_service"] = grade
        whole["level_of_service"] = grades.worst([whole["level_of_service"], *deciding.values()])
        walking = _walking(np.add(counts.walks.sum(axis=1), (0, people, wait_s)))
        return whole | walking | {"junctions": junctions}

    def _maxima(self, counts: Counts, since: Mark | None) -> Table:
        """By movement, in the order that `_traffic` reads."""
        world, tallies = self._world, self._world.movement_tallies
        at_gates = self._counter.from_gates(world.stream_states["most_waiting"]).round()
        backs = Backs(tallies, since.backs if since else None)
        lengths = np.array([backs.percentile_m(0.95), tallies["back_max"]])
        # A turn that nobody makes has no queue, even in a lane that has.
        lengths *= (counts.traffic[1] >= SOMEONE) | (tallies["queue_max"] > 0)
        return np.array([tallies["queue_max"] + at_gates, *lengths])

    def _junctions(self, sums: Table, maxima: Table, walks: Table) -> Figures:
        count = len(self.names)
        traffic_at = np.r_[
            _combined(np.add, sums, self.of_movements, count + 1),
            _combined(np.maximum, maxima, self.of_movements, count + 1),
        ]
        walks_at = _combined(np.add, walks, self.of_crosswalks, count + 1)
        return {
            name: {"name": self._titles[name]}
            | _traffic(traffic, name in self._network.controllers)
            | _walking(walking)
            | {"movements": [], "crosswalks": []}
            for name, traffic, walking in zip(
                self.names, traffic_at.T[:-1], walks_at.T[:-1], strict=True
            )
        }

    def _add_movements(self, junctions: Figures, columns: Table, counts: Counts) -> Figures:
        """Returns the grades of the junctions where one movement decides it, not the mean."""
        network = self._network
        deciding: Figures = {}
        is_over = grades.is_over_capacity(counts.backlog, counts.traffic[0]).tolist()
        for row in self.movement_rows:
            junction, start, end, turn = network.movements[row]
            figures = _traffic(columns[:, row], junction in network.controllers)
            if is_over[row]:
                figures["level_of_service"] = "F"
            if figures["level_of_service"] and (row in self.minor_rows or is_over[row]):
                deciding[junction] = max(figures["level_of_service"], deciding.get(junction, "A"))
            junctions[junction]["movements"].append(
                {"from": start, "to": end, "turn": turn, "label": self._labels[row]} | figures
            )
        return deciding

    def _add_crosswalks(self, junctions: Figures, walks: Table) -> None:
        for row in np.unique(self._world.crosswalks["first_stage"]).tolist():
            (road, at), walking = self._network.crosswalks[row], walks[:, row]
            if junction := junctions.get(self._network.joined[at]):
                junction["crosswalks"].append({"over": road} | _walking(walking))


def _combined(how: np.ufunc, figures: Table, places: Table, count: int) -> Table:
    """Each row of figures, with those of the same place combined."""
    combined = np.zeros((len(figures), count))
    for total, figure in zip(combined, figures, strict=True):
        how.at(total, places, figure)
    return combined


def _traffic(figures: Table, has_signal: bool) -> Figures:
    volume, vehicles, delay_s, mean_queue, max_queue, queue_95_m, max_queue_m = figures.tolist()
    #: the mean time lost to a junction
    control_delay = delay_s / vehicles if vehicles >= SOMEONE else None
    return {
        #: vehicles that crossed the stop line, as a count; at the top, once for each junction
        "volume": int(volume),
        "control_delay": control_delay,
        "level_of_service": grades.level_of_service(control_delay, has_signal),  # from `A` to `F`
        #: vehicles queued, averaged over time and summed over the movements
        "mean_queue": mean_queue,
        #: the most queued at once for any one movement, over all its lanes
        "max_queue": int(max_queue),
        #: the 95th percentile of the back of queue; for a junction or the level, the worst turn's
        "queue_95_m": queue_95_m,
        #: the farthest back of queue, from the stop line, in the longest lane
        "max_queue_m": max_queue_m,
    }


def _walking(figures: Table) -> Figures:
    volume, people, wait_s = figures.tolist()
    return {
        "pedestrian_volume": int(volume),  # crossings begun; one by way of an island counts once
        #: the mean wait for a crossing, over all its stages, at the kerb or for room at it; those
        #: still waiting count, and at the top so do waits at gates
        "pedestrian_wait": mean(wait_s, people, None),
    }
