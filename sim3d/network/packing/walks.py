"""Packs sidewalks, crosswalks, and the places where turns pass over them."""

import numpy as np
import shapely

from sim3d.compiling import NONE, Table
from sim3d.geometry import polyline
from sim3d.network import tables
from sim3d.network.crosswalks import Crosswalk
from sim3d.network.junctions import BuiltJunction
from sim3d.network.packing.paths import Paths
from sim3d.network.phases import walk_signal_id
from sim3d.network.roads import VERGE_M
from sim3d.network.sidewalks import KerbLine
from sim3d.network.tables import Rows, Tables
from sim3d.network.turns import Turn


def pack_crosswalks(
    junctions: list[BuiltJunction], turn_index: dict[Turn, int], signals: dict[str, int]
) -> tuple[Table, Table]:
    """The crosswalks; and the crossings, first in order of turn and then again of crosswalk."""
    found = [(junction, walk) for junction in junctions for walk in junction.crosswalks]
    pairs = Rows(tables.CROSSING)
    for index, (junction, walk) in enumerate(found):
        key = "crossings", junction.crosswalks.index(walk)
        if key not in junction.sums:
            junction.sums[key] = [_span(turn, walk.ground) for turn in junction.turns]
        for turn, span in zip(junction.turns, junction.sums[key], strict=True):
            if span:
                pairs.add(turn=turn_index[turn], crosswalk=index, **span)
    crossings, crosswalks = pairs.table(), np.zeros(len(found), tables.CROSSWALK)
    counts = np.bincount(crossings["crosswalk"], minlength=len(found))
    crosswalks["length"] = [walk.length_m for _, walk in found]
    crosswalks["signal"] = [signals.get(walk_signal_id(walk), NONE) for _, walk in found]
    crosswalks["first_crossing"] = len(crossings) + np.cumsum(counts) - counts
    crosswalks["crossing_count"] = counts
    by_turn = crossings[np.argsort(crossings["turn"], kind="stable")]
    return crosswalks, np.concatenate([by_turn, crossings])


def _span(turn: Turn, ground: Table) -> dict[str, list[float]]:
    """Empty if the turn keeps off the ground."""
    clear_at = turn.clear_of(ground)
    return {"reach_at": turn.short_of(ground), "clear_at": clear_at} if max(clear_at) > 0 else {}


def pack_sidewalks(
    lines: list[KerbLine],
    crosswalks: list[Crosswalk],
    gates: list[str],
    width_m: float,
    paths: Paths,
) -> tuple[Table, Table]:
    """The sidewalks and their kerbs."""
    sidewalks, kerbs = Rows(tables.SIDEWALK), Rows(tables.KERB)
    line_of = {leg: index for index, line in enumerate(lines) for leg in line.legs}
    ends_on: list[list[tuple[int, int]]] = [[] for _ in lines]
    for index, walk in enumerate(crosswalks):
        for end, leg in enumerate(walk.legs):
            ends_on[line_of[leg]].append((index, end))
    gate_index = {name: index for index, name in enumerate(gates)}
    for line, ends in zip(lines, ends_on, strict=True):
        middle = polyline.offset(line.points, VERGE_M + width_m / 2)
        if polyline.is_loop(line.points):
            middle[-1] = middle[0]
        for index, end in ends:
            (x, y), (dx, dy) = (
                crosswalks[index].ends[end],
                crosswalks[index].direction * (1, -1)[end],
            )
            behind = np.array([x, y]) - np.array([dx, dy]) * (VERGE_M + width_m / 2)
            along = shapely.LineString(middle).project(shapely.Point(behind))
            place = {"x": x, "y": y, "dx": dx, "dy": dy, "along": along}
            kerbs.add(**place, sidewalk=len(sidewalks), crosswalk=index, far_kerb=NONE)
        sidewalks.add(
            path=paths.add(np.c_[middle, line.heights]),
            half_width=width_m / 2,
            is_loop=polyline.is_loop(middle),
            first_kerb=len(kerbs) - len(ends),
            kerb_count=len(ends),
            start_gate=gate_index.get(line.legs[0].place, NONE),
            end_gate=gate_index.get(line.legs[-1].far.place, NONE),
            first_door=0,
            door_count=0,
        )
    table = kerbs.table()
    pairs = np.argsort(table["crosswalk"], kind="stable").reshape(-1, 2)
    table["far_kerb"][pairs] = pairs[:, ::-1]
    return sidewalks.table(), table


def with_doors(packed: Tables, doors: Table) -> Tables:
    sidewalks = packed.sidewalks.copy()
    counts = np.bincount(doors["sidewalk"], minlength=len(sidewalks))
    sidewalks["door_count"], sidewalks["first_door"] = counts, np.cumsum(counts) - counts
    return packed._replace(sidewalks=sidewalks, doors=doors)
