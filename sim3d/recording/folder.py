"""Whether a folder can take a recording without anything else in it being lost."""

from pathlib import Path

from sim3d.errors import RecordingError
from sim3d.recording import formats
from sim3d.recording.opening import read_summary

REPORT = "report.html"  # `sim3d run` writes it beside a recording


def check_replaceable(folder: Path, *, with_report: bool = False) -> None:
    earlier = earlier_files(folder)
    for name in (*formats.files_of(formats.FORMAT_VERSION), *[REPORT] * with_report):
        if name not in earlier and (folder / name).exists():
            raise RecordingError(
                f"{folder / name}: exists already, and is no part of a recording; choose another "
                "folder, or add --force to replace it"
            )


def earlier_files(folder: Path) -> list[str]:
    """The names of those that belong to the recording in a folder, if it holds one."""
    try:
        names = formats.files_of(read_summary(folder).format_version)
    except RecordingError:
        return []
    return names + [REPORT] * _has_report_of_one_run(folder)


def _has_report_of_one_run(folder: Path) -> bool:
    if not (folder / REPORT).is_file() or (folder / "results.csv").exists():  # a study's
        return False
    with (folder / REPORT).open("rb") as file:
        return b": a sim3d report</title>" in file.read(4000)
