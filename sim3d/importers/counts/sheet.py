"""Finds the table in a CSV of turning counts, and sorts its rows by junction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sim3d.importers.compass import BOUNDS, TURNS
from sim3d.importers.counts.clock import moment_of
from sim3d.importers.tables import read_tables
from sim3d.importers.text import decimal, folded

MOVEMENTS = tuple(bound + turn for bound in BOUNDS for turn in TURNS)
_TURN_WORDS = {
    "L": ("l", "lt", "left", "leftturn"),
    "T": ("t", "th", "thr", "thru", "through", "straight"),
    "R": ("r", "rt", "right", "rightturn"),
    "U": ("u", "ut", "uturn", "uturns"),
}
_MOVEMENT_BY_NAME = {
    bound + word: code + turn
    for code, long in BOUNDS.items()
    for bound in (code.lower(), long)
    for turn, words in _TURN_WORDS.items()
    for word in words
}
# What the other columns may be called. Where two fit one role, the earlier pattern holds.
_PLACE = "(intersection|junction|int|location|site|node|station|signal)"
_LONG_PLACE = "(intersection|junction|location|street)"
_BIN = "(time|period|interval|bin|hour)"
_ROLES = {
    "name": (
        f"{_PLACE}(name|description|desc)",
        _PLACE,
        "name",
        f"(?!.*(tot|vol|sum|id$)).*{_LONG_PLACE}.*",
    ),
    "id": (f"{_PLACE}(id|no|num|number|code|key)", "id"),
    "day": ("(count|survey|study|start)?date", "day"),
    "start": (
        f"{_BIN}?(start|starting|begin|beginning|from)(of)?{_BIN}?",
        "(count|local|startdate|date)?time(ofday|stamp|hhmm)?",
        f"(count|15min|15minute)?{_BIN}{{1,2}}(ofday)?",
    ),
    "end": (f"{_BIN}?(end|ending|to){_BIN}?",),
}
_SUMMARY = re.compile(r"(?i)\b((sub|grand ?)?totals?|sum|peak|phf|average|mean|percent)\b|%")
_NAME_IN_TITLE = re.compile(rf"(?i){_PLACE}(?: name)? ?: ?(.+)")
_BIN_IN_TITLE = re.compile(r"(?i)\b(5|10|15|20|30|60)[ -]?min")


Junction = tuple[str, str]  # its name and its id, of which either may be empty


class Row(NamedTuple):
    line: int
    day: str
    time: str | None  # None where the table has no times
    is_end: bool  # whether the time is that of the bin's end
    cells: dict[str, str]  # by movement


@dataclass
class Sheet:
    rows: dict[Junction, list[Row]] = field(default_factory=dict)
    ignored: dict[str, None] = field(default_factory=dict)  # columns that look like movements
    bin_minutes: int = 0  # if a title gives it


def read_sheet(path: Path) -> Sheet:
    records = [row for table in read_tables(path) for row in table.rows]
    if not any(_movement_named(cell) for row in records for cell in row.cells):
        raise ValueError(
            "no header of turning counts was found; one row should name the columns NBL, NBT, NBR "
            "and so on to WBR"
        )
    sheet = _gather(iter(records))
    if not sheet.rows:
        raise ValueError("there are no counts below the header")
    return sheet


def _movement_named(cell: str) -> str | None:
    return _MOVEMENT_BY_NAME.get(_bare(cell)) if cell[:1].isalpha() else None


def _bare(name: str) -> str:
    """A column's name without its unit: NBL (veh)."""
    return folded(re.split(r"[(\[]", name)[0])


def _gather(records: Iterator[tuple[int, list[str]]]) -> Sheet:
    sheet, header = Sheet(), None
    above = dict.fromkeys(("name", "id", "day"), "")  # a merged cell is written only once
    for line, cells in records:
        if sum(map(bool, map(_movement_named, cells))) > (header is not None):
            header = _Header(line, cells)
            sheet.ignored |= dict.fromkeys(header.ignored)
        elif header and header.holds_counts(line, cells):
            said = {role: header.cell(cells, role) for role in above}
            if said["name"] or said["id"]:
                above |= {"name": said["name"], "id": _id(said["id"])}
            above["day"] = said["day"] or above["day"]
            row = header.row(line, cells, above["day"])
            sheet.rows.setdefault((above["name"], above["id"]), []).append(row)
        else:
            title = " ".join(filter(None, cells))
            if named := _NAME_IN_TITLE.fullmatch(title):
                above["name"] = named[2]
            if not header and (minutes := _BIN_IN_TITLE.search(title)):
                sheet.bin_minutes = int(minutes[1])
    return sheet


def _id(text: str) -> str:
    """A spreadsheet may write junction 1 as 1.0."""
    try:
        return text if text.isascii() and text.isdigit() else f"{decimal(text):.15g}"
    except ValueError:
        return text


class _Header:
    """Which column holds what."""

    def __init__(self, line: int, names: list[str]) -> None:
        self._width = len(names)
        self._movements: dict[str, int] = {}
        for index, movement in enumerate(map(_movement_named, names)):
            if movement and self._movements.setdefault(movement, index) != index:
                raise ValueError(f"line {line}: two columns count {movement}")
        bare = list(map(_bare, names))
        self._roles = {
            role: found[0]
            for role, patterns in _ROLES.items()
            if (found := [i for p in patterns for i, n in enumerate(bare) if re.fullmatch(p, n)])
        }
        self._time = next((role for role in ("start", "end", "day") if role in self._roles), None)
        used = {*self._movements.values(), *self._roles.values()}
        self.ignored = [
            name
            for index, name in enumerate(names)
            if index not in used and re.fullmatch(r"[nsew][bewlrt][a-z]?[lrtu0-9]?", bare[index])
        ]

    def cell(self, cells: list[str], role: str | None) -> str:
        index = self._roles.get(role or "", len(cells))
        return cells[index] if index < len(cells) else ""

    def holds_counts(self, line: int, cells: list[str]) -> bool:
        """Not so for a title, a row of units, or a total."""
        if not moment_of(self.cell(cells, self._time)):
            counts = [cells[index] for index in self._movements.values() if index < len(cells)]
            name = self.cell(cells, "name")  # Peak Road is no summary
            is_summary = _SUMMARY.fullmatch(name) or any(
                _SUMMARY.search(cell) for cell in cells if cell != name
            )
            if is_summary or not any(cell[:1].isdigit() for cell in counts):
                return False
        if any(cells[self._width :]):
            raise ValueError(
                f"line {line}: has more cells than the header; put quotes round any name or "
                "number that holds the separator"
            )
        return True

    def row(self, line: int, cells: list[str], day: str) -> Row:
        cells = cells + [""] * (self._width - len(cells))
        time: str | None = self.cell(cells, self._time)
        if self._time in ("day", None):  # a date may hold the time too
            time, day = (time, "") if time and moment_of(time) else (None, day)
        elif self._time == "start" and moment_of(period := f"{time}-{self.cell(cells, 'end')}"):
            time = period
        counts = {movement: cells[index] for movement, index in self._movements.items()}
        return Row(line, day, time, self._time == "end", counts)
