"""The layout's footpaths, squares, benches and fountains, and the ground that they take."""

import math
from dataclasses import replace

import numpy as np
import shapely
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Bench, Footpath, Layout
from sim3d.network.walkways import parks
from sim3d.network.walkways.footpaths import SNAP_M, SQUARE_PATH_M
from sim3d.scenery.parts import Flags, Patch, Prop, Scenery, polygons
from sim3d.scenery.planting import near

FILLET_M = 1.5  # rounds the corners where paths meet
BENCH_PAD_M, SLIVER_M = 1.25, 2.5
# People cut the inner corners of a square by so much.
CUT_CORNER_M = SQUARE_PATH_M * 1.5 + SNAP_M
FLAGSTONE_M, JOINT_M, MOST_FLAGSTONES = 4.0, 0.18, 2500
TREAD_M, RISER_M = 0.42, 0.14
LAMP_SPACING_M, LAMP_STEP_M, LAMP_CLEAR_M = 24.0, 2.0, 0.5
LIT_WITHIN_M = 50.0  # of a building


def with_park_plans(layout: Layout, plots: list[Polygon]) -> Layout:
    """An early recording's layout has parks but no paths, so they are planned as they were then."""
    if layout.footpaths or layout.benches or layout.squares:
        return layout
    paths, benches, fountains = [], [], []
    for plan in filter(None, (parks.plan_park(plot, 0.0) for plot in plots)):
        fountains.append((float(plan.fountain[0]), float(plan.fountain[1])))
        paths.append(Footpath(plan.ring, parks.RING_WIDTH_M))
        paths += [Footpath(spoke, parks.PATH_M) for spoke in plan.spokes]
        for x, y in plan.benches.tolist():
            benches.append(Bench((x, y), math.atan2(plan.fountain[1] - y, plan.fountain[0] - x)))
    return replace(
        layout, footpaths=tuple(paths), benches=tuple(benches), fountains=tuple(fountains)
    )


def open_ground(layout: Layout, paved: BaseGeometry, water: BaseGeometry) -> BaseGeometry:
    """Where nothing may be built or planted. It reaches into the `paved` streets."""
    walks = [LineString(each.centre).buffer(each.width_m / 2, 4) for each in layout.footpaths]
    walks += [Point(at).buffer(parks.PLAZA_M + 0.2, 8) for at in layout.fountains]
    walks += [Point(each.at).buffer(BENCH_PAD_M, 4) for each in layout.benches]
    rounded = shapely.union_all(walks).buffer(FILLET_M, 4).buffer(-FILLET_M, 4)
    aprons = [
        each.buffer(CUT_CORNER_M, 4) & each.convex_hull.buffer(SNAP_M, join_style="mitre")
        for each in layout.squares
    ]
    aprons = [_up_to(paved, each) for each in aprons]
    if water:  # or a square on a quay would jut out over it
        aprons = [*(each - water for each in aprons), *layout.squares]
    return shapely.union_all([rounded, *aprons]).simplify(0.02)


def _up_to(paved: BaseGeometry, square: BaseGeometry) -> BaseGeometry:
    """With any sliver that would be left between it and a sidewalk."""
    near = square.buffer(2 * SLIVER_M, 2)
    closed = (square | (paved & near)).buffer(SLIVER_M, 2).buffer(-SLIVER_M, 2)
    return square | (closed & near)


def lay_footways(scenery: Scenery, ground: BaseGeometry, lawns: BaseGeometry) -> None:
    """`ground` is the open ground beyond the sidewalks. Through `lawns` it is gravel."""
    layout = scenery.layout
    squares = shapely.union_all(layout.squares) & ground
    scenery.patches += [Patch("flags", ground - lawns), Patch("gravel", ground & lawns)]
    scenery.patches += [Patch("setts", squares), *map(_flagstones, polygons(squares))]
    scenery.patches += [_risers(each, ground) for each in layout.footpaths if each.is_steps]
    scenery.props += [Prop("bench", *each.at, each.heading) for each in layout.benches]
    scenery.props += [Prop("fountain", *at) for at in layout.fountains]
    scenery.props += _lamps(scenery, ground - lawns.buffer(1.0, 1))


def _risers(steps: Footpath, ground: BaseGeometry) -> Patch:
    """The ground is flat, so a dark line across the path stands for each step."""
    along_m = np.arange(0.0, polyline.length(steps.centre) - RISER_M, TREAD_M)
    near, far = (polyline.points_at(steps.centre, along_m + by_m) for by_m in (0.0, RISER_M))
    left = polyline.left_of(far - near) / RISER_M * steps.width_m / 2
    quads = np.stack([near - left, far - left, far + left, near + left], axis=1)
    shapely.prepare(ground)
    lines = np.asarray(shapely.polygons(quads[shapely.contains_xy(ground, *near.T)]))
    return Patch("risers", shapely.MultiPolygon(list(lines)))


def _flagstones(square: Polygon) -> Patch:
    """Panels between bands of setts, lined up with its longest side."""
    corners = shapely.get_coordinates(square.minimum_rotated_rectangle)
    sides = corners[[1, 3]] - corners[0]
    pitch_m = max(FLAGSTONE_M, math.sqrt(square.envelope.area / MOST_FLAGSTONES))
    counts = np.maximum(np.hypot(*sides.T) // pitch_m, 1).astype(int)
    cells = np.mgrid[: counts[0], : counts[1]].reshape(2, -1).T[:, None]
    shares = (cells + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])) / counts
    panels = shapely.buffer(np.asarray(shapely.polygons(corners[0] + shares @ sides)), -JOINT_M)
    inner = square.buffer(-2 * JOINT_M, join_style="mitre")
    shapely.prepare(inner)
    panels = panels[shapely.intersects(inner, panels)]
    is_cut = ~shapely.contains(inner, panels)
    panels[is_cut] = shapely.intersection(panels[is_cut], inner)
    pieces = [piece for panel in panels for piece in polygons(panel)]
    return Patch("flagstones", shapely.MultiPolygon(pieces))


def _lamps(scenery: Scenery, lit: BaseGeometry) -> list[Prop]:
    """Just off its edge, reaching in over it. Parks are left dark, and so is a map's country."""
    edges = shapely.orient_polygons(lit.buffer(LAMP_CLEAR_M, join_style="mitre"))
    rings = shapely.get_rings(np.array(polygons(edges), object))
    lines = [shapely.get_coordinates(ring) for ring in rings]
    marks_m = [np.arange(LAMP_STEP_M, ring.length, LAMP_STEP_M) for ring in rings]
    places = [(ring, along_m) for ring, own in enumerate(marks_m) for along_m in own.tolist()]
    if not places:
        return []
    spots = np.concatenate(list(map(polyline.points_at, lines, marks_m)))
    is_free, lamps = _has_room_for_lamp(scenery, spots), []
    points = np.asarray(shapely.points(spots))
    neighbours = shapely.STRtree(points)
    for index, (ring, along_m) in enumerate(places):
        if is_free[index]:
            is_free[neighbours.query(points[index], "dwithin", LAMP_SPACING_M)] = False
            pose = polyline.pose_at(lines[ring], along_m)
            x, y = pose.at.tolist()
            lamps.append(Prop("lamp", x, y, pose.heading + math.pi / 2))
    return lamps


def _has_room_for_lamp(scenery: Scenery, spots: Points) -> Flags:
    is_free = np.ones(len(spots), bool)
    if scenery.layout.buildings:
        from scipy.spatial import KDTree  # slow to import

        walls = shapely.STRtree([each.footprint for each in scenery.buildings])
        corners = KDTree(np.concatenate([each.outline for each in scenery.buildings]))
        is_free = np.isfinite(corners.query(spots, distance_upper_bound=LIT_WITHIN_M)[0])
        is_free[is_free] = ~near(spots[is_free], walls, 1.0)
    streets = scenery.sidewalks, scenery.roadway, scenery.other_roadway
    shapely.prepare(streets)
    for street in streets:
        is_free[is_free] = ~shapely.dwithin(street, shapely.points(spots[is_free]), 6.0)
    for water in scenery.waters:
        is_free[is_free] = ~shapely.contains_xy(water.area, *spots[is_free].T)
    return is_free
