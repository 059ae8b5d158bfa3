"""The whole scene, shared by the window and the screenshot: built once, then drawn from frames."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from panda3d.core import AntialiasAttrib, GraphicsOutput, Lens, Mat4, NodePath, Point3, Vec3

from sim3d.network.layout import Layout
from sim3d.network.scenery import build_scenery
from sim3d.view.agents import Agents
from sim3d.view.cameras import FOCAL_LENGTH, Viewpoint
from sim3d.view.daylight import Daylight
from sim3d.view.minds import Minds
from sim3d.view.models import HIP_M
from sim3d.view.nodes import Order
from sim3d.view.overlay import Overlay
from sim3d.view.playback import Frame
from sim3d.view.sight import Skyline
from sim3d.view.signals import SignalHeads
from sim3d.view.sky import HAZE
from sim3d.view.stage import Stage

if TYPE_CHECKING:
    from sim3d.simulation.snapshot import Rays

# The simulation has z up and Ursina has y up. All below the root is in the simulation's axes.
TO_URSINA = Mat4(1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)


class City:
    """`fine` gives better shadows and draws details further off, at a cost in frame rate."""

    def __init__(
        self, layout: Layout, scene: NodePath, output: GraphicsOutput, *, fine: bool
    ) -> None:
        self.root = scene.attach_new_node("city")
        self.root.set_mat(TO_URSINA)
        self.root.set_bin("fixed", Order.STANDING)
        self.root.set_antialias(AntialiasAttrib.M_multisample if fine else AntialiasAttrib.M_none)
        self.root.set_shader_inputs(hip_m=HIP_M)
        output.set_clear_color((*HAZE, 1))
        output.set_clear_color_active(True)
        output.set_clear_depth_active(True)
        output.set_clear_stencil_active(True)

        scenery = build_scenery(layout)
        self.overlay = Overlay(output)
        self._daylight = Daylight(self.root, output, map_px=3072 if fine else 2048)
        self._districts = Stage(self.root, scenery, fine=fine).districts
        models = sorted({light.model for light in scenery.lights})
        self._moving: list[Agents | SignalHeads] = [
            Agents(self.root, layout, scenery, fine=fine),
            *(SignalHeads(self.root, model, scenery.lights, fine=fine) for model in models),
        ]
        self._minds = Minds(self.root, self.overlay.root, Skyline(scenery.buildings))

    def aim(self, camera: NodePath, lens: Lens, viewpoint: Viewpoint) -> None:
        width, height = self.overlay.fit()
        # The near plane moves out as the camera climbs, which keeps far details from flickering.
        lens.set_near_far(max(0.3, (viewpoint.z - 20) / 10), viewpoint.visibility_m)
        lens.set_film_size(width / height, 1)
        lens.set_focal_length(FOCAL_LENGTH)
        place = TO_URSINA.xform_point(Point3(*viewpoint.at))
        camera.setPos(place)
        camera.lookAt(place + TO_URSINA.xform_vec(Vec3(*viewpoint.forward)) * 100, Vec3(0, 1, 0))

    def draw(
        self, frame: Frame, viewpoint: Viewpoint, rays: Rays | None, budget_s: float = math.inf
    ) -> None:
        """Scenery that cannot be built within the budget is left for the next frames."""
        width, height = self.overlay.fit()
        changed_m = self._districts.follow(viewpoint, width / height, budget_s)
        self._daylight.follow(viewpoint, changed_m)
        for part in self._moving:
            part.draw(frame, viewpoint, width / height)
        if rays is None:
            self._minds.hide()
        else:
            self._minds.draw(frame, rays, viewpoint, (width, height))

    def close(self) -> None:
        self._daylight.close()
        self.root.remove_node()
