"""What the overlays' colours mean, the scale bar, and the level's credit."""

import math

from imgui_bundle import ImVec2, imgui

from sim3d.view.overlays.rays_and_routes import CLEAR, HIT
from sim3d.view.overlays.road_colours import SCALES, Scale
from sim3d.view.overlays.state_colours import GROUPS
from sim3d.view.panels import widgets
from sim3d.view.panels.labels import BUS_STOP
from sim3d.view.panels.theme import DIM, INK, PANEL, SMALL_PX, packed, px
from sim3d.view.render.viewpoint import Viewpoint

WIDTH_PX = 176


def draw_legends(overlays: set[str], viewpoint: Viewpoint, taken: list[widgets.Box]) -> None:
    has_scale = viewpoint.pitch <= -math.pi / 2 + 1e-3
    if not (overlays - {"plots"} or has_scale):
        return
    tight = widgets.spacing(imgui.StyleVar_.item_spacing, 7, 3)
    with widgets.low_panel("legends", taken), widgets.font(SMALL_PX), tight:
        for overlay in overlays & set(SCALES):
            _gradient(SCALES[overlay])
        if overlays & {"states", "rays"}:
            _swatches("States", {name: colour for name, (colour, _) in GROUPS.items()})
        if "rays" in overlays:
            _swatches("Rays", {"clear": CLEAR, "ends on something": HIT})
        if "names" in overlays:
            _swatches("Names", {"street": 0x000000, "bus stop": BUS_STOP})
        if has_scale:
            _scale_bar(viewpoint.z / viewpoint.focal_length / imgui.get_io().display_size.y)


def draw_credit(credit: str) -> None:
    """Over everything else, since a map's licence asks that it always be seen."""
    size = imgui.get_io().display_size
    with widgets.font(SMALL_PX - 1):
        words = widgets.shortened(credit, size.x - px(16))
        pill = widgets.pill_size(words)
        corner = size.x - pill[0] - px(2), size.y - pill[1] - px(2)
        widgets.pill(imgui.get_foreground_draw_list(), corner, (words, PANEL, INK), opacity=0.8)


def scale_length_m(most_m: float) -> float:
    """The longest round length that fits."""
    unit = 10 ** math.floor(math.log10(most_m))
    return max(step * unit for step in (1, 2, 5) if step * unit <= most_m)


def _swatches(title: str, colours: dict[str, int]) -> None:
    widgets.heading(title)
    for name, colour in colours.items():
        at, side = imgui.get_cursor_screen_pos(), imgui.get_text_line_height()
        middle, layer = ImVec2(at.x + side / 2, at.y + side / 2), imgui.get_window_draw_list()
        layer.add_circle_filled(middle, side / 2 - 1, packed(colour))
        layer.add_circle(middle, side / 2 - 1, packed(INK, 0.35))
        imgui.dummy(ImVec2(side, side))
        imgui.same_line()
        widgets.text(name)


def _gradient(scale: Scale) -> None:
    widgets.heading(scale.title)
    at, layer, width = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list(), px(WIDTH_PX)
    steps = len(scale.colours) - 1
    for index, (value, colour) in enumerate(zip(scale.values, scale.colours, strict=True)):
        x, words = at.x + width * index / steps, f"{value:g}{scale.unit}"
        if index < steps:
            left, right = packed(colour), packed(scale.colours[index + 1])
            corners = ImVec2(x, at.y), ImVec2(x + width / steps, at.y + px(10))
            layer.add_rect_filled_multi_color(*corners, left, right, right, left)
        x -= imgui.calc_text_size(words).x * index / steps
        widgets.write(layer, (x, at.y + px(13)), words, DIM)
    imgui.dummy(ImVec2(width, px(27)))


def _scale_bar(metres_per_px: float) -> None:
    length_m = scale_length_m(px(WIDTH_PX) * metres_per_px)
    widgets.text(f"{length_m / 1000:g} km" if length_m >= 1000 else f"{length_m:g} m")
    at, layer = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    width = length_m / metres_per_px
    marks = [(0, 0), (0, px(7)), (width, px(7)), (width, 0)]
    layer.add_polyline([ImVec2(at.x + x, at.y + y) for x, y in marks], packed(INK), px(2), 0)
    imgui.dummy(ImVec2(px(WIDTH_PX), px(9)))
