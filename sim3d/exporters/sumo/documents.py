"""SUMO's XML, and its names for kinds of vehicle."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sim3d.geometry.polyline import Points
from sim3d.network.vehicle_kinds import ALL_KINDS, names_of

# The first is the class of that kind's own vehicles. The rest may go wherever it may.
CLASSES = {
    "car": ("passenger", "taxi", "delivery", "motorcycle", "emergency"),
    "suv": ("passenger",),
    "truck": ("truck", "trailer"),
    "bus": ("bus", "coach"),
    "bicycle": ("bicycle",),
}


def element(tag: str, **values: Any) -> Element:
    """What is None is left out. `from_` and the like stand for Python's own words."""
    given = ((key.rstrip("_"), value) for key, value in values.items() if value is not None)
    return Element(tag, {key: _text(value) for key, value in given})


def add(parent: Element, tag: str, **values: Any) -> Element:
    parent.append(element(tag, **values))
    return parent[-1]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(map(_text, value))
    return f"{value:.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)


def sumo_id(name: str) -> str:
    """netconvert garbles some letters beyond Latin-1 in an id, so they are spelt by number."""
    return "".join(each if ord(each) < 256 else f"~{ord(each):x}~" for each in name)


def shape_of(line: Points, hand: int) -> str:
    """The right way round, for a network that was built as a mirror image."""
    rows = line * (1, hand, 1)[: line.shape[1]]
    rows = rows if rows[:, 2:].any() else rows[:, :2]
    return " ".join(",".join(f"{each:.2f}" for each in row) for row in rows.tolist())


def permissions(kinds: int) -> dict[str, str]:
    if kinds in (0, ALL_KINDS):
        return {"disallow": "pedestrian" if kinds else "all"}
    classes = dict.fromkeys(each for name in names_of(kinds) for each in CLASSES[name])
    return {"allow": " ".join(classes)}


def write(document: Element, path: Path) -> None:
    ElementTree.indent(document, "    ")
    ElementTree.ElementTree(document).write(path, "utf-8", xml_declaration=True)
