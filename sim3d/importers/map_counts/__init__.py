"""Attaches turning counts to a map, and replaces its guessed traffic with routes fitted to them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sim3d.errors import LevelError, listed
from sim3d.importers.compass import COMES_FROM
from sim3d.importers.counts.clock import HOUR, clock
from sim3d.importers.counts.demand import USUAL_TRUCKS_PERCENT
from sim3d.importers.counts.junctions import CountedJunction, count_hour, gather_surveys
from sim3d.importers.counts.streams import RUN_S
from sim3d.importers.map_counts.arms import Junction
from sim3d.importers.map_counts.people import fit_people
from sim3d.importers.map_counts.sites import Finder, Heading, Site, chosen_sites, title_of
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
    surveys = gather_surveys(counts)
    document = document_from_text(level.text, source)
    before = level_from_document(document, source)
    streets = Streets(before, build_network(before))
    headings = [Heading(path, *key, each.streets, each.place) for path, key, each in surveys]
    sites, junctions = _sites_of(streets, headings, match), []
    absent = [title_of(heading) for heading in headings if heading[:3] not in sites]
    # Junctions that lie off the map have no say in the peak hour.
    surveys = [survey for survey in surveys if (survey[0], *survey[1]) in sites]
    for counted in count_hour(surveys, hour, date, truck_counts):
        with _naming(counted):
            site = sites[counted.path, counted.name, counted.id]
            junctions.append(Junction(streets, site, counted, north_south))
    for street in (name for name in north_south if not any(j.is_on(name) for j in junctions)):
        raise ValueError(f"--north-south: no counted junction is on {street!r}")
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


def _sites_of(
    streets: Streets, headings: list[Heading], match: Sequence[str]
) -> dict[tuple[Path, str, str], Site]:
    """Of those that are on the map, by their file, name and id."""
    finder = Finder(streets.level, streets.network)
    chosen, found = chosen_sites(streets.level, headings, match), dict[int, Site]()
    for index, heading in enumerate(headings):
        with _naming(heading):
            if index in chosen:
                site = finder.site_of(chosen[index])
            elif not (site := finder.find(heading, is_alone=len(headings) == 1)):
                continue
            for other in (headings[at] for at in found if {*found[at]} & {*site}):
                raise ValueError(f"{site[0]} was also counted as {title_of(other)}")
            found[index] = site
    if not found:
        titles = listed(map(title_of, headings), "or", most=MOST_NAMED)
        raise LevelError(
            f"{streets.level.source}: no junction has the streets of {titles}; name one with "
            "--match NAME=JUNCTION"
        )
    return {headings[index][:3]: site for index, site in found.items()}


@contextmanager
def _naming(counted: Heading | CountedJunction) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        place = ": ".join(filter(None, [str(counted.path), counted.name or counted.id]))
        raise LevelError(f"{place}: {error}") from None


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
