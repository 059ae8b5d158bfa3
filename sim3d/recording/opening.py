"""Reads what a recording's folder says of itself: its summary, and the streets that it ran on."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import shapely
from pydantic import BaseModel, Field, ValidationError

from sim3d.errors import LevelError, RecordingError
from sim3d.importers import open_level
from sim3d.level import Level, bundled_levels, load_level
from sim3d.level.reading import level_from_document
from sim3d.network import Layout, build_network
from sim3d.recording import formats
from sim3d.recording.network_csv import Feature, read_network
from sim3d.recording.tracing import trace_layout

SAME_ROAD_M = 2.0  # versions differ a little in how they shape a junction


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
    document = _read_json(path)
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


def find_layout(
    folder: Path, summary: Summary, level: str | Path | Level | None
) -> tuple[Layout, bool]:
    """The layout, and whether it had to be traced for want of a level."""
    if summary.format_version > 1 and level is None:
        path = folder / formats.LEVEL
        try:
            return build_network(level_from_document(_read_json(path), str(path))).layout, False
        except LevelError as error:
            raise RecordingError(error) from None
    features = read_network(folder / formats.NETWORK)
    if level is None:
        levels = [each for each in map(load_level, bundled_levels()) if each.name == summary.level]
    else:
        levels = [level if isinstance(level, Level) else open_level(level)]
    for layout in (build_network(each).layout for each in levels):
        if _fits(layout, features):
            if summary.format_version == 1:  # whatever the level has now, the run had none of these
                layout = replace(layout, bus_stops=(), bus_lines=(), doors=())
            return layout, False
    if level is not None:
        raise RecordingError(f"{levels[0].source}: its roads or signals are not those of {folder}")
    try:
        return trace_layout(features), True
    except (ValueError, IndexError, shapely.errors.ShapelyError):
        cause = "its shapes do not make a network; name the level with --level"
        raise RecordingError(f"{folder / formats.NETWORK}: {cause}") from None


def _fits(layout: Layout, features: list[Feature]) -> bool:
    """Whether it has the same roads, signs and signals. A run may have changed some with --set."""
    roadways = [each.shape for each in features if each.feature == "roadway"]
    ours = Counter[tuple[str, str]](
        (each.control, each.signal) for each in layout.stop_lines if each.control != "none"
    )
    ours.update((each.control, each.signal) for each in layout.crosswalks)
    return (
        ours == Counter((each.control, each.signal) for each in features if each.control)
        and len(layout.roadways) == len(roadways)
        and bool((shapely.hausdorff_distance(layout.roadways, roadways) < SAME_ROAD_M).all())
    )


def _read_json(path: Path) -> dict[str, Any]:
    formats.check_text_file(path)
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise RecordingError(f"{path}: it is damaged, or not from sim3d: {error}") from None
    if not isinstance(document, dict):
        raise RecordingError(f"{path}: it is not from sim3d, which writes a JSON object")
    return document
