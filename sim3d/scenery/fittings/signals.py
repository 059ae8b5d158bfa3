"""A mast or poles for each approach to a signal; and a post at each kerb of a crossing."""

import math
from collections import defaultdict

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points, Pose
from sim3d.network.layout.shapes import Crosswalk, Layout, Sidewalk
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.scenery.approaches import Approach
from sim3d.scenery.crossings import crossings_of, mid_block_crossings
from sim3d.scenery.fittings.signal_heads import HEAD_PITCH_M, row_of_heads, signals_of
from sim3d.scenery.fittings.signal_poles import place_poles, stands_on_poles
from sim3d.scenery.parts import Light, Mast, Prop, Scenery
from sim3d.scenery.pavement import Pavement

ARM_HEIGHT_M, LOW_HEAD_M, HEADROOM_M = 5.45, 3.1, 7.5
LONGEST_ARM_M = 15.0  # a longer one is a gantry, from verge to verge
ON_ISLAND_M = 0.6  # from its kerb


def place_signals(
    scenery: Scenery, layout: Layout, approaches: list[Approach], pavement: Pavement
) -> None:
    at_junction = defaultdict(list)
    for approach in approaches:
        if approach.control == "signal":
            at_junction[approach.roadway].append(approach)
    for group in at_junction.values():
        masts = {e: _mast(e, pavement) for e in group if not stands_on_poles(e, layout.style)}
        for approach in (each for each in group if each not in masts):
            place_poles(scenery, approach, group, layout.style)
        scenery.masts += masts.values()
        for approach, mast in masts.items():
            scenery.lights += _near_heads(approach, mast)
            scenery.lights += _far_heads(approach, masts) if layout.style == "american" else []
    centres = {junction.name: np.array(junction.at) for junction in layout.junctions}
    kerbs = _kerb_index(layout)
    for crosswalk in layout.crosswalks:
        if crosswalk.control == "signal":
            scenery.lights += _walk_signals(crosswalk, centres[crosswalk.junction], layout, kerbs)
    if layout.style != "american":
        scenery.lights = [e._replace(model=f"{layout.style}/{e.model}") for e in scenery.lights]


def place_belisha_beacons(scenery: Scenery, layout: Layout, approaches: list[Approach]) -> None:
    """At each kerb of a British zebra, unless it only crosses the mouth of a side road."""
    if layout.style != "british":
        return
    places = {junction.name: junction for junction in layout.junctions}
    mid_block, kerbs = mid_block_crossings(layout, approaches), _kerb_index(layout)
    for crossing in crossings_of(layout):
        first, last = crossing.stages[0], crossing.stages[-1]
        place = places[first.junction]
        is_own = place.name in mid_block or place.island_m
        if first.control == "zebra" and is_own and not crossing.has_beacon:
            for stage, end in ((first, 0), (last, 1)):
                x, y = _post(stage, end, np.array(place.at), layout, kerbs).tolist()
                scenery.props.append(Prop("british/belisha_beacon", x, y, z=stage.z))


def place_beacons(scenery: Scenery, layout: Layout) -> None:
    """At both ends of each stage. The `signal` of one is the index of its crossing."""
    flashing = [pair for pair in enumerate(crossings_of(layout)) if pair[1].has_beacon]
    if not flashing:
        return
    centres = {junction.name: np.array(junction.at) for junction in layout.junctions}
    kerbs = _kerb_index(layout)
    for index, crossing in flashing:
        heading = crossing.middle.heading + math.pi / 2
        ends = [(crossing.stages[0], 0), *((stage, 1) for stage in crossing.stages)]
        for stage, end in ends:
            x, y = _post(stage, end, centres[stage.junction], layout, kerbs).tolist()
            scenery.beacons.append(Light("crossing_beacon", str(index), x, y, stage.z, heading))


def _mast(approach: Approach, pavement: Pavement) -> Mast:
    inner = approach.lines[-1]
    heads = len(inner.signal.split())
    reach_m = VERGE_M / 2 + inner.to_kerb_m + heads * HEAD_PITCH_M / 2
    if is_gantry := reach_m > LONGEST_ARM_M:
        reach_m = approach.across_m
    foot, tip = approach.post.at, approach.inwards(reach_m)
    if not pavement.has_headroom(shapely.LineString([foot, tip]), approach.z, HEADROOM_M):
        return Mast(foot, foot, approach.z, is_gantry=False)
    return Mast(foot, tip, approach.z, is_gantry)


def _near_heads(approach: Approach, mast: Mast) -> list[Light]:
    """Over each lane, and on the pole. Under a bridge there is no arm, so all are on the pole."""
    if (mast.tip == mast.foot).all():
        signals = signals_of(approach)
        middle = approach.inwards(-HEAD_PITCH_M * (len(signals) - 1) / 2)
        return row_of_heads(approach, signals, middle, LOW_HEAD_M)
    lights = []
    for line in approach.lines:
        lights += row_of_heads(approach, line.signal.split(), np.array(line.middle), ARM_HEIGHT_M)
    first = next(line for line in approach.lines if line.signal)
    kerbside = min(first.signal.split(), key=lambda signal: signal.count(":"))
    return lights + row_of_heads(approach, [kerbside], mast.foot, LOW_HEAD_M)


def _far_heads(approach: Approach, masts: dict[Approach, Mast]) -> list[Light]:
    """A driver at the line is under the near heads, so more hang on the back of the far mast."""
    signals = signals_of(approach)
    for other, mast in masts.items():
        arm_m, row_m = math.dist(mast.foot, mast.tip), len(signals) * HEAD_PITCH_M
        if math.cos(other.facing - approach.facing) < -0.95 and arm_m > row_m:
            ahead_m = arm_m - VERGE_M / 2 - approach.lines[-1].to_kerb_m
            middle = other.inwards(ahead_m if mast.is_gantry else arm_m - row_m / 2)
            return row_of_heads(approach, signals, middle, ARM_HEIGHT_M)
    return []


def _walk_signals(
    crosswalk: Crosswalk, junction: Points, layout: Layout, kerbs: shapely.STRtree
) -> list[Light]:
    """A post beside each end, read from the other."""
    east, north = np.subtract(crosswalk.end, crosswalk.start)
    lights = []
    for end, way in enumerate((1, -1)):
        x, y = _post(crosswalk, end, junction, layout, kerbs).tolist()
        heading = math.atan2(north * way, east * way)
        lights.append(Light("pedestrian_signal", crosswalk.signal, x, y, crosswalk.z, heading))
    return lights


def _kerb_index(layout: Layout) -> shapely.STRtree:
    return shapely.STRtree([shapely.LineString(each.kerb) for each in layout.sidewalks])


def _post(
    crosswalk: Crosswalk, end: int, junction: Points, layout: Layout, kerbs: shapely.STRtree
) -> Points:
    """In the verge, on the junction's side; or on an island, whose nose is short, on the other."""
    near, far = np.array([crosswalk.start, crosswalk.end])[:: -1 if end else 1]
    point, aside_m = shapely.Point(near), crosswalk.width_m / 2 + 0.4 + 0.3 * crosswalk.is_diagonal
    if not (beside := kerbs.query(point, "dwithin", distance=0.5).tolist()):
        across = polyline.unit(far - near)
        island = Pose(near - across * ON_ISLAND_M, across)
        spots = [island.beside(side * aside_m).at for side in (-1, 1)]
        return max(spots, key=lambda spot: math.dist(spot, junction))
    index = min(beside, key=lambda at: np.abs(layout.sidewalks[at].heights - crosswalk.z).min())
    along_m = kerbs.geometries[index].project(point)
    spots = _in_verge(layout.sidewalks[index], [along_m - aside_m, along_m + aside_m])
    return min(spots, key=lambda spot: round(math.dist(spot, junction), 1))


def _in_verge(sidewalk: Sidewalk, along_m: list[float]) -> list[Points]:
    """Those of the places that the sidewalk reaches, for it may end with the crosswalk."""
    length_m = polyline.length(sidewalk.kerb)
    if polyline.is_loop(sidewalk.kerb):
        along_m = [each % length_m for each in along_m]
    poses = (polyline.pose_at(sidewalk.kerb, each) for each in along_m if 0 <= each <= length_m)
    return [pose.beside(VERGE_M / 2).at for pose in poses]
