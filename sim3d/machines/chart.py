"""What all machines share: states that select a behaviour, and transitions guarded by percepts."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import Any, ClassVar

from transitions import Machine, State, Transition

from sim3d.errors import suggestion

TRIGGER = "step"
MAX_PERCEPTS = 63  # the engine keeps them as the bits of one integer
MAX_PACE = 1.5

Names = str | Sequence[str]


class BehavingState(State):
    """A state, with the behaviour that it selects and a factor on the agent's wanted speed."""

    def __init__(self, *args: Any, behaviour: str = "", pace: float = 1.0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.behaviour, self.pace = behaviour, pace


class ReasonedTransition(Transition):
    """A transition that can say why it is taken."""

    def __init__(self, *args: Any, reason: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reason = reason

    @property
    def guards(self) -> list[tuple[Any, bool]]:
        """Each percept that it reads, and the value that it needs."""
        return [(condition.func, condition.target) for condition in self.conditions]


class _Machine(Machine):
    state_cls = BehavingState
    transition_cls = ReasonedTransition


class Chart:
    """A `transitions` machine and its model. The first state added is the one it starts in.

    In each step the first transition whose guards hold is taken, and no other.
    """

    name: ClassVar[str]
    percept_type: ClassVar[type[IntEnum]]
    behaviour_type: ClassVar[type[IntEnum]]
    state: str

    def __init__(self) -> None:
        self.machine: Any = _Machine(
            model=None, initial=None, auto_transitions=False, ignore_invalid_triggers=True
        )
        self.own_percepts: dict[str, Callable[[Any], Any]] = {}
        self.define()
        self.machine.initial = next(iter(self.machine.states))
        self.machine.add_model(self)
        vars(self).update(dict.fromkeys(self.percepts, False))

    def define(self) -> None:
        """Add the states and transitions."""
        raise NotImplementedError

    @property
    def percepts(self) -> list[str]:
        """Every percept's name, in the order of their bits."""
        return [percept.name.lower() for percept in self.percept_type] + list(self.own_percepts)

    def sense(self, **percepts: bool) -> str:
        """Take one step with these percepts, any left out being false. Returns the state."""
        self.check_names("percept", percepts, self.percepts)
        vars(self).update(dict.fromkeys(self.percepts, False) | percepts)
        self.machine.dispatch(TRIGGER)
        return self.state

    def add_percept(self, name: str, function: Callable[[Any], Any]) -> None:
        """Add a fact of your own: a function from a `Snapshot` to one truth value for each row."""
        if hasattr(self, name) or name in self.percepts:
            raise ValueError(f"{self.name} chart: the name {name!r} is taken")
        if len(self.percepts) == MAX_PERCEPTS:
            raise ValueError(f"{self.name} chart: at most {MAX_PERCEPTS} percepts")
        self.own_percepts[name] = function
        setattr(self, name, False)

    def add_state(self, name: str, behaviour: str, *, pace: float = 1, like: str = "") -> None:
        """Add a state. With `like`, it gets a copy of the ways out of that state."""
        if name in self.machine.states:
            raise ValueError(f"{self.name} chart: there is a state named {name!r} already")
        state = BehavingState(name, behaviour=behaviour, pace=pace)
        self.check_state(state)
        copied = self.ways_out(like) if like else []
        self.machine.add_state(state)
        for old in copied:
            when, unless = ([p for p, needs in old.guards if needs == v] for v in (True, False))
            self.add_transition(name, str(old.dest), old.reason, when=when, unless=unless)

    def add_transition(
        self, source: Names, dest: str, reason: str, *, when: Names = (), unless: Names = ()
    ) -> None:
        """Go to `dest` when all of `when` hold and none of `unless`. It is tried last."""
        sources, needed, barred = (
            [n] if isinstance(n, str) else [*n] for n in (source, when, unless)
        )
        self.check_names("state", [*sources, dest], self.machine.states)
        self.check_names("percept", needed + barred, self.percepts)
        self.machine.add_transition(
            TRIGGER, sources, dest, conditions=needed, unless=barred, reason=reason
        )

    def remove_transition(self, source: str = "*", dest: str = "*") -> None:
        """Remove every transition between two states; "*" stands for any."""
        if not self.machine.get_transitions(TRIGGER, source, dest):
            raise ValueError(f"{self.name} chart: no transition from {source!r} to {dest!r}")
        self.machine.remove_transition(TRIGGER, source, dest)

    def ways_out(self, state: str) -> list[ReasonedTransition]:
        """The transitions from a state, in the order in which they are tried."""
        self.check_names("state", [state], self.machine.states)
        return list(self.machine.get_transitions(TRIGGER, state))

    def mermaid(self) -> str:
        """The chart as a Mermaid state diagram."""
        lines = [f"[*] --> {self.machine.initial}"]
        for state in self.machine.states:
            for way in self.ways_out(state):
                guard = " and ".join(("" if needs else "not ") + p for p, needs in way.guards)
                lines.append(f"{state} --> {way.dest}: {guard or 'always'}")
        return "\n    ".join(["stateDiagram-v2", *lines])

    def check_state(self, state: BehavingState) -> None:
        behaviours = [behaviour.name.lower() for behaviour in self.behaviour_type]
        self.check_names("behaviour", [state.behaviour], behaviours)
        if not 0 < state.pace <= MAX_PACE:
            raise ValueError(f"{self.name} chart: a pace is above 0 and at most {MAX_PACE}")

    def check_names(self, what: str, names: Iterable[str], known: Iterable[str]) -> None:
        for name in names:
            if name not in known:
                hint = suggestion(str(name), known)
                raise ValueError(f"{self.name} chart: unknown {what} {name!r}; {hint}")
