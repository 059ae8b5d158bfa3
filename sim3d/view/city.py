"""The whole scene, shared by the window and the screenshot: built once, then drawn from frames."""

from __future__ import annotations

from typing import TYPE_CHECKING

from panda3d.core import AntialiasAttrib, GraphicsOutput, Lens, Mat4, NodePath, Point3, Vec3

from sim3d.network.layout import Layout
from sim3d.network.scenery import Scenery, build_scenery
from sim3d.view.agents import Agents
from sim3d.view.buildings import building_meshes
from sim3d.view.cameras import FOCAL_LENGTH, Viewpoint
from sim3d.view.daylight import Daylight
from sim3d.view.graphics import program
from sim3d.view.ground import KERB_HEIGHT_M, ground_layers
from sim3d.view.mesh import join
from sim3d.view.minds import Minds
from sim3d.view.models import HIP_M
from sim3d.view.nodes import Order, attach, attach_tiled, never_cull
from sim3d.view.overlay import Overlay
from sim3d.view.playback import Frame
from sim3d.view.props import hedge_mesh, prop_mesh
from sim3d.view.sight import Skyline
from sim3d.view.signals import SignalHeads
from sim3d.view.sky import HAZE, sky_mesh

if TYPE_CHECKING:
    from sim3d.simulation.snapshot import Rays

# The simulation has z up and Ursina has y up. All below the root is in the simulation's axes.
TO_URSINA = Mat4(1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)


class City:
    """`fine` softens and sharpens shadows, at a cost that only a graphics card bears smoothly."""

    def __init__(
        self, layout: Layout, scene: NodePath, output: GraphicsOutput, *, fine: bool
    ) -> None:
        self.root = scene.attach_new_node("city")
        self.root.set_mat(TO_URSINA)
        self.root.set_bin("fixed", Order.STANDING)
        self.root.set_antialias(AntialiasAttrib.M_multisample if fine else AntialiasAttrib.M_none)
        self.root.set_shader_inputs(kerb_height_m=KERB_HEIGHT_M, hip_m=HIP_M)
        output.set_clear_color((*HAZE, 1))
        output.set_clear_color_active(True)
        output.set_clear_depth_active(True)
        output.set_clear_stencil_active(True)

        scenery = build_scenery(layout)
        self.overlay = Overlay(output)
        self._daylight = Daylight(self.root, output, map_px=3072 if fine else 2048)
        self._add_scenery(layout, scenery, ("FINE",) if fine else ())
        self._add_sky()
        self._moving: list[Agents | SignalHeads] = [
            Agents(self.root, layout, scenery.roadway),
            SignalHeads(self.root, "signal_head", scenery.lights),
            SignalHeads(self.root, "pedestrian_signal", scenery.lights),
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

    def draw(self, frame: Frame, viewpoint: Viewpoint, rays: Rays | None) -> None:
        width, height = self.overlay.fit()
        self._daylight.follow(viewpoint)
        for part in self._moving:
            part.draw(frame, viewpoint, width / height)
        if rays is None:
            self._minds.hide()
        else:
            self._minds.draw(frame, rays, viewpoint, (width, height))

    def close(self) -> None:
        self._daylight.close()
        self.root.remove_node()

    def _add_scenery(self, layout: Layout, scenery: Scenery, flags: tuple[str, ...]) -> None:
        walls, roofs = building_meshes(scenery.buildings)
        solids = join([roofs, prop_mesh(scenery.props), hedge_mesh(scenery.hedges)])
        for name, mesh in (("solid", solids), ("wall", walls)):
            node = attach_tiled(self.root, mesh, name)
            node.set_shader(program(name, *flags))
            self._daylight.cast_shadows_of(node)
        for index, layer in enumerate(ground_layers(layout, scenery)):
            node = attach(self.root, layer, "ground")
            node.set_shader(program("solid", *flags))
            node.set_bin("fixed", Order.GROUND + index)
            node.set_depth_write(False)

    def _add_sky(self) -> None:
        sky = attach(self.root, sky_mesh(), "sky")
        never_cull(sky)
        sky.set_shader(program("sky"))
        sky.set_bin("fixed", Order.SKY)
        sky.set_depth_write(False)
        sky.set_two_sided(True)
