"""British and continental signals, which stand on poles at the stop line."""

import math

from sim3d.geometry.polyline import Points
from sim3d.level.land import Style
from sim3d.network.roads.cross_section import VERGE_M
from sim3d.scenery.approaches import Approach
from sim3d.scenery.fittings.signal_heads import row_of_heads, signals_of
from sim3d.scenery.parts import Prop, Scenery

HEAD_M = 3.0
PITCHES_M = {"british": 0.62, "continental": 0.44}  # between heads side by side
ON_MEDIAN_M = 0.7  # from its kerb
MOST_LANES = 2  # on the continent, a wider approach has heads overhead


def stands_on_poles(approach: Approach, style: Style) -> bool:
    return style == "british" or (style == "continental" and _motor_lanes(approach) <= MOST_LANES)


def place_poles(scenery: Scenery, approach: Approach, others: list[Approach], style: Style) -> None:
    """At the kerb, and across the lanes. In Britain a second signal stands beyond the junction."""
    poles = [(approach.post.at, -1)]
    if style == "british" or _motor_lanes(approach) > 1:
        poles.append(_offside(approach))
    for (x, y), _ in poles:
        scenery.props.append(Prop(f"{style}/signal_pole", x, y, approach.facing, z=approach.z))
    facing = [each for each in others if math.cos(each.facing - approach.facing) < -0.9]
    if style == "british" and facing:
        poles.append((facing[0].post.at, 1))
    signals, pitch_m = signals_of(approach), PITCHES_M[style]
    inwards = approach.inwards(1.0) - approach.post.at
    for foot, away in poles:
        middle = foot + inwards * away * pitch_m * (len(signals) - 1) / 2
        scenery.lights += row_of_heads(approach, signals, middle, HEAD_M, pitch_m)


def _offside(approach: Approach) -> tuple[Points, int]:
    """On a median or in the far verge; and which way further heads are set out from it."""
    inner, street = approach.lines[-1], approach.street
    for median in (strip for strip in street.strips if strip.type == "median"):
        beyond_m = VERGE_M / 2 + inner.to_kerb_m + inner.width_m / 2
        beyond_m += min(median.width_m / 2, ON_MEDIAN_M)
        return approach.inwards(beyond_m) - approach.post.direction, 0
    return approach.inwards(approach.across_m), 1


def _motor_lanes(approach: Approach) -> int:
    return sum(line.lane_type != "cycle_lane" for line in approach.lines)
