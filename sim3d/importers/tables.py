"""The cells of a CSV or a spreadsheet, as text."""

import csv
import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from sim3d.importers.text import decoded, one_line, read_bytes

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 100_000_000  # of a workbook
MAX_COLUMNS = 1000
MAX_SHEET_CELLS = 5_000_000  # empty ones included, since the reader lays them all out
SEPARATORS = ",;\t|"

_ZIP_SIGN, _XLS_SIGN = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)([0-9]{1,9})["'][^<>]*(?<!/)>""")
_PLAIN_CELL = re.compile(rf"[^{SEPARATORS}]+|[-+ ]*[0-9.]+,[0-9]+ *")
_SAMPLE_CHARACTERS = 50_000


class Row(NamedTuple):
    line: int  # from 1; in a spreadsheet, the row's number
    cells: list[str]  # each on one line, and stripped


class Table(NamedTuple):
    name: str  # of the sheet; a CSV has none
    rows: list[Row]  # those that are not empty


def read_tables(path: Path) -> list[Table]:
    """Each sheet of a workbook that holds anything, or the one table of a CSV.

    A spreadsheet's values are spelt as in a CSV: 12, 1.5, 07:30 and 2025-03-04 07:30.
    """
    content = read_bytes(path, MAX_FILE_BYTES)
    if content.startswith((_ZIP_SIGN, _XLS_SIGN)):
        return [table for table in _sheets(content) if table.rows]
    text = decoded(content)
    separator = max(SEPARATORS, key=lambda each: _plain_cells(text, each))
    return [Table("", list(_csv_rows(text, separator)))]


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        yield from _rows((reader.line_num, cells) for cells in reader if cells)
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: not valid CSV: {error}") from None


def _plain_cells(text: str, separator: str) -> int:
    """How many of the first cells hold no other separator, but for a decimal comma."""
    count = 0
    with suppress(csv.Error):  # the wrong separator, or a fault that reading the rows reports
        for cells in csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=separator):
            count += sum(bool(_PLAIN_CELL.fullmatch(cell)) for cell in cells)
    return count


def _rows(lines: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    for line, cells in lines:
        if any(cells[MAX_COLUMNS:]):
            raise ValueError(f"line {line}: more than the limit of {MAX_COLUMNS:,} columns")
        cells = [_unwrapped(cell) if cell else cell for cell in cells[:MAX_COLUMNS]]
        if any(cells):
            yield Row(line, cells)


def _unwrapped(cell: str) -> str:
    """Exporters write ="0715" or '0715, so that a spreadsheet keeps the zero."""
    if cell.isalnum() and cell.isascii():
        return cell
    cell = one_line(cell)
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.removeprefix("'")


def _sheets(content: bytes) -> Iterator[Table]:
    try:
        if content.startswith(_ZIP_SIGN):
            _check_unpacked_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in book.sheet_names:
            values = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            lines = ((line, list(map(_spelt, row))) for line, row in enumerate(values, 1))
            yield Table(one_line(name), list(_rows(lines)))
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OverflowError,
    ) as error:
        raise ValueError(f"not a spreadsheet that can be read: {error}") from None


def _check_unpacked_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
        if "xl/workbook.xml" not in archive.namelist():
            raise ValueError("not an Excel workbook; save it as .xlsx or CSV")
        for part in archive.infolist():
            if places := _FILLED_CELL.findall(archive.read(part)):
                column = max((len(letters), letters) for letters, _ in places)[1].decode()
                row = max(int(digits) for _, digits in places)
                if row * _column_number(column) > MAX_SHEET_CELLS:
                    raise ValueError(
                        f"a sheet reaches column {column:.9} and row {row:,}, which is more than "
                        f"the limit of {MAX_SHEET_CELLS:,} cells"
                    )


def _column_number(letters: str) -> int:
    return sum((ord(each) - ord("A") + 1) * 26**i for i, each in enumerate(letters[:9][::-1]))


def _spelt(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.time):
        value = datetime.timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    # Times are stored as fractions of a day, so 07:15 may come as 07:14:59.999.
    if isinstance(value, datetime.timedelta):
        return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, datetime.datetime):
        form = "%Y-%m-%d %H:%M" if value.year > 1904 else "%H:%M"  # a spreadsheet's first days
        return (value + datetime.timedelta(seconds=30)).strftime(form)
    return str(value)
