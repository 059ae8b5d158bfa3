"""Writes the level with a table for each junction, so that its timing sheet reads as one."""

from typing import Any

from sim3d.importers.writing import Imported, array, table

_LISTS = ("phases", "counts")


def written(title: str, notes: list[str], document: dict[str, Any]) -> Imported:
    body = [
        line
        for key in ("arrivals", "pedestrian_arrivals")
        for line in array(key, [(stream, "") for stream in document[key]])
    ]
    body += table("settings", document["settings"])
    for name, keys in document["junctions"].items():
        body += table(f"junctions.{name}", {k: v for k, v in keys.items() if k not in _LISTS})
        for key in _LISTS:
            body += array(key, [(item, "") for item in keys.get(key, ())])[1:]
    body += [*table("gates", document["gates"]), *table("roads", document["roads"])]
    return Imported.of_lines(title, notes, body)
