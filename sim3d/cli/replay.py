"""`sim3d replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli import viewing
from sim3d.errors import printable
from sim3d.view import Options


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `run --out DIR` wrote.")],
    level: Annotated[
        str | None, typer.Option(help="The level, for a recording of format 1, which has none.")
    ] = None,
    camera: viewing.Camera = "aerial",
    at: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="The simulated second to start from; by default, the first."
        ),
    ] = None,
    screenshot: viewing.Screenshot = None,
    record: viewing.Record = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help="The simulated time to film; by default, all that is left."),
    ] = None,
    fps: viewing.Fps = None,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="X", help="Film at X times real time; below 0, backwards from the end."
        ),
    ] = None,
    size: viewing.Size = "1280x720",
    light: viewing.Light = "day",
    quality: viewing.Quality = None,
    overlays: viewing.Overlays = None,
    select: viewing.Select = None,
    models: viewing.Models = None,
    volume: viewing.Volume = None,
) -> None:
    """Play a recorded run in 3D, or take a picture or a film of it."""
    from sim3d.recording import Recording

    size_px = viewing.size_of(size)
    outlet = viewing.Outlet(camera, screenshot, record, seconds, fps, speed, size_px, volume)
    chosen = Options(light, quality, set(overlays or ()), models=viewing.models_of(models))
    with Recording(folder, level) as recording:
        is_backwards = (speed or 1) < 0
        first_s, last_s = (recording.start, recording.end)[:: -1 if is_backwards else 1]
        recording.seek(first_s if at is None else at)
        outlet.check_display()
        if recording.is_traced:
            note = "holds no layout, so lanes and sidewalks are guessed from its kerbs"
            note += "; --level names its level" * (recording.format_version == 1)
            print(f"sim3d: {printable(str(folder))} {note}", file=sys.stderr)
        chosen.selected = viewing.selection(select, recording.layout)
        outlet.present(recording, chosen, abs(last_s - recording.time))
