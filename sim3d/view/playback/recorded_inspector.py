"""What a recording's events tell of an agent's machine, in the form that the inspector shows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sim3d.machines.diagram import Diagram, Transition
from sim3d.simulation.inspection.inspector import Agent, MachineState
from sim3d.view.playback.frames import still

if TYPE_CHECKING:
    from sim3d.recording import Recording
    from sim3d.simulation import Snapshot


class RecordedInspector:
    """Percepts, routes and waits are not recorded."""

    def __init__(self, recording: Recording, now: Callable[[], Snapshot]) -> None:
        self._recording, self._now = recording, now

    def agent(self, agent: int) -> Agent | None:
        now = self._now()
        row, changes = still(now).row_of(agent), self._recording.history(agent, now.time)
        if row is not None:
            kind, state, line = str(now.kind[row]), str(now.state[row]), int(now.line[row])
            name = str(now.role[row])
        elif changes and changes[-1].dest == "riding":
            kind, state, line = "pedestrian", "riding", -1
            name = kind
        else:
            return None
        chart = self._recording.charts.get(name, Diagram(name, (), ()))
        taken = [Transition(each.source, each.dest, each.reason, {}) for each in changes]
        last = taken[-1] if taken else None
        lasted_s = now.time - changes[-1].time if changes else math.nan
        seen = [state, *(each for transition in taken for each in transition[:2])]
        machine = MachineState(widened(chart, seen), state, lasted_s, last, {})
        remarks = [last.reason if last else "its state has not changed yet in this recording"]
        if line >= 0:
            bus_line = self._recording.layout.bus_lines[line]
            remarks.append(
                f"line {bus_line.title or bus_line.name}, {now.passengers[row]} on board"
            )
        blocker = -1 if row is None else int(now.blocked_by[row])
        return Agent(agent, kind, machine, "; ".join(remarks), blocker, -1)

    def route(self, agent: int) -> None:
        return None

    def kerb_waits(self) -> None:
        return None


def widened(chart: Diagram, seen: Iterable[str]) -> Diagram:
    """A recording that holds no charts may have had other states than the standard ones."""
    return chart._replace(states=tuple(dict.fromkeys([*chart.states, *seen])))
