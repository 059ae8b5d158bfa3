"""Light after dark: pools of it on the ground, halos round lamps, and their streaks on wet roads.

The pools are painted into a map from above, which every surface then reads. So any number of
lamps and headlights costs one look-up for each pixel.
"""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import (
    Camera,
    ColorBlendAttrib,
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsOutput,
    NodePath,
    SamplerState,
    Texture,
    Vec3,
)

from sim3d.scenery import Scenery
from sim3d.view.render.graphics import make_buffer
from sim3d.view.render.instances import Batch, Rows, rows_at
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import faces
from sim3d.view.render.nodes import Order
from sim3d.view.render.solids import at, following, rectangle
from sim3d.view.render.viewpoint import Viewpoint

MAP_PX = 1024
LAMP, SHOP, HEADLIGHT, TAIL_LIGHT, INDICATOR = 0xFFD9A0, 0xFFC680, 0xFFF4D6, 0xFF2418, 0xFFA514
LAMP_ARM_M, LAMP_HEIGHT_M = 1.4, 6.35
SQUARE = faces([at(rectangle((-1, 1), (-1, 1)), 0.0)], (1, 1, 1))


def glows(beside: Rows, offset_m: ArrayLike, size_m: ArrayLike, colour: ArrayLike) -> Rows:
    """A light for each instance, so far ahead, to the left and up, and facing as it does."""
    rows, (ahead, left, up) = beside.copy(), np.asarray(offset_m, np.float32).T
    cos, sin = beside["facing"].T
    rows["place"] += np.stack([ahead * cos - left * sin, ahead * sin + left * cos, up + 0 * cos], 1)
    rows["scale"][:, :2], rows["colours"][:, 0] = size_m, colour
    rows["opacity"] = np.clip(beside["opacity"], 0, 1)
    return rows


def dimmed(rows: Rows, factor: ArrayLike) -> Rows:
    rows["opacity"] *= factor
    return rows


class Lamplight:
    def __init__(self, root: NodePath, host: GraphicsOutput, scenery: Scenery, kit: Kit) -> None:
        self._root, self._kit = root, kit
        self._pools, self._halos = _fixed_lights(scenery)
        wanted = FrameBufferProperties()
        wanted.set_rgba_bits(8, 8, 8, 8)
        self._buffer = make_buffer("lamps", (MAP_PX, MAP_PX), wanted, host, sort=-9)
        lamp_map = Texture("lamps")
        lamp_map.minfilter = lamp_map.magfilter = SamplerState.FT_linear
        lamp_map.wrap_u = lamp_map.wrap_v = SamplerState.WM_clamp
        self._buffer.add_render_texture(lamp_map, host.RTM_bind_or_copy)
        self._buffer.set_clear_color((0, 0, 0, 0))
        self._buffer.set_clear_color_active(True)
        self._map = NodePath("lamp map")
        # A dark border is left, which everything beyond the map reads.
        edge = 2 / MAP_PX
        region = self._buffer.make_display_region(edge, 1 - edge, edge, 1 - edge)
        region.camera = self._map.attach_new_node(Camera("lamp map"))
        root.set_shader_inputs(lamp_map=lamp_map)
        self._on_ground, self._in_air = Batch(self._map, "pools"), Batch(root, "halos")
        _add_glow(self._on_ground, kit, "POOL").set_depth_test(False)
        _add_glow(self._in_air, kit, "HALO").set_bin("fixed", Order.GLOWS)
        streaks = _add_glow(self._in_air, kit, "STREAK")
        streaks.set_bin("fixed", Order.REFLECTIONS + 1)
        kit.only_with("WET", streaks)

    def draw(self, viewpoint: Viewpoint, dark: float, pools: list[Rows], halos: list[Rows]) -> None:
        """The lists hold the lights that move or change."""
        self._buffer.set_active(dark > 0)
        if dark:
            x, y, reach_m = viewpoint.ground_in_view()
            reach_m *= 1.2
            # It moves and grows by steps, so that the light does not crawl as the camera moves.
            reach_m = 2 ** (np.ceil(3 * np.log2(reach_m)) / 3)
            texel_m = 2 * reach_m / (MAP_PX - 4)
            x, y = round(x / texel_m) * texel_m, round(y / texel_m) * texel_m
            self._map.set_shader_inputs(lamp_map_square=Vec3(x, y, reach_m))
            self._root.set_shader_inputs(lamp_map_square=Vec3(x, y, texel_m * MAP_PX / 2))
            near = np.abs(self._pools["place"][:, :2] - (x, y)).max(axis=1) < reach_m
            self._on_ground.draw(np.concatenate([self._pools[near], *pools]))
            range_m = np.linalg.norm(self._halos["place"] - viewpoint.at, axis=1)
            halos = [*halos, dimmed(self._halos[range_m < 0.5 * viewpoint.visibility_m], dark)]
        self._in_air.draw(np.concatenate([self._halos[:0], *halos]))

    def close(self) -> None:
        GraphicsEngine.get_global_ptr().remove_window(self._buffer)


def _add_glow(batch: Batch, kit: Kit, variant: str) -> NodePath:
    """Lights add up, but never to more than white. Of their heights, the map keeps the greatest."""
    node, blend = batch.add(SQUARE), ColorBlendAttrib
    kit.shade(node, "glow", variant)
    colour = blend.M_add, blend.O_one_minus_fbuffer_color, blend.O_one
    node.set_attrib(blend.make(*colour, blend.M_max, blend.O_one, blend.O_one))
    node.set_depth_write(False)
    node.set_two_sided(True)
    return node


def _fixed_lights(scenery: Scenery) -> tuple[Rows, Rows]:
    """The pools and halos of street lamps, and the light at squares, signals, shops and stops."""

    def props(model: str) -> Rows:
        places = [(p.x, p.y, p.z, p.heading) for p in scenery.props if p.model == model]
        return rows_at(*np.reshape(places, (-1, 4)).T)

    halos = glows(props("lamp"), (LAMP_ARM_M, 0, LAMP_HEIGHT_M), 1.7, LAMP)
    halos["facing"] = 0
    fronts = [
        ((each.outline + following(each.outline)) / 2)[list(each.fronts)]
        for each in scenery.buildings
        if each.kind == "town"
    ]
    x, y = np.concatenate([np.zeros((0, 2)), *fronts]).T
    signals = [
        (*each.at, each.z, 0) for each in scenery.layout.junctions if each.control == "signal"
    ]
    squares = [(*each.centroid.coords[0], 0, 0) for each in scenery.layout.squares]
    radii_m = [[0.7 * each.area**0.5] for each in scenery.layout.squares]
    pools = [
        dimmed(
            glows(
                rows_at(*np.reshape(squares, (-1, 4)).T),
                (0, 0, 0),
                np.reshape(radii_m, (-1, 1)),
                LAMP,
            ),
            0.3,
        ),
        dimmed(glows(props("lamp"), (LAMP_ARM_M + 1, 0, 0), 13.0, LAMP), 0.52),
        dimmed(glows(rows_at(x, y, 0.0, 0.0), (0, 0, 0), 7.0, SHOP), 0.2),
        dimmed(glows(rows_at(*np.reshape(signals, (-1, 4)).T), (0, 0, 0), 22.0, LAMP), 0.42),
        dimmed(glows(props("bus_shelter"), (0, 0, 0), 5.0, HEADLIGHT), 0.6),
    ]
    return np.concatenate(pools), halos
