"""Labelled controls that give a new value once, when it is settled, and otherwise None."""

from collections.abc import Mapping
from typing import Any, TypeVar

from imgui_bundle import imgui

from sim3d.view.panels import widgets
from sim3d.view.panels.theme import DIM, SMALL_PX, px

Value = TypeVar("Value")

LABEL_PX = 112
_unsettled: dict[int, Any] = {}  # by ImGui's id: what is being dragged or typed


def label(words: str) -> None:
    imgui.align_text_to_frame_padding()
    widgets.text(widgets.shortened(words, px(LABEL_PX - 16)), DIM)
    imgui.same_line(px(LABEL_PX))


def choice(title: str, choices: Mapping[str, Value], now: Value, columns: int = 0) -> Value | None:
    picked = None
    imgui.push_id(title)
    if title:
        label(title)
    imgui.begin_group()
    with widgets.font(SMALL_PX):
        widths = widgets.columns(columns or len(choices))
        for words, value in choices.items():
            if widgets.button(words, on=value == now, width_px=next(widths)) and value != now:
                picked = value
    imgui.end_group()
    imgui.pop_id()
    return picked


def count(title: str, now: int, least: int, most: int) -> int | None:
    imgui.push_id(title)
    label(title)
    fewer = widgets.button("Fewer") and now > least
    imgui.same_line(spacing=px(12))
    widgets.text(str(now))
    imgui.same_line(spacing=px(12))
    more = widgets.button("More") and now < most
    imgui.pop_id()
    return now + more - fewer if fewer or more else None


def slider(title: str, now: float, least: int, most: int, unit: str) -> int | None:
    """`unit` is a format, such as "%d km/h"."""
    label(title)
    imgui.set_next_item_width(-1)
    key, flags = imgui.get_id(title), imgui.SliderFlags_.no_input.value
    shown = _unsettled.get(key, round(now))
    return _settled(key, *imgui.slider_int(f"##{title}", shown, least, most, unit, flags))


def words(title: str, now: str) -> str | None:
    label(title)
    imgui.set_next_item_width(-1)
    key = imgui.get_id(title)
    return _settled(key, *imgui.input_text(f"##{title}", _unsettled.get(key, now)))


def toggles(title: str, names: Mapping[str, str], now: list[str]) -> list[str] | None:
    """A button for each name, with its caption. Gives those that are then on."""
    changed = None
    imgui.push_id(title)
    label(title)
    imgui.begin_group()
    with widgets.font(SMALL_PX):
        widths = widgets.columns(max(len(names), 1))
        for name, caption in names.items():
            imgui.push_id(name)
            if widgets.button(caption, on=name in now, width_px=next(widths)):
                changed = [each for each in names if (each in now) != (each == name)]
            imgui.pop_id()
    imgui.end_group()
    imgui.pop_id()
    return changed


def _settled(key: int, is_changed: bool, value: Value) -> Value | None:
    if is_changed:
        _unsettled[key] = value
    return None if imgui.is_item_active() else _unsettled.pop(key, None)
