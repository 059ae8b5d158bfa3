"""Reads the glTF files in `models/`, whose part and material names say how each is drawn."""

from functools import cache
from typing import Any

import numpy as np

from sim3d.files import bundled
from sim3d.view.render.mesh import COLOUR, COLUMNS, DETAIL, FINISH, NORMAL, POSITION, Mesh, join

# glTF has y up and models that face +z; we have z up and models that face +x.
TO_GLTF = np.array([(0, 0, 1), (1, 0, 0), (0, 1, 0)], np.float64)
GAMMA = 2.2  # glTF colours are linear, and ours are as displayed
HIP_M, SITTING_DOWN_M = 0.88, 0.38  # and how much lower it is on a seat

# Materials, by the numbers that shaders/instanced.vert and shaders/solid.vert know them by.
FINISHES = {
    "plain": 0,
    # Multiplied by the instance's four colours.
    "paint": 1,
    "trousers": 2,
    "skin": 3,
    "hair": 4,
    "leaves": 5,  # tinted tree by tree
    "bright": 6,  # hardly darkened by shade, so that signs stay legible
    "marker": 7,  # the instance's first colour, unlit
    # Lit by bits 0, 1 and 2 of the instance's lamps.
    "brake": 8,
    "indicator_left": 9,
    "indicator_right": 10,
    # The same, but nearly black when unlit.
    "red": 11,
    "hand": 11,
    "flash_left": 11,
    "yellow": 12,
    "flash_right": 12,
    "green": 13,
    "walk": 13,
    "lamp": 14,  # as bright by night as by day
    "cabin": 15,  # glass that is lit from inside after dark
    # There at all only while its bit of the instance's lamps is set: a digit's bar, a passenger.
    **{f"switched_{index}": 16 + index for index in range(14)},
}

# How parts move about their origins: the joint (1 rolls, 2 swings, 3 is a knee, 4 slides, 5 turns
# aside), and how far. Joint 6 is there only while a bit of the lamps is set, or if negative, clear.
JOINTS = {
    "wheels_front": (1, 1.0),
    "wheels_rear": (1, 1.0),
    "thigh_left": (2, 1.0),
    "thigh_right": (2, -1.0),
    "shin_left": (3, 1.0),
    "shin_right": (3, -1.0),
    "arm_left": (2, -0.8),
    "arm_right": (2, 0.8),
    "doors_front": (4, 0.55),
    "doors_rear": (4, -0.55),
    "head": (5, 1.0),
    "stool": (6, 1),
    "signalling_left": (6, 2),
    "steering_left": (6, -2),
    "signalling_right": (6, 4),
    "steering_right": (6, -4),
}


@cache
def load_model(name: str) -> Mesh:
    """A model as one mesh. A vertex's detail is its pivot's x and z, its joint, and how far."""
    from panda3d.core import MaterialAttrib

    from sim3d.view.render.gltf_reader import read_gltf

    root = read_gltf(bundled("models") / f"{name}.glb")
    pieces = []
    for part in root.find_all_matches("**/+GeomNode"):
        pivot = np.array(part.get_pos(root)) @ TO_GLTF.T
        for geom, state in zip(part.node().get_geoms(), part.node().get_geom_states(), strict=True):
            piece = _mesh(geom)
            material = state.get_attrib(MaterialAttrib).get_material().name
            piece.vertices[:, POSITION] += pivot
            piece.vertices[:, FINISH] = FINISHES[material]
            piece.vertices[:, DETAIL] = (pivot[0], pivot[2], *JOINTS.get(part.name, (0, 0.0)))
            pieces.append(piece)
    return join(pieces)


def _mesh(geom: Any) -> Mesh:
    data = geom.get_vertex_data()
    rows = np.frombuffer(data.get_array(0), np.float32).reshape(data.get_num_rows(), -1)

    def column(name: str) -> np.ndarray:
        start = data.get_format().get_column(name).get_start() // 4
        return rows[:, start : start + 3]

    vertices = np.zeros((len(rows), COLUMNS), np.float32)
    vertices[:, POSITION] = column("vertex") @ TO_GLTF.T
    vertices[:, NORMAL] = column("normal") @ TO_GLTF.T
    vertices[:, COLOUR] = column("color") ** (1 / GAMMA)
    triangles = np.asarray(memoryview(geom.get_primitive(0).get_vertices()), np.uint32)
    return Mesh(vertices, triangles.reshape(-1, 3))
