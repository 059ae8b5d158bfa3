"""Joins the kerbs of roads and corners into whole sidewalks."""

from dataclasses import dataclass

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.junctions.corners import walk_round
from sim3d.network.junctions.nodes import Node
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.roads.legs import Leg

Corners = dict[Leg, tuple[Leg, Node]]  # for a leg, the next one that its left kerb leads on to


@dataclass(frozen=True)
class KerbLine:
    """An unbroken kerb with the road on its right and a sidewalk on its left."""

    points: Points
    heights: Points
    legs: list[Leg]  # it runs along the left side of each, outward
    middle: Points  # of the part that is walked on, with heights
    widths_m: Points | None  # of that part, at each point of the middle; None if all is alike

    def verges_m(self, middle: Points, widths_m: Points) -> Points:
        """From the kerb to the walked part, at some points of its middle."""
        steps = shapely.linestrings(np.stack([self.points[:-1], self.points[1:]], axis=1))
        tree, points = shapely.STRtree(np.asarray(steps)), shapely.points(middle)
        return tree.query_nearest(points, return_distance=True, all_matches=False)[1] - widths_m / 2


def kerb_lines(legs: list[Leg], junctions: list[BuiltJunction]) -> list[KerbLine]:
    following = {
        before.far: (after, node)
        for junction in junctions
        for node in junction.nodes
        for before, after in node.corners
        if before.sidewalk_on_right and after.sidewalk_on_left
    }
    continued = {after for after, _ in following.values()}
    lines: list[KerbLine] = []
    done: set[Leg] = set()
    # Open lines are traced first, from their beginnings; what is left forms loops.
    for leg in sorted(legs, key=lambda leg: leg in continued):
        chain = []
        while leg.sidewalk_on_left and leg not in done:
            done.add(leg)
            chain.append(leg)
            leg = following[leg][0] if leg in following else leg
        if chain:
            lines.append(_kerb_line(chain, following))
    return lines


def _kerb_line(chain: list[Leg], following: Corners) -> KerbLine:
    pieces, is_even = [], True
    for leg in chain:
        pieces.append(leg.left_kerb())
        is_even &= leg.has_straight_kerb
        if leg in following:
            after, node = following[leg]
            pieces.append(polyline.at_height(node.kerb(leg.far, after), after.height_m))
            is_even &= (leg.far, after) not in node.uneven
    kerb = polyline.join(*pieces)
    if is_even:
        offset = polyline.offset(kerb[:, :2], chain[0].section.left.middle_m)
        middle, widths_m = np.column_stack([offset, kerb[:, 2]]), None
    else:
        middle, widths_m = _uneven_middle(chain, following)
    if polyline.is_loop(kerb):
        middle[-1] = middle[0]
    return KerbLine(kerb[:, :2], kerb[:, 2], chain, middle, widths_m)


def _uneven_middle(chain: list[Leg], following: Corners) -> tuple[Points, Points]:
    """The width changes round the corners."""
    pieces = []
    for leg in chain:
        side = leg.section.left
        ends_m = leg.walk_starts_m(1), leg.length_m - leg.far.walk_starts_m(-1)
        line = leg.with_heights(leg.left_edge(*ends_m, side.middle_m))
        pieces.append(np.c_[line, np.full(len(line), side.sidewalk_m)])
        if leg in following:
            after, node = following[leg]
            corner = walk_round(node, leg.far, after)
            along = polyline.stations(corner)
            ends = side.sidewalk_m, after.section.left.sidewalk_m
            widths_m = np.interp(along, along[[0, -1]], ends)
            pieces.append(np.c_[polyline.at_height(corner, after.height_m), widths_m])
    joined = polyline.join(*pieces)
    return joined[:, :3].copy(), joined[:, 3]
