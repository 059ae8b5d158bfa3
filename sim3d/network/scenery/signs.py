"""Signs: one for each approach that must stop or give way, and no entry against one-way traffic."""

from collections import Counter

from sim3d.network.layout import Layout
from sim3d.network.roads import VERGE_M
from sim3d.network.scenery.approaches import Approach
from sim3d.network.scenery.parts import Prop, Scenery

SIGNS = {"stop": "stop_sign", "yield": "give_way_sign"}


def place_signs(scenery: Scenery, layout: Layout, approaches: list[Approach]) -> None:
    roads_at = Counter(end for street in layout.streets for end in street.ends)
    crossed = {crosswalk.junction for crosswalk in layout.crosswalks}
    rings = {junction.name for junction in layout.junctions if junction.island_m}
    for approach in approaches:
        is_mid_block = roads_at[approach.roadway] == 2
        if model := SIGNS.get(approach.control):
            name = approach.lines[0].junction
            if approach.control == "yield" and is_mid_block and name in crossed - rings:
                model = "crossing_sign"
            x, y = approach.post.at.tolist()
            scenery.props.append(Prop(model, x, y, approach.facing, z=approach.z))
        if len(approach.lines) == len(approach.street.lanes) and not is_mid_block:
            scenery.props.append(_no_entry(approach))


def _no_entry(approach: Approach) -> Prop:
    """Across the road from the mast or the other sign, and read from the junction."""
    far_verge = approach.inwards(2 * approach.street.half_width_m + VERGE_M)
    x, y = (far_verge + approach.post.direction * 0.6).tolist()
    return Prop("no_entry_sign", x, y, approach.post.heading, z=approach.z)
