"""Grass, lamps, trees and cycle stands in the verge, where nobody walks or drives."""

import math
from collections.abc import Iterator
from itertools import cycle

import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Layout, Sidewalk
from sim3d.scenery.approaches import Approach, road_counts
from sim3d.scenery.crossings import crossings_of
from sim3d.scenery.fittings.stops import waiting_areas
from sim3d.scenery.land import level_sidewalks
from sim3d.scenery.lines import between, depths_m, walked_edges
from sim3d.scenery.parts import Patch, Prop, Scenery
from sim3d.scenery.pavement import Pavement

SIGHT_LINE_M = 24.0  # no tree hides a sign or signal from a driver this far before it
OPEN_M = 9.0  # nor stands this near a crosswalk
SPACING_M = 5.5
PATTERN = ("street_tree", "cycle_stand", "street_tree", "litter_bin")
LAMP_SPACING_M = 24.0
LOW = ("cycle_stand", "litter_bin")
TALLEST_M, WIDEST_M = 9.0, 3.0  # the room that a tree or a lamp needs
GREEN_FROM_M, BORDER_M = 1.8, 0.3  # the width of a verge; and of the paving round its grass
WIDEST_VERGE_M = 14.0  # with a kerb extension
PIT = np.array([(-0.7, -0.27), (0.7, -0.27), (0.7, 0.42), (-0.7, 0.42)])


def green_verges(scenery: Scenery, layout: Layout) -> None:
    """Where they are wide, but not where people wait, or step down to a shared street."""
    verges = [
        between(each.kerb, walked_edges(each)[0])
        for each in level_sidewalks(layout)
        if each.front is not None or each.verge_m >= GREEN_FROM_M
    ]
    if not verges:
        return
    paved = [each.band(WIDEST_VERGE_M, wider_m=0.8) for each in crossings_of(layout)]
    paved += [line.buffer(WIDEST_VERGE_M, cap_style="flat") for line in waiting_areas(layout)]
    paved += [
        LineString(street.centre).buffer(street.half_width_m + WIDEST_VERGE_M, cap_style="flat")
        for street in layout.streets
        if street.is_shared
    ]
    index, half_m = shapely.STRtree(paved), GREEN_FROM_M / 2 - 0.01
    for verge in verges:
        free = verge - shapely.union_all(index.geometries[index.query(verge)])
        lawn = free.buffer(-half_m).buffer(half_m - BORDER_M, quad_segs=3).simplify(0.03)
        scenery.patches.append(Patch("dry" if layout.ground == "dry" else "lawn", lawn))


def furnish_verges(
    scenery: Scenery,
    layout: Layout,
    approaches: list[Approach],
    pavement: Pavement,
    treeless: BaseGeometry,
    random: Generator,
) -> None:
    """To be called once the signs stand, which keep their places."""
    controlled = [each for each in approaches if each.control != "none"]
    masts = [shapely.Point(each.post.at) for each in controlled]
    masts += [shapely.Point(mast.tip) for mast in scenery.masts if mast.is_gantry]
    posts = masts + [shapely.Point(prop.x, prop.y) for prop in scenery.props]
    areas = [each.area for each in layout.crosswalks] + _kept_open(layout, approaches)
    crossings = shapely.STRtree(np.array([*posts, *areas, *waiting_areas(layout)]))
    landings = shapely.STRtree([each.band(WIDEST_VERGE_M) for each in crossings_of(layout)])
    # Trees stand well back from these, so that what is there can be seen.
    watched = shapely.STRtree(np.array([*masts, *areas]))
    sight_lines = shapely.STRtree([_sight_line(each) for each in controlled])
    for sidewalk in layout.sidewalks:
        spots, directions, heights = _straight_spots(sidewalk)
        points = np.asarray(shapely.points(spots))
        taken = set(crossings.query(points, "dwithin", distance=3.5)[0])
        taken |= set(landings.query(points, "dwithin", distance=1.0)[0])
        taken |= set(
            np.flatnonzero(pavement.above(points, heights, WIDEST_M) < heights + TALLEST_M)
        )
        in_sight = set(sight_lines.query(points, "dwithin", distance=2.5)[0])
        in_sight |= set(watched.query(points, "dwithin", distance=OPEN_M)[0])
        in_sight |= set(np.flatnonzero(shapely.contains_xy(treeless, *spots.T)))
        is_built = (heights != 0) | np.isfinite(pavement.below(points, heights, WIDEST_M))
        for index, model in _models(spots, taken, in_sight):
            pose = Pose(spots[index], directions[index])
            if model == "lamp":
                x, y = pose.at.tolist()
                heading = pose.heading - math.pi / 2
                scenery.props.append(Prop(model, x, y, heading, z=heights[index]))
            elif not is_built[index]:  # nothing grows on a bridge
                _furnish(scenery, model, pose, random)


def _models(spots: Points, taken: set[int], in_sight: set[int]) -> Iterator[tuple[int, str]]:
    """What stands at those of a verge's spots that get anything."""
    last_lamp = np.full(2, np.inf)
    for index, (spot, model) in enumerate(zip(spots, cycle(PATTERN), strict=False)):
        if index in taken:
            continue
        # A lamp takes the last place before a junction too, so that crosswalks are lit.
        is_last = index + 1 in taken or index + 1 == len(spots)
        is_due = math.dist(spot, last_lamp) > LAMP_SPACING_M / (2 if is_last else 1)
        if is_due and (is_last or model in LOW or index in in_sight):
            last_lamp = spot
            yield index, "lamp"
        elif model in LOW or index not in in_sight:
            yield index, model


def _kept_open(layout: Layout, approaches: list[Approach]) -> list[shapely.Polygon]:
    """Signals, which must be seen, and rings, whose kerbs long vehicles overhang."""
    roads_at = road_counts(layout)
    islands = {each.name for each in layout.junctions if each.island_m}
    kept = {
        each.roadway
        for each in approaches
        if each.control == "signal"
        or each.lines[0].junction in islands
        or roads_at[each.roadway] == 1
    }
    return [layout.roadways[index] for index in kept if index is not None]


def _furnish(scenery: Scenery, model: str, pose: Pose, random: Generator) -> None:
    x, y = pose.at.tolist()
    if model == "street_tree":
        scenery.props.append(Prop(model, x, y, random.uniform(0, 6.3), random.uniform(0.95, 1.2)))
        pit = pose.at + PIT @ np.array([pose.direction, polyline.left_of(pose.direction)])
        scenery.patches.append(Patch("soil", shapely.polygons(pit)))
    elif random.random() < 0.5:
        scenery.props.append(Prop(model, x, y, pose.heading + math.pi / 2))


def _straight_spots(sidewalk: Sidewalk) -> tuple[Points, Points, Points]:
    """Evenly spaced places along the middle of the verge, away from corners; which way
    the kerb runs at each; and their heights."""
    along = np.arange(4.0, polyline.length(sidewalk.kerb) - 4.0, SPACING_M)
    behind, here, ahead = (polyline.points_at(sidewalk.kerb, along + by) for by in (-3.5, 0, 3.5))
    directions = polyline.unit(ahead - behind)
    straight = np.hypot(*((behind + ahead) / 2 - here).T) < 0.3
    spots = here + polyline.left_of(directions) * depths_m(sidewalk, here)[0, :, None] / 2
    heights = np.interp(along, polyline.stations(sidewalk.kerb), sidewalk.heights)
    return spots[straight], directions[straight], heights[straight]


def _sight_line(approach: Approach) -> LineString:
    post = approach.post
    return LineString([post.at, post.at - post.direction * SIGHT_LINE_M])
