"""A chart as plain data, which is how it is checked, compiled, drawn and recorded."""

from collections.abc import Iterator
from typing import NamedTuple

ROUTINE = "Routine"  # the group that is resumed in the state in which it was left
DISABLED = "Disabled"  # the group of a vehicle's breakdowns and accidents
MAX_DEPTH = 10
NEVER = "0"  # stands for guards that contradict each other


class Transition(NamedTuple):
    """A way out of one state. That of a group is listed for each state in the group."""

    source: str
    dest: str
    reason: str
    guards: dict[str, bool]  # each percept or comparison, and the value that it needs
    origin: str = ""  # the state or group that it was given to
    aim: str = ""  # and that it leads to
    updates: tuple[str, ...] = ()

    @property
    def ends(self) -> tuple[str, str]:
        """Of its arrow."""
        return self.origin or self.source, self.aim or self.dest

    @property
    def condition(self) -> str:
        guards = (("" if needs else "not ") + text for text, needs in self.guards.items())
        return " and ".join(guards) or "always"


class Diagram(NamedTuple):
    name: str
    states: tuple[str, ...]
    transitions: tuple[Transition, ...]  # each state's, in the order in which they are tried
    groups: dict[str, str] = {}  # noqa: RUF012  for each nested state or group, what holds it
    initial: str = ""

    def around(self, name: str) -> list[str]:
        """A state or group, and then the groups that hold it, from the inside out."""
        names = [name]
        while names[-1] in self.groups and len(names) <= MAX_DEPTH:
            names.append(self.groups[names[-1]])
        return names

    def inside(self, group: str) -> list[str]:
        """What a group holds directly, in order. With "", what no group holds."""
        names = (name for state in self.states for name in self.around(state))
        return [name for name in dict.fromkeys(names) if self.groups.get(name, "") == group]

    def is_whole(self) -> bool:
        """Whether its transitions join what it holds, and its groups nest within reason."""
        nestings = [self.around(state) for state in self.states]
        ends = {name for way in self.transitions for name in way.ends}
        return (
            {name for way in self.transitions for name in way[:2]} <= set(self.states)
            and ends <= {name for names in nestings for name in names}
            and all(len(names) <= MAX_DEPTH for names in nestings)
            and not set(self.groups.values()) & set(self.states)
        )

    def ways_out(self, state: str) -> list[Transition]:
        return [way for way in self.transitions if way.source == state]

    def resumes(self, way: Transition) -> bool:
        """Whether it leads to the agent's latest routine state, and not always to its `dest`."""
        return ROUTINE in self.around(way.dest) and way.aim in self.around(ROUTINE)

    def routines(self) -> list[str]:
        return [state for state in self.states if ROUTINE in self.around(state)]


def mermaid(chart: Diagram) -> str:
    """Transitions between the same two ends share an arrow."""
    arrows: dict[tuple[str, str], dict[str, None]] = {}
    for way in chart.transitions:
        arrows.setdefault(way.ends, {})[way.condition] = None
    lines = [*_nested(chart, ""), f"[*] --> {chart.initial}"]
    for (origin, aim), conditions in arrows.items():
        label = " or ".join(conditions).replace("<", "&lt").replace(">", "&gt").replace(":", " ")
        lines.append(f"{origin} --> {aim}: {label}")
    return "\n    ".join(["stateDiagram-v2", *lines])


def _nested(chart: Diagram, group: str) -> Iterator[str]:
    for name in chart.inside(group):
        if name not in chart.states:
            yield f"state {name} {{"
            yield from (f"    {line}" for line in _nested(chart, name))
            yield "}"
        elif group:
            yield name
