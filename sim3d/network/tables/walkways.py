"""Packs sidewalks and footpaths, and the places where people pass from one to another."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.jit import NONE, Table, new_table
from sim3d.network.kerbside.parking import BAY_M, Bay
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.paths import Paths
from sim3d.network.tables.rows import KERB, SEAT, SIDEWALK, WALK_WIDTH, Connection, Tables, Walkway
from sim3d.network.tables.runs import set_runs
from sim3d.network.tables.walk_costs import pace_shares
from sim3d.network.walkways.benches import pose_of
from sim3d.network.walkways.crosswalks import Crosswalk
from sim3d.network.walkways.footpaths import Footways
from sim3d.network.walkways.sidewalks import KerbLine

CROSSING_PENALTY_M = 20.0  # what a walker would add to avoid waiting at a kerb
PASSAGE_PENALTY_M, JOIN_M = 5.0, 1.0
KEEP_RIGHT_M = 1.2  # so that those who cross one each way do not meet
PASSAGE_SPACING_M = 10.0  # between the places where routes may cross a shared street
SEATS_M = (-0.42, 0.42)  # along a bench, from its middle


class _End(NamedTuple):
    """A row of `KERB`, before the rows are sorted."""

    at: Points
    facing: Points
    sidewalk: int
    behind_m: float  # to the sidewalk's middle
    crosswalk: int = NONE
    is_first: bool = False
    island_m: float = 0.0


class _Passing(NamedTuple):
    """One way from a walk to another: the end that it starts by, and those on its islands."""

    ends: list[_End]
    connection: Connection
    cost_m: float


class Walkways(NamedTuple):
    sidewalks: Table
    walk_widths: Table
    kerbs: Table
    seats: Table


def pack_walkways(
    lines: list[KerbLine],
    footways: Footways,
    crosswalks: list[Crosswalk],
    shared: list[Leg],
    bays: list[list[Bay]],
    gates: list[str],
    paths: Paths,
) -> Walkways:
    footpaths, gate_index = footways.footpaths, {name: row for row, name in enumerate(gates)}
    middles = [line.middle for line in lines]
    middles += [polyline.at_height(shapely.get_coordinates(each.line), 0.0) for each in footpaths]
    sides, more = [line.legs[0].section.left for line in lines], len(footpaths)
    is_even = [line.widths_m is None for line in lines] + [True] * more
    remote = list(footways.cut_off() | footways.remote()) if footpaths else []
    sidewalks = new_table(
        len(middles),
        SIDEWALK,
        path=[
            paths.add(line, is_dense=not even) for line, even in zip(middles, is_even, strict=True)
        ],
        half_width=np.r_[[s.sidewalk_m for s in sides], [each.width_m for each in footpaths]] / 2,
        verge=[side.verge_m for side in sides] + [VERGE_M] * more,
        sort=[Walkway.SIDEWALK] * len(lines) + [each.sort for each in footpaths],
        is_steps=[False] * len(lines) + [each.is_steps for each in footpaths],
        is_remote=np.isin(np.arange(len(middles)), remote),
        is_loop=[polyline.is_loop(middle) for middle in middles],
        start_gate=[gate_index.get(line.legs[0].place, NONE) for line in lines] + [NONE] * more,
        end_gate=[gate_index.get(line.legs[-1].far.place, NONE) for line in lines] + [NONE] * more,
    )
    line_of = {leg: index for index, line in enumerate(lines) for leg in line.legs}
    passings = [
        *_over_crosswalks(crosswalks, line_of),
        *(each for leg in shared for each in _over_shared_street(leg, line_of, bays)),
        *_by_joins(footways),
    ]
    kerbs = _pack_kerbs(passings, middles, sidewalks)
    return Walkways(
        sidewalks, _pack_widths(lines, sidewalks), kerbs, _pack_seats(footways, sidewalks)
    )


def _pack_widths(lines: list[KerbLine], sidewalks: Table) -> Table:
    """A row for each sample of each sidewalk whose widths vary."""
    runs, first = [new_table(0, WALK_WIDTH)], 0
    for index, line in enumerate(lines):
        if line.widths_m is not None:
            count, along = sidewalks["path"]["sample_count"][index], polyline.stations(line.middle)
            stations = polyline.evenly(along[-1], count)
            widths_m = np.interp(stations, along, line.widths_m)
            verges_m = line.verges_m(polyline.points_at(line.middle, stations, along), widths_m)
            runs.append(new_table(count, WALK_WIDTH, half_width=widths_m / 2, verge=verges_m))
            sidewalks[["first_width", "width_count"]][index], first = (first, count), first + count
    return np.concatenate(runs, dtype=WALK_WIDTH)


def _behind_m(leg: Leg) -> float:
    """From its left kerb, at this end, to the middle of the sidewalk there."""
    return leg.section.left.middle_m + leg.extensions_m[0]


def _over_crosswalks(crosswalks: list[Crosswalk], line_of: dict[Leg, int]) -> list[_Passing]:
    """Each is followed by the same the other way."""
    found, starts = [], [row for row, walk in enumerate(crosswalks) if not walk.stage]
    ends = np.reshape([walk.ends for walk in crosswalks], (-1, 2, 2))
    across = polyline.unit(ends[:, 1] - ends[:, 0])
    for first, end in pairwise([*starts, len(crosswalks)]):
        near, far = crosswalks[first].legs
        cost_m = np.hypot(*(ends[end - 1, 1] - ends[first, 0])) + CROSSING_PENALTY_M
        back_m = _behind_m(far) if crosswalks[first].is_diagonal else _behind_far_m(near)
        out, back = [], []
        for row, walk in enumerate(crosswalks[first:end], first):
            here, there = (line_of[near], _behind_m(near)), (line_of[far], back_m)
            out.append(_End(ends[row, 0], across[row], *here, row, True, walk.island_before_m))
            back.append(_End(ends[row, 1], -across[row], *there, row, False, walk.island_after_m))
        found += [_Passing(each, Connection.CROSSWALK, cost_m) for each in (out, back[::-1])]
    return found


def _behind_far_m(leg: Leg) -> float:
    return leg.section.right.middle_m + leg.extensions_m[1]


def _over_shared_street(leg: Leg, line_of: dict[Leg, int], bays: list[list[Bay]]) -> list[_Passing]:
    """Every so often along it, but not between parked cars."""
    found, open_m = [], leg.length_m - leg.line_m - leg.far.line_m
    count = int(open_m // PASSAGE_SPACING_M) * (leg in line_of and leg.far in line_of)
    parked = [bay.middle.at for row in bays if row[0].leg.road == leg.road for bay in row]
    for step in range(count):
        along_m = leg.line_m + (step + 0.5) * open_m / count
        middle = leg.pose(along_m)
        if any(abs((at - middle.at) @ middle.direction) < BAY_M for at in parked):
            continue
        for side, own in ((1, leg), (-1, leg.far)):
            pose = leg.pose(along_m - side * KEEP_RIGHT_M).beside(side * leg.half_width_m)
            facing = -side * polyline.left_of(pose.direction)
            end = _End(pose.at, facing, line_of[own], own.section.left.middle_m)
            found.append(
                _Passing([end], Connection.PASSAGE, 2 * leg.half_width_m + PASSAGE_PENALTY_M)
            )
    return found


def _by_joins(footways: Footways) -> list[_Passing]:
    """One may lie off the middle of either walk, and then costs that much more."""
    points = np.array([join.at for join in footways.joins], object)
    lines = np.array([walk.line for walk in footways.walks], object)
    pairs = np.array([join[:2] for join in footways.joins], int).reshape(-1, 2)
    costs_m = JOIN_M + shapely.distance(lines[pairs], points[:, None]).sum(axis=1)
    # Each faces from its walk's middle to the other's, so that an edit can tell them apart.
    middles = shapely.get_coordinates(shapely.centroid(lines))
    angles = np.arctan2(*(middles[pairs[:, 1]] - middles[pairs[:, 0]]).T[::-1])
    facings, places = np.c_[np.cos(angles), np.sin(angles)], shapely.get_coordinates(points)
    return [
        _Passing([_End(places[row], way * facings[row], walk, 0.0)], Connection.JOIN, costs_m[row])
        for row, (first, second, _) in enumerate(footways.joins)
        for way, walk in ((1, first), (-1, second))
    ]


def _pack_kerbs(passings: list[_Passing], middles: list[Points], sidewalks: Table) -> Table:
    """In order of sidewalk; and after all of those, the kerbs of islands."""
    ends = [end for each in passings for end in each.ends]
    counts = np.array([len(each.ends) for each in passings], int)
    firsts, kerbs = counts.cumsum() - counts, new_table(len(ends), KERB)
    if not ends:
        set_runs(sidewalks, "kerb", [])
        return kerbs
    at, facing, own, behind_m, crosswalk, is_first, island_m = map(
        np.array, zip(*ends, strict=True)
    )
    (kerbs["x"], kerbs["y"]), (kerbs["dx"], kerbs["dy"]) = at.T, facing.T
    kerbs["crosswalk"], kerbs["is_first"], kerbs["island"] = crosswalk, is_first, island_m
    kerbs["connection"] = np.repeat([each.connection for each in passings], counts)
    kerbs["cost"] = np.repeat([each.cost_m for each in passings], counts)
    starts = np.repeat(firsts, counts)  # an island's kerb goes by the sidewalk that one came from
    shapes = np.array([shapely.linestrings(middle[:, :2]) for middle in middles], object)
    behind = shapely.points(at - facing * behind_m[:, None])
    kerbs["sidewalk"], kerbs["along"] = own, shapely.line_locate_point(shapes[own], behind)[starts]
    order = np.lexsort((own, island_m > 0))
    rows = np.append(np.argsort(order), NONE)
    kerbs["far_kerb"] = rows[np.repeat(firsts.reshape(-1, 2)[:, ::-1].ravel(), counts)]
    has_next = np.append(island_m[1:] > 0, False)
    kerbs["next_kerb"] = rows[np.where(has_next, np.arange(len(ends)) + 1, NONE)]
    set_runs(sidewalks, "kerb", own[island_m == 0])
    return _with_neighbours(kerbs[order], sidewalks)


def _with_neighbours(kerbs: Table, sidewalks: Table) -> Table:
    own = np.flatnonzero(kerbs["island"] == 0)
    behind = np.lexsort((kerbs["along"][own], kerbs["sidewalk"][own]))
    walks = sidewalks[kerbs["sidewalk"][behind]]
    is_last = own == walks["first_kerb"] + walks["kerb_count"] - 1
    ahead = behind[np.where(is_last, walks["first_kerb"], own + 1)]
    apart_m = kerbs["along"][ahead] - kerbs["along"][behind] + is_last * walks["path"]["length"]
    costs, is_linked = apart_m / pace_shares(walks), ~is_last | walks["is_loop"]
    kerbs["neighbours"] = NONE
    for way, (start, end) in enumerate(((behind, ahead), (ahead, behind))):
        kerbs["neighbours"][start[is_linked], way] = end[is_linked]
        kerbs["neighbour_costs"][start, way] = costs
    return kerbs


def _pack_seats(footways: Footways, sidewalks: Table) -> Table:
    rows = []
    for bench in sorted(footways.benches):
        (walk, _, left_m), middle = bench, pose_of(footways.walks[bench.walk].line, bench)
        for aside_m in SEATS_M:
            at = middle.at + middle.direction * aside_m
            rows.append((*at, walk, footways.walks[walk].line.project(shapely.Point(at)), left_m))
    seats = np.array(rows, SEAT)
    set_runs(sidewalks, "seat", seats["sidewalk"])
    return seats


def with_doors(packed: Tables, doors: Table) -> Tables:
    sidewalks = packed.sidewalks.copy()
    set_runs(sidewalks, "door", doors["sidewalk"])
    return packed._replace(sidewalks=sidewalks, doors=doors)


def locate_on(tables: Tables, sidewalk: int, at: Points) -> float:
    """The distance along a sidewalk that is abreast of a point."""
    path = tables.sidewalks["path"][sidewalk]
    samples = tables.samples[path["first_sample"] :][: path["sample_count"]]
    middle = shapely.LineString(np.c_[samples["x"], samples["y"]])
    return float(path["length"] * middle.project(shapely.Point(at), normalized=True))
