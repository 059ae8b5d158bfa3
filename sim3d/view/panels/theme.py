"""The panels' colours, sizes and fonts. Sizes are given for a picture of 1280 x 720."""

from pathlib import Path

import imgui_bundle
from imgui_bundle import ImVec2, ImVec4, imgui

from sim3d.view.render.mesh import rgb

INK, DIM, FAINT, DARK_INK = 0xF4F7FA, 0xA3B0C0, 0x5C6B7E, 0x111820
PANEL, RAISED, HOVERED, ACCENT = 0x161E29, 0x2A3646, 0x3B4B61, 0xFFD166
GREEN, YELLOW, RED, WHITE, ORANGE = 0x4CD787, 0xFFC94A, 0xFF6459, 0xF4F7FA, 0xFF9A4D
TEXT_PX, SMALL_PX, TITLE_PX = 16, 15, 21
MARGIN_PX = 12

FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
LAST_OWN_LETTER = "\u052f"  # Roboto has Latin, Greek and Cyrillic
# Where Linux, macOS and Windows keep fonts for other scripts.
SYSTEM_FONTS = (
    "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
    "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
    "C:/Windows/Fonts/msyh.ttc",
    "C:/Windows/Fonts/malgun.ttf",
    "C:/Windows/Fonts/segoeui.ttf",
)


def scale_for(size_px: tuple[int, int]) -> float:
    """In eighths, so that a window being resized does not make a font for every size."""
    fitting = min(size_px[0] / 1280, size_px[1] / 720)
    return max(0.75, int(8 * (fitting if fitting < 1 else fitting**0.8)) / 8)


def px(size: float) -> float:
    return round(size * imgui.get_style().font_scale_main)


def packed(colour: int, opacity: float = 1.0) -> int:
    """0xRRGGBB as ImGui's draw lists want it."""
    return int(255 * opacity) << 24 | (colour & 255) << 16 | colour & 0xFF00 | colour >> 16


def vector(colour: int, opacity: float = 1.0) -> ImVec4:
    return ImVec4(*rgb(colour), opacity)


def load_fonts(texts: str) -> None:
    """The regular face, then the bold one. Both have icons."""
    others = [FONTS / "fontawesome-webfont.ttf"]
    if max(texts, default=" ") > LAST_OWN_LETTER:
        others += [path for path in map(Path, SYSTEM_FONTS) if path.is_file()]
    atlas, merged = imgui.get_io().fonts, imgui.ImFontConfig()
    merged.merge_mode = True
    for face in ("Regular", "Bold"):
        atlas.add_font_from_file_ttf(str(FONTS / "Roboto" / f"Roboto-{face}.ttf"), TEXT_PX)
        for path in others:
            atlas.add_font_from_file_ttf(str(path), TEXT_PX, merged)


def apply(scale: float) -> None:
    style, part = imgui.get_style(), imgui.Col_
    style.font_size_base, style.font_scale_main = TEXT_PX, scale
    style.window_border_size, style.window_min_size = 0, ImVec2(8, 8)
    style.window_rounding, style.frame_rounding, style.grab_rounding = px(9), px(5), px(4)
    style.popup_rounding, style.popup_border_size, style.scrollbar_size = px(6), 0, px(9)
    style.window_padding, style.frame_padding = ImVec2(px(12), px(10)), ImVec2(px(9), px(5))
    style.item_spacing, style.cell_padding = ImVec2(px(5), px(5)), ImVec2(px(4), px(2))
    colours = {
        (INK, 1.0): (part.text,),
        (DIM, 1.0): (part.text_disabled,),
        (PANEL, 0.97): (part.window_bg,),
        (DARK_INK, 0.97): (part.popup_bg,),
        (PANEL, 0.0): (part.scrollbar_bg,),
        (RAISED, 1.0): (part.button, part.frame_bg, part.separator, part.table_border_light),
        (HOVERED, 1.0): (part.button_hovered, part.frame_bg_hovered, part.scrollbar_grab),
        (FAINT, 1.0): (part.button_active, part.frame_bg_active),
        (ACCENT, 0.6): (part.slider_grab, part.slider_grab_active),
    }
    for colour, parts in colours.items():
        for each in parts:
            style.set_color_(each.value, vector(*colour))
