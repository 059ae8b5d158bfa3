"""Roads as smooth centre lines, and each road as seen from its two ends."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.level import Level

LANE_WIDTH_M = 3.5
HALF_ROAD_M = LANE_WIDTH_M + 0.3  # with a shoulder
VERGE_M = 0.9
CROSSWALK_WIDTH_M = 3.6
STOP_LINE_GAP_M = 1.5  # before the crosswalk, or the kerb's curve

MIN_BEND_RADIUS_M = 25.0  # on anything tighter, two buses could touch as they pass
BEND_TANGENT_M = 30.0  # how far from a corner its rounding starts, given room


@dataclass(eq=False)
class Leg:
    """A road looking outward from one of its ends. Distances run from that end."""

    road: str
    place: str
    far_place: str
    centre: Points
    speed_limit_mps: float
    sidewalk_on_left: bool
    sidewalk_on_right: bool
    # The rest is set by the junction, and stays as it is at a gate.
    has_crosswalk: bool = False
    mouth_m: float = 0.0  # where the kerbs begin to curve
    line_m: float = 0.0  # the stop line

    @cached_property
    def length_m(self) -> float:
        return polyline.length(self.centre)

    @cached_property
    def direction(self) -> Points:
        return polyline.unit(self.centre[1] - self.centre[0])

    def pose(self, distance_m: float) -> Pose:
        return polyline.pose_at(self.centre, distance_m)

    def parallel(self, left_m: float, start_m: float, end_m: float) -> Points:
        """A line beside the centre, between two distances along it."""
        line = polyline.offset(polyline.cut(self.centre, start_m, end_m), left_m)
        line[0], line[-1] = (self.pose(end).beside(left_m).at for end in (start_m, end_m))
        return line

    @property
    def crosswalk_pose(self) -> Pose:
        """The middle of the crosswalk, facing along the road."""
        return self.pose(self.mouth_m + CROSSWALK_WIDTH_M / 2)


class Legs:
    """Every road end of a level."""

    def __init__(self, level: Level) -> None:
        self.all: list[Leg] = []
        for name, road in level.roads.items():
            places = [
                level.junctions.get(end) or level.gates[end] for end in (road.start, road.end)
            ]
            centre = _rounded(name, np.array([places[0].at, *road.via, places[1].at], float))
            limit = (road.speed_limit_kmh or level.settings.speed_limit_kmh) / 3.6
            left, right = (road.sidewalks in ("both", side) for side in ("left", "right"))
            self.all.append(Leg(name, road.start, road.end, centre, limit, left, right))
            self.all.append(Leg(name, road.end, road.start, centre[::-1], limit, right, left))
        self.index = {leg: index for index, leg in enumerate(self.all)}
        self.at: dict[str, list[Leg]] = {}  # counter-clockwise
        for leg in sorted(self.all, key=lambda leg: math.atan2(*leg.direction[::-1])):
            self.at.setdefault(leg.place, []).append(leg)

    def far_end(self, leg: Leg) -> Leg:
        return self.all[self.index[leg] ^ 1]

    def clockwise_from(self, leg: Leg) -> Leg:
        around = self.at[leg.place]
        return around[around.index(leg) - 1]

    def between_lines(self, leg: Leg, left_m: float) -> Points:
        """A line beside the centre, from this end's stop line to the far one."""
        return leg.parallel(left_m, leg.line_m, leg.length_m - self.far_end(leg).line_m)


def _rounded(road: str, corners: Points) -> Points:
    """The line through the corners, with an arc in place of each."""
    spans = np.diff(polyline.stations(corners))
    if spans.min() < 0.01:
        raise LevelError(f"roads.{road}: has two points at {point_text(corners[spans.argmin()])}")
    headings = polyline.unit(np.diff(corners, axis=0))
    turns = [0.0, *map(polyline.angle_between, headings[:-1], headings[1:]), 0.0]
    tangent_per_radius = np.tan(np.abs(turns) / 2)
    least = MIN_BEND_RADIUS_M * tangent_per_radius
    spare = spans - least[:-1] - least[1:]
    if spare.min() < 0:
        corner = spare.argmin() + int(least[spare.argmin() + 1] > least[spare.argmin()])
        raise LevelError(
            f"roads.{road}: the bend at {point_text(corners[corner])} has no room for a radius of "
            f"{MIN_BEND_RADIUS_M:g} m; ease it, or make it a junction of two roads"
        )
    pieces = [corners[:1]]
    for corner in np.flatnonzero(tangent_per_radius > 1e-6):
        room = least[corner] + min(spare[corner - 1], spare[corner]) / 2
        tangent = max(least[corner], min(room, BEND_TANGENT_M))
        entry = Pose(corners[corner] - headings[corner - 1] * tangent, headings[corner - 1])
        pieces.append(polyline.arc(entry, tangent / tangent_per_radius[corner], turns[corner]))
    return polyline.join(*pieces, corners[-1:])


def point_text(point: Points) -> str:
    return f"({point[0]:.0f}, {point[1]:.0f})"
