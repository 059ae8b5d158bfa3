"""Draws any state chart: its states within their groups, and arrows that go round them."""

import math
from itertools import pairwise

from imgui_bundle import ImVec2, imgui

from sim3d.machines.diagram import Diagram, Transition
from sim3d.machines.drawing.boxes import PAD_PX, Box
from sim3d.machines.drawing.wires import Drawing, Wire, arrowhead
from sim3d.simulation.inspection.inspector import MachineState
from sim3d.view.overlays.state_colours import state_colour
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import (
    ACCENT,
    DARK_INK,
    DIM,
    FAINT,
    GREEN,
    HOVERED,
    INK,
    RAISED,
    packed,
)
from sim3d.view.wording import spoken

STATE_FONT_PX, GROUP_FONT_PX = 14, 12
KEPT = 16
FLATTEST = 0.9
_drawings: list[Drawing] = []


def draw_diagram(
    machine: MachineState, colour: int | None = None, tallest_px: float = math.inf
) -> None:
    """The present state is lit, the ways out of it are white, and the last transition is gold.

    It is pressed a little flatter, if that brings it nearer to `tallest_px`.
    """
    chart, pen = machine.chart, _Pen()
    # A scroll bar that comes and goes must not rearrange it.
    width_px = imgui.get_window_width() - 2 * imgui.get_style().window_padding.x
    drawing = _drawing_of(chart, round(width_px / pen.scale))
    pen.down = min(max(tallest_px / max(drawing.height, 1), FLATTEST * pen.scale), pen.scale)
    ways_out = [_resolved(machine, way) for way in chart.ways_out(machine.state)]
    for name, box in drawing.boxes.items():
        if name not in chart.states:
            pen.group(name, box, is_active=name in chart.around(machine.state))
    for wire in [*(drawing.wire(*pair) for pair in drawing.links), *drawing.stubs()]:
        pen.arrow(wire, FAINT, 1)
    for dest in dict.fromkeys(way.dest for way in ways_out if way.dest != machine.state):
        pen.arrow(drawing.wire(machine.state, dest), INK, 1)
    if machine.last and machine.last.source != machine.last.dest:
        pen.arrow(drawing.wire(machine.last.source, machine.last.dest), ACCENT, 2)
    for state in chart.states:
        leads_there = [way for way in ways_out if way.dest == state]
        fill, ink = (HOVERED, INK) if leads_there else (RAISED, DIM)
        if state == machine.state:
            fill, ink = colour or state_colour(state), DARK_INK
        pen.state(state, drawing.boxes[state], fill, ink, is_bold=state == machine.state)
        if state == machine.routine != machine.state:
            pen.layer.add_rect(*pen.corners(drawing.boxes[state]), packed(GREEN), 5 * pen.scale)
        if leads_there and pen.is_under_pointer(drawing.boxes[state]):
            _explain(leads_there)
    imgui.dummy(ImVec2(0, drawing.height * pen.down))


def _drawing_of(chart: Diagram, width: int) -> Drawing:
    for each in _drawings:
        if each.width == width and each.chart == chart:
            return each
    _drawings[:] = [Drawing(chart, width), *_drawings[:KEPT]]
    return _drawings[0]


def _resolved(machine: MachineState, way: Transition) -> Transition:
    resumes = machine.routine and machine.chart.resumes(way)
    return way._replace(dest=machine.routine) if resumes else way


def _explain(transitions: list[Transition]) -> None:
    imgui.begin_tooltip()
    for each in transitions:
        widgets.text(f"When {spoken(each.condition)}", ACCENT)
        widgets.text(each.reason)
    imgui.end_tooltip()


class _Pen:
    """Takes a drawing's pixels to the panel's."""

    def __init__(self) -> None:
        self.layer, self._start = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
        self.scale = self.down = imgui.get_style().font_scale_main

    def at(self, x: float, y: float) -> ImVec2:
        return ImVec2(round(self._start.x + x * self.scale), round(self._start.y + y * self.down))

    def corners(self, box: Box) -> tuple[ImVec2, ImVec2]:
        return self.at(*box[:2]), self.at(*box[2:])

    def is_under_pointer(self, box: Box) -> bool:
        return bool(imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(*self.corners(box)))

    def group(self, name: str, box: Box, is_active: bool) -> None:
        low, high = self.corners(box)
        self.layer.add_rect_filled(low, high, packed(DIM, 0.05), 5 * self.scale)
        self.layer.add_rect(low, high, packed(DIM, 0.55 if is_active else 0.2), 5 * self.scale)
        with widgets.font(GROUP_FONT_PX, bold=True):
            words = widgets.shortened(spoken(name), high.x - low.x)
            at = self.at(box.west + PAD_PX, box.north)
            widgets.write(self.layer, (at.x, at.y + 1), words, INK if is_active else DIM)

    def state(self, name: str, box: Box, fill: int, ink: int, is_bold: bool) -> None:
        low, high = self.corners(box)
        with widgets.font(STATE_FONT_PX, bold=is_bold):
            fits = imgui.calc_text_size(spoken(name)).x <= high.x - low.x - 2
        with widgets.font(STATE_FONT_PX if fits else GROUP_FONT_PX, bold=is_bold):
            words = widgets.shortened(spoken(name), high.x - low.x - 2)
            widgets.pill(
                self.layer, (low.x, low.y), (words, fill, ink), (high.x - low.x, high.y - low.y)
            )

    def arrow(self, wire: Wire, colour: int, weight: float) -> None:
        ink, half = packed(colour), ImVec2(0.5, 0.5)
        points = [self.at(*point) for point in wire]
        for start, end in pairwise(points):
            self.layer.add_line(start, end, ink, weight * self.scale)
        tip, left, right = (self.at(*point) + half for point in arrowhead(wire, 3.5 + weight))
        self.layer.add_triangle_filled(tip, left, right, ink)
