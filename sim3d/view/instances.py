"""Many copies of one model in one draw call, placed by a numpy array."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.core import (
    ColorBlendAttrib,
    GeomEnums,
    NodePath,
    RenderState,
    StencilAttrib,
    Texture,
)

from sim3d.view.graphics import program
from sim3d.view.models import load_model
from sim3d.view.nodes import Order, attach, never_cull

# Five groups of four floats, as shaders/instanced.vert reads them.
INSTANCE = np.dtype(
    [
        ("place", "f4", 3),
        ("opacity", "f4"),
        ("scale", "f4", 3),
        ("ground", "f4"),  # the height that its shadow falls at
        ("facing", "f4", 2),
        ("lamps", "f4"),  # a bit for each lamp that is lit
        ("pitch", "f4"),
        ("distance", "f4"),  # turns the wheels
        ("swing", "f4"),  # of the left thigh, forwards
        ("knees", "f4", 2),
        ("colours", "f4", 4),  # each 0xRRGGBB, which a float holds exactly
    ]
)
Rows = NDArray[np.void]


def rows_at(x: ArrayLike, y: ArrayLike, z: ArrayLike, heading: ArrayLike) -> Rows:
    """Opaque instances of natural size, for the caller to fill in further."""
    rows = np.zeros(np.size(x), INSTANCE)
    rows["place"][:, 0], rows["place"][:, 1], rows["place"][:, 2] = x, y, z
    rows["facing"][:, 0], rows["facing"][:, 1] = np.cos(heading), np.sin(heading)
    rows["ground"] = z
    rows["opacity"] = rows["scale"] = 1.0
    return rows


class Instances:
    def __init__(
        self, parent: NodePath, model: str, *, fine: bool, casts_shadow: bool = True
    ) -> None:
        self.node = parent.attach_new_node(model)
        self._rows = np.zeros(0, INSTANCE)
        self._texture = Texture(model)
        self.node.set_shader_input("instances", self._texture)
        body = attach(self.node, load_model(model))
        body.set_shader(program("instanced", fine=fine))
        never_cull(body)
        if casts_shadow:
            shadow = body.copy_to(self.node)
            shadow.set_state(_shadow_state(fine))
            never_cull(shadow)
        self.node.hide()

    def draw(self, rows: Rows) -> None:
        if not len(rows):
            self.node.hide()  # a count of 0 would draw one
            return
        if len(rows) > len(self._rows):
            self._rows = np.zeros(2 * len(rows), INSTANCE)
            self._texture.setup_buffer_texture(
                self._rows.nbytes // 16, Texture.T_float, Texture.F_rgba32, GeomEnums.UH_dynamic
            )
        self._rows[: len(rows)] = rows
        self._texture.set_ram_image(self._rows.view(np.uint8))
        for copy in self.node.get_children():
            copy.set_instance_count(len(rows))
        self.node.show()


@cache
def _shadow_state(fine: bool) -> RenderState:
    """The model pressed flat on the ground, which it darkens: once only, thanks to the stencil."""
    blend, stencil, node = ColorBlendAttrib, StencilAttrib, NodePath("shadow")
    keep, replace = stencil.SO_keep, stencil.SO_replace
    node.set_shader(program("instanced", "FLATTEN", fine=fine))
    node.set_attrib(blend.make(blend.M_add, blend.O_fbuffer_color, blend.O_zero))
    node.set_attrib(stencil.make(True, stencil.SCF_not_equal, keep, keep, replace, 1, 1, 1))
    node.set_depth_write(False)
    node.set_bin("fixed", Order.SHADOWS)
    return node.get_state()
