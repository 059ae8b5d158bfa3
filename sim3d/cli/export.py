"""`sim3d export`."""

import shlex
from typing import Annotated

import typer

from sim3d.cli import levels, options
from sim3d.errors import printable

Seconds = Annotated[
    float | None,
    typer.Option(metavar="S", help="How long a SUMO scenario runs; by default, the level's run_s."),
]
Seed = Annotated[
    int | None, typer.Option(help="Draws a SUMO scenario's routes, and seeds it; by default, 1.")
]


def export(
    level: options.LevelName,
    output: levels.Output,
    force: levels.Force = False,
    seconds: Seconds = None,
    seed: Seed = None,
) -> None:
    """Write a level's streets for a GIS (.geojson), or a scenario for SUMO (.sumocfg)."""
    from sim3d.importers import open_level

    suffix = output.suffix.lower()
    if suffix not in (".geojson", ".sumocfg"):
        raise ValueError(f"{output}: the name must end in .geojson or .sumocfg")
    if suffix == ".geojson" and (seconds, seed) != (None, None):
        raise ValueError("--seconds and --seed are for a .sumocfg; a .geojson has no traffic")
    loaded = open_level(level)
    if suffix == ".sumocfg":
        from sim3d.exporters.sumo import export_sumo

        seed = 1 if seed is None else seed
        notes = export_sumo(loaded, output, seconds=seconds, seed=seed, force=force)
        command = shlex.join(["sumo", "-c", str(output)])
        notes.append(f"Wrote {output}, with its files beside it. Run it with: {command}")
    else:
        from sim3d.exporters.geojson import geojson_text
        from sim3d.network import build_network

        levels.write_text(geojson_text(loaded, build_network(loaded).layout), output, force)
        units = "longitude and latitude" if loaded.origin else "metres, as the level has no origin"
        notes = [f"Wrote {output}, in {units}."]
    print(*map(printable, notes), sep="\n")
