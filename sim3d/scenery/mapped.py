"""A town whose buildings and parks the level gives, as an imported map's does."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout
from sim3d.scenery.land import Land
from sim3d.scenery.lines import sidewalk_reach_m
from sim3d.scenery.parts import HORIZON_M, STOREY_M, Building, Patch, Scenery, polygons
from sim3d.scenery.planting import plant, scatter

FRONT_WITHIN_M = 3.5  # of the sidewalk; a wall further back has no shop
LARGEST_HOUSE_M2, TALLEST_HOUSE_M = 260.0, 10.0
PAVED_ABOVE = 0.3  # the share of a block that is built on
FORECOURT_M = 4.0
MOST_TREES = 2500  # in parks, and as many again elsewhere


def build_mapped_town(scenery: Scenery, land: Land, layout: Layout, random: Generator) -> None:
    footprints = np.array([Polygon(each.outline) for each in layout.buildings], object)
    roads = shapely.STRtree(layout.roadways)
    reach_m = sidewalk_reach_m(layout) + FRONT_WITHIN_M
    for each, area_m2 in zip(layout.buildings, shapely.area(footprints), strict=True):
        middles = np.asarray(shapely.points((each.outline + np.roll(each.outline, -1, axis=0)) / 2))
        fronts = np.isin(range(len(middles)), roads.query(middles, "dwithin", distance=reach_m)[0])
        is_house = area_m2 < LARGEST_HOUSE_M2 and each.height_m < TALLEST_HOUSE_M
        kind, variety = "house" if is_house else "town", int(random.integers(2**30))
        storeys = max(1, int(each.height_m / STOREY_M + 0.3))
        scenery.buildings.append(
            Building(each.outline, tuple(fronts.tolist()), storeys, kind, variety, each.height_m)  # type: ignore[arg-type]
        )
    _lay_ground(scenery, land, footprints, random)


def plant_parks(scenery: Scenery, land: Land, random: Generator) -> None:
    """Lawn and trees, wherever no road or building is. No path or pond is invented."""
    if land.park_areas.is_empty:
        return
    scenery.patches.append(Patch("lawn", land.park_areas))
    spacing_m = max(12.0, np.sqrt(land.park_areas.area / MOST_TREES))
    spots = scatter(land.park_areas.buffer(-2.5, quad_segs=1), spacing_m, random)
    spots = _clear_of_walls(spots, scenery)
    scenery.props += plant(spots, {"tree": 0.75, "conifer": 0.1, "bush": 0.15}, random)


def _lay_ground(scenery: Scenery, land: Land, footprints: np.ndarray, random: Generator) -> None:
    """A dense block is paved, and so is the ground round a large building. The rest is grass."""
    index, gardens, paved = shapely.STRtree(footprints), list[Polygon](), list[Polygon]()
    for plot in land.built_plots:
        built_m2 = shapely.area(footprints[index.query(plot, "intersects")]).sum()
        is_paved = built_m2 > PAVED_ABOVE * plot.area or plot.area < 6 * plot.length / 4
        (paved if is_paved else gardens).append(plot)
    extent = shapely.box(*shapely.total_bounds([land.town, *footprints]))
    country = extent.buffer(HORIZON_M, join_style="mitre") - land.taken
    scenery.patches[:0] = [Patch("grass", each) for each in (*_tiled(country, extent), *gardens)]
    large = footprints[shapely.area(footprints) > LARGEST_HOUSE_M2]
    around = shapely.union_all(shapely.buffer(large, FORECOURT_M, join_style="bevel")).simplify(1.0)
    open_ground = shapely.union_all([country, *gardens])
    scenery.patches += [Patch("paving", each) for each in (*paved, *polygons(around & open_ground))]
    near = shapely.union_all(shapely.buffer(shapely.envelope(footprints), 25.0, join_style="mitre"))
    planted = (near & open_ground) - around
    spots = scatter(planted, max(21.0, np.sqrt(planted.area / MOST_TREES)), random)
    spots = _clear_of(spots, scenery.layout.roadways, sidewalk_reach_m(scenery.layout) + 2.5)
    scenery.props += plant(_clear_of_walls(spots, scenery), {"tree": 0.8, "conifer": 0.2}, random)


def _tiled(country: BaseGeometry, extent: Polygon) -> list[BaseGeometry]:
    """Apart from the town's edge, so that no triangle runs from there to the horizon."""
    near = extent.buffer(50.0, join_style="mitre")
    return [country & near, country - near]


def _clear_of_walls(spots: Points, scenery: Scenery) -> Points:
    return _clear_of(spots, [Polygon(each.outline) for each in scenery.buildings], 3.0)


def _clear_of(spots: Points, shapes: Sequence[Polygon], distance_m: float) -> Points:
    points = np.asarray(shapely.points(spots))
    too_near = shapely.STRtree(shapes).query(points, "dwithin", distance=distance_m)[0]
    return np.delete(spots, too_near, axis=0)
