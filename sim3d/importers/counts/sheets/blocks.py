"""Splits a sheet into blocks, each of titles, a header and rows of counts."""

import re
from dataclasses import dataclass, field

from sim3d.errors import listed
from sim3d.importers.counts.clock import is_clock_time
from sim3d.importers.counts.sheets.header import Header, is_header_row, is_units_row
from sim3d.importers.counts.sheets.labels import label_of
from sim3d.importers.counts.sheets.titles import is_keyed
from sim3d.importers.tables import Row, Table

MAX_HEADER_ROWS = 6
MAX_BLOCKS = 5000
_MANY = 3  # so many figures in a line make it a row of a table, and no title
_FIGURE = re.compile(r"[-+]?[.,]?[0-9][0-9.,' ]*([eE][-+]?[0-9]+)?%?|\*|-")


@dataclass
class Block:
    sheet: str
    titles: list[list[str]]  # the lines since the last block's counts
    header: Header
    header_place: str
    is_continued: bool  # it has no header of its own
    rows: list[Row] = field(default_factory=list)

    def place(self, row: Row) -> str:
        return place_of(self.sheet, row)


@dataclass
class Layout:
    blocks: list[Block] = field(default_factory=list)
    titles: list[list[str]] = field(default_factory=list)  # of a sheet that has no block
    strays: list[str] = field(default_factory=list)  # the places of figures under no known header
    has_header: bool = False


def place_of(sheet: str, row: Row) -> str:
    return f"sheet {sheet!r}, row {row.line}" if sheet else f"line {row.line}"


def is_figure(cell: str) -> bool:
    return cell.isdecimal() or bool(_FIGURE.fullmatch(cell))


def layout_of(table: Table) -> Layout:
    layout, header, is_continued = Layout(), None, False
    titles: list[list[str]] = []
    index, place = 0, ""
    while index < len(table.rows):
        row = table.rows[index]
        if found := _header_rows(table.rows, index):
            heading = [table.rows[each].cells for each in found]
            if titles and _names_streets(titles[-1], heading):
                heading.insert(0, titles.pop())
            header, is_continued, layout.has_header = Header(heading), False, True
            index, place = found[-1], place_of(table.name, table.rows[found[-1]])
            if orphans := header.orphans():
                raise ValueError(
                    f"{place}: no approach stands over {listed(orphans, most=4)}; put each one's "
                    "name over its first column"
                )
        elif header and _holds_counts(header, row.cells):
            if titles or not is_continued:
                layout.blocks.append(Block(table.name, titles, header, place, is_continued))
                titles, is_continued = [], True
            layout.blocks[-1].rows.append(row)
        elif sum(map(is_figure, row.cells)) >= _MANY:
            layout.strays.append(place_of(table.name, row))
        else:
            if header and _heads_another_table(header, row.cells):
                header = None
            titles.append(row.cells)
        if len(layout.blocks) > MAX_BLOCKS:
            raise ValueError(f"holds more than the limit of {MAX_BLOCKS:,} tables")
        index += 1
    layout.titles = [] if layout.blocks else titles
    return layout


def _header_rows(rows: list[Row], start: int) -> list[int]:
    """The rows of the header that starts at a row, if one does."""
    found: list[int] = []
    has_turns = False
    for index, (_, cells) in enumerate(rows[start : start + MAX_HEADER_ROWS], start):
        if _is_of_words(cells) and (is_header_row(cells) or (found and is_units_row(cells))):
            if has_turns and _has_turns(cells):
                break
            found, has_turns = [*found, index], has_turns or _has_turns(cells)
        elif not found or not _may_lie_within(cells, has_turns):
            break
    return found


def _may_lie_within(cells: list[str], is_below_turns: bool) -> bool:
    """A rule of dashes, or between approaches and their turns a remark or the number of lanes."""
    texts = list(filter(None, cells))
    is_lanes = all(text.replace(".", "").isdecimal() and len(text) < 4 for text in texts)
    return not "".join(texts).strip("-=_") or (not is_below_turns and (len(texts) == 1 or is_lanes))


def _is_of_words(cells: list[str]) -> bool:
    if any(is_figure(cell) or is_clock_time(cell) for cell in cells):
        return False
    first = next(filter(None, cells))
    return not (":" in first and is_keyed(cells)) or _has_turns(cells[1:])


def _has_turns(cells: list[str]) -> bool:
    return any(label.turn and (label.side or not label.rest) for label in map(label_of, cells))


def _names_streets(cells: list[str], heading: list[list[str]]) -> bool:
    """Whether a line has a cell over each approach of a header."""
    names, ways = ([index for index, cell in enumerate(row) if cell] for row in (cells, heading[0]))
    starts: dict[tuple[str, str], int] = {}
    for index in ways:
        label = label_of(heading[0][index])
        if label.side or label.compass:
            starts.setdefault((label.side, label.compass), index)
    over = [index for index in names if index >= min(starts.values(), default=len(cells))]
    is_aligned = len(over) > 1 and set(over) <= set(starts.values())
    return is_aligned and not any(":" in cells[index] for index in over)


def _holds_counts(header: Header, cells: list[str]) -> bool:
    figures = sum(is_figure(cells[index]) for index in header.labels if index < len(cells))
    if figures >= _MANY:
        return True
    if is_keyed(cells):
        return False
    others = (cell for index, cell in enumerate(cells) if index not in header.labels)
    return bool(figures) or any(map(is_clock_time, others))


def _heads_another_table(header: Header, cells: list[str]) -> bool:
    texts = [cells[index] for index in header.labels if index < len(cells) and cells[index]]
    return len(set(texts)) >= _MANY and not is_keyed(cells)
