"""Joins the kerbs of roads and corners into whole sidewalks."""

from dataclasses import dataclass

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.junctions import corner_kerb
from sim3d.network.roads import HALF_ROAD_M, Leg, Legs


@dataclass(frozen=True)
class KerbLine:
    """An unbroken kerb with the road on its right and a sidewalk on its left."""

    points: Points
    legs: list[Leg]  # it runs along the left side of each, outward


def kerb_lines(legs: Legs) -> list[KerbLine]:
    sides = [leg for leg in legs.all if leg.sidewalk_on_left]
    following = {leg: after for leg in sides if (after := _next_side(legs, leg))}
    continued = set(following.values())
    lines: list[KerbLine] = []
    done: set[Leg] = set()
    # Open lines are traced first, from their beginnings; what is left forms loops.
    for first in sorted(sides, key=lambda leg: leg in continued):
        chain, pieces = [], []
        leg: Leg | None = first
        while leg and leg not in done:
            done.add(leg)
            chain.append(leg)
            far = legs.far_end(leg)
            pieces.append(leg.parallel(HALF_ROAD_M, leg.mouth_m, leg.length_m - far.mouth_m))
            if leg := following.get(leg):
                pieces.append(corner_kerb(far, leg))
        if chain:
            lines.append(KerbLine(polyline.join(*pieces), chain))
    return lines


def _next_side(legs: Legs, leg: Leg) -> Leg | None:
    """The leg along which the sidewalk goes on beyond the far end, if it does."""
    far = legs.far_end(leg)
    after = legs.clockwise_from(far)
    return after if after is not far and after.sidewalk_on_left else None
