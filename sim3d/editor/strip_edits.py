"""Changes to a list of strips. Each gives a new list, which may be one that cannot be built."""

from collections.abc import Callable, Iterator
from typing import Any

from sim3d.editor.plan import Document
from sim3d.editor.sections import Section
from sim3d.level.road import TRAVELLED, WIDTHS_M, StripType

IsSound = Callable[[Section], bool]
Changed = tuple[Section, int]  # and where the strip that changed now is

OTHER_WAY = {"forward": "back", "back": "forward"}
ROADSIDE = ("sidewalk", "verge")


def added(section: Section, type_: StripType, near: int, is_sound: IsSound) -> Changed:
    """Where it can lie, as near to a strip as may be; but first on a side that has none yet."""
    if type_ == "sidewalk":
        return _with_sidewalk(section, near)
    tries = sorted(
        _insertions(section, type_), key=lambda each: _awkwardness(each[0], each[1], near)
    )
    return next((each for each in tries if is_sound(each[0])), tries[0])


def removed(section: Section, at: int) -> Section:
    """A sidewalk and its verge go together."""
    gone = _with_partner(section, at)
    return [each for index, each in enumerate(section) if index not in gone]


def moved(section: Section, at: int, to: int, is_sound: IsSound) -> Changed:
    """A lane that crosses the road turns round, and a sidewalk takes its verge along."""
    if len(pair := _with_partner(section, at)) == 2 and to in (0, len(section) - 1):
        rest = removed(section, at)
        inward = sorted((section[index] for index in pair), key=lambda each: each["type"])
        changed = [*inward, *rest] if to == 0 else [*rest, *inward[::-1]]
        return changed, to
    rest = [*section[:at], *section[at + 1 :]]
    tries = [[*rest[:to], strip, *rest[to:]] for strip in (section[at], _turned(section[at]))]
    return next(filter(is_sound, tries), tries[0]), to


def changed(section: Section, at: int, **keys: Any) -> Section:
    """None brings back a key's default."""
    strip = {key: value for key, value in (section[at] | keys).items() if value is not None}
    return [*section[:at], strip, *section[at + 1 :]]


def retyped(section: Section, at: int, type_: StripType) -> Section:
    """It takes that type's usual width and kinds."""
    strip: Document = {"type": type_, "width_m": _usual_m(section, type_)}
    if type_ in TRAVELLED:
        strip["direction"] = _direction_near(section, at)
    return [*section[:at], strip, *section[at + 1 :]]


def lane_count(section: Section, direction: str) -> int:
    return len(_lanes(section, direction))


def with_lanes(section: Section, direction: str, count: int) -> Section:
    """Of a direction that has a lane already."""
    lanes = _lanes(section, direction)
    more = [dict(section[lanes[-1]]) for _ in range(count - len(lanes))]
    section = [*section[: lanes[-1]], *more, *section[lanes[-1] :]]
    return [each for at, each in enumerate(section) if at not in lanes[count:]]


def one_way(section: Section) -> Section:
    """The lanes that run back go, with what parted them from the others. The rest turn round."""
    back, forward = _lanes(section, "back"), _lanes(section, "forward")
    if not (back and forward):
        return section
    gone = range(back[0], forward[0]) if back < forward else range(forward[-1] + 1, back[-1] + 1)
    kept = [each for at, each in enumerate(section) if at not in gone]
    return [each | {"direction": "forward"} if "direction" in each else each for each in kept]


def two_way(section: Section, drive: str) -> Section:
    """Adds as many oncoming lanes, and what lies beyond those runs with them."""
    back, forward = _lanes(section, "back"), _lanes(section, "forward")
    if bool(back) == bool(forward):
        return section
    step = 1 if bool(forward) == (drive == "right") else -1  # from the oncoming side
    section, way = section[::step], "back" if forward else "forward"
    lanes = _lanes(section, OTHER_WAY[way])
    oncoming = [*section[: lanes[0]], *(section[at] for at in lanes[::-1])]
    oncoming = [each | {"direction": way} if "direction" in each else each for each in oncoming]
    return [*oncoming, *section[lanes[0] :]][::step]


def with_sidewalks(section: Section, sides: str, width_m: float) -> Section:
    for side in ("left", "right"):
        has_one, wants_one = section[0]["type"] == "sidewalk", sides in ("both", side)
        if has_one != wants_one:
            section = removed(section, 0) if has_one else [*_roadside(width_m), *section]
        section = section[::-1]
    return section


def mirrored(section: Section) -> Section:
    """Between the kerbs. A road on which all go one way stays as it is."""
    if len({each["direction"] for each in section if "direction" in each}) < 2:
        return section
    roadway = (each for each in section[::-1] if each["type"] not in ROADSIDE)
    return [each if each["type"] in ROADSIDE else next(roadway) for each in section]


def _lanes(section: Section, direction: str) -> list[int]:
    kind = ("lane", direction)
    return [at for at, each in enumerate(section) if (each["type"], each.get("direction")) == kind]


def _turned(strip: Document) -> Document:
    return strip | {"direction": OTHER_WAY[strip["direction"]]} if "direction" in strip else strip


def _direction_near(section: Section, at: float) -> str:
    travelled = (index for index, each in enumerate(section) if "direction" in each)
    nearest = min(travelled, key=lambda index: abs(index - at), default=None)
    return "forward" if nearest is None else section[nearest]["direction"]


def _usual_m(section: Section, type_: StripType) -> float:
    """That of the road's others; and a turn lane is as wide as the lanes."""
    like = "lane" if type_ == "turn_lane" else type_
    return next((each["width_m"] for each in section if each["type"] == like), WIDTHS_M[type_][1])


def _insertions(section: Section, type_: StripType) -> Iterator[Changed]:
    strip = {"type": type_, "width_m": _usual_m(section, type_)}
    for at in range(len(section) + 1):
        beside = (_direction_near(section, at - side) for side in (1, 0))
        for way in dict.fromkeys(beside) if type_ in TRAVELLED else [None]:
            yield changed([*section[:at], strip, *section[at:]], at, direction=way), at


def _awkwardness(section: Section, at: int, near: int) -> tuple[bool, bool, bool, float]:
    type_, way = section[at]["type"], section[at].get("direction")
    lanes = [index for index, each in enumerate(section) if each["type"] == "lane"] or [at]
    side = section[: lanes[0]] if at < lanes[0] else section[lanes[-1] :]
    is_second = type_ != "lane" and [each["type"] for each in side].count(type_) > 1
    is_among_lanes = type_ not in ("lane", "median", "turn_lane") and lanes[0] < at < lanes[-1]
    old_near = near + (at <= near)
    is_oncoming = way is not None and way != _direction_near(section, old_near)
    return is_among_lanes, is_second, is_oncoming, abs(at - old_near - 0.1)


def _with_sidewalk(section: Section, near: int) -> Changed:
    roadside = _roadside(_usual_m(section, "sidewalk"))
    has_left, has_right = (section[end]["type"] == "sidewalk" for end in (0, -1))
    if has_right > has_left or (has_right == has_left and near < len(section) / 2):
        return [*roadside, *section], 0
    return [*section, *roadside[::-1]], len(section) + 1


def _roadside(sidewalk_m: float) -> Section:
    verge = {"type": "verge", "width_m": WIDTHS_M["verge"][1]}
    return [{"type": "sidewalk", "width_m": sidewalk_m}, verge]


def _with_partner(section: Section, at: int) -> list[int]:
    for first in (at, at - 1):
        if first >= 0 and {each["type"] for each in section[first : first + 2]} == {*ROADSIDE}:
            return [first, first + 1]
    return [at]
