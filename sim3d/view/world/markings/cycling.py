"""Markings for cyclists: boxes at the line, and their lanes carried over junctions."""

import math
from collections import defaultdict

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.layout.shapes import Layout, StopLine
from sim3d.scenery.approaches import Approach, hand_of
from sim3d.view.render.mesh import Colour
from sim3d.view.world.markings.paint import Paint, Track, lanes_towards, track_towards

BLOCKS_M = 1.1, 0.6  # a block of colour, and the gap after it
STRAIGHT_ON = math.radians(35)
CLEAR_OF_CROSSWALK_M = 0.2

Span = tuple[float, float]


def box_of(approach: Approach) -> tuple[Track, Span, Span] | None:
    """Its track, and the stretch of that which it takes along and across."""
    if not (box_m := max(line.box_m for line in approach.lines)):
        return None
    track = track_towards(approach.street, approach.end, approach.hand)
    lanes = lanes_towards(approach.street, approach.end, approach.hand)
    edges_m = [
        at_m + side * lane.width_m / 2
        for line, (at_m, lane) in zip(approach.lines, lanes, strict=True)
        for side in (-1, 1)
        if line.box_m
    ]
    return track, (track.length_m - box_m, track.length_m), (min(edges_m), max(edges_m))


def lay_cycle_crossings(
    paint: Paint, layout: Layout, approaches: list[Approach], colour: Colour
) -> None:
    """Blocks of colour to the lane straight ahead, unless cyclists must give way or go round."""
    exits, hand = _exits(layout), hand_of(layout)
    rings = {each.name for each in layout.junctions if each.island_m}
    crosswalks = shapely.STRtree([each.area for each in layout.crosswalks])
    for approach in approaches:
        for line in approach.lines:
            is_free = line.control in ("none", "signal") and line.junction not in rings
            if line.lane_type == "cycle_lane" and is_free:
                for path in _paths_ahead(line, exits[approach.roadway]):
                    track = Track(path, line.z, hand)
                    blocks = track.dashes((0.0, track.length_m), 0.0, BLOCKS_M, line.width_m - 0.2)
                    plans = np.asarray(shapely.polygons(blocks[..., :2]))
                    covered = crosswalks.query(plans, "dwithin", distance=CLEAR_OF_CROSSWALK_M)[0]
                    paint.add(np.delete(blocks, covered, axis=0), colour)


def _exits(layout: Layout) -> dict[int | None, list[Pose]]:
    """Where cycle lanes begin, by the roadway of the junction that they leave."""
    exits = defaultdict(list)
    for street in layout.streets:
        for lane in (each for each in street.lanes if each.type == "cycle_lane"):
            way = 1 if lane.forward else -1
            start = polyline.pose_at(street.centre[::way], 0.0).beside(way * lane.left_m)
            exits[street.ends[not lane.forward]].append(start)
    return exits


def _paths_ahead(line: StopLine, exits: list[Pose]) -> list[polyline.Points]:
    """One, or none."""
    start = Pose(np.array(line.middle), np.array([math.cos(line.heading), math.sin(line.heading)]))
    ahead = [
        each
        for each in exits
        if abs(polyline.angle_between(start.direction, each.direction)) < STRAIGHT_ON
        and (each.at - start.at) @ start.direction > 1
    ]
    ahead.sort(key=lambda each: abs((each.at - start.at) @ polyline.left_of(start.direction)))
    return [polyline.connect(start, each) for each in ahead[:1]]
