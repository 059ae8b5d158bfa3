"""Text and panels over the picture, placed in pixels from its top left corner."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from panda3d.core import (
    Camera,
    DynamicTextFont,
    Filename,
    GraphicsOutput,
    NodePath,
    OrthographicLens,
    SamplerState,
    TextNode,
    TransparencyAttrib,
)

from sim3d.view.graphics import program
from sim3d.view.mesh import Colour, faces, rgb
from sim3d.view.nodes import attach
from sim3d.view.solids import at

INK, DIM_INK, PANEL = rgb(0xFFFFFF), rgb(0xB9C4D0), rgb(0x1B2430)


class Overlay:
    def __init__(self, output: GraphicsOutput) -> None:
        self._output = output
        self.root = NodePath("overlay")
        self.root.set_depth_test(False)
        self.root.set_depth_write(False)
        self.root.set_two_sided(True)
        self.root.set_transparency(TransparencyAttrib.M_alpha)
        self.root.set_bin("unsorted", 0)
        self._lens = OrthographicLens()
        self._lens.set_near_far(-1, 1)
        region = output.make_display_region()
        region.sort = 30  # above Ursina's own interface
        region.camera = self.root.attach_new_node(Camera("overlay", self._lens))
        self.fit()

    def fit(self) -> tuple[int, int]:
        """Match the output, which may have been resized, and return its size."""
        width, height = (max(1, side) for side in self._output.get_size())  # 0 when minimised
        self._lens.set_film_size(width, height)
        self._lens.set_film_offset(width / 2, -height / 2)
        return width, height


def put(node: NodePath, x_px: float, y_px: float) -> None:
    """Whole pixels keep the letters sharp."""
    node.set_pos(round(x_px), -round(y_px), 0)


def add_text(
    parent: NodePath, words: str, size_px: int, colour: Colour = INK
) -> tuple[NodePath, int]:
    """One line, shown as typed, whose origin is on its baseline; and its width in pixels."""
    text = TextNode("text")
    text.font = _font(size_px)
    # Panda reads control characters as markup, and warns of each letter that the font lacks.
    text.text = "".join(
        each if each.isprintable() and text.has_character(each) else "?" for each in words
    )
    node = parent.attach_new_node(text)
    node.set_scale(size_px)
    node.set_color_scale(*colour, 1)
    node.set_shader(program("overlay", "TEXT"))
    return node, round(text.get_width() * size_px)


def add_panel(
    parent: NodePath, size_px: tuple[float, float], colour: Colour = PANEL, opacity: float = 0.9
) -> NodePath:
    """A rounded rectangle, behind its siblings, whose origin is its top left corner."""
    (width, height), radius = size_px, min(7.0, size_px[1] / 2)
    angles = np.linspace(0, np.pi / 2, 6) + np.arange(4)[:, None] * np.pi / 2
    middles = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * (
        width / 2 - radius,
        height / 2 - radius,
    )
    outline = middles[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    node = attach(
        parent, faces([at(outline.reshape(-1, 2) + np.array([width, -height]) / 2, 0.0)], colour)
    )
    node.reparent_to(parent, -1)
    node.set_color_scale(*colour, opacity)
    node.set_shader(program("overlay"))
    return node


@cache
def _font(size_px: int) -> DynamicTextFont:
    """Ursina's font, found without importing Ursina, at twice the size for smooth spacing."""
    ursina = find_spec("ursina")
    assert ursina and ursina.origin
    path = Path(ursina.origin).parent / "fonts" / "OpenSans-Regular.ttf"
    font = DynamicTextFont(Filename.from_os_specific(str(path)))
    font.pixels_per_unit, font.scale_factor, font.texture_margin = 2 * size_px, 1, 4
    font.minfilter = font.magfilter = SamplerState.FT_linear
    return font
