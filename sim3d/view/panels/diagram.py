"""Draws any state chart: its states in two columns, and its transitions in the space between.

So no arrow crosses a state, however a user has changed the chart.
"""

import math
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from sim3d.simulation.inspection.diagrams import Transition
from sim3d.simulation.inspection.inspector import MachineState
from sim3d.view.overlays.state_colours import state_colour
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import (
    ACCENT,
    DARK_INK,
    DIM,
    HOVERED,
    INK,
    RAISED,
    SMALL_PX,
    packed,
    px,
)
from sim3d.view.render.viewpoint import Pixel
from sim3d.view.wording import spoken

ROW_PX, GAP_PX, STATE_SHARE = 21, 3, 0.4


def draw_diagram(machine: MachineState, colour: int | None = None) -> None:
    """The present state is lit, the ways out of it are white, and the last transition is gold."""
    states, layer = machine.chart.states, imgui.get_window_draw_list()
    start, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    rows, size = math.ceil(len(states) / 2), (round(width * STATE_SHARE), px(ROW_PX - GAP_PX))
    corners = {
        state: (start.x + index // rows * (width - size[0]), start.y + index % rows * px(ROW_PX))
        for index, state in enumerate(states)
    }
    ports = {
        state: (x + size[0] if x == start.x else x, y + size[1] / 2)
        for state, (x, y) in corners.items()
    }
    ways_out = [each for each in machine.chart.transitions if each.source == machine.state]
    wires = _Wires(ports, middle=start.x + width / 2)
    for first, second in dict.fromkeys(
        tuple(sorted(each[:2])) for each in machine.chart.transitions
    ):
        wires.curve(ports[first], ports[second], packed(DIM, 0.17), 1)
    for dest in dict.fromkeys(each.dest for each in ways_out):
        wires.arrow(machine.state, dest, packed(INK, 0.7), px(1))
    if machine.last:
        wires.arrow(machine.last.source, machine.last.dest, packed(ACCENT), px(2.6))
    for state, corner in corners.items():
        leads_there = [each for each in ways_out if each.dest == state]
        fill, ink = (HOVERED, INK) if leads_there else (RAISED, DIM)
        if state == machine.state:
            fill, ink = colour or state_colour(state), DARK_INK
        with widgets.font(SMALL_PX, bold=state == machine.state):
            words = widgets.shortened(spoken(state), size[0] - px(4))
            widgets.pill(layer, corner, (words, fill, ink), size)
        low, high = ImVec2(*corner), ImVec2(corner[0] + size[0], corner[1] + size[1])
        if machine.last and state == machine.last.source != machine.state:
            layer.add_rect(low, high, packed(ACCENT), px(5))
        if leads_there and imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(low, high):
            _explain(leads_there)
    imgui.dummy(ImVec2(width, rows * px(ROW_PX) - px(GAP_PX)))


def _guard_words(transition: Transition) -> str:
    guards = [("" if needs else "not ") + spoken(name) for name, needs in transition.guards.items()]
    return " and ".join(guards) or "always"


def _explain(transitions: list[Transition]) -> None:
    imgui.begin_tooltip()
    for each in transitions:
        widgets.text(f"When {_guard_words(each)}", ACCENT)
        widgets.text(each.reason)
    imgui.end_tooltip()


class _Wires(NamedTuple):
    ports: dict[str, Pixel]  # where each state meets the space between the columns
    middle: float  # of that space

    def curve(self, start: Pixel, end: Pixel, colour: int, weight: float) -> None:
        """Between the columns it is an S, and within one a loop, wider the further it goes."""
        share = 1.0 if start[0] != end[0] else min(0.35 + abs(start[1] - end[1]) / px(130), 1.5)
        first, second = (ImVec2(x + (self.middle - x) * share, y) for x, y in (start, end))
        layer = imgui.get_window_draw_list()
        layer.add_bezier_cubic(ImVec2(*start), first, second, ImVec2(*end), colour, weight, 14)

    def arrow(self, source: str, dest: str, colour: int, weight: float) -> None:
        start, (x, y) = self.ports[source], self.ports[dest]
        back = math.copysign(px(4) + 1.6 * weight, self.middle - x)
        self.curve(start, (x + back * (start[0] != x), y), colour, weight)
        barbs = ImVec2(x + back, y - back * 0.6), ImVec2(x + back, y + back * 0.6)
        imgui.get_window_draw_list().add_triangle_filled(ImVec2(x, y), *barbs, colour)
