"""Whether a folder can take a recording without anything else in it being lost."""

from collections.abc import Iterable
from pathlib import Path

from sim3d.errors import RecordingError
from sim3d.recording import formats
from sim3d.recording.opening import read_summary


def check_replaceable(folder: Path, beside: Iterable[str] = ()) -> None:
    """`beside` names further files that are written with a recording, and so belong to one."""
    try:
        earlier = [*formats.files_of(read_summary(folder).format_version), *beside]
    except RecordingError:
        earlier = []
    for name in (*formats.files_of(formats.FORMAT_VERSION), *beside):
        if name not in earlier and (folder / name).exists():
            raise RecordingError(
                f"{folder / name}: exists already, and is no part of a recording; choose another "
                "folder, or add --force to replace it"
            )
