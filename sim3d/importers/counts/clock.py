"""Times of day, as count sheets write them. A time is minutes after midnight."""

import datetime
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

HOUR = 60
NOON, DAY = 12 * HOUR, 24 * HOUR

_TIME = r"([0-9]{1,2})(?:[:.h]?([0-9]{2})(?::[0-9]{2}(?:\.[0-9]+)?)?)? ?(?:([ap])\.?(?:m\.?)?|h)?"
_DATE = (
    r"(?:[a-z]+,? )?(?:[0-9]{1,4}[-/. ](?:[0-9]{1,2}|[a-z]+)[-/. ]|[a-z]+\.? [0-9]{1,2},? )[0-9]+"
)
_ZONE = r"(?:z|utc|[+-][0-9]{2}:?[0-9]{2})"
_STAMP = re.compile(rf"({_DATE})(?:,? |t)({_TIME}) ?{_ZONE}?")
_PERIOD = re.compile(rf"({_TIME}) ?(?:-|\N{{EN DASH}}|to) ?(?P<end>{_TIME})")
_DAY_FRACTION = re.compile(r"0[.,][0-9]{3,}|[3-6][0-9]{4}([.,][0-9]+)?")
_FIRST_DAY = datetime.date(1899, 12, 30)  # from which spreadsheets count
_WORDS = {"noon": "12:00", "midnight": "00:00"}


class Moment(NamedTuple):
    """What a cell says of when a bin starts."""

    minute: int
    day: str = ""
    length: int = 0  # of the bin, if the cell gives its end too


@lru_cache(4096)
def moment_of(cell: str) -> Moment | None:
    """Reads 7:30, 0730, 7:30 AM, 7:30-7:45 and 2025-03-04 07:30:00. None if it is no time."""
    text = unicodedata.normalize("NFKC", cell[:100]).lower()
    text = _WORDS.get(text.removeprefix("12 ").removeprefix("12:00 "), text)
    if _DAY_FRACTION.fullmatch(text):  # a spreadsheet's own form
        days, minutes = divmod(round(float(text.replace(",", ".")) * DAY), DAY)
        return Moment(minutes, str(_FIRST_DAY + datetime.timedelta(days)) if days else "")
    if (minute := minute_of(text)) is not None:
        return Moment(minute)
    if (period := _PERIOD.fullmatch(text)) and (start := minute_of(period[1])) is not None:
        if (end := minute_of(period["end"])) is None:
            return None
        length = (end - start) % NOON  # "4:45-5:00 PM" names the half of the day only once
        start = (end - length) % DAY if "p" in period["end"] else start
        length += length % 5 == 4  # 7:00-7:14
        return Moment(start, length=length)
    if (stamp := _STAMP.fullmatch(text)) and (minute := minute_of(stamp[2])) is not None:
        return Moment(minute, stamp[1])
    return None


def is_clock_time(cell: str) -> bool:
    """Whether it is a time, and could not be a count."""
    has_mark = ":" in cell or cell[-1:] in ("m", "M") or bool(re.fullmatch(r"0\.[0-9]{5,}", cell))
    return has_mark and moment_of(cell) is not None


def is_date(cell: str) -> bool:
    return bool(re.fullmatch(_DATE, cell[:100].lower()))


def minute_of(text: str) -> int | None:
    if not (match := re.fullmatch(_TIME, text.strip().lower())):
        return None
    hours, minutes, half = int(match[1]), int(match[2] or 0), match[3]
    if minutes >= HOUR or hours * HOUR + minutes > DAY:
        return None
    return (hours % 12 + 12 * (half == "p") if half else hours) * HOUR + minutes


def clock(minute: int) -> str:
    return f"{minute // HOUR:02}:{minute % HOUR:02}"
