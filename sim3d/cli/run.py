"""`sim3d run`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim3d.cli import options, report
from sim3d.cli.progress import progress_bar, run_with_bar

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

SPEED, MIN_SPEED, MAX_SPEED = 2, 0.1, 1000


def run(
    level: options.LevelName = options.DEFAULT_LEVEL,
    seconds: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="S", help="Simulated time; by default, the level's run_s, or 600."
        ),
    ] = None,
    seed: options.Seed = 1,
    vehicles: options.Vehicles = None,
    pedestrians: options.Pedestrians = None,
    settings: options.Settings = None,
    machines: options.MachineFiles = None,
    out: Annotated[
        Path | None,
        typer.Option(
            file_okay=False,
            metavar="DIR",
            help="Record the run in this folder, with a report.html.",
        ),
    ] = None,
    every: Annotated[
        int, typer.Option(min=1, help="With --out: keep positions at every N-th tick.")
    ] = 1,
    force: options.ForceFolder = False,
    units: options.UnitsName = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print only JSON, with every measure.")
    ] = False,
    terminal: Annotated[bool, typer.Option("--terminal", help="Animate the run as text.")] = False,
    speed: Annotated[
        float | None,
        typer.Option(metavar="N", help=f"With --terminal: N times real time; {SPEED} by default."),
    ] = None,
    paused: Annotated[
        bool, typer.Option("--paused", help="With --terminal: start paused.")
    ] = False,
) -> None:
    """Run a level with no window, and print a summary."""
    if not terminal and (paused or speed is not None):
        raise ValueError(f"{'--paused' if paused else '--speed'} needs --terminal")
    if speed is not None and not MIN_SPEED <= speed <= MAX_SPEED:
        raise ValueError(f"--speed takes a number from {MIN_SPEED} to {MAX_SPEED}, not {speed:g}")
    if out is None and (force or every > 1):
        raise ValueError(f"{'--force' if force else '--every'} needs --out")
    if units and as_json and out is None:
        raise ValueError("--units has no effect on --json, which is always metric")
    if out is not None and not force:
        from sim3d.recording.folder import check_replaceable

        check_replaceable(out, with_report=True)
    simulation = options.start(level, seed, vehicles, pedestrians, settings, machines)
    seconds = simulation.level.settings.run_s if seconds is None else seconds
    if terminal:
        from sim3d.terminal import watching

        ticks, file = simulation.ticks_in(seconds), sys.stderr if as_json else sys.stdout
        with watching(simulation, seconds, file, speed or SPEED, paused) as show:
            if out is None:
                _run_while(simulation, ticks, show)
            else:
                show()
                _record(simulation, seconds, out, every, units, lambda time: show())
    elif out is None:
        run_with_bar(simulation, seconds)
    else:
        with progress_bar(seconds) as progress:
            _record(simulation, seconds, out, every, units, progress)
    summary = simulation.summary()
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        print(report.as_text(summary, out, simulation.level, units))


def _run_while(simulation: "Simulation", ticks: int, show: Callable[[], bool]) -> None:
    for _ in range(ticks):
        if not show():
            return
        simulation.step()
    show()


def _record(
    simulation: "Simulation",
    seconds: float,
    out: Path,
    every: int,
    units: str | None,
    progress: Callable[[float], object],
) -> None:
    from sim3d.recording import record
    from sim3d.recording.folder import REPORT
    from sim3d.study import Meter, Study

    with Meter(simulation) as meter:
        record(simulation, seconds, out, every=every, force=True, progress=progress)
    study = Study.of_one_run(simulation, meter).in_units(units)
    study.write_report(out / REPORT, options.command_line())
