"""Packs crosswalks, and the places where turns pass over them."""

import numpy as np

from sim3d.jit import NONE, Table, new_table
from sim3d.level.drivers import Drivers
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.swept_paths import Sweep
from sim3d.network.junctions.turns import SWEEP_STEP_M, Turn
from sim3d.network.tables.rows import (
    CROSSING,
    CROSSWALK,
    KINDS,
    NO_CONFLICT,
    Rows,
)
from sim3d.network.tables.runs import joined, set_runs
from sim3d.network.vehicle_kinds import OFF_TRACKING, VEHICLE_KINDS
from sim3d.network.walkways.crosswalks import OVERREACH_M, SLICE_M, Crosswalk


def pack_crossings(junctions: list[BuiltJunction], turn_index: dict[Turn, int]) -> Table:
    """In order of crosswalk."""
    for junction in junctions:
        if "crossings" not in junction.cache:
            junction.cache["crossings"] = _crossings_at(junction)
    runs = [junction.cache["crossings"] for junction in junctions]
    table = joined((run.tobytes() for run in runs), CROSSING)
    sizes = np.array([(len(each.turns), len(each.crosswalks)) for each in junctions], int)
    firsts = (sizes.cumsum(axis=0) - sizes).reshape(-1, 2).repeat([len(run) for run in runs], 0)
    rows = np.array([turn_index[turn] for each in junctions for turn in each.turns], int)
    table["turn"] = rows[table["turn"] + firsts[:, 0]]
    table["crosswalk"] += firsts[:, 1]
    return table


def _crossings_at(junction: BuiltJunction) -> Table:
    """Turns and crosswalks are numbered within the junction, so all of one shape can share them."""
    rows = Rows(CROSSING)
    for crosswalk, walk in enumerate(junction.crosswalks):
        ground, slices = walk.ground, Sweep.of(walk.slices[None])
        for index, turn in enumerate(junction.turns):
            for steps in turn.passes_over(ground):
                reach_at, clear_at = np.where(
                    steps < 0, NO_CONFLICT, np.add(steps, (-1, 1)) * SWEEP_STEP_M
                ).T
                strips = [_strip_m(turn, kind, steps[kind], slices) for kind in range(KINDS)]
                rows.add(
                    turn=index,
                    crosswalk=crosswalk,
                    reach_at=reach_at,
                    clear_at=clear_at,
                    strip_from=[near for near, _ in strips],
                    strip_to=[far for _, far in strips],
                )
    return rows.table()


def _strip_m(turn: Turn, kind: int, steps: Table, slices: Sweep) -> tuple[float, float]:
    """The part of a crosswalk that a kind sweeps, and that its beam takes in on the bend."""
    if steps[0] < 0:
        return 0.0, 0.0
    bodies = Sweep.of(turn.sweep.boxes[kind : kind + 1, steps[0] : steps[1] + 1].copy())
    touched = np.flatnonzero(bodies.touches(slices))
    swing_m = OFF_TRACKING * VEHICLE_KINDS[kind].length_m ** 2 * turn.sharpest
    first_m, last_m = touched[[0, -1]] * SLICE_M - OVERREACH_M
    return first_m - swing_m, last_m + SLICE_M + swing_m


def pack_crosswalks(
    junctions: list[BuiltJunction], crossings: Table, signals: dict[Crosswalk, int], usual: Drivers
) -> Table:
    crosswalks = [walk for junction in junctions for walk in junction.crosswalks]
    shares = [junction.drivers.yield_share for junction in junctions for _ in junction.crosswalks]
    ends = np.reshape([walk.ends for walk in crosswalks], (-1, 2, 2))
    table = new_table(
        len(crosswalks),
        CROSSWALK,
        length=np.hypot(*(ends[:, 1] - ends[:, 0]).T),
        first_stage=[row - walk.stage for row, walk in enumerate(crosswalks)],
        has_beacon=[walk.has_beacon for walk in crosswalks],
        signal=[signals.get(walk, NONE) for walk in crosswalks],
        yield_share=np.array([usual.yield_share if s is None else s for s in shares], float),
    )
    set_runs(table, "crossing", crossings["crosswalk"])
    table["first_crossing"] += len(crossings)  # they are listed by turn first
    return table
