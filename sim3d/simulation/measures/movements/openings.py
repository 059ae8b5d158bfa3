"""When a driver at the head of a lane could have made each turn, had there been one."""

from typing import NamedTuple

import numpy as np

from sim3d.engine.core.world import World
from sim3d.jit import NONE, Table
from sim3d.machines.terms.readings import Aspect
from sim3d.network.junctions.gaps import USUAL
from sim3d.network.tables.rows import Precedence, margins_of
from sim3d.network.vehicle_kinds import BICYCLE, CAR
from sim3d.simulation.measures.sampling import Batch

START_UP_SAMPLES = 2  # the effective green starts, and ends, so much after the green
SETTING_OFF_MPS = 6.0  # whoever is slower is taken to come at this speed
FARTHEST_S = 8.0  # from the line; no gap that is needed is longer
CYCLIST_BLOCKS_S = 3.0
BEFORE_STRIP_M, BEYOND_STRIP_M = 5.0, 1.5  # of a crosswalk, within which a person holds a turn up
USUAL_FOLLOW_UP_S = 2.5  # of turners who give way with no sign


class Openings(NamedTuple):
    """Each is by sample and turn."""

    is_green: Table  # effectively; or there is no signal
    is_blocked: Table  # by someone to whom it gives way
    is_contested: Table  # by an equal, with whom it takes turns


class _Pairs:
    """Rows that each belong to some owner, to be looked up by that."""

    def __init__(self, owners: Table, rows: Table, count: int) -> None:
        self._rows = rows[np.argsort(owners[rows], kind="stable")]
        self._counts = np.bincount(owners[rows], minlength=count)
        self._firsts = self._counts.cumsum() - self._counts

    def of(self, owners: Table) -> tuple[Table, Table]:
        """For every row of each of them: its place in `owners`, and the row."""
        counts = self._counts[owners]
        places = np.repeat(np.arange(len(owners)), counts)
        within = np.arange(len(places)) - (counts.cumsum() - counts)[places]
        return places, self._rows[self._firsts[owners][places] + within]


class OpeningFinder:
    def __init__(self, world: World) -> None:
        self._world, turns, conflicts = world, world.turns, world.conflicts
        self._mine = np.repeat(np.arange(len(turns)), turns["conflict_count"])
        self._gives_way = conflicts["precedence"] == Precedence.GIVES_WAY
        self._takes_turns = np.isin(
            conflicts["precedence"], (Precedence.IN_TURN, Precedence.MERGES)
        )
        is_other_lane = turns["from_lane"][self._mine] != turns["from_lane"][conflicts["turn"]]
        matters = self._gives_way | self._takes_turns | turns["goes_on_red"][self._mine]
        rows = np.flatnonzero(matters & is_other_lane)
        self._conflicts = _Pairs(conflicts["turn"], rows, len(turns))
        rows = np.arange(len(world.crossings))
        rows = rows[np.unique(world.crossings[["turn", "crosswalk"]], return_index=True)[1]]
        self._crossings = _Pairs(world.crossings["crosswalk"], rows, len(world.crosswalks))
        # Siegloch's rule: a gap holds a vehicle for each follow-up time beyond this much of it.
        follow_up_s = np.where(turns["follow_up"] > 0, turns["follow_up"], USUAL_FOLLOW_UP_S)
        self._useless_s = turns["critical_gap"] - follow_up_s / 2
        self._earlier = np.repeat([self._greens(world.aspects[None])[0]], START_UP_SAMPLES, 0)

    def find(self, batch: Batch) -> Openings:
        """For all but the batch's last sample."""
        shown = np.r_[self._earlier, self._greens(batch.aspects[:-1])]
        is_green, self._earlier = shown[:-START_UP_SAMPLES], shown[-START_UP_SAMPLES:]
        is_red = self._by_turn(batch.aspects == Aspect.RED, otherwise=False)
        is_blocked, is_contested = self._by_traffic(batch, is_red)
        self._block_by_people(batch, is_blocked)
        return Openings(is_green, is_blocked[:-1], is_contested[:-1])

    def _greens(self, aspects: Table) -> Table:
        return self._by_turn((aspects != Aspect.RED) & (aspects != Aspect.YELLOW), otherwise=True)

    def _by_turn(self, by_signal: Table, *, otherwise: bool) -> Table:
        with_none = np.c_[by_signal, np.full(len(by_signal), otherwise)]
        return with_none[:, self._world.turns["signal"]]

    def _by_traffic(self, batch: Batch, is_red: Table) -> tuple[Table, Table]:
        vehicles, samples, to_line_m = batch.vehicles, batch.vehicle_samples, batch.to_line_m
        speeds = np.maximum(vehicles["speed"], SETTING_OFF_MPS)
        rows = np.flatnonzero((vehicles["turn"] != NONE) & (to_line_m < FARTHEST_S * speeds))
        rows = rows[(to_line_m[rows] < 0) | ~is_red[samples[rows], vehicles["turn"][rows]]]
        places, conflicts = self._conflicts.of(vehicles["turn"][rows])
        rows, mine = rows[places], self._mine[conflicts]
        kinds, at = vehicles["kind"][rows], samples[rows]
        clear_m = margins_of(self._world, self._world.conflicts[conflicts], kinds, CAR)["clear_at"]
        due_s = (clear_m + to_line_m[rows]) / speeds[rows]
        is_on_red = is_red[at, mine]
        needed_s = np.where(is_on_red, USUAL["sign_kerb"].critical_s, self._useless_s[mine])
        needed_s = np.where(kinds == BICYCLE, np.minimum(needed_s, CYCLIST_BLOCKS_S), needed_s)
        is_due = (clear_m > 0) & (due_s > 0) & (due_s < needed_s)
        is_blocked, is_contested = np.zeros((2, *is_red.shape), bool)
        blocks = is_due & (self._gives_way[conflicts] | is_on_red)
        is_blocked[at[blocks], mine[blocks]] = True
        contests = is_due & self._takes_turns[conflicts]
        is_contested[at[contests], mine[contests]] = True
        return is_blocked, is_contested

    def _block_by_people(self, batch: Batch, is_blocked: Table) -> None:
        world = self._world
        rows = np.flatnonzero(world.kerbs["crosswalk"][batch.people["kerb"]] != NONE)
        places, found = self._crossings.of(world.kerbs["crosswalk"][batch.people["kerb"][rows]])
        people, crossings = batch.people.take(rows[places]), world.crossings.take(found)
        near_m, far_m = crossings["strip_from"][:, CAR], crossings["strip_to"][:, CAR]
        length_m = world.crosswalks["length"][crossings["crosswalk"]]
        is_first = world.kerbs["is_first"][people["kerb"]]
        to_strip_m = np.where(is_first, near_m, length_m - far_m) - people["out"]
        is_near = (to_strip_m < BEFORE_STRIP_M) & (-to_strip_m < far_m - near_m + BEYOND_STRIP_M)
        is_blocked[batch.person_samples[rows[places]][is_near], crossings["turn"][is_near]] = True
