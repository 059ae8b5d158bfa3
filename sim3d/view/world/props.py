"""Trees, hedges and street furniture, merged into few meshes."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import shapely
from shapely import Polygon

from sim3d.scenery import Prop
from sim3d.view.render.digits import number_quads
from sim3d.view.render.mesh import (
    COLOUR,
    COLUMNS,
    EMPTY,
    FINISH,
    POSITION,
    Floats,
    Mesh,
    faces,
    join,
    rgb,
)
from sim3d.view.render.models import FINISHES
from sim3d.view.render.solids import Builder, at, circle, skin, triangulate
from sim3d.view.world.ground import KERB_HEIGHT_M

Place = tuple[float, float, float, float, float]

HEDGE, HEDGE_HEIGHT_M = rgb(0x54914A), 0.85
# What a tree's green is multiplied by: mostly little, and now and then towards autumn.
LEAF_TINTS = np.array(
    [(1, 1, 1), (0.86, 0.93, 0.95), (1.14, 1.05, 0.92), (0.95, 1.02, 1.08), (1.3, 1.08, 0.9)] * 3
    + [(1.75, 1.02, 0.85)],
    np.float32,
)


def prop_mesh(props: list[Prop], model: Callable[[str], Mesh]) -> Mesh:
    places = defaultdict(list)
    for prop in props:
        places[prop.model, prop.text].append(
            (
                prop.x,
                prop.y,
                prop.z + KERB_HEIGHT_M * (not prop.is_on_road),
                prop.heading,
                prop.scale,
            )
        )
    return join(
        _tinted_copies(join([model(name), _number(text)]), rows)
        for (name, text), rows in places.items()
    )


def simplified_tree(tree: Mesh) -> Mesh:
    """Its crown as eighteen triangles, of about the same size and colour."""
    is_leaf = tree.vertices[:, FINISH] == FINISHES["leaves"]
    leaves = tree.vertices[is_leaf] if is_leaf.any() else tree.vertices
    reach_m, heights_m = np.hypot(leaves[:, 0], leaves[:, 1]), leaves[:, 2]
    low_m, widest_m, top_m = heights_m.min(), heights_m[reach_m.argmax()], heights_m.max()
    upper = heights_m > (widest_m + 3 * top_m) / 4
    rings = [(0.3, low_m / 2), (reach_m.max(), widest_m), (0.7 * reach_m[upper].max(), top_m)]
    solids = Builder()
    solids.loft([at(circle(r, 4), z) for r, z in rings], tuple(leaves[:, COLOUR].mean(axis=0)))
    mesh = solids.mesh()
    mesh.vertices[:, FINISH] = FINISHES["leaves"]
    return mesh


def crown_mesh(trees: list[Prop], model: Callable[[str], Mesh]) -> Mesh:
    """A level disc in the crown of each, whose shadow will do for the tree's."""
    sizes_m = {
        name: model(name).vertices[:, POSITION].max(axis=0) for name in {t.model for t in trees}
    }
    places = np.array([(tree.x, tree.y, tree.z, tree.scale) for tree in trees])
    half_m, _, height_m = (np.array([sizes_m[tree.model] for tree in trees]) * places[:, 3:]).T
    plans = places[:, None, :2] + circle(1.0, 7) * half_m[:, None, None]
    return faces(at(plans, (places[:, 2] + 0.55 * height_m)[:, None]), (1, 1, 1))


def hedge_mesh(hedges: list[Polygon]) -> Mesh:
    """Faceted and uneven, like the trees."""
    shapes = shapely.segmentize(shapely.orient_polygons(np.array(hedges, object)), 1.3)
    parts = [_leafy(_hedge_top(triangulate(shapes)[0]))]
    for ring in shapely.get_rings(shapes):
        outline = shapely.get_coordinates(ring)[:-1]
        parts.append(_leafy(skin([at(outline, KERB_HEIGHT_M), _hedge_top(outline)])))
    return join(parts)


def _number(text: str) -> Mesh:
    """On the face of a round sign."""
    if not text:
        return EMPTY
    across, up = np.moveaxis(number_quads(text) * min(0.068, 0.155 / len(text)), -1, 0)
    return faces(np.stack([np.full_like(up, 0.086), across, up + 2.5], axis=-1), rgb(0x15171A))


def _hedge_top(plan: Floats) -> Floats:
    return at(plan, HEDGE_HEIGHT_M + 0.07 * np.sin(plan @ (4.1, 7.3)))


def _leafy(corners: Floats) -> Mesh:
    return faces(corners, np.outer(1 + 0.06 * np.sin(corners.sum(axis=(1, 2)) * 9), HEDGE))


def _tinted_copies(model: Mesh, places: list[Place]) -> Mesh:
    copies = model.copies(places)
    leaves = model.vertices[:, FINISH] == FINISHES["leaves"]
    tints = LEAF_TINTS[[int(97 * x + 89 * y) % len(LEAF_TINTS) for x, y, *_ in places]]
    copies.vertices.reshape(len(places), -1, COLUMNS)[:, leaves, COLOUR] *= tints[:, None]
    return copies
