"""A replay's own controls: its keys, and a panel with a bar to drag through time."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from sim3d.view.panels import widgets
from sim3d.view.panels.theme import ACCENT, DIM, HOVERED, INK, MARGIN_PX, SMALL_PX, packed, px
from sim3d.view.wording import clock

if TYPE_CHECKING:
    from sim3d.view.panels.menus import Menus
    from sim3d.view.playback.replay import Replay

NAME = "scrubber"
WIDTH_PX, LEAST_WIDTH_PX, HEIGHT_PX = 640, 300, 76
SKIP_S = 5.0
TO_START, BACKWARDS, PAUSE, FORWARDS, TO_END = "\uf049\uf04a\uf04c\uf04b\uf050"


class Scrubber:
    def __init__(self, replay: Replay, menus: Menus) -> None:
        self._replay, self._menus, self._span_px = replay, menus, (0.0, 0.0)

    def key_actions(self) -> dict[str, Callable[[], object]]:
        replay = self._replay
        actions: dict[str, Callable[[], object]] = {"j": replay.reverse}
        for key, way in (("left arrow", -1), ("right arrow", 1)):
            skip = partial(replay.skip, way * max(SKIP_S, replay.recording.step))
            actions |= {key: skip, f"{key} hold": skip}
        return actions

    def draw(self) -> None:
        if self._menus.are_hidden:
            self._replay.is_held = False
            return
        if not self._replay.is_held:  # or it would slide from under the pointer
            self._span_px = _free_span_px()
        west, east = self._span_px
        with widgets.panel(NAME, (0, 1), (west - px(MARGIN_PX), 0), east - west):
            self._draw_bar()
            with widgets.font(SMALL_PX):
                self._draw_buttons()

    def _draw_bar(self) -> None:
        replay, recording = self._replay, self._replay.recording
        at, width, knob = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, px(7)
        imgui.invisible_button("time", ImVec2(max(width, 1), px(20)))
        west, length, y = at.x + knob, max(width - 2 * knob, 1), at.y + px(10)
        span_s = recording.end - recording.start
        pointed_s = recording.start + span_s * min(
            max((imgui.get_mouse_pos().x - west) / length, 0), 1
        )
        replay.is_held = imgui.is_item_active()
        is_dragged = replay.is_held or imgui.is_item_deactivated()  # to wherever it is let go
        if is_dragged and imgui.get_mouse_pos().x >= 0:  # not while that is outside the window
            replay.go_to(pointed_s)
        elif imgui.is_item_hovered():
            widgets.tooltip(clock(pointed_s))
        x = west + length * (recording.time - recording.start) / (span_s or 1)
        layer = imgui.get_window_draw_list()
        for east, colour in ((west + length, HOVERED), (x, ACCENT)):
            corners = ImVec2(west, y - px(3)), ImVec2(east, y + px(3))
            layer.add_rect_filled(*corners, packed(colour), px(3))
        layer.add_circle_filled(ImVec2(x, y), knob, packed(INK))

    def _draw_buttons(self) -> None:
        replay, recording = self._replay, self._replay.recording
        way = 0 if replay.paused else replay.direction
        buttons = (
            (TO_START, "To the start", False, partial(replay.go_to, -math.inf)),
            (BACKWARDS, "Play backwards (J turns round)", way < 0, partial(replay.play, -1)),
            (PAUSE, "Pause (Space)", way == 0, replay.toggle_pause),
            (FORWARDS, "Play", way > 0, partial(replay.play, 1)),
            (TO_END, "To the end", False, partial(replay.go_to, math.inf)),
        )
        for icon, hint, is_on, action in buttons:
            if widgets.button(icon, on=is_on, width_px=px(30), hint=hint):
                action()
            imgui.same_line(spacing=px(4))
        now, end = clock(recording.time, tenths=replay.paused), f" / {clock(recording.end)}"
        spare_px = imgui.get_content_region_avail().x - imgui.calc_text_size(now + end).x
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare_px, 0))
        widgets.text(now)
        imgui.same_line(spacing=0)
        widgets.text(end, DIM)


def _free_span_px() -> tuple[float, float]:
    """As near the middle of the bottom edge as the other panels allow."""
    size, margin, gap = imgui.get_io().display_size, px(MARGIN_PX), px(8)
    west, east = margin, size.x - margin
    for window in imgui.get_current_context().windows:
        box = window.rect()
        is_panel = window.active and window.name != NAME and not window.name.startswith("##")
        if is_panel and box.max.y > size.y - margin - px(HEIGHT_PX):
            if box.max.x < size.x - 2 * margin:
                west = max(west, box.max.x + gap)
            else:
                east = min(east, box.min.x - gap)
    width = max(min(east - west, px(WIDTH_PX)), px(LEAST_WIDTH_PX))
    west = max(min(max((size.x - width) / 2, west), east - width), margin)
    return west, west + width
