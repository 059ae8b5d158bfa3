"""Reads the charts back from their compiled rules, as a simulation runs them."""

from typing import NamedTuple

from sim3d.machines import CHARTS
from sim3d.machines.compiler import CompiledCharts
from sim3d.simulation.own_percepts import OwnPercept

Bits = dict[str, int]  # by percept


class Transition(NamedTuple):
    source: str
    dest: str
    reason: str
    guards: dict[str, bool]  # each percept that it reads, and the value that it needs


class Diagram(NamedTuple):
    """A chart as the simulation runs it, with any changes of the user's."""

    name: str
    states: tuple[str, ...]
    transitions: tuple[Transition, ...]  # in the order in which they are tried


class Diagrams:
    """Listed by the numbers that the engine knows states and rules by."""

    def __init__(self, charts: CompiledCharts, own: list[OwnPercept]) -> None:
        self.by_state: list[tuple[Diagram, Bits]] = []  # with the percepts that it reads
        self.by_rule: list[Transition] = []
        self.charts: list[Diagram] = []
        for chart, states in charts.states_of.items():
            first, end = states.start, states.stop
            bits = {each.name.lower(): each.value for each in CHARTS[chart].percept_type}
            bits |= {each.name: each.bit for each in own if each.chart == chart}
            transitions = tuple(
                _transition(charts, rule, bits)
                for rule, source in enumerate(charts.rules["source"])
                if first <= source < end
            )
            read = {name for each in transitions for name in each.guards}
            diagram = Diagram(chart, charts.state_names[first:end], transitions)
            self.by_state += [(diagram, {n: b for n, b in bits.items() if n in read})] * (
                end - first
            )
            self.by_rule += transitions
            self.charts.append(diagram)


def _transition(charts: CompiledCharts, rule: int, bits: Bits) -> Transition:
    (reads, needs, source, dest), names = charts.rules[rule].tolist(), charts.state_names
    guards = {name: bool(needs >> bit & 1) for name, bit in bits.items() if reads >> bit & 1}
    return Transition(names[source], names[dest], charts.reasons[rule], guards)
