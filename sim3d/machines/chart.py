"""What all machines share: nested states that select a behaviour, and guarded transitions."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import Any, ClassVar

from sim3d.errors import suggestion
from sim3d.machines.behaviours import Place, can_be_done, combined
from sim3d.machines.check import Traits, findings
from sim3d.machines.diagram import MAX_DEPTH, NEVER, ROUTINE, Diagram, Transition, mermaid
from sim3d.machines.guards import ASPECTS, Guard, Term, Vocabulary, resting_value
from sim3d.machines.nesting import (
    TRIGGER,
    BehavingState,
    NestedMachine,
    ReasonedTransition,
    last_name,
    lies_in,
)
from sim3d.machines.terms.behaviour import Approach, Behaviour
from sim3d.machines.terms.readings import MEMORY_SIZE, Reading

MAX_PERCEPTS = 63  # the engine keeps them as the bits of one integer
MAX_STATES = 500

Names = str | Sequence[str]


class Chart:
    """A `transitions` machine and its model. It starts in the first state that was added.

    In each step the first transition whose guards hold is taken, and no other.
    """

    name: ClassVar[str]
    percept_type: ClassVar[type[IntEnum]]
    behaviours: ClassVar[Mapping[str, Behaviour]]
    readings: ClassVar[Mapping[str, Reading]] = {}
    # For the chart check.
    exclusive: ClassVar[Sequence[str]] = ()  # sets of percepts that never hold together
    ended_by: ClassVar[Mapping[str, str]] = {}  # by behaviour, the percepts that it makes false
    side_trips: ClassVar[Sequence[str]] = ()  # states that only the standard routine leads to
    path: str

    def __init__(self) -> None:
        self.machine: Any = NestedMachine()  # the `transitions` machine beneath it
        self.own_percepts: dict[str, Callable[[Any], Any]] = {}
        self.memory: dict[str, float] = {}
        self.memory_ranges: dict[str, tuple[float, float]] = {}
        self._start = ""
        self.define()
        if not self.states:
            raise ValueError(f"{self.name} chart: it has no state")
        self.machine.add_model(self, initial=self.machine.paths[self.initial])
        self.start_in(self.initial)

    def define(self) -> None:
        """Add the states and transitions."""
        raise NotImplementedError

    @property
    def state(self) -> str:
        """The state that it is in, when it is stepped alone."""
        return last_name(self.path)

    @property
    def initial(self) -> str:
        return self._start or self.states[0]

    @property
    def states(self) -> list[str]:
        """The states that an agent can be in, so not the groups."""
        return [name for name, state in self.machine.by_name.items() if state.behaviour]

    @property
    def percepts(self) -> list[str]:
        """Every percept's name, in the order of their bits."""
        return [*_names_of(self.percept_type), *self.own_percepts]

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.percepts, self.readings, self.memory)

    def sense(self, **sensed: Any) -> str:
        """Take one step alone, with these percepts, readings and memory. Returns the state."""
        words = self.vocabulary
        self._check_names("percept", sensed, [*words.percepts, *words.readings, *words.memory])
        self.memory |= {name: float(sensed[name]) for name in self.memory if name in sensed}

        def read(term: Term) -> float:
            return self._read(term, sensed)

        for text, _ in (guard for way in self.ways_out(self.state) for guard in way.guards):
            is_percept = text in words.percepts
            holds = sensed.get(text, False) if is_percept else words.comparison(text).holds(read)
            vars(self)[text] = bool(holds)  # where `transitions` looks for a condition
        self._note_routine()
        self.machine.last_taken = None
        if TRIGGER in self.machine.events:
            self.machine.dispatch(TRIGGER)
        if way := self.machine.last_taken:
            if not lies_in(self.machine.paths.get(ROUTINE, ""), way.dest):  # so nothing is resumed
                self.machine.set_state(self.states_in(last_name(way.dest))[0])
            for name, value in map(words.update, way.updates):
                self.memory[name] = value.value(read)
        return self.state

    def add_percept(self, name: str, function: Callable[[Any], Any]) -> None:
        """Add a fact of your own: a function from a `Snapshot` to one truth value for each row."""
        with self._refusing():
            self._check_free(name)
            if len(self.percepts) == MAX_PERCEPTS:
                raise ValueError(f"at most {MAX_PERCEPTS} percepts")
        self.own_percepts[name] = function

    def add_memory(self, name: str, start: float | tuple[float, float] = 0) -> None:
        """Give each agent a number of its own. It starts at `start`, or anywhere between two."""
        with self._refusing():
            self._check_free(name, *self.readings, *ASPECTS)
            least, most = map(float, start if isinstance(start, tuple | list) else (start, start))
            if not (name.isidentifier() and math.isfinite(least + most)):
                raise ValueError("a memory has a plain name, and starts at a finite number")
            if len(self.memory) == (room := MEMORY_SIZE if self.readings else 0):
                raise ValueError(f"it can remember {room} numbers")
        self.memory[name], self.memory_ranges[name] = least, (least, most)

    def add_group(self, name: str, *, inside: str = "", **states: str) -> None:
        """Add a state that holds others, each with its behaviour. They share its ways out."""
        self._nest(name, inside, BehavingState(name))
        for state, behaviour in states.items():
            self.add_state(state, behaviour, inside=name)

    def add_state(
        self,
        name: str,
        behaviour: str,
        *,
        to: Place = None,
        inside: str = "",
        like: str = "",
        **choices: Any,
    ) -> None:
        """Add a state, perhaps `inside` a group. With `like`, it copies that state's ways out."""
        with self._refusing():
            combined(behaviour, self.behaviours, to, choices)
        copied = self.ways_out(like) if like else []
        self._nest(name, inside, BehavingState(name, behaviour=behaviour, to=to, choices=choices))
        for old in copied:
            if not old.leaves(self.machine.paths[name]):
                self._add_arrow(name, old.dest, old.guards, old.reason, old.updates, rank=old.rank)

    def remove_state(self, name: str) -> None:
        """Remove a state or a group, with its ways in and out."""
        self._check_names("state", [name], self.machine.paths)
        if self.initial in self.states_in(name):
            raise ValueError(f"{self.name} chart: it starts in {name!r}; call `start_in` first")
        self.machine.unnest(name)
        self.start_in(self.initial)

    def start_in(self, state: str) -> None:
        """Set the state in which a newcomer starts."""
        self._check_names("state", [state], self.states)
        self._start = state
        if self in self.machine.models:
            self.machine.set_state(state)
            self.machine.initial = self.path

    def add_transition(
        self,
        source: Names,
        dest: str,
        reason: str,
        *,
        when: Names = (),
        unless: Names = (),
        then: Names = (),
        first: bool = False,
    ) -> None:
        """Go to `dest` when all of `when` hold and none of `unless`; `then` updates the memory.

        `source` is a state, a group or a list. It is tried after all that are there already; or,
        with `first`, before them.
        """
        self._check_names("state", [*_listed(source), dest], self.machine.paths)
        with self._refusing():
            guards = self._guards(when, unless)
            for text in _listed(then):
                self.vocabulary.update(text)
        rank = {"rank": -self.machine.ranks_given - 1} if first else {}
        self._add_arrow(_listed(source), dest, guards, reason, _listed(then), **rank)

    def add_guard(self, dest: str, *, when: Names = (), unless: Names = ()) -> None:
        """Ask more of every transition that now leads to a state."""
        with self._refusing():
            guards = self._guards(when, unless)
        for way in self._between("*", dest):
            way.conditions += [way.condition_cls(text, needs) for text, needs in guards]

    def remove_transition(self, source: str = "*", dest: str = "*") -> None:
        """Remove every transition between two states or groups; "*" stands for any."""
        for way in self._between(source, dest):
            if source == "*" or lies_in(way.source, self.machine.paths[source]):
                self.machine.drop(way)
            else:
                way.spared |= {self.machine.paths[state] for state in self.states_in(source)}

    def ways_out(self, state: str) -> list[ReasonedTransition]:
        """The transitions from a state and its groups, in the order in which they are tried."""
        self._check_names("state", [state], self.machine.paths)
        return list(self.machine.ways_out(self.machine.paths[state]))

    def states_in(self, name: str) -> list[str]:
        """Those of a group, with the one that it starts in first; or else the state itself."""
        state = self.machine.by_name[name]
        inner = [each for child in state.states for each in self.states_in(child)]
        return [name] if state.behaviour else inner

    def check(self) -> list[str]:
        """What is likely to be a mistake, each as a sentence."""
        states = {name: self._traits(name) for name in self.states}
        return findings(self.diagram(), self.vocabulary, self.exclusive, states)

    def diagram(self, name: str = "") -> Diagram:
        """The chart as plain data."""
        groups = {inner: n for n, each in self.machine.by_name.items() for inner in each.states}
        ways = [self._drawn(state, way) for state in self.states for way in self.ways_out(state)]
        return Diagram(name or self.name, (*self.states,), (*ways,), groups, self.initial)

    def mermaid(self) -> str:
        """The chart as a Mermaid state diagram."""
        return mermaid(self.diagram())

    def _drawn(self, state: str, way: ReasonedTransition) -> Transition:
        self._check_names("state", [last_name(str(way.dest))], self.machine.paths)
        origin, aim = last_name(way.source), last_name(way.dest)
        if not (entered := self.states_in(aim)):
            raise ValueError(f"{self.name} chart: the group {aim!r} holds no state")
        reason = way.reason or f"went from {state} to {entered[0]}"
        guards = dict(way.guards)
        if len(guards) < len(set(way.guards)):
            guards = {NEVER: True}
        return Transition(state, entered[0], reason, guards, origin, aim, way.updates)

    def _traits(self, name: str) -> Traits:
        state = self.machine.by_name[name]
        row = combined(state.behaviour, self.behaviours, state.to, state.choices)
        return Traits(
            state.behaviour,
            self.ended_by.get(state.behaviour, "").split(),
            can_be_done(row, "drive" in self.behaviours),
            has_target=row.approach != Approach.NONE or state.to is not None,
            is_side_trip=name in self.side_trips,
        )

    def _nest(self, name: str, inside: str, state: BehavingState) -> None:
        groups = [n for n, each in self.machine.by_name.items() if not each.behaviour]
        self._check_names("group", [inside] if inside else [], groups)
        with self._refusing():
            if not (isinstance(name, str) and name.isprintable() and name not in ("", "*")):
                raise ValueError(f"a state's name is a word or two, not {name!r}")
            if name in self.machine.paths:
                raise ValueError(f"there is a state named {name!r} already")
            depth = self.machine.paths.get(inside, "").count(state.separator)
            if len(self.machine.paths) == MAX_STATES or depth + 2 > MAX_DEPTH:
                raise ValueError(f"at most {MAX_STATES} states, nested {MAX_DEPTH} deep")
        self.machine.nest(name, inside, state)

    def _add_arrow(
        self, source: Names, dest: str, guards: list[Guard], reason: str, updates: Any, **rank: int
    ) -> None:
        when, unless = ([text for text, needs in guards if needs == v] for v in (True, False))
        self.machine.add_transition(
            TRIGGER, source, dest, when, unless, reason=reason, updates=updates, **rank
        )

    def _guards(self, when: Names, unless: Names) -> list[Guard]:
        asked = [(text, True) for text in _listed(when)] + [(t, False) for t in _listed(unless)]
        return [guard for text, needs in asked for guard in self.vocabulary.guards(text, needs)]

    def _between(self, source: str, dest: str) -> list[ReasonedTransition]:
        """A transition to a group leads to the state that the group starts in, too."""
        paths = self.machine.paths
        self._check_names("state", {source, dest} - {"*"}, paths)
        states = self.states if source == "*" else self.states_in(source)
        found = [
            way
            for way in self.machine.arrows()
            if any(way.leaves(paths[state]) for state in states)
            and (
                dest in ("*", *self.states_in(last_name(way.dest))[:1])
                or lies_in(way.dest, paths[dest])
            )
        ]
        if not found:
            raise ValueError(f"{self.name} chart: no transition from {source!r} to {dest!r}")
        return found

    def _note_routine(self) -> None:
        """`transitions` enters a group by its `initial`, so that is where the history is kept."""
        names = self.path.split(BehavingState.separator)
        for place in range(
            names.index(ROUTINE) if ROUTINE in names else len(names), len(names) - 1
        ):
            self.machine.by_name[names[place]].initial = names[place + 1]

    def _read(self, term: Term, sensed: Mapping[str, Any]) -> float:
        if term.reading == Reading.MEMORY:
            return self.memory[term.name]
        value = sensed.get(term.reading.name.lower().removesuffix("_point"))
        if isinstance(value, Mapping):
            value = value.get(term.name or term.numbers)
        if isinstance(value, str):
            self._check_names("signal", [value], ASPECTS)
            return ASPECTS[value]
        return resting_value(term) if value is None else float(value)

    def _check_free(self, name: str, *taken: str) -> None:
        is_member = hasattr(self, name) and not isinstance(getattr(self, name), bool)
        if is_member or name in ("state", "path", *self.percepts, *self.memory, *taken):
            raise ValueError(f"the name {name!r} is taken")

    def _check_names(self, what: str, names: Iterable[str], known: Iterable[str]) -> None:
        for name in names:
            if name not in known:
                hint = suggestion(str(name), known)
                raise ValueError(f"{self.name} chart: unknown {what} {name!r}; {hint}")

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ValueError(f"{self.name} chart: {error}") from None


@cache
def _names_of(codes: type[IntEnum]) -> tuple[str, ...]:
    return tuple(code.name.lower() for code in codes)


def _listed(names: Any) -> list[str]:
    return [names] if isinstance(names, str) or callable(names) else [*names]


def readings_without(first: Reading, last: Reading, *others: Reading) -> dict[str, Reading]:
    """By name: all that a guard can name, but for a run of them and some others."""
    unnamed = (Reading.MEMORY, Reading.METRES_TO_POINT, *range(first, last + 1), *others)
    return {each.name.lower(): each for each in Reading if each not in unnamed}
