"""Guesses what covers the land of which the map says nothing."""

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.importers.osm.land.region import Region
from sim3d.importers.osm.source.survey import Survey
from sim3d.level.land import Ground
from sim3d.network.layout.land import polygons_in

LARGEST_HOUSE_M2 = 260.0
STEP_M, FRONTAGE_M = 20.0, 25.0
BUILT_UP_SHARE = 0.75  # of the roads' length that has town buildings along it
FEWEST_BUILDINGS = 12
ALLEY_M, SMALLEST_CENTRE_M2, CENTRE_SHARE = 9.0, 8000.0, 0.45
# The hearts of the great deserts: west, south, east and north, in degrees.
_DESERTS = (
    (-116.6, 27.0, -110.5, 34.0),  # Sonoran
    (-117.5, 34.4, -113.5, 37.3),  # Mojave
    (-109.0, 27.0, -103.0, 33.0),  # Chihuahuan
    (-71.0, -27.0, -68.5, -17.5),  # Atacama
    (-17.0, 16.0, 29.5, 31.0),  # Sahara
    (32.5, 16.0, 60.0, 31.0),  # Arabian
    (12.0, -28.0, 16.0, -19.0),  # Namib
    (117.0, -30.0, 142.0, -20.0),  # Australian
)


def choose_ground(survey: Survey, region: Region, footprints: list[BaseGeometry]) -> Ground:
    if len(footprints) >= FEWEST_BUILDINGS and _built_up_share(region, footprints) > BUILT_UP_SHARE:
        return "paved"
    x, y = survey.origin
    return "dry" if any(w < x < e and s < y < n for w, s, e, n in _DESERTS) else "grass"


def _built_up_share(region: Region, footprints: list[BaseGeometry]) -> float:
    """A file's roads run on beyond its buildings, and those stretches do not count."""
    mapped = shapely.GeometryCollection(footprints).convex_hull
    roads = shapely.segmentize(region.roads.geometries, STEP_M)
    lines = [shapely.get_coordinates(road) for road in roads]
    steps = np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])
    middles = np.asarray(shapely.points(steps.mean(axis=1)))
    lengths_m = np.hypot(*(steps[:, 1] - steps[:, 0]).T) * shapely.dwithin(mapped, middles, STEP_M)
    lined = shapely.STRtree(_urban(footprints)).query_nearest(
        middles, FRONTAGE_M, all_matches=False
    )
    return float(lengths_m[lined[0]].sum() / max(lengths_m.sum(), 1.0))


def town_centres(footprints: list[BaseGeometry]) -> list[BaseGeometry]:
    """Where town buildings stand close together, with only alleys and yards between them."""
    urban = shapely.STRtree(_urban(footprints))
    grown = shapely.buffer(shapely.simplify(urban.geometries, 1.0), ALLEY_M, join_style="bevel")
    quarters = [Polygon(part.exterior) for part in polygons_in(shapely.union_all(grown))]
    return [
        quarter.simplify(2.0)
        for quarter in quarters
        if quarter.area > SMALLEST_CENTRE_M2
        and shapely.area(urban.geometries[urban.query(quarter, "contains")]).sum()
        > CENTRE_SHARE * (quarter.area - quarter.length * ALLEY_M)
    ]


def _urban(footprints: list[BaseGeometry]) -> list[BaseGeometry]:
    """Those that are large or stand wall to wall, as a house in its garden does not."""
    shapes = np.array(footprints, object)
    own, other = shapely.STRtree(shapes).query(shapes, "intersects")
    is_terraced = np.bincount(own[own != other], minlength=len(shapes)) > 1
    return list(shapes[is_terraced | (shapely.area(shapes) > LARGEST_HOUSE_M2)])
