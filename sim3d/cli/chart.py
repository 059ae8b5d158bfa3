"""`sim3d chart`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim3d.cli import options
from sim3d.errors import listed, printable, suggestion
from sim3d.files import atomic_path

if TYPE_CHECKING:
    from sim3d.machines.diagram import Diagram


def chart(
    name: Annotated[
        str | None,
        typer.Argument(help="vehicle, bus, cyclist, pedestrian, signal, weather or a role."),
    ] = None,
    machines: options.MachineFiles = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            metavar="F.svg",
            help="Draw it as the inspector does, replacing any file.",
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Look for mistakes instead, and exit with 1 on any.")
    ] = False,
) -> None:
    """Print a state machine as a Mermaid diagram; by default, each of those in --machines."""
    from sim3d.machines.cast import Cast, load_machines

    cast = Cast(load_machines(*machines or ()) if check else options.machines_of(machines))
    key = name if name is None or name in cast.charts else name.lower().removesuffix("machine")
    names = list(cast.given) if key is None else [key]
    if not names or not cast.charts.keys() >= set(names):
        asked = f"unknown chart {name!r}" if name else "name a chart, or give --machines"
        raise ValueError(f"{asked}; {suggestion(name or '', cast.charts)}")
    if cast.given:
        from sim3d.machines.compiler import compile_charts

        compile_charts(cast)  # it refuses a guard that names no role
    if output:
        _draw(cast.charts[names[0]].diagram(), output, is_alone=len(names) == 1 and not check)
        return
    if check:
        findings = [f"{each}: {text}" for each in names for text in cast.charts[each].check()]
        print("\n".join(map(printable, findings or [f"No mistake found in {listed(names)}."])))
        raise typer.Exit(1 if findings else 0)
    for each in names:
        title = f"---\ntitle: {each}\n---\n" * (len(names) > 1)
        print(*map(printable, (title + cast.charts[each].mermaid()).splitlines()), sep="\n")


def _draw(diagram: "Diagram", output: Path, is_alone: bool) -> None:
    from sim3d.machines.drawing.svg import as_svg

    if not is_alone or output.suffix.lower() != ".svg":
        raise ValueError("--output takes an .svg file and one chart, without --check")
    with atomic_path(output) as scratch:
        scratch.write_text(as_svg(diagram), encoding="utf-8")
