"""Reads a road's cross-section as a list of strips, and writes one in the fewest words."""

from sim3d.editor import plan
from sim3d.editor.plan import Document
from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.road import SHORTHAND, WIDTHS_M, Road
from sim3d.level.strips import FullStrip, Strips

Section = list[Document]  # from left to right, each strip as a level's `section` has it

DIRECTIONS = {1: "forward", -1: "back"}
SIDES = {
    (True, True): "both",
    (True, False): "left",
    (False, True): "right",
    (False, False): "none",
}
_USUAL_VERGE = FullStrip("verge", WIDTHS_M["verge"][1])


def read(document: Document, road: str) -> Section:
    """With every width and direction, and the verge that a sidewalk has even if it names none."""
    return list(map(_spelt_out, _with_verges(plan.strips(document, road))))


def write(document: Document, road: str, section: object) -> None:
    """As shorthand, if that can say it."""
    strips = checked(document, road, {"section": section}).strips(road)
    if _with_verges(strips) == _with_verges(plan.strips(document, road)):
        return
    keys = shorthand_for(document, road, strips)
    use_keys(document["roads"][road], _listed(document, road, strips) if keys is None else keys)


def use_keys(spec: Document, keys: Document) -> None:
    """In place of whatever gave its cross-section."""
    for key in (spec.keys() & {"section", *SHORTHAND}) - keys.keys():
        if spec[key] != Road.model_fields[key].default:
            del spec[key]
    spec.update(keys)


def checked(document: Document, road: str, keys: Document) -> Level:
    """A level of that road alone, with only those keys; or a `LevelError` that names the strip."""
    settings = document.get("settings", {})
    alone = {
        "version": 1,
        "settings": {key: settings[key] for key in settings.keys() & plan.SETTINGS_OF_STRIPS},
        "gates": {"start": {"at": [0, 0]}, "end": {"at": [100, 0]}},
        "roads": {road: {"from": "start", "to": "end", **keys}},
    }
    try:
        return level_from_document(alone, "section")
    except LevelError as error:
        raise LevelError(str(error).replace("section: roads.", "roads.")) from None


def is_sound(document: Document, road: str, section: Section) -> bool:
    """Whether the strips can lie side by side, wherever the road is."""
    return _strips_of(document, road, {"section": section}) is not None


def shorthand_for(document: Document, road: str, strips: Strips) -> Document | None:
    """The keys that give those strips, if any do."""
    strips = _with_verges(strips)
    if any(each.type == "lane" for each in strips):
        keys = _likely_shorthand(strips, plan.sidewalk_m(document))
        return keys if _strips_of(document, road, keys) == strips else None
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


def _listed(document: Document, road: str, strips: Strips) -> Document:
    """Leaves out each width and list of kinds that goes without saying."""
    section = list(map(_spelt_out, strips))
    for strip in section:
        for key in strip.keys() & {"width_m", "kinds"}:
            said = strip.pop(key)
            if _strips_of(document, road, {"section": section}) != strips:
                strip[key] = said
    order = FullStrip._fields
    tidy = [{key: each[key] for key in order if key in each} for each in section]
    return {"section": [each if len(each) > 1 else each["type"] for each in tidy]}


def _strips_of(document: Document, road: str, keys: Document) -> Strips | None:
    try:
        return checked(document, road, keys).strips(road)
    except LevelError:
        return None


def _spelt_out(strip: FullStrip) -> Document:
    keys = strip._asdict() | {"direction": DIRECTIONS.get(strip.direction), "kinds": [*strip.kinds]}
    return {key: value for key, value in keys.items() if value}


def _with_verges(strips: Strips) -> Strips:
    for _ in range(2):  # from each end
        if strips[0].type == "sidewalk" and strips[1].type != "verge":
            strips = (strips[0], _USUAL_VERGE, *strips[1:])
        strips = strips[::-1]
    return strips
