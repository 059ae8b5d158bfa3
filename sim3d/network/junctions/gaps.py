"""The gaps that drivers need to give way, from the Highway Capacity Manual unless a level says."""

from typing import NamedTuple

from sim3d.level.drivers import Drivers
from sim3d.network.junctions.priority import Rules
from sim3d.network.junctions.turns import Turn
from sim3d.network.tables.rows import Side


class Gaps(NamedTuple):
    critical_s: float
    follow_up_s: float  # 0 where only car following sets it


USUAL = {
    "no_sign": Gaps(4.1, 0.0),
    "signal": Gaps(3.7, 0.0),
    "sign_kerb": Gaps(6.2, 3.3),
    "sign_straight": Gaps(6.5, 4.0),
    "sign_across": Gaps(7.1, 3.5),
    "roundabout": Gaps(3.9, 2.65),
}
TWO_LANE_RING = Gaps(3.95, 2.54), Gaps(4.15, 2.67)  # from the kerb lane, and from the others
WIDE_ROAD_MORE_S = {"sign_kerb": 0.7, "sign_across": 0.15}  # with two lanes or more each way
TWO_STAGE_LESS_S = 1.0  # for each half of a road with a median to wait in
TEE_LESS_S = 0.7  # for a turn across
_AT_SIGN = {Side.KERB: "sign_kerb", Side.STRAIGHT: "sign_straight"}


def gaps_for(turn: Turn, rules: Rules, drivers: Drivers) -> Gaps:
    place = _place(turn, rules)
    usual = _usual(turn, rules, place)
    return Gaps(
        getattr(drivers.critical_gap_s, place) or usual.critical_s,
        getattr(drivers.follow_up_s, place, None) or usual.follow_up_s,
    )


def _place(turn: Turn, rules: Rules) -> str:
    control = rules.junction.spec.control
    if turn.is_slip:
        return "sign_kerb"
    if rules.junction.is_mini_roundabout:
        return "roundabout"
    if control in ("signal", "roundabout"):
        return control
    is_from_sign = turn.entry in rules.minor and not rules.is_on_ramp
    return _AT_SIGN.get(turn.side, "sign_across") if is_from_sign else "no_sign"


def _usual(turn: Turn, rules: Rules, place: str) -> Gaps:
    junction, (critical_s, follow_up_s) = rules.junction, USUAL[place]
    if junction.spec.ring_lanes == 2:
        return TWO_LANE_RING[turn.entry_lane in turn.entry.general_lanes[1:]]
    if junction.spec.turn_on_red and turn.side == Side.KERB:
        critical_s = USUAL["sign_kerb"].critical_s
    if any(len(leg.far.exit_lanes) > 1 for leg in junction.legs if leg not in rules.minor):
        critical_s += WIDE_ROAD_MORE_S.get(place, 0.0)
    if place == "sign_across" and len(junction.legs) == 3:
        critical_s -= TEE_LESS_S
    return Gaps(critical_s - TWO_STAGE_LESS_S * rules.crosses_median(turn), follow_up_s)
