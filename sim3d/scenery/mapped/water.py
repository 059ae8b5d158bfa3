"""Water lies below the ground, so that whatever runs over it is a bridge."""

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.scenery.land import Land
from sim3d.scenery.lines import runs
from sim3d.scenery.mapped.railways import corridor, stretches
from sim3d.scenery.parts import Pier, Scenery, Water, polygons

DEPTHS_M, DEPTH_FOR_WIDTH = (0.15, 2.2), 0.11  # to its surface
SHORTEST_SIDE_M, NARROWEST_GAP_M = 2.0, 1.0


def fill_water(scenery: Scenery, land: Land) -> None:
    if land.water.is_empty:
        return
    layout = land.layout
    tracks = [corridor(each) for each in stretches(layout, raised=False)]
    paved = polygons(land.roadway), polygons(land.sidewalks), polygons(land.footways)
    decks = shapely.STRtree([*tracks, *(piece for pieces in paved for piece in pieces)])
    for area in polygons(land.water - land.cuttings):
        depth_m = float(np.clip(DEPTH_FOR_WIDTH * 2 * area.area / area.length, *DEPTHS_M))
        deck = _deck(area, decks)
        scenery.waters.append(Water(area, depth_m, deck, _sides(deck, area, land)))
    scenery.piers = [_standing_in(pier, scenery.waters) for pier in scenery.piers]


def _deck(water: Polygon, decks: shapely.STRtree) -> BaseGeometry:
    """What lies over it at the ground's level, reaching a little way onto the banks."""
    met = decks.geometries[decks.query(water, "intersects")]
    if not len(met):
        return Polygon()
    whole = shapely.union_all(shapely.intersection(met, water.buffer(2.0, quad_segs=1)))
    return whole.buffer(NARROWEST_GAP_M / 2, quad_segs=2).buffer(-NARROWEST_GAP_M / 2, quad_segs=2)


def _sides(deck: BaseGeometry, water: Polygon, land: Land) -> list[Points]:
    """Its edges over the water, with the deck on their left. None is where a ramp begins."""
    rings = shapely.get_rings(shapely.orient_polygons(np.array(polygons(deck), object)))
    sides = []
    for ring in shapely.segmentize(rings, 1.0):
        line = shapely.get_coordinates(ring)
        middles = (line[:-1] + line[1:]) / 2
        is_open = shapely.contains_xy(water, middles[:, 0], middles[:, 1])
        is_open &= ~shapely.dwithin(land.structures.footprint, shapely.points(middles), 0.3)
        sides += [shapely.LineString(line[run]).simplify(0.05) for run in runs(is_open)]
    return [shapely.get_coordinates(side) for side in sides if side.length > SHORTEST_SIDE_M]


def _standing_in(pier: Pier, waters: list[Water]) -> Pier:
    depths_m = (each.depth_m for each in waters if shapely.contains_xy(each.area, pier.x, pier.y))
    return pier._replace(foot_m=-next(depths_m, 0.0))
