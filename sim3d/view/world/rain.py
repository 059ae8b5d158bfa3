"""Falling rain. The shader moves the drops, so a frame costs Python nothing."""

import numpy as np
from panda3d.core import NodePath, TransparencyAttrib, Vec4

from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import faces
from sim3d.view.render.nodes import Order, attach, never_cull
from sim3d.view.render.viewpoint import Viewpoint

CORNERS = np.array([(-1, 0, 0, 0), (1, 0, 0, 0), (1, 1, 0, 0), (-1, 1, 0, 0)])
LEAST_BOX_M = 24.0


class Rain:
    def __init__(self, parent: NodePath, kit: Kit) -> None:
        self._kit, self._drops = kit, 0
        self._node = parent.attach_new_node("rain")
        self._node.set_transparency(TransparencyAttrib.M_alpha)
        self._node.set_bin("fixed", Order.GLOWS + 1)
        self._node.set_depth_write(False)
        self._node.set_two_sided(True)
        kit.shade(self._node, "rain")
        kit.only_with("WET", self._node)

    def follow(self, viewpoint: Viewpoint) -> None:
        if self._drops != self._kit.quality.raindrops:
            self._drops = self._kit.quality.raindrops
            places = np.random.default_rng(5).random((self._drops, 1, 3)).repeat(4, axis=1)
            self._node.node().remove_all_children()
            never_cull(attach(self._node, faces(places, (1, 1, 1), CORNERS)))
        # The box doubles as the camera climbs, so the drops keep their size in the picture.
        side_m = LEAST_BOX_M * 2 ** max(0, round(np.log2(viewpoint.height_m / LEAST_BOX_M)))
        middle = viewpoint.at + viewpoint.forward * 0.58 * side_m
        self._node.set_shader_inputs(rain_box=Vec4(*middle, side_m))
