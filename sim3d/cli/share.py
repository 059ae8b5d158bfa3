"""`sim3d share`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim3d.cli import options, viewing
from sim3d.cli.progress import progress_bar
from sim3d.errors import printable

if TYPE_CHECKING:
    from sim3d.simulation import Simulation

FILLED_BY_S = 120.0  # a level's streets start empty


def share(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE.html", help="The page.")],
    source: Annotated[
        str, typer.Argument(metavar="LEVEL|DIR", help="A level, or what `run --out DIR` wrote.")
    ] = options.DEFAULT_LEVEL,
    seconds: Annotated[
        float | None, typer.Option(help="Simulated time: 120, or the rest of a recording.")
    ] = None,
    at: Annotated[
        float | None,
        typer.Option(min=0, help="The first second: 120, or a recording's first."),
    ] = None,
    around: Annotated[
        str | None, typer.Option(metavar="JUNCTION", help="Where the camera starts.")
    ] = None,
    within: Annotated[
        float | None, typer.Option(metavar="METRES", help="Keep only what is this near to there.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="By default, 1.")] = None,
    vehicles: options.Vehicles = None,
    pedestrians: options.Pedestrians = None,
    settings: options.Settings = None,
    machines: options.MachineFiles = None,
    models: viewing.Models = None,
) -> None:
    """Write one HTML file that replays a run in 3D, offline, on a laptop or a phone."""
    from sim3d import share as sharing

    sharing.check_target(out)
    own_models = viewing.models_of(models)
    if _is_recording(source):
        for_levels = {"seed": seed, "vehicles": vehicles, "pedestrians": pedestrians}
        for name, value in (for_levels | {"set": settings, "machines": machines}).items():
            if value is not None:
                raise ValueError(f"--{name} is for a level; a recording is shared as it was run")
        from sim3d.recording import Recording

        subject: Recording | Simulation = Recording(source)
    else:
        seed, at = 1 if seed is None else seed, FILLED_BY_S if at is None else at
        subject = options.start(source, seed, vehicles, pedestrians, settings, machines)
    with progress_bar(1.0) as progress:
        sharing.share(
            subject,
            out,
            seconds,
            at=at,
            around=around,
            within=within,
            models=own_models,
            progress=progress,
        )
    print(f"Wrote {printable(str(out))}, {out.stat().st_size / 1e6:.1f} MB. Open it in a browser.")


def _is_recording(source: str) -> bool:
    """A folder that happens to have a bundled level's name is one only if it holds a run."""
    folder = Path(source)
    if not folder.is_dir():
        return False
    from sim3d.level import bundled_levels
    from sim3d.recording.formats import SUMMARY
    from sim3d.study.study import REPORT, RESULTS

    has_run = (folder / SUMMARY).is_file()
    if (folder / RESULTS).is_file() and not has_run:
        raise ValueError(f"{source}: is a study; its {folder / REPORT} replays its designs")
    return has_run or source not in bundled_levels()
