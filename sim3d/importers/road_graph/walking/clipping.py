"""Cuts from the map's paths what the level's streets already hold, and joins up the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, Point

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.walking.streets import Bands, Streets, are_within, sampled
from sim3d.level.footways import NARROWEST_M, WIDEST_M
from sim3d.network.roads.outlines import HEADROOM_M
from sim3d.network.walkways.footpaths import ON_GROUND_M, SNAP_M
from sim3d.network.walkways.site import paving, runs_of

# From a sidewalk's edge. A path is cut at the first, and is that sidewalk if within the second.
CUT_M, BESIDE_M = 3.0, 5.0
OFF_ROAD_M = 0.4  # from a path's edge
MOST_MOVED_M, LONGEST_STEP_M = 5.0, 3.0  # a longer step leaps the road that it was moved off
INDOORS_M = 1.5  # behind a wall
CUT_OFF_REACH_M, MOST_STEPS_BACK = 9.0, 8
NARROWEST_STREET_M, SPUR_M = 3.0, 2.0
TOLERANCE_M = 0.25


class Style(NamedTuple):
    width_m: float
    is_steps: bool
    is_archway: bool  # so it may lead through a building
    fills_street: bool  # a pedestrian street of no given width
    is_road: bool  # of the level too, unless that was dropped


class Chain(NamedTuple):
    points: Points
    style: Style
    is_barred: tuple[bool, bool]  # at each end


class Path(NamedTuple):
    points: Points
    width_m: float
    is_steps: bool = False


class _Piece(NamedTuple):
    points: Points
    gaps_m: Points  # from each to a sidewalk
    style: Style
    reaches_m: list[float]  # within which each end is led to a sidewalk


def clip(chains: list[Chain], streets: Streets) -> list[Path]:
    pieces = list(_pieces(chains, streets)) if chains else []
    own = [each for each in pieces if each.gaps_m.max() > BESIDE_M]
    beside = [each for each in pieces if each.gaps_m.max() <= BESIDE_M]
    paths = [_led_to_sidewalks(streets, each) for each in own]
    paths += _spurs(streets, own, beside)
    return [each for each in paths if len(each.points) > 1]


def _spurs(streets: Streets, kept: list[_Piece], dropped: list[_Piece]) -> Iterator[Path]:
    """Where a piece that is dropped met one that is kept, people could get to the sidewalk."""
    unserved = {tuple(at) for each in dropped for at in each.points.tolist()}
    unserved -= {tuple(at) for each in kept for at in each.points[[0, -1]].tolist()}
    passed = {tuple(at) for each in kept for at in each.points[each.gaps_m <= BESIDE_M].tolist()}
    for at in map(np.array, sorted(unserved & passed)):
        if (foot := _foot(streets, at)) is not None:
            yield Path(np.array([at, foot]), SPUR_M)


def _pieces(chains: list[Chain], streets: Streets) -> Iterator[_Piece]:
    points, rows = sampled([streets.site.placed(each.points) for each in chains])
    clear_m = [-np.inf if c.style.is_road else c.style.width_m / 2 + OFF_ROAD_M for c in chains]
    counts = [each.stop - each.start for each in rows]
    points, room_m = _round_bare_kerbs(streets, points, np.repeat(clear_m, counts))
    gaps_m, nearest = streets.sidewalks.nearest(points)
    heights_m = streets.sidewalks.off_ground_m(nearest)
    is_level = heights_m < ON_GROUND_M / 2
    is_ramp = ~is_level & (heights_m < HEADROOM_M)
    # Beside a ramp there is no sidewalk to join, so a path only keeps clear of it.
    room_m = np.minimum(room_m, np.where(is_ramp, gaps_m, np.inf))
    gaps_m[~is_level] = np.inf
    walls_m = _off_walls_m(streets, points)
    for chain, own in zip(chains, rows, strict=True):
        style = _fitted(chain.style, walls_m[own])
        is_free = (gaps_m[own] > CUT_M) & (room_m[own] > style.width_m / 2 + OFF_ROAD_M)
        is_free &= (walls_m[own] > -INDOORS_M) | style.is_archway
        is_free[1:] &= np.diff(polyline.stations(points[own])) < LONGEST_STEP_M
        near_barrier = _near_barriers(chain, points[own])
        for start, end in runs_of(is_free & ~near_barrier):
            reaches_m = [_reach_m(near_barrier, beyond) for beyond in (start - 1, end)]
            yield _Piece(points[own][start:end], gaps_m[own][start:end], style, reaches_m)


def _reach_m(near_barrier: NDArray[np.bool_], beyond: int) -> float:
    """Of an end, by what stopped it: nothing, a barrier, or else a street or a wall."""
    if not 0 <= beyond < len(near_barrier):
        return BESIDE_M
    return -np.inf if near_barrier[beyond] else CUT_OFF_REACH_M


def _round_bare_kerbs(streets: Streets, points: Points, wanted_m: Points) -> tuple[Points, Points]:
    """A road may be wider than the real one. With no sidewalk there, a path gives way to it.

    Returns the points, and how far each is off the roads.
    """
    room_m = streets.off_roads_m(points)
    rows = np.flatnonzero((room_m < wanted_m) & (room_m > wanted_m - MOST_MOVED_M))
    rows = rows[streets.sidewalks.gaps_m(points[rows]) > BESIDE_M]
    moved = points.copy()
    moved[rows] = streets.moved_off_roads(points[rows], wanted_m[rows] + TOLERANCE_M)
    room_m[rows] = streets.off_roads_m(moved[rows])
    return moved, room_m


def _off_walls_m(streets: Streets, points: Points) -> Points:
    """Negative indoors."""
    gaps_m = Bands(shapely.get_rings(streets.site.walls.geometries), 0.0).gaps_m(points)
    return np.where(are_within(streets.site.walls, points), -gaps_m, gaps_m)


def _fitted(style: Style, walls_m: Points) -> Style:
    """A pedestrian street reaches from wall to wall."""
    if not style.fills_street or np.isinf(half_m := np.sort(walls_m)[len(walls_m) // 5]):
        return style
    return style._replace(width_m=float(np.clip(int(2 * half_m), NARROWEST_STREET_M, WIDEST_M)))


def _near_barriers(chain: Chain, points: Points) -> NDArray[np.bool_]:
    """A path stops so far short of one that it does not join what lies beyond."""
    along_m, short_m = polyline.stations(points), chain.style.width_m / 2 + SNAP_M + 0.5
    at_start, at_end = chain.is_barred
    return (at_start & (along_m < short_m)) | (at_end & (along_m > along_m[-1] - short_m))


def _led_to_sidewalks(streets: Streets, piece: _Piece) -> Path:
    """An end that comes near one runs square onto it."""
    points, gaps_m, width_m = piece.points, piece.gaps_m, piece.style.width_m
    for reach_m in piece.reaches_m:
        # Where a road is in the way, as at its end, a path turns off sooner.
        for back in range(0, min(MOST_STEPS_BACK, (len(points) - 1) // 2) + 1, 2):
            if gaps_m[0] <= reach_m and (foot := _foot(streets, points[back])) is not None:
                points = np.vstack([foot, points[back:]])
                break
        points, gaps_m = points[::-1], gaps_m[::-1]
    if len(points) > 1:
        points = shapely.get_coordinates(LineString(points).simplify(TOLERANCE_M))
    return Path(points, width_m, piece.style.is_steps)


def _foot(streets: Streets, at: Points) -> Points | None:
    """On the nearest sidewalk's middle, unless something is in the way."""
    sidewalks, site = streets.sidewalks, streets.site
    (gap_m,), (row,) = sidewalks.nearest(at[None])
    if np.isinf(gap_m):
        return None
    foot = shapely.get_coordinates(site.sidewalks[sidewalks.owners[row]].foot(Point(at)))[0]
    lead = LineString([at, foot])
    is_walled = gap_m > BESIDE_M and len(site.walls.query(lead, "crosses"))
    return None if is_walled or site.road_under(paving(lead, NARROWEST_M)) else foot
