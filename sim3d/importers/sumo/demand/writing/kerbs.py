"""The stretches of a route at whose kerb a vehicle could stand."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import shapely

from sim3d.importers.sumo.streets.places import Document, Drive, Streets
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.schema import VERSION
from sim3d.level.timetable import Departures
from sim3d.network.diagnosis import diagnose
from sim3d.network.junctions.turns import Turn
from sim3d.network.roads.legs import Leg, ShapeCache
from sim3d.network.tables.transit import BUS_CHANGE_M, CLEARING_M
from sim3d.network.vehicle_kinds import BUS, LONGEST_M

FARTHEST_M = 200.0  # that a stop is moved
BY_DRIVEWAY_M = LONGEST_M + 10.0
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

    def __init__(self, streets: Streets) -> None:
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
        stretches = []
        for step, (before, leg, after) in enumerate(
            zip([None, *driven], driven, [*driven[1:], None], strict=False)
        ):
            lane = next((at for at, each in enumerate(leg.far.lanes) if each.kinds >> BUS & 1), 0)
            line = shapely.LineString(leg.between_lines(leg.outbound_m(lane)) * (1, leg.hand))
            first_m = _room_m(
                [turn.exit_lane - lane for turn in turns[before, leg]] if before else []
            )
            last_m = _room_m(
                [turn.entry_lane - lane for turn in turns[leg, after]] if after else []
            )
            first_m = first_m if before else self._driveway_m(drive.gate, line, 0.0, BY_DRIVEWAY_M)
            last_m = line.length - last_m
            last_m = last_m if after else self._driveway_m(drive.to, line, last_m, -BY_DRIVEWAY_M)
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


def _room_m(lanes_apart: list[int]) -> float:
    changes = min(map(abs, lanes_apart), default=0)
    return CLEARING_M + changes * BUS_CHANGE_M if changes else 0.0
