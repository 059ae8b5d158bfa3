"""Saves and restores a run: a zip file of one JSON header and plain numpy arrays, with no pickle.

Each table is stored column by column under its field names, so that a later version can read
what it still has a use for. The network is stored too, as another machine or version could
round its shapes differently.
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sim3d.engine.core.world import World
from sim3d.files import atomic_path
from sim3d.jit import Table
from sim3d.machines.compiler import CompiledCharts
from sim3d.network.tables.rows import Tables
from sim3d.simulation.checkpoints.migration import OTHER_CHARTS, RENAMED, Columns, from_version_1
from sim3d.simulation.checkpoints.soundness import check_world

VERSION = 4
MAX_BYTES = 4_000_000_000  # unpacked
MAX_HEADER_BYTES = 100_000_000

Header = dict[str, Any]

_SCRATCH = [name for name, each in World.declarations().items() if each.is_scratch]
_SIZED_BY_GEOMETRY = ("samples", "conflicts", "crossings")


def write(path: Path, header: Header, world: World) -> None:
    columns = dict(_columns(world))
    header = {"format": "sim3d checkpoint", "version": VERSION, **header}
    header["checksum"] = _checksum(header, columns)
    with (
        atomic_path(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr("header.json", json.dumps(header))
        for name, column in columns.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, column.view(column.dtype.str), allow_pickle=False)


def read(path: str | Path) -> tuple[Header, Columns]:
    try:
        with zipfile.ZipFile(path) as archive:
            header = _read_header(archive)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            columns = {name.removesuffix(".npy"): _read_column(archive, name) for name in names}
            is_whole = _checksum(header, columns) == header["checksum"]
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError):
        raise ValueError("it is not a sim3d checkpoint, or a damaged one") from None
    if not is_whole:
        raise ValueError("it is damaged: its checksum does not match")
    if header["version"] < VERSION:
        columns = {".".join(RENAMED.get(p, p) for p in k.split(".")): v for k, v in columns.items()}
        columns["controllers.cycle_position"] = columns["controllers.head_start"]
    return header, columns


def migrated(columns: Columns, fresh: World, charts: CompiledCharts) -> Columns:
    """The columns of a version 1 file, as this version would have stored them."""
    try:
        return from_version_1(columns, dict(_columns(fresh)), charts)
    except (KeyError, IndexError):
        raise ValueError("its tables do not fit its level") from None


def stored_network(columns: Columns, built: Tables) -> Tables:
    """The stored tables, which must have the same lanes, turns and signals as those built."""
    tables = {}
    for name, own in built._asdict().items():
        first: Table = columns.get(next(_flattened(name, own))[0], own)
        tables[name] = np.zeros(
            first.shape[:1] if name in _SIZED_BY_GEOMETRY else len(own), own.dtype
        )
        _fill(name, tables[name], columns)
        tables[name].flags.writeable = False
    return Tables(**tables)


def restore(columns: Columns, world: World) -> None:
    """Overwrite the agents and all else that changes, in a world built on the stored network."""
    for name, own in (*_flattened("states", world.states), *_flattened("rules", world.rules)):
        if not np.array_equal(columns.get(name, ()), own):
            raise ValueError(OTHER_CHARTS)
    for name, table in world.tables().items():
        if name not in (*_SCRATCH, *Tables._fields):
            _fill(name, table, columns)
    check_world(world)


def _read_header(archive: zipfile.ZipFile) -> Header:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES // 10**9} GB")
    if archive.getinfo("header.json").file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its header is over the limit of {MAX_HEADER_BYTES // 10**6} MB")
    header = json.loads(archive.read("header.json"))
    if not isinstance(header, dict) or header.get("format") != "sim3d checkpoint":
        raise ValueError("it is not a sim3d checkpoint")
    if header["version"] not in range(1, VERSION + 1):
        found = header["version"]
        raise ValueError(f"it has version {found!r}, and this sim3d reads up to {VERSION}")
    if type(header["seed"]) is not int or not isinstance(header["level"], dict):
        raise ValueError("its header is damaged")
    return header


def _read_column(archive: zipfile.ZipFile, name: str) -> Table:
    """Unlike `np.load`, this sets aside no memory on the word of the array's own header."""
    with archive.open(name) as file:
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.kind not in "bif":
            raise ValueError(f"it is damaged: {name} holds more than numbers")
        return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if is_fortran else "C")


def _fill(name: str, table: Table, columns: Columns) -> None:
    for key, own in _flattened(name, table):
        if key not in columns or (columns[key].shape, columns[key].dtype) != (own.shape, own.dtype):
            raise ValueError(f"its {key} does not fit its level")
        own[...] = columns[key]


def _columns(world: World) -> Iterator[tuple[str, Table]]:
    for name, table in world.tables().items():
        if name not in _SCRATCH:
            yield from _flattened(name, table)


def _flattened(name: str, table: Table) -> Iterator[tuple[str, Table]]:
    if table.dtype.names is None:
        yield name, table
    for field in table.dtype.names or ():
        yield from _flattened(f"{name}.{field}", table[field])


def _checksum(header: Header, columns: Columns) -> str:
    digest = hashlib.sha256(json.dumps([header["seed"], header["level"]]).encode())
    for name in sorted(columns):
        digest.update(columns[name].tobytes())
    return digest.hexdigest()
