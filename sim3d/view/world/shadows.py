"""The shadows of everything that stands still."""

import math

from panda3d.core import (
    BitMask32,
    Camera,
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsOutput,
    Mat4,
    NodePath,
    OrthographicLens,
    Point3,
    SamplerState,
    Texture,
    Vec3,
)

from sim3d.view.render.graphics import make_buffer, program
from sim3d.view.render.viewpoint import Viewpoint

CASTERS = BitMask32.bit(1)  # the sun sees only nodes that show through this mask
TO_TEXTURE = Mat4.scale_mat(0.5) * Mat4.translate_mat(0.5, 0.5, 0.5)


class Daylight:
    """The shadow map is drawn again only when the camera has gone far, not in every frame."""

    def __init__(self, root: NodePath, host: GraphicsOutput, map_px: int) -> None:
        self._root, self.map_px = root, map_px
        self._covered: tuple[float, float, float] | None = None
        self._to_sun = Vec3()
        depth_only = FrameBufferProperties()
        depth_only.depth_bits = 24
        self._buffer = make_buffer("shadows", (map_px, map_px), depth_only, host, sort=-10)
        shadow_map = _shadow_texture()
        self._buffer.add_render_texture(shadow_map, host.RTM_bind_or_copy, host.RTP_depth)
        self._buffer.set_clear_depth_active(True)
        self._sun = root.get_parent().attach_new_node(_sun_camera())
        self._buffer.make_display_region().camera = self._sun
        root.hide(CASTERS)
        root.set_shader_inputs(shadow_map=shadow_map)

    def follow(self, viewpoint: Viewpoint, to_sun: Vec3, changed_m: float) -> None:
        """`changed_m` is how far off the nearest scenery is that has only now appeared."""
        x, y, reach_m = viewpoint.ground_in_view()
        if self._covered and changed_m > 1.5 * reach_m and to_sun == self._to_sun:
            old_x, old_y, old_reach_m = self._covered
            moved = math.hypot(x - old_x, y - old_y) / old_reach_m
            if moved < 0.35 and abs(math.log(reach_m / old_reach_m)) < 0.25:
                return
        self._to_sun = to_sun
        self._cover(x, y, reach_m)

    def forget(self) -> None:
        """For frames that have no use for the map, in which scenery may appear unnoticed."""
        self._covered = None

    def close(self) -> None:
        self._sun.remove_node()
        GraphicsEngine.get_global_ptr().remove_window(self._buffer)

    def _cover(self, x: float, y: float, reach_m: float) -> None:
        self._covered = x, y, reach_m
        lens, middle = self._sun.node().get_lens(), Point3(x, y, 0)
        lens.set_film_size(2 * reach_m, 2 * reach_m * min(1.0, self._to_sun.z + 0.25))
        lens.set_near_far(-2 * reach_m, 2 * reach_m)
        to_scene = self._root.get_mat()
        self._sun.set_pos(to_scene.xform_point(middle))
        self._sun.look_at(to_scene.xform_point(middle - self._to_sun))
        self._root.set_shader_inputs(
            to_shadow_map=self._root.get_mat(self._sun) * lens.get_projection_mat() * TO_TEXTURE,
            shadow_texel_m=2 * reach_m / self.map_px * max(1.0, 0.6 / self._to_sun.z),
        )
        self._buffer.set_active(True)
        self._buffer.set_one_shot(True)


def _sun_camera() -> Camera:
    depth_only = NodePath("depth")
    depth_only.set_shader(program("depth"), 100)
    camera = Camera("sun", OrthographicLens())
    camera.camera_mask, camera.initial_state = CASTERS, depth_only.get_state()
    return camera


def _shadow_texture() -> Texture:
    texture = Texture("shadows")
    texture.minfilter = texture.magfilter = SamplerState.FT_shadow
    texture.wrap_u = texture.wrap_v = SamplerState.WM_border_color
    texture.border_color = (1, 1, 1, 1)  # beyond the map, the sun shines
    return texture
