"""The line that people walk round a corner, where it is no plain parallel of the kerb."""

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.junctions.nodes import IN_LINE_FROM, Node, corner_angle, gap_between_m
from sim3d.network.junctions.roundabouts import Ring
from sim3d.network.roads.legs import Leg


def walk_round(node: Node, before: Leg, after: Leg) -> Points:
    """From the sidewalk on the right of one leg to that on the left of its clockwise neighbour."""
    first_m, second_m = before.section.right.middle_m, after.section.left.middle_m
    start = before.pose(before.walk_starts_m(-1)).beside(-before.half_width_m - first_m)
    end = after.pose(after.walk_starts_m(1)).beside(after.half_width_m + second_m)
    if (before, after) in node.uneven and not (
        isinstance(node, Ring) or gap_between_m(before, after)
    ):
        return _round_corner(start.reversed(), end, corner_angle(before, after) < IN_LINE_FROM)
    kerb = node.kerb(before, after)
    along = polyline.stations(kerb)
    left_m = np.interp(along, along[[0, -1]], (first_m, second_m))[:, None]
    inner = (kerb + polyline.left_of(polyline.directions(kerb)) * left_m)[1:-1]
    return polyline.join(start.at[None], inner, end.at[None])


def _round_corner(start: Pose, end: Pose, is_corner: bool) -> Points:
    """By one arc, however unequal the two ends: any other curve could swing out to the kerb."""
    if not is_corner:
        return polyline.connect(start, end)
    first_m, second_m = np.linalg.solve(np.c_[start.direction, end.direction], end.at - start.at)
    tangent_m = max(min(first_m, second_m), 0.5)
    near = Pose(start.at + start.direction * max(first_m - tangent_m, 0), start.direction)
    far = Pose(end.at - end.direction * max(second_m - tangent_m, 0), end.direction)
    return polyline.join(start.at[None], polyline.connect(near, far), end.at[None])
