"""`sim3d view`."""

from typing import Annotated

import typer

from sim3d.cli import options, viewing
from sim3d.cli.progress import run_with_bar
from sim3d.view import Options

USUAL_FILM_S = 10.0


def view(
    level: options.LevelName = options.DEFAULT_LEVEL,
    seed: options.Seed = 1,
    vehicles: options.Vehicles = None,
    pedestrians: options.Pedestrians = None,
    settings: options.Settings = None,
    machines: options.MachineFiles = None,
    camera: viewing.Camera = "aerial",
    at: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="S", help="The simulated second to start from; by default, a busy one."
        ),
    ] = None,
    screenshot: viewing.Screenshot = None,
    record: viewing.Record = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="The simulated time to film; by default, 10.")
    ] = None,
    fps: viewing.Fps = None,
    speed: Annotated[
        float | None,
        typer.Option(
            min=0, metavar="X", help="Film at X times real time: 0.01 to 1000; by default, 1."
        ),
    ] = None,
    size: viewing.Size = "1280x720",
    light: viewing.Light = "day",
    quality: viewing.Quality = None,
    overlays: viewing.Overlays = None,
    rays: Annotated[bool, typer.Option("--rays", help="Short for --overlay rays.")] = False,
    select: viewing.Select = None,
    models: viewing.Models = None,
    volume: viewing.Volume = None,
) -> None:
    """Fly round a level in 3D, or take a picture or a film of it."""
    size_px = viewing.size_of(size)
    outlet = viewing.Outlet(camera, screenshot, record, seconds, fps, speed, size_px, volume)
    shown = set(overlays or ()) | ({"rays"} if rays else set())
    chosen = Options(light, quality, shown, models=viewing.models_of(models))
    outlet.check_display()
    simulation = options.start(level, seed, vehicles, pedestrians, settings, machines)
    if at is None:
        from sim3d.cli.opening import run_until_busy

        run_until_busy(simulation)
    else:
        run_with_bar(simulation, at)
    chosen.selected = viewing.selection(select, simulation.network.layout)
    outlet.present(simulation, chosen, USUAL_FILM_S, machines or ())
