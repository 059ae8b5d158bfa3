"""Finds the tables of turning counts in a file, and sorts their rows by junction."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from sim3d.errors import listed
from sim3d.importers.counts.clock import moment_of
from sim3d.importers.counts.sheets.blocks import Block, Layout, layout_of
from sim3d.importers.counts.sheets.columns import Columns, plain_id
from sim3d.importers.counts.sheets.labels import Tally, label_of
from sim3d.importers.counts.sheets.rows import CountRow, Rows
from sim3d.importers.counts.sheets.titles import Titles, minutes_in, titles_of
from sim3d.importers.tables import read_tables
from sim3d.importers.text import folded

MAX_NAMES_SHOWN = 12

Junction = tuple[str, str]  # its name and its id, of which either may be empty


class Series(NamedTuple):
    """The rows of one block that are of one junction."""

    rows: list[CountRow]
    is_ends: bool  # whether their times are those at which the bins end
    is_listed: bool  # a row for each movement, and perhaps none where nobody came
    bin_minutes: int  # if a column gives it
    titled_minutes: int  # if a title does


@dataclass
class Survey:
    """All that a file holds of one junction."""

    series: list[Series] = field(default_factory=list)
    streets: dict[str, str] = field(default_factory=dict)  # by side
    place: tuple[float, float] | None = None
    shares: dict[Tally, tuple[float, float]] = field(default_factory=dict)
    unread: dict[str, None] = field(default_factory=dict)
    totals: dict[str, None] = field(default_factory=dict)

    def add(self, other: "Survey") -> None:
        self.series += other.series
        self.streets, self.place = other.streets | self.streets, self.place or other.place
        self.shares = other.shares | self.shares
        self.unread |= other.unread
        self.totals |= other.totals


def read_surveys(path: Path) -> dict[Junction, Survey]:
    tables = read_tables(path)
    if len(tables) == 1:  # the name of a lone sheet tells it from no other
        tables = [tables[0]._replace(name="")]
    layouts = {table.name: layout_of(table) for table in tables}
    everywhere = Survey(unread={at: None for each in layouts.values() for at in each.strays})
    _set_summaries_aside(layouts, everywhere)
    surveys: dict[Junction, Survey] = {}
    junction, said = ("", ""), ("", "")
    for block, titles in _titled(layouts):
        rows = Rows(block, titles)
        if said != (said := (titles.name, plain_id(titles.id))):
            junction = said
        by_junction: dict[Junction, list[CountRow]] = {}
        for row in rows.counted:
            junction = row.junction if any(row.junction) else junction
            by_junction.setdefault(junction, []).append(row)
        for key, own in by_junction.items():
            surveys.setdefault(key, Survey()).add(_survey(block, titles, rows, own))
        if not by_junction:
            everywhere.add(Survey(unread=rows.unread, totals=rows.totals))
    for survey in surveys.values():
        survey.add(everywhere)
    if not any(map(_has_turns, surveys.values())):
        unread = [name for each in (everywhere, *surveys.values()) for name in each.unread]
        raise ValueError(_why_no_counts(layouts, list(dict.fromkeys(unread))))
    return surveys


def _survey(block: Block, titles: Titles, rows: Rows, own: list[CountRow]) -> Survey:
    columns = rows.columns
    series = Series(
        own, columns.is_ends, bool(columns.tags), columns.bin_minutes, titles.bin_minutes
    )
    place = own[0].point or titles.place
    if place and not (abs(place[0]) <= 180 and abs(place[1]) <= 90):
        place = None
    return Survey([series], block.header.streets, place, rows.shares, rows.unread, rows.totals)


def _has_turns(survey: Survey) -> bool:
    tallies = (tally for series in survey.series for row in series.rows for tally in row.cells)
    return any(tally.is_of_a_turn for tally in tallies)


def _why_no_counts(layouts: dict[str, Layout], unread: list[str]) -> str:
    if any(each.has_header for each in layouts.values()) and not unread:
        return "there are no counts below the header"
    return (
        "no header of turning counts was found; name the columns NBL, NBT, NBR and so on to WBR, "
        "or put Left, Thru and Right under Northbound and the other approaches"
    ) + f". Not understood: {listed(unread, most=MAX_NAMES_SHOWN)}" * bool(unread)


def _set_summaries_aside(layouts: dict[str, Layout], notes: Survey) -> None:
    """A workbook's summary repeats the other sheets, but its titles hold for them."""
    summaries = [name for name in layouts if "summary" in name.lower() and layouts[name].blocks]
    if any(each.blocks for name, each in layouts.items() if name not in summaries):
        for name in summaries:
            layouts[name] = Layout(titles=layouts[name].blocks[0].titles)
            notes.totals[f"sheet {name!r}"] = None


def _titled(layouts: dict[str, Layout]) -> Iterator[tuple[Block, Titles]]:
    """Each block, with its own titles and whatever still holds of those before it."""
    blocks = [block for layout in layouts.values() for block in layout.blocks]
    own = [_own_titles(b, not i or blocks[i - 1].sheet != b.sheet) for i, b in enumerate(blocks)]
    _name_by_plain_titles(blocks, own)
    blocks, own = _rejoined(blocks, own)
    cover = titles_of([line for layout in layouts.values() for line in layout.titles])
    before, sheet = Titles(cover.name, cover.id, cover.day, place=cover.place), None
    streets: set[str] = set()
    for block, titles in zip(blocks, own, strict=True):
        names = {folded(name) for name in block.header.streets.values()}
        if len(names) > 1 and not titles.name and not (before.name and names <= (streets or names)):
            titles.name = " & ".join(dict.fromkeys(block.header.streets.values()))
        streets = names or streets
        before = _inherited(titles, before, block.sheet == sheet)
        sheet = block.sheet
        yield block, before


def _own_titles(block: Block, starts_its_sheet: bool) -> Titles:
    lines = block.titles
    if block.is_continued:  # a row of totals whose formulas were saved with no values
        lines = [cells for cells in lines if not any(label_of(cell).is_total for cell in cells)]
    titles = titles_of([[block.sheet]] * starts_its_sheet + lines)
    if not block.is_continued:
        header = block.header
        turns = [index for index, label in header.labels.items() if label.turn]
        names = (header.own_names[index] for index in header.roles["start"] + turns[:1])
        titles.bin_minutes = titles.bin_minutes or max(map(minutes_in, names), default=0)
    return titles


def _inherited(own: Titles, before: Titles, is_same_sheet: bool) -> Titles:
    said = ((own.name, before.name), (own.id, before.id))
    is_elsewhere = any(new and old and folded(new) != folded(old) for new, old in said)
    if not is_elsewhere:
        name, number = before.name or own.name, before.id or own.id
        own = replace(own, name=name, id=number, place=own.place or before.place)
    label = own.label
    if is_same_sheet and not is_elsewhere and not (label.group or label.is_amount):
        label = replace(label, group=before.label.group, name=before.label.name)
    if is_same_sheet and not label.is_amount:
        label = replace(label, is_rate=before.label.is_rate)
    minutes = own.bin_minutes or before.bin_minutes
    return replace(own, day=own.day or before.day, bin_minutes=minutes, label=label)


def _name_by_plain_titles(blocks: list[Block], titles: list[Titles]) -> None:
    """Tables under different titles are of different junctions, unless the titles say otherwise."""
    for index, (block, each) in enumerate(zip(blocks, titles, strict=True)):
        if block.is_continued and (not titles[0].plain or _runs_on(blocks[index - 1], block)):
            each.plain = []  # a remark among the rows
    plain = [set(each.plain) for each in titles if each.plain]
    shared = set.intersection(*plain) if len(plain) > 1 else set(titles[0].plain if titles else ())
    for block, each in zip(blocks, titles, strict=True):
        own = [text for text in each.plain if text not in shared]
        if own and not (each.name or each.id or len(set(block.header.streets.values())) > 1):
            each.name = own[-1]


def _rejoined(blocks: list[Block], titles: list[Titles]) -> tuple[list[Block], list[Titles]]:
    """A line that says nothing of the rows below it does not end a block."""
    kept: list[tuple[Block, Titles]] = []
    for block, each in zip(blocks, titles, strict=True):
        if block.is_continued and replace(each, plain=[]) == Titles():
            kept[-1][0].rows += block.rows
        else:
            kept.append((block, each))
    return [block for block, _ in kept], [each for _, each in kept]


def _runs_on(before: Block, block: Block) -> bool:
    """Whether its first time closely follows the last."""
    columns = Columns(block)
    last, first = (
        moment_of(columns.time_of(row.cells)) for row in (before.rows[-1], block.rows[0])
    )
    return bool(last and first and 0 < first.minute - last.minute <= 30)
