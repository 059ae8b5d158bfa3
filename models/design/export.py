"""A model as binary glTF: a node for each part, a primitive for each of its materials."""

import numpy as np
import pygltflib as gltf

from design.model import Model, Point
from sim3d.view.render.mesh import COLOUR, NORMAL, POSITION, Mesh
from sim3d.view.render.models import GAMMA, TO_GLTF


def glb(model: Model) -> bytes:
    file = gltf.GLTF2(asset=gltf.Asset(generator="sim3d models/make.py"), scene=0)
    data = bytearray()
    materials = sorted({name for part in model.parts.values() for name in part})
    matt = gltf.PbrMetallicRoughness(metallicFactor=0.0, roughnessFactor=0.8)
    file.materials = [gltf.Material(name=name, pbrMetallicRoughness=matt) for name in materials]
    for name, part in model.parts.items():
        pivot = model.pivots.get(name, (0.0, 0.0, 0.0))
        primitives = [
            _primitive(file, data, builder.mesh(), pivot, materials.index(material))
            for material, builder in part.items()
        ]
        place = _snapped(np.array(pivot) @ TO_GLTF).tolist()
        file.nodes.append(gltf.Node(name=name, mesh=len(file.meshes), translation=place))
        file.meshes.append(gltf.Mesh(name=name, primitives=primitives))
    file.scenes = [gltf.Scene(nodes=list(range(len(file.nodes))))]
    file.buffers = [gltf.Buffer(byteLength=len(data))]
    file.set_binary_blob(bytes(data))
    return b"".join(file.save_to_bytes())


def _primitive(
    file: gltf.GLTF2, data: bytearray, mesh: Mesh, pivot: Point, material: int
) -> gltf.Primitive:
    vertices = mesh.vertices.astype(np.float64)
    attributes = gltf.Attributes(
        POSITION=_accessor(file, data, _snapped((vertices[:, POSITION] - pivot) @ TO_GLTF)),
        NORMAL=_accessor(file, data, _snapped(vertices[:, NORMAL] @ TO_GLTF)),
        COLOR_0=_accessor(file, data, _snapped(vertices[:, COLOUR] ** GAMMA)),
    )
    indices = _accessor(file, data, mesh.triangles.ravel().astype("<u2"))
    return gltf.Primitive(attributes=attributes, indices=indices, material=material)


def _accessor(file: gltf.GLTF2, data: bytearray, values: np.ndarray) -> int:
    is_index = values.ndim == 1
    target = gltf.ELEMENT_ARRAY_BUFFER if is_index else gltf.ARRAY_BUFFER
    file.bufferViews.append(
        gltf.BufferView(buffer=0, byteOffset=len(data), byteLength=values.nbytes, target=target)
    )
    data += values.tobytes() + bytes(-values.nbytes % 4)
    file.accessors.append(
        gltf.Accessor(
            bufferView=len(file.bufferViews) - 1,
            componentType=gltf.UNSIGNED_SHORT if is_index else gltf.FLOAT,
            count=len(values),
            type=gltf.SCALAR if is_index else gltf.VEC3,
            min=np.atleast_1d(values.min(axis=0)).tolist(),
            max=np.atleast_1d(values.max(axis=0)).tolist(),
        )
    )
    return len(file.accessors) - 1


def _snapped(values: np.ndarray) -> np.ndarray:
    """Rounded, with no negative zero, so that every machine writes the same bytes."""
    return (np.round(values * 4096) / 4096 + 0.0).astype("<f4")
