"""Live plots of the last few minutes."""

import math

import numpy as np
from imgui_bundle import ImVec2, imgui

from sim3d.view.panels import widgets
from sim3d.view.panels.theme import DIM, FAINT, SMALL_PX, packed, px
from sim3d.view.playback.trends import SPAN_S, Trends

SIZE_PX = 196, 62
PLOTS = (("Vehicle speed", "km/h", 0x58B6FF, 10), ("Pedestrian wait", "s", 0xFFC94A, 10))


def draw_plots(trends: Trends, taken: list[widgets.Box]) -> None:
    times, *series = np.reshape(trends.samples, (-1, 3)).T
    with widgets.low_panel("plots", taken), widgets.font(SMALL_PX):
        for values, (title, unit, colour, step) in zip(series, PLOTS, strict=True):
            known = np.isfinite(values)
            widgets.text(title)
            imgui.same_line()
            widgets.text(f"{values[-1]:.0f} {unit}" if known[-1:].any() else "no data", colour)
            _plot(times[known] - times[-1:], values[known], colour, step)


def _plot(ago_s: np.ndarray, values: np.ndarray, colour: int, step: float) -> None:
    at, layer = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    west, width, height = at.x + px(24), px(SIZE_PX[0] - 24), px(SIZE_PX[1] - 16)
    top = step * max(1, math.ceil(values.max(initial=0) / step))
    for share in (0, 0.5, 1):
        y = at.y + round(height * (1 - share))
        layer.add_line(ImVec2(west, y), ImVec2(west + width, y), packed(FAINT, 0.6))
    with widgets.font(SMALL_PX - 2):
        widgets.write(layer, (at.x, at.y - px(3)), f"{top:g}", DIM)
        widgets.write(layer, (at.x, at.y + height - px(8)), "0", DIM)
        widgets.write(layer, (west, at.y + height + px(3)), f"{SPAN_S / 60:g} min ago", DIM)
        now_x = west + width - imgui.calc_text_size("now").x
        widgets.write(layer, (now_x, at.y + height + px(3)), "now", DIM)
    x, y = west + width * (1 + ago_s / SPAN_S), at.y + height * (1 - values / top)
    points = np.c_[x, y].tolist()
    if points:
        layer.add_polyline(points, packed(colour), px(1.6), 0)
        layer.add_circle_filled(points[-1], px(2.6), packed(colour))
    imgui.dummy(ImVec2(px(SIZE_PX[0]), px(SIZE_PX[1])))
