"""What lies across a way: for each direction, its lanes and what is along its kerb."""

from sim3d.importers.osm.source.access import lane_access
from sim3d.importers.osm.source.tags import Reading, length_m, number
from sim3d.importers.road_graph.street import (
    BUSES,
    CYCLE_LANE_M,
    MAX_LANES,
    PARKING_M,
    TRACK_M,
    CycleLane,
    Half,
)
from sim3d.level.road import WIDTHS_M
from sim3d.network.roads.cross_section import GUTTER_M
from sim3d.network.vehicle_kinds import BICYCLES, CARS

DIRECTIONS = ("forward", "backward")
LANE_M = (2.4, 4.5)  # the least and the most, of a tagged width
_PARKED = {"lane", "street_side", "on_kerb", "half_on_kerb", "shoulder", "yes", "separate"}
_PARKED |= {"parallel", "diagonal", "perpendicular", "marked", "inline", "drawn_separately"}
_NO_PARKING = {"no_parking", "no_stopping", "no_standing", "loading_only"}


def lane_counts(reading: Reading, is_open: list[bool], usual: int) -> list[int]:
    """Forward and backward. Of an odd number, the spare one runs forward."""
    total, ahead, back, shared = (
        max(int(number(reading.take(f"lanes{key}")) or 0), 0)
        for key in ("", ":forward", ":backward", ":both_ways")
    )
    if total > 2 * MAX_LANES or (total == 1 and all(is_open)) or not total:
        reading.doubt("lanes")
    if not all(is_open):
        return [min(total or ahead or back or usual, MAX_LANES) * each for each in is_open]
    total -= shared
    ahead, back = (
        ahead or (total - back if back else (total + 1) // 2),
        back or (total - ahead if ahead else total // 2),
    )
    return [min(max(each, 1), MAX_LANES) for each in (ahead, back)]


def lanes_of(
    reading: Reading, direction: str, is_alone: bool, count: int, kinds: int, side: str
) -> tuple[list[int], list[str]]:
    """The kinds of each lane, and the arrows of those for cars, both from left to right.

    `is_alone` if no traffic runs the other way. `side` is that of its kerb, along the way's nodes.
    """
    suffixes = [f":{direction}", *[""] * is_alone]
    listed = next(filter(None, [lane_access(reading, kinds, each) for each in suffixes]), [])
    keys = [f"turn{lanes}{each}" for lanes in (":lanes", "") for each in suffixes]
    arrows = text.split("|") if (text := reading.take(*keys)) else []
    lanes = listed or [kinds] * count
    reserved = min(_bus_lanes(reading, direction, is_alone, side), max(count - 1, 1))
    if not listed and kinds & CARS:
        lanes = [kinds] * max(count - reserved, 1) + [kinds & BICYCLES | BUSES] * reserved
        keeps_right = (side == "right") == (direction == "forward")
        lanes = lanes if keeps_right else lanes[::-1]
    if len(arrows) == len(lanes):
        arrows = [arrow for arrow, own in zip(arrows, lanes, strict=True) if own & CARS]
    return lanes, arrows


def _bus_lanes(reading: Reading, direction: str, is_alone: bool, side: str) -> int:
    def count(suffix: str) -> int:
        return max(int(number(reading.take(f"lanes:bus{suffix}", f"lanes:psv{suffix}")) or 0), 0)

    both = count("")
    share = both if is_alone else (both + (direction == "forward")) // 2
    is_tagged = sided(reading, "busway", side) == "lane"
    is_tagged |= sided(reading, "cycleway", side) == "share_busway"
    return count(f":{direction}") or share or is_tagged


def sided(reading: Reading, key: str, side: str, detail: str = "") -> str:
    return reading.take(f"{key}:{side}{detail}", f"{key}:both{detail}", f"{key}{detail}")


def cycle_lane_of(reading: Reading, side: str, is_far_side: bool) -> CycleLane | None:
    """`is_far_side` of a one-way road, where a plain `cycleway=lane` does not reach."""
    value = sided(reading, "cycleway", side)
    is_plain = not reading.take(f"cycleway:{side}", "cycleway:both")
    if is_plain and value.startswith("opposite") != is_far_side:
        return None
    if value.removeprefix("opposite_") not in ("lane", "track"):
        return None
    is_track = value.endswith("track")
    least_m, _, most_m = WIDTHS_M["cycle_lane"]
    width_m = length_m(sided(reading, "cycleway", side, ":width"))
    return CycleLane(
        round(min(max(width_m or (TRACK_M if is_track else CYCLE_LANE_M), least_m), most_m), 1),
        is_track,
    )


def has_parking(reading: Reading, side: str) -> bool:
    """By either of the two schemes."""
    value = reading.take(f"parking:{side}", "parking:both") or sided(reading, "parking:lane", side)
    rule = sided(reading, "parking", side, ":restriction") or sided(
        reading, "parking:condition", side
    )
    if sided(reading, "parking", side, ":orientation") not in ("", "parallel"):
        reading.doubt(f"parking:{side}:orientation", "parking:both:orientation")
    if value in ("diagonal", "perpendicular"):
        reading.doubt(f"parking:lane:{side}", "parking:lane:both")
    return value in _PARKED and rule not in _NO_PARKING


def sidewalk_m(reading: Reading, side: str) -> float:
    least_m, _, most_m = WIDTHS_M["sidewalk"]
    width_m = length_m(sided(reading, "sidewalk", side, ":width"))
    return round(min(max(width_m, least_m), most_m), 1) if width_m else 0.0


def tagged_lane_m(reading: Reading, halves: list[Half]) -> float | None:
    """The mean of the lanes' own widths, or else their share of the road's."""
    lists = [reading.take(f"width:lanes{each}") for each in ("", ":forward", ":backward")]
    own = [width for text in lists for each in text.split("|") if (width := length_m(each))]
    whole_m = length_m(reading.take("width:carriageway", "width", "est_width"))
    if own := [width_m for width_m in own if width_m >= LANE_M[0]]:
        return round(min(sum(own) / len(own), LANE_M[1]), 2)
    if not whole_m or whole_m < 0:
        return None
    painted = [half.cycle_lane for half in halves if half.cycle_lane]
    beside_m = sum(PARKING_M * half.has_parking + GUTTER_M for half in halves)
    beside_m += sum(each.width_m for each in painted if not each.is_track)
    lane_m = (whole_m - beside_m) / sum(len(half.lanes) for half in halves)
    if not LANE_M[0] - 0.5 < lane_m < LANE_M[1] + 0.5:
        reading.doubt("width:carriageway", "width", "est_width")
    return round(min(max(lane_m, LANE_M[0]), LANE_M[1]), 2)
