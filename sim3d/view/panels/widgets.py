"""The few controls that the panels are made of. Text is always shown as typed."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from imgui_bundle import ImVec2, imgui

from sim3d.view.panels.lettering import drawable, has_right_to_left
from sim3d.view.panels.theme import (
    ACCENT,
    DARK_INK,
    DIM,
    HOVERED,
    INK,
    MARGIN_PX,
    RAISED,
    SMALL_PX,
    TEXT_PX,
    TITLE_PX,
    packed,
    px,
    vector,
)
from sim3d.view.render.viewpoint import Pixel

Pill = tuple[str, int, int]  # words, their fill and their ink
Box = tuple[float, float, float, float]  # west, north, east and south

_WINDOW = imgui.WindowFlags_
FIXED = (
    _WINDOW.no_title_bar.value
    | _WINDOW.no_move.value
    | _WINDOW.always_auto_resize.value
    | _WINDOW.no_saved_settings.value
    | _WINDOW.no_focus_on_appearing.value
    | _WINDOW.no_nav.value
)


@contextmanager
def panel(
    name: str, corner: Pixel, offset_px: Pixel = (0, 0), width_px: float = 0
) -> Iterator[None]:
    """In a corner of the picture, given as shares of its sides, and moved inwards by an offset.

    It is as tall as what it holds, and scrolls if that does not fit.
    """
    size, margin = imgui.get_io().display_size, px(MARGIN_PX)
    x, y = (
        share * side + (1 - 2 * share) * (margin + offset)
        for share, side, offset in zip(corner, (size.x, size.y), offset_px, strict=True)
    )
    tallest = tallest_panel_px() - offset_px[1]
    imgui.set_next_window_pos(ImVec2(x, y), imgui.Cond_.always.value, ImVec2(*corner))
    imgui.set_next_window_size_constraints(ImVec2(width_px, 0), ImVec2(width_px or size.x, tallest))
    imgui.begin(name, flags=FIXED)
    try:
        yield
    finally:
        imgui.end()


def tallest_panel_px() -> float:
    return imgui.get_io().display_size.y - 2 * px(MARGIN_PX) - px(10)


@contextmanager
def low_panel(name: str, taken: list[Box]) -> Iterator[None]:
    """As far into the bottom left corner as the boxes allow. It adds its own to them."""
    window, margin = imgui.internal.find_window_by_name(name), px(MARGIN_PX)
    top = imgui.get_io().display_size.y - 2 * margin - (window.size.y if window else 0)
    left = max((east - margin + px(8) for _, _, east, south in taken if south > top), default=0)
    with panel(name, (0, 1), (left, 0)):
        yield
        taken.append(window_box())


def window_box() -> Box:
    at, size = imgui.get_window_pos(), imgui.get_window_size()
    return at.x, at.y, at.x + size.x, at.y + size.y


@contextmanager
def font(size_px: float, *, bold: bool = False) -> Iterator[None]:
    imgui.push_font(imgui.get_io().fonts.fonts[int(bold)], size_px)
    try:
        yield
    finally:
        imgui.pop_font()


@contextmanager
def spacing(what: Any, across_px: float, down_px: float) -> Iterator[None]:
    """`what` is one of ImGui's `StyleVar_` paddings or spacings."""
    imgui.push_style_var(what.value, ImVec2(px(across_px), px(down_px)))
    try:
        yield
    finally:
        imgui.pop_style_var()


@contextmanager
def disabled(is_disabled: bool) -> Iterator[None]:
    imgui.begin_disabled(is_disabled)
    try:
        yield
    finally:
        imgui.end_disabled()


@contextmanager
def at_least(height_px: float) -> Iterator[None]:
    """Keeps what follows from jumping, as what is inside grows and shrinks."""
    top = imgui.get_cursor_pos_y()
    yield
    if (spare_px := top + height_px - imgui.get_cursor_pos_y()) > 0:
        imgui.dummy(ImVec2(0, spare_px))


def width_of(words: str) -> float:
    return imgui.calc_text_size(drawable(words)).x


def shortened(words: str, width_px: float) -> str:
    if width_of(words) <= width_px:
        return words
    words = words[:200]
    while words and width_of(words + "…") > width_px:
        words = words[:-1]
    return words + "…"


def text(words: str, colour: int = INK, *, wrapped: bool = False) -> None:
    """What reads from the right is wrapped first, or ImGui would put its end on the top line."""
    lines = [words]
    if wrapped and has_right_to_left(words):
        lines = _lines_of(words, imgui.get_content_region_avail().x)
    imgui.push_style_color(imgui.Col_.text.value, vector(colour))
    imgui.push_text_wrap_pos(0.0 if wrapped else -1.0)
    imgui.text_unformatted("\n".join(map(drawable, lines)))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def _lines_of(words: str, width_px: float) -> list[str]:
    lines: list[str] = []
    for word in words.split():
        if lines and width_of(f"{lines[-1]} {word}") <= width_px:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def note(words: str) -> None:
    with font(SMALL_PX):
        text(words, DIM, wrapped=True)


def title(words: str, spare_px: float = 0) -> None:
    with font(TITLE_PX, bold=True):
        text(shortened(words, imgui.get_content_region_avail().x - spare_px))


def heading(words: str) -> None:
    imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + px(2))
    with font(SMALL_PX - 2, bold=True):
        text(words.upper(), DIM)


def write(layer: Any, at: Pixel, words: str, colour: int = INK) -> None:
    """Straight onto a draw list. Whole pixels keep the letters sharp."""
    layer.add_text(ImVec2(round(at[0]), round(at[1])), packed(colour), drawable(words))


def write_over_field(words: str) -> None:
    """Over the last one made, which shows its letters from the left in the order typed."""
    low, high, style = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.get_style()
    layer, at = imgui.get_window_draw_list(), low + style.frame_padding
    layer.add_rect_filled(low, high, packed(RAISED), style.frame_rounding)
    write(layer, (at.x, at.y), shortened(words, high.x - at.x - style.frame_padding.x))


def pill_size(words: str) -> Pixel:
    size = imgui.calc_text_size(drawable(words))
    return size.x + px(12), size.y + px(5)


def pill(layer: Any, at: Pixel, item: Pill, size: Pixel | None = None, opacity: float = 1) -> None:
    (words, fill, ink), x, y = item, round(at[0]), round(at[1])
    size = size or pill_size(words)
    layer.add_rect_filled(
        ImVec2(x, y), ImVec2(x + size[0], y + size[1]), packed(fill, opacity), px(5)
    )
    inner = imgui.calc_text_size(drawable(words))
    write(layer, (x + (size[0] - inner.x) / 2, y + (size[1] - inner.y) / 2), words, ink)


def pills(items: Iterable[Pill], spare_px: float = 0, tallest_px: float = math.inf) -> None:
    """They flow over lines. Those with no room are counted, and listed under the pointer."""
    start, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x - spare_px
    x, y, height, items = 0.0, 0.0, 0.0, list(items)
    layer, count_px = imgui.get_window_draw_list(), pill_size("+99")[0] + px(3)
    for index, (words, fill, ink) in enumerate(items):
        size = pill_size(words := shortened(words, width - px(12)))
        is_last_line = y + 2 * size[1] + px(3) > tallest_px
        if is_last_line and x + size[0] + count_px * (index < len(items) - 1) > width:
            _count_the_rest(ImVec2(start.x + x, start.y + y), items[index:])
            break
        if x and x + size[0] > width:
            x, y = 0.0, y + size[1] + px(3)
        pill(layer, (start.x + x, start.y + y), (words, fill, ink))
        x, height = x + size[0] + px(3), y + size[1]
    imgui.dummy(ImVec2(width, height))


def _count_the_rest(at: ImVec2, rest: list[Pill]) -> None:
    words = f"+{len(rest)}"
    pill(imgui.get_window_draw_list(), (at.x, at.y), (words, *rest[0][1:]))
    if imgui.is_mouse_hovering_rect(at, at + ImVec2(*pill_size(words))):
        imgui.begin_tooltip()
        for words, _, _ in rest:
            text(words)
        imgui.end_tooltip()


def button(
    label: str, *, on: bool = False, width_px: float = 0, hint: str = "", key: str = ""
) -> bool:
    """A `hint` shows under the pointer, and a `key` on the button's right."""
    if on:
        for part in (imgui.Col_.button, imgui.Col_.button_hovered, imgui.Col_.button_active):
            imgui.push_style_color(part.value, vector(ACCENT))
        imgui.push_style_color(imgui.Col_.text.value, vector(DARK_INK))
    imgui.push_style_var(imgui.StyleVar_.button_text_align.value, ImVec2(0 if key else 0.5, 0.5))
    is_pressed = imgui.button(drawable(label), ImVec2(width_px, 0))
    imgui.pop_style_var()
    imgui.pop_style_color(4 * on)
    if key:
        with font(SMALL_PX - 1):
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            size = imgui.calc_text_size(key)
            at = high.x - size.x - px(8), (low.y + high.y - size.y) / 2
            write(imgui.get_window_draw_list(), at, key, DARK_INK if on else DIM)
    tooltip(hint)
    return is_pressed


def row(icon: str, words: str) -> bool:
    """One line of a list, to be clicked. ImGui would read a button's label for marks of its own."""
    corner, layer = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    size = ImVec2(imgui.get_content_region_avail().x, imgui.get_text_line_height() + px(4))
    is_pressed = imgui.invisible_button(drawable(words).replace("#", "# "), size)
    if imgui.is_item_visible():
        if imgui.is_item_hovered():
            layer.add_rect_filled(corner, corner + size, packed(HOVERED), px(4))
        left_px = px(26 if icon else 5)
        write(layer, (corner.x + px(5), corner.y + px(2)), icon, DIM)
        write(layer, (corner.x + left_px, corner.y + px(2)), shortened(words, size.x - left_px))
    return is_pressed


def tooltip(words: str) -> None:
    if words and imgui.begin_item_tooltip():
        with font(TEXT_PX):
            text(words)
        imgui.end_tooltip()


def columns(count: int) -> Iterator[float]:
    """For buttons in a grid: ask it for each button's width, just before making that button."""
    gap, index = imgui.get_style().item_spacing.x, 0
    width = (imgui.get_content_region_avail().x - gap * (count - 1)) // count
    while True:
        if index % count:
            imgui.same_line()
        index += 1
        yield width


def table(name: str, titles: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    """The first column takes the spare width, and the others are figures."""
    with font(SMALL_PX):
        if imgui.begin_table(name, len(titles), imgui.TableFlags_.borders_inner_h.value):
            imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch.value)
            for _ in titles[1:]:
                imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed.value, px(68))
            for line, cells in enumerate([titles, *rows]):
                for column, cell in enumerate(cells):
                    imgui.table_next_column()
                    room = imgui.get_content_region_avail().x
                    words = shortened(cell, room)
                    spare = room - width_of(words) if column else 0
                    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + spare)
                    text(words, INK if line else DIM)
            imgui.end_table()
