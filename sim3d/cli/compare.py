"""`sim3d compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sim3d.cli import options, report
from sim3d.cli.progress import runs_done
from sim3d.errors import printable

if TYPE_CHECKING:
    from sim3d.study import Study


def _repeated(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text} Repeatable.")


def compare(
    levels: Annotated[list[str], typer.Argument(help="Bundled levels' names, or files.")],
    out: Annotated[
        Path,
        typer.Option(
            file_okay=False,
            metavar="DIR",
            help="For the report and its files. An earlier study is replaced.",
        ),
    ],
    plans: Annotated[
        list[str] | None,
        _repeated("--plan", "NAME", "Run every signal on this plan: concurrent, lpi or scramble."),
    ] = None,
    sweeps: Annotated[
        list[str] | None,
        _repeated("--sweep", "KEY=A,B,...", "Try each value, written as for --set."),
    ] = None,
    controllers: Annotated[
        list[str] | None,
        _repeated(
            "--controller", "NAME", "Either planned, the level's own timing, or max-pressure."
        ),
    ] = None,
    alternatives: Annotated[
        str | None,
        typer.Option(
            metavar="JUNCTION",
            help="Try it as a signal, an all-way stop and a roundabout. Not with --plan or "
            "--controller.",
        ),
    ] = None,
    settings: options.Settings = None,
    machines: options.MachineFiles = None,
    seeds: Annotated[int, typer.Option(help="Runs of each variant, up to 1,000.")] = 10,
    first_seed: Annotated[
        int, typer.Option(help="The first run's seed. The others follow it.")
    ] = 1,
    seconds: Annotated[float, typer.Option(metavar="S", help="Measured time in each run.")] = 3600,
    warm_up: Annotated[
        float, typer.Option(metavar="S", help="Time before that, which is left out.")
    ] = 300,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    units: options.UnitsName = None,
    replay: Annotated[bool, typer.Option(help="Show the designs in 3D in the report.")] = True,
    force: options.ForceFolder = False,
) -> None:
    """Compare designs over several seeds, and write a report. The first is the baseline."""
    swept = dict(map(_sweep, sweeps or ()))
    if len(swept) < len(sweeps or ()):
        raise ValueError("--sweep names one key twice; give all its values at once")
    given = dict(map(options.setting, settings or ()))

    from sim3d import study
    from sim3d.study.study import check_replaceable

    if not force:
        check_replaceable(out)
    designs = study.variants(
        *levels,
        plans=plans or (),
        sweeps=swept,
        controllers=controllers or (),
        alternatives=alternatives,
        settings=given,
        machines=options.machines_of(machines),
    )
    for note in (note for design in designs for note in design.notes):
        print(printable(note), flush=True)
    with runs_done() as progress:
        found = study.compare(
            designs,
            seeds,
            seconds,
            warm_up=warm_up,
            first_seed=first_seed,
            keep_in=out / "runs",
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        ).in_units(units)
    found.write(out, options.command_line(), force=force, replay=replay)
    print("\n".join(map(printable, _lines(found, out))))


def _sweep(text: str) -> tuple[str, list[Any]]:
    key, _, listed = (part.strip() for part in text.partition("="))
    from sim3d.level.toml import parse_toml

    try:
        values = parse_toml(f"values = [{listed}]")["values"]
    except ValueError:  # words need no quotes
        values = [options.setting(f"key={word}")[1] for word in listed.split(",")]
    if not (key and values):
        raise ValueError(f"--sweep takes KEY=A,B,..., not {text!r}")
    return key, values


def _by_mode(study: "Study") -> list[str]:
    """Only with cyclists or buses; otherwise the main figures tell it."""
    from sim3d.study.report import finding, modes, vocabulary

    if not finding.has_mixed_traffic(study):
        return []
    lines, table = [], modes.table(study)
    for key, measure in vocabulary.FOR_EACH_MODE.items():
        rows = [
            (
                f"{mode.capitalize():<9}{row.design}",
                row.cells[key].figure,
                row.cells[key].change.text,
            )
            for mode, designs in table.items()
            for row in designs
        ]
        if key != "trips":
            lines += ["", f"{measure.title} by mode, {measure.unit}"]
            lines += [f"  {line}".rstrip() for line in report.aligned(rows)]
    return lines


def _lines(study: "Study", out: Path) -> list[str]:
    from sim3d.study.report import finding, modes, vocabulary, wording

    names = [design.name for design in study.designs]
    lines = [study.finding(), *finding.warnings(study), *modes.doubts(study)]
    for key in finding.headlines(study):
        measure = vocabulary.MEASURES[key].in_units(study.units)
        rows = [
            (
                name,
                wording.figure(study.mean(name, key), key, study.units),
                wording.verdict(study, name, key).text,
            )
            for name in names
        ]
        lines += ["", f"{measure.title}, {measure.unit}"]
        lines += [f"  {line}".rstrip() for line in report.aligned(rows)]
    grades = report.aligned([(design.name, wording.grade(design)) for design in study.designs])
    lines += ["", "Level of service", *(f"  {line}" for line in grades)]
    lines += _by_mode(study)
    note = "Changes are from the first variant, with 95% intervals."
    caution = "Conflicts measure exposure, and do not predict crashes."
    return [*lines, "", *[note] * (len(names) > 1), caution, f"Report: {out / 'report.html'}"]
