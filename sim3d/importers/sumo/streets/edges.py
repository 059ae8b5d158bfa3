"""Each of SUMO's edges as a one-way street: its lanes, who may use them, and where they lie."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import pairwise
from operator import or_
from typing import Any

import numpy as np

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.importers.road_graph.street import MOTORWAY, TERTIARY, CycleLane, Half, Street
from sim3d.importers.text import one_line
from sim3d.level.fields import MAX_LANES
from sim3d.level.road import WIDTHS_M
from sim3d.network.vehicle_kinds import BICYCLES, BUS, CARS, HEAVY, MOTOR, TRUCK, kinds_named

KINDS_BY_CLASS = {"passenger": CARS, "truck": 1 << TRUCK, "bus": 1 << BUS, "bicycle": BICYCLES}
LIMITS_KMH = (10.0, 130.0)
WIDEST_LANE_M = 4.5
MOTORWAY_FROM_KMH = 85
BUSY_TRIPS = 500
MOST_NAME = 100

Trips = Mapping[tuple[tuple[str, ...], str], float]  # how many, by their edges and their kind


@dataclass
class Usage:
    """What the trips ask of the network."""

    trips: Counter[str] = field(default_factory=Counter)  # by edge
    kinds: dict[str, int] = field(default_factory=dict)  # by edge
    turns: dict[tuple[str, str], int] = field(default_factory=dict)  # the kinds, by two edges
    stops: Container[str] = ()  # the edges at which buses call

    @classmethod
    def of(cls, trips: Trips, stops: Container[str]) -> "Usage":
        usage = cls(stops=stops)
        for (edges, name), count in trips.items():
            kinds = CARS if kinds_named([name]) & CARS else kinds_named([name])
            for edge in edges:
                usage.trips[edge] += int(np.ceil(count))
                usage.kinds[edge] = usage.kinds.get(edge, 0) | kinds
            for pair in pairwise(edges):
                usage.turns[pair] = usage.turns.get(pair, 0) | kinds
        return usage


@dataclass(frozen=True, eq=False)
class Carriageway:
    edge: Any  # sumolib's
    lanes: dict[Any, int]  # the kinds for each that vehicles use, from the kerb inward

    @property
    def kinds(self) -> int:
        return reduce(or_, self.lanes.values())

    @property
    def general_lanes(self) -> list[Any]:
        return [lane for lane, kinds in self.lanes.items() if kinds & CARS]

    @property
    def driven_lanes(self) -> dict[Any, int]:
        """All but its cycle lane, unless it has no other."""
        return {lane: kinds for lane, kinds in self.lanes.items() if kinds & MOTOR} or self.lanes

    def middle_line(self) -> Points:
        """Of its driven lanes, in the network's coordinates."""
        shapes = [np.array(lane.getShape(), float) for lane in self.driven_lanes]
        shares = np.linspace(0, 1, 2 + int(polyline.length(shapes[0])))
        return np.mean(
            [polyline.points_at(shape, shares * polyline.length(shape)) for shape in shapes], axis=0
        )


def carriageway_of(edge: Any, usage: Usage) -> Carriageway | None:
    """None for one that is no road for cars or buses, unless a trip takes it."""
    needed = usage.kinds.get(edge.getID(), 0)
    lanes = {lane: kinds_on(lane) for lane in edge.getLanes()}
    allowed = reduce(or_, lanes.values(), 0)
    if not (needed or allowed & MOTOR) or not lanes:
        return None
    # Taxis, vans and others with rights of their own are simulated as one of our kinds.
    if missing := needed & ~allowed:
        widest = [lane for lane in lanes if lanes[lane] & MOTOR]
        for lane in widest or [max(lanes, key=lambda lane: len(lane.getPermissions()))]:
            lanes[lane] |= missing
    return Carriageway(edge, {lane: kinds for lane, kinds in lanes.items() if kinds})


def kinds_on(part: Any) -> int:
    """Of a lane or a connection."""
    return sum(kinds for name, kinds in KINDS_BY_CLASS.items() if part.allows(name))


def street_of(index: int, way: Carriageway, usage: Usage, is_ring: bool, layer: float) -> Street:
    edge, half = way.edge, _half_of(way)
    trips = usage.trips[edge.getID()]
    is_walked = edge.allows("pedestrian") or edge.getID() in usage.stops
    is_heavy = usage.kinds.get(edge.getID(), 0) & HEAVY or len(half.lanes) > 1
    return Street(
        way=index,
        name=one_line(edge.getName())[:MOST_NAME].strip(),
        rank=_rank(half, trips, is_walked),
        is_link=edge.getType().endswith("_link"),
        is_roundabout=is_ring,
        design_vehicle="bus" if is_heavy or half.has_bus_lane else "truck",
        halves=(half, half._replace(lanes=(), cycle_lane=None)),
        kinds=(way.kinds, 0),
        layer=layer,
        sidewalks=(is_walked, is_walked),
        is_exact=True,
    )


def _rank(half: Half, trips: int, is_walked: bool) -> int:
    """Only a street that no trip takes is low enough to be given up for room."""
    if half.speed_kmh > MOTORWAY_FROM_KMH and len(half.lanes) > 1 and not is_walked:
        return MOTORWAY
    return (TERTIARY if trips else 1) + (len(half.lanes) > 1) + (trips > BUSY_TRIPS)


def _half_of(way: Carriageway) -> Half:
    driven = way.driven_lanes
    cycled = [lane for lane in way.lanes if lane not in driven]
    walked = [lane for lane in way.edge.getLanes() if lane.getPermissions() == {"pedestrian"}]
    lane_m = float(np.mean([lane.getWidth() for lane in driven]))
    return Half(
        lanes=tuple(driven.values())[::-1][:MAX_LANES],
        lane_m=min(_width_m("lane", lane_m), WIDEST_LANE_M),
        speed_kmh=float(np.clip(round(3.6 * max(lane.getSpeed() for lane in driven)), *LIMITS_KMH)),
        cycle_lane=CycleLane(_width_m("cycle_lane", cycled[0].getWidth()), False)
        if cycled
        else None,
        sidewalk_m=_width_m("sidewalk", walked[0].getWidth()) if walked else 0.0,
    )


@cache
def _width_m(strip: Any, width_m: float) -> float:
    least_m, _, most_m = WIDTHS_M[strip]
    return round(min(max(width_m, least_m), most_m), 2)
