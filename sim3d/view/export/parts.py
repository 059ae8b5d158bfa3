"""Reads the scene graph back: each mesh, and how the window would draw it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from panda3d.core import (
    ColorBlendAttrib,
    CullFaceAttrib,
    DepthWriteAttrib,
    NodePath,
    RenderState,
    ShaderAttrib,
    TransparencyAttrib,
)

from sim3d.view.render.mesh import COLUMNS, Mesh
from sim3d.view.world.shadows import CASTERS

# An export is by day, and has a shadow map.
NOT_EXPORTED = ("LAMPS", "FLAT_SHADOWS")
CULLED = {CullFaceAttrib.M_cull_none: "none", CullFaceAttrib.M_cull_counter_clockwise: "front"}


class Style(NamedTuple):
    shader: str
    variant: str
    only_with: str  # a feature of the shaders, without which it is not drawn
    order: int
    writes_depth: bool
    culled: str  # "back", "front" or "none"
    blend: str  # "none", "alpha", or "shadow", which darkens each pixel once
    casts_shadow: bool
    uniforms: dict[str, list[float]]


class Part(NamedTuple):
    mesh: Mesh
    style: Style


def parts_of(group: NodePath) -> Iterator[Part]:
    nodes = [group] if group.node().is_geom_node() else group.find_all_matches("**/+GeomNode")
    for node in nodes:
        mesh = _mesh_of(node)
        if len(mesh.triangles) and node.get_net_tag("only_with") not in NOT_EXPORTED:
            yield Part(mesh, _style_of(node))


def _mesh_of(node: NodePath) -> Mesh:
    geom = node.node().get_geom(0)
    vertices, indices = geom.get_vertex_data().get_array(0), geom.get_primitive(0).get_vertices()
    return Mesh(
        np.frombuffer(vertices.get_handle().get_data(), np.float32).reshape(-1, COLUMNS),
        np.frombuffer(indices.get_handle().get_data(), np.uint32).reshape(-1, 3),
    )


def _style_of(node: NodePath) -> Style:
    state, own = node.get_net_state(), node.node()
    shader, variant = node.get_net_tag("shader").split()
    inputs = state.get_attrib(ShaderAttrib)
    return Style(
        shader,
        variant,
        only_with=node.get_net_tag("only_with"),
        order=state.get_draw_order(),
        writes_depth=state.get_attrib_def(DepthWriteAttrib.get_class_slot()).mode
        == DepthWriteAttrib.M_on,
        culled=CULLED.get(
            state.get_attrib_def(CullFaceAttrib.get_class_slot()).effective_mode, "back"
        ),
        blend=_blend_of(state),
        casts_shadow=not (own.draw_control_mask & own.draw_show_mask & CASTERS).is_zero(),
        uniforms={
            name: list(inputs.get_shader_input(name).get_vector())[:size]
            for name, size in (("hip", 2), ("is_upright", 1))
        },
    )


def _blend_of(state: RenderState) -> str:
    if state.has_attrib(ColorBlendAttrib):
        return "shadow"
    return "alpha" if state.has_attrib(TransparencyAttrib) else "none"
