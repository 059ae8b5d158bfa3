"""One cross-section for a whole edge: what most of its length has, in lanes that suit its bends."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.graph.lines import AHEAD, APART, BACK, HALF_AHEAD, HALF_BACK, STREET
from sim3d.importers.road_graph.street import (
    BUSES,
    CONTRAFLOW_M,
    CYCLE_LANE_M,
    PARKING_M,
    CycleLane,
    Half,
    Street,
)
from sim3d.level.road import WIDTHS_M
from sim3d.level.strips import LEAST_BESIDE_PARKING_M, FullStrip, Strips
from sim3d.network.roads.cross_section import GUTTER_M, LANE_SLACK_M, LANE_WIDTH_M, kinds_fitting
from sim3d.network.roads.legs import Lanes, least_bend_m
from sim3d.network.roads.make_legs import DESIGN_KINDS
from sim3d.network.vehicle_kinds import (
    ALL_KINDS,
    BICYCLES,
    CARS,
    MOTOR,
    VEHICLE_KINDS,
    longest_of,
    names_of,
)

WIDEST_ON_BEND_M, WIDENING_M = 4.0, 0.1
TRACK_BUFFER_M = 0.5
LEAST_MEDIAN_M = 1.0


@dataclass
class Legend:
    """What the numbers in an edge's line stand for."""

    streets: list[Street]
    drive: str
    halves: list[Half] = field(default_factory=list)
    _numbers: dict[Half, int] = field(default_factory=dict)

    def number_of(self, half: Half) -> int:
        if half not in self._numbers:
            self._numbers[half] = len(self.halves)
            self.halves.append(half)
        return self._numbers[half]


class Section(NamedTuple):
    """Pairs are ahead and back."""

    halves: tuple[Half, Half]
    centre: FullStrip | None
    design_vehicle: str

    @property
    def lane_m(self) -> float:
        return self.halves[0].lane_m

    @property
    def roadway(self) -> Strips:
        """From the kerb of the traffic that runs back to that of the traffic that runs ahead."""
        return _roadway(self)

    @property
    def half_width_m(self) -> float:
        return sum(strip.width_m for strip in self.roadway) / 2 + GUTTER_M

    @property
    def median_m(self) -> float:
        return self.centre.width_m if self.centre and self.centre.type == "median" else 0.0

    @property
    def has_turn_lane(self) -> bool:
        return self.centre is not None and self.centre.type == "turn_lane"

    def for_cars(self) -> "Section":
        return self._replace(design_vehicle="car") if self.design_vehicle == "truck" else self

    def with_pocket_in_median(self) -> "Section":
        left_m = round(self.median_m - self.lane_m, 1)
        return (
            self._replace(centre=FullStrip("median", left_m)) if left_m >= LEAST_MEDIAN_M else self
        )

    def without_turn_lane(self) -> "Section":
        """Its ground is painted out."""
        return (
            self._replace(centre=FullStrip("buffer", self.lane_m)) if self.has_turn_lane else self
        )

    @property
    def lanes(self) -> Lanes:
        lanes = [(lane, self.lane_m) for half in self.halves for lane in half.lanes]
        if self.has_turn_lane:
            lanes.append((reduce(or_, (kinds for kinds, _ in lanes)), self.lane_m))
        return lanes

    @property
    def least_bend_m(self) -> float:
        """At its inner kerb."""
        return least_bend_m(self.lanes, is_alone=len(self.roadway) == 1)


def section_of(
    line: Points, legend: Legend, lanes: tuple[int, int], kinds: tuple[int, int], has_buses: bool
) -> Section:
    """`kinds` are those that can pass from end to end."""
    ahead, back = (
        _usual_half(line[(line[:, count] > 0) | (not lanes[way]), column], legend, lanes[way])
        for way, (count, column) in enumerate(((AHEAD, HALF_AHEAD), (BACK, HALF_BACK)))
    )
    lane_m = max(half.lane_m for half in (ahead, back) if half.lanes)
    halves = _for_kinds(ahead, *kinds), _for_kinds(back, *kinds[::-1])
    streets = [legend.streets[index] for index in line[:, STREET].astype(int).tolist()]
    has_buses |= any(half.has_bus_lane for half in halves)
    design = "bus" if has_buses else _usual([street.design_vehicle for street in streets])
    centre = None
    if all(lanes):
        median_m = float(np.median(line[:, APART])) - sum(lanes) * lane_m / 2
        centre = _centre(median_m, _usual([street.has_turn_lane for street in streets]), halves)
    return with_lanes_of(Section(halves, centre, design), lane_m)


def _usual(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]


def _usual_half(numbers: Points, legend: Legend, count: int) -> Half:
    """Trait by trait, since a parking lane and a cycle lane seldom start at one place."""
    counts = Counter(numbers.astype(int).tolist())

    def usual(trait: Callable[[Half], Any], otherwise: Any = None) -> Any:
        votes = Counter[Any]()
        for number, rows in counts.items():
            votes[trait(legend.halves[number])] += rows
        return next((value for value, _ in votes.most_common() if value != "unfit"), otherwise)

    has_cycle_lane = usual(lambda half: bool(half.cycle_lane))
    return Half(
        lanes=usual(lambda h: h.lanes if len(h.lanes) == count else "unfit", (ALL_KINDS,) * count),
        lane_m=usual(lambda half: half.lane_m),
        speed_kmh=usual(lambda half: half.speed_kmh),
        limits_kmh=usual(lambda half: half.limits_kmh),
        cycle_lane=usual(lambda half: half.cycle_lane or "unfit") if has_cycle_lane else None,
        has_parking=usual(lambda half: half.has_parking),
        sidewalk_m=usual(lambda half: half.sidewalk_m),
    )


def _for_kinds(half: Half, kinds: int, other_kinds: int) -> Half:
    """With a strip for each kind that can pass, and none for a kind that cannot."""
    cycle_lane = half.cycle_lane
    if not half.lanes and kinds:
        cycle_lane = (cycle_lane or CycleLane(CONTRAFLOW_M, False))._replace(is_opposed=False)
    elif not half.lanes:
        is_used = cycle_lane and cycle_lane.is_opposed and other_kinds & BICYCLES
        cycle_lane = cycle_lane if is_used and other_kinds & MOTOR else None
    elif not kinds & MOTOR and other_kinds & MOTOR:
        return half._replace(lanes=(), cycle_lane=CycleLane(CYCLE_LANE_M, False))
    elif cycle_lane:
        is_used = kinds & BICYCLES and kinds & MOTOR
        cycle_lane = cycle_lane._replace(is_opposed=False) if is_used else None
    lanes = [lane & kinds for lane in half.lanes if lane & kinds & MOTOR]
    if half.lanes:
        lanes = _reserved_to_the_sides(lanes or [kinds])
        served = reduce(or_, lanes, BICYCLES * bool(cycle_lane))
        lanes[-1] |= kinds & ~served
    return half._replace(lanes=tuple(lanes), cycle_lane=cycle_lane)


def _reserved_to_the_sides(lanes: list[int]) -> list[int]:
    first = next((at for at, lane in enumerate(lanes) if lane & CARS), 0)
    return [*lanes[:first], *sorted(lanes[first:], key=lambda lane: not lane & CARS)]


def _centre(median_m: float, has_turn_lane: bool, halves: tuple[Half, Half]) -> FullStrip | None:
    if not all(half.lanes for half in halves):
        return None
    if median_m >= LEAST_MEDIAN_M:
        return FullStrip("median", round(min(median_m, WIDTHS_M["median"][2]), 1))
    is_open = all(half.lanes[0] & CARS for half in halves)
    return FullStrip("turn_lane", LANE_WIDTH_M) if has_turn_lane and is_open else None


def with_lanes_of(section: Section, lane_m: float, kinds: int = ALL_KINDS) -> Section:
    """No narrower than its design vehicle, or its parking, needs."""
    design = DESIGN_KINDS[section.design_vehicle]
    used = [lane & design or lane for half in section.halves for lane in half.lanes]
    least_m = VEHICLE_KINDS[longest_of(reduce(or_, used))].width_m + LANE_SLACK_M
    if any(half.has_parking or half.has_bus_lane for half in section.halves):
        least_m = max(least_m, LEAST_BESIDE_PARKING_M)
    lane_m = round(max(lane_m, least_m), 2)
    kinds &= kinds_fitting(lane_m)
    ahead, back = (
        half._replace(lanes=tuple(lane & kinds or lane for lane in half.lanes), lane_m=lane_m)
        for half in section.halves
    )
    centre = FullStrip("turn_lane", lane_m) if section.has_turn_lane else section.centre
    return section._replace(halves=(ahead, back), centre=centre)


@cache
def suited_to(section: Section, bend_m: int) -> Section:
    """Round a tight bend, what is larger than the design vehicle is barred, and the lanes widen."""
    kinds = DESIGN_KINDS[section.design_vehicle]
    widest_m = WIDEST_ON_BEND_M if section.design_vehicle == "bus" else LANE_WIDTH_M
    while section.least_bend_m + section.half_width_m > bend_m:
        suited = with_lanes_of(section, section.lane_m, kinds)
        if suited == section:
            suited = with_lanes_of(section, section.lane_m + WIDENING_M)
            if suited.lane_m > widest_m or suited.least_bend_m >= section.least_bend_m:
                break
        section = suited
    return section


@cache
def _roadway(section: Section) -> Strips:
    ahead, back = section.halves
    centre = [section.centre] if section.centre else []
    return (*[*_outward(back, ahead, -1)][::-1], *centre, *_outward(ahead, back, 1))


def beside_lanes_m(half: Half) -> float:
    """The width of its parking and its cycle lane."""
    return sum(strip.width_m for strip in _outward(half, half, 1)) - len(half.lanes) * half.lane_m


def _outward(half: Half, other: Half, direction: int) -> Iterator[FullStrip]:
    for lane in half.lanes:
        names = tuple(names_of(lane))
        yield FullStrip(
            "bus_lane" if lane & MOTOR == BUSES else "lane", half.lane_m, direction, names
        )
    # Those who park cross the reserved lanes on their way, and can cross only one.
    inward = half.lanes[::-1] or other.lanes
    crossed = next((at for at, lane in enumerate(inward) if lane & CARS), 2)
    is_in_reach = crossed == 0 or (crossed == 1 and inward[0] & MOTOR == BUSES)
    parking = [FullStrip("parking", PARKING_M)] * (half.has_parking and is_in_reach)
    if not (cycle_lane := half.cycle_lane):
        yield from parking
        return
    width_m, is_track, is_opposed = cycle_lane
    cycling = FullStrip("cycle_lane", width_m, direction * (-1 if is_opposed else 1), ("bicycle",))
    if is_track or crossed or not (half.lanes or is_opposed):
        yield from (*parking, *[FullStrip("buffer", TRACK_BUFFER_M)] * is_track, cycling)
    else:
        yield from (cycling, *parking)
