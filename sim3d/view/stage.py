"""Puts everything that never moves into the scene: sky, ground, buildings and props."""

from panda3d.core import NodePath

from sim3d.network.scenery import Building, Mast, Prop, Scenery
from sim3d.view.buildings import building_meshes
from sim3d.view.daylight import CASTERS
from sim3d.view.districts import Districts, divide
from sim3d.view.fixtures import island_mesh, mast_mesh
from sim3d.view.graphics import program
from sim3d.view.ground import SLAB_LAYER, SlabRun, ground_layers, slab_mesh, slab_runs
from sim3d.view.mesh import Mesh, join
from sim3d.view.nodes import Order, attach, never_cull
from sim3d.view.props import hedge_mesh, prop_mesh
from sim3d.view.sky import sky_mesh
from sim3d.view.structures import structure_mesh

TREES = ("tree", "street_tree", "conifer")
# How far off each is still drawn. Without `fine`, the last two are halved.
BUILDING_RANGE_M, TREE_RANGE_M, DETAIL_RANGE_M = 2500.0, 900.0, 440.0


class Stage:
    def __init__(self, root: NodePath, scenery: Scenery, *, fine: bool) -> None:
        self._root, self._fine = root, fine
        self._add_sky()
        for layer, mesh in ground_layers(scenery).items():
            self._add_ground(mesh, layer)
        trees = [prop for prop in scenery.props if prop.model in TREES]
        others = [prop for prop in scenery.props if prop.model not in TREES]
        tree_m, detail_m = (each if fine else each / 2 for each in (TREE_RANGE_M, DETAIL_RANGE_M))
        self.districts = Districts(
            divide(scenery.buildings, lambda b: b.outline[0], self._add_buildings, BUILDING_RANGE_M)
            + divide(trees, lambda tree: (tree.x, tree.y), self._add_props, tree_m)
            + divide(others, lambda prop: (prop.x, prop.y), self._add_props, detail_m)
            + divide(scenery.masts, lambda mast: mast.foot, self._add_masts, detail_m)
            + divide(
                slab_runs(scenery.layout), lambda run: run.joints[0], self._add_slabs, detail_m
            )
        )
        if scenery.hedges:
            self._add_standing(hedge_mesh(scenery.hedges), "solid")
        if scenery.slabs or scenery.islands:
            self._add_standing(
                join([structure_mesh(scenery), island_mesh(scenery.islands)]), "solid"
            )

    def _add_buildings(self, buildings: list[Building]) -> NodePath:
        group = self._root.attach_new_node("buildings")
        for shader, mesh in zip(("wall", "solid"), building_meshes(buildings), strict=True):
            self._add_standing(mesh, shader).reparent_to(group)
        return group

    def _add_props(self, props: list[Prop]) -> NodePath:
        return self._add_standing(prop_mesh(props), "solid")

    def _add_masts(self, masts: list[Mast]) -> NodePath:
        return self._add_standing(mast_mesh(masts), "solid")

    def _add_slabs(self, runs: list[SlabRun]) -> NodePath:
        return self._add_ground(slab_mesh(runs), SLAB_LAYER)

    def _add_standing(self, mesh: Mesh, shader: str) -> NodePath:
        node = attach(self._root, mesh, shader)
        node.set_shader(program(shader, fine=self._fine))
        node.show_through(CASTERS)
        return node

    def _add_ground(self, mesh: Mesh, layer: int) -> NodePath:
        node = attach(self._root, mesh, "ground")
        node.set_shader(program("solid", fine=self._fine))
        node.set_bin("fixed", Order.GROUND + layer)
        node.set_depth_write(False)
        return node

    def _add_sky(self) -> None:
        sky = attach(self._root, sky_mesh(), "sky")
        never_cull(sky)
        sky.set_shader(program("sky"))
        sky.set_bin("fixed", Order.SKY)
        sky.set_depth_write(False)
        sky.set_two_sided(True)
