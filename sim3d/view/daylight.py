"""The sun and the haze, and the shadows of everything that stands still."""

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

from sim3d.view.cameras import Viewpoint
from sim3d.view.graphics import make_buffer, program
from sim3d.view.sky import HAZE

TO_SUN = Vec3(-0.24, -0.56, 0.79).normalized()
LIGHTS = {
    "sunlight": Vec3(0.47, 0.41, 0.27),
    "skylight": Vec3(0.65, 0.69, 0.78),
    "groundlight": Vec3(0.86, 0.82, 0.78),
}
CASTERS = BitMask32.bit(1)  # the sun sees only nodes that show through this mask
TO_TEXTURE = Mat4.scale_mat(0.5) * Mat4.translate_mat(0.5, 0.5, 0.5)


class Daylight:
    """The shadow map is drawn again only when the camera has gone far, not in every frame."""

    def __init__(self, root: NodePath, host: GraphicsOutput, map_px: int) -> None:
        self._root, self._map_px = root, map_px
        self._covered: tuple[float, float, float] | None = None
        depth_only = FrameBufferProperties()
        depth_only.depth_bits = 24
        self._buffer = make_buffer("shadows", (map_px, map_px), depth_only, host, sort=-10)
        shadow_map = _shadow_texture()
        self._buffer.add_render_texture(shadow_map, host.RTM_bind_or_copy, host.RTP_depth)
        self._buffer.set_clear_depth_active(True)
        self._sun = root.get_parent().attach_new_node(_sun_camera())
        self._buffer.make_display_region().camera = self._sun
        root.hide(CASTERS)
        root.set_shader_inputs(shadow_map=shadow_map, to_sun=TO_SUN, haze=Vec3(*HAZE), **LIGHTS)

    def follow(self, viewpoint: Viewpoint, changed_m: float) -> None:
        """`changed_m` is how far off the nearest scenery is that has only now appeared."""
        self._root.set_shader_inputs(visibility_m=viewpoint.visibility_m)
        reach_m = 85.0 + 1.3 * viewpoint.height_m
        x, y = viewpoint.at[:2] + viewpoint.forward[:2] * reach_m * 0.85
        if self._covered and changed_m > 1.5 * reach_m:
            old_x, old_y, old_reach_m = self._covered
            moved = math.hypot(x - old_x, y - old_y) / old_reach_m
            if moved < 0.35 and abs(math.log(reach_m / old_reach_m)) < 0.25:
                return
        self._cover(x, y, reach_m)

    def close(self) -> None:
        GraphicsEngine.get_global_ptr().remove_window(self._buffer)

    def _cover(self, x: float, y: float, reach_m: float) -> None:
        self._covered = x, y, reach_m
        lens, middle = self._sun.node().get_lens(), Point3(x, y, 0)
        lens.set_film_size(2 * reach_m, 2 * reach_m)
        lens.set_near_far(-2 * reach_m, 2 * reach_m)
        to_scene = self._root.get_mat()
        self._sun.set_pos(to_scene.xform_point(middle))
        self._sun.look_at(to_scene.xform_point(middle - TO_SUN))
        self._root.set_shader_inputs(
            to_shadow_map=self._root.get_mat(self._sun) * lens.get_projection_mat() * TO_TEXTURE,
            shadow_texel_m=2 * reach_m / self._map_px,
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
