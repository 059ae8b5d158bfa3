"""Gathers the lanes that reach a junction along one road, which share a sign or a mast."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import get_args

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Pose
from sim3d.network.layout.shapes import Layout, Sign, StopLine, Street
from sim3d.network.roads.cross_section import VERGE_M


@dataclass(frozen=True, eq=False)
class Approach:
    street: Street
    end: int  # 0 at the street's start, 1 at its end
    lines: list[StopLine]  # from the kerb inwards
    hand: int  # 1 where traffic keeps right, -1 where it keeps left

    @property
    def control(self) -> str:
        """The strictest, since a slip lane gives way beside a signal."""
        return max((line.control for line in self.lines), key=get_args(Sign).index)

    @property
    def z(self) -> float:
        return self.lines[0].z

    @property
    def roadway(self) -> int | None:
        """The index in the layout of the junction's roadway."""
        return self.street.ends[self.end]

    @property
    def facing(self) -> float:
        """The heading of whatever its drivers are to read."""
        return self.lines[0].heading + math.pi

    @property
    def post(self) -> Pose:
        """The middle of the verge beside the line, looking the way that traffic goes."""
        line = self.lines[0]
        direction = np.array([math.cos(line.heading), math.sin(line.heading)])
        lane = Pose(np.array(line.middle), direction)
        return lane.beside(-self.hand * (line.to_kerb_m + VERGE_M / 2))

    @property
    def across_m(self) -> float:
        """From the post to the far verge. A kerb extension may bring the near one in."""
        inwards = polyline.left_of(self.post.direction) * self.hand
        to_centre_m = float((self.street.centre[-self.end] - self.post.at) @ inwards)
        return to_centre_m + self.street.half_width_m + VERGE_M / 2

    def inwards(self, from_post_m: float) -> polyline.Points:
        return self.post.beside(self.hand * from_post_m).at


def approaches(layout: Layout) -> list[Approach]:
    streets = {street.name: street for street in layout.streets}
    grouped = defaultdict(list)
    for line in sorted(layout.stop_lines, key=lambda line: line.to_kerb_m):
        grouped[line.road, line.junction].append(line)
    return [
        Approach(streets[road], end_at(streets[road], lines[0]), lines, hand_of(layout))
        for (road, _), lines in grouped.items()
    ]


def road_counts(layout: Layout) -> Counter[int | None]:
    """How many roads meet at each junction, by the index of its roadway."""
    return Counter(end for street in layout.streets for end in street.ends)


def hand_of(layout: Layout) -> int:
    return 1 if layout.drive == "right" else -1


def end_at(street: Street, line: StopLine) -> int:
    """Which end of a street a stop line is at: 0 for its start, and 1 for its end."""
    return int(math.dist(street.centre[-1], line.middle) < math.dist(street.centre[0], line.middle))
