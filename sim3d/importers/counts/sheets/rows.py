"""Reads the rows of one block, and names those of its rows and columns that it does not use."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sim3d.importers.counts.clock import moment_of
from sim3d.importers.counts.sheets.blocks import Block, is_figure
from sim3d.importers.counts.sheets.columns import Columns, cell_at
from sim3d.importers.counts.sheets.labels import (
    BICYCLES,
    HEAVY,
    LIGHT,
    PEOPLE,
    Tally,
    joined,
    label_of,
    tally_of,
)
from sim3d.importers.counts.sheets.titles import PERIOD, Titles
from sim3d.importers.tables import Row
from sim3d.importers.text import decimal

_SUMMARY = re.compile(
    r"(?i)\b((sub|grand)[ -]?)?(totals?|totaal|totale|sum|summe|suma|gesamt|phf|factor|average|"
    r"avg|mean|max|maximum|percent|percentage)\b|%"
)
_ROWS_IN_AN_HOUR = (4, 12)


class CountRow(NamedTuple):
    place: str
    junction: tuple[str, str]  # its name and its id, where the table has columns for them
    day: str
    time: str | None  # None where the table has no times
    end: str  # of the bin, if that is given too
    cells: dict[Tally, str]
    total: float | None  # the row's own, of the whole junction
    point: tuple[float, float] | None  # longitude and latitude


class Rows:
    def __init__(self, block: Block, titles: Titles) -> None:
        self._block, self._titles = block, titles
        self.columns = Columns(block)
        self.unread: dict[str, None] = {}  # the names of columns and rows
        self.totals: dict[str, None] = {}  # the names of columns, and the places of rows
        self.shares: dict[Tally, tuple[float, float]] = {}  # a class's sum, and that of all
        self._tallies = cache(self._tallies_for)
        self._figures: list[list[float]] = []  # of each row so far
        self._since_total = 0
        self.counted = list(self._read())

    def _read(self) -> Iterator[CountRow]:
        columns, day, time = self.columns, self._titles.day, ""
        junction, tags = ("", ""), dict.fromkeys(columns.tags, "")
        # A merged cell is written only once, so a blank one repeats the one above.
        for row in self._block.rows:
            own_time = columns.time_of(row.cells)
            time_now = own_time or time * bool(tags)
            if self._is_passed_over(row, time_now):
                continue
            if any(row.cells[self._block.header.width :]):
                raise ValueError(
                    f"{self._block.place(row)}: has more cells than the header; put quotes round "
                    "any name or number that holds the separator"
                )
            time, day = time_now, columns.day_of(row.cells) or day
            junction = named if any(named := columns.junction_of(row.cells)) else junction
            tags = {index: cell_at(row.cells, index) or tag for index, tag in tags.items()}
            if cells := self._cells(row, tuple(tags.values())):
                when = day if columns.is_timed else f"{day} {self._period(row)}".strip()
                yield CountRow(
                    self._block.place(row),
                    junction,
                    when,
                    time if columns.is_timed else None,
                    columns.end_of(row.cells),
                    cells,
                    None if tags else columns.total_of(row.cells),
                    columns.point_of(row.cells),
                )
        self.unread |= dict.fromkeys(columns.unread())

    def _period(self, row: Row) -> str:
        """Rows with no times may be told apart by words, such as "AM peak"."""
        own = (text for text in self.columns.texts_of(row.cells) if PERIOD.search(text))
        return next(own, self._titles.period)

    def _is_passed_over(self, row: Row, time: str) -> bool:
        """If so, it is noted as a total or as unread."""
        texts, place = self.columns.texts_of(row.cells), self._block.place(row)
        figures = [_figure(cell_at(row.cells, index)) for index in self._block.header.labels]
        if not self.columns.is_timed:
            is_total = any(map(_SUMMARY.search, texts))
            is_unread = bool(texts) and _is_remark(row, figures, self.columns)
        elif moment_of(time) or (time[:1].isdigit() and not _SUMMARY.search(time)):
            # A mistyped time is refused when the times are read.
            is_total = any(map(_names_a_total, texts)) or self._adds_up(figures, least_rows=4)
            is_unread = False
        elif self._note_shares(texts, figures):
            return True
        else:
            is_total = any(map(_sums_up, texts)) or self._adds_up(figures, least_rows=1)
            is_unread = True
            if not is_total and not texts and self._figures:
                raise ValueError(f"{place}: holds counts, but no time")
        if is_total:
            self.totals[place], self._since_total = None, 0
        elif is_unread:
            self.unread[f"{place} ({texts[0]:.40})" if texts else place] = None
        else:
            self._figures.append(figures)
            self._since_total += 1
        return is_total or is_unread

    def _adds_up(self, figures: list[float], least_rows: int) -> bool:
        """Whether a row is the sum of those above it, in more columns than chance allows."""
        if sum(map(bool, figures)) < 4 or self.columns.tags:
            return False
        first = figures.index(max(figures))
        for count in {self._since_total, len(self._figures), *_ROWS_IN_AN_HOUR}:
            if least_rows <= count <= min(len(self._figures), figures[first]):
                above = self._figures[-count:]
                sums = (sum(row[i] for row in above) for i in range(len(figures)))
                if all(each == figure for each, figure in zip(sums, figures, strict=True)):
                    return True
        return False

    def _note_shares(self, texts: list[str], figures: list[float]) -> bool:
        """Some firms give each class only as a sum, in a row below the table."""
        label = label_of(texts[0] if texts else "")
        is_part = label.group in (HEAVY, BICYCLES) and not (label.rest or self.columns.tags)
        if not is_part or self._titles.label.is_of_a_class or not self._figures:
            return False
        tallies = self._tallies(())
        for at, index in enumerate(self._block.header.labels):
            if (tally := tallies.get(index)) and tally.group != PEOPLE:
                whole = sum(row[at] for row in self._figures)
                self.shares[Tally(tally.subject, label.group, label.name)] = figures[at], whole
        return True

    def _cells(self, row: Row, tags: tuple[str, ...]) -> dict[Tally, str]:
        try:
            tallies = self._tallies(tags)
        except ValueError as error:
            place = self._block.place(row) if tags else self._block.header_place
            raise ValueError(f"{place}: {error}") from None
        cells = {}
        for index, tally in tallies.items():
            cell = cell_at(row.cells, index)
            if tally:
                cells[tally] = cell
            elif is_figure(cell) and cell.strip("0.,*-"):
                self.unread[" ".join([*tags, self._block.header.names[index]])] = None
        return cells

    def _tallies_for(self, tags: tuple[str, ...]) -> dict[int, Tally | None]:
        """By column, what a row with those labels counts. Totals are left out."""
        header, table = self._block.header, self._titles.label
        own = self.columns.label_of_tags(tags)
        tallies = {i: tally_of(table, joined([own, each])) for i, each in header.labels.items()}
        known = {index: tally for index, tally in tallies.items() if tally}
        turning = {tally.subject[:2] for tally in known.values() if tally.is_of_a_turn}
        in_parts = {tally.group for i, tally in known.items() if not header.labels[i].is_total}
        for index, tally in known.items():
            if tally.is_of_a_turn:
                continue
            if tally.group in (HEAVY, BICYCLES, PEOPLE):  # these may be counted with no turn
                is_total = header.labels[index].is_total and tally.group in in_parts
            elif not (is_total := bool(tags) or tally.subject in {"", *turning}):
                tallies[index] = None  # all that is known of its approach
            if is_total:
                self.totals[header.own_names[index]] = None
                del tallies[index]
        for tally, count in Counter(filter(None, tallies.values())).items():
            if count > 1:
                one, other, *_ = (header.names[i] for i, each in tallies.items() if each == tally)
                raise ValueError(
                    f"two columns count {tally}, {one!r:.60} and {other!r:.60}; delete one, or "
                    "name the class of each, as in 'NBL Cars' and 'NBL Trucks'"
                )
        return tallies


def _sums_up(text: str) -> bool:
    """Of a row with no time, among rows that have one."""
    return bool(_SUMMARY.search(text) or PERIOD.search(text)) or label_of(text).group == LIGHT


def _names_a_total(text: str) -> bool:
    """Of a row with a time, where a remark such as "total closure" makes no total."""
    rest = label_of(_SUMMARY.sub("", text)).rest
    is_usual = re.fullmatch(r"((peak|hour|hourly|hr|am|pm|period|day|daily|[0-9]) ?)*", rest)
    return bool(is_usual and (_SUMMARY.search(text) or re.search(r"(?i)hourly", text)))


def _is_remark(row: Row, figures: list[float], columns: Columns) -> bool:
    """A line such as "Project, 1204" under a table with no times."""
    is_lone = sum(map(bool, figures)) == 1 and sum(map(bool, row.cells)) == 2
    return is_lone and len(figures) > 2 and not columns.tags


def _figure(cell: str) -> float:
    try:
        return int(cell) if cell.isdecimal() and len(cell) < 10 else decimal(cell) if cell else 0
    except ValueError:
        return 0
