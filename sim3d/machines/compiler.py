"""Turns charts and roles into the tables that the engine steps them by."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sim3d.errors import suggestion
from sim3d.jit import NONE, Table, new_table
from sim3d.machines import behaviours
from sim3d.machines.cast import Cast
from sim3d.machines.chart import Chart
from sim3d.machines.diagram import ROUTINE, Diagram, Transition
from sim3d.machines.guards import Sum, Term
from sim3d.machines.nesting import TRIGGER
from sim3d.machines.roles import VEHICLE_BODIES, Role
from sim3d.machines.terms import rows
from sim3d.machines.terms.behaviour import Approach, Target
from sim3d.machines.terms.readings import MEMORY_SIZE, Reading

MOST_BITS = 63  # comparisons in a chart, and selections in a run
STANDARD_ROLES = ("vehicle", "bus", "pedestrian", "cyclist")
ANY_KIND = -1
ROW_TYPES = {
    "roles": rows.ROLE,
    "states": rows.STATE,
    "rules": rows.RULE,
    "sums": rows.SUM,
    "terms": rows.TERM,
    "targets": rows.TARGET,
    "selections": rows.SELECTION,
}


@dataclass(frozen=True)
class CompiledCharts:
    """Several charts in one set of tables. Each goes by the name of its role."""

    tables: dict[str, Table]
    diagrams: dict[str, Diagram]
    role_names: tuple[str, ...]
    state_names: tuple[str, ...]
    behaviour_names: tuple[str, ...]  # by state
    transitions: tuple[Transition, ...]  # by rule
    beacons: tuple[bool, ...]  # by state: whether its role's is lit
    initial: dict[str, int]
    states_of: dict[str, range]
    percepts_of: dict[str, list[str]]  # in the order of their bits
    tests_of: dict[str, list[str]]
    memory_of: dict[str, list[str]]

    @property
    def states(self) -> Table:
        return self.tables["states"]

    @property
    def rules(self) -> Table:
        return self.tables["rules"]

    def chart_of(self, state: int) -> str:
        return next(name for name, states in self.states_of.items() if state in states)


def compile_charts(cast: Cast) -> CompiledCharts:
    return _Compiler(cast).compiled() if cast.given else _standard_charts()


@cache
def _standard_charts() -> CompiledCharts:
    """Nothing changes the tables, so all the runs of a study or a search share them."""
    return _Compiler(Cast()).compiled()


class _Compiler:
    def __init__(self, cast: Cast) -> None:
        for chart in cast.charts.values():
            _check_compilable(chart)
        self._charts, self._own_roles = cast.charts, {each.name: each for each in cast.roles}
        self._diagrams = {name: chart.diagram(name) for name, chart in cast.charts.items()}
        self._roles = (*STANDARD_ROLES, *self._own_roles)
        places = [(name, state) for name, each in self._diagrams.items() for state in each.states]
        self._index = {place: number for number, place in enumerate(places)}
        self._rows: dict[str, list[dict[str, Any]]] = {name: [] for name in ROW_TYPES}
        self._selections: dict[str, list[int]] = {}  # the states of each
        self._tests: dict[str, list[str]] = {name: [] for name in cast.charts}
        self._transitions: list[Transition] = []

    def compiled(self) -> CompiledCharts:
        for name, state in self._index:
            try:
                self._add_state(name, state)
            except ValueError as error:
                raise ValueError(f"{name} chart, state {state!r}: {error}") from None
        for name in self._roles:
            self._add_role(name, self._own_roles.get(name))
        tables = {name: _table(each, ROW_TYPES[name]) for name, each in self._rows.items()}
        for bit, states in enumerate(self._selections.values()):
            tables["states"]["marks"][states] |= 1 << bit
        firsts = {name: self._index[name, each.states[0]] for name, each in self._diagrams.items()}
        return CompiledCharts(
            tables,
            self._diagrams,
            self._roles,
            tuple(state for _, state in self._index),
            tuple(self._charts[name].machine.by_name[s].behaviour for name, s in self._index),
            tuple(self._transitions),
            tuple(self._is_lit(*place) for place in self._index),
            {name: self._index[name, each.initial] for name, each in self._diagrams.items()},
            {n: range(at, at + len(self._diagrams[n].states)) for n, at in firsts.items()},
            {name: chart.percepts for name, chart in self._charts.items()},
            self._tests,
            {name: list(chart.memory) for name, chart in self._charts.items()},
        )

    def _is_lit(self, name: str, state: str) -> bool:
        role = self._own_roles.get(name)
        return bool(
            role and role.beacon and role.beacon_in in ("", *self._diagrams[name].around(state))
        )

    def _add(self, table: str, **columns: Any) -> int:
        self._rows[table].append(columns)
        return len(self._rows[table]) - 1

    def _add_role(self, name: str, role: Role | None) -> None:
        chart, diagram = self._charts[name], self._diagrams[name]
        routines = sorted(diagram.routines(), key=lambda state: state != diagram.initial)
        ranges = [*chart.memory_ranges.values(), *[(0, 0)] * MEMORY_SIZE][:MEMORY_SIZE]
        body = (role.body if role else "") or "bicycle" * (chart.name == "cyclist")
        self._add(
            "roles",
            first_state=self._index[name, diagram.initial],
            first_routine=self._index[name, routines[0]] if routines else NONE,
            is_person=chart.name == "pedestrian",
            share=role.share if role else 0,
            count=role.count if role else 0,
            kind=VEHICLE_BODIES.index(body) if body in VEHICLE_BODIES else NONE,
            is_slow=body == "slow",
            seats=role.seats if role else Role.seats,
            least_memory=[least for least, _ in ranges],
            most_memory=[most for _, most in ranges],
        )

    def _add_state(self, name: str, state: str) -> None:
        chart, diagram = self._charts[name], self._diagrams[name]
        first_rule = len(self._transitions)
        for way in diagram.ways_out(state):
            self._add_rule(name, way)
        given, groups = chart.machine.by_name[state], diagram.around(state)
        row = behaviours.combined(given.behaviour, chart.behaviours, given.to, given.choices)
        boards_another = given.behaviour == "get_in" and given.to != "own_car"
        if boards_another and self._are_people(str(given.to)):
            raise ValueError(f"'get_in' needs `to` to name vehicles, not {given.to!r}")
        has_target = given.to is not None or row.approach != Approach.NONE
        self._add(
            "states",
            behaviour=(self._add_target(given.to, row.side) if has_target else NONE, *row),
            role=self._roles.index(name) if name in self._roles else NONE,
            is_routine=ROUTINE in groups,
            interrupts=ROUTINE not in groups and diagram.around(ROUTINE)[-1] in groups,
            first_rule=first_rule,
            rule_count=len(self._transitions) - first_rule,
        )

    def _add_target(self, to: behaviours.Place, side: int) -> int:
        if to is None:
            return self._add("targets", kind=Target.HERE, side=side)
        if not isinstance(to, str):
            return self._add("targets", kind=Target.POINT, side=side, x=to[0], y=to[1])
        if to in behaviours.NAMED_TARGETS:
            return self._add("targets", kind=behaviours.NAMED_TARGETS[to], side=side)
        return self._add("targets", kind=Target.AGENT, side=side, who=self._select(to))

    def _add_rule(self, name: str, way: Transition) -> None:
        words, first = self._charts[name].vocabulary, len(self._rows["sums"])
        bits = {text: 1 << place for place, text in enumerate(words.percepts)}
        tests = {text: words.comparison(text) for text in way.guards if text not in bits}
        # Whatever must look for other agents is left until last.
        for text in sorted(tests, key=lambda text: _is_costly(tests[text].difference)):
            columns = {"relations": tests[text].relations, "needs": way.guards[text]}
            columns["bit"] = self._bit_of(name, text)
            self._add_sum(name, tests[text].difference, columns)
        for text in way.updates:
            memory, value = words.update(text)
            self._add_sum(name, value, {"memory": list(words.memory).index(memory)})
        self._add(
            "rules",
            reads=sum(bits.get(text, 0) for text in way.guards),
            needs=sum(bits.get(text, 0) for text, needs in way.guards.items() if needs),
            first_test=first,
            test_count=len(tests),
            first_update=first + len(tests),
            update_count=len(way.updates),
            source=self._index[name, way.source],
            dest=self._index[name, way.dest],
            resumes=self._diagrams[name].resumes(way),
        )
        self._transitions.append(way)

    def _bit_of(self, name: str, test: str) -> int:
        tests = self._tests[name]
        tests += [test] * (test not in tests)
        if len(tests) > MOST_BITS:
            raise ValueError(f"a chart has at most {MOST_BITS} different comparisons")
        return tests.index(test)

    def _add_sum(self, name: str, value: Sum, columns: Mapping[str, int]) -> None:
        first, memory = len(self._rows["terms"]), list(self._charts[name].memory)
        is_plain_test = "relations" in columns and len(value.factors) == 1
        for term, factor in value.factors.items():
            self._add(
                "terms",
                reading=term.reading,
                factor=factor,
                numbers=(*term.numbers, 0, 0)[:2],
                memory=memory.index(term.name) if term.reading == Reading.MEMORY else 0,
                who=self._subject(name, term),
                reach=abs(value.constant / factor) + 1 if is_plain_test else math.inf,
                draw=len(self._rows["terms"]),
            )
        self._add(
            "sums",
            constant=value.constant,
            first_term=first,
            term_count=len(value.factors),
            **columns,
        )

    def _subject(self, name: str, term: Term) -> int:
        if term.reading == Reading.DURING:
            return self._select(f"{name}.{term.name}")
        return self._select(term.name) if term.reading >= Reading.METRES_TO else NONE

    def _select(self, who: str) -> int:
        """`who` is a role or a kind, perhaps with a state or a group: "taxi.for_hire"."""
        if who not in self._selections:
            if len(self._selections) == MOST_BITS:
                raise ValueError(f"charts can name at most {MOST_BITS} sorts of agent")
            sort, _, state = who.partition(".")
            states = [(n, s) for n in self._playing(sort) for s in self._diagrams[n].states]
            chosen = [(n, s) for n, s in states if state in ("", *self._diagrams[n].around(s))]
            if not chosen:
                known = dict.fromkeys(x for n, s in states for x in self._diagrams[n].around(s))
                raise ValueError(f"{sort} has no state {state!r}; {suggestion(state, known)}")
            self._selections[who] = [self._index[place] for place in chosen]
            is_kind = sort in VEHICLE_BODIES
            self._add("selections", kinds=1 << VEHICLE_BODIES.index(sort) if is_kind else ANY_KIND)
        return list(self._selections).index(who)

    def _are_people(self, who: str) -> bool:
        return self._charts[self._playing(who.partition(".")[0])[0]].name == "pedestrian"

    def _playing(self, sort: str) -> list[str]:
        if sort in self._own_roles:
            return [sort]
        if sort not in (known := ["vehicle", "pedestrian", *VEHICLE_BODIES]):
            raise ValueError(
                f"no role is named {sort!r}; {suggestion(sort, [*self._own_roles, *known])}"
            )
        walks = sort == "pedestrian"
        return [name for name in self._roles if (self._charts[name].name == "pedestrian") == walks]


def _is_costly(value: Sum) -> bool:
    searches = (Reading.SECONDS_TO_VEHICLE, *range(Reading.METRES_TO, Reading.COUNT))
    return any(term.reading in searches for term in value.factors)


def _table(listed: list[dict[str, Any]], row_type: np.dtype) -> Table:
    table = new_table(len(listed), row_type)
    for row, columns in zip(table, listed, strict=True):
        for name, value in columns.items():
            row[name] = value
    return table


def _check_compilable(chart: Chart) -> None:
    """Refuse what `transitions` allows but the engine would silently leave out."""
    machine = chart.machine
    if other_triggers := set(machine.events) - {TRIGGER}:
        raise ValueError(f"{chart.name} chart: the only trigger is {TRIGGER!r}: {other_triggers}")
    if strays := set(machine.states) - set(machine.paths):
        raise ValueError(f"{chart.name} chart: add states with the chart's `add_state`: {strays}")
    callbacks = [machine.before_state_change, machine.after_state_change, machine.prepare_event]
    for state in machine.by_name.values():
        callbacks += [state.on_enter, state.on_exit]
    for way in machine.arrows():
        callbacks += [way.prepare, way.before, way.after]
        for text, needs in way.guards:
            chart.vocabulary.guards(text, needs)
    if any(callbacks):
        raise ValueError(f"{chart.name} chart: the engine runs no callbacks; use `on_change`")
