"""Lays out a park on a plot of any shape: a fountain, paths to the corners, a pond and trees."""

import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Layout
from sim3d.scenery.parts import Patch, Prop, Scenery, polygons
from sim3d.scenery.planting import plant, scatter

PLAZA_M = 8.0
PATH_M = 2.4
STRIPE_M = 3.0  # of the mower
OPEN_M = 28.0  # no tall tree stands this near a junction, so that it can be watched


def build_park(scenery: Scenery, plot: Polygon, layout: Layout, random: Generator) -> None:
    scenery.patches.append(Patch("lawn", plot))
    middle, radius_m = _widest(plot)
    lawn: BaseGeometry = plot
    beds = []
    if radius_m > 2 * PLAZA_M:
        paths = _paths(plot, middle, radius_m)
        scenery.patches.append(Patch("gravel", paths))
        scenery.props += _plaza(middle)
        _plant_flowers(scenery, Point(middle).buffer(PLAZA_M + 3.2) - paths.buffer(0.9), random)
        lawn = plot - paths - Point(middle).buffer(PLAZA_M + 3.5)
        entrances = (paths & plot.exterior).buffer(11.0) & plot.buffer(-2.0)
        beds.append(entrances & (paths.buffer(2.3) - paths.buffer(0.5)))
        _plant_flowers(scenery, beds[0], random)
        lawn -= _dig_pond(scenery, lawn)
    scenery.patches.append(Patch("mown", _stripes(lawn - shapely.union_all(beds))))
    hedge = (plot.buffer(-0.5) - plot.buffer(-1.3)) & lawn.buffer(-0.4)
    scenery.hedges += polygons(hedge.simplify(0.1))
    junctions = shapely.MultiPoint([each.at for each in layout.junctions])
    wood = lawn.buffer(-2.2, quad_segs=2) & plot.buffer(-6.0)
    wood -= junctions.buffer(OPEN_M, quad_segs=4)
    spots = scatter(wood, max(8.0, np.sqrt(plot.area / 300)), random)
    scenery.props += plant(spots, {"tree": 0.62, "conifer": 0.14, "bush": 0.24}, random)


def _stripes(plot: BaseGeometry) -> BaseGeometry:
    west, south, east, north = plot.bounds
    edges = np.arange(west, east, 2 * STRIPE_M)
    return shapely.MultiPolygon([shapely.box(x, south, x + STRIPE_M, north) for x in edges]) & plot


def _widest(area: BaseGeometry) -> tuple[Points, float]:
    """The centre and radius of the largest circle that fits."""
    spoke = shapely.maximum_inscribed_circle(shapely.MultiPolygon(polygons(area)), 0.25)
    return shapely.get_coordinates(spoke)[0], spoke.length


def _paths(plot: Polygon, middle: Points, radius_m: float) -> BaseGeometry:
    corners = shapely.get_coordinates(plot.convex_hull.buffer(2, join_style="mitre").simplify(8))
    spokes = [LineString([middle, corner]) for corner in corners[:-1]]
    walks = shapely.union_all(shapely.buffer(np.array(spokes), PATH_M / 2))
    plaza = Point(middle).buffer(min(PLAZA_M, radius_m), quad_segs=8)
    # Growing and shrinking rounds the corners where paths meet the plaza.
    return (walks | plaza).buffer(2, quad_segs=4).buffer(-2, quad_segs=4) & plot


def _plaza(middle: Points) -> list[Prop]:
    props = [Prop("fountain", *middle.tolist())]
    for angle in (np.arange(8) + 0.5) * np.pi / 4:
        x, y = middle + (PLAZA_M - 1.0) * np.array([np.cos(angle), np.sin(angle)])
        props.append(Prop("bench", x, y, angle + np.pi))
    return props


def _plant_flowers(scenery: Scenery, beds: BaseGeometry, random: Generator) -> None:
    scenery.patches.append(Patch("soil", beds))
    scenery.props += plant(scatter(beds.buffer(-0.35), 0.95, random), {"flowers": 1.0}, random)


def _dig_pond(scenery: Scenery, lawn: BaseGeometry) -> Polygon:
    """Put a pond on the widest lawn, if that is wide enough, and return the ground taken."""
    middle, radius_m = _widest(lawn)
    if radius_m < 8:
        return Polygon()
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    reach = min(radius_m, 20) * (0.62 + 0.13 * np.cos(2 * angles) + 0.07 * np.sin(3 * angles))
    pond = Polygon(middle + reach[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1))
    bank = pond.buffer(0.7, quad_segs=2)
    scenery.patches += [Patch("gravel", bank), Patch("water", pond)]
    return bank
