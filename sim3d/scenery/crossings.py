"""Whole crossings, from kerb to kerb. Islands cut the layout's crosswalks into stages."""

import math
from dataclasses import dataclass

import numpy as np
from shapely import LineString, Polygon

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Crosswalk, Layout
from sim3d.scenery.approaches import Approach, road_counts


@dataclass(frozen=True, eq=False)
class Crossing:
    stages: list[Crosswalk]

    @property
    def ends(self) -> Points:
        return np.array([self.stages[0].start, self.stages[-1].end])

    @property
    def middle(self) -> Pose:
        """Looking the way that people go, from its first end."""
        start, end = self.ends
        return Pose((start + end) / 2, polyline.unit(end - start))

    @property
    def span_m(self) -> float:
        return math.dist(*self.ends)

    @property
    def width_m(self) -> float:
        return self.stages[0].width_m

    @property
    def z(self) -> float:
        return self.stages[0].z

    @property
    def is_raised(self) -> bool:
        return self.stages[0].is_raised

    @property
    def has_beacon(self) -> bool:
        return self.stages[0].has_beacon

    def along_road(self, half_m: float) -> Points:
        """Two rows of x, y and z, so far to each side of its middle."""
        return np.array([(*self.middle.beside(side * half_m).at, self.z) for side in (-1, 1)])

    def band(self, beyond_m: float = 0.0, wider_m: float = 0.0) -> Polygon:
        """Its ground, carried on behind both kerbs."""
        ends = self.ends + np.outer((-beyond_m, beyond_m), self.middle.direction)
        return LineString(ends).buffer(self.width_m / 2 + wider_m, cap_style="flat")


def crossings_of(layout: Layout) -> list[Crossing]:
    found: list[Crossing] = []
    for walk in layout.crosswalks:
        if found and _carries_on(found[-1].stages[-1], walk):
            found[-1].stages.append(walk)
        else:
            found.append(Crossing([walk]))
    return found


def mid_block_crossings(layout: Layout, approaches: list[Approach]) -> set[str]:
    """The junctions that are only a crossing, between two lengths of one road."""
    roads_at = road_counts(layout)
    of_two = {each.lines[0].junction for each in approaches if roads_at[each.roadway] == 2}
    rings = {junction.name for junction in layout.junctions if junction.island_m}
    return (of_two & {crosswalk.junction for crosswalk in layout.crosswalks}) - rings


def _carries_on(last: Crosswalk, walk: Crosswalk) -> bool:
    """Whether one lies straight ahead of the other."""
    if last.junction != walk.junction or math.dist(last.end, walk.start) < 0.1:
        return False
    steps = polyline.unit(np.diff([last.start, last.end, walk.start, walk.end], axis=0))
    return bool((steps @ steps[0] > 0.9999).all())
