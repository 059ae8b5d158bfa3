"""Reads the `key: value` lines of a classic parameter file."""

import re
import unicodedata
from pathlib import Path

from sim3d.errors import LevelError, listed, suggestion
from sim3d.importers.compass import BOUNDS
from sim3d.importers.text import amount, decimal, folded, read_text

MAX_FILE_BYTES = 1_000_000
MAX_PROBLEMS_SHOWN = 5

TIME, SECTIONS = "maximum_simulated_time", "number_of_sections_before_intersection"
AXES = ("east_west", "north_south")
KINDS = {"car": "cars", "suv": "SUVs", "truck": "trucks"}
MIX_KEYS = ("proportion_of_cars", "proportion_of_SUVs")
TURN_KEYS = {
    kind: {side: f"proportion_{side}_turn_{plural}" for side in ("left", "right")}
    for kind, plural in KINDS.items()
}
# Every key, with the most that it may be. Those that end at 1 are shares.
LIMITS = {
    TIME: 10**9,
    SECTIONS: 4000,
    **{f"green_{axis}": 3600 for axis in AXES},
    **{f"yellow_{axis}": 60 for axis in AXES},
    **{f"prob_new_vehicle_{bound}": 1 for bound in BOUNDS.values()},
    **dict.fromkeys(MIX_KEYS, 1),
    **{key: 1 for keys in TURN_KEYS.values() for key in keys.values()},
}

_REMARK = re.compile(r"#.*|//.*")
_WORD_AND_NUMBER = re.compile(r"(\w+)\s+([-+.,0-9].*)")


def read_parameters(path: Path) -> tuple[dict[str, float], list[str]]:
    """The value of every key, and notes on what was passed over."""
    text = unicodedata.normalize("NFKC", read_text(path, MAX_FILE_BYTES))
    keys = {_spelling(key): key for key in LIMITS}
    values: dict[str, float] = {}
    written: dict[str, str] = {}  # for each key, its spelling and line, for messages
    unknown: dict[int, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        name, value = _split(_REMARK.sub("", line).strip())
        if (key := keys.get(_spelling(name))) is None:
            unknown |= {number: name} if value else {}  # otherwise a title, or nothing
            continue
        try:
            if values.setdefault(key, given := _value(key, value)) != given:
                raise ValueError(f"differs from {written[key]}")
        except ValueError as error:
            raise ValueError(f"line {number}: {name}: {error}") from None
        written[key] = f"{name} (line {number})"

    notes = []
    lefts = [sides["left"] for sides in TURN_KEYS.values()]
    if not unknown and not any(key in values for key in lefts):
        values |= dict.fromkeys(lefts, 0.0)
        notes.append("The file has no keys for left turns, so nobody turns left.")
    if problems := _missing(values, unknown) or _too_large(values, written):
        raise LevelError("\n".join(f"{path}: {each}" for each in problems[:MAX_PROBLEMS_SHOWN]))
    if unknown:
        some = [f"{name!r:.50} (line {number})" for number, name in unknown.items()]
        notes.append(f"Ignored unknown keys: {listed(some, most=MAX_PROBLEMS_SHOWN)}.")
    return values, notes


def _spelling(key: str) -> str:
    return re.sub(r"^(proportion|probability|prob|prop)(of)?", "share", folded(key))


def _split(line: str) -> tuple[str, str]:
    """A key and its value. The colon may be an equals sign, or left out."""
    name, colon, value = line.replace("=", ":").partition(":")
    if not colon and (match := _WORD_AND_NUMBER.fullmatch(line)):
        name, value = match.groups()
    return name.strip(), value.strip().rstrip(",;")


def _value(key: str, text: str) -> float:
    if not text:
        raise ValueError("has no value")
    if LIMITS[key] != 1:
        value = amount(text) if key in (TIME, SECTIONS) else decimal(text)
    else:
        value = decimal(text[:-1].strip()) / 100 if text.endswith("%") else decimal(text)
    if not 0 <= value <= LIMITS[key]:
        raise ValueError(f"should be from 0 to {LIMITS[key]:,}, not {text:.40}")
    return value


def _missing(values: dict[str, float], unknown: dict[int, str]) -> list[str]:
    missing = [key for key in LIMITS if key not in values]
    if not missing:
        return []
    misspelt = [
        f"line {number}: unknown key {name!r:.60}; {suggestion(name[:60], missing)}"
        for number, name in list(unknown.items())[: MAX_PROBLEMS_SHOWN - 1]
    ]
    return [*misspelt, f"no value is given for {listed(missing)}"]


def _too_large(values: dict[str, float], written: dict[str, str]) -> list[str]:
    pairs = [MIX_KEYS, *(tuple(keys.values()) for keys in TURN_KEYS.values())]
    return [
        f"{written[first]} and {written[second]} add up to {total:g}; the most is 1"
        for first, second in pairs
        if (total := round(values[first] + values[second], 9)) > 1
    ]
