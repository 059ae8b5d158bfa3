"""Who each agent is, its chart, and each change of its state. `web/inspector.js` tells them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from sim3d.machines.diagram import Diagram
from sim3d.machines.drawing.wires import Drawing, Wire
from sim3d.recording import Recording
from sim3d.simulation import Snapshot
from sim3d.view.export.area import Area
from sim3d.view.overlays.state_colours import state_colour
from sim3d.view.playback.recorded_inspector import widened
from sim3d.view.wording import spoken, title_of

CHART_WIDTH_PX = 440


class Stories:
    def __init__(self, recording: Recording, area: Area) -> None:
        self._recording, self._area = recording, area
        self._agents: dict[int, dict[str, Any]] = {}
        self._met = np.zeros(0, int)

    def meet(self, now: Snapshot) -> None:
        """Note whoever is new."""
        is_new = self._area.holds(now.x, now.y) & ~np.isin(now.id, self._met)
        for row in np.flatnonzero(is_new).tolist():
            agent, line = int(now.id[row]), int(now.line[row])
            bus_line = self._recording.layout.bus_lines[line] if line >= 0 else None
            self._agents[agent] = {
                "title": title_of(now, agent),
                "chart": str(now.role[row]),
                "line": bus_line and (bus_line.title or bus_line.name),
                "first_state": str(now.state[row]),
                "changes": [],
            }
        if is_new.any():
            self._met = np.array([*self._agents])

    def until(self, end: float) -> dict[str, Any]:
        """With the changes from the recording's start, so that a first state has its reason."""
        recording, taken = self._recording, defaultdict[str, set[tuple[str, str]]](set)
        for change in recording.changes(recording.start, end):
            if agent := self._agents.get(change.id):
                agent["changes"].append((change.time, change.source, change.dest, change.reason))
                taken[agent["chart"]].add((change.source, change.dest))
        for agent in self._agents.values():
            taken[agent["chart"]].add((agent["first_state"],) * 2)
        charts = {
            name: _drawn(recording.charts.get(name, Diagram(name, (), ())), sorted(pairs))
            for name, pairs in taken.items()
        }
        return {"agents": self._agents, "charts": [*charts.items()]}


def _drawn(chart: Diagram, taken: list[tuple[str, str]]) -> dict[str, Any]:
    """Only the states that someone was in need their ways out."""
    seen = [*dict.fromkeys(state for pair in taken for state in pair)]
    chart = widened(chart, seen)
    drawing = Drawing(chart, CHART_WIDTH_PX)
    links = [*(drawing.wire(*pair) for pair in drawing.links), *drawing.stubs()]
    ways: dict[tuple[str, str], list[str]] = {pair: [] for pair in taken}
    for way in (way for state in seen for way in chart.ways_out(state)):
        ways.setdefault(way[:2], []).append(f"When {spoken(way.condition)}: {way.reason}")
    return {
        "name": spoken(chart.name),
        "size": (drawing.width, drawing.height),
        "boxes": [
            {
                "name": name,
                "box": np.round(box, 1).tolist(),
                "groups": chart.around(name)[1:],
                "colour": f"#{state_colour(name):06x}" if name in chart.states else None,
            }
            for name, box in drawing.boxes.items()
        ],
        "links": [*map(_rounded, links)],
        "ways": [
            {
                "source": source,
                "dest": dest,
                "when": when,
                "wire": _rounded(drawing.wire(source, dest)),
            }
            for (source, dest), when in sorted(ways.items())
            if source != dest
        ],
    }


def _rounded(wire: Wire) -> Iterable[Iterable[float]]:
    return np.round(wire, 1).tolist()
