"""Cuts from the map's paths what the level's streets already hold, and joins up the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, Point

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.osm.walking.streets import Bands, Streets, are_within, sampled
from sim3d.importers.osm.walking.tags import WIDEST_M
from sim3d.importers.osm.walking.ways import Chain, Style
from sim3d.network.roads.outlines import HEADROOM_M
from sim3d.network.walkways.footpaths import ON_GROUND_M, SNAP_M
from sim3d.network.walkways.site import paving, runs_of

# From a sidewalk's edge. A path is cut at the first, and is that sidewalk if within the second.
CUT_M, BESIDE_M = 3.0, 5.0
OFF_ROAD_M = 0.4  # from a path's edge
MOST_MOVED_M, LONGEST_STEP_M = 5.0, 3.0  # a longer step leaps the road that it was moved off
INDOORS_M = 1.5  # behind a wall
NARROWEST_STREET_M = 3.0
TOLERANCE_M = 0.25


class Path(NamedTuple):
    points: Points
    width_m: float
    is_steps: bool = False


class _Piece(NamedTuple):
    points: Points
    gaps_m: Points  # from each to a sidewalk
    style: Style
    is_barred: tuple[bool, bool]


def clip(chains: list[Chain], streets: Streets) -> list[Path]:
    pieces = list(_pieces(chains, streets)) if chains else []
    own = [each for each in pieces if each.gaps_m.max() > BESIDE_M]
    beside = [each for each in pieces if each.gaps_m.max() <= BESIDE_M]
    leader = _Leader(streets)
    paths = [leader.extended(each) for each in own]
    # Where one that is dropped met one that is kept, people could get to the sidewalk.
    dropped = {at for each in beside for at in map(tuple, each.points.tolist())}
    for piece in own:
        for at in piece.points[piece.gaps_m <= BESIDE_M]:
            if tuple(at) in dropped and len(foot := leader.foot(at, 2.0)):
                paths.append(Path(np.vstack([at, foot]), 2.0))
    return [each for each in paths if len(each.points) > 1]


def _pieces(chains: list[Chain], streets: Streets) -> Iterator[_Piece]:
    points, rows = sampled([streets.site.placed(each.points) for each in chains])
    halves_m = np.repeat(
        [each.style.width_m / 2 for each in chains], [r.stop - r.start for r in rows]
    )
    points = _round_bare_kerbs(streets, points, halves_m + OFF_ROAD_M)
    gaps_m, nearest = streets.sidewalks.nearest(points)
    heights_m = streets.sidewalks.off_ground_m(nearest)
    is_level = heights_m < ON_GROUND_M / 2
    is_ramp = ~is_level & (heights_m < HEADROOM_M)
    # Beside a ramp there is no sidewalk to join, so a path only keeps clear of it.
    room_m = np.minimum(streets.off_roads_m(points), np.where(is_ramp, gaps_m, np.inf))
    gaps_m[~is_level] = np.inf
    walls_m = _off_walls_m(streets, points)
    for chain, own in zip(chains, rows, strict=True):
        style = _fitted(chain.style, walls_m[own])
        is_free = (gaps_m[own] > CUT_M) & (room_m[own] > style.width_m / 2 + OFF_ROAD_M)
        is_free &= (walls_m[own] > -INDOORS_M) | style.is_archway
        is_free[1:] &= np.diff(polyline.stations(points[own])) < LONGEST_STEP_M
        near_barrier = _near_barriers(chain, points[own])
        for start, end in runs_of(is_free & ~near_barrier):
            beyond = near_barrier[[max(start - 1, 0), min(end, len(is_free) - 1)]].tolist()
            yield _Piece(points[own][start:end], gaps_m[own][start:end], style, tuple(beyond))


def _round_bare_kerbs(streets: Streets, points: Points, wanted_m: Points) -> Points:
    """A road may be wider than the real one. With no sidewalk there, a path gives way to it."""
    short_m = wanted_m - streets.off_roads_m(points)
    rows = np.flatnonzero((short_m > 0) & (short_m < MOST_MOVED_M))
    rows = rows[streets.sidewalks.gaps_m(points[rows]) > BESIDE_M]
    moved = points.copy()
    moved[rows] = streets.moved_off_roads(points[rows], wanted_m[rows] + TOLERANCE_M)
    return moved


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


class _Leader:
    """Leads paths square onto the sidewalks that they come near, once from each place."""

    def __init__(self, streets: Streets) -> None:
        self._streets, self._led = streets, set[tuple[float, ...]]()

    def extended(self, piece: _Piece) -> Path:
        before, after = (
            self.foot(piece.points[end], piece.style.width_m)
            if piece.gaps_m[end] <= BESIDE_M and not piece.is_barred[end]
            else np.zeros((0, 2))
            for end in (0, -1)
        )
        points = np.vstack([before, piece.points, after])
        if len(points) > 1:
            points = shapely.get_coordinates(LineString(points).simplify(TOLERANCE_M))
        return Path(points, piece.style.width_m, piece.style.is_steps)

    def foot(self, at: Points, width_m: float) -> Points:
        """One point on the sidewalk's middle, or none if a road is in the way."""
        sidewalks, site = self._streets.sidewalks, self._streets.site
        if tuple(at) in self._led:
            return np.zeros((0, 2))
        self._led.add(tuple(at))
        (row,) = sidewalks.nearest(at[None])[1]
        foot = shapely.get_coordinates(site.sidewalks[sidewalks.owners[row]].foot(Point(at)))
        is_blocked = site.road_under(paving(LineString([at, *foot]), min(width_m, 1.0)))
        return foot[: not is_blocked]
