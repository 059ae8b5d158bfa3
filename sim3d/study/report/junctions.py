"""Which junctions the report lists and tabulates, and in what order. The files have them all."""

from typing import NamedTuple

from sim3d.importers.routes.geh import GOOD_GEH
from sim3d.study.results import Design, Results, mean_of
from sim3d.study.sheets.junctions import Sheet

MOST_LISTED = 500  # rows, each of a junction in a design
MOST_TABLES = 60


class Entry(NamedTuple):
    """A junction in one design."""

    design: Design
    sheet: Sheet

    def mean(self, measure: str) -> float | None:
        return mean_of(run.junctions[self.sheet.key][measure] for run in self.design.outcomes)


class Junctions(NamedTuple):
    """Each junction has an entry for every design in which it carries anyone."""

    listed: list[list[Entry]]
    tabulated: list[list[Entry]]
    total: int


class Calibration(NamedTuple):
    design: str
    good: int
    counted: int


def junctions(study: Results, sheets: list[dict[str, Sheet]]) -> Junctions:
    """Along the corridors, and then in the level's order."""
    along = (
        key
        for design in study.designs
        for corridor in design.corridors
        for key in corridor.directions[0].junctions
    )
    entries: dict[str, list[Entry]] = {key: [] for key in along}
    for design, own in zip(study.designs, sheets, strict=True):
        for entry in filter(_is_used, (Entry(design, sheet) for sheet in own.values())):
            entries.setdefault(entry.sheet.key, []).append(entry)
    found = [each for each in entries.values() if each]
    listed, tabulated = (_first(found, most // len(sheets)) for most in (MOST_LISTED, MOST_TABLES))
    return Junctions(listed, tabulated, len(found))


def calibrations(study: Results, sheets: list[dict[str, Sheet]]) -> list[Calibration]:
    found = []
    for design, own in zip(study.designs, sheets, strict=True):
        movements = (each for sheet in own.values() for each in sheet.total.movements)
        if gehs := [geh for each in movements if each.is_used and (geh := each.geh) is not None]:
            found.append(Calibration(design.name, sum(geh < GOOD_GEH for geh in gehs), len(gehs)))
    return found


def _is_used(entry: Entry) -> bool:
    has_traffic = any(each.is_used for each in entry.sheet.total.movements)
    return has_traffic or entry.sheet.has_signal or entry.mean("pedestrian_wait") is not None


def _first(found: list[list[Entry]], most: int) -> list[list[Entry]]:
    """So many of them, in the same order: those with counts or signals, and the longest delays."""

    def interest(place: int) -> tuple[bool, float]:
        sheets = [entry.sheet for entry in found[place]]
        is_studied = any(s.has_signal or s.total.counted_per_hour is not None for s in sheets)
        return is_studied, max(sheet.total.whole.delay_s or 0 for sheet in sheets)

    return [found[place] for place in sorted(sorted(range(len(found)), key=interest)[-most:])]
