"""State machines in the world's terms: by the names of their roles, states and memories."""

import numpy as np

from sim3d.engine.core.codes import Cause
from sim3d.engine.demand.set_down import take_up_state
from sim3d.jit import NONE, Record, Table
from sim3d.machines.compiler import CompiledCharts
from sim3d.machines.terms.readings import MEMORY_SIZE
from sim3d.machines.terms.rows import FIRST_OWN_ROLE
from sim3d.simulation.live_edit.run_state import City, Columns, alike, names_at, read_terms

_COPIED = alike("routine_since has_acted routine_has_acted")


def describe_machines(machines: Table, charts: CompiledCharts) -> Columns:
    sources = np.append(charts.rules["source"], NONE)
    roles = charts.states["role"][machines["state"]]
    terms = read_terms(machines, _COPIED) | {
        "role": names_at(charts.role_names, roles),
        "state": names_at(charts.state_names, machines["state"]),
        "routine": names_at(charts.state_names, machines["routine"]),
        "behaviour": names_at(charts.behaviour_names, machines["state"]),
        "came_from": names_at(charts.state_names, sources[machines["rule"]]),
        "reason": names_at((way.reason for way in charts.transitions), machines["rule"]),
        "ticks_in_state": machines["ticks"].copy(),
        "cause": names_at((cause.name.lower() for cause in Cause), machines["cause"]),
        "blocked_by": machines["blocked_by"].copy(),
    }
    for place in range(MEMORY_SIZE):
        names = (
            [*charts.memory_of[role], *[""] * MEMORY_SIZE][place] for role in charts.role_names
        )
        terms[f"memory_{place}"] = machines["memory"][:, place].copy()
        terms[f"memory_{place}_name"] = names_at(names, roles)
    return terms


def roles_of(terms: Columns, standard: Table, charts: CompiledCharts, is_person: bool) -> Table:
    """Each agent's role, or the `standard` one where the charts no longer have it."""
    roles, fits = standard.copy(), charts.tables["roles"]["is_person"] == is_person
    for index, name in enumerate(charts.role_names):
        if index >= FIRST_OWN_ROLE and fits[index] and "role" in terms:
            roles[terms["role"] == name] = index
    return roles


class States:
    """Puts the machines of one chart into the states that a run names.

    For a state that the chart lacks, one with the same behaviour will do, or else its first.
    """

    def __init__(self, city: City, chart: str) -> None:
        charts, own = city.charts, city.charts.states_of[chart]
        self._city, self._name, self._first = city, chart, charts.initial[chart]
        self._by_name = {charts.state_names[state]: state for state in own}
        self._by_behaviour = {charts.behaviour_names[state]: state for state in reversed(own)}
        self._rules: dict[tuple[str, str, str], int] = {}
        for rule in np.flatnonzero(np.isin(charts.rules["source"], own)).tolist():
            way = charts.transitions[rule]
            resumes = charts.rules["resumes"][rule]
            for dest in charts.diagrams[chart].routines() if resumes else [way.dest]:
                for reason in ("", way.reason):
                    self._rules.setdefault((way.source, dest, reason), rule)

    def resume(self, machine: Record, terms: Columns, row: int) -> None:
        """The machine is as a newcomer's."""
        said = {term: terms[term][row].item() for term in terms.keys() & _SAID}
        state = self._by_name.get(
            said["state"], self._by_behaviour.get(said["behaviour"], self._first)
        )
        ends = said["came_from"], self._city.charts.state_names[state]
        machine["rule"] = self._rules.get(
            (*ends, said["reason"]), self._rules.get((*ends, ""), NONE)
        )
        machine["ticks"], machine["blocked_by"] = said["ticks_in_state"], said["blocked_by"]
        machine["cause"] = Cause.__members__.get(said["cause"].upper(), Cause.NONE)
        for term in said.keys() & _COPIED:
            machine[term] = said[term]
        for each in (self._by_name.get(said.get("routine", "")), state):
            if each is not None and self._city.charts.states["is_routine"][each]:
                machine["routine"] = each
        memory = self._city.charts.memory_of[self._name]
        for place in range(MEMORY_SIZE):
            if (name := said.get(f"memory_{place}_name")) in memory:
                machine["memory"][memory.index(name)] = said[f"memory_{place}"]
        take_up_state(self._city.world, machine, state)

    def restart(self, machine: Record) -> None:
        """For an agent whose present state has lost its point."""
        machine["rule"], machine["ticks"], machine["has_acted"] = NONE, 0, False
        machine["cause"], machine["blocked_by"] = Cause.NONE, NONE
        state = self._first if machine["routine"] == NONE else int(machine["routine"])
        take_up_state(self._city.world, machine, state)


_SAID = {
    *_COPIED,
    *alike("state routine behaviour came_from reason ticks_in_state cause blocked_by"),
    *(f"memory_{place}{end}" for place in range(MEMORY_SIZE) for end in ("", "_name")),
}


def states_by_role(city: City) -> list[States]:
    return [States(city, name) for name in city.charts.role_names]
