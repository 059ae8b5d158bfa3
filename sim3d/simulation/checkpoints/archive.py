"""A checkpoint's file: a zip of one JSON header and plain numpy arrays, with no pickle."""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from sim3d.jit import Table

FORMAT, VERSION = "sim3d checkpoint", 4
MAX_BYTES = 4_000_000_000  # unpacked
MAX_HEADER_BYTES = 100_000_000

Header = dict[str, Any]
Arrays = dict[str, Table]


def write(file: Path | IO[bytes], header: Header, arrays: Arrays) -> None:
    header = {"format": FORMAT, "version": VERSION, **header}
    header["checksum"] = checksum(header, arrays)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", json.dumps(header))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array.view(array.dtype.str), allow_pickle=False)


def read(file: str | Path | IO[bytes]) -> tuple[Header, Arrays]:
    try:
        with zipfile.ZipFile(file) as archive:
            header = _read_header(archive)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {name.removesuffix(".npy"): _read_array(archive, name) for name in names}
            is_whole = header["checksum"] == checksum(header, arrays) or (
                header["version"] == 1 and header["checksum"] == _hash(b"", arrays)  # the earliest
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError):
        raise ValueError("it is not a sim3d checkpoint, or a damaged one") from None
    if not is_whole:
        raise ValueError("it is damaged: its checksum does not match")
    return header, arrays


def checksum(header: Header, arrays: Arrays) -> str:
    return _hash(json.dumps([header["seed"], header["level"]]).encode(), arrays)


def _hash(start: bytes, arrays: Arrays) -> str:
    digest = hashlib.sha256(start)
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def _read_header(archive: zipfile.ZipFile) -> Header:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES // 10**9} GB")
    if archive.getinfo("header.json").file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its header is over the limit of {MAX_HEADER_BYTES // 10**6} MB")
    header = json.loads(archive.read("header.json"))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("it is not a sim3d checkpoint")
    if header["version"] not in range(1, VERSION + 1):
        found = header["version"]
        raise ValueError(f"it has version {found!r}, and this sim3d reads up to {VERSION}")
    if type(header["seed"]) is not int or not isinstance(header["level"], dict):
        raise ValueError("its header is damaged")
    return header


def _read_array(archive: zipfile.ZipFile, name: str) -> Table:
    """Unlike `np.load`, this sets aside no memory on the word of the array's own header."""
    with archive.open(name) as file:
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.kind not in "bifU":
            raise ValueError(f"it is damaged: {name} holds more than numbers and text")
        return np.frombuffer(file.read(), dtype).reshape(shape, order="F" if is_fortran else "C")
