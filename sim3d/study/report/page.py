"""Fills in the page's template. Whatever a user named is escaped there."""

from dataclasses import replace
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from sim3d.errors import printable
from sim3d.study.report import maps, modes, plots, timing, volumes, wording
from sim3d.study.results import Results
from sim3d.study.workers import program

MOST_DRAWN = 12  # variants that get a map and timing diagrams
MOST_SIGNALS = 2  # for each, those with the longest delay in the baseline


def page(study: Results, command: str) -> str:
    environment = Environment(
        loader=PackageLoader(__package__ or "", ""),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    drawn = replace(study, designs=study.designs[:MOST_DRAWN])
    sheets, grounds = maps.maps(drawn)
    order = {junction.name: place for place, junction in enumerate(sheets[0].junctions)}
    return environment.get_template("page.html").render(
        study=study,
        title=" and ".join(list(dict.fromkeys(design.title for design in study.designs))[:3]),
        finding=wording.finding(study),
        warnings=[*wording.warnings(study), *modes.doubts(study)],
        plans=wording.plans_compared(study),
        plots=plots.plots(study),
        mode_table=modes.table(study),
        mode_columns=wording.FOR_EACH_MODE,
        shifts=volumes.shifts(drawn),
        street_table=volumes.table(drawn),
        most_streets=volumes.MOST_ROWS,
        maps=sheets,
        grounds=grounds,
        most_labels=maps.MOST_LABELS,
        diagrams=[
            timing.diagram(design, junction)
            for design in drawn.designs
            for junction in sorted(design.phases, key=lambda n: order.get(n, 0))[:MOST_SIGNALS]
        ],
        measures={key: each for key, each in wording.MEASURES.items() if key in study.measures},
        figure=wording.figure,
        verdict=partial(wording.verdict, study),
        grade=wording.grade,
        credits=dict.fromkeys(filter(None, (d.network.layout.credit for d in study.designs))),
        command=command,
        program=program(),
    )
