"""Labelled controls that give a new value once, when it is settled, and otherwise None."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from imgui_bundle import imgui

from sim3d.level.fields import TOP_SPEED_LIMIT_KMH
from sim3d.view.panels import widgets
from sim3d.view.panels.lettering import has_right_to_left
from sim3d.view.panels.theme import DIM, SMALL_PX, px

Value = TypeVar("Value")

LABEL_PX = 112
DEFAULT: Any = object()  # what a control gives for "leave the key out"
_SPEED_LIMITS = 10, TOP_SPEED_LIMIT_KMH, "%d km/h"
_label_px = ContextVar("label_px", default=LABEL_PX)
_open_tabs: dict[tuple[str, ...], str] = {}
_unsettled: dict[int, Any] = {}  # by ImGui's id: what is being dragged or typed


def settled(changes: Mapping[str, Any]) -> dict[str, Any]:
    """The keys whose controls gave a value, as the editor takes them."""
    return {k: None if v is DEFAULT else v for k, v in changes.items() if v is not None}


@contextmanager
def labels_of(width_px: int) -> Iterator[None]:
    token = _label_px.set(width_px)
    try:
        yield
    finally:
        _label_px.reset(token)


def tabs(pages: Mapping[str, Value]) -> Value:
    """The page that is open. It stays so from one road or junction to the next."""
    titles = tuple(pages)
    now = _open_tabs.get(titles, titles[0])
    _open_tabs[titles] = choice("", {title: title for title in titles}, now) or now
    imgui.separator()
    return pages[now]


def label(words: str) -> None:
    imgui.align_text_to_frame_padding()
    widgets.text(widgets.shortened(words, px(_label_px.get() - 16)), DIM)
    imgui.same_line(px(_label_px.get()))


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


def flag(title: str, now: bool, meaning: str) -> bool | None:
    picked = choice(title, {"No": False, "Yes": True}, now)
    widgets.tooltip(meaning)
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


def share(title: str, now: float, unit: str = "%d%%") -> float | None:
    per_cent = slider(title, 100 * now, 0, 100, unit)
    return None if per_cent is None else per_cent / 100


def optional(title: str, now: float | None, least: int, most: int, unit: str, unset: str) -> Any:
    """A slider whose far left stands for `DEFAULT`, and then reads `unset`."""
    off = least - max((most - least) // 20, 1)
    now = off if now is None else max(now, least)
    is_off = _unsettled.get(imgui.get_id(title), now) < least
    value = slider(title, now, off, max(most, round(now)), unset if is_off else unit)
    return DEFAULT if value is not None and value < least else value


def speed_limit(title: str, now: float) -> int | None:
    return slider(title, now, *_SPEED_LIMITS)


def optional_limit(title: str, now: float | None, unset: str) -> Any:
    return optional(title, now, *_SPEED_LIMITS, unset)


def number(title: str, now: float, width_px: float = -1) -> float | None:
    """What is no number is dropped, and the field shows its value again."""
    label(title)
    imgui.set_next_item_width(width_px)
    key, kinds = imgui.get_id(title), imgui.InputTextFlags_
    flags = kinds.chars_decimal.value | kinds.auto_select_all.value
    typed = _settled(key, *imgui.input_text(f"##{title}", _unsettled.get(key, f"{now:g}"), flags))
    try:
        return None if typed is None else round(float(typed), 2)
    except ValueError:
        return None


def words(title: str, now: str) -> str | None:
    label(title)
    imgui.set_next_item_width(-1)
    key = imgui.get_id(title)
    typed = _settled(key, *imgui.input_text(f"##{title}", _unsettled.get(key, now)))
    if has_right_to_left(now) and not imgui.is_item_active():
        widgets.write_over_field(now)
    return typed


def toggles(
    title: str, names: Mapping[str, str], now: list[str], columns: int = 0
) -> list[str] | None:
    """A button for each name, with its caption. Gives those that are then on."""
    changed = None
    imgui.push_id(title)
    label(title)
    imgui.begin_group()
    with widgets.font(SMALL_PX):
        widths = widgets.columns(columns or max(len(names), 1))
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
