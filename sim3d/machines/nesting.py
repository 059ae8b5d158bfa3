"""`transitions`' `HierarchicalMachine`, with reasons, behaviours and one order for all transitions.

A state's name is unique in its chart, so callers may leave out the groups before it.
"""

from collections.abc import Iterator
from typing import Any

from transitions.extensions.nesting import (
    HierarchicalMachine,
    NestedEvent,
    NestedState,
    NestedTransition,
)

from sim3d.machines.guards import Guard

TRIGGER = "step"
SEPARATOR = "\u21a6"  # the default is "_", which names are full of


def last_name(path: str) -> str:
    return path.rpartition(SEPARATOR)[2]


def lies_in(path: str, outer: str) -> bool:
    """Whether a state is another, or is nested in it."""
    return (path + SEPARATOR).startswith(outer + SEPARATOR)


class BehavingState(NestedState):
    """A state with the behaviour that it selects; or, with none, a group of states."""

    separator = SEPARATOR

    def __init__(self, *args: Any, behaviour: str = "", to: Any = None, **kwargs: Any) -> None:
        self.choices = kwargs.pop("choices", {})
        super().__init__(*args, **kwargs)
        self.behaviour, self.to = behaviour, to


class ReasonedTransition(NestedTransition):
    """A transition that can say why it is taken."""

    source: str
    dest: str

    def __init__(
        self, *args: Any, reason: str = "", rank: int = 0, updates: Any = (), **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.reason, self.rank, self.updates = reason, rank, tuple(updates)
        self.spared: set[str] = set()  # states in its source from which it has been removed

    @property
    def guards(self) -> list[Guard]:
        """Each percept or comparison that it reads, and the value that it needs."""
        conditions: Any = self.conditions
        return [(condition.func, condition.target) for condition in conditions]

    def leaves(self, path: str) -> bool:
        """A group's transition is not taken by a state that is there already."""
        if path == self.source:
            return True
        is_there = self.dest is not None and lies_in(path, self.dest)
        return lies_in(path, self.source) and not is_there and path not in self.spared


class _Step(NestedEvent):
    """`transitions` tries the innermost state first, but "breaks down" must come before all."""

    def trigger_nested(self, event: Any) -> bool:
        machine, event.event = event.machine, self
        for way in machine.ways_out(event.model.path):
            event.state, event.transition = machine.get_state(way.source), way
            if way.execute(event):
                machine.last_taken, event.result = way, True
                break
        return bool(event.result)


class NestedMachine(HierarchicalMachine):
    state_cls = BehavingState
    transition_cls = ReasonedTransition
    event_cls = _Step

    def __init__(self) -> None:
        self.paths: dict[str, str] = {}  # by name, in the order in which they were added
        self.by_name: dict[str, BehavingState] = {}
        self.last_taken: ReasonedTransition | None = None
        self.ranks_given = 0
        super().__init__(
            model=None,
            initial=None,
            auto_transitions=False,
            ignore_invalid_triggers=True,
            model_attribute="path",
        )

    def nest(self, name: str, inside: str, state: BehavingState) -> None:
        """Add a state. A group starts in the first that it was given."""
        if inside:
            group = self.by_name[inside]
            group.add_substate(state)
            group.initial = group.initial or name
        else:
            self.states[name] = state
        self.paths[name] = self.paths[inside] + SEPARATOR + name if inside else name
        self.by_name[name] = state

    def unnest(self, name: str) -> None:
        """Remove a state or a group, and every transition that touches it."""
        path = self.paths[name]
        for way in self.arrows():
            if lies_in(way.source, path) or lies_in(way.dest, path):
                self.drop(way)
        group = self.by_name.get(last_name(path.rpartition(SEPARATOR)[0]))
        del (group or self).states[name]
        if group:
            group.initial = next(iter(group.states), None)
        self.paths = {n: each for n, each in self.paths.items() if not lies_in(each, path)}
        self.by_name = {n: each for n, each in self.by_name.items() if n in self.paths}

    def add_transition(self, trigger: Any, source: Any, dest: Any, *args: Any, **more: Any) -> None:  # type: ignore[override]
        self.ranks_given += 1
        more.setdefault("rank", self.ranks_given)
        sources = [self._path(each) for each in ([source] if isinstance(source, str) else source)]
        super().add_transition(trigger, sources, self._path(dest), *args, **more)

    def set_state(self, state: Any, model: Any = None) -> None:
        super().set_state(self._path(state), model)

    def arrows(self) -> list[ReasonedTransition]:
        """Every transition, in the order in which they are tried."""
        return sorted(self._each_arrow(), key=lambda way: way.rank)

    def ways_out(self, path: str) -> list[ReasonedTransition]:
        ways = (way for way in self._each_arrow() if way.leaves(path))
        return sorted(ways, key=lambda way: way.rank)

    def drop(self, way: ReasonedTransition) -> None:
        self.events[TRIGGER].transitions[way.source].remove(way)

    def _each_arrow(self) -> Iterator[ReasonedTransition]:
        for ways in self.events[TRIGGER].transitions.values() if TRIGGER in self.events else ():
            yield from ways  # type: ignore[misc]

    def _path(self, name: Any) -> Any:
        return self.paths.get(name, name) if isinstance(name, str) else name
