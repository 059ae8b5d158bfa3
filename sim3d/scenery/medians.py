"""Medians, refuges and slip lanes' islands: kerbed, cut by crosswalks, and planted if wide."""

import math

import numpy as np
import shapely
from numpy.random import Generator
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.network.layout.shapes import Island, Layout, Street
from sim3d.scenery.crossings import Crossing, crossings_of
from sim3d.scenery.parts import Prop, Scenery, TrafficIsland
from sim3d.scenery.pavement import Pavement

SEAM_M, ROUNDING_M = 0.03, 0.22
BORDER_M, LEAST_LAWN_M = 0.35, 1.1
PAVED_BY_CROSSING_M = 1.6
TREES_FROM_M, TREE_SPACING_M = 2.2, 11.0  # the median's width; and along it
NO_TREE_M, TREE_M = 18.0, 9.0  # before a junction, where drivers need to see; and its height
NOSE_M = 0.42  # from an island's end to its bollard


def build_traffic_islands(
    scenery: Scenery, layout: Layout, pavement: Pavement, random: Generator
) -> None:
    if not layout.islands:
        return
    crossings = crossings_of(layout)
    bands = shapely.STRtree([each.band() for each in crossings])
    tracks = shapely.STRtree([LineString(each.centre) for each in layout.railways])
    for group in _touching(layout.islands):
        whole = shapely.union_all([each.area.buffer(SEAM_M, join_style="mitre") for each in group])
        met = [crossings[index] for index in bands.query(whole, "intersects")]
        island = _island(group, whole, met)
        if len(tracks.query(whole.buffer(-1.0), "intersects")):
            island = island._replace(lawn=Polygon())
        scenery.traffic_islands.append(island)
    for street in layout.streets:
        scenery.props += _trees(street, pavement, random)
    scenery.props += _bollards(scenery, layout)


def _touching(islands: tuple[Island, ...]) -> list[list[Island]]:
    """A median with the refuges at its ends. One that a bridge carries over it is another."""
    areas = np.array([each.area for each in islands], object)
    pairs = shapely.STRtree(areas).query(areas, "dwithin", distance=SEAM_M)
    first, second = pairs[:, shapely.area(shapely.intersection(*areas[pairs])) < 0.1]
    links = coo_array((np.ones(len(first)), (first, second)), shape=(len(areas),) * 2)
    count, labels = connected_components(links, directed=False)
    return [[islands[at] for at in np.flatnonzero(labels == label)] for label in range(count)]


def _island(group: list[Island], whole: BaseGeometry, met: list[Crossing]) -> TrafficIsland:
    rim = shapely.MultiLineString([each.area.exterior.coords for each in group])
    bare = TrafficIsland(whole, Polygon(), Polygon(), rim)
    met = [each for each in met if abs(bare.heights(each.middle.at[None])[0] - each.z) < 1]
    cuts = shapely.union_all([each.band() for each in met])
    outline = (whole - cuts).buffer(-ROUNDING_M - SEAM_M).buffer(ROUNDING_M, quad_segs=2)
    paved = shapely.union_all([each.band(wider_m=PAVED_BY_CROSSING_M) for each in met])
    lawn = (outline - paved).buffer(-BORDER_M - LEAST_LAWN_M / 2).buffer(LEAST_LAWN_M / 2, 2)
    return TrafficIsland(outline.simplify(0.02), whole & cuts, lawn.simplify(0.02), rim)


def _trees(street: Street, pavement: Pavement, random: Generator) -> list[Prop]:
    """A row down a wide median. Nothing grows off the ground's level."""
    trees, stations = [], polyline.stations(street.centre)
    for strip in street.strips:
        if strip.type != "median" or strip.width_m < TREES_FROM_M or street.inside_junction:
            continue
        for along_m in np.arange(NO_TREE_M, stations[-1] - NO_TREE_M, TREE_SPACING_M).tolist():
            x, y = polyline.pose_at(street.centre, along_m, stations).beside(strip.left_m).at
            is_level = np.interp(along_m, stations, street.heights) == 0
            if is_level and pavement.has_headroom(Point(x, y).buffer(3), 0.0, TREE_M):
                model = "tree" if strip.width_m > 3 * TREES_FROM_M else "street_tree"
                trees.append(Prop(model, x, y, random.uniform(0, 6.3), random.uniform(0.95, 1.15)))
    return trees


def _bollards(scenery: Scenery, layout: Layout) -> list[Prop]:
    """On the nose of each median or refuge, facing its junction."""
    islands = scenery.traffic_islands
    outlines = shapely.STRtree([each.outline for each in islands])
    bollards = []
    for street in layout.streets:
        for strip in (each for each in street.strips if each.type not in ("parking", "island")):
            for way, end in zip((1, -1), street.ends, strict=True):
                start = polyline.pose_at(street.centre[::way], 0.0).beside(way * strip.left_m)
                ray = LineString([start.at + start.direction * at_m for at_m in (-12.0, 1.0)])
                met = outlines.geometries[outlines.query(ray, "intersects")]
                points = shapely.get_coordinates(shapely.intersection(met, ray))
                beyond = LineString([start.at + start.direction * at_m for at_m in (-18.0, -12.0)])
                runs_on = len(outlines.query(beyond, "intersects"))
                if end is not None and len(points) and not runs_on:
                    nose = points[(points @ start.direction).argmin()] + start.direction * NOSE_M
                    (x, y), z = nose.tolist(), street.heights[::way][0]
                    bollards.append(Prop("island_sign", x, y, start.heading + math.pi, z=z))
    return bollards
