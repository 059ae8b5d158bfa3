"""What an importer gives back: a level as TOML that people can read, a line for each part."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from sim3d.importers.text import one_line
from sim3d.level.schema import VERSION

MAX_TITLE = 100
_TABLE_ORDER = ("settings", "population", "junctions", "gates", "roads")  # then any others


@dataclass(frozen=True)
class Imported:
    """A level made from another kind of file."""

    text: str  # the level's TOML, readable and commented
    notes: tuple[str, ...]  # a few lines that say what was guessed, adjusted or dropped

    @classmethod
    def of(cls, title: str, notes: Iterable[str], document: Mapping[str, Any]) -> Self:
        """Of a level given as dictionaries and lists. Whatever is None or empty is left out."""
        ordered = dict.fromkeys(_TABLE_ORDER) | dict(document)
        values, lists, tables = [], [], []
        for key, part in ordered.items():
            if isinstance(part, list):
                lists += array(key, [(item, "") for item in part])
            elif isinstance(part, dict):
                tables += table(key, {_key(name): each for name, each in part.items()})
            elif key != "version":
                values += _assignments({key: part})
        return cls.of_lines(title, notes, [*values, *lists, *tables])

    @classmethod
    def of_lines(cls, title: str, notes: Iterable[str], body: Iterable[str]) -> Self:
        """Of lines of TOML, which go below the notes, the version and the name."""
        notes = tuple(notes)
        wrapper = textwrap.TextWrapper(100, initial_indent="# ", subsequent_indent="#  ")
        comment = [line for note in notes for line in wrapper.wrap(one_line(note))]
        heading = _assignments({"version": VERSION, "name": one_line(title)[:MAX_TITLE]})
        return cls("\n".join([*comment, *heading, *body, ""]), notes)


def table(name: str, keys: Mapping[str, object]) -> list[str]:
    """Its keys are written as they are, so they may be dotted."""
    return ["", f"[{name}]", *_assignments(keys)] if keys else []


def array(key: str, items: Iterable[tuple[object, str]]) -> list[str]:
    """A list with a line for each item, and beside it a remark or none."""
    lines = []
    for item, remark in items:
        text = json.dumps(item) if isinstance(item, list) else _value(item)  # a list of points
        lines.append(f"    {text}," + f" # {remark}" * bool(remark))
    return ["", f"{key} = [", *lines, "]"] if lines else []


def _assignments(keys: Mapping[str, object]) -> list[str]:
    return [f"{key} = {_value(value)}" for key, value in keys.items() if value is not None]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_assignments({_key(k): v for k, v in value.items()})) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
