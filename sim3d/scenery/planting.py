"""Scatters trees over ground of any shape."""

import numpy as np
import shapely
from numpy.random import Generator
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout
from sim3d.scenery.parts import Flags, Prop, Scenery

WILD = ("tree", "conifer", "bush")
PLANTED = (*WILD, "street_tree", "lamp", "litter_bin", "cycle_stand")  # what can be done without
MOST_CANDIDATES = 100_000  # a vast area is planted more thinly
SURVEYED_M = 30.0  # a map that has one tree is taken to have all within this distance
SURVEYED_PER_KM = 15  # and with so many for each km of street, all that stand in its streets


def scatter(area: BaseGeometry, spacing_m: float, random: Generator) -> Points:
    """Points inside an area, irregular but never crowded."""
    if area.is_empty:
        return np.zeros((0, 2))
    west, south, east, north = area.bounds
    spacing_m = max(spacing_m, np.sqrt((east - west) * (north - south) / MOST_CANDIDATES))
    x, y = np.meshgrid(
        *(np.arange(a, b + spacing_m, spacing_m) for a, b in ((west, east), (south, north)))
    )
    points = np.stack([x.ravel(), y.ravel()], axis=1)
    points += random.uniform(-0.36, 0.36, points.shape) * spacing_m
    return points[shapely.contains_xy(area, points[:, 0], points[:, 1])]


def plant(points: Points, shares: dict[str, float], random: Generator) -> list[Prop]:
    """A plant of random size at each point, its model drawn by the given shares."""
    count = len(points)
    models = random.choice(list(shares), count, p=list(shares.values())).tolist()
    looks = np.column_stack([points, random.uniform((0, 0.8), (2 * np.pi, 1.25), (count, 2))])
    return [Prop(model, *look) for model, look in zip(models, looks.tolist(), strict=True)]


def near(spots: Points, shapes: shapely.STRtree, within_m: float) -> Flags:
    """Prepared shapes answer far faster than the tree's own test of distance."""
    reach = shapely.box(*(spots - within_m).T, *(spots + within_m).T)
    spot, shape = shapes.query(np.asarray(reach))
    shapely.prepare(shapes.geometries)
    is_near = shapely.dwithin(shapes.geometries[shape], shapely.points(spots[spot]), within_m)
    return np.isin(np.arange(len(spots)), spot[is_near])


def near_given_trees(layout: Layout, points: Points) -> Flags:
    given = shapely.STRtree([shapely.Point(tree.at) for tree in layout.trees])
    return near(points, given, SURVEYED_M)


def unwooded(layout: Layout) -> BaseGeometry:
    """Where no street tree is invented, because the level has its own or is too dry."""
    is_dry = layout.ground == "dry"
    if not (layout.trees or is_dry):
        return shapely.Polygon()
    street_km = sum(polyline.length(street.centre) for street in layout.streets) / 1000
    if is_dry or len(layout.trees) >= SURVEYED_PER_KM * street_km:
        return shapely.box(*shapely.total_bounds(layout.roadways)).buffer(100.0, quad_segs=1)
    return shapely.MultiPoint([tree.at for tree in layout.trees]).buffer(SURVEYED_M, quad_segs=2)


def uproot(scenery: Scenery, area: BaseGeometry, models: tuple[str, ...]) -> None:
    places = np.reshape([(prop.x, prop.y) for prop in scenery.props], (-1, 2))
    shapely.prepare(area)
    is_there = shapely.contains_xy(area, places[:, 0], places[:, 1]).tolist()
    scenery.props = [
        prop
        for prop, there in zip(scenery.props, is_there, strict=True)
        if not (there and prop.model in models)
    ]
