"""`sim3d edit`."""

from typing import Annotated

import typer

from sim3d import view
from sim3d.cli import options, viewing


def edit(
    level: Annotated[
        str | None,
        typer.Argument(help="A bundled level's name or a file; by default, an empty map."),
    ] = None,
    seed: options.Seed = 1,
    quality: viewing.Quality = None,
) -> None:
    """Draw streets, and watch traffic and people use them."""
    chosen = view.Options(quality=quality)
    view.require_display()
    from sim3d.editor import Editor

    view.edit(Editor(level), seed, chosen)
