"""The sections of a UTDF file, as records by node and column."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sim3d.importers.tables import Row, read_tables
from sim3d.importers.text import amount, decimal, folded

MAX_NODES = 5000
MAX_FIGURE = 1e9
SECTIONS = ("network", "nodes", "links", "lanes", "timeplans", "phases")

_TITLE = re.compile(r"\[([\w ]+)\]")
_BOUND = "(NB|SB|EB|WB|NE|NW|SE|SW)"
_COLUMNS = {
    "links": _BOUND,
    "lanes": f"{_BOUND}(U|L2?|T|R2?)|PED|HOLD",
    "timeplans": "DATA",
    "phases": "D[1-9][0-9]?",
}
_NO_VALUE = ("", "-", "*", "na", "n/a")


@dataclass
class Record:
    """What one column says about one node. Names match in any case, with or without spaces."""

    place: str  # for messages
    cells: dict[str, tuple[int, str]] = field(default_factory=dict)  # the line, and the text

    def text(self, name: str) -> str:
        return self.cells.get(folded(name), (0, ""))[1]

    def figure(self, name: str, *, may_be_grouped: bool = False) -> float | None:
        """A star before it marks one that was typed over Synchro's own."""
        text = self.text(name)
        if text.lower() in _NO_VALUE:
            return None
        if text.lower() in ("true", "false"):
            return float(text.lower() == "true")
        try:
            digits = text.removeprefix("*").removesuffix("%").strip()
            size = (amount if may_be_grouped else decimal)(digits.removeprefix("-"))
            if size > MAX_FIGURE:
                raise ValueError(f"{text:.40} is too large")
        except ValueError as error:
            raise ValueError(f"{self._where(name)}: {error}") from None
        return -size if digits.startswith("-") else size

    def number(self, name: str, usual: float = 0.0, *, may_be_grouped: bool = False) -> float:
        figure = self.figure(name, may_be_grouped=may_be_grouped)
        return usual if figure is None else figure

    def whole(self, name: str, usual: int = 0) -> int:
        return round(self.number(name, usual))

    def node(self, name: str) -> str:
        """Empty where there is none."""
        text = self.text(name)
        return "" if text.lower() in (*_NO_VALUE, "0") else _node_id(text, self._where(name))

    def _where(self, name: str) -> str:
        return f"line {self.cells[folded(name)][0]}: {name} of {self.place}"


Section = dict[str, dict[str, Record]]  # by node, then by column in capitals


@dataclass
class Sections:
    network: Record
    nodes: dict[str, Record]
    links: Section
    lanes: Section
    timeplans: dict[str, Record]
    phases: Section
    others: list[str]  # the sections and columns that are not read


def read_sections(path: Path) -> Sections:
    found = _by_title([row for table in read_tables(path) for row in table.rows])
    if not found.get("nodes"):
        raise ValueError("has no [Nodes] section; in Synchro, write a combined UTDF file")
    if not (found.get("links") or found.get("lanes")):
        raise ValueError("has neither a [Links] nor a [Lanes] section, so nothing joins its nodes")
    settings = {
        folded(row.cells[0]): (row.line, "".join(row.cells[1:2]))
        for row in found.get("network", ())
    }
    others = dict.fromkeys(f"[{name}]" for name in found if name not in SECTIONS)
    links, lanes, timeplans, phases = (_records(n, found.get(n, []), others) for n in _COLUMNS)
    return Sections(
        Record("[Network]", settings),
        _nodes(found["nodes"]),
        links,
        lanes,
        {node: next(iter(columns.values())) for node, columns in timeplans.items()},
        phases,
        list(others),
    )


def _by_title(rows: list[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    section: list[Row] = []
    margin = _margin(rows)
    for row in (Row(line, cells[margin:]) for line, cells in rows):
        if title := _title_of(row):
            if folded(title[1]) in found:
                raise ValueError(f"line {row.line}: a second {title[0]}; keep one scenario a file")
            section = found[folded(title[1])] = []
        elif any(row.cells):
            section.append(row)
    return found


def _title_of(row: Row) -> re.Match[str] | None:
    return _TITLE.fullmatch(next(filter(None, row.cells), ""))


def _margin(rows: list[Row]) -> int:
    """The empty columns that a spreadsheet may have on the left."""
    titles = (row.cells for row in rows if _title_of(row))
    return next((at for cells in titles for at, cell in enumerate(cells) if cell), 0)


def _under_header(name: str, rows: list[Row]) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each row's line, node and other cells by column."""
    header: list[str] = []
    for line, cells in rows:
        if "intid" in map(folded, cells[:2]) or (not header and "intid" in map(folded, cells)):
            header = [folded(cell).upper() for cell in cells]
        elif header and any(cell.lower() not in _NO_VALUE for cell in cells[1:]):
            if any(cells[len(header) :]):
                raise ValueError(f"line {line}: more cells than the header of [{name}] has")
            by_column = {key: cell for key, cell in zip(header, cells, strict=False) if cell}
            yield line, _node_id(by_column.pop("INTID", ""), f"line {line}: INTID"), by_column
    if any(any(row.cells[2:]) for row in rows) and not header:
        raise ValueError(f"line {rows[0].line}: [{name}] has no header row with INTID")


def _nodes(rows: list[Row]) -> dict[str, Record]:
    nodes: dict[str, Record] = {}
    for line, node, cells in _under_header("Nodes", rows):
        record = Record(f"node {node}", {key.lower(): (line, cell) for key, cell in cells.items()})
        if any(nodes.setdefault(node, record).text(key) != record.text(key) for key in cells):
            raise ValueError(f"line {line}: node {node} is listed twice")
        if len(nodes) > MAX_NODES:
            raise ValueError(f"has more than the limit of {MAX_NODES:,} nodes")
    return nodes


def _records(name: str, rows: list[Row], others: dict[str, None]) -> Section:
    section: Section = {}
    for line, node, cells in _under_header(name.title(), rows):
        if not (key := folded(title := cells.pop("RECORDNAME", ""))):
            raise ValueError(f"line {line}: a row of [{name.title()}] has no RECORDNAME")
        for column, cell in cells.items():
            if not re.fullmatch(_COLUMNS[name], column):
                others[f"column {column:.20} of [{name.title()}]"] = None
                continue
            columns = section.setdefault(node, {})
            if column not in columns:
                columns[column] = Record(f"node {node} {column}".removesuffix(" DATA"))
            if columns[column].cells.setdefault(key, (line, cell))[1] != cell:
                raise ValueError(f"line {line}: a second, different {title} for node {node}")
    return section


def _node_id(text: str, where: str) -> str:
    with suppress(ValueError):
        if (number := amount(text)).is_integer() and 0 <= number <= MAX_FIGURE:
            return str(int(number))
    raise ValueError(f"{where}: {text!r:.40} is not a node's number")
