"""Turns one junction's rows into numbers, by day and time."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from sim3d.importers.counts.clock import DAY, HOUR, NOON, Moment, clock, moment_of
from sim3d.importers.counts.sheets import Series
from sim3d.importers.counts.sheets.labels import Tally
from sim3d.importers.counts.sheets.rows import CountRow
from sim3d.importers.text import amount, folded

MAX_COUNT = 20_000
# Cells that say that nothing was counted, in lower case and without punctuation, as is "*".
NO_COUNT = ("", "na", "nan", "nc", "nd", "none", "null", "x", "missing", "nodata")

# A tally that is absent was not counted; one that is None was left blank.
Counts = dict[Tally, float | None]


@dataclass
class Bins:
    minutes: int  # the length of each
    is_timed: bool
    is_length_assumed: bool
    days: dict[str, dict[int, Counts]] = field(default_factory=dict)  # by the minute of the start
    totals: list[tuple[Counts, float]] = field(default_factory=list)  # the file's own, of bins
    summaries: list[str] = field(default_factory=list)  # the places of rows that add others up

    def every(self) -> list[Counts]:
        return [counts for day in self.days.values() for counts in day.values()]


@dataclass(frozen=True)
class _Timed:
    row: CountRow
    day: str
    minute: int
    length: int  # 0 if nothing shows it
    is_end: bool


def bins_of(all_series: list[Series]) -> Bins:
    timed = [each for each in all_series if each.rows[0].time is not None]
    series = timed or all_series
    rows = _timed_rows(series)
    minutes = _bin_length(series, rows)
    bins = Bins(minutes or HOUR, bool(timed), not minutes)
    bins.summaries = [row.place for each in all_series if each not in series for row in each.rows]
    places: dict[tuple[str, int, Tally], str] = {}
    for each in sorted(rows, key=lambda each: each.length > bins.minutes):
        minute = (each.minute - (each.length or bins.minutes)) % DAY if each.is_end else each.minute
        if each.length > bins.minutes:
            _set_aside(bins, each, minute)
        else:
            _add(bins, each, minute, places)
    # A list may have no row where nobody came.
    listed = {t: None for each in series if each.is_listed for r in each.rows for t in r.cells}
    for day, starts in bins.days.items():
        for minute, counts in starts.items():
            counts |= {tally: 0 for tally in listed if (day, minute, tally) not in places}
    return bins


def day_key(day: str) -> tuple[str, ...]:
    """A date is only a label, so nobody need guess whether 03/04 is in March or April."""
    return tuple(part.lstrip("0") for part in re.findall(r"[^\W_]+", day.casefold()))


def _add(bins: Bins, timed: _Timed, minute: int, places: dict[tuple[str, int, Tally], str]) -> None:
    row = timed.row
    counts = bins.days.setdefault(timed.day, {}).setdefault(minute, {})
    for tally, cell in row.cells.items():
        if counts.get(tally) is None:
            places[timed.day, minute, tally] = row.place
        if not cell:
            counts.setdefault(tally, None)
        elif (count := _count(row, tally, cell)) is not None:
            if counts.get(tally) not in (None, count):
                when = "has no time either" if row.time is None else f"is {clock(timed.minute)} too"
                raise ValueError(
                    f"{row.place}: {places[timed.day, minute, tally]} {when}, with another count "
                    f"of {tally}; tell rows apart by columns named Time, Date and Intersection, "
                    "and classes by titles such as Cars and Trucks"
                )
            counts[tally] = count
    if row.total is not None:
        bins.totals.append(({tally: counts.get(tally) for tally in row.cells}, row.total))


def _set_aside(bins: Bins, timed: _Timed, minute: int) -> None:
    """A longer row is a summary of shorter ones, if they count what it does."""
    counts = bins.days.get(timed.day, {}).get(minute, {})
    if any(timed.row.cells.values()) and counts.keys().isdisjoint(timed.row.cells):
        raise ValueError(
            f"{timed.row.place}: is a bin of {timed.length} minutes, but others are of "
            f"{bins.minutes}; they must all have one length"
        )
    bins.summaries.append(timed.row.place)


def _count(row: CountRow, tally: Tally, cell: str) -> float | None:
    if not cell.isdigit() and folded(cell) in NO_COUNT:
        return None
    try:
        count = amount(cell)
        if not 0 <= count <= MAX_COUNT:
            raise ValueError(f"a count is from 0 to {MAX_COUNT:,}, not {cell:.40}")
    except ValueError as error:
        raise ValueError(f"{row.place}, {tally}: {error}") from None
    return count


def _timed_rows(all_series: list[Series]) -> list[_Timed]:
    rows: list[_Timed] = []
    spellings: dict[tuple[str, ...], str] = {}
    afternoons: dict[Tally, int] = {}
    for series in all_series:
        moments = _moments(series.rows, afternoons)
        written = [m.day or row.day for row, m in zip(series.rows, moments, strict=True)]
        spelt = {day: spellings.setdefault(day_key(day), day) for day in dict.fromkeys(written)}
        own = list(zip(series.rows, map(spelt.__getitem__, written), moments, strict=True))
        unstated = {(day, m.minute): row.place for row, day, m in own if not m.length}
        step = series.bin_minutes or _shortest_step(unstated)
        rows += [_Timed(r, day, m.minute, m.length or step, series.is_ends) for r, day, m in own]
    return rows


def _moments(rows: list[CountRow], afternoons: dict[Tally, int]) -> list[Moment]:
    """`afternoons` holds the last time of each tally that is on a clock of twelve hours."""
    times = [row.time or "" for row in rows]
    # Beside 100 and 115, which have lost their zeros in a spreadsheet, 15 is 00:15.
    has_lost_zeros = any(re.fullmatch(r"[0-9]{3,4}|30|45", time) for time in times)
    has_fractions = any(re.fullmatch(r"0[.,][0-9]{3,}", time) for time in times)

    def read(row: CountRow, text: str) -> Moment:
        if has_fractions and re.fullmatch(r"0[.,][0-9]{1,2}", text):
            text += "00"
        if moment := moment_of(text.zfill(4) if has_lost_zeros and text.isdigit() else text):
            return moment
        raise ValueError(f"{row.place}: {text!r:.40} is not a time such as 07:30 or 0730")

    moments: list[Moment] = []
    for row in rows:
        moment, tally = read(row, "0" if row.time is None else row.time), next(iter(row.cells))
        if row.end:
            length = (read(row, row.end).minute - moment.minute) % NOON
            moment = moment._replace(length=length + (length % 5 == 4))  # 7:00 to 7:14
        last = afternoons.pop(tally, -DAY)
        if 0 < moment.minute + NOON - last <= HOUR <= moment.minute:  # 12:45, then 1:00
            moment = moment._replace(minute=moment.minute + NOON)
            afternoons[tally] = moment.minute
        elif NOON <= moment.minute < NOON + HOUR:
            afternoons[tally] = moment.minute
        moments.append(moment)
    return moments


def _shortest_step(places: dict[tuple[str, int], str]) -> int:
    """The length of a bin, or 0 where no two rows are within an hour of each other."""
    pairs = pairwise(sorted(places))
    steps = [(b - a, day, b) for (before, a), (day, b) in pairs if before == day and b - a <= HOUR]
    if not steps:
        return 0
    shortest, day, minute = min(steps)
    if sum(step == shortest for step, _, _ in steps) * 2 < len(steps):
        raise ValueError(  # a slip of the pen, or two lengths of bin
            f"{places[day, minute]}: {clock(minute)} is {shortest} minutes after the bin "
            "before it, but most bins are longer; they must all have one length"
        )
    return shortest


def _bin_length(series: list[Series], rows: list[_Timed]) -> int:
    """0 if nothing shows it."""
    first, titled = rows[0].row, series[0].titled_minutes
    shown = min((each.length for each in rows if each.length), default=0)
    shown = shown or _shortest_step({(each.day, each.minute): each.row.place for each in rows})
    is_stated = (
        series[0].bin_minutes or first.end or (moment_of(first.time or "") or Moment(0)).length
    )
    is_rates = all(tally.is_rate for tally in first.cells)
    if shown and titled and shown != titled and not is_stated and not is_rates:
        raise ValueError(
            f"{first.place}: a title says that counts are of {titled} minutes, but the rows are "
            f"{shown} minutes apart. If the title is right, give each row's end too, as in "
            f"07:00-{clock(7 * HOUR + titled)}; if not, delete it"
        )
    minutes = shown or titled
    if minutes and HOUR % minutes:
        raise ValueError(f"{first.place}: bins of {minutes} minutes do not make up an hour")
    return minutes
