"""Reads `transitions` machines and emits the rules that the engine steps them by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim3d.jit import NONE, Table, first_of, index_into, kernel, record_type
from sim3d.machines.chart import TRIGGER, Chart

STATE = record_type(
    behaviour=int, pace=float, first_rule=first_of("rules", "rule_count"), rule_count=int
)
# A rule fires when the percept bits that it `reads` equal what it `needs`.
RULE = record_type(reads=int, needs=int, source=index_into("states"), dest=index_into("states"))


@dataclass(frozen=True)
class CompiledCharts:
    """Several charts in one pair of tables."""

    states: Table
    rules: Table
    state_names: tuple[str, ...]
    behaviour_names: tuple[str, ...]  # by state
    reasons: tuple[str, ...]  # by rule
    initial: dict[str, int]  # by the chart's name
    states_of: dict[str, range]


@kernel
def firing_rule(states: Table, rules: Table, state: int, percepts: int) -> int:
    """The first of a state's rules that the percepts satisfy, or NONE."""
    first = states[state].first_rule
    for index in range(first, first + states[state].rule_count):
        if percepts & rules[index].reads == rules[index].needs:
            return index
    return NONE


def compile_charts(charts: Sequence[Chart]) -> CompiledCharts:
    states, names, reasons, initial = [], list[str](), [], {}
    rules: list[tuple[int, int, int, int]] = []
    behaviours, spans = [], {}
    for chart in charts:
        _check_compilable(chart)
        index = {name: len(names) + place for place, name in enumerate(chart.machine.states)}
        bit = {name: 1 << place for place, name in enumerate(chart.percepts)}
        initial[chart.name] = index[chart.machine.initial]
        for name, state in chart.machine.states.items():
            first_rule = len(rules)
            for way in chart.ways_out(name):
                needed = sum({bit[percept] for percept, needs in way.guards if needs})
                barred = sum({bit[percept] for percept, needs in way.guards if not needs})
                if not needed & barred:  # or it could never be taken
                    rules.append((needed | barred, needed, index[name], index[str(way.dest)]))
                    reasons.append(way.reason or f"went from {name} to {way.dest}")
            behaviour = chart.behaviour_type[state.behaviour.upper()]
            states.append((behaviour, state.pace, first_rule, len(rules) - first_rule))
            behaviours.append(state.behaviour)
        spans[chart.name] = range(len(names), len(names) + len(index))
        names += index
    return CompiledCharts(
        np.array(states, STATE),
        np.array(rules, RULE),
        tuple(names),
        tuple(behaviours),
        tuple(reasons),
        initial,
        spans,
    )


def _check_compilable(chart: Chart) -> None:
    """Refuse what `transitions` allows but the engine would silently leave out."""
    machine = chart.machine
    if other_triggers := set(machine.events) - {TRIGGER}:
        raise ValueError(f"{chart.name} chart: the only trigger is {TRIGGER!r}: {other_triggers}")
    callbacks = [machine.before_state_change, machine.after_state_change, machine.prepare_event]
    for name, state in machine.states.items():
        chart.check_state(state)
        callbacks += [state.on_enter, state.on_exit]
        for way in chart.ways_out(name):
            chart.check_names("state", [str(way.dest)], machine.states)
            chart.check_names("percept", [percept for percept, _ in way.guards], chart.percepts)
            callbacks += [way.prepare, way.before, way.after]
    if any(callbacks):
        raise ValueError(f"{chart.name} chart: the engine runs no callbacks; use `on_change`")
