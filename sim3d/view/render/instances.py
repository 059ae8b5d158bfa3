"""Many copies of one model in one draw call, placed by a numpy array."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.core import (
    ColorBlendAttrib,
    CullFaceAttrib,
    GeomEnums,
    NodePath,
    StencilAttrib,
    Texture,
    TransparencyAttrib,
)

from sim3d.view.render.kit import Kit
from sim3d.view.render.mesh import POSITION, Mesh
from sim3d.view.render.nodes import Order, attach, never_cull
from sim3d.view.render.solids import Builder, at, rectangle

# Five groups of four floats, as shaders/instanced.vert reads them.
INSTANCE = np.dtype(
    [
        ("place", "f4", 3),
        ("opacity", "f4"),
        ("scale", "f4", 3),
        ("ground", "f4"),  # the height that its shadow falls at
        ("facing", "f4", 2),
        ("lamps", "f4"),  # a bit for each lamp that is lit, then for each switched part
        ("pitch", "f4"),
        ("distance", "f4"),  # turns the wheels; or the angle that a head is turned by
        ("swing", "f4"),  # of the left thigh, forwards; or how far the doors are open
        ("knees", "f4", 2),
        ("colours", "f4", 4),  # each 0xRRGGBB, which a float holds exactly
    ]
)
FIRST_SWITCH = 8  # the bit of `lamps` that shows the material "switched_0"
UNLIT = FIRST_SWITCH << 14  # and the one that puts out every lamp
NOBODY = -1
Rows = NDArray[np.void]


def rows_at(x: ArrayLike, y: ArrayLike, z: ArrayLike, heading: ArrayLike) -> Rows:
    """Opaque instances of natural size, for the caller to fill in further."""
    rows = np.zeros(np.size(x), INSTANCE)
    place, facing = rows["place"], rows["facing"]
    place[:, 0], place[:, 1], place[:, 2] = x, y, z
    facing[:, 0], facing[:, 1] = np.cos(heading), np.sin(heading)
    rows["ground"] = z
    rows["opacity"] = rows["scale"] = 1.0
    return rows


class Floats32:
    """An array that a shader reads, one or four floats at a time."""

    def __init__(self, node: NodePath, name: str, *, in_fours: bool) -> None:
        self._texture, self._bytes = Texture(name), 0
        self._texel_bytes, self._format = (16, Texture.F_rgba32) if in_fours else (4, Texture.F_r32)
        node.set_shader_input(name, self._texture)

    def fill(self, values: np.ndarray) -> None:
        if values.nbytes > self._bytes:
            self._bytes = 2 * values.nbytes
            self._texture.setup_buffer_texture(
                self._bytes // self._texel_bytes,
                Texture.T_float,
                self._format,
                GeomEnums.UH_dynamic,
            )
        memoryview(self._texture.modify_ram_image())[: values.nbytes] = values.data.cast("B")


class Batch:
    """Meshes that are each drawn once for every row."""

    def __init__(self, parent: NodePath, name: str) -> None:
        self.node = parent.attach_new_node(name)
        self.count = 0
        self._rows = Floats32(self.node, "instances", in_fours=True)
        self.node.hide()

    def add(self, mesh: Mesh) -> NodePath:
        node = attach(self.node, mesh)
        never_cull(node)
        return node

    def draw(self, rows: np.ndarray) -> None:
        if len(rows):
            self._rows.fill(rows.view(np.float32))
        if len(rows) != self.count:
            self.count = len(rows)
            self.node.set_instance_count(self.count)
            if self.count:
                self.node.show()
            else:
                self.node.hide()  # a count of 0 would draw one


class Instances(Batch):
    def __init__(
        self,
        parent: NodePath,
        model: str,
        kit: Kit,
        *,
        shadow: bool = True,
        reflection: bool = True,
    ) -> None:
        super().__init__(parent, model)
        self.model, self._kit, self._copies = model, kit, (shadow, reflection)
        self.rows, self.ids = rows_at([], [], [], []), np.zeros(0, int)
        kit.instances.append(self)

    def draw(self, rows: np.ndarray, ids: np.ndarray | None = None) -> None:
        """`ids` tell whose each row is, for an export to follow what moves from frame to frame."""
        self.rows, self.ids = rows, np.full(len(rows), NOBODY) if ids is None else ids
        if len(rows) and not self.node.get_num_children():
            self._load()
        super().draw(rows)

    def _load(self) -> None:
        """When first needed, which shortens the start."""
        kit, mesh, (shadow, reflection) = self._kit, self._kit.model(self.model), self._copies
        kit.shade(self.add(mesh), "instanced")
        if shadow:
            for feature, shape in (("SHADOWS", mesh), ("FLAT_SHADOWS", _outline(mesh))):
                press_flat(flat := self.add(shape), "instanced", kit)
                kit.only_with(feature, flat)
        if reflection:
            _mirror(self.add(mesh), kit)


def _outline(mesh: Mesh) -> Mesh:
    """Roughly its shape, for a cheap shadow: boxes round its foot, its middle and its top."""
    points, solids = mesh.vertices[:, POSITION], Builder()
    levels = np.linspace(points[:, 2].min(), points[:, 2].max(), 3)
    near = np.abs(points[:, 2] - levels[:, None])
    slices = [points[each <= each.min() + (levels[1] - levels[0]) / 3, :2] for each in near]
    plans = [rectangle(*zip(each.min(axis=0), each.max(axis=0), strict=True)) for each in slices]
    solids.loft([at(plan, z) for plan, z in zip(plans, levels, strict=True)], (1, 1, 1))
    return solids.mesh()


def _mirror(node: NodePath, kit: Kit) -> None:
    """Upside down beneath a wet road, which has no depth to hide it."""
    kit.shade(node, "instanced", "MIRROR")
    node.set_attrib(CullFaceAttrib.make_reverse())
    node.set_transparency(TransparencyAttrib.M_alpha)
    node.set_depth_write(False)
    node.set_bin("fixed", Order.REFLECTIONS)
    kit.only_with("WET", node)


def press_flat(node: NodePath, shader: str, kit: Kit) -> None:
    """Make a mesh into its shadow, which darkens the ground: once only, thanks to the stencil."""
    blend, stencil = ColorBlendAttrib, StencilAttrib
    keep, replace = stencil.SO_keep, stencil.SO_replace
    kit.shade(node, shader, "FLATTEN")
    node.set_attrib(blend.make(blend.M_add, blend.O_fbuffer_color, blend.O_zero))
    node.set_attrib(stencil.make(True, stencil.SCF_not_equal, keep, keep, replace, 1, 1, 1))
    node.set_depth_write(False)
    node.set_bin("fixed", Order.SHADOWS)
