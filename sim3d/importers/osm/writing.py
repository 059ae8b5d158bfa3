"""Writes the level with one line for each junction, road and building."""

import json
from collections.abc import Iterable
from typing import Any

from sim3d.importers.text import assignments, heading, inline

_TABLES = ("settings", "population", "junctions", "gates", "roads", "bus_stops", "bus_lines")
_LISTS = ("arrivals", "buildings", "park_areas")


def level_text(title: str, notes: Iterable[str], document: dict[str, Any]) -> str:
    lines = [*heading(title, notes), *assignments(credit=document["credit"])]
    for key in filter(document.get, _LISTS):
        items = (
            inline(**_quoted(x)) if isinstance(x, dict) else json.dumps(x) for x in document[key]
        )
        lines += ["", f"{key} = [", *(f"    {item}," for item in items), "]"]
    for key in filter(document.get, _TABLES):
        lines += ["", f"[{key}]", *assignments(**_quoted(document[key]))]
    return "\n".join(lines) + "\n"


def _quoted(table: dict[str, Any]) -> dict[str, Any]:
    """TOML wants quotes round a key in any script but plain Latin."""
    return {
        key if key.isascii() else f'"{key}"': _quoted(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }
