"""The commands that read or write a level, and run nothing: `check` and `new`."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli import options
from sim3d.errors import counted, listed, printable
from sim3d.files import atomic_path

Output = Annotated[
    Path, typer.Option("--output", "-o", dir_okay=False, metavar="FILE", help="The file to write.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that holds something else.")]

MAX_GRID_BYTES = 4 * 10**9  # of its tables

new = typer.Typer(help="Write a new level.", no_args_is_help=True, rich_markup_mode=None)


def check(level: options.LevelName) -> None:
    """Build a level, and say what it holds or what is wrong with it."""
    from sim3d.importers import open_level

    loaded = open_level(level)

    from sim3d.network import build_network

    network = build_network(loaded)
    layout = network.layout
    parts = {
        "road": loaded.roads,
        "junction": layout.junctions,
        "gate": loaded.gates,
        "crosswalk": layout.crosswalks,
    }
    counts = ", ".join(counted(len(each), name) for name, each in parts.items())
    print(f"{loaded.name} is valid: {counts}.")
    for note in network.notes:
        print(note)
    groups: dict[str, list[str]] = {}
    for junction, name in network.joined.items():
        groups.setdefault(name, []).append(junction)
    for name, group in groups.items():
        if len(group) > 1:
            print(
                f"{listed(group)} are too close to hold a bus between them, so they act as one "
                f"junction, named {name}."
            )


@new.command()
def grid(
    blocks: Annotated[int, typer.Option(help="Blocks along each side, 1 to 100.")],
    output: Output,
    block_length: Annotated[
        float, typer.Option(help="Metres between junction centres. A side is at most 100 km.")
    ] = 100,
    lanes: Annotated[int, typer.Option(min=1, max=10, help="Lanes each way, 1 to 10.")] = 1,
    control: Annotated[
        str,
        typer.Option(
            help="One of: signal, all-way-stop, priority (north-south gives way), uncontrolled."
        ),
    ] = "signal",
    force: Force = False,
) -> None:
    """Write a square grid of blocks. Every street runs on past the edge to a gate."""
    from sim3d.level import grid_text, parse_level
    from sim3d.level.fields import MAX_COORDINATE_M
    from sim3d.network import build_network

    source = f"--block-length {block_length:g}"
    if not 0 < block_length * max(blocks, 1) <= MAX_COORDINATE_M:
        raise ValueError(f"{source}: a grid's side is above 0 and at most {MAX_COORDINATE_M:,} m")
    text = grid_text(blocks, block_length, control.lower(), lanes)
    # Every block is alike, so a few show whether the length can be built.
    few = min(blocks, 3)
    sample = build_network(
        parse_level(grid_text(few, block_length, control.lower(), lanes), source)
    )
    if sum(table.nbytes for table in sample.tables) * (blocks / few) ** 2 > MAX_GRID_BYTES:
        cause = f"would need more than {MAX_GRID_BYTES // 10**9} GB; use fewer or shorter blocks"
        raise ValueError(f"{source}: a grid of {blocks} blocks a side {cause}")
    write_level(text, output, force)


def write_level(text: str, output: Path, force: bool, notes: Iterable[str] = ()) -> None:
    write_text(text, output, force)
    command = shlex.join(["sim3d", "view", str(output)])
    print(*map(printable, [*notes, f"Wrote {output}. See it with: {command}"]), sep="\n")


def write_text(text: str, output: Path, force: bool) -> None:
    if output.exists() and not force and output.read_bytes() != text.encode():
        raise ValueError(f"{output}: exists already; add --force to replace it")
    with atomic_path(output) as scratch:
        scratch.write_bytes(text.encode())
