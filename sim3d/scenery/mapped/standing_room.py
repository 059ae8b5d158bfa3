"""Where a tree or a bollard can stand: not on a road, nor where people walk."""

import math
from functools import cached_property

import numpy as np
import shapely
from shapely import LineString
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.scenery.crossings import crossings_of
from sim3d.scenery.fittings.stops import waiting_areas
from sim3d.scenery.land import Land, level_sidewalks
from sim3d.scenery.mapped.railways import corridor
from sim3d.scenery.parts import Flags, Scenery, polygons
from sim3d.scenery.planting import near

TO_VERGE_M = 3.5  # a map's street is seldom exactly where the level's is
LANDING_M = 4.0  # behind the kerb, at a crosswalk
ISLAND_EDGE_M = 0.4
STEPS_M = 0.7, 1.4, 2.1  # how far one may move to clear a walk
COMPASS = np.array(
    [(math.cos(way * math.tau / 8), math.sin(way * math.tau / 8)) for way in range(8)]
)


class StandingRoom:
    def __init__(self, scenery: Scenery, land: Land) -> None:
        self._scenery, self._land = scenery, land

    def is_blocked(self, spots: Points, within_m: float) -> Flags:
        """By a building, water, a track or a raised or sunken road."""
        return near(spots, self._obstacles, within_m)

    def is_on_street(self, spots: Points, within_m: float = 0.0) -> Flags:
        shapely.prepare(self._land.level)
        return np.asarray(shapely.dwithin(self._land.level, shapely.points(spots), within_m))

    def off_the_street(self, spots: Points) -> tuple[Points, Flags]:
        """Those on a street move to its verge. Also which of them all have found a place."""
        spots, is_placed = spots.copy(), ~self.is_on_street(spots)
        is_placed |= near(spots, self._islands, 0.0)
        astray = np.flatnonzero(~is_placed)
        points = np.asarray(shapely.points(spots[astray]))
        spot, verge = self._verges.query_nearest(points, TO_VERGE_M, all_matches=False)
        links = shapely.shortest_line(points[spot], self._verges.geometries[verge])
        spots[astray[spot]] = shapely.get_coordinates(links)[1::2]
        is_placed[astray[spot]] = True
        return spots, is_placed & ~near(spots, self._kept_open, 0.5)

    def off_the_walks(self, spots: Points, radius_m: float) -> tuple[Points, Flags]:
        """Each moves the least that clears walks and benches. Also which have found room."""
        spots, is_astray = spots.copy(), near(spots, self._walks, radius_m)
        for step_m in STEPS_M:
            astray = np.flatnonzero(is_astray)
            tried = (spots[astray, None] + step_m * COMPASS).reshape(-1, 2)
            is_taken = near(tried, self._walks, radius_m) | self.is_on_street(tried)
            is_free = ~is_taken.reshape(-1, len(COMPASS))
            moved = is_free.any(axis=1)
            spots[astray[moved]] += step_m * COMPASS[is_free[moved].argmax(axis=1)]
            is_astray[astray[moved]] = False
        return spots, ~is_astray

    @cached_property
    def _walks(self) -> shapely.STRtree:
        layout = self._land.layout
        walks = *layout.footpaths, *layout.square_walks
        lines = np.array([LineString(each.centre) for each in walks], object)
        walked = shapely.buffer(lines, [each.width_m / 2 for each in walks], quad_segs=1)
        benches = [shapely.Point(each.at).buffer(1, 1) for each in layout.benches]
        return shapely.STRtree([*walked, *benches])

    @cached_property
    def _obstacles(self) -> shapely.STRtree:
        land = self._land
        shapes: list[BaseGeometry] = [each.footprint for each in self._scenery.buildings]
        shapes += [corridor(each, 0.8) for each in land.layout.railways]
        return shapely.STRtree(
            [*shapes, *polygons(land.water), *polygons(land.structures.footprint)]
        )

    @cached_property
    def _verges(self) -> shapely.STRtree:
        sidewalks = list(level_sidewalks(self._land.layout))
        kerbs = np.array([LineString(each.kerb).simplify(0.05) for each in sidewalks], object)
        lines = shapely.offset_curve(kerbs, [min(e.verge_m / 2, VERGE_M) for e in sidewalks])
        return shapely.STRtree(shapely.get_parts(lines))

    @cached_property
    def _islands(self) -> shapely.STRtree:
        scenery = self._scenery
        shapes = [each.outline.buffer(-ISLAND_EDGE_M) for each in scenery.traffic_islands]
        shapes += [shapely.Point(each.at).buffer(0.6 * each.island_m) for each in scenery.islands]
        return shapely.STRtree(shapes)

    @cached_property
    def _kept_open(self) -> shapely.STRtree:
        layout = self._land.layout
        landings = [each.band(LANDING_M) for each in crossings_of(layout)]
        stops = [line.buffer(1.5) for line in waiting_areas(layout)]
        posts = [shapely.Point(each.x, each.y) for each in self._scenery.lights]
        return shapely.STRtree([*landings, *stops, *posts])
