"""Saves and restores a run: a zip file of one JSON header and plain numpy arrays, with no pickle.

Each table is stored column by column under its field names, so that a later version can read
what it still has a use for.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sim3d.compiling import NONE, Table
from sim3d.engine.state import Aspect, Cause, World
from sim3d.files import atomic_path
from sim3d.network.tables import PLANS, Tables

VERSION = 1
MAX_BYTES = 4_000_000_000  # unpacked
MAX_HEADER_BYTES = 100_000_000

_FIXED = (*Tables._fields, "kinds", "states", "rules")
_SCRATCH = ("grid", "cells", "entries", "bodies", "found", "changes", "route_queue", "route_queued")
# Kernels do not check their indices, so what a file holds is checked here. Each column that
# points into a table, and that table or its length.
_POINTS_INTO: dict[str, str | int] = {
    **{f"{table}.mind.state": "states" for table in ("vehicles", "people", "controller_states")},
    **{f"{table}.mind.rule": "rules" for table in ("vehicles", "people", "controller_states")},
    **{f"{table}.mind.cause": len(Cause) for table in ("vehicles", "people")},
    **{f"{table}.stream": "streams" for table in ("vehicles", "people")},
    **{f"{table}.goal": "gates" for table in ("vehicles", "people")},
    **dict.fromkeys(("vehicles.turn", "vehicles.last_turn"), "turns"),
    **dict.fromkeys(("vehicles.rival", "turn_queues.first", "turn_queues.last"), "turn_links"),
    **dict.fromkeys(("turn_links.ahead", "turn_links.behind"), "turn_links"),
    **dict.fromkeys(("lane_queues.first", "lane_queues.last"), "lane_links"),
    **dict.fromkeys(("lane_links.ahead", "lane_links.behind"), "lane_links"),
    **dict.fromkeys(("controller_states.plan", "controller_states.next_plan"), len(PLANS)),
    "vehicles.kind": "kinds",
    "vehicles.lane": "lanes",
    "vehicles.movement": "movements",
    "people.sidewalk": "sidewalks",
    "people.kerb": "kerbs",
    "controller_states.phase": "phases",
    "controller_states.following": "phases",
    "exit_claims": "turn_links",
    "aspects": len(Aspect),
    "gate_lines": "streams",
}
_COUNTS = {"vehicle_slots": "turn_links", "person_slots": "people", "obstacle_count": "obstacles"}


def write(path: Path, header: dict[str, Any], world: World) -> None:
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
                np.save(file, column, allow_pickle=False)


def read_header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES // 10**9} GB")
    if archive.getinfo("header.json").file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its header is over the limit of {MAX_HEADER_BYTES // 10**6} MB")
    header = json.loads(archive.read("header.json"))
    if not isinstance(header, dict) or header.get("format") != "sim3d checkpoint":
        raise ValueError("it is not a sim3d checkpoint")
    if header["version"] != VERSION:
        raise ValueError(f"it has version {header['version']!r}, and this sim3d reads {VERSION}")
    if type(header["seed"]) is not int or not isinstance(header["level"], dict):
        raise ValueError("its header is damaged")
    return header


def restore(archive: zipfile.ZipFile, header: dict[str, Any], world: World) -> None:
    """Overwrite a world that was built from the header's level."""
    own = dict(_columns(world))
    stored = {name: _read_like(archive, name, column) for name, column in own.items()}
    if _checksum(header, stored) != header["checksum"]:
        raise ValueError("it is damaged: its checksum does not match")
    for name, column in stored.items():
        _check(world, name, column, own[name])
    # The network's numbers are restored too, as another machine may round them differently.
    for name, table in _tables(world):
        was_writeable, table.flags.writeable = table.flags.writeable, True
        for key, column in _flattened(name, table):
            column[...] = stored[key]
        table.flags.writeable = was_writeable


def _tables(world: World) -> Iterator[tuple[str, Table]]:
    return ((name, t) for name, t in vars(world).items() if name[0] != "_" and name not in _SCRATCH)


def _columns(world: World) -> Iterator[tuple[str, Table]]:
    return (column for name, table in _tables(world) for column in _flattened(name, table))


def _flattened(name: str, table: Table) -> Iterator[tuple[str, Table]]:
    if table.dtype.names is None:
        yield name, table
    for field in table.dtype.names or ():
        yield from _flattened(f"{name}.{field}", table[field])


def _checksum(header: dict[str, Any], columns: dict[str, Table]) -> str:
    digest = hashlib.sha256(json.dumps([header["seed"], header["level"]]).encode())
    for name in sorted(columns):
        digest.update(columns[name].tobytes())
    return digest.hexdigest()


def _read_like(archive: zipfile.ZipFile, name: str, own: Table) -> Table:
    """Read a column, having checked its type and size before any memory is set aside for it."""
    with archive.open(f"{name}.npy") as file:
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        if (shape, dtype) != (own.shape, own.dtype):
            raise ValueError(_mismatch(name))
        return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if is_fortran else "C")


def _check(world: World, name: str, stored: Table, own: Table) -> None:
    table, _, field = name.partition(".")
    if table in _FIXED or name in ("run.capacity", "run.dt", "run.has_trips"):
        is_sound = np.allclose(stored, own, atol=1e-6, rtol=1e-6 * (own.dtype.kind == "f"))
        if not is_sound:
            raise ValueError(_mismatch(name))
    elif name in _POINTS_INTO or (table == "run" and field in _COUNTS):
        target = _POINTS_INTO.get(name) or _COUNTS[field]
        end = target if isinstance(target, int) else len(getattr(world, target))
        if ((stored < NONE) | (stored >= max(end + (table == "run"), 1))).any():
            raise ValueError(f"it is damaged: {name} points outside its table")


def _mismatch(name: str) -> str:
    if name.partition(".")[0] in ("states", "rules"):
        return "it was saved with other charts; pass the same `machines`"
    return f"its {name} does not fit its level"
