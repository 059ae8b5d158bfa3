"""Signs, signals, lamps and trees in the verge, where nobody walks or drives."""

import math

import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString
from shapely.geometry.base import BaseGeometry

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout import Crosswalk, Layout, Sidewalk, StopLine
from sim3d.network.roads import HALF_ROAD_M, VERGE_M
from sim3d.network.scenery.parts import Light, Patch, Prop, Scenery

SIGNS = {"stop": "stop_sign", "yield": "give_way_sign"}
ARM_M, ARM_HEIGHT_M, LOW_HEAD_M = 2.7, 5.45, 3.1  # where heads hang on the model of the mast
SIGHT_LINE_M = 24.0  # no tree hides a sign or signal from a driver this far before it
OPEN_M = 9.0  # nor stands this near a crosswalk
SPACING_M = 5.5
PATTERN = ("street_tree", "bench", "street_tree", "lamp", "street_tree", "litter_bin")
LOW = ("bench", "litter_bin")
PIT = np.array([(-0.7, -0.27), (0.7, -0.27), (0.7, 0.42), (-0.7, 0.42)])


def place_signs(scenery: Scenery, layout: Layout) -> None:
    for line in layout.stop_lines:
        if line.control in SIGNS:
            x, y = _post(line).at.tolist()
            scenery.props.append(Prop(SIGNS[line.control], x, y, line.heading + math.pi))


def place_signals(scenery: Scenery, layout: Layout) -> None:
    lines = [line for line in layout.stop_lines if line.control == "signal"]
    for line in lines:
        post, facing = _post(line), line.heading + math.pi
        scenery.props.append(Prop("signal_mast", post.at[0], post.at[1], facing))
        heads = [(post.beside(ARM_M).at, ARM_HEIGHT_M), (post.at, LOW_HEAD_M)]
        # A driver at the line is under these two, so a third hangs across the junction.
        if opposite := _opposite(line, lines):
            heads.append((_post(opposite).beside(ARM_M).at, ARM_HEIGHT_M))
        for (x, y), z in heads:
            scenery.lights.append(Light("signal_head", line.signal, x, y, z, facing))
    centres = {junction.name: np.array(junction.at) for junction in layout.junctions}
    for crosswalk in layout.crosswalks:
        if crosswalk.control == "signal":
            scenery.lights += _walk_signals(crosswalk, centres[crosswalk.junction], scenery.roadway)


def furnish_verges(scenery: Scenery, layout: Layout, random: Generator) -> None:
    lines = [line for line in layout.stop_lines if line.control != "none"]
    posts = [shapely.Point(_post(line).at) for line in lines]
    crossings = shapely.STRtree(np.array([*posts, *(each.area for each in layout.crosswalks)]))
    sight_lines = shapely.STRtree([_sight_line(line) for line in lines])
    for sidewalk in layout.sidewalks:
        spots, directions = _straight_spots(sidewalk)
        points = shapely.points(spots)
        taken = set(crossings.query(points, "dwithin", distance=3.5)[0])
        in_sight = set(sight_lines.query(points, "dwithin", distance=2.5)[0])
        in_sight |= set(crossings.query(points, "dwithin", distance=OPEN_M)[0])
        for index, pose in enumerate(map(Pose, spots, directions)):
            model = PATTERN[index % len(PATTERN)]
            if index not in taken and (index not in in_sight or model in LOW):
                _furnish(scenery, model, pose, random)


def _furnish(scenery: Scenery, model: str, pose: Pose, random: Generator) -> None:
    x, y = pose.at.tolist()
    if model == "street_tree":
        scenery.props.append(Prop(model, x, y, random.uniform(0, 6.3), random.uniform(0.95, 1.2)))
        pit = pose.at + PIT @ np.array([pose.direction, polyline.left_of(pose.direction)])
        scenery.patches.append(Patch("soil", shapely.polygons(pit)))
    elif model == "lamp":
        scenery.props.append(Prop(model, x, y, pose.heading - math.pi / 2))
    elif random.random() < 0.5:
        scenery.props.append(Prop(model, x, y, pose.heading + math.pi / 2))


def _straight_spots(sidewalk: Sidewalk) -> tuple[Points, Points]:
    """Evenly spaced places along the middle of the verge, away from corners."""
    along = np.arange(4.0, polyline.length(sidewalk.kerb) - 4.0, SPACING_M)
    behind, here, ahead = (polyline.points_at(sidewalk.kerb, along + by) for by in (-3.5, 0, 3.5))
    directions = polyline.unit(ahead - behind)
    straight = np.hypot(*((behind + ahead) / 2 - here).T) < 0.3
    spots = here + polyline.left_of(directions) * sidewalk.verge_m / 2
    return spots[straight], directions[straight]


def _post(line: StopLine) -> Pose:
    """The middle of the verge on the driver's right, level with the line."""
    lane = Pose(np.array(line.middle), np.array([math.cos(line.heading), math.sin(line.heading)]))
    return lane.beside(line.width_m / 2 - HALF_ROAD_M - VERGE_M / 2)


def _sight_line(line: StopLine) -> LineString:
    post = _post(line)
    return LineString([post.at, post.at - post.direction * SIGHT_LINE_M])


def _opposite(line: StopLine, lines: list[StopLine]) -> StopLine | None:
    others = (other for other in lines if other.junction == line.junction)
    return next((other for other in others if math.cos(other.heading - line.heading) < -0.95), None)


def _walk_signals(crosswalk: Crosswalk, junction: Points, roadway: BaseGeometry) -> list[Light]:
    """A post beside each end, read from the other; on the junction's side if there is room."""
    start, end = np.array(crosswalk.start), np.array(crosswalk.end)
    lights = []
    for near, far in ((start, end), (end, start)):
        across = polyline.unit(far - near)
        verge = Pose(near - across * VERGE_M / 2, across)
        aside_m = math.copysign(
            crosswalk.width_m / 2 + 0.4, polyline.left_of(across) @ (junction - near)
        )
        if shapely.dwithin(roadway, shapely.points(verge.beside(aside_m).at), 0.3):
            aside_m = -aside_m
        x, y = verge.beside(aside_m).at
        lights.append(Light("pedestrian_signal", crosswalk.signal, x, y, 0.0, verge.heading))
    return lights
