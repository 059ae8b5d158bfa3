"""The routes file under construction, and what all who are in it share."""

import random
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

from sim3d.exporters.sumo.documents import CLASSES, add, element
from sim3d.exporters.sumo.driving import Driving, Route
from sim3d.exporters.sumo.net import Net, Place
from sim3d.level.schema import Driven
from sim3d.level.timetable import VehicleType
from sim3d.network.vehicle_kinds import BICYCLE, CAR, HEADWAY_S, VEHICLE_KINDS

KINDS = {kind.name: index for index, kind in enumerate(VEHICLE_KINDS)}


class Demand:
    def __init__(self, net: Net, seconds: float, seed: int) -> None:
        self.net, self.level, self.tables = net, net.level, net.tables
        self.seconds, self.chance = seconds, random.Random(seed)
        self.document = Element("routes")  # types and routes, which come before any departure
        self.lost = Counter[str]()  # who is left out, and why
        self._departures: list[tuple[float, Element]] = []
        self._gates = {name: row for row, name in enumerate(self.level.gates)}
        self._ways = {way: row for row, way in enumerate(net.network.ways)}
        self._mixes: dict[tuple[float, ...], str] = {}
        self.driving = self._driving_by_kind()
        for name in KINDS:
            self._add_type(name, VehicleType.model_construct(kind=name))
        for name, own in self.level.vehicle_types.items():
            self._add_type(name, own)

    def _driving_by_kind(self) -> list[Driving]:
        known: dict[bytes, Driving] = {}
        open_to = [*(each.kinds for each in self.net.passages.values()), *self.tables.lane_access]
        keys = [bytes(int(kinds) >> kind & 1 for kinds in open_to) for kind in KINDS.values()]
        for kind, key in enumerate(keys):
            known[key] = known.get(key) or Driving(self.net, kind, self.chance)
        return [known[key] for key in keys]

    def _add_type(self, name: str, own: VehicleType) -> None:
        kind, drivers = VEHICLE_KINDS[KINDS[own.kind]], self.level.drivers
        acceleration_mps2, headway_s = kind.acceleration_mps2, None
        if KINDS[own.kind] != BICYCLE:  # a level calibrates only its drivers
            usual_mps2 = VEHICLE_KINDS[CAR].acceleration_mps2
            acceleration_mps2 *= (drivers.acceleration_mps2 or usual_mps2) / usual_mps2
            headway_s = drivers.headway_s or HEADWAY_S
        add(
            *(self.document, "vType"),
            id=name,
            vClass=CLASSES[own.kind][0],
            length=kind.length_m,
            width=kind.width_m,
            accel=own.acceleration_mps2 or acceleration_mps2,
            tau=own.headway_s or headway_s,
            desiredMaxSpeed=own.top_speed_kmh and own.top_speed_kmh / 3.6,
            speedFactor=own.speed_factor,
            speedDev=own.speed_spread if own.speed_factor else None,
        )

    def type_of(self, shares: dict[int, float]) -> str:
        """A kind's own, or a mix of several."""
        names = [VEHICLE_KINDS[kind].name for kind in shares]
        if len(names) == 1:
            return names[0]
        if (key := (*shares, *shares.values())) not in self._mixes:
            self._mixes[key] = name = f"mix.{len(self._mixes)}"
            odds = list(shares.values())
            add(self.document, "vTypeDistribution", id=name, vTypes=names, probabilities=odds)
        return self._mixes[key]

    def depart(self, time_s: float, tag: str, **values: Any) -> Element:
        """A vehicle or a person; or a flow, which begins then."""
        start = {"begin" if tag.lower().endswith("flow") else "depart": float(time_s)}
        self._departures.append((time_s, element(tag, id=values.pop("id"), **start, **values)))
        return self._departures[-1][1]

    def finished(self) -> Element:
        """SUMO reads it as it runs, so it must be in order of time."""
        self.document.extend(each for _, each in sorted(self._departures, key=lambda e: e[0]))
        return self.document

    def way_in(self, gate: str) -> int:
        return int(self.tables.gates["entry_way"][self._gates[gate]])

    def way_out(self, gate: str) -> int:
        return int(self.tables.gates["exit_way"][self._gates[gate]])

    def driveway(self, gate: str | None) -> Place | None:
        if gate is None or not self.level.gates[gate].road:
            return None
        return self.net.place_at(self.way_in(gate), self.level.gates[gate].at)

    def ways_of(self, stream: Driven) -> Route:
        """Of a fixed route, less the roads inside junctions that act as one."""
        steps = zip(stream.route, self.level.places_along(stream), strict=True)
        return [self._ways[step] for step in steps if step in self._ways]

    def edges(self, kind: int, route: Route, start: str, end: str | None) -> list[str]:
        """From one gate to another. A driveway may lie beyond the first edge of its way."""
        edges, edges_of = self.driving[kind].edges(route), self.net.streets.edges_of
        if place := self.driveway(end):
            last = edges_of[route[-1]]
            edges = edges[: len(edges) - len(last) + last.index(place.edge) + 1]
        if place := self.driveway(start):
            edges = edges[min(edges_of[route[0]].index(place.edge), len(edges) - 1) :]
        return edges

    def ends(self, start: str, end: str | None) -> dict[str, Any]:
        """How a vehicle sets out, and where it stops."""
        first, last = self.driveway(start), self.driveway(end)
        return {
            "departLane": "first" if first else "best",
            "departPos": first and first.along_m,
            "departSpeed": None if first else "max",
            "arrivalPos": last and last.along_m,
        }
