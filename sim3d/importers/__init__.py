"""Turns other people's files into levels. Each reader is imported only when it is needed."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim3d.errors import LevelError, printable
from sim3d.importers.imported import Imported
from sim3d.level import Level, bundled_levels, load_level, parse_level
from sim3d.level.reading import Overrides

__all__ = ["Imported", "import_file", "open_level"]

MAP, COUNTS, CLASSIC, LEVEL = "a map", "turning counts", "a classic parameter file", "a level"
KINDS_BY_SUFFIX = {
    **dict.fromkeys((".osm", ".pbf", ".gz", ".bz2"), MAP),
    **dict.fromkeys((".csv", ".tsv"), COUNTS),
    ".toml": LEVEL,
}
# A file with any other name is told by how it starts. The first that matches holds.
_HEAD_BYTES = 20_000
_SIGNS = {
    MAP: rb"<osm[\s>]",
    LEVEL: rb"(?m)^[ \t\xef\xbb\xbf]*version\s*=",
    CLASSIC: rb"(?i)prob_new_vehicle|simulated_time|green_north_south|proportion_of_",
    COUNTS: rb"(?i)\b[NSEW]B[ _-]?[LTR]\b",
}
_OPTIONS = {
    MAP: ("drive", "bbox"),
    CLASSIC: ("drive",),
    COUNTS: (
        *("drive", "junction", "date", "hour", "lanes"),
        *("cycle", "speed_limit", "pedestrians", "trucks"),
    ),
}


def open_level(
    source: str | Path,
    overrides: Overrides | None = None,
    *,
    tell: Callable[[str], Any] = lambda note: print(printable(note), file=sys.stderr),
) -> Level:
    """Open a bundled level, a TOML level or a file to import, whose notes go to `tell`."""
    if source in bundled_levels() or not Path(source).is_file() or kind_of(Path(source)) == LEVEL:
        return load_level(source, overrides)
    imported = import_file(source)
    for note in imported.notes:
        tell(note)
    return parse_level(imported.text, str(source), overrides)


def import_file(source: str | Path, **options: Any) -> Imported:
    """Make a level of a file. `options` are those of `sim3d import`; None means the default."""
    path, given = Path(source), {key: each for key, each in options.items() if each is not None}
    if not path.is_file():
        raise LevelError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    kind = kind_of(path)
    if kind == LEVEL:
        raise LevelError(
            f"{path}: not an OpenStreetMap file, a CSV of turning counts or a classic parameter "
            "file. Save a spreadsheet as CSV and text as UTF-8; a TOML level needs no importing"
        )
    for key in given:
        if key not in _OPTIONS[kind]:
            raise LevelError(f"{path}: --{key.replace('_', '-')} does not apply to {kind}")
    if kind == MAP:
        from sim3d.importers.osm import import_map

        return import_map(path, **given)
    if kind == COUNTS:
        from sim3d.importers.counts import import_counts

        return import_counts(path, **given)
    from sim3d.importers.classic import import_classic

    return import_classic(path, **given)


def kind_of(path: Path) -> str:
    if not path.stat().st_size:
        raise LevelError(f"{path}: the file is empty")
    if kind := KINDS_BY_SUFFIX.get(path.suffix.lower()):
        return kind
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, head)), LEVEL)
