"""Lines a plot of any shape with buildings, round a courtyard."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Polygon

from sim3d.geometry.polyline import Points
from sim3d.scenery.parts import Building, Patch, Scenery, polygons
from sim3d.scenery.planting import plant, scatter

SETBACK_M = 1.2  # from the sidewalk, with room for awnings
STRAIGHTEN_M = 0.7  # a curved frontage becomes straight walls that stray this far from it
DEPTH_M = 13.0
FRONTAGE_M = 13.5
SMALLEST_LOT_M2 = 45.0
STOREYS = (2, 3, 3, 3, 4, 4, 4, 5, 5, 6)


def build_block(scenery: Scenery, plot: Polygon, signals: Points, random: Generator) -> None:
    """`signals` are the junctions beside which buildings stay low, so that they can be watched."""
    gardens = []
    for site in polygons(plot.simplify(STRAIGHTEN_M).buffer(-SETBACK_M, join_style="mitre")):
        courtyard = site.buffer(-DEPTH_M, join_style="mitre")
        edge = site.boundary
        for lot in _lots(site, random):
            scenery.buildings.append(_building(lot, edge, signals, random))
        garden = courtyard.buffer(-3.5, quad_segs=2).buffer(2.0, quad_segs=2)
        gardens.append(garden)
        spots = scatter(garden.buffer(-2.5), max(13.0, np.sqrt(garden.area / 40)), random)
        scenery.props += plant(spots, {"tree": 0.8, "conifer": 0.2}, random)
    scenery.patches.append(Patch("paving", plot - shapely.union_all(gardens)))
    scenery.patches += [Patch("lawn", garden) for garden in gardens]


def _lots(site: Polygon, random: Generator) -> list[Polygon]:
    """The band round the site's edge, shared out among points along its middle."""
    middles = polygons(site.buffer(-DEPTH_M / 2, join_style="mitre"))
    if not middles:
        return [site] if _is_buildable(site) else []
    seeds = np.concatenate([_seeds(middle, random) for middle in middles])
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=site))
    # Three depths, so that the backs of the buildings are not one flat wall.
    bands = [site - site.buffer(-DEPTH_M * share, join_style="mitre") for share in (0.8, 0.9, 1)]
    shares = shapely.intersection(cells, np.array(bands)[random.integers(3, size=len(cells))])
    lots = [lot for share in shapely.simplify(shares, 0.05) for lot in polygons(share)]
    return [lot for lot in lots if _is_buildable(lot)]


def _seeds(middle: Polygon, random: Generator) -> Points:
    """A point at each corner and others between, so that walls meet the street squarely."""
    corners = shapely.get_coordinates(shapely.Polygon(middle.exterior).simplify(2.0))
    seeds = []
    for start, end in pairwise(corners):
        count = max(1, round(float(np.hypot(*(end - start))) / FRONTAGE_M))
        steps = np.arange(count, dtype=float)
        steps[2:-1] += random.uniform(-0.3, 0.3, len(steps[2:-1]))
        seeds.append(start + np.outer(steps / count, end - start))
    return np.concatenate(seeds)


def _is_buildable(lot: Polygon) -> bool:
    area_m2 = lot.area
    return area_m2 > SMALLEST_LOT_M2 and area_m2 / lot.length > 1.5 and not lot.interiors


def _building(
    lot: Polygon, street_edge: shapely.Geometry, signals: Points, random: Generator
) -> Building:
    ring = shapely.get_coordinates(lot)
    if not shapely.is_ccw(lot.exterior):
        ring = ring[::-1]
    fronts = shapely.dwithin(shapely.points((ring[:-1] + ring[1:]) / 2), street_edge, 0.2)
    from_signal_m = np.hypot(*(signals - ring[:-1].mean(axis=0)).T).min(initial=1000.0)
    storeys = min(STOREYS[random.integers(len(STOREYS))], max(2, int(from_signal_m / 11)))
    return Building(
        ring[:-1], tuple(np.ravel(fronts).tolist()), storeys, "town", int(random.integers(2**30))
    )
