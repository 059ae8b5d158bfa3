"""Plants a park round the layout's paths: flower beds, a pond, a hedge and trees."""

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry.polyline import Points
from sim3d.network.walkways.parks import PLAZA_M
from sim3d.scenery.parts import Patch, Scenery, polygons
from sim3d.scenery.planting import plant, scatter

STRIPE_M = 3.0  # of the mower
OPEN_M = 28.0  # no tall tree stands this near a junction, so that it can be watched


def build_park(scenery: Scenery, plot: Polygon, footways: BaseGeometry, random: Generator) -> None:
    scenery.patches.append(Patch("lawn", plot))
    layout, paths = scenery.layout, footways & plot.buffer(0.5)
    plazas = shapely.MultiPoint(layout.fountains).buffer(PLAZA_M + 3.2) & plot
    entrances = (paths & plot.exterior).buffer(11.0) & plot.buffer(-2.0)
    beds = (plazas - paths.buffer(0.7)) | (entrances & (paths.buffer(2.3) - paths.buffer(0.5)))
    _plant_flowers(scenery, beds, random)
    lawn = plot - paths - plazas.buffer(0.3)
    if not plazas.is_empty:
        lawn -= _dig_pond(scenery, lawn)
    scenery.patches.append(Patch("mown", _stripes(lawn - beds)))
    hedge = (plot.buffer(-0.5) - plot.buffer(-1.3)) & lawn.buffer(-0.4)
    scenery.hedges += polygons(hedge.simplify(0.1))
    junctions = shapely.MultiPoint([each.at for each in layout.junctions])
    wood = lawn.buffer(-2.2, quad_segs=2) & plot.buffer(-6.0)
    wood -= junctions.buffer(OPEN_M, quad_segs=4)
    spots = scatter(wood, max(8.0, np.sqrt(plot.area / 300)), random)
    scenery.props += plant(spots, {"tree": 0.62, "conifer": 0.14, "bush": 0.24}, random)


def plant_green(
    scenery: Scenery, green: BaseGeometry, footways: BaseGeometry, random: Generator
) -> None:
    """The strip that a footpath runs through, between buildings."""
    scenery.patches.append(Patch("lawn", green))
    spots = scatter((green - footways).buffer(-1.1), 4.5, random)
    scenery.props += plant(spots, {"street_tree": 0.5, "bush": 0.5}, random)


def _stripes(plot: BaseGeometry) -> BaseGeometry:
    west, south, east, north = plot.bounds
    edges = np.arange(west, east, 2 * STRIPE_M)
    return shapely.MultiPolygon([shapely.box(x, south, x + STRIPE_M, north) for x in edges]) & plot


def _widest(area: BaseGeometry) -> tuple[Points, float]:
    """The centre and radius of the largest circle that fits."""
    spoke = shapely.maximum_inscribed_circle(shapely.MultiPolygon(polygons(area)), 0.25)
    return shapely.get_coordinates(spoke)[0], spoke.length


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
