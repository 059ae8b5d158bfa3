"""Reading a level from TOML, with messages that name the file, the place and the cause."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sim3d.errors import LevelError, suggestion
from sim3d.files import bundled
from sim3d.level.conditions import CityConditions
from sim3d.level.schema import Level
from sim3d.level.toml import MAX_DEPTH, TOO_DEEP, parse_toml

MAX_FILE_BYTES = 20_000_000
MAX_PROBLEMS_SHOWN = 5

Overrides = Mapping[str, Any]

# Tables whose keys are the user's own names, so that the schema cannot tell a misspelt one.
_NAMED_PARTS = [
    key for key, field in Level.model_fields.items() if get_origin(field.annotation) is dict
]

# pydantic's own words, where they speak of Python rather than of the file.
_PLAIN_WORDS = {
    "missing": "is missing",
    "tuple_type": "should be a pair of numbers, [x, y]",
    "too_long": "has too many items",
    "too_short": "is empty",
    "model_type": "should be a table",
    "dict_type": "should be a table",
}


def bundled_levels() -> list[str]:
    return sorted(path.stem for path in bundled("levels").glob("*.toml"))


def load_level(source: str | Path, overrides: Overrides | None = None) -> Level:
    """Read a bundled level by name, or a file. `overrides` replaces values by dotted key."""
    return parse_level(read_text(source), str(source), overrides)


def path_of(source: str | Path) -> Path:
    return bundled("levels") / f"{source}.toml" if source in bundled_levels() else Path(source)


def read_text(source: str | Path) -> str:
    try:
        with path_of(source).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise LevelError(f"{source}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        return data.decode("utf-8-sig")
    except FileNotFoundError:
        hint = suggestion(str(source), bundled_levels())
        raise LevelError(f"{source}: no such file or bundled level; {hint}") from None
    except OSError as error:
        raise LevelError(f"{source}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not UTF-8; save the file as UTF-8 text"
        raise LevelError(f"{source}: {cause}") from None


def parse_level(text: str, source: str = "level", overrides: Overrides | None = None) -> Level:
    """Read a level from TOML text. `source` names it in messages."""
    return level_from_document(document_from_text(text, source), source, overrides)


def document_from_text(text: str, source: str) -> dict[str, Any]:
    try:
        return parse_toml(unicodedata.normalize("NFC", text))
    except ValueError as error:
        raise LevelError(f"{source}: {error}") from None


def level_from_document(
    document: dict[str, Any], source: str, overrides: Overrides | None = None
) -> Level:
    """Validate a level given as plain dictionaries and lists, which the overrides change."""
    for key, value in (overrides or {}).items():
        override(document, key, value, source)
    try:
        level = Level.model_validate(document)
    except ValidationError as error:
        problems = error.errors()[:MAX_PROBLEMS_SHOWN]
        raise LevelError("\n".join(f"{source}: {_describe(p)}" for p in problems)) from None
    level._source = source
    _refuse_idle_overrides(level, overrides or {})
    return level


def _refuse_idle_overrides(level: Level, overrides: Overrides) -> None:
    """In a file, a value that every road replaces is still the one for roads yet to be drawn."""
    for name in (*CityConditions.model_fields, "max_speed_limit_kmh"):
        if f"settings.{name}" in overrides and (cause := _why_idle(level, name)):
            raise LevelError(f"{level.source}: cannot set 'settings.{name}': {cause}")


def _why_idle(level: Level, name: str) -> str:
    city, roads = level.settings, level.roads.values()
    if name != "max_speed_limit_kmh" and any(getattr(road, name) is None for road in roads):
        return ""
    if name.endswith("speed_limit_kmh") and getattr(city, name) == city.max_speed_limit_kmh:
        top_kmh = max(road.speed_limit_kmh or city.speed_limit_kmh for road in roads)
        is_idle = top_kmh < (city.max_speed_limit_kmh or 0)
        return f"it only lowers the roads' own limits, and the highest is {top_kmh:g}" * is_idle
    hint = "settings.max_speed_limit_kmh lowers them" if name == "speed_limit_kmh" else "set theirs"
    return f"every road has its own, so it would do nothing; {hint}"


def override(document: dict[str, Any], key: str, value: Any, source: str) -> None:
    def refuse(cause: str) -> NoReturn:
        raise LevelError(f"{source}: cannot set {key!r}: {cause}")

    # An item of a list is written as messages write it, `arrivals[0]`, or as `arrivals.0`.
    names = re.sub(r"\[([0-9]+)\]", r".\1", key).split(".")
    if len(names) > MAX_DEPTH:
        raise LevelError(f"{source}: cannot set {key!r:.40}...: it is {TOO_DEEP}")
    holder: Any = document
    for depth, name in enumerate(names):
        parent, is_last = names[depth - 1], depth == len(names) - 1
        place: str | int = name
        if isinstance(holder, list):
            if name not in map(str, range(len(holder))):
                refuse(f"{parent!r} is a list of {len(holder)}, numbered from 0")
            place = int(name)
        elif not isinstance(holder, dict):
            refuse(f"{parent!r} is not a table")
        elif name not in holder and not is_last:
            if depth == 1 and parent in _NAMED_PARTS:
                refuse(f"none of the {parent} is named {name!r}; {suggestion(name, holder)}")
            if f"{name}[" in key:
                refuse(f"the level has no list {name!r}")
            holder[name] = {}
        if is_last:
            holder[place] = value
        holder = holder[place]


def _describe(problem: ErrorDetails) -> str:
    parts = [part for part in problem["loc"] if part != "[key]"]
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{repr(p)[1:-1]}" for p in parts)[1:]
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "string_pattern_mismatch":
        is_title = parts[-1] in ("name", "credit") and problem["loc"][-1] != "[key]"
        cause = "holds a control character" if is_title else "names hold letters, digits, _ and -"
    elif problem["type"] == "too_short" and problem["input"]:
        cause = "has too few items"
    else:
        said = f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r:.40}"
        cause = _PLAIN_WORDS.get(problem["type"], said)
    return f"{place}: {cause}" if place else cause
