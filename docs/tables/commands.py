"""Every command and its options, as `--help` gives them."""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, get_args, get_type_hints

import typer.main

from docs.tables import table
from docs.tables.comments import code
from sim3d.cli import app

_PLACEHOLDERS = {int: "N", float: "X", Path: "PATH", str: "NAME"}


def sections() -> str:
    """An option that an earlier command has too is only named."""
    described: set[tuple[str, ...]] = set()
    parts = []
    for name, command in _commands("sim3d", typer.main.get_command(app)):
        hints = get_type_hints(command.callback)
        rows = {_row(each, hints[each.name]): each for each in command.params}
        arguments = [_argument(each) for each in command.params if _is_argument(each)]
        parts += [f"### {name}", f"`{' '.join([name, *arguments])}`: {command.help}"]
        if own := [row for row in rows if row not in described]:
            parts.append(table(["Takes", "Default", "Meaning"], own))
        if same := [each for row, each in rows.items() if row in described]:
            parts.append(f"As above: {code(*map(_name, same))}.")
        described |= rows.keys()
    return "\n\n".join(parts)


def _commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _name(parameter: Any) -> str:
    if _is_argument(parameter):
        return parameter.metavar or parameter.name.upper()
    return parameter.opts[0]


def _argument(parameter: Any) -> str:
    name = _name(parameter) + "..." * (parameter.nargs < 0)
    return name if parameter.required else f"[{name}]"


def _row(parameter: Any, annotation: Any) -> tuple[str, str, str]:
    if _is_argument(parameter) or parameter.is_flag:
        usage = code(_name(parameter))
    else:
        value = parameter.metavar or _placeholder(annotation)
        usage = code(*(f"{each} {value}" for each in parameter.opts))
    is_unset = parameter.default is None or parameter.default is False
    default = "Required" if parameter.required else "" if is_unset else f"`{parameter.default}`"
    return usage, default, parameter.help


def _placeholder(annotation: Any) -> str:
    while inner := get_args(annotation):  # of an optional value, or a list
        annotation = inner[0]
    return "|".join(annotation) if issubclass(annotation, Enum) else _PLACEHOLDERS[annotation]
