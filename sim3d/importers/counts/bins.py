"""Turns one junction's rows into numbers, by day and time."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sim3d.importers.counts.clock import DAY, HOUR, NOON, Moment, clock, moment_of
from sim3d.importers.counts.sheet import Row
from sim3d.importers.text import amount, folded

MAX_COUNT = 20_000
# Cells that say that nothing was counted, in lower case and without punctuation, as is "*".
NO_COUNT = ("", "na", "nan", "nc", "nd", "none", "null", "x", "missing", "nodata")

# A movement that is absent was not counted; one that is None was left blank.
Counts = dict[str, float | None]


@dataclass(frozen=True)
class Bins:
    minutes: int  # the length of each
    days: dict[str, dict[int, Counts]]  # by the minute at which each starts
    is_timed: bool
    is_length_assumed: bool


def bins_of(rows: list[Row], titled_minutes: int) -> Bins:
    moments = _moments(rows)
    days: dict[str, dict[int, Counts]] = {}
    spellings: dict[tuple[str, ...], str] = {}
    lines: dict[tuple[str, int], int] = {}
    for row, moment in zip(rows, moments, strict=True):
        day = spellings.setdefault(day_key(moment.day or row.day), moment.day or row.day)
        counts = _counts(row)
        if days.setdefault(day, {}).setdefault(moment.minute, counts) != counts:
            when = "has no time either" if row.time is None else f"is {clock(moment.minute)} too"
            raise ValueError(
                f"line {row.line}: line {lines[day, moment.minute]} {when}, with other counts; "
                "tell rows apart by columns named Time, Date and Intersection"
            )
        lines[day, moment.minute] = row.line
    stated = max(moment.length for moment in moments)
    minutes = stated or _shortest_step(days, lines) or titled_minutes
    if minutes and HOUR % minutes:
        raise ValueError(f"line {rows[0].line}: bins of {minutes} minutes do not make up an hour")
    if rows[0].is_end:
        shift = minutes or HOUR
        days = {d: {(t - shift) % DAY: c for t, c in bins.items()} for d, bins in days.items()}
    return Bins(minutes or HOUR, days, rows[0].time is not None, not minutes)


def day_key(day: str) -> tuple[str, ...]:
    """A date is only a label, so nobody need guess whether 03/04 is in March or April."""
    return tuple(part.lstrip("0") for part in re.findall(r"[^\W_]+", day.casefold()))


def _moments(rows: list[Row]) -> list[Moment]:
    # Beside 100 and 115, which have lost their zeros in a spreadsheet, 15 is 00:15.
    has_lost_zeros = any(re.fullmatch(r"[0-9]{3,4}|30|45", row.time or "") for row in rows)
    moments: list[Moment] = []
    for row in rows:
        text = "0" if row.time is None else row.time
        moment = moment_of(text.zfill(4) if has_lost_zeros and text.isdigit() else text)
        if moment is None:
            raise ValueError(f"line {row.line}: {text!r:.40} is not a time such as 07:30 or 0730")
        last = moments[-1].minute if moments else 0
        if last >= NOON and 0 < moment.minute + NOON - last <= HOUR < moment.minute + 1:
            moment = moment._replace(minute=moment.minute + NOON)  # 12:45, then 1:00
        moments.append(moment)
    return moments


def _counts(row: Row) -> Counts:
    counts: Counts = {}
    for movement, cell in row.cells.items():
        if not cell:
            counts[movement] = None
        elif cell.isdigit() or folded(cell) not in NO_COUNT:
            try:
                counts[movement] = count = amount(cell)
                if not 0 <= count <= MAX_COUNT:
                    raise ValueError(f"a count is from 0 to {MAX_COUNT:,}, not {cell:.40}")
            except ValueError as error:
                raise ValueError(f"line {row.line}, {movement}: {error}") from None
    return counts


def _shortest_step(days: dict[str, dict[int, Counts]], lines: dict[tuple[str, int], int]) -> int:
    """The length of a bin, or 0 where no two rows are within an hour of each other."""
    steps = [(b - a, day, b) for day, bins in days.items() for a, b in pairwise(sorted(bins))]
    near = [step for step, _, _ in steps if step <= HOUR]
    if not near:
        return 0
    shortest = min(near)
    if near.count(shortest) * 2 < len(near):  # a slip of the pen, or two lengths of bin
        _, day, minute = min(steps)
        raise ValueError(
            f"line {lines[day, minute]}: {clock(minute)} is {shortest} minutes after the bin "
            "before it, but most bins are longer; they must all have one length"
        )
    return shortest
