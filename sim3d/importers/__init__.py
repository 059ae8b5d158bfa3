"""Turns other people's files into levels.

To add an importer, write a function from a path to an `Imported`, and list it in `IMPORTERS`. Its
keyword arguments are the options of `sim3d import` that it takes. It refuses a file by raising a
`ValueError` with the place and the cause; the file's name is then put in front.
"""

import gzip
import inspect
import pkgutil
import re
import sys
import zlib
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sim3d.errors import LevelError, listed, printable
from sim3d.importers.writing import Imported
from sim3d.level import Level, bundled_levels, parse_level
from sim3d.level.reading import Overrides, path_of, read_text

__all__ = ["IMPORTERS", "Imported", "import_file", "open_level", "source_text"]


class Importer(NamedTuple):
    reads: str  # as messages name it
    function: str  # "module:name" in this package; it is loaded only when it is needed
    suffixes: tuple[str, ...]
    sign: bytes  # a pattern near the start of a file, for when its suffix does not settle it


_MAP_SUFFIXES = (".osm", ".pbf", ".gz", ".bz2")
_SUMO_SUFFIXES = (".sumocfg", ".net.xml", ".net.xml.gz")
_SUMO_ROOT = rb"<(net|(sumoC|c)onfiguration)[\s>]"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".gz")
_CLASSIC_KEY = rb"(?i)prob_new_vehicle|simulated_time|green_north_south|proportion_of_"
_MOVEMENT = rb"(?i)\b([NSEW]B|(north|south|east|west)bound)[ _-]?([LTR]|left|thru|through|right)\b"
_UTDF_SECTION = rb"(?i)\[(network|nodes)\]\W+(network settings|node data|recordname|intid)"
_LEVEL = Importer("a level", "", (".toml",), rb"(?m)^[ \t\xef\xbb\xbf]*version\s*=")
_HEAD_BYTES, _HEAD_ROWS = 20_000, 100

# Where several fit a file, the first holds. A map's XML can have a line that starts like a level.
IMPORTERS = [
    Importer("an OpenStreetMap file", "osm:import_map", _MAP_SUFFIXES, rb"<osm[\s>]"),
    Importer("a SUMO scenario", "sumo:import_sumo", _SUMO_SUFFIXES, _SUMO_ROOT),
    _LEVEL,
    Importer("a Synchro UTDF file", "utdf:import_utdf", _TABLE_SUFFIXES, _UTDF_SECTION),
    Importer("a classic parameter file", "classic:import_classic", (), _CLASSIC_KEY),
    Importer("a table of turning counts", "counts:import_counts", _TABLE_SUFFIXES, _MOVEMENT),
]

Teller = Callable[[str], Any]


def _tell(note: str) -> None:
    print(printable(note), file=sys.stderr)


def open_level(
    source: str | Path, overrides: Overrides | None = None, *, tell: Teller = _tell
) -> Level:
    """Open a bundled level, a TOML level or a file to import, whose notes go to `tell`."""
    return parse_level(source_text(source, tell)[0], str(source), overrides)


def source_text(source: str | Path, tell: Teller = _tell) -> tuple[str, Path | None]:
    """The TOML of any level, and the file that holds it, unless it was imported."""
    path = Path(source)
    if source in bundled_levels() or not path.is_file() or _importer_of(path) is _LEVEL:
        return read_text(source), path_of(source)
    imported = import_file(path)
    for note in imported.notes:
        tell(note)
    return imported.text, None


def import_file(source: str | Path, **options: Any) -> Imported:
    """Make a level of a file. `options` are those of `sim3d import`; None means the default."""
    path, given = Path(source), {key: each for key, each in options.items() if each is not None}
    if not path.is_file():
        raise LevelError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    if given.get("counts"):
        return _with_counts(path, given)
    if (importer := _importer_of(path)) is _LEVEL:
        kinds = listed((each.reads for each in IMPORTERS if each is not _LEVEL), "or")
        raise LevelError(f"{path}: not {kinds}; a TOML level needs no importing")
    function = pkgutil.resolve_name(f"{__name__}.{importer.function}")
    _refuse_others(path, given, inspect.signature(function).parameters, importer.reads)
    try:
        return function(path, **given)
    except LevelError:  # it names its file already
        raise
    except ValueError as error:
        raise LevelError(f"{path}: {error}") from None


def _with_counts(path: Path, given: dict[str, Any]) -> Imported:
    """Of a level, or of whatever the file is imported as."""
    from sim3d.importers.map_counts import attach_counts

    takes = inspect.signature(attach_counts).parameters
    own, others = ({k: given[k] for k in given if (k in takes) == side} for side in (True, False))
    if _importer_of(path) is not _LEVEL:
        return attach_counts(import_file(path, **others), str(path), **own)
    _refuse_others(path, others, (), _LEVEL.reads)
    return attach_counts(Imported(read_text(path), ()), str(path), **own)


def _refuse_others(path: Path, given: Iterable[str], known: Container[str], what: str) -> None:
    for key in (key for key in given if key not in known):
        raise LevelError(f"{path}: --{key.replace('_', '-')} does not apply to {what}")


def is_imported(suffix: str) -> bool:
    """Whether a file of that suffix is taken for something other than a level."""
    return any(suffix.lower() in each.suffixes for each in IMPORTERS if each is not _LEVEL)


def _importer_of(path: Path) -> Importer:
    if not path.stat().st_size:
        raise LevelError(f"{path}: the file is empty")
    name = path.name.lower()
    suffix = ".csv" if name.endswith((".csv.gz", ".tsv.gz")) else path.suffix.lower()
    suffix = next((each for each in _SUMO_SUFFIXES if name.endswith(each)), suffix)
    by_suffix = [each for each in IMPORTERS if suffix in each.suffixes]
    if len(by_suffix) == 1:
        return by_suffix[0]
    head = _head_of(path)
    by_sign = [each for each in by_suffix or IMPORTERS if re.search(each.sign, head)]
    # A UTDF file always names its sections, so a table or a .gz that does not is something else.
    return [*by_sign, *(each for each in by_suffix if each.sign != _UTDF_SECTION), _LEVEL][0]


def _head_of(path: Path) -> bytes:
    """Unpacked, and without the zeros of UTF-16. A damaged file is for its importer to refuse."""
    with suppress(ValueError, gzip.BadGzipFile, EOFError, zlib.error):
        if path.suffix.lower().startswith(".xls"):
            from sim3d.importers.tables import read_tables

            rows = (row for table in read_tables(path) for row in table.rows[:_HEAD_ROWS])
            return "\n".join(",".join(row.cells) for row in rows).encode()
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return file.read(_HEAD_BYTES).replace(b"\0", b"")
    return b""
