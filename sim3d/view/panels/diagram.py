"""Draws any state chart: its states in two columns, and its transitions in the space between.

So no arrow crosses a state, however a user has changed the chart.
"""

import math
from typing import Any

from imgui_bundle import ImVec2, imgui

from sim3d.simulation.inspecting import Mind, Transition
from sim3d.view.cameras import Pixel
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import ACCENT, DARK_INK, DIM, INK, RAISED, SMALL_PX, packed, px
from sim3d.view.states import state_colour
from sim3d.view.wording import spoken

ROW_PX, GAP_PX, STATE_SHARE = 21, 3, 0.4
NEXT = 0x3B4B61  # the fill of a state that the present one can lead to


def draw_diagram(mind: Mind, colour: int | None = None) -> None:
    """The present state is lit, the ways out of it are white, and the last transition is gold."""
    states, layer = mind.chart.states, imgui.get_window_draw_list()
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
    middle, ways_out = (
        start.x + width / 2,
        [t for t in mind.chart.transitions if t.source == mind.state],
    )
    for pair in {frozenset(each[:2]) for each in mind.chart.transitions}:
        _curve(layer, ports[min(pair)], ports[max(pair)], middle, packed(DIM, 0.17), 1)
    for dest in dict.fromkeys(each.dest for each in ways_out):
        _arrow(layer, ports[mind.state], ports[dest], middle, packed(INK, 0.7), px(1))
    if mind.last:
        _arrow(
            layer, ports[mind.last.source], ports[mind.last.dest], middle, packed(ACCENT), px(2.6)
        )
    for state, corner in corners.items():
        leads_there = [each for each in ways_out if each.dest == state]
        fill, ink = (NEXT, INK) if leads_there else (RAISED, DIM)
        if state == mind.state:
            fill, ink = colour or state_colour(state), DARK_INK
        with widgets.font(SMALL_PX, bold=state == mind.state):
            words = widgets.shortened(spoken(state), size[0] - px(4))
            widgets.pill(layer, corner, size, words, fill, ink)
        low, high = ImVec2(*corner), ImVec2(corner[0] + size[0], corner[1] + size[1])
        if mind.last and state == mind.last.source != mind.state:
            layer.add_rect(low, high, packed(ACCENT), px(5))
        if leads_there and imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(low, high):
            _explain(leads_there)
    imgui.dummy(ImVec2(width, rows * px(ROW_PX) - px(GAP_PX)))


def guard_words(transition: Transition) -> str:
    guards = [("" if needs else "not ") + spoken(name) for name, needs in transition.guards.items()]
    return " and ".join(guards) or "always"


def _explain(transitions: list[Transition]) -> None:
    imgui.begin_tooltip()
    for each in transitions:
        widgets.text(f"When {guard_words(each)}", ACCENT)
        widgets.text(each.reason)
    imgui.end_tooltip()


def _curve(layer: Any, start: Pixel, end: Pixel, middle: float, colour: int, weight: float) -> None:
    """Between the columns it is an S, and within one a loop that is wider the further it goes."""
    share = 1.0 if start[0] != end[0] else min(0.35 + abs(start[1] - end[1]) / px(130), 1.5)
    bends = [ImVec2(x + (middle - x) * share, y) for x, y in (start, end)]
    layer.add_bezier_cubic(ImVec2(*start), *bends, ImVec2(*end), colour, weight, 14)


def _arrow(layer: Any, start: Pixel, end: Pixel, middle: float, colour: int, weight: float) -> None:
    (x, y), back = end, math.copysign(px(4) + 1.6 * weight, middle - end[0])
    _curve(layer, start, (x + back, y) if start[0] != x else end, middle, colour, weight)
    barbs = ImVec2(x + back, y - back * 0.6), ImVec2(x + back, y + back * 0.6)
    layer.add_triangle_filled(ImVec2(x, y), *barbs, colour)
