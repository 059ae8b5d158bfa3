"""Draws Dear ImGui's triangles over a Panda3D window or buffer."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from imgui_bundle import imgui
from panda3d.core import (
    Camera,
    Geom,
    GeomNode,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    GraphicsOutput,
    NodePath,
    OmniBoundingVolume,
    RenderState,
    SamplerState,
    ScissorAttrib,
    Texture,
    TextureAttrib,
    TransparencyAttrib,
)

from sim3d.view.panels import theme
from sim3d.view.render.graphics import program
from sim3d.view.render.nodes import geom_of, never_cull


class Canvas:
    def __init__(self, output: GraphicsOutput, texts: str) -> None:
        """`texts` holds the letters that the level's own names need."""
        self._output, self._context = output, imgui.create_context()
        imgui.set_current_context(self._context)
        self.io = imgui.get_io()
        self.io.set_ini_filename("")
        self.io.backend_flags |= imgui.BackendFlags_.renderer_has_textures.value
        self.io.config_error_recovery_enable_assert = False
        theme.load_fonts(texts)
        self._scale, self._textures = 0.0, dict[int, Texture]()
        self._root = NodePath("canvas")
        self._node = self._root.attach_new_node(GeomNode("triangles"))
        never_cull(self._node)
        self._node.set_shader(program("overlay"))
        self._node.set_depth_test(False)
        self._node.set_depth_write(False)
        self._node.set_two_sided(True)
        self._node.set_transparency(TransparencyAttrib.M_alpha)
        self._node.set_bin("unsorted", 0)
        region = output.make_display_region()
        region.sort = 30  # above Ursina's own interface
        region.camera = self._root.attach_new_node(Camera("canvas"))

    @contextmanager
    def drawing(self, size_px: tuple[int, int], seconds: float) -> Iterator[None]:
        imgui.set_current_context(self._context)
        self.io.display_size, self.io.delta_time = imgui.ImVec2(*size_px), max(seconds, 1e-4)
        if self._scale != (scale := theme.scale_for(size_px)):
            self._scale = scale
            theme.apply(scale)
        imgui.new_frame()
        try:
            yield
        finally:
            imgui.render()
        self._show(imgui.get_draw_data(), size_px)

    def close(self) -> None:
        imgui.destroy_context(self._context)

    def _show(self, data: Any, size_px: tuple[int, int]) -> None:
        self._update_textures()
        self._node.set_shader_input("size_px", size_px)
        self._node.node().remove_all_geoms()
        for triangles in data.cmd_lists:
            vertices = GeomVertexData("canvas", _vertex_format(), Geom.UH_stream)
            vertices.modify_array_handle(0).set_data(
                _bytes(triangles.vtx_buffer, imgui.VERTEX_SIZE)
            )
            indices = np.frombuffer(_bytes(triangles.idx_buffer, imgui.INDEX_SIZE), np.uint32)
            for command in triangles.cmd_buffer:
                if command.elem_count:
                    own = indices[command.idx_offset :][: command.elem_count]
                    self._node.node().add_geom(_geom(vertices, own), self._state(command, size_px))
        if data.cmd_lists_count:
            # Panda would keep the last scissor while it resolves a multisampled buffer.
            self._node.node().add_geom(_geom(vertices, np.zeros(3, np.uint32)))

    def _state(self, command: Any, size_px: tuple[int, int]) -> RenderState:
        clip, (width, height) = command.clip_rect, size_px
        sides = clip.x / width, clip.z / width, 1 - clip.w / height, 1 - clip.y / height
        scissor = ScissorAttrib.make(tuple(min(max(side, 0), 1) for side in sides))
        return RenderState.make(scissor, TextureAttrib.make(self._textures[command.get_tex_id()]))

    def _update_textures(self) -> None:
        """ImGui adds letters to its atlas as they are first needed."""
        status = imgui.ImTextureStatus
        for atlas in imgui.get_platform_io().textures:
            if atlas.status in (status.want_create, status.want_updates):
                texture = self._textures[atlas.unique_id + 1] = Texture("letters")
                texture.setup_2d_texture(
                    atlas.width, atlas.height, Texture.T_unsigned_byte, Texture.F_red
                )
                texture.set_ram_image(atlas.get_pixels_array()[3::4].tobytes())
                texture.minfilter = texture.magfilter = SamplerState.FT_linear
                atlas.set_tex_id(atlas.unique_id + 1)
                atlas.set_status(status.ok)
            elif atlas.status == status.want_destroy:
                self._textures.pop(atlas.unique_id + 1, None)
                atlas.set_tex_id(0)
                atlas.set_status(status.destroyed)


def _bytes(vector: Any, item_size: int) -> bytes:
    return ctypes.string_at(vector.data_address(), vector.size() * item_size)


def _geom(vertices: GeomVertexData, indices: np.ndarray) -> Geom:
    geom = geom_of(vertices, indices)
    geom.set_bounds(OmniBoundingVolume())
    return geom


@cache
def _vertex_format() -> GeomVertexFormat:
    columns = GeomVertexArrayFormat()
    columns.add_column("vertex", 2, Geom.NT_float32, Geom.C_point)
    columns.add_column("glyph", 2, Geom.NT_float32, Geom.C_other)
    columns.add_column("ink", 4, Geom.NT_uint8, Geom.C_other)
    return GeomVertexFormat.register_format(columns)
