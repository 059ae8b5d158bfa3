"""`sim3d optimise`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sim3d.cli import levels, options, report
from sim3d.cli.progress import runs_done
from sim3d.errors import printable
from sim3d.files import scratch_folder

if TYPE_CHECKING:
    from sim3d.study import Retiming

LOG_EVERY = 20  # runs


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def optimise(
    level: options.LevelName,
    output: levels.Output,
    per: Annotated[str, _option("person|vehicle", "Whose delay to lessen.")] = "person",
    weights: Annotated[
        list[str] | None,
        _option(
            "MODE=X",
            "Multiply the delay of driving, cycling, bus or walking by 0 to 1,000. Repeatable.",
            "--weight",
        ),
    ] = None,
    max_wait: Annotated[
        float | None, _option("S", "Cap people's mean wait at every signalised crosswalk.")
    ] = None,
    min_cycle: Annotated[
        int | None, _option("S", "The shortest cycle: 20 to 400; by default, 20.")
    ] = None,
    max_cycle: Annotated[
        int | None,
        _option("S", "The longest cycle; by default, 150, unless a signal has or needs more."),
    ] = None,
    runs: Annotated[
        int, typer.Option(help="About how many short runs the search makes: 20 to 100,000.")
    ] = 260,
    seeds: Annotated[
        int, typer.Option(help="Runs of the old and new timing, in the proof: 2 to 1,000.")
    ] = 10,
    seconds: Annotated[
        float, _option("S", "The period to time for, which each of those runs measures.")
    ] = 3600,
    warm_up: Annotated[
        float, typer.Option(metavar="S", help="Time before that, which is left out.")
    ] = 300,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Retime the signals: set their cycles, splits and offsets for the least delay."""
    weighted = dict(map(_weight, weights or ()))
    if len(weighted) < len(weights or ()):
        raise ValueError("--weight names one mode twice")
    _check_output(output, force)

    from sim3d import study

    with runs_done(LOG_EVERY) as progress:
        found = study.optimise(
            level,
            per=per.lower(),
            weights=weighted,
            max_wait=max_wait,
            min_cycle=min_cycle,
            max_cycle=max_cycle,
            runs=runs,
            seeds=seeds,
            seconds=seconds,
            warm_up=warm_up,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    print(*map(printable, _lines(found)), sep="\n")
    found.write(output, force=force)
    command = shlex.join(["sim3d", "compare", level, str(output), "--out", "study"])
    hint = "" if Path(level).resolve() == output.resolve() else f" Compare them with: {command}"
    ending = f".{hint}" if found.is_retimed else ", with the old timing."
    print(printable(f"Wrote {output}{ending}"))


def _weight(text: str) -> tuple[str, float]:
    mode, _, weight = text.partition("=")
    try:
        return mode.strip().lower(), float(weight)
    except ValueError:
        raise ValueError(f"--weight takes MODE=X, such as walking=2, not {text!r}") from None


def _check_output(output: Path, force: bool) -> None:
    """Before the search, so that it is not made in vain."""
    from sim3d.importers import is_imported

    if is_imported(output.suffix):
        raise ValueError(f"{output}: a level's name ends in .toml")
    if output.exists() and not force:
        raise ValueError(f"{output}: exists already; add --force to replace it")
    with scratch_folder(output.resolve().parent, known_as=output):
        pass


def _lines(found: "Retiming") -> list[str]:
    from sim3d.study.retiming.table import timing_tables

    lines = []
    if found.is_retimed:
        lines += ["Timing in seconds. A phase's split is its green, yellow and red clearance.", ""]
        for rows in timing_tables(found.before.signals, found.after.signals):
            lines += [*report.aligned(rows), ""]
    if found.after.text != found.before.text:
        changes = [
            (title, f"{before:.1f}", f"{after:.1f}", f"{low:+.1f} to {high:+.1f}")
            for title, (before, after, (_, low, high)) in found.changes.items()
        ]
        lines += [*report.aligned([("Seconds", "Before", "After", "Change, 95%"), *changes]), ""]
    return [*lines, *found.notes, found.finding()]
