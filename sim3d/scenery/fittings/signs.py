"""Signs: stop, give way and no entry at a junction; the speed limit and one way beyond it."""

import math
from collections import defaultdict

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.level.land import SpeedUnit
from sim3d.miles import is_posted_in_miles, posted_mph
from sim3d.network.layout.shapes import Layout, Street
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.scenery.approaches import Approach, hand_of, road_counts
from sim3d.scenery.crossings import mid_block_crossings
from sim3d.scenery.fittings.stops import waiting_areas
from sim3d.scenery.parts import Prop, Scenery
from sim3d.scenery.pavement import Pavement
from sim3d.scenery.portals import covered_m

SIGNS = {"stop": "stop_sign", "yield": "give_way_sign"}
Swaps = dict[str | None, str | None]
BRITISH: Swaps = {"crossing_sign": None, "give_way_sign": "british/give_way_sign"}
UNITED_STATES: Swaps = {name: f"american/{name}" for name in ("speed_sign", "crossing_sign")}
ONE_WAY_AFTER_M = 6.0  # from where traffic enters a street, or leaves a tunnel
LIMIT_BEYOND_M, SHORTEST_SIGNED_M = 6.0, 36.0


def place_signs(scenery: Scenery, layout: Layout, approaches: list[Approach]) -> None:
    roads_at = road_counts(layout)
    zebras = mid_block_crossings(layout, approaches)
    for approach in approaches:
        is_mid_block = roads_at[approach.roadway] == 2
        model = SIGNS.get(approach.control)
        if approach.control == "yield" and approach.lines[0].junction in zebras:
            model = "crossing_sign"
        if model := _in_style(model, layout):
            x, y = approach.post.at.tolist()
            scenery.props.append(Prop(model, x, y, approach.facing, z=approach.z))
        if approach.control == "signal":
            scenery.props += _slip_signs(approach, str(_in_style("give_way_sign", layout)))
        if len(approach.lines) == len(approach.street.lanes) and not is_mid_block:
            scenery.props.append(_no_entry(approach))


def _slip_signs(approach: Approach, model: str) -> list[Prop]:
    """On the island beside a slip lane, whose drivers give way while the others have a signal."""
    signs = []
    for line in (each for each in approach.lines if each.control == "yield"):
        x, y = approach.inwards(VERGE_M / 2 + line.to_kerb_m + line.width_m / 2 + 0.6).tolist()
        signs.append(Prop(model, x, y, approach.facing, z=approach.z))
    return signs


def _no_entry(approach: Approach) -> Prop:
    """Across the road from the mast or the other sign, and read from the junction."""
    far_verge = approach.inwards(approach.across_m)
    x, y = (far_verge + approach.post.direction * 0.6).tolist()
    return Prop("no_entry_sign", x, y, approach.post.heading, z=approach.z)


def place_road_signs(
    scenery: Scenery, layout: Layout, approaches: list[Approach], pavement: Pavement
) -> None:
    """The limit is shown after a gate or a signal, and wherever it may have changed."""
    limits = defaultdict(set)
    for street in layout.streets:
        for end in street.ends:
            limits[end].add(street.speed_limit_kmh)
    signals = {each.roadway for each in approaches if each.control == "signal"}
    signs, hand = [], hand_of(layout)
    limit_sign = str(_in_style("speed_sign", layout))
    unit = layout.speed_signs or ("mph" if layout.style == "british" else None)
    for street in layout.streets:
        ways = {lane.forward for lane in street.lanes}
        for forward in ways if polyline.length(street.centre) > SHORTEST_SIGNED_M else ():
            entry = street.ends[not forward]
            after_m = ONE_WAY_AFTER_M + (covered_m(street) if entry is None else 0.0)
            if entry is None or entry in signals or len(limits[entry]) > 1:
                sign = _beside(street, forward, after_m + LIMIT_BEYOND_M, hand, limit_sign)
                signs.append(sign._replace(text=posted_limit(street.speed_limit_kmh, unit)))
            if len(ways) == 1:
                signs.append(_beside(street, forward, after_m, hand, "one_way_sign"))
    points = np.asarray(shapely.points(np.reshape([(each.x, each.y) for each in signs], (-1, 2))))
    heights = np.array([each.z for each in signs])
    unfit = set(np.flatnonzero(pavement.above(points, heights, 1.0) < heights + 4).tolist())
    for shapes, clear_m in ((waiting_areas(layout), 2.0), (list(layout.roadways), 0.3)):
        unfit |= set(shapely.STRtree(shapes).query(points, "dwithin", distance=clear_m)[0].tolist())
    scenery.props += [sign for index, sign in enumerate(signs) if index not in unfit]


def posted_limit(limit_kmh: float, unit: SpeedUnit | None = None) -> str:
    """With no unit, in miles an hour if the limit is a round number only in those."""
    is_in_miles = unit == "mph" if unit else is_posted_in_miles(limit_kmh)
    return str(posted_mph(limit_kmh) if is_in_miles else round(limit_kmh))


def _in_style(model: str | None, layout: Layout) -> str | None:
    """None if there is no such sign: in Britain, beacons mark a zebra."""
    if layout.style == "british":
        return BRITISH.get(model, model)
    is_in_the_states = layout.style == "american" and layout.speed_signs == "mph"
    return UNITED_STATES.get(model, model) if is_in_the_states else model


def _beside(street: Street, forward: bool, after_m: float, hand: int, model: str) -> Prop:
    way = 1 if forward else -1
    centre, heights = street.centre[::way], street.heights[::way]
    pose = polyline.pose_at(centre, after_m).beside(-hand * (street.half_width_m + VERGE_M / 2))
    z = float(np.interp(after_m, polyline.stations(centre), heights))
    return Prop(model, float(pose.at[0]), float(pose.at[1]), pose.heading + math.pi, z=z)
