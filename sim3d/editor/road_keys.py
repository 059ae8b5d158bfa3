"""Changes a road's keys, whether its cross-section is given as shorthand or strip by strip."""

from collections.abc import Iterator
from contextlib import contextmanager

from sim3d.editor import land, plan, references, sections, strip_edits
from sim3d.editor.plan import Document
from sim3d.editor.sections import Section
from sim3d.level.road import SHORTHAND, Road
from sim3d.level.shorthand import shorthand_for

_OTHER_SIDE = {"left": "right", "right": "left"}
_BY_SIDE = ("sidewalks", "bike_lanes", "bus_lanes", "parking")
_FOR_ANY_SECTION = {"one_way", "lanes", "back_lanes", "sidewalks", "lane_width_m"}


def set_keys(document: Document, road: str, keys: Document) -> None:
    spec = plan.part(document, "roads", road)
    short = {key: value for key, value in keys.items() if key in SHORTHAND}
    with reshaping(document, road):
        if keys.get("section"):
            sections.use_keys(spec, {})
        elif short and spec.get("section") and not _shorten(document, road):
            sections.write(document, road, _section_with(document, road, short))
            keys = {key: value for key, value in keys.items() if key not in short}
        plan.assign(spec, dict.fromkeys(_made_idle_by(keys)) | keys)
        shape = {key: spec[key] for key in spec.keys() & {"section", *SHORTHAND}}
        sections.checked(document, road, shape)


@contextmanager
def reshaping(document: Document, road: str) -> Iterator[None]:
    """Afterwards, what stands by the road and at its ends is fitted to its new cross-section."""
    before = plan.strips(document, road)
    yield
    after = plan.strips(document, road)
    if plan.travel(before) != plan.travel(after):
        references.forget_lanes(document, road)
    land.follow_edges(document, road, before, after)


def reverse(document: Document, road: str) -> None:
    """For a road whose ends have been swapped: each side keeps what it had."""
    spec = document["roads"][road]
    if spec.get("section"):
        sections.write(document, road, strip_edits.mirrored(sections.read(document, road)[::-1]))
        return
    for key in spec.keys() & _BY_SIDE:
        spec[key] = _OTHER_SIDE.get(spec[key].strip().lower(), spec[key])
    widths_m = {
        f"{_OTHER_SIDE[side]}_sidewalk_m": spec.get(f"{side}_sidewalk_m") for side in _OTHER_SIDE
    }
    plan.assign(spec, widths_m)


def change_sides(before: Document, after: Document) -> None:
    """Shorthand follows the driving side by itself, but a section has to be mirrored."""
    if {plan.drive(before), plan.drive(after)} == {"left", "right"}:
        for road, spec in after.get("roads", {}).items():
            if spec.get("section"):
                section = strip_edits.mirrored(sections.read(before, road))
                sections.use_keys(spec, {})  # it cannot be read on this side
                sections.write(after, road, section)


def _shorten(document: Document, road: str) -> bool:
    keys = shorthand_for(plan.strips(document, road), sections.checked(document, road, {}).settings)
    if keys is not None:
        sections.use_keys(document["roads"][road], keys)
    return keys is not None


def _made_idle_by(keys: Document) -> Iterator[str]:
    if keys.get("one_way"):
        yield from ("back_lanes", "median_m", "turn_lane", "back_speed_limit_kmh")
    for key, other in (("median_m", "turn_lane"), ("turn_lane", "median_m")):
        if keys.get(key):
            yield other
    if "bike_lanes" in keys and str(keys["bike_lanes"]).lower() == "none":
        yield "bike_buffer_m"
    sides = str(keys.get("sidewalks") or "both").lower()
    yield from (f"{side}_sidewalk_m" for side in _OTHER_SIDE if sides not in ("both", side))
    if sides == "none":
        yield "verge_m"


def _section_with(document: Document, road: str, keys: Document) -> Section:
    for key in keys.keys() - _FOR_ANY_SECTION:
        raise ValueError(f"roads.{road}: it has a section, so change its strips instead of {key}")
    given = {key: value for key, value in keys.items() if value is not None}
    asked = sections.checked(document, road, given).roads[road]
    section = sections.read(document, road)
    if "one_way" in keys and asked.one_way:
        section = strip_edits.one_way(section)
    elif "one_way" in keys:
        section = strip_edits.two_way(section, plan.drive(document))
    if "sidewalks" in keys:
        section = strip_edits.with_sidewalks(section, asked.sidewalks, plan.sidewalk_m(document))
    if "lane_width_m" in keys:
        width = {"width_m": asked.lane_width_m}
        section = [each | width if each["type"] == "lane" else each for each in section]
    return _with_lane_counts(section, road, asked, keys)


def _with_lane_counts(section: Section, road: str, asked: Road, keys: Document) -> Section:
    """As in shorthand, `lanes` is for both directions unless they differ."""
    forward, back = (strip_edits.lane_count(section, way) for way in ("forward", "back"))
    counts = {}
    if "lanes" in keys:
        counts = {"forward" if forward else "back": asked.lanes}
        counts |= {"back": asked.lanes} if forward == back else {}
    if "back_lanes" in keys:
        counts["back"] = asked.back_lanes or counts.get("forward", forward) * bool(back)
    for way, count in counts.items():
        if count and not strip_edits.lane_count(section, way):
            raise ValueError(f"roads.{road}: no lane for all traffic runs {way}; add that strip")
        if count:
            section = strip_edits.with_lanes(section, way, count)
    return section
