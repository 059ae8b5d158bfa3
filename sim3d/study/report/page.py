"""Fills in the page's template. Whatever a user named is escaped there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from sim3d.errors import printable
from sim3d.importers.routes.geh import GOOD_GEH
from sim3d.simulation.measures.survey import PEAK_S
from sim3d.study.report import (
    corridors,
    finding,
    junctions,
    maps,
    modes,
    plots,
    replay,
    timing,
    vocabulary,
    volumes,
    wording,
)
from sim3d.study.results import Results
from sim3d.study.sheets.corridors import drives_of
from sim3d.study.sheets.junctions import sheets_of
from sim3d.study.sheets.naming import BOUNDS
from sim3d.study.variants import Variant
from sim3d.study.workers import program

MOST_DRAWN = 12  # variants that get maps, diagrams and tables of junctions
MOST_COLUMNS = 4  # of variants in one table, so that it fits on paper


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader(__package__ or "", ""),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def page(study: Results, command: str, replayed: Sequence[Variant] = ()) -> str:
    try:
        shown, refusal = replay.replay(study, replayed) if replayed else None, ""
    except ValueError as error:  # such as a role's missing model, which must not cost the figures
        shown, refusal = None, str(error)
    drawn = replace(study, designs=study.designs[:MOST_DRAWN])
    sheets, drives = list(map(sheets_of, drawn.designs)), drives_of(drawn)
    mapped, grounds = maps.maps(drawn, sheets)
    chosen = junctions.junctions(drawn, sheets)
    by_design = {design.name: own for design, own in zip(drawn.designs, sheets, strict=True)}
    timings = timing.diagrams(chosen.tabulated, by_design)
    notes = sum(len(design.network.notes) for design in drawn.designs)
    corridor_table, corridors_left_out = corridors.table(drives)
    return (
        _environment()
        .get_template("page.html")
        .render(
            study=study,
            title=" and ".join(
                list(dict.fromkeys(design.level.name for design in study.designs))[:3]
            ),
            finding=finding.finding(study),
            assumptions=[note for design in study.designs for note in design.notes],
            warnings=[*finding.warnings(study), *modes.doubts(study)],
            plans=finding.plans_compared(study),
            replay=shown,
            replay_refusal=refusal,
            most_replayed=replay.MOST_REPLAYED,
            plots=plots.plots(study),
            mode_table=modes.table(study),
            mode_columns=vocabulary.FOR_EACH_MODE,
            shifts=volumes.shifts(drawn),
            street_table=volumes.table(drawn),
            most_streets=volumes.MOST_ROWS,
            maps=mapped,
            grounds=grounds,
            most_labels=maps.MOST_LABELS,
            diagrams=timings,
            notes_left_out=max(notes - sum(len(each.notes) for each in timings), 0),
            junctions=chosen,
            calibrations=junctions.calibrations(drawn, sheets),
            good_geh=GOOD_GEH,
            bounds=BOUNDS,
            peak_s=PEAK_S,
            corridor_table=corridor_table,
            corridors_left_out=corridors_left_out,
            time_spaces=corridors.diagrams(drives, study.units),
            frame=corridors.FRAME,
            units=study.units,
            most_columns=MOST_COLUMNS,
            measures={
                key: each.in_units(study.units)
                for key, each in vocabulary.MEASURES.items()
                if key in study.measures
            },
            figure=partial(wording.figure, units=study.units),
            verdict=partial(wording.verdict, study),
            grade=wording.grade,
            credits=dict.fromkeys(filter(None, (d.network.layout.credit for d in study.designs))),
            command=command,
            program=program(),
        )
    )
