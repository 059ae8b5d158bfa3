"""Streams from gate to gate, no heavier than the roads and junctions on their way usually carry."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from sim3d.importers.osm.demand.activity import Activity
from sim3d.importers.osm.demand.population import cycling_share, motor_mix
from sim3d.importers.road_graph.passes import Fitted
from sim3d.importers.road_graph.street import MOTORWAY
from sim3d.network.junctions.shaping import BuiltJunction
from sim3d.network.roads.legs import Leg
from sim3d.network.tables.demand import Gates
from sim3d.network.tables.rows import Side
from sim3d.network.vehicle_kinds import BICYCLE, CAR, CARS, SUV, TRUCK

# Vehicles an hour in each lane, by the rank of its road's class.
PER_LANE_HOUR = (5, 15, 120, 200, 260, 320, 900)
BUSY_LANES = 2  # more than these add little at such an hour
SLIP_ROAD_PER_HOUR = 250
ROAD_TAKES = 1.5  # times that, away from the gates
# In all, an hour. A signal's is for the busiest lane of each road, and for a cycle of a minute.
JUNCTION_TAKES, SIGNAL_TAKES, USUAL_CYCLE_S = 700.0, 550.0, 60.0
TURN_SHARE = 0.8  # of that, for those who turn
BUSTLE_TAKES = 0.3  # the share that goes to people and cyclists, in a town centre
TURN_S = 8.0
MOST_GOALS = 6
THINNINGS = 4

Document = dict[str, Any]


class Trips(NamedTuple):
    start: str  # gates
    goal: str
    per_hour: float


def through_traffic(fitted: Fitted, activity: Activity) -> list[Document]:
    gates, router = Gates(fitted.level, fitted.streets.tables), _Router(fitted, activity)
    driven = router.thinned(list(_wished(router, gates, CAR)))
    streams = []
    for start, goals in _by_gate(driven).items():
        able = [kind for kind in (CAR, SUV, TRUCK) if goals.keys() <= gates.driven_to(start, kind)]
        streams.append(_stream(start, goals, motor_mix(sum(1 << kind for kind in able))))
    share = cycling_share(activity) / 2
    ridden = [
        each._replace(per_hour=each.per_hour * share) for each in _wished(router, gates, BICYCLE)
    ]
    streams += [_stream(start, goals, {"bicycle": 1}) for start, goals in _by_gate(ridden).items()]
    return [stream for stream in streams if stream["per_hour"]]


def _stream(gate: str, goals: dict[str, float], mix: dict[str, float]) -> Document:
    shares = {goal: max(round(per_hour, 1), 0.1) for goal, per_hour in goals.items()}
    return {"gate": gate, "per_hour": round(sum(goals.values())), "to": shares, "mix": mix}


def _by_gate(trips: list[Trips]) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for start, goal, per_hour in trips:
        found.setdefault(start, {})[goal] = per_hour
    return found


def _wished(router: "_Router", gates: Gates, kind: int) -> Iterator[Trips]:
    """Towards the greatest roads out. No more come in than those would usually carry."""
    draws = {
        name: router.usual_flow(leg, kind) for name, leg in router.gates.items() if leg.lanes_in
    }
    for start, leg in router.gates.items():
        onward = gates.driven_to(start, kind) - {start} if leg.far.lanes_in else set()
        goals = sorted(onward, key=lambda goal: (-draws[goal], goal))[:MOST_GOALS]
        drawn = sum(draws[goal] for goal in goals)
        for goal in goals:
            yield Trips(
                start, goal, min(router.usual_flow(leg.far, kind), drawn) * draws[goal] / drawn
            )


class _Router:
    """A leg stands for the traffic that comes in by it."""

    def __init__(self, fitted: Fitted, activity: Activity) -> None:
        diagnosis, self._edges = fitted.diagnosis, activity.edges
        self._legs, self._cycles_s = diagnosis.legs, diagnosis.cycles_s
        self._bustle = activity.bustle()
        self._index = {leg: at for at, leg in enumerate(self._legs)}
        self._junction_at = {leg: each for each in diagnosis.junctions for leg in each.legs}
        self.gates = {leg.place: leg for leg in self._legs if not leg.spec}
        turns = (turn for each in diagnosis.junctions for turn in each.turns)
        times_s = {
            (self._index[turn.entry], self._index[turn.exit.far]): turn.exit.length_m
            / turn.exit.far.speed_limit_mps
            + TURN_S
            for turn in turns
            if turn.kinds >> CAR & 1
        }
        pairs = np.reshape(list(times_s), (-1, 2)).astype(np.int32)
        self._links = csr_array(
            (list(times_s.values()), tuple(pairs.T)), shape=(len(self._legs),) * 2
        )

    def usual_flow(self, leg: Leg, kind: int = CAR) -> float:
        street = self._edges[leg.road].street
        if kind == BICYCLE:  # they like a cycle lane as much as a main road
            has_own = any(lane.kinds == 1 << BICYCLE for lane in leg.lanes)
            return PER_LANE_HOUR[max(min(street.rank, 4), 3 * has_own)]
        lanes = sum(lane.is_general and not lane.pocket_m for lane in leg.lanes)
        per_hour = PER_LANE_HOUR[street.rank] * min(max(lanes, 1), BUSY_LANES)
        return min(per_hour, SLIP_ROAD_PER_HOUR) if street.is_link else per_hour

    def thinned(self, trips: list[Trips]) -> list[Trips]:
        """Each stream is thinned by the overload of the worst place on its quickest way."""
        burdens = [self._burdens(route) for route in self._routes(trips)]
        flows = [each.per_hour for each in trips]
        for _ in range(THINNINGS):
            loads = Counter[Hashable]()
            for flow, own in zip(flows, burdens, strict=True):
                loads.update({place: flow * share for place, share in own.items()})
            flows = [
                flow / max(1.0, *(loads[place] for place in own))
                for flow, own in zip(flows, burdens, strict=True)
            ]
        return [each._replace(per_hour=flow) for each, flow in zip(trips, flows, strict=True)]

    def _routes(self, trips: list[Trips]) -> Iterator[list[Leg]]:
        """Each route is listed from its end to its start."""
        starts = {gate: self._index[self.gates[gate].far] for gate, _, _ in trips}
        before = {
            gate: dijkstra(self._links, indices=row, return_predecessors=True)[1]
            for gate, row in starts.items()
        }
        for start, goal, _ in trips:
            rows = [self._index[self.gates[goal]]]
            while before[start][rows[-1]] >= 0:
                rows.append(before[start][rows[-1]])
            yield [self._legs[row] for row in rows]

    def _burdens(self, route: list[Leg]) -> dict[Hashable, float]:
        """The share of each road and junction that one vehicle an hour takes."""
        found: dict[Hashable, float] = {
            leg: 1 / (ROAD_TAKES * self.usual_flow(leg)) for leg in route
        }
        for onward, leg in pairwise(route):
            if takes := self._takes(self._junction_at[leg], leg, onward.far):
                found[self._junction_at[leg]] = 1 / takes
        return found

    def _takes(self, junction: BuiltJunction, entry: Leg, way_out: Leg) -> float | None:
        """Vehicles an hour, if all made one movement. None where streams only merge or part."""
        turns = [
            t for t in junction.turns if (t.entry, t.exit) == (entry, way_out) and t.kinds & CARS
        ]
        lanes = min(len({turn.entry_lane for turn in turns}), BUSY_LANES)
        share = lanes * (1 - BUSTLE_TAKES * self._bustle)
        if junction in self._cycles_s:
            share *= 1.0 if turns[0].side == Side.STRAIGHT else TURN_SHARE
            return SIGNAL_TAKES * share * min(USUAL_CYCLE_S / self._cycles_s[junction], 1)
        is_crossed = (
            len(junction.legs) > 2 and sum(bool(leg.general_lanes) for leg in junction.legs) > 1
        )
        if self._edges[entry.road].street.rank == MOTORWAY or not (
            is_crossed or junction.crosswalks
        ):
            return None
        return JUNCTION_TAKES * share / math.sqrt(len(junction.specs))
