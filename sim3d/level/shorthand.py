"""Writes a road's cross-section in the fewest words."""

from typing import Any

from sim3d.level.road import WIDTHS_M, Road
from sim3d.level.schema import Settings
from sim3d.level.strips import FullStrip, Strips, strips_of

Document = dict[str, Any]

DIRECTIONS = {1: "forward", -1: "back"}
SIDES = {
    (True, True): "both",
    (True, False): "left",
    (False, True): "right",
    (False, False): "none",
}
_USUAL_VERGE = FullStrip("verge", WIDTHS_M["verge"][1])


def keys_for(strips: Strips, settings: Settings) -> Document:
    """Shorthand, if that can say it, and otherwise a `section`."""
    keys = shorthand_for(strips, settings)
    return _listed(strips, settings) if keys is None else keys


def shorthand_for(strips: Strips, settings: Settings) -> Document | None:
    """The keys that give those strips, if any do."""
    strips = with_verges(strips)
    if any(each.type == "lane" for each in strips):
        keys = _likely_shorthand(strips, settings.sidewalk_width_m)
        return keys if _strips_of(keys, settings) == strips else None
    return None


def _likely_shorthand(strips: Strips, sidewalk_m: float) -> Document:
    lanes = [at for at, each in enumerate(strips) if each.type == "lane"]
    forward = sum(strips[at].direction > 0 for at in lanes)
    back = len(lanes) - forward
    left, right, anywhere = (
        {each.type: each.width_m for each in part}
        for part in (strips[: lanes[0]], strips[lanes[-1] :], strips)
    )
    by_side = {"sidewalks": "sidewalk", "bike_lanes": "cycle_lane", "bus_lanes": "bus_lane"}
    keys: Document = {
        "lanes": forward,
        "back_lanes": None if back in (0, forward) else back,
        "one_way": not back,
        "lane_width_m": strips[lanes[0]].width_m,
        "median_m": anywhere.get("median"),
        "turn_lane": "turn_lane" in anywhere,
        "bike_buffer_m": anywhere.get("buffer"),
        "verge_m": anywhere.get("verge"),
    }
    for key, strip in (by_side | {"parking": "parking"}).items():
        keys[key] = SIDES[strip in left, strip in right]
    for side, widths_m in (("left", left), ("right", right)):
        if widths_m.get("sidewalk") != sidewalk_m:
            keys[f"{side}_sidewalk_m"] = widths_m.get("sidewalk")
    return {k: v for k, v in keys.items() if v not in (None, Road.model_fields[k].default)}


def _listed(strips: Strips, settings: Settings) -> Document:
    """Leaves out each width and list of kinds that goes without saying."""
    section = list(map(spelt_out, strips))
    for strip in section:
        for key in strip.keys() & {"width_m", "kinds"}:
            said = strip.pop(key)
            if _strips_of({"section": section}, settings) != strips:
                strip[key] = said
    order = FullStrip._fields
    tidy = [{key: each[key] for key in order if key in each} for each in section]
    return {"section": [each if len(each) > 1 else each["type"] for each in tidy]}


def _strips_of(keys: Document, settings: Settings) -> Strips | None:
    try:
        road = Road.model_validate({"from": "start", "to": "end"} | keys)
        return strips_of(road, settings.drive, settings.sidewalk_width_m)
    except ValueError:
        return None


def spelt_out(strip: FullStrip) -> Document:
    keys = strip._asdict() | {"direction": DIRECTIONS.get(strip.direction), "kinds": [*strip.kinds]}
    return {key: value for key, value in keys.items() if value}


def with_verges(strips: Strips) -> Strips:
    for _ in range(2):  # from each end
        if strips[0].type == "sidewalk" and strips[1].type != "verge":
            strips = (strips[0], _USUAL_VERGE, *strips[1:])
        strips = strips[::-1]
    return strips
