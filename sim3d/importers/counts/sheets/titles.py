"""What the lines above a table say: of which junction, day and class it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sim3d.importers.counts.clock import HOUR, is_date, moment_of
from sim3d.importers.counts.sheets.labels import ALL, MAX_LABEL, Label, joined, label_of
from sim3d.importers.text import folded

PLACE = "(intersection|junction|int|location|site|node|station|signal)"
# Of two keys for one thing, the earlier holds.
_KEYS = (
    ("name", "(intersection|junction|int)(name|of)?"),
    ("name", f"{PLACE}(name|description)?"),
    ("name", "studyname"),
    ("id", f"{PLACE}(id|no|num|number|code)"),
    ("day", "(count|survey|study|start)?(date|day)(ofcount)?|daydate|starttime"),
    ("street", "(ns|ew|northsouth|eastwest|major|minor|main|cross|side)(street|road)(name)?"),
    ("class", "class|classification|vehicle(class|type)|mode|units?"),
    ("place", "latitude(and)?longitude|latlong?"),
)
_TWO_STREETS = re.compile(r"(?i)\w.* (&|@|/|at|and) .*\w|\w[&@]\w")
_BIN = re.compile(r"(?i)(?<!peak )\b(5|10|15|20|30|60)[ -]?min(ute)?s?\b")
_ABOUT_BINS = re.compile(r"(?i)count|interval|bin|period|data|volume|total|veh")
PERIOD = re.compile(r"(?i)\b([ap]\.?m|morning|midday|noon|afternoon|evening|night|peak)\b")
# Words of a title that tell no junction from another.
_USUAL = re.compile(
    r"[0-9]+(am|pm|min)?|[ap]m?|m|h|min|mins|minutes?|hour|hours|hourly|hr|peak|off|"
    r"morning|mid|midday|md|noon|afternoon|evening|night|period|periods|intervals?|bins?|time|"
    r"(mon|tues|wednes|thurs|fri|satur|sun|week)?day|weekend|tmc|study|survey|report|summary|data|"
    r"sheet[0-9]*|page|table|tab|raw|groups?|printed|class|classes|classified|breakdown|break|by|"
    r"for|to|from|the|are|is|analysis|entire|intersection|junction|begins|at|each|continued|sep|"
    r"bank|end|export|rolling|crossing|crossings|%"
)
# Over shorter bins these could be rates or rolling sums, so they are taken as a length of bin.
_HOURLY = re.compile(r"(?i)\b(rolling|moving|running) hour|\bhourly\b(?! (flow|rate))")
_NUMBERED = re.compile(rf"(?i)({PLACE} ?(no\.?|#)? ?)?[0-9]+")
_WEEKDAY = re.compile(r"(?i)(mon|tues|wednes|thurs|fri|satur|sun|week)day|weekend")
_AMONG_OTHERS = re.compile(
    r"(?i)\b(with|without|(in|ex)clud\w+|incl|excl)\b|"
    r"\b(traffic|movements?|tmc)( counts?)?(,| and| &)"
)
_NO_PLACE = re.compile(r"(?i)\b(counted|prepared|printed|generated|exported) (by|on|at)\b")


@dataclass
class Titles:
    name: str = ""
    id: str = ""
    day: str = ""
    period: str = ""  # such as "AM peak"
    bin_minutes: int = 0
    place: tuple[float, float] | None = None
    label: Label = field(default_factory=Label)
    plain: list[str] = field(default_factory=list)  # any others, of which one may be its name


def is_keyed(cells: list[str]) -> bool:
    """Whether a row is of the form "Date: 5/6/2025"."""
    first = next(filter(None, cells))
    return bool(re.match(r"[^:]*[^0-9:]:", first)) or _role(first) is not None


def titles_of(lines: list[list[str]]) -> Titles:
    titles = Titles()
    pairs = [pair for cells in lines for pair in _pairs(cells)]
    ranked = sorted((rank, i) for i, (key, _) in enumerate(pairs) if (rank := _role(key)))
    said: dict[str, list[str]] = {}
    for (_, role), index in ranked:
        said.setdefault(role, []).append(pairs[index][1])
    for text in [value for key, value in pairs if not key] + said.get("class", []):
        _read_line(titles, text)
    for key, value in pairs:
        titles.bin_minutes = minutes_in(f"{key} {value}".strip()) or titles.bin_minutes
    streets = " & ".join(said.get("street", [])[:2])
    crossing = next((each for each in titles.plain[::-1] if names_two_streets(each)), "")
    names = [*said.get("name", []), streets, crossing]
    titles.name = next(filter(names_two_streets, names), names[0])
    titles.id = said.get("id", [""])[0]
    titles.day = next(filter(None, map(_date_in, said.get("day", []))), titles.day)
    if point := re.fullmatch(
        r"(-?[0-9]+\.[0-9]+), ?(-?[0-9]+\.[0-9]+)", said.get("place", [""])[0]
    ):
        titles.place = float(point[2]), float(point[1])
    return titles


def minutes_in(text: str) -> int:
    """How long a title or a heading says that a bin is; or 0."""
    if (_ABOUT_BINS.search(text) or _BIN.fullmatch(text)) and (minutes := _BIN.search(text)):
        return int(minutes[1])
    return HOUR * bool(_HOURLY.search(text))


def names_two_streets(text: str) -> bool:
    return bool(_TWO_STREETS.search(text[:MAX_LABEL])) and not _is_usual(text)


def _pairs(cells: list[str]) -> Iterator[tuple[str, str]]:
    """Each value of a row with its key, if it has one."""
    texts = [cell[:MAX_LABEL] for cell in cells if cell]
    while texts:
        text = texts.pop(0)
        if inline := re.fullmatch(r"([^:]*[^0-9:]): ?(.+)", text):
            yield inline[1], inline[2]
        elif text.endswith(":") or (texts and _role(text)):
            if texts and not texts[0].endswith(":"):
                yield text, texts.pop(0)
        else:
            yield "", text


def _role(key: str) -> tuple[int, str] | None:
    bare = folded(key)
    return next(((i, role) for i, (role, p) in enumerate(_KEYS) if re.fullmatch(p, bare)), None)


def _read_line(titles: Titles, text: str) -> None:
    label = label_of(_HOURLY.sub("", text))
    if day := _date_in(text):
        titles.day = day
    elif _WEEKDAY.fullmatch(text):
        titles.day = titles.day or text
    elif label.is_of_a_class and _AMONG_OTHERS.search(text):
        pass
    elif not _is_usual(text):
        if label.is_rate and not (label.is_no_count or re.search("[0-9]", text)):
            titles.label = replace(titles.label, is_rate=True)
        elif not _NO_PLACE.search(text):
            titles.plain.append(text)
    elif not label.is_no_count:
        titles.period = text if PERIOD.search(text) else titles.period
        is_rate = label.is_rate and not re.search("[0-9]", _BIN.sub("", text))
        way = Label(label.heading, label.leg) if not label.rest else Label()
        earlier = titles.label
        if label.group and not (label.group == ALL and earlier.is_of_a_class):
            earlier = replace(earlier, group=label.group, name=label.name)
        titles.label = joined([way, earlier, Label(is_rate=is_rate, is_amount=label.is_amount)])


def _is_usual(text: str) -> bool:
    label = label_of(text)
    is_street = label.turn or label.compass  # as in "L & North"
    return not (is_street or _NUMBERED.fullmatch(text)) and all(
        map(_USUAL.fullmatch, label.rest.split())
    )


def _date_in(text: str) -> str:
    moment = moment_of(text)
    return text if is_date(text) else moment.day if moment else ""
