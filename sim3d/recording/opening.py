"""Reads what a recording's folder says of itself: its summary, its streets and its charts."""

import json
from codecs import BOM_UTF8
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from sim3d.errors import RecordingError
from sim3d.machines import CHARTS
from sim3d.machines.diagram import Diagram
from sim3d.machines.roles import Look
from sim3d.network import Layout
from sim3d.recording import formats

T = TypeVar("T")

LAYOUT_JSON = TypeAdapter(Layout)
_CHARTS_JSON = TypeAdapter(list[Diagram])
_ROLES_JSON = TypeAdapter(dict[str, Look])


class Summary(BaseModel, strict=True, allow_inf_nan=False):
    """The part of it that a replay needs."""

    format_version: Annotated[int, Field(ge=1)]
    level: str
    every: Annotated[int, Field(ge=1, lt=2**63)]
    tick: Annotated[float, Field(ge=1e-3, le=10)]
    seconds: Annotated[float, Field(ge=0, le=1e12)]


def read_summary(folder: Path) -> Summary:
    path, hint = folder / formats.SUMMARY, "`sim3d run --out DIR` makes one"
    if not folder.is_dir():
        raise RecordingError(f"{folder}: a recording is a folder, and this is not one; {hint}")
    if not path.is_file():
        raise RecordingError(f"{folder}: not a recording, as it has no {path.name}; {hint}")
    document = read_json(path)
    version = document.get("format_version")
    if isinstance(version, int) and version > formats.FORMAT_VERSION:
        known = f"this sim3d reads up to format {formats.FORMAT_VERSION}"
        raise RecordingError(f"{folder}: a recording of format {version}, and {known}")
    try:
        return Summary.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{problem['loc'][0]}: {problem['msg'].lower()}"
        raise RecordingError(f"{path}: not the summary of a sim3d recording: {cause}") from None


def read_layout(folder: Path) -> Layout:
    path = folder / formats.LAYOUT
    layout = _read_as(LAYOUT_JSON, path)
    lines = [(each.centre, each.heights) for each in layout.streets]
    lines += [(each.kerb, each.heights) for each in (*layout.sidewalks, *layout.bare_kerbs)]
    ends = {end for each in layout.streets for end in each.ends} - {None}
    has_roadways = 0 < len(layout.streets) <= len(layout.roadways)
    is_whole = has_roadways and ends <= set(range(len(layout.roadways)))
    if not is_whole or any(len(line) != len(heights) for line, heights in lines):
        raise RecordingError(f"{path}: it is damaged: its shapes do not fit together")
    return layout


def read_charts(folder: Path, summary: Summary) -> dict[str, Diagram]:
    """Before format 3 they were not stored, and the standard ones stand in."""
    if summary.format_version < 3:
        charts = [chart().diagram() for chart in CHARTS.values()]
    else:
        charts = _read_as(_CHARTS_JSON, folder / formats.CHARTS)
    for chart in charts:
        if not chart.is_whole():
            cause = f"its {chart.name} chart has a transition to no state, or a group in itself"
            raise RecordingError(f"{folder / formats.CHARTS}: it is damaged: {cause}")
    return {chart.name: chart for chart in charts}


def read_looks(folder: Path, summary: Summary) -> dict[str, Look]:
    """A recording names no file: whoever replays it brings their own models."""
    looks = _read_as(_ROLES_JSON, folder / formats.ROLES) if summary.format_version > 3 else {}
    if not all(-1 <= colour < 1 << 24 for look in looks.values() for colour in look[:2]):
        raise RecordingError(f"{folder / formats.ROLES}: it is damaged: a colour is out of range")
    return {name: look.portable() for name, look in looks.items()}


def _read_as(form: TypeAdapter[T], path: Path) -> T:
    formats.check_text_file(path)
    try:
        return form.validate_json(path.read_bytes().removeprefix(BOM_UTF8))
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        raise RecordingError(f"{path}: it is damaged, or not from sim3d: {cause:.200}") from None


def read_json(path: Path) -> dict[str, Any]:
    formats.check_text_file(path)
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise RecordingError(f"{path}: it is damaged, or not from sim3d: {error}") from None
    if not isinstance(document, dict):
        raise RecordingError(f"{path}: it is not from sim3d, which writes a JSON object")
    return document
