"""Attaches turning counts to a map, and replaces its guessed traffic with routes fitted to them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sim3d.errors import LevelError, listed
from sim3d.importers.compass import COMES_FROM
from sim3d.importers.counts import CountedJunction, read_junctions
from sim3d.importers.counts.clock import HOUR, clock
from sim3d.importers.counts.demand import USUAL_TRUCKS_PERCENT
from sim3d.importers.counts.streams import RUN_S
from sim3d.importers.map_counts.arms import Junction
from sim3d.importers.map_counts.people import fit_people
from sim3d.importers.map_counts.sites import Finder, chosen_sites, title_of
from sim3d.importers.map_counts.tallies import Tallies
from sim3d.importers.map_counts.vehicles import fit_vehicles
from sim3d.importers.osm.report import GUESSED
from sim3d.importers.routes import GehRow, geh_rows, geh_summary, geh_table
from sim3d.importers.routes.streets import Streets
from sim3d.importers.writing import Imported
from sim3d.level.reading import document_from_text, level_from_document
from sim3d.network import build_network

__all__ = ["attach_counts"]

MOST_NAMED = 12


def attach_counts(
    level: Imported,
    source: str,
    *,
    counts: Sequence[str | Path],
    date: str | None = None,
    hour: str | None = None,
    trucks: float = USUAL_TRUCKS_PERCENT,
    truck_counts: str | None = None,
    match: Sequence[str] = (),
    north_south: Sequence[str] = (),
) -> Imported:
    """The keyword arguments are options of `sim3d import`. `source` names the level in messages."""
    if not 0 <= trucks <= 100:
        raise ValueError(f"--trucks takes a number from 0 to 100, not {trucks:g}")
    counted = read_junctions(counts, hour, date, truck_counts)
    document = document_from_text(level.text, source)
    before = level_from_document(document, source)
    streets = Streets(before, build_network(before))
    junctions, absent = _place(streets, counted, match, north_south)
    tallies = Tallies(streets, junctions)
    tallies.write(document)
    traffic = fit_vehicles(streets, tallies, document, trucks / 100)
    people_notes = fit_people(streets, junctions, document)
    document.setdefault("settings", {})["run_s"] = RUN_S

    rows = geh_rows(level_from_document(document, source), traffic.fitted)
    rows += [GehRow(*each, 0.0) for each in tallies.left_out]
    notes = [
        *(note for note in level.notes if GUESSED not in note),
        *_notes_on_sites(junctions, absent, tallies),
        *traffic.notes,
        *people_notes,
        geh_summary(rows),
    ]
    made = Imported.of(document.pop("name", before.name), notes, document)
    return Imported(made.text, (*notes[:-1], *geh_table(rows), notes[-1]))


def _place(
    streets: Streets,
    counted: list[CountedJunction],
    match: Sequence[str],
    north_south: Sequence[str],
) -> tuple[list[Junction], list[str]]:
    """Those that are on the map, and the titles of those that are not."""
    finder, chosen = (
        Finder(streets.level, streets.network),
        chosen_sites(streets.level, counted, match),
    )
    junctions, absent = list[Junction](), []
    for index, each in enumerate(counted):
        try:
            site = (
                finder.site_of(chosen[index])
                if index in chosen
                else finder.find(each, len(counted) == 1)
            )
            if site is None:
                absent.append(title_of(each))
                continue
            for other in (other for other in junctions if {*other.site} & {*site}):
                raise ValueError(f"{site[0]} was also counted as {title_of(other.counted)}")
            junctions.append(Junction(streets, site, each, north_south))
        except ValueError as error:
            raise LevelError(f"{each.path}: {title_of(each)}: {error}") from None
    if not junctions:
        raise LevelError(
            f"{streets.level.source}: no junction has the streets of "
            f"{listed(absent, 'or', most=MOST_NAMED)}; name one with --match NAME=JUNCTION"
        )
    for street in (name for name in north_south if not any(j.is_on(name) for j in junctions)):
        raise ValueError(f"--north-south: no counted junction is on {street!r}")
    return junctions, absent


def _notes_on_sites(
    junctions: list[Junction], absent: list[str], tallies: Tallies
) -> Iterator[str]:
    for junction in junctions:
        counted, arms = junction.counted, junction.arms
        bounds = (
            f"{bound} by {arms[side].name or arms[side].roads[0]}"
            for bound, side in COMES_FROM.items()
            if side in arms and arms[side].ways_in
        )
        title = title_of(counted) + _hour_of(counted)
        yield f"{title} is {listed(junction.site)}: {listed(bounds)}."
    remarks: dict[str, list[str]] = {}
    for counted in (junction.counted for junction in junctions):
        for note in counted.notes:
            remarks.setdefault(note, []).append(title_of(counted))
    yield from (f"{listed(titles, most=MOST_NAMED)}: {note}" for note, titles in remarks.items())
    if absent:
        titles = listed(absent, most=MOST_NAMED)
        yield f"Left out, as the map has no such junction (--match): {titles}."
    if lost := [f"{movement} at {title}" for title, movement, _ in tallies.left_out]:
        yield f"Left out, as the map has no such movement: {listed(lost, most=MOST_NAMED)}."


def _hour_of(counted: CountedJunction) -> str:
    day = f" on {counted.day}" * bool(counted.day)
    return f", {clock(counted.start)} to {clock(counted.start + HOUR)}{day}," * counted.is_timed
