"""The stretches of a route at whose kerb a vehicle could stand."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import shapely

from sim3d.geometry import polyline
from sim3d.importers.sumo.streets.fitted import FittedStreets
from sim3d.importers.sumo.streets.places import Document, Drive
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.schema import VERSION
from sim3d.level.timetable import Departures
from sim3d.network.diagnosis import diagnose
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg, ShapeCache
from sim3d.network.tables.lane_graph import BUS_CHANGE_M, BUS_CLEARING_M
from sim3d.network.vehicle_kinds import BUS, LONGEST_M

FARTHEST_M = 200.0  # that a stop is moved
MOVED_M = 50.0  # a stop that moves farther is reported
BY_DRIVEWAY_M = LONGEST_M + 10.0
SWERVE_M = 22.0  # that a bus needs beside its stop, besides its changes of lane
OTHER_WAY_M = 60.0  # the far side of the street counts as so much farther off


class Stretch(NamedTuple):
    """Of one road of a route. Distances run along its kerb lane."""

    step: int
    leg: Leg  # that the vehicle leaves by
    line: shapely.LineString
    first_m: float
    last_m: float
    wanted_m: float = 0.0
    apart_m: float = 0.0  # from the place that was asked for

    def point_at(self, along_m: float) -> list[float]:
        point = self.line.interpolate(along_m)
        return [round(point.x, 1), round(point.y, 1)]


class Kerbs:
    """The streets are shaped when they are first asked about, as most scenarios have no stops."""

    def __init__(self, streets: FittedStreets) -> None:
        self.streets, self.shapes = streets, ShapeCache()

    def level_with(self, keys: Document) -> Level:
        return level_from_document({"version": VERSION} | self.streets.document | keys, "level")

    @cached_property
    def level(self) -> Level:
        return self.level_with({})

    @cached_property
    def _parts(self) -> tuple[dict[tuple[str, str], Leg], dict[tuple[Leg, Leg], list[Turn]]]:
        found, turns = diagnose(self.level, self.shapes), defaultdict(list)
        for turn in (turn for junction in found.junctions for turn in junction.turns):
            if turn.kinds >> BUS & 1:
                turns[turn.entry.far, turn.exit].append(turn)
        return {(leg.road, leg.far.place): leg for leg in found.legs}, turns

    def along(self, drive: Drive) -> list[Stretch]:
        """Each leaves room to change lane, from the turn before it and for the turn after."""
        legs, turns = self._parts
        trip = Departures.model_construct(gate=drive.gate, route=list(drive.route), at_s=[])
        ways = zip(drive.route, self.level.places_along(trip), strict=True)
        driven = [leg for way in ways if (leg := legs.get(way)) and not leg.is_internal]
        usable, stretches = _leading_on(driven, turns), []
        for step, leg in enumerate(driven):
            lane = next((at for at, each in enumerate(leg.far.lanes) if each.kinds >> BUS & 1), 0)
            line = shapely.LineString(leg.between_lines(leg.outbound_m(lane)) * (1, leg.hand))
            first_m = self._driveway_m(drive.gate, line, 0.0, BY_DRIVEWAY_M)
            last_m = self._driveway_m(drive.to, line, line.length, -BY_DRIVEWAY_M)
            if step:
                first_m = _room_m([turn.exit_lane - lane for turn in usable[step - 1]])
            if step < len(usable):
                last_m = line.length - _room_m([turn.entry_lane - lane for turn in usable[step]])
            stretches.append(Stretch(step, leg, line, first_m, last_m))
        return stretches

    def near(self, stretches: list[Stretch], edge: str, along_m: float) -> Iterator[Stretch]:
        """Those within reach of a place on an edge, with their nearest points to it."""
        spot = shapely.Point(self.streets.point_of(edge, along_m))
        own = self.streets.beside(edge, along_m)
        for stretch in (each for each in stretches if each.first_m <= each.last_m):
            wanted_m = min(max(stretch.line.project(spot), stretch.first_m), stretch.last_m)
            apart_m = spot.distance(stretch.line.interpolate(wanted_m))
            is_opposite = own and (own.road, own.towards) == (stretch.leg.road, stretch.leg.place)
            if apart_m < FARTHEST_M:
                apart_m += OTHER_WAY_M * bool(is_opposite)
                yield stretch._replace(wanted_m=wanted_m, apart_m=apart_m)

    def _driveway_m(
        self, name: str, line: shapely.LineString, usual_m: float, by_m: float
    ) -> float:
        gate = self.level.gates[name]
        return line.project(shapely.Point(gate.at)) + by_m if gate.road else usual_m


def _leading_on(driven: list[Leg], turns: dict[tuple[Leg, Leg], list[Turn]]) -> list[list[Turn]]:
    """From each road to the next, the turns after which a bus can keep to the route."""
    usable: list[list[Turn]] = []
    for before, leg in reversed(list(pairwise(driven))):
        most = max(polyline.length(leg.between_lines(0.0)) - BUS_CLEARING_M, 0) // BUS_CHANGE_M
        onward = [turn.entry_lane for turn in usable[-1]] if usable else []
        own = turns[before, leg]
        near = [turn for turn in own if any(abs(turn.exit_lane - to) <= most for to in onward)]
        usable.append(near or own)
    return usable[::-1]


def _room_m(lanes_apart: list[int]) -> float:
    changes = min(map(abs, lanes_apart), default=0)
    return SWERVE_M + changes * BUS_CHANGE_M if changes else 0.0
