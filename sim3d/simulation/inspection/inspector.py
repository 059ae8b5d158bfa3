"""Looks into one agent's state machine, or at one junction. It writes nothing."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sim3d.engine.measures.queues import QUEUED_MPS
from sim3d.jit import NONE, Record
from sim3d.machines.diagram import Diagram, Transition
from sim3d.machines.terms.readings import Aspect
from sim3d.machines.terms.signal import Interval
from sim3d.network.signals.timing import MIN_WALK_S
from sim3d.network.tables.rows import PLANS
from sim3d.simulation.inspection.route_preview import RoutePreview
from sim3d.simulation.loads import waiting_at_kerbs
from sim3d.simulation.observer import KIND_NAMES
from sim3d.simulation.simulation import Simulation
from sim3d.simulation.snapshot import Floats


class MachineState(NamedTuple):
    chart: Diagram
    state: str
    seconds_in_state: float
    last: Transition | None
    percepts: dict[str, bool]  # those that the chart reads, and the comparisons just made
    routine: str = ""  # the state that it will resume, or is in
    memory: Mapping[str, float] = {}


class Agent(NamedTuple):
    id: int
    kind: str
    machine: MachineState
    reason: str
    blocked_by: int  # an id, or -1
    on_bus: int  # the id of the vehicle that a person rides in, or -1


class Queue(NamedTuple):
    """Those who wait now on one road into a junction, or to cross one."""

    road: str
    length: int
    longest_s: float


class Ring(NamedTuple):
    machine: MachineState
    left_s: float  # of the present state, unless a detector or a command changes it


class Signals(NamedTuple):
    rings: tuple[Ring, ...]
    plans: tuple[str, ...]  # that it can run
    next_plan: str


class Junction(NamedTuple):
    name: str  # junctions that act as one go by one name
    vehicles: list[Queue]
    people: list[Queue]
    signals: Signals | None


class Inspector:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._network = simulation, simulation.network
        self._world, self._observer = simulation._world, simulation._observer
        self._routes = RoutePreview(self._world, self._network.hand)
        self._charts = simulation._charts

    @property
    def charts(self) -> list[Diagram]:
        return list(self._charts.diagrams.values())

    def agent(self, agent: int) -> Agent | None:
        """None once it has left. Someone on a bus has not."""
        found = self._find(agent)
        if found is None:
            return None
        kind, row = found
        rides = kind == "pedestrian" and row["vehicle"] != NONE
        return Agent(
            agent,
            kind,
            self._machine(row["machine"]),
            self._simulation.explain(agent).partition(": ")[2],
            int(row["machine"]["blocked_by"]),
            int(self._world.vehicles["id"][row["vehicle"]]) if rides else NONE,
        )

    def route(self, agent: int) -> Floats:
        """Rows of x, y and z: the way that it means to go, as far as that is settled or likely."""
        kind, row = self._find(agent) or ("", None)
        if row is None or (kind == "pedestrian" and row["vehicle"] != NONE):
            return np.zeros((0, 3))
        return self._routes.walk(row) if kind == "pedestrian" else self._routes.drive(row)

    def junction(self, name: str) -> Junction:
        network, name = self._network, self._network.joined[name]
        roads = {row: m.start for row, m in enumerate(network.movements) if m.junction == name}
        crosswalks = {
            row: road
            for row, (road, junction) in enumerate(network.crosswalks)
            if network.joined[junction] == name
        }
        vehicles, people = self._observer.vehicles(), self._observer.people()
        before_line = vehicles["along"] <= self._world.lanes["path"]["length"][vehicles["lane"]]
        queued = (vehicles["id"] != NONE) & (vehicles["speed"] < QUEUED_MPS) & before_line
        queued &= ~vehicles["is_off_lane"]
        waiting = people[waiting_at_kerbs(people)]
        return Junction(
            name,
            _queues(roads, vehicles["movement"][queued], vehicles["delay"][queued]),
            _queues(
                crosswalks, self._world.kerbs["crosswalk"][waiting["kerb"]], waiting["kerb_wait"]
            ),
            self._signals(network.controllers[name]) if name in network.controllers else None,
        )

    def kerb_waits(self) -> Floats:
        """How long each person who is waiting to cross has waited so far."""
        people = self._observer.people()
        return people["kerb_wait"][waiting_at_kerbs(people)]

    def countdowns(self) -> dict[str, float]:
        """The seconds left to finish crossing, for each pedestrian signal that is flashing."""
        world, left_s = self._world, {}
        for signal in np.flatnonzero(world.aspects == Aspect.FLASHING.value).tolist():
            state = world.controller_states[world.signals["controller"][signal]]
            ring = world.rings[world.signal_rings[signal]]
            phase = world.phases[ring["phase"]]
            is_in_yellow = ring["machine"]["behaviour"]["act"] == Interval.YELLOW  # with steps
            red_s = float(phase["all_red"]) * is_in_yellow
            left_s[self._network.signals[signal]] = self._left_s(state, ring) + float(red_s)
        return left_s

    def _find(self, agent: int) -> tuple[str, Record] | None:
        try:
            row, is_person = self._observer.row_of(agent)
        except ValueError:
            return None
        return "pedestrian" if is_person else KIND_NAMES[row["kind"]], row

    def _machine(self, machine: Record) -> MachineState:
        charts, name = self._charts, self._charts.chart_of(machine["state"])
        chart, holding = charts.diagrams[name], int(machine["percepts"] | machine["own_percepts"])
        read = {text for way in chart.transitions for text in way.guards}
        percepts = enumerate(charts.percepts_of[name])
        guards = {text: bool(holding >> bit & 1) for bit, text in percepts if text in read}
        for bit, text in enumerate(charts.tests_of[name]):
            if machine["tested"] >> bit & 1:
                guards[text] = bool(machine["passed"] >> bit & 1)
        state, ticks = charts.state_names[machine["state"]], machine["ticks"]
        last = None if machine["rule"] == NONE else charts.transitions[machine["rule"]]
        return MachineState(
            chart,
            state,
            self._observer.time_of(ticks),
            last and last._replace(dest=state),
            guards,
            "" if machine["routine"] == NONE else charts.state_names[machine["routine"]],
            dict(zip(charts.memory_of[name], machine["memory"].tolist(), strict=False)),
        )

    def _signals(self, index: int) -> Signals:
        row, state = self._world.controllers[index], self._world.controller_states[index]
        plans = tuple(plan for plan, count in zip(PLANS, row["phase_counts"], strict=True) if count)
        rings = tuple(
            Ring(self._machine(ring["machine"]), self._left_s(state, ring))
            for ring in self._world.rings[row["first_ring"] :][: row["ring_count"]]
        )
        return Signals(rings, plans, PLANS[state["next_plan"]])

    def _left_s(self, state: Record, ring: Record) -> float:
        phase, elapsed_s = self._world.phases[ring["phase"]], ring["phase_time"]
        lasted_s = self._observer.time_of(ring["machine"]["ticks"])
        left_s = {
            Interval.HEAD_START: phase["head_start"] - elapsed_s,
            Interval.WALK: (phase["walk"] if state["forced"] == NONE else MIN_WALK_S) - elapsed_s,
            Interval.GREEN: ring["green_ends"] - elapsed_s,
            Interval.FLASHING: phase["flashing"] - lasted_s,
            Interval.YELLOW: phase["yellow"] - lasted_s,
            Interval.ALL_RED: 0.0 if ring["is_resting"] else phase["all_red"] - lasted_s,
        }[Interval(ring["machine"]["behaviour"]["act"])]
        return max(float(left_s), 0.0)


def _queues(roads: dict[int, str], rows: np.ndarray, waits_s: Floats) -> list[Queue]:
    by_road = defaultdict[str, list[float]](list)
    for row, road in roads.items():
        by_road[road] += waits_s[rows == row].tolist()
    return [Queue(road, len(waits), max(waits, default=0.0)) for road, waits in by_road.items()]
