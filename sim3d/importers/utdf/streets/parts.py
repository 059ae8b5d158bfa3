"""Places and the streets between them. Repairs change these, and a level is drafted from them."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from sim3d.errors import LevelError
from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.utdf.source.model import Kind, Link, Movement, Node
from sim3d.importers.utdf.streets.lanes import Lane, lanes_of
from sim3d.network.roads.centre_lines import rounded

BEND_RADIUS_M, BEND_TANGENT_M = 50.0, 70.0
TOLERANCES_M = (0.15, 0.6, 2.0, 5.0, 12.0, 30.0)


class Span(NamedTuple):
    """The part of a street between two of the file's nodes."""

    from_m: float
    links: tuple[Link, Link]  # towards the street's first arm, and towards its second


@dataclass(eq=False)
class Place:
    name: str
    node: Node | None  # None at a gate
    arms: list["Arm"] = field(default_factory=list)
    # What repairs have changed.
    fan_degrees: float = 0.0  # beyond the usual least angle between its arms
    has_u_turns: bool = True
    has_own_lanes: bool = True
    has_own_turns: bool = True
    has_own_radius: bool = True
    fits_buses: bool = True
    is_straightened: bool = False

    @property
    def is_ring(self) -> bool:
        return self.node is not None and self.node.kind is Kind.ROUNDABOUT

    def arm_to(self, neighbour: str) -> "Arm | None":
        return next((arm for arm in self.arms if arm.neighbour == neighbour), None)


@dataclass(eq=False)
class Arm:
    """A street as seen from one of its ends."""

    place: Place
    neighbour: str  # the file's next node along it
    street: "Street" = field(init=False, repr=False)
    more_m: float = 0.0  # that its junction has proved to take, beyond the estimate
    less_bay_m: float = 0.0  # by which its bays have proved too long
    surplus: float = 0.0  # vehicles an hour that join on the way here; negative if they leave
    imbalance_geh: float = 0.0  # the same, against the volume

    @property
    def end(self) -> int:
        return self.street.arms.index(self)

    @property
    def far(self) -> "Arm":
        return self.street.arms[1 - self.end]

    @property
    def link(self) -> Link:
        """The one that comes in."""
        return self.street.spans[-self.end].links[self.end]

    @property
    def has_traffic_in(self) -> bool:
        return all(span.links[self.end].lanes for span in self.street.spans)

    @property
    def direction(self) -> Points:
        """Outward."""
        line = self.street.line[:: 1 - 2 * self.end]
        return polyline.unit(line[1] - line[0])

    @property
    def at(self) -> Points:
        return self.street.points[-self.end]

    @property
    def movements(self) -> list[Movement]:
        """Those that come in by it, and have a way out."""
        node, place = self.place.node, self.place
        if node is None or not self.has_traffic_in:
            return []
        exits = {arm.neighbour for arm in place.arms if arm.far.has_traffic_in}
        can_turn_back = place.has_u_turns and (len(place.arms) > 2 or place.is_ring)
        exits -= set() if can_turn_back else {self.neighbour}
        return [each for each in node.coming_from(self.neighbour) if each.end in exits]

    @property
    def lanes(self) -> list[Lane]:
        movements, node = self.movements, self.place.node
        closed = [m for m in node.coming_from(self.neighbour) if m not in movements] if node else []
        return lanes_of(movements, self.link.lanes * self.has_traffic_in, closed)

    def angle_to(self, leaving: "Arm") -> float:
        """Of the turn into another arm, in degrees to the left."""
        if leaving is self:
            return 180.0
        return math.degrees(polyline.angle_between(-self.direction, leaving.direction))


@dataclass(eq=False)
class Street:
    """From a junction, through any bends, to the next junction or to a gate."""

    name: str
    arms: tuple[Arm, Arm]
    points: Points
    spans: list[Span]
    # What repairs have changed.
    bridges_m: list[float] = field(default_factory=list)
    moved_cuts: int = 0  # times that the nodes along it did not fit

    def __post_init__(self) -> None:
        for arm in self.arms:
            arm.street = self
            arm.place.arms.append(arm)

    @cached_property
    def line(self) -> Points:
        """With its corners rounded."""
        corners = eased(self.points, BEND_RADIUS_M)
        return rounded(self.name, corners, BEND_RADIUS_M, BEND_TANGENT_M)

    @property
    def length_m(self) -> float:
        return polyline.length(self.line)

    @property
    def ends_at_gate(self) -> bool:
        return self.arms[1].place.node is None

    @property
    def importance(self) -> tuple[bool, float, int]:
        volume = sum(movement.volume for arm in self.arms for movement in arm.movements)
        return not self.ends_at_gate, volume, sum(arm.link.lanes for arm in self.arms)

    def span_at(self, along_m: float) -> Span:
        return next(span for span in self.spans[::-1] if span.from_m <= along_m)

    def redraw(self, points: Points) -> None:
        self.points = points
        self.__dict__.pop("line", None)


@dataclass
class Plan:
    streets: list[Street]

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(arm.place for street in self.streets for arm in street.arms))

    @property
    def junctions(self) -> list[Place]:
        return sorted((p for p in self.places if p.node), key=lambda place: int(place.name))

    def remove(self, street: Street) -> None:
        self.streets.remove(street)
        for arm in street.arms:
            arm.place.arms.remove(arm)


def eased(points: Points, radius_m: float) -> Points:
    """As many of a line's corners as leave room to round each by the radius."""
    if len(points) > 2:
        line = shapely.LineString(points)
        for tolerance_m in TOLERANCES_M:
            corners = shapely.get_coordinates(line.simplify(tolerance_m, preserve_topology=False))
            with suppress(LevelError):
                rounded("", corners.round(2), radius_m)
                return corners
    return np.array([points[0], points[-1]])
