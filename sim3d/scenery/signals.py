"""A mast for each approach to a signal, with heads over its lanes; and a post at each kerb."""

import math
from collections import defaultdict

import numpy as np
import shapely

from sim3d.geometry import polyline
from sim3d.geometry.polyline import Points
from sim3d.network.layout.shapes import Crosswalk, Layout, Sidewalk
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.scenery.approaches import Approach
from sim3d.scenery.parts import Light, Mast, Scenery
from sim3d.scenery.pavement import Pavement

ARM_HEIGHT_M, LOW_HEAD_M, HEADROOM_M = 5.45, 3.1, 7.5
HEAD_PITCH_M = 0.78  # between heads side by side
LONGEST_ARM_M = 15.0  # a longer one is a gantry, from verge to verge
FROM_THE_LEFT = {"left": -1, "right": 1}


def place_signals(
    scenery: Scenery, layout: Layout, approaches: list[Approach], pavement: Pavement
) -> None:
    at_junction = defaultdict(list)
    for approach in approaches:
        if approach.control == "signal":
            at_junction[approach.roadway].append(approach)
    for group in at_junction.values():
        masts = {approach: _mast(approach, pavement) for approach in group}
        scenery.masts += masts.values()
        for approach, mast in masts.items():
            scenery.lights += _near_heads(approach, mast) + _far_heads(approach, masts)
    centres = {junction.name: np.array(junction.at) for junction in layout.junctions}
    kerbs = shapely.STRtree([shapely.LineString(each.kerb) for each in layout.sidewalks])
    for crosswalk in layout.crosswalks:
        if crosswalk.control == "signal":
            scenery.lights += _walk_signals(crosswalk, centres[crosswalk.junction], layout, kerbs)


def head_model(signal: str) -> str:
    """A signal for one turn has arrows for lamps."""
    return "_".join(["signal_head", *signal.split(":")[2:]])


def _mast(approach: Approach, pavement: Pavement) -> Mast:
    inner = approach.lines[-1]
    heads = len(inner.signal.split())
    reach_m = VERGE_M / 2 + inner.to_kerb_m + heads * HEAD_PITCH_M / 2
    if is_gantry := reach_m > LONGEST_ARM_M:
        reach_m = 2 * approach.street.half_width_m + VERGE_M
    foot, tip = approach.post.at, approach.inwards(reach_m)
    if not pavement.has_headroom(shapely.LineString([foot, tip]), approach.z, HEADROOM_M):
        return Mast(foot, foot, approach.z, is_gantry=False)
    return Mast(foot, tip, approach.z, is_gantry)


def _signals_of(approach: Approach) -> list[str]:
    return list(dict.fromkeys(each for line in approach.lines for each in line.signal.split()))


def _near_heads(approach: Approach, mast: Mast) -> list[Light]:
    """Over each lane, and on the pole. Under a bridge there is no arm, so all are on the pole."""
    if (mast.tip == mast.foot).all():
        signals = _signals_of(approach)
        middle = approach.inwards(-HEAD_PITCH_M * (len(signals) - 1) / 2)
        return _row(approach, signals, middle, LOW_HEAD_M)
    lights = []
    for line in approach.lines:
        lights += _row(approach, line.signal.split(), np.array(line.middle), ARM_HEIGHT_M)
    kerbside = min(approach.lines[0].signal.split(), key=lambda signal: signal.count(":"))
    return lights + _row(approach, [kerbside], mast.foot, LOW_HEAD_M)


def _far_heads(approach: Approach, masts: dict[Approach, Mast]) -> list[Light]:
    """A driver at the line is under the near heads, so more hang on the back of the far mast."""
    signals = _signals_of(approach)
    for other, mast in masts.items():
        arm_m, row_m = math.dist(mast.foot, mast.tip), len(signals) * HEAD_PITCH_M
        if math.cos(other.facing - approach.facing) < -0.95 and arm_m > row_m:
            ahead_m = arm_m - VERGE_M / 2 - approach.lines[-1].to_kerb_m
            middle = other.inwards(ahead_m if mast.is_gantry else arm_m - row_m / 2)
            return _row(approach, signals, middle, ARM_HEIGHT_M)
    return []


def _row(approach: Approach, signals: list[str], middle: Points, hung_m: float) -> list[Light]:
    """Heads side by side, each arrow on the side that it points to."""

    def rank(signal: str) -> int:
        turn = "".join(signal.split(":")[2:])
        return -2 * approach.hand if turn == "back" else FROM_THE_LEFT.get(turn, 0)

    step = -polyline.left_of(approach.post.direction) * HEAD_PITCH_M
    lights = []
    for index, signal in enumerate(sorted(signals, key=rank)):
        x, y = (middle + step * (index - (len(signals) - 1) / 2)).tolist()
        model = head_model(signal)
        if model == "signal_head_back":
            model += "_left" if approach.hand > 0 else "_right"
        lights.append(Light(model, signal, x, y, approach.z, approach.facing, hung_m))
    return lights


def _walk_signals(
    crosswalk: Crosswalk, junction: Points, layout: Layout, kerbs: shapely.STRtree
) -> list[Light]:
    """A post in the verge beside each end, on the junction's side, read from the other end."""
    start, end = np.array(crosswalk.start), np.array(crosswalk.end)
    lights = []
    for near, far in ((start, end), (end, start)):
        point, across = shapely.Point(near), polyline.unit(far - near)
        index = min(
            kerbs.query(point, "dwithin", distance=0.5).tolist(),
            key=lambda each: np.abs(layout.sidewalks[each].heights - crosswalk.z).min(),
        )
        along_m = kerbs.geometries[index].project(point)
        aside_m = crosswalk.width_m / 2 + 0.4 + 0.3 * crosswalk.is_diagonal
        spots = _in_verge(layout.sidewalks[index], [along_m - aside_m, along_m + aside_m])
        x, y = min(spots, key=lambda spot: round(math.dist(spot, junction), 1)).tolist()
        heading = math.atan2(across[1], across[0])
        lights.append(Light("pedestrian_signal", crosswalk.signal, x, y, crosswalk.z, heading))
    return lights


def _in_verge(sidewalk: Sidewalk, along_m: list[float]) -> list[Points]:
    """Those of the places that the sidewalk reaches, for it may end with the crosswalk."""
    length_m = polyline.length(sidewalk.kerb)
    if polyline.is_loop(sidewalk.kerb):
        along_m = [each % length_m for each in along_m]
    poses = (polyline.pose_at(sidewalk.kerb, each) for each in along_m if 0 <= each <= length_m)
    return [pose.beside(sidewalk.verge_m / 2).at for pose in poses]
