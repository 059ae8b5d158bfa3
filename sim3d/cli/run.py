"""`sim3d run`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli import options, report


def run(
    level: options.LevelName = options.DEFAULT_LEVEL,
    seconds: Annotated[float, typer.Option(min=0, help="Simulated time.")] = 600,
    seed: options.Seed = 1,
    vehicles: options.Vehicles = None,
    pedestrians: options.Pedestrians = None,
    settings: options.Settings = None,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="Record to this folder.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, help="Record positions every N-th tick.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Run a level with no window, and print a summary."""
    simulation = options.start(level, seed, vehicles, pedestrians, settings)
    if out is None:
        options.run_with_bar(simulation, seconds)
    else:
        from sim3d.recording import record

        with options.progress_bar(seconds) as progress:
            record(simulation, seconds, out, every=every, progress=progress)
    summary = simulation.summary()
    print(json.dumps(summary, indent=2) if as_json else report.as_text(summary, out))
