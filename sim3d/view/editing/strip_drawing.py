"""A road's strips, drawn to scale. One is dragged by its middle to move it, or by an edge."""

from itertools import accumulate
from typing import Literal, NamedTuple

from imgui_bundle import ImVec2, imgui

from sim3d.editor import strip_edits
from sim3d.editor.plan import Document
from sim3d.editor.sections import Section
from sim3d.level.road import WIDTHS_M
from sim3d.view.editing.handles import REFUSED
from sim3d.view.panels import widgets
from sim3d.view.panels.theme import ACCENT, DARK_INK, DIM, INK, SMALL_PX, TEXT_PX, packed, px


class Look(NamedTuple):
    title: str
    icon: str
    fill: int
    ink: int = INK
    is_raised: bool = False


LOOKS = {
    "lane": Look("Lane", "\uf1b9", 0x464D58),
    "bus_lane": Look("Bus", "\uf207", 0x9A4438),
    "cycle_lane": Look("Cycle", "\uf206", 0x2C7F62),
    "turn_lane": Look("Turn", "\uf0ec", 0x464D58, ACCENT),
    "parking": Look("Parking", "P", 0x3D5A85),
    "median": Look("Median", "\uf1bb", 0x6B9450, is_raised=True),
    "buffer": Look("Buffer", "", 0x8B93A0, DARK_INK),
    "verge": Look("Verge", "", 0x6B9450, is_raised=True),
    "sidewalk": Look("Sidewalk", "\uf183", 0xC4BFB4, DARK_INK, is_raised=True),
}
ARROWS = {"forward": "\uf062", "back": "\uf063"}
HEIGHT_PX, KERB_PX, FIGURES_PX, EDGE_PX, DRAG_FROM_PX = 60, 5, 20, 6, 4
FILLED = 0.88  # of the panel's width, which leaves an edge room to be dragged outward
NARROWEST_VIEW_M = 16.0


class Gesture(NamedTuple):
    """What the pointer has just done to a strip."""

    did: Literal["press", "move", "resize"]
    strip: int
    to: float = 0  # its new place in the list, or its new width


class Hold(NamedTuple):
    strip: int
    edge: int  # -1 for its left, 1 for its right, and 0 for its middle
    from_x: float


class StripDrawing:
    def __init__(self) -> None:
        self._hold: Hold | None = None

    def draw(
        self, section: Section, chosen: int, refused: int | None, sides: tuple[str, str]
    ) -> Gesture | None:
        corner, width_px = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        total_m = sum(map(_drawn_m, section))
        self._top, self._scale = corner.y, FILLED * width_px / max(total_m, NARROWEST_VIEW_M)
        self._edges = self._edges_of(section, corner.x + (width_px - total_m * self._scale) / 2)
        with widgets.font(SMALL_PX, bold=True):
            for words, x in zip(sides, (px(11), width_px - px(11)), strict=True):
                _centred(words, corner.x + x, corner.y + px(HEIGHT_PX) / 2, DIM)
        gesture = self._sense(section, chosen)
        if self._hold and self._hold.strip < len(section) and imgui.is_any_item_active():
            self._draw_held(section, self._hold)
        else:
            self._hold = None
            self._draw_strips(section, self._edges, chosen, refused)
        imgui.set_cursor_screen_pos(corner)
        imgui.dummy(ImVec2(width_px, px(HEIGHT_PX + FIGURES_PX)))
        return gesture

    def _edges_of(self, section: Section, left_x: float) -> list[float]:
        return list(accumulate((_drawn_m(each) * self._scale for each in section), initial=left_x))

    def _sense(self, section: Section, chosen: int) -> Gesture | None:
        gesture = None
        for at, strip in enumerate(section):
            imgui.push_id(at)
            imgui.set_cursor_screen_pos(ImVec2(self._edges[at], self._top))
            size = ImVec2(max(self._edges[at + 1] - self._edges[at], 1), px(HEIGHT_PX))
            imgui.invisible_button(f"{strip['type']} strip", size)
            if imgui.is_item_activated():
                self._hold = self._hold_at(at, chosen)
                gesture = Gesture("press", self._hold.strip)
            elif imgui.is_item_deactivated() and self._hold:
                gesture = self._result(section, self._hold)
            elif imgui.is_item_hovered() and not self._hold:
                self._hint(section, self._hold_at(at, chosen))
            imgui.pop_id()
        return gesture

    def _hold_at(self, under: int, chosen: int) -> Hold:
        """An edge between two strips is the chosen one's, or else that of the one pointed at."""
        x = imgui.get_mouse_pos().x
        left, right = self._edges[under : under + 2]
        for edge, edge_x in ((-1, left), (1, right)):
            if abs(x - edge_x) <= min(px(EDGE_PX), (right - left) / 4):
                return Hold(chosen, -edge, x) if under + edge == chosen else Hold(under, edge, x)
        return Hold(under, 0, x)

    def _hint(self, section: Section, hold: Hold) -> None:
        name = section[hold.strip]["type"].replace("_", " ")
        widgets.tooltip(f"Drag to {'resize' if hold.edge else 'move'} the {name}")
        if hold.edge:
            x, layer = self._edges[hold.strip + (hold.edge > 0)], imgui.get_foreground_draw_list()
            layer.add_line((x, self._top), (x, self._top + px(HEIGHT_PX)), packed(INK), px(4))

    def _result(self, section: Section, hold: Hold) -> Gesture | None:
        """Of letting go now."""
        x, strip = imgui.get_mouse_pos().x, section[hold.strip]
        if abs(x - hold.from_x) < px(DRAG_FROM_PX) / (2 if hold.edge else 1) or x < 0:
            return None
        if hold.edge:
            least_m, _, most_m = WIDTHS_M[strip["type"]]
            width_m = _drawn_m(strip) + hold.edge * (x - hold.from_x) / self._scale
            return Gesture("resize", hold.strip, min(max(round(width_m, 1), least_m), most_m))
        others = (at for at in range(len(section)) if at != hold.strip)
        to = sum(sum(self._edges[at : at + 2]) / 2 < x for at in others)
        return Gesture("move", hold.strip, to) if to != hold.strip else None

    def _draw_held(self, section: Section, hold: Hold) -> None:
        gesture, left_x, at = self._result(section, hold), self._edges[0], hold.strip
        if gesture and gesture.did == "resize":
            left_x -= (gesture.to - _drawn_m(section[at])) * self._scale * (hold.edge < 0)
            section = strip_edits.changed(section, at, width_m=gesture.to)
            imgui.set_tooltip(f"{gesture.to:g} m")
        elif gesture:
            section, at = strip_edits.moved(section, at, int(gesture.to), lambda _: True)
        self._draw_strips(section, self._edges_of(section, left_x), at, None)

    def _draw_strips(
        self, section: Section, edges: list[float], chosen: int, refused: int | None
    ) -> None:
        layer, bottom, boxes = imgui.get_window_draw_list(), self._top + px(HEIGHT_PX), []
        for at, strip in enumerate(section):
            look, left, right = LOOKS[strip["type"]], round(edges[at]), round(edges[at + 1]) - 1
            boxes.append(((left, self._top + px(KERB_PX) * (not look.is_raised)), (right, bottom)))
            layer.add_rect_filled(*boxes[-1], packed(look.fill))
            self._draw_marks(strip, left, right, ACCENT if at == chosen else DIM)
        for marked, colour in ((chosen, ACCENT), (refused, REFUSED)):
            if marked is not None and marked < len(boxes):
                layer.add_rect(*boxes[marked], packed(colour), thickness=px(3))

    def _draw_marks(self, strip: Document, left: float, right: float, ink: int) -> None:
        look, middle = LOOKS[strip["type"]], (left + right) / 2
        arrow = ARROWS.get(strip.get("direction", ""), "")
        marks = (
            (look.icon, TEXT_PX + 1, 22 if arrow else 32, look.ink),
            (arrow, SMALL_PX - 2, 45, look.ink),
            (f"{strip['width_m']:.3g}", SMALL_PX - 2, HEIGHT_PX + FIGURES_PX / 2, ink),
        )
        for words, size_px, down_px, colour in marks:
            with widgets.font(size_px, bold=words == "P"):
                if imgui.calc_text_size(words).x <= right - left + px(3):
                    _centred(words, middle, self._top + px(down_px), colour)


def _drawn_m(strip: Document) -> float:
    """A width that was refused may be anything."""
    return min(max(strip["width_m"], WIDTHS_M["buffer"][0]), WIDTHS_M["median"][2])


def _centred(words: str, x: float, y: float, colour: int) -> None:
    size = imgui.calc_text_size(words)
    widgets.write(imgui.get_window_draw_list(), (x - size.x / 2, y - size.y / 2), words, colour)
