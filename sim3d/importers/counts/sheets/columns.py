"""Which of a block's columns give the time, the junction and the labels of its rows."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from sim3d.importers.counts.clock import HOUR, is_clock_time, is_date, moment_of
from sim3d.importers.counts.sheets.blocks import Block, is_figure
from sim3d.importers.counts.sheets.labels import Label, joined, label_of
from sim3d.importers.counts.sheets.titles import names_two_streets
from sim3d.importers.text import amount, decimal, folded

_SAMPLE_ROWS = 500


def cell_at(cells: list[str], index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""


class Columns:
    """A column is told by its name, or else by what it holds."""

    def __init__(self, block: Block) -> None:
        self._block, header = block, block.header
        self._roles = roles = header.roles
        others = [index for index in range(header.width) if index not in header.labels]
        named = {index for indexes in roles.values() for index in indexes}
        unnamed = [index for index in others if index not in named]

        self._time = (
            self._first(roles["start"] + roles["end"], _is_time)
            or self._first(roles["day"], is_clock_time)
            or self._first(others, is_clock_time, most=True)
            or self._first(unnamed, is_clock_time)
            or self._first([i for i in unnamed if not header.names[i]], _is_hhmm, most=True)
            or self._first(roles["start"], lambda cell: cell[:1].isdigit() and not is_date(cell))
        )
        self.is_timed = bool(self._time)
        self.is_ends = self.is_timed and self._time[0] in roles["end"]
        self._end = self._first([i for i in roles["end"] if [i] != self._time], _is_time)
        is_of_hours = self.is_timed and all(map(str.isdigit, self._sample(self._time[0])))
        self._minute = roles["minute"][:1] * is_of_hours
        self._day = [
            i for i in roles["day"][:1] + roles["month"] + roles["year"] if [i] != self._time
        ]
        self._day = self._day or self._first(unnamed, is_date, most=True)
        names = roles["name"][:1] or roles["street"][:2]
        names = names or self._first(unnamed, names_two_streets, most=True)
        self._names = [index for index in names if [index] != self._time]
        self._id = [index for index in roles["id"] if not self._numbers_the_rows(index)][:1]
        taken = {*self._time, *self._names, *self._id, *roles["exit"]}
        self.tags = [i for i in others if i not in taken and self._mostly(i, _is_tag)]
        self._texts = [i for i in others if i not in {*self._names, *self._id, *self._day}]
        self._unknown = [i for i in unnamed if i not in {*taken, *self._day}]
        totals = (index for index, each in header.labels.items() if _is_whole_total(each))
        self._total = next((i for i in totals if "hour" not in header.names[i].lower()), None)

    def _sample(self, index: int) -> list[str]:
        cells = (cell_at(row.cells, index) for row in self._block.rows[:_SAMPLE_ROWS])
        return list(filter(None, cells))

    def _mostly(self, index: int, test: Callable[[str], bool]) -> bool:
        cells = self._sample(index)
        return 2 * sum(map(test, cells)) >= len(cells) > 0

    def _first(
        self, indexes: list[int], test: Callable[[str], bool], most: bool = False
    ) -> list[int]:
        """The first column in which any cell passes, or most do; or none."""
        return [
            index
            for index in indexes
            if (self._mostly(index, test) if most else any(map(test, self._sample(index))))
        ][:1]

    def _numbers_the_rows(self, index: int) -> bool:
        """A database's "id" differs in every row, though they are one junction's."""
        ids = self._sample(index)
        if folded(self._block.header.names[index]) != "id" or not self.is_timed:
            return False
        return len(set(ids)) == len(ids) > 1 and len(set(self._sample(self._time[0]))) > 1

    def time_of(self, cells: list[str]) -> str:
        time = "".join(cell_at(cells, index) for index in self._time)
        if self._minute and time:
            return f"{time}:{cell_at(cells, self._minute[0]).zfill(2)}"
        return f"{time} 00:00" if not time.isdigit() and is_date(time) else time

    def end_of(self, cells: list[str]) -> str:
        return "".join(cell_at(cells, index) for index in self._end)

    def day_of(self, cells: list[str]) -> str:
        days = [cell_at(cells, index) for index in self._day]
        return days[0] if days and not days[0].isdigit() else "/".join(filter(None, days))

    def junction_of(self, cells: list[str]) -> tuple[str, str]:
        name = " & ".join(filter(None, (cell_at(cells, index) for index in self._names)))
        return name, plain_id("".join(cell_at(cells, index) for index in self._id))

    def total_of(self, cells: list[str]) -> float | None:
        with suppress(ValueError):
            return amount(cell_at(cells, self._total))
        return None

    def texts_of(self, cells: list[str]) -> list[str]:
        """The words beside a row's counts. A class named "Total" makes no total of its row."""
        texts = [(index, cell_at(cells, index)) for index in self._texts]
        texts += [
            (i, cell) for i in (*self._id, *self._day) if (cell := cell_at(cells, i)).isalpha()
        ]
        texts += [(i, cell) for i in self._names if label_of(cell := cell_at(cells, i)).is_total]
        return [
            text
            for index, text in texts
            if text
            and not (is_figure(text) or is_clock_time(text))
            and not (index in self._roles["class"] and _is_tag(text, or_total=True))
        ]

    def label_of_tags(self, tags: tuple[str, ...]) -> Label:
        labels = []
        for index, text in zip(self.tags, tags, strict=True):
            label = label_of(text)
            if label.rest and index in self._roles["class"]:
                raise ValueError(
                    f"{text!r:.60} is no known class; call it cars, trucks, buses, bicycles or "
                    "pedestrians"
                )
            if label.compass and index in self._roles["leg"]:
                label = replace(label, leg=label.compass, compass="")
            elif label.compass and index in self._roles["heading"]:
                label = replace(label, heading=f"{label.compass[0].upper()}B", compass="")
            labels.append(replace(label, is_no_count=label.is_no_count or bool(label.rest)))
        return joined(labels)

    @property
    def bin_minutes(self) -> int:
        """The length of a bin, if a column gives it in minutes or seconds."""
        for index in self._roles["length"]:
            lengths = set(self._sample(index))
            if [index] != self._time and len(lengths) == 1 and (text := lengths.pop()).isdecimal():
                length = int(text[:9])
                return length if 1 < length <= HOUR else length // 60 * (length % 60 == 0)
        return 0

    def point_of(self, cells: list[str]) -> tuple[float, float] | None:
        with suppress(ValueError, IndexError):
            east, north = (cell_at(cells, self._roles[r][0]) for r in ("longitude", "latitude"))
            return decimal(east), decimal(north)
        return None

    def unread(self) -> Iterator[str]:
        """The names of unknown columns that hold figures, or words that sort the rows."""
        for index in self._unknown:
            name = self._block.header.names[index]
            cells = [cell_at(row.cells, index) for row in self._block.rows]
            has_figures = any(cell.strip("0.,*-") for cell in cells if is_figure(cell))
            sorts_rows = self.is_timed and all(cells) and 1 < len(set(cells)) <= len(cells) / 2
            if (has_figures or sorts_rows) and not re.search(r"(?i)[_ ]id$", name):
                yield name[:60] or f"column {index + 1}"


def plain_id(text: str) -> str:
    """A spreadsheet may write junction 1 as 1.0."""
    try:
        return text if text.isascii() and text.isdigit() else f"{decimal(text):.15g}"
    except ValueError:
        return text


def _is_time(cell: str) -> bool:
    return moment_of(cell) is not None


def _is_hhmm(cell: str) -> bool:
    return bool(re.fullmatch(r"[0-2]?[0-9][0-5][05]", cell))


def _is_tag(cell: str, or_total: bool = False) -> bool:
    label = label_of(cell)
    says_what = label.side or label.compass or label.turn or label.is_of_a_class
    return not label.rest and bool(says_what or (or_total and label.group))


def _is_whole_total(label: Label) -> bool:
    return label.is_total and not (label.side or label.turn or label.is_of_a_class or label.is_rate)
