"""The roads beyond the gates, which are only for show until a new road meets one."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.editor.plan import PLACE_REACH_M, ROAD_REACH_M, Point, point_of
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.view.session.session import Session

LONGEST_M = 1500.0  # beyond which it is lost in the haze
BEYOND_M = 60.0  # from a new junction to the gate
LEAST_ANGLE = math.radians(20)  # a road that is more nearly in line carries on from the gate


class SceneryRoad(NamedTuple):
    gate: str
    start: Points
    way: Points  # outward
    length_m: float
    half_width_m: float

    def point(self, along_m: float) -> Points:
        return self.start + self.way * along_m

    def along_m(self, at: Point) -> float | None:
        """None unless the point is on it, and too far out to mean the gate."""
        offset = np.subtract(at, self.start)
        along_m, aside_m = float(offset @ self.way), abs(offset @ polyline.left_of(self.way))
        is_on = aside_m <= self.half_width_m + ROAD_REACH_M and along_m <= self.length_m
        return along_m if is_on and along_m >= PLACE_REACH_M else None


def scenery_roads(session: Session) -> list[SceneryRoad]:
    """Those that lie on the ground."""
    layout, found = session.source.layout, []
    for street in session.city.scenery.layout.streets[len(layout.streets) :]:
        start, end = street.centre[[0, -1]]
        gate = min(layout.gates, key=lambda each: math.dist(each.at, start))
        if not gate.z:
            length_m = min(math.dist(start, end), LONGEST_M)
            way = polyline.unit(end - start)
            found.append(
                SceneryRoad(gate.name, np.array(gate.at), way, length_m, street.half_width_m)
            )
    return found


def gate_moves(roads: list[SceneryRoad], start: Point, end: Point) -> Iterator[tuple[str, Point]]:
    """Where gates must go, for a new road to meet real roads wherever it meets scenery."""
    line, heading = shapely.LineString([start, end]), polyline.unit(np.subtract(end, start))
    for road in roads:
        middle = shapely.LineString([road.start, road.point(road.length_m)])
        touched = [start, end, *map(point_of, shapely.get_coordinates(line & middle))]
        met_m = [along_m for at in touched if (along_m := road.along_m(at)) is not None]
        if met_m and abs(heading @ road.way) < math.cos(LEAST_ANGLE):
            yield road.gate, point_of(road.point(round(max(met_m) + BEYOND_M)))
