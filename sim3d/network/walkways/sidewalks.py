"""Joins the kerbs of roads and corners into whole sidewalks."""

from dataclasses import dataclass

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.roads.legs import Leg


@dataclass(frozen=True)
class KerbLine:
    """An unbroken kerb with the road on its right and a sidewalk on its left."""

    points: Points
    heights: Points
    legs: list[Leg]  # it runs along the left side of each, outward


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
        chain, pieces = [], []
        while leg.sidewalk_on_left and leg not in done:
            done.add(leg)
            chain.append(leg)
            pieces.append(leg.left_kerb())
            if leg in following:
                before, (leg, node) = leg.far, following[leg]
                pieces.append(polyline.at_height(node.kerb(before, leg), leg.height_m))
        if chain:
            line = polyline.join(*pieces)
            lines.append(KerbLine(line[:, :2], line[:, 2], chain))
    return lines
