"""The network as shapes on the ground, for whoever draws or exports it.

Metres and radians; x is east, y north, and headings run counter-clockwise from east.
"""

from dataclasses import dataclass
from typing import Literal

from shapely import Polygon

from sim3d.geometry.polyline import Points

Point = tuple[float, float]


@dataclass(frozen=True)
class Street:
    """A two-way road between the stop lines at its ends."""

    name: str
    centre: Points
    lane_width_m: float
    half_width_m: float  # from the centre line to the kerb


@dataclass(frozen=True)
class Sidewalk:
    """A strip to the left of `kerb`: first a verge for trees and poles, then the part walked on.

    One that rings a block ends on its first point.
    """

    kerb: Points
    verge_m: float
    width_m: float


@dataclass(frozen=True)
class StopLine:
    """Where one lane meets a junction. `control` is "none" on a lane that has no sign or signal."""

    junction: str
    middle: Point
    heading: float  # the direction of travel
    width_m: float
    control: Literal["signal", "stop", "yield", "none"]
    signal: str  # empty unless the control is a signal


@dataclass(frozen=True)
class Crosswalk:
    """A crossing from kerb to kerb. `start` and `end` lie on its centre line."""

    junction: str
    start: Point
    end: Point
    width_m: float
    control: Literal["signal", "zebra"]
    signal: str
    area: Polygon


@dataclass(frozen=True)
class Place:
    """A junction or a gate."""

    name: str
    at: Point
    control: Literal["signal", "stop", "yield", "none", "gate"]


@dataclass(frozen=True)
class Layout:
    """Everything fixed that can be seen of a network."""

    roadways: tuple[Polygon, ...]  # one for each street and junction, kerb to kerb
    streets: tuple[Street, ...]
    sidewalks: tuple[Sidewalk, ...]
    stop_lines: tuple[StopLine, ...]
    crosswalks: tuple[Crosswalk, ...]
    junctions: tuple[Place, ...]
    gates: tuple[Place, ...]
    signals: tuple[str, ...]  # ids, in the order of `Snapshot.signals`
    parks: tuple[Point, ...]  # a block that holds one of these points is a park
