"""Packs sidewalks, crosswalks, and the places where turns pass over them."""

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.jit import NONE, Table, new_table
from sim3d.level.drivers import Drivers
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.junctions.swept_paths import Sweep
from sim3d.network.junctions.turns import SWEEP_STEP_M, Turn
from sim3d.network.roads.legs import VERGE_M
from sim3d.network.tables.paths import Paths
from sim3d.network.tables.rows import (
    CROSSING,
    CROSSWALK,
    KERB,
    KINDS,
    NO_CONFLICT,
    SIDEWALK,
    Rows,
    Tables,
)
from sim3d.network.tables.runs import joined, set_runs
from sim3d.network.vehicle_kinds import OFF_TRACKING, VEHICLE_KINDS
from sim3d.network.walkways.crosswalks import OVERREACH_M, SLICE_M, Crosswalk
from sim3d.network.walkways.sidewalks import KerbLine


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
    ends = _ends_of(crosswalks)
    table = new_table(
        len(crosswalks),
        CROSSWALK,
        length=np.hypot(*(ends[:, 1] - ends[:, 0]).T),
        signal=[signals.get(walk, NONE) for walk in crosswalks],
        yield_share=np.array([usual.yield_share if s is None else s for s in shares], float),
    )
    set_runs(table, "crossing", crossings["crosswalk"])
    table["first_crossing"] += len(crossings)  # they are listed by turn first
    return table


def pack_sidewalks(
    lines: list[KerbLine],
    crosswalks: list[Crosswalk],
    gates: list[str],
    width_m: float,
    paths: Paths,
) -> tuple[Table, Table]:
    """The sidewalks and their kerbs."""
    middles = [_middle(line.points, width_m) for line in lines]
    gate_index = {name: index for index, name in enumerate(gates)}
    sidewalks = new_table(
        len(lines),
        SIDEWALK,
        path=[
            paths.add(np.column_stack([middle, line.heights]))
            for middle, line in zip(middles, lines, strict=True)
        ],
        half_width=width_m / 2,
        is_loop=[polyline.is_loop(middle) for middle in middles],
        start_gate=[gate_index.get(line.legs[0].place, NONE) for line in lines],
        end_gate=[gate_index.get(line.legs[-1].far.place, NONE) for line in lines],
    )
    kerbs = _pack_kerbs(lines, crosswalks)
    set_runs(sidewalks, "kerb", kerbs["sidewalk"])
    behind = [kerbs[axis] - kerbs[f"d{axis}"] * (VERGE_M + width_m / 2) for axis in "xy"]
    shapes = np.array([shapely.linestrings(middle) for middle in middles], object)
    kerbs["along"] = shapely.line_locate_point(shapes[kerbs["sidewalk"]], shapely.points(*behind))
    return sidewalks, kerbs


def _middle(kerb: Points, width_m: float) -> Points:
    middle = polyline.offset(kerb, VERGE_M + width_m / 2)
    if polyline.is_loop(kerb):
        middle[-1] = middle[0]
    return middle


def _pack_kerbs(lines: list[KerbLine], crosswalks: list[Crosswalk]) -> Table:
    """In order of sidewalk, but not yet placed along it."""
    line_of = {leg: index for index, line in enumerate(lines) for leg in line.legs}
    sidewalks = np.array([line_of[leg] for walk in crosswalks for leg in walk.legs], int)
    ends = _ends_of(crosswalks)
    across = polyline.unit(ends[:, 1] - ends[:, 0])
    kerbs = new_table(len(sidewalks), KERB, sidewalk=sidewalks)
    kerbs["x"], kerbs["y"] = ends.reshape(-1, 2).T
    kerbs["dx"], kerbs["dy"] = np.stack([across, -across], axis=1).reshape(-1, 2).T
    kerbs["crosswalk"] = np.arange(len(kerbs)) // 2
    kerbs["is_first"][::2] = True
    order = np.argsort(sidewalks, kind="stable")
    kerbs["far_kerb"] = np.argsort(order).reshape(-1, 2)[:, ::-1].ravel()
    return kerbs[order]


def _ends_of(crosswalks: list[Crosswalk]) -> Points:
    return np.reshape([walk.ends for walk in crosswalks], (-1, 2, 2))


def with_doors(packed: Tables, doors: Table) -> Tables:
    sidewalks = packed.sidewalks.copy()
    set_runs(sidewalks, "door", doors["sidewalk"])
    return packed._replace(sidewalks=sidewalks, doors=doors)
