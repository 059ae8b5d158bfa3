"""People: the population, streams at the gates, and timetables. SUMO finds their ways."""

from collections import defaultdict
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from sim3d.exporters.sumo.demand import Demand
from sim3d.exporters.sumo.documents import add
from sim3d.exporters.sumo.traffic import flow_times, has_flow
from sim3d.level.demand import PedestrianArrivals
from sim3d.level.timetable import PedestrianDepartures
from sim3d.network.vehicle_kinds import PERSON_LENGTH_M, PERSON_WIDTH_M

WALKING_MPS, SLOW_MPS = 1.34, 0.78
FASTEST_MPS = 1.9
STROLL_M = 1000.0  # to the next place, for someone who wanders
DETOUR = 1.4  # a walk's length, over the straight line
SHORTEST_WALK_M = 50.0  # that a walk counts for, so that a tiny level has few of them
PLACES_TRIED = 32
NO_WAY = "whose sidewalks SUMO does not join up"

Point = tuple[float, float]
Spot = tuple[str, float]  # an edge, and a distance along it


class People:
    def __init__(self, demand: Demand) -> None:
        self._demand, self._net = demand, demand.net
        self._names = list(self._net.walkways)
        districts = defaultdict[str, list[int]](list)  # of walkways that lead to each other
        for row, name in enumerate(self._names):
            districts[self._net.walkable[name]].append(row)
        self._districts = {name: np.array(rows) for name, rows in districts.items()}
        self._trees: dict[str, shapely.STRtree] = {}
        self._chance = np.random.default_rng(demand.chance.getrandbits(32))

    def add_all(self) -> None:
        demand, level = self._demand, self._demand.level
        slow = float(level.population.slow)
        types = add(demand.document, "vTypeDistribution", id="people.mix")
        size = {"vClass": "pedestrian", "length": PERSON_LENGTH_M, "width": PERSON_WIDTH_M}
        for name, speed_mps, share in (("usual", WALKING_MPS, 1 - slow), ("slow", SLOW_MPS, slow)):
            add(types, "vType", id=f"people.{name}", desiredMaxSpeed=speed_mps, **size)
            types[-1].set("probability", f"{share:g}")
        if self._names:
            self._add_population()
        for index, stream in enumerate(level.pedestrian_arrivals):
            if has_flow(demand, stream):
                self._add_stream(stream, index)
        for index, timetable in enumerate(level.pedestrian_departures):
            self._add_timetable(timetable, f"pedestrian_departures.{index}")

    def _set_out(self, time_s: float, tag: str, name: str, start: Spot, **values: Any) -> Element:
        return self._demand.depart(
            time_s, tag, id=name, type="people.mix", departPos=start[1], **values
        )

    def _add_population(self) -> None:
        """Each walks from place to place for the whole run, on errands or not."""
        level, net, chance = self._demand.level, self._net, self._chance
        lengths_m = np.array([net.lengths_m[name] for name in self._names])
        middles = np.array([line.mean(axis=0) for line in net.walkways.values()])
        count, odds = level.population.pedestrians, lengths_m / lengths_m.sum()

        def spot(row: int) -> Spot:
            return self._names[row], int(10 * chance.random() * lengths_m[row]) / 10

        for number, row in enumerate(chance.choice(len(odds), count, p=odds).tolist()):
            has_errands, start = chance.random() < level.population.errands, spot(row)
            farthest_m = level.population.errand_m / DETOUR if has_errands else STROLL_M
            person = self._set_out(0, "person", f"people.{number}", start)
            left_m, rows = (
                FASTEST_MPS * self._demand.seconds,
                self._districts[net.walkable[start[0]]],
            )
            while left_m > 0 or not len(person):
                tried = rows[chance.integers(len(rows), size=PLACES_TRIED)]
                apart_m = np.hypot(*(middles[tried] - middles[row]).T)
                best = int(np.maximum(apart_m, farthest_m).argmin())  # the first within reach
                row, left_m = tried[best], left_m - max(apart_m[best], SHORTEST_WALK_M)
                may_ride = has_errands and level.bus_lines
                _add_walk(person, start, spot(row), modes="public" if may_ride else None)

    def _add_stream(self, stream: PedestrianArrivals, index: int) -> None:
        demand, gates = self._demand, list(self._demand.level.gates)
        row = demand.tables.streams[len(demand.level.arrivals) + index]
        starts = self._at_gate(stream.gate)
        starts = [spot for spot, shuns in zip(starts, row["shuns"], strict=True) if not shuns]
        goals = demand.tables.goals[row["first_goal"] :][: row["goal_count"]]
        for goal, share in goals.tolist():
            walks = [
                (start, end)
                for start in filter(None, starts)
                for end in filter(None, self._at_gate(gates[goal]))
                if self._net.walkable.connected(start[0], end[0])
            ]
            demand.lost[f"Streams of people {NO_WAY}"] += not walks
            for number, (start, end) in enumerate(walks):
                name = f"pedestrian_arrivals.{index}.{gates[goal]}.{number}"
                times = flow_times(demand, stream, share / len(walks))
                _add_walk(
                    self._set_out(stream.from_s, "personFlow", name, start, **times), start, end
                )

    def _at_gate(self, gate: str) -> list[Spot | None]:
        """The ends of its sidewalks: beside the traffic that leaves, and that which comes in."""
        streets = self._net.streets
        leg = next(leg for leg in streets.legs if leg.place == gate)
        leaving, coming = (streets.edges_of[streets.way_of[each]] for each in (leg.far, leg))
        return [
            (leaving[-1].name, self._net.lengths_m[leaving[-1].name])
            if leg.sidewalk_on_left
            else None,
            (coming[0].name, 0.0) if leg.sidewalk_on_right else None,
        ]

    def _nearest(self, at: Point, district: str) -> tuple[float, Spot]:
        """How far it is to a walkway of a district, and where on that."""
        rows, point = self._districts[district], shapely.Point(at)
        if district not in self._trees:
            self._trees[district] = shapely.STRtree(self._lines.geometries[rows])
        row = rows[self._trees[district].nearest(point)]
        line, name = self._lines.geometries[row], self._names[row]
        along_m = line.project(point, normalized=True) * self._net.lengths_m[name]
        return line.distance(point), (name, int(10 * along_m) / 10)

    @cached_property
    def _lines(self) -> shapely.STRtree:
        return shapely.STRtree([shapely.LineString(each) for each in self._net.walkways.values()])

    def _add_timetable(self, timetable: PedestrianDepartures, name: str) -> None:
        """As in the level, both ends and any bus stops lie in one district."""
        ends = timetable.start, timetable.end
        stops = [self._stop_edges[at] for ride in timetable.rides for at in (ride.start, ride.end)]
        nearest = (self._names[row] for row in self._lines.nearest(shapely.points(ends)))
        districts = sorted({self._net.walkable[edge] for edge in stops or nearest})
        if stops and len(districts) > 1:
            self._demand.lost[f"People {NO_WAY}"] += len(timetable.at_s)
            return
        choices = ([self._nearest(at, district) for at in ends] for district in districts)
        (_, start), (_, end) = min(choices, key=lambda pair: pair[0][0] + pair[1][0])
        for number, at_s in enumerate(timetable.at_s):
            person = self._set_out(at_s, "person", f"{name}.{number}", start)
            for ride in timetable.rides:
                add(person, "walk", from_=None if len(person) else start[0], busStop=ride.start)
                add(person, "ride", busStop=ride.end, lines=ride.line)
            _add_walk(person, start, end)

    @cached_property
    def _stop_edges(self) -> dict[str, str]:
        stops = zip(self._net.level.bus_stops, self._net.tables.stops, strict=True)
        return {
            name: self._net.place_on(stop["lane"], stop["along"]).edge.name for name, stop in stops
        }


def _add_walk(person: Element, start: Spot, end: Spot, modes: str | None = None) -> None:
    """Only a person's first says where it starts."""
    first, tag = None if len(person) else start[0], "personTrip" if modes else "walk"
    add(person, tag, from_=first, to=end[0], arrivalPos=end[1], modes=modes)
