"""All roadways and sidewalks in small pieces, to tell what passes over or under a place."""

import numpy as np
import shapely
from numpy.typing import NDArray

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery.lines import (
    LEVEL_M,
    depths_m,
    is_off_level,
    sidewalk_reach_m,
    strip,
    subdivided,
    thinned,
)

Shapes = NDArray[np.object_]

KERB_M, WALL_M = 0.2, 0.35
LEDGE_M = 1.0  # in a cutting with no sidewalk, so that signs are not buried in the wall
CROSSING_M = 4.0  # pavement this much higher or lower belongs to a road that crosses
TILE_STEP_M, KERB_STEP_M = 2.0, 1.0
BAND_M = 2.0


def plans(quads: Points) -> Shapes:
    """Valid polygons, even from quads that a tight bend has twisted."""
    return np.asarray(shapely.convex_hull(shapely.linestrings(quads[..., :2])))


def reach_m(sidewalk: Sidewalk, kerb: Points) -> Points:
    """From some points of its kerb to where a wall would stand."""
    least_m = LEDGE_M if sidewalk.heights.min() < -LEVEL_M else KERB_M
    backs_m = depths_m(sidewalk, kerb)[1]
    return np.where(backs_m > 0, backs_m, least_m)


class Pavement:
    """It has no pieces at all if the whole layout is level, since nothing then crosses."""

    def __init__(self, layout: Layout) -> None:
        self.tiles: list[Points] = []  # of roadway: outlines with heights
        self.kerbs: list[tuple[Sidewalk, Points]] = []
        self.street_tiles = 0  # these come first, and the junctions' after them
        if any(street.heights.any() for street in layout.streets):
            self._cut_up(layout)
        strips = [strip(line, 0.0, reach_m(each, line) + WALL_M) for each, line in self.kerbs]
        quads = np.concatenate([np.zeros((0, 4, 3)), *strips])
        tiles = np.array([shapely.Polygon(tile[:, :2]) for tile in self.tiles], object)
        self.shapes: Shapes = np.concatenate([shapely.make_valid(tiles), plans(quads)])
        self.heights = np.append([tile[:, 2].mean() for tile in self.tiles], quads[..., 2].mean(1))
        self.index = shapely.STRtree(self.shapes)
        self._bands: dict[tuple[int, int], tuple[NDArray[np.intp], shapely.STRtree]] = {}

    def above(self, shapes: Shapes, heights: Points, within_m: float) -> Points:
        """The height of the lowest pavement that passes over each shape, or infinity."""
        return self._nearest(shapes, heights, within_m, 1)

    def below(self, shapes: Shapes, heights: Points, within_m: float) -> Points:
        """The height of the highest pavement that passes under each shape, or minus infinity."""
        return self._nearest(shapes, heights, within_m, -1)

    def has_headroom(self, area: shapely.Geometry, z: float, height_m: float) -> bool:
        return bool(self.above(np.array([area]), np.array([z]), 0.5)[0] > z + height_m)

    def _nearest(self, shapes: Shapes, heights: Points, within_m: float, up: int) -> Points:
        nearest = np.full(len(shapes), np.inf)
        # Most neighbours are on the same level, and measuring to them would take ages.
        bands = (up * heights // BAND_M).astype(int)
        for band in np.unique(bands).tolist():
            own, (pieces, index) = np.flatnonzero(bands == band), self._beyond(band, up)
            shape, piece = index.query(shapes[own], "dwithin", distance=within_m)
            shape, piece = own[shape], pieces[piece]
            crosses = up * (self.heights[piece] - heights[shape]) > CROSSING_M
            np.minimum.at(nearest, shape[crosses], up * self.heights[piece[crosses]])
        return up * nearest

    def _beyond(self, band: int, up: int) -> tuple[NDArray[np.intp], shapely.STRtree]:
        """The pieces that could cross something in a band of heights."""
        if (band, up) not in self._bands:
            pieces = np.flatnonzero(up * self.heights > band * BAND_M + CROSSING_M)
            self._bands[band, up] = pieces, shapely.STRtree(self.shapes[pieces])
        return self._bands[band, up]

    def _cut_up(self, layout: Layout) -> None:
        """Finely only where something is to be built: off the level, or near a cutting."""
        outlines = [shapely.get_coordinates(each, include_z=True)[:-1] for each in layout.roadways]
        sunken = [shapely.Polygon(each[:, :2]) for each in outlines if each[:, 2].min() < -LEVEL_M]
        cuttings = shapely.STRtree(shapely.simplify(sunken, 0.5))
        margin_m = 2 * sidewalk_reach_m(layout) + 3

        def finer(points: Points, heights: Points, half_width_m: float, step_m: float) -> Points:
            points, heights = thinned(points, heights)
            chosen = is_off_level(heights)
            segments = np.asarray(shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)))
            chosen[cuttings.query(segments, "dwithin", distance=margin_m + half_width_m)[0]] = True
            return subdivided(np.c_[points, heights], chosen, step_m)

        for street in layout.streets:
            centre = finer(street.centre, street.heights, street.half_width_m, TILE_STEP_M)
            self.tiles += list(strip(centre, -street.half_width_m, street.half_width_m))
        self.street_tiles = len(self.tiles)
        for outline in outlines[len(layout.streets) :]:
            self.tiles.append(outline[:: 1 if shapely.LinearRing(outline).is_ccw else -1])
        for each in (*layout.sidewalks, *layout.bare_kerbs):
            self.kerbs.append((each, finer(each.kerb, each.heights, 0.0, KERB_STEP_M)))
