"""Reads a road's cross-section as a list of strips, and writes one in the fewest words."""

from sim3d.editor import plan
from sim3d.editor.plan import Document
from sim3d.errors import LevelError
from sim3d.level import Level
from sim3d.level.reading import level_from_document
from sim3d.level.road import SHORTHAND, Road
from sim3d.level.shorthand import keys_for, spelt_out, with_verges

Section = list[Document]  # from left to right, each strip as a level's `section` has it


def read(document: Document, road: str) -> Section:
    """With every width and direction, and the verge that a sidewalk has even if it names none."""
    return list(map(spelt_out, with_verges(plan.strips(document, road))))


def write(document: Document, road: str, section: object) -> None:
    """As shorthand, if that can say it."""
    level = checked(document, road, {"section": section})
    strips = level.strips(road)
    if with_verges(strips) == with_verges(plan.strips(document, road)):
        return
    use_keys(document["roads"][road], keys_for(strips, level.settings))


def use_keys(spec: Document, keys: Document) -> None:
    """In place of whatever gave its cross-section."""
    for key in (spec.keys() & {"section", *SHORTHAND}) - keys.keys():
        if spec[key] != Road.model_fields[key].default:
            del spec[key]
    spec.update(keys)


def checked(document: Document, road: str, keys: Document) -> Level:
    """A level of that road alone, with only those keys; or a `LevelError` that names the strip."""
    settings = document.get("settings", {})
    alone = {
        "version": 1,
        "settings": {key: settings[key] for key in settings.keys() & plan.SETTINGS_OF_STRIPS},
        "gates": {"start": {"at": [0, 0]}, "end": {"at": [100, 0]}},
        "roads": {road: {"from": "start", "to": "end", **keys}},
    }
    try:
        return level_from_document(alone, "section")
    except LevelError as error:
        raise LevelError(str(error).replace("section: roads.", "roads.")) from None


def is_sound(document: Document, road: str, section: Section) -> bool:
    """Whether the strips can lie side by side, wherever the road is."""
    try:
        checked(document, road, {"section": section})
    except LevelError:
        return False
    return True
