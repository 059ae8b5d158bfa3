"""Writes a document as TOML, changing no more of the text that it came from than it must."""

import tomllib
import unicodedata
from collections.abc import MutableMapping
from typing import Any

import tomlkit

from sim3d.editor.plan import Document

BLANK = "version = 1\n"
# Of new tables. Any other key comes before them.
_ORDER = (
    *("population", "settings", "rain", "junctions", "gates", "roads"),
    *("footpaths", "squares", "bus_stops", "bus_lines"),
)


def text_of(document: Document, original: str) -> str:
    """Comments stay, and so does the layout of all that is unchanged."""
    original = unicodedata.normalize("NFC", original)  # as the reader does
    before = tomllib.loads(original)
    if before == document:
        return original
    written = tomlkit.parse(original)
    for key in before.keys() - document.keys():
        del written[key]
    ranks = {key: rank for rank, key in enumerate(_ORDER)}
    for key, value in sorted(document.items(), key=lambda item: ranks.get(item[0], -1)):
        if key not in before:
            written[key] = _new_table(value) if isinstance(value, dict) else _value(value)
        elif before[key] != value:
            _update(written, key, before[key], value)
    text = tomlkit.dumps(written)
    if tomllib.loads(text) != document:
        raise ValueError("this file's layout cannot hold the change; nothing was written")
    return text


def _update(table: MutableMapping[str, Any], key: str, old: Any, new: Any) -> None:
    inner = table[key]
    is_on_one_line = isinstance(inner, tomlkit.items.InlineTable)
    if is_on_one_line or not (isinstance(old, dict) and isinstance(new, dict) and new):
        if isinstance(inner, tomlkit.items.AoT) and len(old) == len(new):
            for index, (was, now) in enumerate(zip(old, new, strict=True)):
                _update_members(inner[index], was, now)
        elif _is_list_of_tables(inner, old, new):
            for index in (index for index, was in enumerate(old) if was != new[index]):
                inner[index] = _value(new[index])
        else:
            table[key] = _value(new)
        return
    _update_members(inner, old, new)


def _is_list_of_tables(written: Any, old: Any, new: Any) -> bool:
    """Such a list has a line for each item, with comments that would go if it were replaced."""
    is_list = isinstance(written, tomlkit.items.Array) and isinstance(new, list)
    return is_list and len(old) == len(new) and all(isinstance(each, dict) for each in new)


def _update_members(table: MutableMapping[str, Any], old: Document, new: Document) -> None:
    for key, value in new.items():
        if key not in old:
            table[key] = _value(value)
        elif old[key] != value:
            _update(table, key, old[key], value)
    for key in old.keys() - new.keys():
        del table[key]


def _new_table(members: Document) -> Any:
    table = tomlkit.table()
    table.update({key: _value(value) for key, value in members.items()})
    return table


def _value(value: Any) -> Any:
    return tomlkit.value(_inline(value))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {_inline(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list):
        is_long = any(isinstance(each, dict) for each in value)
        items = list(map(_inline, value))
        return (
            "[\n" + "".join(f"    {i},\n" for i in items) + "]"
            if is_long
            else f"[{', '.join(items)}]"
        )
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return tomlkit.item(value).as_string()
