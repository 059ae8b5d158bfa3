"""Reads the values of tags, and keeps account of the tags that have been heeded."""

import re
import unicodedata
from datetime import datetime

from opening_hours import OpeningHours, ParserError  # type: ignore[attr-defined]

from sim3d.importers.osm.source.reading import Tags
from sim3d.miles import FOOT_M

WEEKDAY_NOON = datetime(2025, 5, 14, 12)
MOST_CONDITION_CHARACTERS = 255
_TONNES = {"st": 0.907, "lbs": 0.000454, "kg": 0.001}
_CLAUSE = re.compile(r"([^@]*)@\s*(?:\(([^)]*)\)|([^;]*))\s*;?")


class Reading:
    """An object's tags as they stand at noon on a weekday, and which of them were heeded."""

    def __init__(self, tags: Tags) -> None:
        self.tags = {key: value.strip().lower() for key, value in tags.items()}
        self._heeded: set[str] = set()
        self._timed: set[str] = set()
        for key in (key for key in tags if key.endswith(":conditional")):
            if (value := _in_force(tags[key])) is not None:
                self.tags[key.removesuffix(":conditional")] = value
                self._timed.add(key)

    def take(self, *keys: str) -> str:
        """The value of the first that is there, which overrides the others."""
        self._heeded.update(keys)
        return next((self.tags[key] for key in keys if key in self.tags), "")

    def doubt(self, *keys: str) -> None:
        """Marks tags that were read, but could not be followed."""
        self._heeded.difference_update(keys)

    def unheeded(self) -> set[str]:
        timed = {key for key in self._timed if key.removesuffix(":conditional") in self._heeded}
        return self.tags.keys() - self._heeded - timed


def _in_force(conditional: str) -> str | None:
    """The last value whose condition holds."""
    clauses = _CLAUSE.findall(conditional[:MOST_CONDITION_CHARACTERS])
    values = [value for value, bracketed, bare in clauses if holds_at_noon(bracketed or bare)]
    return values[-1].strip().lower() if values else None


def holds_at_noon(hours: str) -> bool:
    """A condition that is not a time, such as `wet`, never holds."""
    try:
        return OpeningHours(hours[:MOST_CONDITION_CHARACTERS].strip()).is_open(WEEKDAY_NOON)
    except ParserError:
        return False


def title(text: str) -> str:
    """Text that a level can hold as a name for people to read."""
    text = unicodedata.normalize("NFC", text)
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in text).strip()[:100]


def number(text: str) -> float | None:
    """The number that a tag starts with."""
    found = re.match(r"\s*(-?[0-9]{1,6}(?:[.,][0-9]+)?)", text)
    return float(found[1].replace(",", ".")) if found else None


def length_m(text: str) -> float | None:
    value = number(text)
    if value and re.search(r"'|ft|feet", text):
        inches = number(text.partition("'")[2]) or 0
        return (value + inches / 12) * FOOT_M
    return value


def weight_t(text: str) -> float | None:
    value = number(text)
    return value and value * next((t for unit, t in _TONNES.items() if unit in text), 1.0)
