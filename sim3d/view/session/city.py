"""The whole 3D scene, shared by the window and pictures: built once, then drawn from frames."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from panda3d.core import AntialiasAttrib, GraphicsOutput, Lens, Mat4, NodePath, Point3, Vec3

from sim3d.network.layout.shapes import Layout
from sim3d.scenery import build_scenery
from sim3d.view.agents.roles import RoleLooks
from sim3d.view.camera.occlusion import Skyline
from sim3d.view.options import QUALITIES, Options
from sim3d.view.overlays.rays_and_routes import Marks
from sim3d.view.overlays.road_colours import SCALES, RoadPaints
from sim3d.view.playback.frames import Moment
from sim3d.view.render.kit import Kit
from sim3d.view.render.models import HIP_M
from sim3d.view.render.nodes import Order
from sim3d.view.render.viewpoint import Viewpoint
from sim3d.view.session.street_life import StreetLife
from sim3d.view.world import atmosphere
from sim3d.view.world.lamplight import Lamplight
from sim3d.view.world.rain import Rain
from sim3d.view.world.shadows import Daylight
from sim3d.view.world.static_scene import Stage
from sim3d.view.world.wear import LOOKS_NEW_ABOVE, Wear

if TYPE_CHECKING:
    from sim3d.simulation import Snapshot

# The simulation has z up and Ursina has y up. All below the root is in the simulation's axes.
TO_URSINA = Mat4(1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)


class Screen(NamedTuple):
    """Where a scene is drawn: Ursina's window, or a buffer."""

    output: GraphicsOutput
    scene: NodePath
    camera: NodePath
    lens: Lens


def city_root() -> NodePath:
    """With what holds for every part that does not say otherwise."""
    root = NodePath("city")
    root.set_bin("fixed", Order.STANDING)
    root.set_shader_inputs(hip=(0.0, HIP_M), tinted=0.0, is_upright=0.0)
    return root


class City:
    def __init__(self, layout: Layout, screen: Screen, options: Options, looks: RoleLooks) -> None:
        self._output, scene, self._camera, self._lens = screen
        self._layout = layout
        self._options, self._air_for = options, ("", "", 0.0)
        self._kit = kit = Kit(QUALITIES[options.quality or "high"], options.models)
        self.root = city_root()
        self.root.reparent_to(scene)
        self.root.set_mat(TO_URSINA)
        self._output.set_clear_color_active(True)
        self._output.set_clear_depth_active(True)
        self._output.set_clear_stencil_active(True)

        self._scenery = scenery = build_scenery(layout)
        self.skyline = Skyline(scenery.buildings)
        self._daylight: Daylight | None = None
        self._lamplight: Lamplight | None = None
        self._road_paints: RoadPaints | None = None
        self._wear: Wear | None = None
        self._districts = Stage(self.root, scenery, kit).districts
        self._life = StreetLife(self.root, scenery, kit, looks)
        self.crowd, self.marks = self._life.crowd, Marks(self.root, kit)
        self._rain = Rain(self.root, kit)

    @property
    def size_px(self) -> tuple[int, int]:
        width, height = (max(1, side) for side in self._output.get_size())  # 0 when minimised
        return width, height

    def draw(self, moment: Moment, budget_s: float = math.inf) -> None:
        """Scenery that cannot be built within the budget is left for the next frames."""
        frame, viewpoint, wetness = moment.frame, moment.viewpoint, moment.wetness
        aspect, kit = self.size_px[0] / self.size_px[1], self._kit
        self._set_air(wetness)
        self._aim(viewpoint, wetness)
        is_muted = bool(self._options.overlays & {"states", *SCALES})
        self.root.set_shader_inputs(clock_s=frame.time % 1000, muted=float(is_muted))
        changed_m = self._districts.follow(viewpoint, aspect, kit.quality.reach, budget_s)
        if self._daylight and "SHADOWS" in kit.features:
            self._daylight.follow(viewpoint, self._to_sun, changed_m)
        elif self._daylight:
            self._daylight.forget()
        self._life.draw(moment, aspect, by_state="states" in self._options.overlays)
        self._draw_lights(viewpoint)
        self._draw_roads(frame.snapshot, viewpoint, aspect, budget_s)
        if wetness:
            self._rain.follow(viewpoint)

    def close(self) -> None:
        for part in (self._daylight, self._lamplight):
            if part:
                part.close()
        self.root.remove_node()

    def _aim(self, viewpoint: Viewpoint, wetness: float) -> None:
        width, height = self.size_px
        visibility_m = viewpoint.visibility_m - wetness * atmosphere.LOST_IN_RAIN_M
        # The near plane moves out as the camera climbs, which keeps far details from flickering.
        self._lens.set_near_far(max(0.25, (viewpoint.z - 20) / 10), visibility_m)
        self._lens.set_film_size(width / height, 1)
        self._lens.set_focal_length(viewpoint.focal_length)
        _, up, forward = (TO_URSINA.xform_vec(Vec3(*axis)) for axis in viewpoint.axes)
        place = TO_URSINA.xform_point(Point3(*viewpoint.at))
        self._camera.setPos(place)
        self._camera.lookAt(place + forward * 100, up)
        self.root.set_shader_inputs(
            eye=Vec3(*viewpoint.at),
            visibility_m=visibility_m,
            pixel_size=1 / (viewpoint.focal_length * height),
        )

    def _set_air(self, wetness: float) -> None:
        light, name = self._options.light, self._options.quality or "high"
        if self._air_for == (light, name, wetness):
            return
        self._air_for, quality = (light, name, wetness), QUALITIES[name]
        air, self._dark = atmosphere.air(light, wetness), atmosphere.DARKNESS[light]
        self._to_sun = Vec3(*air.pop("to_sun")).normalized()
        self.root.set_shader_inputs(to_sun=self._to_sun, dark=self._dark, wet=wetness)
        self.root.set_shader_inputs(**{name: Vec3(*colour) for name, colour in air.items()})
        self._output.set_clear_color((*air["haze"], 1))
        smooth = AntialiasAttrib.M_multisample if quality.smooth_edges else AntialiasAttrib.M_none
        self.root.set_antialias(smooth)
        has_sun, map_px = air["sunlight"].any(), quality.shadow_map_px
        needs = {
            "SHADOWS": has_sun and map_px,
            "FLAT_SHADOWS": has_sun and not map_px,
            "LAMPS": self._dark,
            "WET": wetness,
        }
        self._kit.quality = quality
        self._kit.use(quality.features | {feature for feature, needed in needs.items() if needed})
        if needs["SHADOWS"] and not (self._daylight and self._daylight.map_px == map_px):
            if self._daylight:
                self._daylight.close()
            self._daylight = Daylight(self.root, self._output, map_px)

    def _draw_lights(self, viewpoint: Viewpoint) -> None:
        pools, halos = self._life.lights(self._dark)
        if (self._dark or halos) and not self._lamplight:
            self._lamplight = Lamplight(self.root, self._output, self._scenery, self._kit)
        if self._lamplight:
            self._lamplight.draw(viewpoint, self._dark, pools, halos)

    def _draw_roads(
        self, now: Snapshot, viewpoint: Viewpoint, aspect: float, budget_s: float
    ) -> None:
        if not self._wear and now.road_quality.min(initial=1) < LOOKS_NEW_ABOVE:
            self._wear = Wear(self.root, self._layout, self._kit)
        if self._wear:
            self._wear.qualities.fill(now.road_quality.astype(np.float32))
            self._wear.districts.follow(viewpoint, aspect, self._kit.quality.reach, budget_s)
        if self._road_paints:
            self._road_paints.node.hide()
        for overlay in self._options.overlays & set(SCALES):
            self._road_paints = self._road_paints or RoadPaints(self.root, self._layout, self._kit)
            self._road_paints.draw(overlay, now)
