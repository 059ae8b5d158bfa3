"""Meshes as nodes of the scene graph, and the order in which they are drawn."""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    BoundingBox,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    OmniBoundingVolume,
)

from sim3d.view.render.mesh import POSITION, Mesh


class Order(IntEnum):
    """What stands is drawn first, so that no time goes on ground or sky that it hides."""

    STANDING = 0
    SKY = 10
    GROUND = 20  # and up, a step for each layer
    SHADOWS = 40
    REFLECTIONS = 42
    TINTS = 50
    GLOWS = 60


def attach(parent: NodePath, mesh: Mesh, name: str = "mesh") -> NodePath:
    data = GeomVertexData(name, _vertex_format(), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(np.ascontiguousarray(mesh.vertices))
    geom, node = geom_of(data, mesh.triangles), GeomNode(name)
    if len(points := mesh.vertices[:, POSITION]):
        geom.set_bounds(BoundingBox(tuple(points.min(axis=0)), tuple(points.max(axis=0))))
    node.add_geom(geom)
    return parent.attach_new_node(node)


def geom_of(vertices: GeomVertexData, indices: NDArray[np.uint32]) -> Geom:
    triangles, geom = GeomTriangles(vertices.usage_hint), Geom(vertices)
    triangles.set_index_type(Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(np.ascontiguousarray(indices))
    geom.add_primitive(triangles)
    return geom


def never_cull(node: NodePath) -> None:
    """For a mesh that its shader moves away from where Panda thinks it is."""
    node.node().set_bounds(OmniBoundingVolume())
    node.node().set_final(True)


@cache
def _vertex_format() -> GeomVertexFormat:
    columns = GeomVertexArrayFormat()
    columns.add_column("vertex", 3, Geom.NT_float32, Geom.C_point)
    columns.add_column("normal", 3, Geom.NT_float32, Geom.C_normal)
    columns.add_column("surface", 4, Geom.NT_float32, Geom.C_other)
    columns.add_column("detail", 4, Geom.NT_float32, Geom.C_other)
    return GeomVertexFormat.register_format(columns)
