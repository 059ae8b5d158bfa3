"""Reads a user's glTF file, and fits it to the place of one of our models."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from panda3d.core import GeomVertexReader, MaterialAttrib, TextureAttrib

from sim3d.network.vehicle_kinds import VEHICLE_KINDS
from sim3d.view.errors import ViewError
from sim3d.view.render.gltf_reader import read_gltf
from sim3d.view.render.graphics import hushed
from sim3d.view.render.mesh import DETAIL, FINISH, POSITION, Floats, Mesh, faces, join
from sim3d.view.render.models import FINISHES, GAMMA, JOINTS, TO_GLTF, load_model

MOST_TRIANGLES = 50_000
FOOTPRINTS_M = {kind.name: (kind.length_m, kind.width_m) for kind in VEHICLE_KINDS}


def load_own_model(name: str, path: Path) -> Mesh:
    """Each triangle takes one colour, from its material, its vertices and its texture."""
    try:
        with hushed(), redirect_stdout(io.StringIO()):
            root = read_gltf(path.resolve())
    except Exception as error:  # the reader lets through whatever a damaged file causes
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
        raise ViewError(f"{path}: cannot be read as glTF 2.0 ({cause})") from None
    parts = [
        (part, geom.decompose(), part.get_net_state().compose(state))
        for part in root.find_all_matches("**/+GeomNode")
        for geom, state in zip(part.node().get_geoms(), part.node().get_geom_states(), strict=True)
        if geom.primitive_type == geom.PT_polygons
    ]
    count = sum(each.get_num_faces() for _, geom, _ in parts for each in geom.get_primitives())
    if not 0 < count <= MOST_TRIANGLES:
        raise ViewError(f"{path}: has {count:,} triangles; a model has 1 to {MOST_TRIANGLES:,}")
    mesh = join(_piece(root, *each) for each in parts)
    if not np.isfinite(mesh.vertices).all() or np.ptp(mesh.vertices[:, POSITION], 0).min() <= 0:
        raise ViewError(f"{path}: the model must have some length, width and height")
    return _fitted(mesh, name)


def _piece(root: Any, part: Any, geom: Any, state: Any) -> Mesh:
    data = geom.get_vertex_data()
    corners = np.reshape(
        [i for each in geom.get_primitives() for i in each.get_vertex_list()], (-1, 3)
    )
    to_root = np.array(part.get_mat(root))
    if np.linalg.det(to_root) < 0:
        corners = corners[:, ::-1]
    points = (_column(data, "vertex")[:, :3] @ to_root[:3, :3] + to_root[3, :3]) @ TO_GLTF.T
    colours = np.ones((len(corners), 3))
    if data.has_column("color"):
        colours *= _column(data, "color")[corners, :3].mean(axis=1)
    material = state.has_attrib(MaterialAttrib) and state.get_attrib(MaterialAttrib).get_material()
    if material and material.has_base_color():
        colours *= np.array(material.base_color)[:3]
    piece = faces(points[corners], colours.clip(0) ** (1 / GAMMA) * _texels(data, state, corners))
    piece.vertices[:, FINISH] = FINISHES.get(material.name, 0) if material else 0
    pivot = to_root[3, :3] @ TO_GLTF.T
    piece.vertices[:, DETAIL] = (pivot[0], pivot[2], *JOINTS.get(part.name, (0, 0.0)))
    return piece


def _column(data: Any, name: Any) -> Floats:
    reader = GeomVertexReader(data, name)
    return np.reshape([tuple(reader.get_data4()) for _ in range(data.get_num_rows())], (-1, 4))


def _texels(data: Any, state: Any, corners: np.ndarray) -> Floats:
    """The base colour's texture at the middle of each triangle, or white."""
    textures = state.get_attrib(TextureAttrib)
    for stage in textures.get_on_stages() if textures else ():
        texture = textures.get_on_texture(stage)
        is_colour = stage.mode == stage.M_modulate and data.has_column(stage.texcoord_name)
        if is_colour and texture.might_have_ram_image():
            width, height = texture.get_x_size(), texture.get_y_size()
            image = np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8)
            # Of a deeper image, the most significant byte is the last.
            image = image.reshape(height, width, 3, -1)[..., -1]
            u, v = _column(data, stage.texcoord_name)[corners, :2].mean(axis=1).T % 1
            return image[(v * height).astype(int) % height, (u * width).astype(int) % width] / 255
    return np.ones((len(corners), 3))


def _fitted(mesh: Mesh, name: str) -> Mesh:
    """A vehicle fills its footprint. Anything else keeps its shape, at the height of ours."""
    points, ours = mesh.vertices[:, POSITION], load_model(name).vertices[:, POSITION]
    low, high = points.min(axis=0), points.max(axis=0)
    scale = np.full(3, np.ptp(ours[:, 2]) / (high - low)[2])
    if name in FOOTPRINTS_M:
        scale[:2] = FOOTPRINTS_M[name] / (high - low)[:2]
        scale[2] = scale[0]
    shift = np.append(-(low + high)[:2] / 2 * scale[:2], ours[:, 2].min() - low[2] * scale[2])
    mesh.vertices[:, POSITION] = points * scale + shift
    pivots = mesh.vertices[:, DETAIL.start : DETAIL.start + 2]
    pivots[:] = pivots * scale[::2] + shift[::2]
    return mesh
