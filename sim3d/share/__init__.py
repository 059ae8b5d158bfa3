"""One HTML file that replays a run in 3D. Like the window, it mirrors and decides nothing.

Importing this package loads neither Panda3D nor the engine; making a page does.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.errors import ShareError
from sim3d.files import atomic_path
from sim3d.view import Options

if TYPE_CHECKING:
    from sim3d.recording import Recording
    from sim3d.simulation import Simulation

__all__ = ["ShareError", "check_target", "share"]


def share(
    subject: Simulation | Recording,
    path: str | os.PathLike[str],
    seconds: float | None = None,
    *,
    at: float | None = None,
    around: str | None = None,
    within: float | None = None,
    models: Mapping[str, Path] = {},
    progress: Callable[[float], object] = lambda share_done: None,
) -> None:
    """Write a page that replays the run from `at`, or else from where the subject stands.

    A simulation is left at the page's end.
    """
    check_target(Path(path))
    own_models = Options(models=dict(models)).models
    from sim3d.share.one_run import clip_of, page_of

    clip = clip_of(subject, at, seconds, around)
    text = page_of(subject, clip if within is None else clip.within(within), own_models, progress)
    with atomic_path(Path(path)) as scratch:
        scratch.write_text(text, encoding="utf-8")


def check_target(path: Path) -> None:
    """Raise a `ShareError` unless a page can be written there."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ShareError(f"{path}: a page's name ends in .html")
    if not path.parent.is_dir():
        raise ShareError(f"{path}: there is no folder {path.parent}")
    if path.is_dir():
        raise ShareError(f"{path}: is a folder")
