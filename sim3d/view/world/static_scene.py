"""Puts everything that never moves into the scene: sky, ground, buildings and props."""

import math
from functools import partial
from operator import attrgetter

from panda3d.core import CullFaceAttrib, NodePath, TransparencyAttrib

from sim3d.level.land import Ground
from sim3d.network.layout.shapes import Railway
from sim3d.scenery import Building, Mast, Prop, Scenery
from sim3d.scenery.parts import Portal
from sim3d.view.render.instances import press_flat
from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import Mesh, join
from sim3d.view.render.nodes import Order, attach, never_cull
from sim3d.view.world.buildings import building_meshes
from sim3d.view.world.districts import District, Districts, cut_up, divide
from sim3d.view.world.fixtures import island_mesh, mast_mesh, traffic_island_mesh
from sim3d.view.world.ground import Layer, SlabRun, ground_layers, slab_mesh, slab_runs
from sim3d.view.world.portals import gloom_mesh, portal_mesh
from sim3d.view.world.props import crown_mesh, hedge_mesh, prop_mesh, simplified_tree
from sim3d.view.world.railways import track_mesh, track_runs, viaduct_mesh
from sim3d.view.world.shadows import CASTERS
from sim3d.view.world.sky import sky_mesh, star_mesh
from sim3d.view.world.structures import structure_mesh
from sim3d.view.world.water import bridge_mesh

TREES = ("tree", "street_tree", "conifer")
TRIFLES = ("flowers", "litter_bin", "cycle_stand")
TREE_RANGE_M, DETAIL_RANGE_M = 1800.0, 440.0  # how far off each is still drawn
GROUND_RANGES_M = {
    **dict.fromkeys(
        (Layer.GUTTERS, Layer.KERB_FACES, Layer.KERB_STONES, Layer.VERGES, Layer.APRONS),
        DETAIL_RANGE_M,
    ),
    **dict.fromkeys((Layer.SURFACES, Layer.PAINT, Layer.SHARED, Layer.PAVED_RAILS), 1100.0),
}
SMALL_LAYER = 6000  # triangles
DETAILED_LAYERS = Layer.GUTTERS, Layer.SLABS, Layer.STRIPES


class Stage:
    def __init__(self, root: NodePath, scenery: Scenery, kit: Kit) -> None:
        self._root, self._kit, self._style = root, kit, scenery.layout.style
        self._add_sky(sky_mesh(), 0)
        stars = self._add_sky(star_mesh(), 1)
        stars.set_transparency(TransparencyAttrib.M_alpha)
        kit.only_with("LAMPS", stars)
        ground = [each for pair in ground_layers(scenery).items() for each in self._lay(*pair)]
        self.districts = Districts(ground + self._divide(scenery))
        if scenery.hedges:
            self._add_standing(hedge_mesh(scenery.hedges), "solid")
        if scenery.waters or scenery.layout.railways:
            bridges = join([bridge_mesh(scenery.waters), viaduct_mesh(scenery.layout)])
            self._add_standing(bridges, "solid")
        if scenery.slabs or scenery.islands or scenery.piers:
            self._add_standing(
                join([structure_mesh(scenery), island_mesh(scenery.islands)]), "solid"
            )
        if scenery.traffic_islands:
            self._add_standing(
                traffic_island_mesh(scenery.traffic_islands, scenery.layout.ground), "solid"
            )
        if scenery.portals:
            self._add_portals(scenery.portals, scenery.layout.ground)

    def _add_portals(self, portals: list[Portal], ground: Ground) -> None:
        self._add_standing(portal_mesh(portals, ground), "solid")
        gloom = attach(self._root, gloom_mesh(portals), "gloom")
        self._kit.shade(gloom, "tint", "GLOOM")
        gloom.set_transparency(TransparencyAttrib.M_alpha)
        gloom.set_bin("fixed", Order.TINTS + 1)
        gloom.set_depth_write(False)

    def _divide(self, scenery: Scenery) -> list[District]:
        trees = [prop for prop in scenery.props if prop.model in TREES]
        trifles = [prop for prop in scenery.props if prop.model in TRIFLES]
        others = [prop for prop in scenery.props if prop.model not in TREES + TRIFLES]
        slabs, place = slab_runs(scenery.layout), attrgetter("x", "y")
        tracks = track_runs(scenery.layout)
        return [
            *divide(scenery.buildings, lambda b: b.outline.mean(0), self._add_buildings, math.inf),
            *divide(trees, place, self._add_trees, DETAIL_RANGE_M),
            *divide(trees, place, self._add_far_trees, TREE_RANGE_M, beyond_m=DETAIL_RANGE_M),
            *divide(others, place, self._add_props, DETAIL_RANGE_M),
            *divide(trifles, place, self._add_trifles, DETAIL_RANGE_M),
            *divide(scenery.masts, lambda mast: mast.foot, self._add_masts, DETAIL_RANGE_M),
            *divide(slabs, lambda run: run.joints[0], self._add_slabs, DETAIL_RANGE_M),
            *divide(tracks, lambda run: run.centre[0], self._add_tracks, DETAIL_RANGE_M),
        ]

    def _lay(self, layer: Layer, mesh: Mesh) -> list[District]:
        """On a large level, the fine layers are drawn only near the camera."""
        districts: list[District] = []
        if layer in GROUND_RANGES_M and len(mesh.triangles) > SMALL_LAYER:
            mesh, districts = cut_up(mesh, partial(self._add_ground, layer), GROUND_RANGES_M[layer])
        if len(mesh.triangles):
            self._add_ground(layer, mesh)
        return districts

    def _add_buildings(self, buildings: list[Building]) -> NodePath:
        group, meshes = (
            self._root.attach_new_node("buildings"),
            building_meshes(buildings, self._style),
        )
        self._add_standing(meshes.walls, "wall").reparent_to(group)
        self._add_standing(meshes.solids, "solid").reparent_to(group)
        self._if_detailed(self._add_standing(meshes.trimmings, "solid")).reparent_to(group)
        # The walls that face away from the sun make all of the shadow that lies outside.
        self._add_flat_shadow(group, meshes.walls).set_attrib(CullFaceAttrib.make_reverse())
        return group

    def _add_trees(self, trees: list[Prop]) -> NodePath:
        group = self._root.attach_new_node("trees")
        self._add_props(trees).reparent_to(group)
        self._add_flat_shadow(group, crown_mesh(trees, self._kit.model))
        return group

    def _add_far_trees(self, trees: list[Prop]) -> NodePath:
        return self._add_standing(
            prop_mesh(trees, lambda name: simplified_tree(self._kit.model(name))), "solid"
        )

    def _add_trifles(self, props: list[Prop]) -> NodePath:
        return self._if_detailed(self._add_props(props))

    def _add_props(self, props: list[Prop]) -> NodePath:
        return self._add_standing(prop_mesh(props, self._kit.model), "solid")

    def _add_masts(self, masts: list[Mast]) -> NodePath:
        return self._add_standing(mast_mesh(masts), "solid")

    def _add_slabs(self, runs: list[SlabRun]) -> NodePath:
        return self._add_ground(Layer.SLABS, slab_mesh(runs))

    def _add_tracks(self, tracks: list[Railway]) -> NodePath:
        return self._add_ground(Layer.TRACKS, track_mesh(tracks))

    def _add_standing(self, mesh: Mesh, shader: str) -> NodePath:
        node = attach(self._root, mesh, shader)
        self._kit.shade(node, shader)
        node.show_through(CASTERS)
        return node

    def _if_detailed(self, node: NodePath) -> NodePath:
        self._kit.only_with("DETAILED", node)
        return node

    def _add_flat_shadow(self, group: NodePath, mesh: Mesh) -> NodePath:
        """For the quality that has no shadow map."""
        shadow = attach(group, mesh, "shadow")
        press_flat(shadow, "solid", self._kit)
        shadow.set_bin("fixed", Order.SHADOWS - 1)
        self._kit.only_with("FLAT_SHADOWS", shadow)
        return shadow

    def _add_ground(self, layer: Layer, mesh: Mesh) -> NodePath:
        node = attach(self._root, mesh, "ground")
        if layer in DETAILED_LAYERS:
            self._if_detailed(node)
        self._kit.shade(node, "solid")
        node.set_bin("fixed", Order.GROUND + layer)
        node.set_depth_write(False)
        return node

    def _add_sky(self, mesh: Mesh, layer: int) -> NodePath:
        sky = attach(self._root, mesh, "sky")
        never_cull(sky)
        self._kit.shade(sky, "sky")
        sky.set_bin("fixed", Order.SKY + layer)
        sky.set_depth_write(False)
        sky.set_two_sided(True)
        return sky
