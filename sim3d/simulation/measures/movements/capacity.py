"""Each movement's volume over capacity. `docs/reference/measures.md` gives the method.

A lane's capacity is what passed, and what more could have passed while it had no queue. So it is
measured where a lane is full, and leans on green times and gaps only as far as it is not.
"""

from typing import NamedTuple, Self

import numpy as np

from sim3d.engine.core.world import World
from sim3d.engine.measures.queues import QUEUED_MPS
from sim3d.jit import NONE, Table
from sim3d.network.junctions.gaps import USUAL
from sim3d.network.vehicle_kinds import BICYCLE
from sim3d.simulation.measures.grades import is_over_capacity
from sim3d.simulation.measures.movements.openings import OpeningFinder, Openings
from sim3d.simulation.measures.sampling import Batch

DISCHARGING_M = 50.0  # from the line, within which one who has queued is still part of the queue
USUAL_HEADWAYS_S = np.array([2.24, 1.9, 2.0, 2.4])  # by `Side`, after the Highway Capacity Manual
USUAL_WEIGHT = 10  # as against so many measured headways
LONGEST_HEADWAY_S = 4.0
ROLLING_SHARE, ROLLING_MPS = 0.6, 6.0  # of a turn's speed; slower ones are still starting up
SNEAKERS = 1.0  # who wait inside the junction, and leave as the green ends
MOVE_UP_SHARE = 0.6  # of a headway, that the last of a queue at a sign takes from the free time
CONTESTED_SHARE = 0.4  # of the time, which one gets by taking turns
ON_RED_S = USUAL["sign_kerb"].follow_up_s


class Use(NamedTuple):
    """Sums so far, by turn. A lane is free while it has no queue."""

    passed: Table  # motor vehicles
    passed_freely: Table  # those of them who met no queue, and so took free time
    bicycles: Table
    open_s: Table  # for which the lane was free and the turn could be made
    extra: Table  # vehicles that could have gone after the green, or on red

    def since(self, earlier: Self) -> "Use":
        return Use(*(now - then for now, then in zip(self, earlier, strict=True)))


class CapacityCounter:
    def __init__(self, world: World) -> None:
        self._world, self._openings = world, OpeningFinder(world)
        self._lanes, self._movements = world.turns["from_lane"], world.turns["movement"]
        self._has_no_signal = world.turns["signal"] == NONE
        self.use = Use(*np.zeros((len(Use._fields), len(world.turns))))
        self._headways, self._headways_s = np.zeros((2, len(world.turns)))

    def add(self, batch: Batch) -> None:
        openings, free = self._openings.find(batch), self._free_lanes(batch)[:, self._lanes]
        seconds, crossings, is_free = np.diff(batch.times), batch.crossings, free[:-1]
        before, after = (free[crossings.sample + step, crossings.turn] for step in (0, 1))
        ends_queue = after * MOVE_UP_SHARE * self._has_no_signal[crossings.turn]
        is_clear = is_free & ~openings.is_blocked
        shares = np.where(openings.is_contested, np.float32(CONTESTED_SHARE), np.float32(1))
        on_red_s = seconds @ (is_clear & ~openings.is_green) * self._world.turns["goes_on_red"]
        is_motor = crossings.before["kind"] != BICYCLE
        more = Use(
            passed=self._count(crossings.turn, is_motor),
            passed_freely=self._count(crossings.turn, is_motor * np.maximum(before, ends_queue)),
            bicycles=self._count(crossings.turn, ~is_motor),
            open_s=seconds @ (shares * (is_clear & openings.is_green)),
            extra=self._sneakers(openings, is_free) + on_red_s / ON_RED_S,
        )
        self.use = Use(*(old + new for old, new in zip(self.use, more, strict=True)))
        self._add_headways(batch)

    def by_movement(self, by_turn: Table) -> Table:
        return np.bincount(self._movements, by_turn, len(self._world.movements))

    def ratios(self, use: Use, backlog: Table) -> Table:
        """By movement, demand over capacity; NaN if nothing passed. `backlog` is its growth."""
        lanes, count = self._lanes, len(self._world.lanes)
        passed = np.bincount(lanes, use.passed, count)
        could_pass = np.maximum(use.open_s / self._mean_headways_s() + use.extra, 1e-9)
        with np.errstate(invalid="ignore", divide="ignore"):
            # The turns of a shared lane take its time in the proportions that they came in.
            in_free_time = passed / np.bincount(lanes, use.passed / could_pass, count)
            spare = np.maximum(in_free_time - np.bincount(lanes, use.passed_freely, count), 0)
            of_lanes = np.nan_to_num((passed + self._left_over(use, backlog)) / (passed + spare))
            return self.by_movement(use.passed * of_lanes[lanes]) / self.by_movement(use.passed)

    def _left_over(self, use: Use, backlog: Table) -> Table:
        """By lane, the demand that did not pass, where that is more than chance would leave."""
        passed, count = self.by_movement(use.passed), len(self._world.lanes)
        own = use.passed * (backlog / np.maximum(passed, 1))[self._movements]
        left_over = np.maximum(np.bincount(self._lanes, own, count), 0)
        of_one = is_over_capacity(backlog, passed)[self._movements] * use.passed
        is_over = is_over_capacity(left_over, np.bincount(self._lanes, use.passed, count))
        return left_over * (is_over | (np.bincount(self._lanes, of_one, count) > 0))

    def _count(self, turns: Table, weights: Table) -> Table:
        return np.bincount(turns, weights, len(self._lanes))

    def _free_lanes(self, batch: Batch) -> Table:
        vehicles, to_line_m = batch.vehicles, batch.to_line_m
        is_leaving = vehicles["has_queued"] & (to_line_m >= 0) & (to_line_m < DISCHARGING_M)
        is_queued = is_leaving | (vehicles["speed"] < QUEUED_MPS)
        is_free = np.ones((len(batch.times), len(self._world.lanes)), bool)
        is_free[batch.vehicle_samples[is_queued], vehicles["lane"][is_queued]] = False
        return is_free

    def _sneakers(self, openings: Openings, is_free: Table) -> Table:
        ends = openings.is_green[:-1] & ~openings.is_green[1:]
        chances = (ends & (openings.is_blocked & is_free)[:-1]).sum(axis=0)
        return SNEAKERS * chances * self._world.turns["wait_at"].any(axis=1)

    def _add_headways(self, batch: Batch) -> None:
        """Those of vehicles that follow each other out of a queue, once it is rolling."""
        crossings = batch.crossings
        order = np.lexsort((crossings.time, self._lanes[crossings.turn]))
        turns, rows = crossings.turn[order], crossings.before.take(order)
        rolling_mps = np.minimum(ROLLING_SHARE * self._world.turns["speed"][turns], ROLLING_MPS)
        is_rolling = rows["has_queued"] & (rows["speed"] > rolling_mps) & (rows["kind"] != BICYCLE)
        headways_s = np.diff(crossings.time[order])
        counts = is_rolling[1:] & is_rolling[:-1] & (np.diff(self._lanes[turns]) == 0)
        counts &= headways_s < LONGEST_HEADWAY_S
        self._headways += self._count(turns[1:], counts)
        self._headways_s += self._count(turns[1:], counts * headways_s)

    def _mean_headways_s(self) -> Table:
        """By turn. At a sign or a roundabout it is the drivers' follow-up time."""
        turns, movements = self._world.turns, self._movements
        usual_s = USUAL_HEADWAYS_S[self._world.movements["side"]]
        measured_s = (self.by_movement(self._headways_s) + USUAL_WEIGHT * usual_s) / (
            self.by_movement(self._headways) + USUAL_WEIGHT
        )
        has_follow_up = (turns["follow_up"] > 0) & self._has_no_signal
        return np.where(has_follow_up, turns["follow_up"], measured_s[movements])
