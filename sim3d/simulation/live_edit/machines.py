"""State machines in the world's terms: by the names of their states."""

import numpy as np

from sim3d.engine.core.codes import Cause
from sim3d.jit import NONE, Record, Table
from sim3d.machines.compiler import CompiledCharts
from sim3d.simulation.live_edit.run_state import Columns, names_at


def describe_machines(machines: Table, charts: CompiledCharts) -> Columns:
    sources = np.append(charts.rules["source"], NONE)[machines["rule"]]
    return {
        "state": names_at(charts.state_names, machines["state"]),
        "behaviour": names_at(charts.behaviour_names, machines["state"]),
        "came_from": names_at(charts.state_names, sources),
        "reason": names_at(charts.reasons, machines["rule"]),
        "ticks_in_state": machines["ticks"].copy(),
        "cause": names_at((cause.name.lower() for cause in Cause), machines["cause"]),
        "blocked_by": machines["blocked_by"].copy(),
    }


class States:
    """Puts machines into the states that a run names.

    For a state that the chart lacks, one with the same behaviour will do, or else its first.
    """

    def __init__(self, charts: CompiledCharts, chart: str) -> None:
        self._charts, own = charts, charts.states_of[chart]
        self._first = charts.initial[chart]
        self._by_name = {charts.state_names[state]: state for state in own}
        self._by_behaviour = {charts.behaviour_names[state]: state for state in reversed(own)}
        self._rules: dict[tuple[str, int, str], int] = {}
        for rule, (source, dest) in enumerate(charts.rules[["source", "dest"]].tolist()):
            for reason in ("", charts.reasons[rule]):
                self._rules.setdefault((charts.state_names[source], dest, reason), rule)

    def resume(self, machine: Record, terms: Columns, row: int) -> None:
        name, behaviour, came_from, reason, cause = (
            str(terms[term][row]) for term in ("state", "behaviour", "came_from", "reason", "cause")
        )
        state = self._by_name.get(name, self._by_behaviour.get(behaviour, self._first))
        self._enter(machine, state)
        any_rule = self._rules.get((came_from, state, ""), NONE)
        machine["rule"] = self._rules.get((came_from, state, reason), any_rule)
        machine["ticks"], machine["blocked_by"] = (
            terms[term][row] for term in ("ticks_in_state", "blocked_by")
        )
        machine["cause"] = Cause.__members__.get(cause.upper(), Cause.NONE)

    def restart(self, machine: Record) -> None:
        """For an agent whose present state has lost its point."""
        self._enter(machine, self._first)
        machine["rule"], machine["ticks"] = NONE, 0
        machine["cause"], machine["blocked_by"] = Cause.NONE, NONE

    def _enter(self, machine: Record, state: int) -> None:
        machine["state"], machine["behaviour"] = state, self._charts.states["behaviour"][state]
