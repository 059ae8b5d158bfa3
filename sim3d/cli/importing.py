"""`sim3d import`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sim3d.cli import levels


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def import_(
    file: Annotated[
        Path, typer.Argument(help="A map, a SUMO scenario, a UTDF file, counts or a classic file.")
    ],
    output: levels.Output,
    drive: Annotated[
        str | None,
        _option("left|right", "The side that traffic keeps to; by default, a map's own, or right."),
    ] = None,
    bbox: Annotated[str | None, _option("W,S,E,N", "Map: crop to these degrees.")] = None,
    junction: Annotated[
        list[str] | None,
        _option("NAME", "Counts: a part of its name. UTDF: nodes (75,78 or 75-80) or a street."),
    ] = None,
    date: Annotated[str | None, _option("DAY", "Counts: the day, as the file writes it.")] = None,
    hour: Annotated[str | None, _option("HH:MM", "Counts: start here, not at the peak.")] = None,
    lanes: Annotated[
        str | None, _option("N|NB=N,...", "Counts: lanes going straight on, 1 to 6.")
    ] = None,
    cycle: Annotated[float | None, _option("S", "Counts: the signal's cycle, 20 to 200 s.")] = None,
    speed_limit: Annotated[
        float | None, _option("KMH", "Counts: the speed limit, 10 to 130; by default, 50.")
    ] = None,
    pedestrians: Annotated[
        float | None,
        _option("N", "Counts: people an hour, up to 20,000; by default, as counted, or 120."),
    ] = None,
    trucks: Annotated[
        float | None,
        _option("PERCENT", "Counts: the share of trucks; by default, as counted, or 3."),
    ] = None,
    truck_counts: Annotated[
        str | None, _option("included|extra", "Counts: whether NBL holds 'NBL Trucks' too.")
    ] = None,
    counts: Annotated[
        list[Path] | None,
        _option("FILE", "Map or level: fit its traffic to these counts. Repeatable."),
    ] = None,
    match: Annotated[
        list[str] | None, _option("NAME=JUNCTION", "With --counts: where one was counted.")
    ] = None,
    north_south: Annotated[
        list[str] | None, _option("STREET", "With --counts: a diagonal street that is NB and SB.")
    ] = None,
    force: levels.Force = False,
) -> None:
    """Make a level of a map, a SUMO scenario, a Synchro UTDF file, counts or a classic file."""
    from sim3d.importers import import_file, is_imported
    from sim3d.level import parse_level

    if output.exists() and any(f.exists() and output.samefile(f) for f in (file, *(counts or ()))):
        raise ValueError(f"{output}: the level cannot replace the file that it is made from")
    if is_imported(output.suffix):
        raise ValueError(f"{output}: a level's name ends in .toml")
    imported = import_file(
        file,
        drive=None if drive is None else _side(drive),
        bbox=None if bbox is None else _box(bbox),
        junction=",".join(junction) if junction else None,
        date=date,
        hour=hour,
        lanes=lanes,
        cycle=cycle,
        speed_limit=speed_limit,
        pedestrians=pedestrians,
        trucks=trucks,
        counts=counts or None,
        match=match or None,
        north_south=north_south or None,
        truck_counts=truck_counts,
    )
    parse_level(imported.text, str(file))
    levels.write_level(imported.text, output, force, imported.notes)


def _side(text: str) -> str:
    if text.lower() not in ("left", "right"):
        raise ValueError(f"--drive takes left or right, not {text!r}")
    return text.lower()


def _box(text: str) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(float, text.replace(",", " ").split())
    except ValueError:
        raise ValueError(f"--bbox takes WEST,SOUTH,EAST,NORTH in degrees, not {text!r}") from None
    if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
        raise ValueError(
            f"--bbox {text}: west is less than east, within 180 degrees of 0, and south is less "
            "than north, within 90"
        )
    return west, south, east, north
