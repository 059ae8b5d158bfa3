"""Reads a glTF file with panda3d-gltf, whose converter is given plain triangles only.

It leaves strips and fans unfinished, and takes a byte offset for the first of unindexed vertices.
"""

from pathlib import Path
from typing import Any

import numpy as np
from gltf import GltfSettings
from gltf._converter import Converter
from gltf.parseutils import parse_gltf_file
from panda3d.core import Filename, NodePath

TRIANGLES, STRIP, FAN = 4, 5, 6
UNSIGNED_INT = 5125


def read_gltf(path: Path) -> Any:
    """Panda's own loader would leave .bam files in its cache."""
    name = Filename.from_os_specific(str(path))
    converter = _Converter(name, GltfSettings(skip_axis_conversion=True, skip_animations=True))
    converter.update(parse_gltf_file(name))
    return NodePath(converter.active_scene.node())


class _Converter(Converter):
    def load_primitive(self, node: Any, primitive: Any, mesh: Any, document: Any) -> None:
        mode = primitive.get("mode", TRIANGLES)
        if mode in (STRIP, FAN) or (mode == TRIANGLES and "indices" not in primitive):
            corners = _triangles(mode, self._indices(primitive, document))
            primitive = primitive | {"mode": TRIANGLES, "indices": self._add(corners, document)}
        super().load_primitive(node, primitive, mesh, document)

    def _indices(self, primitive: Any, document: Any) -> np.ndarray:
        if "indices" in primitive:
            return np.array(list(self.get_buffer_from_accessor(document, primitive["indices"])))
        vertices = document["accessors"][primitive["attributes"]["POSITION"]]
        stored_bytes = document["bufferViews"][vertices["bufferView"]]["byteLength"]
        return np.arange(min(vertices["count"], stored_bytes))

    def _add(self, indices: np.ndarray, document: Any) -> int:
        """Returns their accessor."""
        buffer, data = len(self.buffers), indices.astype("<u4").tobytes()
        self.buffers[buffer] = data
        document["bufferViews"].append({"buffer": buffer, "byteLength": len(data)})
        accessor = {"bufferView": len(document["bufferViews"]) - 1, "count": indices.size}
        document["accessors"].append(accessor | {"componentType": UNSIGNED_INT, "type": "SCALAR"})
        return len(document["accessors"]) - 1


def _triangles(mode: int, indices: np.ndarray) -> np.ndarray:
    if mode == TRIANGLES:
        return indices
    corners = np.c_[indices[:-2], indices[1:-1], indices[2:]]
    if mode == FAN:
        corners[:, 0] = indices[0]
    else:
        corners[1::2] = corners[1::2, ::-1]  # every other one of a strip winds the other way
    has_area = (corners != np.roll(corners, 1, axis=1)).all(axis=1)  # or it only joins two strips
    return corners[has_area]
